/*
 * The Gantt chart of all the devices of one run: their lanes on one time axis, each device's under
 * a heading. Choosing a lane or a command of another device asks for that to be the context's.
 */
#ifndef CLGANTT_UI_DEVICES_PANE_H
#define CLGANTT_UI_DEVICES_PANE_H

#include "clgantt/ui/common/view.h"

/* Zeroed, it is new. */
struct devices_pane {
	bool has_lane; /* the user has chosen one */
	int lane;      /* among those of the context's device */
	int scroll;    /* in lines */
	/* As last drawn, for keys and clicks to refer to. */
	struct chart_layout layout;
	unsigned count;
	struct device_lanes {
		const struct device_trace *device;
		const struct segment_range *range; /* lasts only until the pane is painted */
		struct raster raster;
		int top; /* the line of its heading */
	} each[TRACE_DEVICES_MAX];
	struct block_summaries summaries[TRACE_DEVICES_MAX]; /* by the device's index */
};

/* The first of two steps, as for a chart_pane. Returns the raster of the context's device. */
const struct raster *devices_pane_renew(struct devices_pane *pane, struct view_context *context);
/* Its lanes and headings. */
int devices_pane_rows(const struct devices_pane *pane);
void devices_pane_paint(struct devices_pane *pane, struct view_context *context, struct area area);

bool devices_pane_key(struct devices_pane *pane, struct view_context *context,
		      enum action_id action, int argument);
void devices_pane_click(struct devices_pane *pane, struct view_context *context, int x, int y);
void devices_pane_free(struct devices_pane *pane);

#endif
