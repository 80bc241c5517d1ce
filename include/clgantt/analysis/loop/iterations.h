/*
 * The loop of a run: the frame or step that it repeats, and how long each iteration took.
 *
 * An iteration lasts from when all the work before it had ended until all its own has. So the
 * iterations follow each other without a gap, however far ahead the host enqueues.
 */
#ifndef CLGANTT_ANALYSIS_ITERATIONS_H
#define CLGANTT_ANALYSIS_ITERATIONS_H

#include "clgantt/analysis/figures/time_division.h"
#include "clgantt/base/histogram.h"

/* Iterations are numbered from 0. It owns `bounds`. Zeroed, there is no loop. */
struct iterations {
	uint64_t count;
	uint64_t warm_up_count; /* the first ones, as long as they are slow */
	struct span steady;     /* from the end of those to the end of the last */
	int64_t warm_up_ns;     /* from the beginning of the run until then */
	/* These are of the steady iterations that are kept. */
	struct percentiles lengths;
	uint64_t typical, slowest;
	double kernels;     /* launched in each, on average */
	bool estimated;     /* some commands were left untimed */
	bool of_one_thread; /* other threads enqueue too, out of step with it */
	/* A very long loop keeps only its latest iterations. */
	uint64_t first_kept;
	int64_t *bounds; /* the start of each, and the end of the last */
	/* Where the time of the last `divided` iterations went; analysis.c fills these in. */
	uint64_t divided;
	struct run_time time;
};

/* Of an iteration that is kept. */
static inline struct span iterations_span(const struct iterations *iterations, uint64_t number)
{
	const int64_t *bounds = iterations->bounds + (number - iterations->first_kept);

	return (struct span){bounds[0], bounds[1]};
}

static inline uint64_t iterations_first_steady(const struct iterations *iterations)
{
	return MAX(iterations->first_kept, iterations->warm_up_count);
}

/* The first that is kept and begins at or after this time; `count` if there is none. */
uint64_t iterations_from(const struct iterations *iterations, int64_t time_ns);
/* `to` holds nothing that needs freeing. */
void iterations_copy(struct iterations *to, const struct iterations *from);

/* Takes the records of all devices, in the order of their calls. Its memory is bounded. */
struct loop_finder *loop_finder_new(void);
void loop_finder_add(struct loop_finder *finder, const struct ordered *ordered);
/* Frees the finder. */
struct iterations loop_finder_finish(struct loop_finder *finder);

#endif
