/* How much of the CPU other programs take while a program is watched. */
#ifndef CLGANTT_WATCH_OTHER_LOAD_H
#define CLGANTT_WATCH_OTHER_LOAD_H

#include "clgantt/device/cpu_load.h"
#include "clgantt/watch/watched_process.h"

struct other_load {
	struct cpu_load load;
	int64_t watched_ns; /* the processor time of the watched processes */
	double sum;
	unsigned samples;
};

/* Call it often. Returns the mean cores that other programs took, rounded to a tenth, or 0. */
double other_load_measure(struct other_load *load, struct watched_process *const *processes,
			  unsigned count);

#endif
