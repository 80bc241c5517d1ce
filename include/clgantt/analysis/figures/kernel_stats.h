/* The figures of each kernel, by name. Zeroed, a kernel_stats is empty. */
#ifndef CLGANTT_ANALYSIS_KERNEL_STATS_H
#define CLGANTT_ANALYSIS_KERNEL_STATS_H

#include "clgantt/analysis/figures/figures.h"
#include "clgantt/base/id_map.h"

struct kernel_stats {
	struct id_map places; /* from a name to its place in `entries`, plus 1 */
	struct id_map shapes; /* the time of each name and size */
	struct kernel_entry *entries;
	size_t count, capacity;
};

void kernel_stats_add(struct kernel_stats *kernel_stats, const struct command *kernel,
		      int64_t length_ns);

/* Adds to the time for which kernels of that name ran beside others. */
void kernel_stats_credit(struct kernel_stats *kernel_stats, uint16_t name, int64_t shared_ns);

/* Lists the longest in total, and frees what it held. */
void kernel_stats_finish(struct kernel_stats *kernel_stats, struct figures *figures);

#endif
