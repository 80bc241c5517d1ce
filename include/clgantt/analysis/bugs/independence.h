/*
 * Finds the wait lists, barriers and blocking calls that order only kernels that share no written
 * memory, and the kernels that could run beside the one before.
 */
#ifndef CLGANTT_ANALYSIS_INDEPENDENCE_H
#define CLGANTT_ANALYSIS_INDEPENDENCE_H

#include "clgantt/analysis/order/happens_before.h"

enum link_kind { LINK_WAIT_LIST, LINK_BARRIER, LINK_HOST_WAIT, LINK_KIND_COUNT };

/* Two kernels that share no written memory, and how often there were such. */
struct independent_pair {
	uint64_t count;
	const char *names[2];
	uint16_t site; /* of the call that orders them, or that enqueues the second */
};

struct independence_figures {
	/* Of each kind, the call that most often ordered such kernels, and never any others. */
	struct independent_pair needless[LINK_KIND_COUNT];
	/* Of kernels and the one enqueued before. Some are neither independent nor dependent. */
	struct independent_pair neighbours;
	uint64_t neighbour_count, dependent_neighbours;
	uint64_t unknown_neighbours; /* that may share something, though that was not shown */
};

struct independence *independence_new(struct happens_before *graph);
void independence_free(struct independence *independence);

/* Takes the newest record, which is a command. */
void independence_add(struct independence *independence, struct node *node, struct edge_list edges);
/* Takes a wait that has returned, before the graph learns from it. */
void independence_add_wait(struct independence *independence, struct node *wait);
void independence_read(const struct independence *independence,
		       struct independence_figures *figures);

#endif
