/*
 * Estimates how many commands the driver handles as one, from runs of commands on one queue that
 * share an END or a SUBMIT. Zeroed, a batcher is empty.
 */
#ifndef CLGANTT_ANALYSIS_BATCH_H
#define CLGANTT_ANALYSIS_BATCH_H

#include "clgantt/analysis/figures/figures.h"

enum { BATCH_SIZE_MAX = 1024, BATCH_SIGNS = 2 };

struct batcher {
	struct batch_queue {
		int64_t queued_ns, submit_ns, end_ns; /* of its latest command */
		unsigned run[BATCH_SIGNS];
	} queues[LANES_MAX];
	uint64_t commands;
	uint64_t in_runs_of[BATCH_SIGNS][BATCH_SIZE_MAX + 1];
};

/* Takes stamped commands, in the order of their enqueueing. */
void batcher_add(struct batcher *batcher, const struct command *command);
struct batch batcher_finish(struct batcher *batcher);

#endif
