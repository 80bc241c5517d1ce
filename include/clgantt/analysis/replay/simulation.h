/*
 * Runs a graph of tasks. A task starts when all that is linked before it has ended, and takes its
 * own length whatever runs beside it. Zeroed, a simulation is empty.
 */
#ifndef CLGANTT_ANALYSIS_SIMULATION_H
#define CLGANTT_ANALYSIS_SIMULATION_H

#include "clgantt/base/common.h"

/* Tasks and pools are numbered from 1. */
enum { NO_TASK = 0, NO_POOL = 0 };

struct task {
	int64_t length_ns;
	int64_t measured_ns;      /* when it ended in the real run; for whoever builds the graph */
	int64_t start_ns, end_ns; /* the outcome */
	uint32_t unmet, first_link;
	/* With a pool, it also waits until fewer than `at_once` tasks of that are running. */
	uint16_t pool, at_once;
};

struct simulation {
	struct task *tasks;
	struct task_link *links;
	size_t task_count, task_capacity, link_count, link_capacity;
};

uint32_t simulation_add(struct simulation *simulation, int64_t length_ns, int64_t measured_ns);
/* `after` starts no sooner than `lag_ns` after the end of `before`, which may be NO_TASK. */
void simulation_link(struct simulation *simulation, uint32_t before, uint32_t after,
		     int64_t lag_ns);
/* A task that ends when both have. Either may be NO_TASK. */
uint32_t simulation_join(struct simulation *simulation, uint32_t first, uint32_t second);

/* Runs it, once, from time 0. Returns the last end, or NO_TIME if tasks wait for each other. */
int64_t simulation_run(struct simulation *simulation, size_t pool_count);

/* Removes all tasks, and keeps their memory for the next. */
void simulation_reset(struct simulation *simulation);
void simulation_free(struct simulation *simulation);

#endif
