/* The one table of keys. It drives the input, the key bar, the help and the hints. */
#ifndef CLGANTT_UI_KEYS_H
#define CLGANTT_UI_KEYS_H

#include "clgantt/ui/common/action.h"
#include "clgantt/ui/monitor.h"

/* What a key does in every view. `argument` is its binding's: a direction, a step or a value. */
typedef void key_handler(struct monitor *monitor, enum action_id action, int argument);

key_handler handle_setting, handle_menu, handle_try_modes, handle_program_mode;
key_handler handle_zoom, handle_fit, handle_pan, handle_freeze, handle_live;
key_handler handle_command, handle_details, handle_blocker, handle_prediction;
key_handler handle_search, handle_match, handle_sort, handle_gap, handle_iteration, handle_whole,
	handle_segment, handle_device;
key_handler handle_view, handle_record, handle_colouring, handle_theme, handle_close, handle_redraw,
	handle_help, handle_quit;

enum { BINDINGS_MAX = 5 };

struct action {
	const char *keys; /* as the help names them; the key bar shows what is before a comma */
	const char *help;
	unsigned places;
	key_handler *run; /* called unless the view takes the key; NULL if only views do */
	struct binding {
		int key, argument;
	} bindings[BINDINGS_MAX];
	const char *button; /* in the key bar, or NULL */
	int rank;           /* on a narrow key bar, a higher one is left out sooner */
};

extern const struct action actions[ACTION_COUNT];

/* Does what a key, a click or the wheel asks for. */
void keys_handle(struct monitor *monitor, struct input input);

#endif
