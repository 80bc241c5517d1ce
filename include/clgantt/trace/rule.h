/*
 * OpenCL's rule of order, for the layer and the analysis alike. Besides its wait list, a command
 * follows all earlier commands of an in-order queue. On an out-of-order queue it follows the last
 * barrier, and a marker or a barrier without a wait list follows all that came before it.
 */
#ifndef CLGANTT_TRACE_RULE_H
#define CLGANTT_TRACE_RULE_H

#include "clgantt/trace/command.h"

/* Why one record follows another. */
enum edge_reason {
	EDGE_NONE,
	/* These two are from all the earlier commands of a queue. */
	EDGE_IN_ORDER,
	EDGE_NO_LIST,  /* a marker, a barrier or a wait that lists no events */
	EDGE_BARRIER,  /* from the last barrier of its queue */
	EDGE_LIST,     /* from an entry of its wait list */
	EDGE_REPEAT,   /* the same, where its in-order queue gives that order anyway */
	EDGE_ALL_WORK, /* a wait that names nothing is taken to be for all work so far */
	EDGE_FLUSH     /* no order: a call on the host flushes this queue */
};

struct rule {
	enum edge_reason from_queue;      /* what it follows apart from its wait list */
	bool holds_queue;                 /* all later commands of its queue follow it */
	bool flushes_queue, flushes_list; /* the queue that it names; those of its wait list */
};

/* A queue of unknown mode promises no more than an out-of-order one. */
static inline struct rule rule_of(enum command_kind kind, enum queue_mode mode, bool has_list)
{
	bool learns = kind == COMMAND_WAIT || kind == COMMAND_QUERY;

	if (kind >= COMMAND_FLUSH)
		return (struct rule){learns && !has_list ? EDGE_NO_LIST : EDGE_NONE, false, true,
				     kind == COMMAND_WAIT};
	if (mode == QUEUE_IN_ORDER)
		return (struct rule){EDGE_IN_ORDER, true};
	return (struct rule){kind > COMMAND_OTHER && !has_list ? EDGE_NO_LIST : EDGE_BARRIER,
			     kind == COMMAND_BARRIER};
}

static inline bool rule_follows_all(struct rule rule)
{
	return rule.from_queue == EDGE_IN_ORDER || rule.from_queue == EDGE_NO_LIST;
}

/* Whether a queue's commands run, and so end, in the order of their enqueueing. */
static inline bool rule_keeps_order(enum queue_mode mode)
{
	return rule_of(COMMAND_KERNEL, mode, false).holds_queue;
}

/*
 * Where a file does not give a queue's mode, it is taken to be in order unless the command shows
 * otherwise: by being a barrier, or by starting before the queue's earlier work had ended.
 */
static inline enum queue_mode rule_assume_mode(const struct command *command, bool started_early)
{
	if (command->queue_mode != QUEUE_UNKNOWN)
		return command->queue_mode;
	return started_early || command->kind == COMMAND_BARRIER ? QUEUE_OUT_OF_ORDER
								 : QUEUE_IN_ORDER;
}

#endif
