/*
 * Runs a graph of tasks on pools of resources, such as a device's compute units or a copy engine.
 * A task is ready when all that is linked before it has ended. It then waits its turn for room in
 * its pool; tasks that together want more than there is all slow down alike. Zeroed, a simulation
 * is empty.
 */
#ifndef CLGANTT_ANALYSIS_SIMULATION_H
#define CLGANTT_ANALYSIS_SIMULATION_H

#include "clgantt/base/common.h"

/* Tasks and pools are numbered from 1. */
enum { NO_TASK = 0, NO_POOL = 0 };

struct pool {
	int64_t capacity;
	unsigned most_at_once; /* 0 for no limit */
};

/* What a task needs. Without a pool, it only takes time. */
struct demand {
	int64_t length_ns; /* when nothing slows it down */
	uint32_t width;    /* in the units of the pool's capacity */
	uint16_t pool;
	bool on_host; /* it neither waits for room nor keeps another task from starting */
};

struct task {
	struct demand demand;
	int64_t measured_ns; /* when it ended in the real run; for whoever builds the graph */
	int64_t turn_ns; /* if set, its place among the waiting, in place of when it was ready */
	int64_t start_ns, end_ns; /* the outcome */
	uint32_t unmet, first_link;
};

struct simulation {
	struct task *tasks;
	struct task_link *links;
	size_t task_count, task_capacity, link_count, link_capacity;
};

/* What is running in a pool. Zeroed, nothing is. */
struct pool_use {
	int64_t width, host_width;
	unsigned count;
	double progress_ns; /* of a task that had been running from the beginning */
};

bool pool_has_room(const struct pool *pool, const struct pool_use *use);
void pool_pass(const struct pool *pool, struct pool_use *use, int64_t time_ns);
/* `change` is 1 as a task starts, and -1 as it ends. */
void pool_count(struct pool_use *use, const struct demand *demand, int change);

uint32_t simulation_add(struct simulation *simulation, struct demand demand, int64_t measured_ns);
/* `after` starts no sooner than `lag_ns` after the end of `before`, which may be NO_TASK. */
void simulation_link(struct simulation *simulation, uint32_t before, uint32_t after,
		     int64_t lag_ns);
/* A task that ends when both have. Either may be NO_TASK. */
uint32_t simulation_join(struct simulation *simulation, uint32_t first, uint32_t second);

/* Runs it, once, from time 0. Returns the last end, or NO_TIME if tasks wait for each other. */
int64_t simulation_run(struct simulation *simulation, const struct pool *pools, size_t pool_count);

/* Removes all tasks, and keeps their memory for the next. */
void simulation_reset(struct simulation *simulation);
void simulation_free(struct simulation *simulation);

#endif
