/*
 * The order, the blockers and the division of time of a whole program, worked out the slow way from
 * the OpenCL specification. It shares only thresholds with src/analysis.
 */
#ifndef TESTS_SUPPORT_BRUTE_FORCE_H
#define TESTS_SUPPORT_BRUTE_FORCE_H

#include "random_program.h"

#include "clgantt/analysis/figures/time_division.h"

#define BLOCKER_BIT(blocker) (1U << (blocker))

/* Of work. A set of blockers has several bits where the records allow more than one answer. */
struct expected_wait {
	int64_t free_ns;       /* when it was enqueued, and its predecessors were done */
	int64_t ready_ns;      /* and its queue was flushed, if the driver waited for that */
	int64_t user_event_ns; /* when the last user event before it was set; else NO_TIME */
	unsigned blockers;     /* until it was ready */
	uint32_t blocker_id;   /* 0 where the blocker is the host */
	unsigned counted_as;   /* of a kernel: the same, or what held it once it was ready */
};

struct brute_force {
	const struct random_program *program;
	size_t row_words;
	uint64_t *before; /* for each record, a bit for each record that happens before it */
	struct expected_wait *waits; /* by the record's index */
	int64_t total_ns;
	int64_t parts_ns[TIME_PART_COUNT]; /* a kernel's first launch is in TIME_LAUNCH */
};

/* Only `before`. Without `with_host`, what a thread has learnt orders nothing. */
struct brute_force brute_force_order(const struct random_program *program, bool with_host);
struct brute_force brute_force_solve(const struct random_program *program);
void brute_force_free(struct brute_force *solution);

/* Whether the first record must be complete before the second can start, or return. */
bool happens_before(const struct brute_force *solution, uint32_t first_id, uint32_t second_id);

/* Whether a record is a wait or a query that can have held back the enqueue of a command. */
bool may_have_held_enqueue(const struct brute_force *solution, uint32_t wait_id,
			   uint32_t command_id);

#endif
