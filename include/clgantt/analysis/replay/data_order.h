/*
 * The order that commands need because of the memory that they use: each comes after the earlier
 * ones whose accesses conflict with its own. Two that the real run let overlap need no order.
 * This is the best case: an undeclared argument is only read, and a precaution is left out.
 */
#ifndef CLGANTT_ANALYSIS_DATA_ORDER_H
#define CLGANTT_ANALYSIS_DATA_ORDER_H

#include "clgantt/analysis/replay/replay_steps.h"
#include "clgantt/base/id_map.h"

/* Zeroed but for the first three members, it has seen no command. */
struct data_order {
	struct simulation *simulation;
	/* Each buffer gets a second one, which is filled or read back while the first is in use. */
	bool second_inputs, second_outputs;
	unsigned assumptions;
	struct id_map objects;
};

/* Takes work in the order of its enqueueing, and links its task after those that it needs. */
void data_order_add(struct data_order *order, const struct replay_step *step, uint32_t task,
		    int64_t lag_ns);
void data_order_free(struct data_order *order);

#endif
