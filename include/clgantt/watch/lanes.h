/*
 * Gives the queues of one device their lanes, in the order in which they were made. The order model
 * takes a lane for a queue. So once all are taken, a new queue takes over only a lane whose
 * commands the host has waited for: nothing can race with those. Zeroed, no lane is taken.
 */
#ifndef CLGANTT_WATCH_LANES_H
#define CLGANTT_WATCH_LANES_H

#include "clgantt/base/id_map.h"
#include "clgantt/trace/trace.h"

struct lanes {
	unsigned count;
	struct id_map by_queue; /* its lane plus 1; 0 if it has had to give that up */
	struct lane_use {
		uint64_t queue;
		int64_t used_ns;
		int64_t idle_ns;  /* when the host learnt that it is idle; else INT64_MAX */
		uint32_t last_id; /* of its latest command; 0 if it has had none */
		bool keeps_order;
	} each[HOST_LANE];
	bool reused;  /* a lane that had commands went to another queue */
	bool crowded; /* no lane was idle, so several queues share the last one */
};

/* The lane for a call that began at this time. */
uint16_t lanes_take(struct lanes *lanes, uint64_t queue, int64_t called_ns);
/* -1 if the queue has none. */
int lanes_find(const struct lanes *lanes, uint64_t queue);

/* Takes each record of the device, and marks a command whose order is not known. */
void lanes_add(struct lanes *lanes, struct command *command, struct id_list waits);

/* Adds a note to the trace if the lanes ran out, and frees them. */
void lanes_close(struct lanes *lanes, struct trace *trace);

#endif
