/* How much work runs together in a replay, and so may compete for a device. */
#ifndef CLGANTT_ANALYSIS_REPLAY_OVERLAP_H
#define CLGANTT_ANALYSIS_REPLAY_OVERLAP_H

#include "clgantt/analysis/replay/replay_steps.h"

/* How much longer the work on each device would take one piece at a time, summed over them. */
struct replay_overlap {
	double commands_ns;
	double with_host_ns; /* of the CPU devices and the host as one, since they share cores */
};

/* The section's simulation must have run. */
struct replay_overlap replay_overlap_of(const struct section *section,
					const struct simulation *simulation);

#endif
