/* The parts of a figures builder: batches, the time of kernels alone, and the device's activity. */
#ifndef CLGANTT_ANALYSIS_BUILDER_PARTS_H
#define CLGANTT_ANALYSIS_BUILDER_PARTS_H

#include "clgantt/analysis/figures/figures.h"
#include "clgantt/base/id_map.h"

/*
 * Estimates how many commands the driver handles as one, from runs of commands on one queue that
 * share an END or a SUBMIT. Zeroed, a batcher is empty.
 */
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

/*
 * The time that kernels would take one by one. A launch that ran alone counts as it ran. One that
 * ran beside others counts its measured solo time; failing that, the quickest launch of its name
 * and shape, which gives only an upper bound unless one of them ran alone. Zeroed but for
 * `device`, it is empty.
 */
struct solo {
	const struct device_facts *device;
	struct id_map shapes;
	double alone_ns, measured_ns;
	double inferred_lengths_ns; /* of the launches whose time alone comes from their shape */
};

/* `counted_ns` is the part of the launch that lies in the range being measured. */
void solo_add(struct solo *solo, const struct command *command, int64_t counted_ns, bool alone);
/* The sum in nanoseconds, and its basis, of kernels that took `busy_ns`. Frees what it held. */
struct estimate solo_finish(struct solo *solo, int64_t busy_ns);

/* The figures that need commands in order of their starts: busy time, overlap, gaps, speed-up. */
struct device_activity *device_activity_new(const struct device_facts *device);
/* Takes timed work. `span` is the part of it that counts. */
void device_activity_add(struct device_activity *activity, const struct command *command,
			 struct span span);
/* Fills in its share of the figures, and frees the activity. */
void device_activity_finish(struct device_activity *activity, struct figures *figures);

#endif
