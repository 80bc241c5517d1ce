/*
 * The chart of one run, in two forms: a lane for each queue, as in the monitor; and a row for each
 * kernel in the order of enqueueing, with what it waited for. Both fill whatever height they get.
 */
#ifndef CLGANTT_UI_RUN_CHART_H
#define CLGANTT_UI_RUN_CHART_H

#include "clgantt/ui/demo/scene.h"

struct run_chart {
	const struct run_result *run; /* its snapshot is taken */
	int left;                     /* the column of the bars; labels stand before it */
	struct scale scale;
	struct index_range kernels; /* those of the snapshot that the window shows */
	enum colouring colouring;
	int64_t shown_ns; /* from the window's start: a replay has got no further */
};

/* The labels on the left, and on the right of a burst the places in which its kernels finished. */
enum { RUN_CHART_LEFT = 14, RUN_CHART_RIGHT = 12 };

/* `scale` needs no start. A burst is shown from its first enqueue, a steady run near its end. */
struct run_chart run_chart_of(const struct run_result *run, int left, struct scale scale,
			      enum colouring colouring);

int run_chart_lane_count(const struct run_chart *chart);

/* If the lanes do not fit, draws the number of kernels running at once instead. */
void run_chart_draw_lanes(struct area area, const struct run_chart *chart);
/* As many of the first kernels as fit. */
void run_chart_draw_rows(struct area area, const struct run_chart *chart);

#endif
