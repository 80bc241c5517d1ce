/*
 * Gives a start and an end to each command that `watch` left untimed. Such commands lie on in-order
 * queues, in runs between timed ones. Each takes the sampled length of its shape, and a run is
 * fitted between what was measured around it. So records are held back until their run has ended.
 * The same records always give the same estimates. Zeroed but for `output`, it has seen none.
 */
#ifndef CLGANTT_TRACE_ESTIMATOR_H
#define CLGANTT_TRACE_ESTIMATOR_H

#include "clgantt/base/id_map.h"
#include "clgantt/trace/access.h"
#include "clgantt/trace/command.h"

/*
 * Commands of one shape are taken to be alike in length: the layer times some of each. `amount` is
 * the work-groups or the bytes, and amounts within about a quarter of each other are one shape.
 */
static inline uint64_t shape_key(unsigned device, unsigned name, uint64_t amount)
{
	unsigned dropped_bits = amount < 8 ? 0 : 61 - (unsigned)__builtin_clzll(amount);

	return (uint64_t)device << 32 | name << 16 | dropped_bits << 3 | amount >> dropped_bits;
}

struct device_trace;

struct estimator {
	void (*output)(struct device_trace *device, const struct command *command,
		       struct id_list waits, struct access_list accesses);
	struct id_map lengths, queues;
	/* The records that are held, and their lists. Those before `released` have been put out. */
	struct held_command *held;
	uint32_t *ids;
	struct access *accesses;
	size_t count, capacity, id_count, id_capacity, access_count, access_capacity, released;
};

/* Takes all the records of a watched program, in the order of their calls. */
void estimator_add(struct estimator *estimator, struct device_trace *device,
		   const struct command *command, struct id_list waits,
		   struct access_list accesses);
/* Puts out all that it holds, and forgets what it has learnt. */
void estimator_finish(struct estimator *estimator);

#endif
