/* The Gantt chart of the viewport's window, with a lane for each queue. */
#ifndef CLGANTT_UI_CHART_PANE_H
#define CLGANTT_UI_CHART_PANE_H

#include "clgantt/ui/common/view.h"

/* Zeroed, it is new. */
struct chart_pane {
	bool has_lane; /* the user has chosen one */
	int lane, first_row;
	/* As last drawn, for keys and clicks to refer to. */
	struct raster raster;
	struct chart_layout layout;
};

/* Drawing takes two steps, so that the caller can choose the area by the new raster. */
void chart_pane_renew(struct chart_pane *pane, struct view_context *context);
void chart_pane_paint(struct chart_pane *pane, struct view_context *context, struct area area);

/* Operations of a struct view whose state begins with a struct chart_pane. */
bool chart_pane_key(void *state, struct view_context *context, enum action_id action, int argument);
void chart_pane_click(void *state, struct view_context *context, int x, int y);
void chart_pane_free(void *state);

/* Beside the ruler: how many rows are out of sight. */
void chart_scroll_marks(struct area area, int above, int below);

/* Draws a renewed pane, and under it the chart predicted with the findings cured, at one scale. */
void predicted_pane_paint(struct chart_pane *measured, struct view_context *context,
			  struct area area);

/* The number of compute units whose lanes the witness has recorded; 0 if there are none. */
int unit_lanes_count(const struct view_context *context);
void unit_lanes_draw(struct area area, const struct chart_layout *layout,
		     const struct view_context *context);

#endif
