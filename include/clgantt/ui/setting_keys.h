/* What the keys do that change the settings of a running source. */
#ifndef CLGANTT_UI_SETTING_KEYS_H
#define CLGANTT_UI_SETTING_KEYS_H

#include "clgantt/ui/common/action.h"
#include "clgantt/ui/common/view_context.h"

/* The last choices of the keys that cycle through a list, even if the device refused them. */
struct setting_keys {
	unsigned device_asked; /* its index, plus 1 */
	char mix_name[PATH_SIZE], first_mix[PATH_SIZE];
};

void setting_keys_start(struct setting_keys *keys, const char *first_mix);
/* For the actions from ACTION_MODE to ACTION_DEVICE. */
void setting_keys_press(struct setting_keys *keys, struct view_context *context,
			enum action_id action, int argument);
/* Gives a setting of the work its next value up, or with -1 down. */
void setting_keys_step(struct setting_keys *keys, struct view_context *context, enum option_id id,
		       int direction);
/* Asks for explicit values. The keys that cycle through a list then continue from those. */
void setting_keys_choose(struct setting_keys *keys, struct view_context *context,
			 const struct settings *change);

#endif
