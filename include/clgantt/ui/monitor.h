/*
 * All that the screen shows, and how time and input change it. Nothing here touches a terminal, a
 * clock or a device: a loop feeds it commands, the worker's status, keys and the time, and posts
 * the workload that it asks for.
 */
#ifndef CLGANTT_UI_MONITOR_H
#define CLGANTT_UI_MONITOR_H

#include "clgantt/analysis/session.h"
#include "clgantt/device/worker.h"
#include "clgantt/ui/input.h"
#include "clgantt/ui/layout.h"
#include "clgantt/ui/viewport.h"

enum view { VIEW_CHART, VIEW_UNITS, VIEW_MODES, VIEW_FINDINGS, VIEW_COUNT };
enum overlay { OVERLAY_NONE, OVERLAY_HELP, OVERLAY_DETAILS, OVERLAY_REFUSAL };

/* A result with the last of its commands, kept to be set beside others. Zeroed, it is not taken. */
struct snapshot {
	bool taken;
	struct result result;
	struct history history;
};

/* A place that acts as a key when clicked. */
struct spot {
	struct box box;
	int key;
	enum view view; /* where the key is Tab */
};

enum { SPOTS_MAX = 48 };

struct monitor {
	struct session *session;
	int64_t now_ns;
	int width, height;

	/* What is asked of the worker, and what it says. */
	struct catalogue *catalogue;
	struct workload wanted;
	bool unposted;
	uint64_t ticket;
	struct worker_status status;
	const struct device_list *devices;
	/* Where the keys that go round have got to, whether or not the device agreed. */
	unsigned device_asked; /* its index, plus 1 */
	char mix_name[PATH_SIZE], first_mix[PATH_SIZE];

	/* The latest figures, with a diagnosis that does not flicker. */
	bool has_result, settled;
	struct result result;
	struct steady steady;
	struct twin {
		struct settings settings;
		double wall_speedup;
	} twins[2]; /* with profiling off, and on */
	struct snapshot modes[MODE_COUNT];
	bool wrong_results; /* at any time */
	int64_t measured_ns, drawn_ns;

	struct viewport viewport;
	enum view view;
	enum overlay overlay;
	int scroll; /* of a page of text */
	char notice[512];
	int64_t notice_until_ns;
	struct error refusal;
	struct theme theme;
	char theme_name[PATH_SIZE];
	struct tour *tour; /* NULL but in the demo */

	/* Left by the last drawing, for input to refer to. */
	struct raster raster;
	struct chart_layout chart;
	unsigned spot_count;
	struct spot spots[SPOTS_MAX];

	bool stale;   /* the screen is to be drawn, */
	bool garbled; /* and from scratch */
	bool quit;
};

/* NULL on error. The catalogue must outlast it. */
struct monitor *monitor_new(struct catalogue *catalogue, const struct settings *chosen,
			    struct error *error);
void monitor_free(struct monitor *monitor);

void monitor_resize(struct monitor *monitor, int width, int height);

/* False, with the error, if the worker can run nothing at all. */
bool monitor_hear(struct monitor *monitor, const struct worker_status *status, struct error *error);

/* Renews the figures and the picture when they are due. */
void monitor_tick(struct monitor *monitor, int64_t now_ns);

void monitor_input(struct monitor *monitor, struct input input);
void monitor_draw(struct monitor *monitor, struct canvas *canvas);

/* Lays `change` over what is wanted, and asks for the result. */
void monitor_steer(struct monitor *monitor, const struct settings *change);

/* Shows a message for a few seconds in place of the diagnosis. */
void monitor_notify(struct monitor *monitor, const char *format, ...) PRINTF_LIKE(2);

/* Has the picture renewed at the next tick. */
void monitor_hurry(struct monitor *monitor);

/* Whether the figures are still those of settings that have been changed since. */
bool monitor_is_changing(const struct monitor *monitor);

/* Of the figures on the screen, or failing those the latest; NULL before the first. */
const struct segment *monitor_segment(const struct monitor *monitor);

const struct history *monitor_history(const struct monitor *monitor);

void snapshot_take(struct snapshot *snapshot, const struct monitor *monitor);
void snapshot_clear(struct snapshot *snapshot);

#endif
