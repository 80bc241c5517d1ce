/*
 * The host's calls by name: how many, how long, and how many fell between kernels. Zeroed, there
 * are none.
 */
#ifndef CLGANTT_ANALYSIS_CALL_STATS_H
#define CLGANTT_ANALYSIS_CALL_STATS_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/base/id_map.h"

enum { CALLS_LISTED = 32 };

struct call_figures {
	char name[64];
	uint8_t kind;
	uint64_t count;
	int64_t total_ns;
	uint64_t made_between_kernels; /* the first kernel and the last */
	/* The same, but without the waits that found their work already done. */
	uint64_t between_kernels;
	int64_t between_kernels_ns;
};

struct call_list {
	unsigned count;
	struct call_figures each[CALLS_LISTED]; /* the longest in total first */
};

struct call_stats {
	struct id_map by_name; /* from a device's name to its place in `entries`, plus 1 */
	struct call_entry *entries;
	size_t count, capacity;
	uint64_t kernels;
};

/* Takes every record, in the order of their calls. */
void call_stats_add(struct call_stats *stats, const struct ordered *ordered);
void call_stats_read(const struct call_stats *stats, struct call_list *list);
/* Leaves it empty. */
void call_stats_clear(struct call_stats *stats);

#endif
