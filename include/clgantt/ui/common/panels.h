/*
 * What goes in the rows that a chart does not need: the findings, the kernels, the division of
 * time, what kernels waited for, and the commands in the chart. Each has a rule with its title.
 */
#ifndef CLGANTT_UI_PANELS_H
#define CLGANTT_UI_PANELS_H

#include "clgantt/ui/common/view.h"

/* The rows of an area that they would fill. Without the chart's `raster`, no command is listed. */
int panels_height(struct area area, const struct view_context *context,
		  const struct raster *raster);
void panels_draw(struct area area, const struct view_context *context, const struct raster *raster);

/* The panel of the chart's commands, as enqueued. Returns the lines used, up to `lines`. */
int command_list_draw(struct area area, int lines, const struct view_context *context,
		      const struct raster *raster);

#endif
