/*
 * The menu of all settings, made from their table. A change applies at once. The menu can save the
 * settings as the user's defaults, and shows the command line that gives the same run.
 */
#ifndef CLGANTT_UI_SETTINGS_MENU_H
#define CLGANTT_UI_SETTINGS_MENU_H

#include "clgantt/chart/canvas.h"
#include "clgantt/config/settings.h"
#include "clgantt/ui/common/action.h"
#include "clgantt/ui/common/view_context.h"

/* What the keys do that change the settings of a running source. */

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

struct monitor;

/* Zeroed, it is closed. */
struct settings_menu {
	bool open;
	int row;        /* the chosen setting's option_id */
	bool typing;    /* a value for it */
	bool untouched; /* `typed` is still the old value, which the first letter replaces */
	char typed[PATH_SIZE];
	/* As last drawn. */
	struct box sheet, list;
	int first_row;
};

/* Over the lower part of the area, as far as it needs. */
void settings_menu_draw(struct area area, struct monitor *monitor);

void settings_menu_move(struct settings_menu *menu, int rows);
void settings_menu_step(struct monitor *monitor, int direction);
/* Begins the typing of a value, or ends it and applies the value. */
void settings_menu_enter(struct monitor *monitor);
/* Returns whether the key was part of a value. A digit begins one. */
bool settings_menu_type(struct monitor *monitor, int key);
void settings_menu_click(struct monitor *monitor, int x, int y);
void settings_menu_save(struct monitor *monitor);

#endif
