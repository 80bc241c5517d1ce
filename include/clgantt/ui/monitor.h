/*
 * The screen's state, and how time changes it. It touches no terminal, clock or device: an event
 * loop polls it, and gives it the time and the input. Views never see this; they get `context`.
 */
#ifndef CLGANTT_UI_MONITOR_H
#define CLGANTT_UI_MONITOR_H

#include "clgantt/ui/common/view.h"
#include "clgantt/ui/file_browser.h"
#include "clgantt/ui/live_figures.h"
#include "clgantt/ui/predictor.h"
#include "clgantt/ui/search.h"
#include "clgantt/ui/setting_keys.h"
#include "clgantt/ui/settings_menu.h"
#include "clgantt/ui/views/views.h"

/* A place on the screen that acts as a key when clicked. */
struct button {
	struct box box;
	int key;
	enum view_id view; /* of a tab; else VIEW_COUNT */
};

enum { BUTTONS_MAX = 48 };

struct monitor {
	struct view_context context;
	enum view_id view;
	void *view_states[VIEW_COUNT]; /* NULL for a view that is not offered */
	struct live_figures live;
	struct file_browser browser;
	struct predictor predictor;
	struct search search;
	struct setting_keys setting_keys;
	struct settings_menu menu;
	struct text_page popup_page;

	struct theme theme;
	char theme_name[PATH_SIZE];
	char theme_tried[PATH_SIZE]; /* so that the next key skips one that failed */
	bool ascii;                  /* the user's setting; a terminal may need ASCII anyway */
	int width, height;
	int64_t drawn_ns;
	bool garbled; /* the terminal is to be redrawn from scratch */
	unsigned button_count;
	struct button buttons[BUTTONS_MAX]; /* as last drawn */
	bool quit;
	bool quit_at_end; /* of the source, which a signal has asked to end */
	bool stop_source; /* the user, quitting, wants it stopped */
};

/* NULL on error. The source must outlast the monitor. */
struct monitor *monitor_new(struct source *source, bool demo, const char *theme,
			    struct error *error);
void monitor_free(struct monitor *monitor);

/* Takes in what the source has yielded. False if the source has failed for good. */
bool monitor_poll(struct monitor *monitor, struct error *error);
/* Renews the figures and the picture when they are due. */
void monitor_tick(struct monitor *monitor, int64_t now_ns);
void monitor_resize(struct monitor *monitor, int width, int height);

/* Which keys apply. */
static inline enum place monitor_place(const struct monitor *monitor)
{
	return monitor->menu.open && !monitor->context.popup ? IN_MENU : monitor->context.place;
}

/* After a failure the theme is as it was. */
bool monitor_set_theme(struct monitor *monitor, const char *name, struct error *error);
void monitor_next_theme(struct monitor *monitor, int direction);

void monitor_show_view(struct monitor *monitor, enum view_id view);
/* Shows another device. The window stays where it is if both devices are of one run. */
void monitor_move_to_device(struct monitor *monitor, const struct device_trace *device);
/* Carries out the request in the context's `wanted`, if there is one. */
void monitor_grant_device(struct monitor *monitor);
/* Offers an action to the view in sight, and returns whether that has dealt with it. */
bool monitor_offer(struct monitor *monitor, enum action_id action, int argument);

/* Makes the columns from `start` to `end` of an area's first row act as a key. */
struct button *monitor_add_button(struct monitor *monitor, struct area area, int start, int end,
				  int key);

#endif
