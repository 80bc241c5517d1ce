/*
 * What all views share: the source, the figures on the screen, the window of time with its
 * selection, and ways to tell the user something.
 */
#ifndef CLGANTT_UI_VIEW_CONTEXT_H
#define CLGANTT_UI_VIEW_CONTEXT_H

#include "clgantt/analysis/replay/predicted_chart.h"
#include "clgantt/config/theme.h"
#include "clgantt/report/tables.h"
#include "clgantt/source/source.h"
#include "clgantt/ui/common/viewport.h"

/* What the screen shows, which decides its keys and views. An ended program counts as a file. */
enum place {
	IN_LIVE = 1,
	IN_DEMO = 2,
	IN_WATCH = 4,
	IN_FILE = 8,
	IN_MENU = 16 /* for keys only */
};
enum { RUNNING = IN_LIVE | IN_WATCH, BROWSING = RUNNING | IN_FILE, ANYWHERE = BROWSING | IN_DEMO };

enum popup { POPUP_NONE, POPUP_HELP, POPUP_DETAILS, POPUP_REFUSAL, POPUP_QUIT };

/* The figures on the screen: of the last two seconds, or in a file of the whole segment. */
struct measurement {
	bool valid;
	bool settled;       /* it covers enough time to be relied on */
	uint64_t serial;    /* rises with each new one */
	unsigned rounds;    /* measurements made so far with these settings */
	bool wrong_results; /* at any time */
	enum program_mode mode;
	struct result result;
	enum { WINDOW_IS_WHOLE, WINDOW_PENDING, WINDOW_MEASURED } window;
	struct figures window_figures; /* of the part of a file that the chart shows */
};

/* What the run would be like with its findings cured. It lasts until the next tick. */
struct predicted_run {
	bool shown;
	const struct prediction *prediction; /* NULL while it is being worked out */
	const struct predicted_chart *chart; /* NULL too if there is nothing to draw */
};

/* A message that stands in place of the diagnosis for a while. */
struct notice {
	char text[512];
	enum role role;
	int64_t until_ns;
};

/* A view's request that the figures and the selection be of this device. NULL for no request. */
struct wanted_device {
	const struct device_trace *device;
	uint64_t selected; /* a command's index, plus 1; 0 for none */
	bool reveals;      /* zoom in on that command, if it is thin */
};

struct view_context {
	struct source *source;
	const struct device_trace *device; /* of the figures; NULL before a program has used any */
	bool narrowed;                     /* the chart leaves out the other devices of its run */
	struct wanted_device wanted;
	enum place place;
	int64_t now_ns;
	struct measurement measured;
	struct predicted_run predicted;
	struct viewport viewport;
	/* A label such as REPLAY, for a picture that is not live; else NULL. */
	const char *not_live;
	/* The row of a table whose commands the keys for matches go through. */
	bool follows_row;
	struct row_subject followed;
	bool wants_chart; /* a view asks for the Chart view to take its place */
	struct notice notice;
	enum popup popup;
	int popup_rows;       /* the most that the screen has room for, inside its frame */
	struct error refusal; /* for POPUP_REFUSAL */
	bool stale;           /* the screen is to be drawn again */
	bool hurried;         /* the figures and the picture are to be renewed at the next tick */
};

void context_notify(struct view_context *context, const char *format, ...) PRINTF_LIKE(2);
/* A notice of a failure, which stays until a key is pressed. */
void context_alarm(struct view_context *context, const struct error *error);
/* Says why the settings stay as they were. */
void context_refuse(struct view_context *context, const struct error *error);
void context_hurry(struct view_context *context);

static inline bool context_can_change(const struct view_context *context)
{
	return context->source->ops->change;
}

/* Asks the source for other settings. */
void context_change(struct view_context *context, const struct settings *change);
/* Whether there are no figures yet, or they are of settings that have been changed since. */
bool context_is_changing(const struct view_context *context);

/* The visible window's figures if it has its own; else the whole measurement's. */
const struct figures *context_figures(const struct view_context *context);
/* The device's latest segment; NULL before the first. */
const struct segment_range *context_latest(const struct view_context *context);
/* The segment of the figures on the screen, or else the latest one; NULL before the first. */
const struct segment *context_segment(const struct view_context *context);
/* When the trace began, which is 0 on the ruler. */
int64_t context_origin_ns(const struct view_context *context);
/* What the chart is drawn from: the device's own, or a frozen copy. */
const struct history *context_history(const struct view_context *context);
/* The same for any device. Only the context's own is ever frozen. */
const struct history *context_history_of(const struct view_context *context,
					 const struct device_trace *device);
/* A device's part of the run that is shown; NULL if it has none, and so no place on its axis. */
const struct segment_range *context_range_of(const struct view_context *context,
					     const struct device_trace *device);
/* How many devices have a part in that run. */
unsigned context_devices(const struct view_context *context);
/* Whether the chart has the lanes of several devices. */
bool context_shows_all(const struct view_context *context);
/* The time of all their records. */
struct span context_span(const struct view_context *context);
/* Tells the viewport how far the other devices of the chart have come. */
void context_follow_others(struct view_context *context);

/*
 * What the selected command waited for last, for its details, its mark in the chart and the key
 * that goes there.
 */
struct selected_blocker {
	enum blocker blocker;
	int64_t waited_ns;                 /* for it */
	const struct command *record;      /* NULL if none stands for it, or it is no longer held */
	const struct device_trace *device; /* of the record */
	uint64_t index;                    /* in that device's history */
	enum blocker after_ready;          /* from blocker_last, as blockers_after_ready gives it */
};

/* The blocker by OpenCL's order alone: what the command waited for before it was ready. */
struct selected_blocker blocker_by_order(const struct view_context *context);
/* The same, unless the command was ready and then waited for other work to end: then that work. */
struct selected_blocker blocker_last(const struct view_context *context);

#endif
