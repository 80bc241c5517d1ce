/*
 * Whether a command waited for a flush shows only from the calls after its enqueue. This holds
 * records back until that is known, and passes them on in their order. Zeroed but for the output,
 * it is empty.
 */
#ifndef CLGANTT_ANALYSIS_FLUSH_WAIT_H
#define CLGANTT_ANALYSIS_FLUSH_WAIT_H

#include "clgantt/analysis/order/order.h"

struct flush_wait {
	order_output *output;
	void *context;
	struct held_record *held; /* a ring */
	uint64_t first, end, capacity;
};

/* For each queue: the newest of its commands that wait for a flush. Zeroed, there is none. */
struct unflushed {
	uint64_t newest; /* plus 1 */
};

/*
 * With `unflushed`, the record is a command whose readiness says that it waited for a flush until
 * its SUBMIT, and which an earlier flush of its queue may yet correct.
 */
void flush_wait_add(struct flush_wait *wait, const struct ordered *ordered,
		    struct unflushed *unflushed, struct readiness without_flush);
/* Says that a call on the host has flushed a queue. */
void flush_wait_flushed(struct flush_wait *wait, struct unflushed *unflushed,
			const struct command *call);
/* Passes on the rest, and frees what it held. */
void flush_wait_finish(struct flush_wait *wait);

#endif
