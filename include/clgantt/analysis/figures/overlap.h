/* How many spans run at once, and each kernel's part in that. Spans arrive in order of start. */
#ifndef CLGANTT_ANALYSIS_OVERLAP_H
#define CLGANTT_ANALYSIS_OVERLAP_H

#include "clgantt/analysis/figures/kernel_stats.h"
#include "clgantt/base/heap.h"

enum { LEVELS_MAX = 256 };

/* The union of spans. */
struct cover {
	uint64_t count;
	struct span hull;
	int64_t busy_ns;
};

/* Returns the length of the gap before the span, or 0. */
int64_t cover_add(struct cover *cover, struct span span);

/* Zeroed, it is empty. */
struct overlap {
	unsigned compute_units;
	struct cover cover;
	struct heap running; /* by end; the value is the work-groups, and above them the name */
	/* If not NULL, each name is credited with its time beside others. */
	struct kernel_stats *kernel_stats;
	int64_t shared_ns; /* with more than one running */
	int64_t now_ns, groups;
	int64_t recent_groups; /* that were running just after the last span began */
	int64_t full_until_ns; /* when every compute unit last had a work-group, */
	int64_t room_since_ns; /* and the same as it was when a span last ended */
	int peak;
	double kernel_ns; /* the sum of the lengths */
	double unit_ns;   /* over time, the running work-groups, up to the compute units */
	int64_t level_ns[LEVELS_MAX];
};

/* Ends the spans that end by then. */
void overlap_advance(struct overlap *overlap, int64_t until_ns);
/* Returns the length of the gap before the span, or 0. */
int64_t overlap_add(struct overlap *overlap, struct span span, uint32_t groups, uint16_t name);

/* Completes the sums, and frees what it held. */
struct concurrency overlap_finish(struct overlap *overlap);

#endif
