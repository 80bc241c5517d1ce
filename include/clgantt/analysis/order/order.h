/*
 * Gives each record its edges, and works out when it was ready: when all that it follows was done,
 * and it had been enqueued and flushed. The last of those to happen is its blocker.
 *
 * It works on a stream, and holds only the commands that are in flight.
 */
#ifndef CLGANTT_ANALYSIS_ORDER_H
#define CLGANTT_ANALYSIS_ORDER_H

#include "clgantt/analysis/order/edges.h"
#include "clgantt/trace/device_trace.h"

/* Whether the host's waits are known only from when it enqueued. */
static inline bool are_waits_guessed(const struct segment *segment)
{
	return !(segment->records & RECORDS_WAITS) && !segment->has_settings;
}

/* A record, with what the order has found out about it. */
struct ordered {
	struct command command; /* with its readiness */
	struct edge_list edges;
	struct access_list accesses;
	const struct device_trace *device;
	uint64_t index;        /* in that device's history, if it is placed */
	int64_t free_ns;       /* when only a flush was left to wait for; else the same as ready */
	int64_t user_event_ns; /* when the last user event that it waited for was set, or NO_TIME */
	int64_t waited_ns;     /* of a kernel, as in struct host_delay */
	bool held_host;        /* of a wait or a query: its commands were not yet complete */
};

/* Gets every record, in the order in which they were added, as soon as its readiness is known. */
typedef void order_output(void *context, const struct ordered *ordered);

/* Without `has_lists`, no record may have a wait list, and none is kept for one. */
struct order *order_new(order_output *output, void *context, bool has_lists);
/* The record is in the device's current segment. */
void order_add(struct order *order, const struct device_trace *device,
	       const struct command *command, struct id_list waits, struct access_list accesses);
/* Puts out what it still holds, and frees the order. */
void order_finish(struct order *order);

#endif
