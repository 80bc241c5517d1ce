/*
 * Applies the rule to a stream of records, and gives each its edges: what it follows, and why.
 * Blockers, happens-before and the replay read those, and never a queue's mode.
 */
#ifndef CLGANTT_ANALYSIS_EDGES_H
#define CLGANTT_ANALYSIS_EDGES_H

#include "clgantt/trace/rule.h"

enum { NO_QUEUE = HOST_LANE };

/* An edge from all of a queue is one edge, so a reader keeps what each queue holds so far. */
struct edge {
	uint32_t from;  /* the id of a barrier, or of an entry of the wait list; else 0 */
	uint16_t queue; /* that it comes from, as by queue_key; NO_QUEUE if none or unknown */
	uint8_t reason;
};

/* The edge from the record's own queue, if it has one, is the first. */
struct edge_list {
	size_t count;
	const struct edge *each;
};

#define FOR_EACH_EDGE(name, list)                                                                  \
	for (const struct edge *(name) = (list).each;                                              \
	     (list).count && (name) < (list).each + (list).count; (name)++)

static inline bool edge_is_listed(const struct edge *edge)
{
	return edge->reason == EDGE_LIST || edge->reason == EDGE_REPEAT;
}

static inline bool edges_begin_with(struct edge_list edges, enum edge_reason reason)
{
	return edges.count && edges.each->reason == reason;
}

struct edge_finder *edges_new(void);
/* Takes each record, in the order of their calls. The list lasts until the next call. */
struct edge_list edges_find(struct edge_finder *finder, unsigned device,
			    const struct command *command, struct id_list waits);
void edges_free(struct edge_finder *finder);

#endif
