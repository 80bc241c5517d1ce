/*
 * What OpenCL promises about the order of commands, written once. A command comes after:
 *
 *   - all earlier commands of its queue, if that is in order;
 *   - the commands and user events of its wait list;
 *   - the last barrier of its queue.
 *
 * A marker or a barrier is done when its wait list is or, without a list, when all earlier
 * commands of its queue are. A command is ready when all that it comes after is done, and it has
 * been enqueued and flushed. The last of those to happen is its blocker.
 *
 * It works on a stream, and holds only the commands that are in flight.
 */
#ifndef CLGANTT_ANALYSIS_ORDER_H
#define CLGANTT_ANALYSIS_ORDER_H

#include "clgantt/trace/device_trace.h"

/* Whether it is a marker or a barrier that waits for all the earlier commands of its queue. */
static inline bool order_gathers_queue(const struct command *command)
{
	return !command_is_work(command) && !(command->flags & COMMAND_HAS_WAIT_LIST);
}

/* A record, with what the order has found out about it. */
struct ordered {
	struct command command; /* with its readiness */
	const struct device_trace *device;
	uint64_t index;        /* in that device's history, if it is placed */
	int64_t free_ns;       /* when only a flush was left to wait for; else the same as ready */
	int64_t user_event_ns; /* when the last user event that it waited for was set, or NO_TIME */
	int64_t waited_ns;     /* of a kernel, as in struct host_delay */
	bool held_host;        /* of a wait or a query: its commands were not yet complete */
};

/* Gets every record, in the order in which they were added, as soon as its readiness is known. */
typedef void order_output(void *context, const struct ordered *ordered);

struct order *order_new(order_output *output, void *context);
/* The record is in the device's current segment. */
void order_add(struct order *order, const struct device_trace *device,
	       const struct command *command, struct id_list waits);
/* Puts out what it still holds, and frees the order. */
void order_finish(struct order *order);

#endif
