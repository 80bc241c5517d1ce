/*
 * How to get by hand what spreading did: which commands and buffers go on which queue, and what
 * must join those queues. Commands with the same name and call site count as one step, so the plan
 * of a loop is as short as its body.
 */
#ifndef CLGANTT_TRY_QUEUE_PLAN_H
#define CLGANTT_TRY_QUEUE_PLAN_H

#include "clgantt/analysis/figures/spread_obstacles.h"
#include "clgantt/trace/trace.h"

enum step_kind {
	STEP_COMMANDS, /* these go on a hidden queue */
	STEP_BUFFERS,  /* these are written on one hidden queue, or on several */
	STEP_EVENT,    /* these commands wait for an event of one on another hidden queue */
	STEP_WAIT,     /* this call or command waits for all hidden queues */
	STEP_KIND_COUNT
};

enum { PLAN_NUMBERS = 8 };

struct plan_call {
	char name[CALL_NAME_SIZE]; /* of a command; empty for buffers */
	uint16_t site;             /* in the trace's table */
};

struct plan_step {
	enum step_kind kind;
	unsigned device, queue; /* the program's own */
	unsigned stream;        /* the hidden queue plus 1; 0 for several */
	struct plan_call call;  /* of buffers, where they were made */
	struct plan_call after; /* the command whose event it waits for */
	uint16_t memory_site;   /* where the memory was made that the two share */
	uint64_t count;
	/* The first of its buffers, numbered from 1 among those that the call site made. */
	unsigned numbers[PLAN_NUMBERS];
	size_t first_seen;
};

/* Zeroed, it is empty. */
struct queue_plan {
	struct plan_step *steps; /* by queue, hidden queue and kind; joins come last */
	size_t count;
	uint64_t commands, spread; /* all work, and what went to hidden queues */
	bool uses_several;         /* some queue had work on several hidden queues at once */
	struct planner *planner;
	char obstacle[OBSTACLE_TEXT_SIZE]; /* what kept most kernels in order, if anything did */
};

/* Listens to a trace of a spread run until it is finished. The plan must stay where it is. */
void queue_plan_start(struct queue_plan *plan, struct trace *trace);
void queue_plan_finish(struct queue_plan *plan);
void queue_plan_free(struct queue_plan *plan);

#endif
