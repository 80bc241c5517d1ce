/* The one table of keys. It drives the input, the key bar, the help and the hints. */
#ifndef CLGANTT_UI_ACTIONS_H
#define CLGANTT_UI_ACTIONS_H

#include "clgantt/ui/monitor.h"

enum action_id {
	ACTION_NEXT_SCENE,
	ACTION_PREVIOUS_SCENE,
	ACTION_AUTOMATIC,
	ACTION_OTHER_DEVICE,
	ACTION_MODE,
	ACTION_PICK_MODE,
	ACTION_GROUPS,
	ACTION_QUEUES,
	ACTION_MIX,
	ACTION_FLUSH,
	ACTION_SYNC,
	ACTION_PROFILING,
	ACTION_DEVICE,
	ACTION_SEARCH,
	ACTION_MATCH,
	ACTION_GAP,
	ACTION_WHOLE,
	ACTION_SEGMENT,
	ACTION_TRACED_DEVICE,
	ACTION_ZOOM,
	ACTION_FIT,
	ACTION_PAN,
	ACTION_FREEZE,
	ACTION_LIVE,
	ACTION_LANE,
	ACTION_COMMAND,
	ACTION_DETAILS,
	ACTION_VIEW,
	ACTION_RECORD,
	ACTION_THEME,
	ACTION_CLOSE,
	ACTION_REDRAW,
	ACTION_HELP,
	ACTION_QUIT,
	ACTION_COUNT
};

enum { RUNNING = IN_LIVE | IN_WATCH, BROWSING = RUNNING | IN_FILE, ANYWHERE = BROWSING | IN_TOUR };

enum { BINDINGS_MAX = 5 };

struct action {
	const char *keys; /* as the help names them; the key bar shows what is before a comma */
	const char *help;
	unsigned places;
	void (*run)(struct monitor *monitor, int argument);
	struct binding {
		int key, argument;
	} bindings[BINDINGS_MAX];
	const char *button; /* in the key bar, or NULL */
	int rank;           /* there: a higher one is left out sooner */
};

extern const struct action actions[ACTION_COUNT];

bool action_applies(const struct action *action, const struct monitor *monitor);

/* Which key to try next, as a sentence; empty if there is none. */
void actions_hint(const struct monitor *monitor, char *text, size_t size);

/* The keys that change what the worker runs. */
void steer_next_mode(struct monitor *monitor, int unused);
void steer_mode(struct monitor *monitor, int mode);
void steer_groups(struct monitor *monitor, int direction);
void steer_queues(struct monitor *monitor, int direction);
void steer_mix(struct monitor *monitor, int unused);
void steer_flush(struct monitor *monitor, int unused);
void steer_sync(struct monitor *monitor, int unused);
void steer_profiling(struct monitor *monitor, int unused);
void steer_device(struct monitor *monitor, int unused);

void recording_toggle(struct monitor *monitor, int unused);

/* The keys of a complete trace. While a name is being asked for, review_type gets them all. */
void review_ask_name(struct monitor *monitor, int unused);
void review_type(struct monitor *monitor, int key);
void review_find(struct monitor *monitor, int direction);
void review_next_gap(struct monitor *monitor, int direction);
void review_whole(struct monitor *monitor, int unused);
void review_next_segment(struct monitor *monitor, int direction);
void review_next_device(struct monitor *monitor, int unused);

/* The keys and clicks that move about in what it has run. */
void browse_zoom(struct monitor *monitor, int direction);
void browse_fit(struct monitor *monitor, int unused);
void browse_pan(struct monitor *monitor, int direction);
void browse_freeze(struct monitor *monitor, int unused);
void browse_live(struct monitor *monitor, int unused);
void browse_lane(struct monitor *monitor, int step);
void browse_command(struct monitor *monitor, int direction);
void browse_details(struct monitor *monitor, int unused);
void browse_click(struct monitor *monitor, int x, int y);
void browse_wheel(struct monitor *monitor, int direction, int x);

#endif
