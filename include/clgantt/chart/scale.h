/* The time that each column of a chart stands for. */
#ifndef CLGANTT_CHART_SCALE_H
#define CLGANTT_CHART_SCALE_H

#include "clgantt/trace/history.h"

struct scale {
	int64_t start_ns, cell_ns;
	int columns;
};

static inline struct span scale_window(struct scale scale)
{
	return (struct span){scale.start_ns, scale.start_ns + scale.cell_ns * scale.columns};
}

/* The scale at which a span just fills the columns. */
static inline struct scale scale_of(struct span span, int columns)
{
	return (struct scale){span.start_ns, MAX((span_length(span) - 1) / MAX(columns, 1) + 1, 1),
			      columns};
}

/* The next time per cell up or down the series 1, 2, 5, 10, ... */
int64_t scale_step(int64_t cell_ns, int direction);

/* The least time per cell from `cell_ns` up that has only two digits which count. */
int64_t scale_round(int64_t cell_ns);

/*
 * The time per cell at which the segment's latest kernels are easiest to read. `current_ns` stays
 * if it is within a factor of 2 of that, or if no command of the segment is held.
 */
int64_t scale_fit(const struct history *history, const struct segment_range *range, int columns,
		  int64_t current_ns);

/* A window from the middle of an ended range, clear of its filling and draining. */
int64_t scale_sample(const struct history *history, const struct segment_range *range,
		     int64_t window_ns);

/* The latest window of the segment that is complete, moved back to the start of a kernel. */
int64_t scale_latest(const struct history *history, const struct segment_range *range,
		     int64_t window_ns);

#endif
