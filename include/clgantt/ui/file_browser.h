/*
 * Goes through a trace that is complete: a file, or what a watched program left. It chooses the
 * segment that is shown, and works out the figures of the visible window.
 */
#ifndef CLGANTT_UI_FILE_BROWSER_H
#define CLGANTT_UI_FILE_BROWSER_H

#include "clgantt/ui/common/view_context.h"

/* Zeroed, it is new. */
struct file_browser {

	bool framed;                     /* the viewport has been fitted to the screen's width */
	struct span window;              /* that the figures are of */
	struct figures_builder *builder; /* while they are being worked out */
	struct index_range left;         /* the commands that it has yet to get */
	/* The whole trace of each device in the chart, for the graph. */
	unsigned overview_count;
	struct raster overviews[TRACE_DEVICES_MAX];
};

/* Shows the largest segment of the context's device. */
void file_browser_open(struct file_browser *browser, struct view_context *context);
void file_browser_tick(struct file_browser *browser, struct view_context *context);
void file_browser_forget_overview(struct file_browser *browser);
/* Leaves it as if zeroed. */
void file_browser_close(struct file_browser *browser, struct view_context *context);

void file_browser_next_segment(struct file_browser *browser, struct view_context *context,
			       int direction);
/* Zooms out to the whole of the segment that is shown. */
void file_browser_show_whole(struct view_context *context);

/* Puts an iteration of the loop at the viewport's left edge. False if it is not held. */
bool iteration_frame(struct view_context *context, uint64_t number);
/* Goes to the next or the previous one, or with 0 to the slowest. False if it cannot. */
bool iteration_step(struct view_context *context, int direction);

#endif
