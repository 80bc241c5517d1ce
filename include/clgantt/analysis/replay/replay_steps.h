/*
 * An unbroken part of a run, taken apart into what a change of the program would leave as it is:
 * how long the host's own code, each call and each command take, and what each call follows.
 */
#ifndef CLGANTT_ANALYSIS_REPLAY_STEPS_H
#define CLGANTT_ANALYSIS_REPLAY_STEPS_H

#include "clgantt/analysis/replay/device_model.h"
#include "clgantt/analysis/replay/replay_log.h"
#include "clgantt/analysis/replay/simulation.h"

/*
 * The parts of a device that each run only so many commands at once. Small transfers and maps have
 * no such limit, since their time is mostly latency.
 */
enum engine { ENGINE_COMPUTE, ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINE_NONE, ENGINE_COUNT };

/* A record. Steps are numbered from 1, and 0 is none. */
struct replay_step {
	const struct command *command;
	struct edge_list edges;
	struct access_list accesses;
	struct span call; /* on the host */
	uint8_t device;
	bool between_kernels;
	/* It is the first to use a memory object, or the next wait after such a command. */
	bool uses_new_memory;
	/* The first launch of this kernel in this shape, or the first call of this function. */
	uint32_t first_alike;

	uint32_t previous;  /* its thread's call before it */
	uint32_t woken_by;  /* another thread's call, or a callback, that it follows at once */
	uint32_t awaited;   /* where waits are not recorded: the work that it likely waited for */
	uint32_t made_room; /* the work whose end let the driver's full queue take it */
	uint32_t enqueue_blocker; /* the work whose end let its enqueue call return */
	int64_t free_ns;          /* when its thread was free to go on towards it */
	int64_t cleared_ns; /* when all that it waits for was done; NO_TIME if there is nothing */

	uint8_t engine;
	int64_t during_ns;     /* the call itself, less any waiting in it */
	int64_t engine_ns;     /* the least that it adds to the time for which its engine is full */
	int64_t after_call_ns; /* the least time from its enqueue to its start */
	int64_t after_wait_ns; /* the same from the end of what it waits for */
	int64_t crowded_ns;    /* in place of one of those, if it had to wait for room; else 0 */
};

struct section {
	const struct device_model *models; /* of each device */
	unsigned device_count;
	struct span span;      /* the time that it adds to the run */
	int64_t origin_ns;     /* of its simulation */
	int64_t first_work_ns; /* before this the device was busy with earlier work; or NO_TIME */
	uint32_t count;
	struct replay_step *steps;
};

/* Of the log's entries from `first` to `end`. The costs are left to replay_costs_measure. */
void section_read(struct section *section, const struct replay_log *log, unsigned first,
		  unsigned end);
void section_free(struct section *section);

/* The step that has this id; 0 if it lies outside the section. */
uint32_t section_find(const struct section *section, uint32_t id);

/* The tasks of each step end as its call begins, as that returns, and as its event is complete. */
enum stage { CALLED, RETURNED, DONE, STAGE_COUNT };

static inline uint32_t task_of(uint32_t number, enum stage stage)
{
	return number ? (number - 1) * STAGE_COUNT + stage + 1 : NO_TASK;
}

/* Numbers the engines of all devices, from 0. */
static inline unsigned step_engine(const struct replay_step *step)
{
	return step->device * (unsigned)ENGINE_COUNT + step->engine;
}

static inline bool step_waited_for_flush(const struct replay_step *step)
{
	return step->command->readiness.blocker == BLOCKER_FLUSH;
}

static inline bool step_is_callback(const struct replay_step *step)
{
	return command_is_callback(step->command);
}

/* Whether its own enqueue or flush, and no other command, was the last thing that it waited for. */
static inline bool step_follows_call(const struct replay_step *step)
{
	return step->cleared_ns <= step->call.start_ns || step_waited_for_flush(step);
}

/* A query that takes no time has only found that something was complete. */
static inline bool step_is_wait(const struct replay_step *step)
{
	return step->command->kind == COMMAND_WAIT || step_is_callback(step) ||
	       (step->command->kind == COMMAND_QUERY && span_length(step->call) > 0);
}

static inline bool step_is_first(const struct section *section, const struct replay_step *step)
{
	return step == &section->steps[step->first_alike];
}

#endif
