/*
 * The time that kernels would take one by one. A launch that ran alone counts as it ran. One that
 * ran beside others counts its measured solo time; failing that, the quickest launch of its name
 * and shape, which gives only an upper bound unless one of them ran alone. Zeroed but for
 * `device`, it is empty.
 */
#ifndef CLGANTT_ANALYSIS_SOLO_TIME_H
#define CLGANTT_ANALYSIS_SOLO_TIME_H

#include "clgantt/analysis/figures/figures.h"
#include "clgantt/base/id_map.h"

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

#endif
