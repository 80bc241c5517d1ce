/*
 * Which of the latest records come before which, which is the closure of their edges, and what
 * the host has learnt of them.
 *
 * The host's threads may tell each other things unseen. So what one has learnt is taken to be known
 * to all from that moment on, which can hide a race but never invents one.
 */
#ifndef CLGANTT_ANALYSIS_HAPPENS_BEFORE_H
#define CLGANTT_ANALYSIS_HAPPENS_BEFORE_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/analysis/order/record_set.h"
#include "clgantt/base/id_map.h"

struct queue_node {
	struct record_set all;   /* its commands, and all that they come after */
	int64_t gate_ns;         /* the latest gate_ns of its commands */
	uint64_t same_as_all;    /* a node whose set equals `all`, or 0 */
	int64_t barrier_gate_ns; /* of its last barrier, which may have left the window */
	uint64_t flushed;        /* the number of the last record that flushed it */
};

/* A command, a wait, a notice or a user event. */
struct node {
	uint64_t number;
	/*
	 * Itself, and all that it comes after by queues, wait lists and barriers. Later commands of
	 * its queue may share the set and add themselves, so read an earlier command's through
	 * happens_before_ancestors.
	 */
	struct record_set *ancestors;
	int64_t gate_ns;   /* when the last user event among them was set, or NO_TIME */
	int64_t called_ns; /* as by happens_before_time */
	/* From its record. A whole copy would push the window out of the processor's cache. */
	int64_t start_ns, end_ns;
	uint32_t flags;
	uint16_t site, lane, thread;
	uint8_t kind, direction;
	bool is_work;
	const char *name;
	struct queue_node *queue; /* NULL on the host */
	int64_t tells_ns;         /* of a wait: when the host learnt from it */
	int64_t known_ns;         /* when the host learnt that it is complete, or INT64_MAX */
	struct access *accesses;
	uint32_t access_count, access_capacity;
};

struct happens_before {
	uint64_t now; /* the number of the newest record */
	uint32_t last_id;
	uint64_t since_gap;           /* the first record after any that are missing */
	struct record_set open;       /* commands that the host does not know to be complete */
	struct record_set open_waits; /* that have not yet returned */
	uint64_t forgotten;           /* commands that left the window while they were open */
	struct id_map queues;
	struct node nodes[WINDOW_RECORDS];
	struct record_set
		sets[WINDOW_RECORDS]; /* of the nodes that do not share an earlier one's */
};

struct happens_before *happens_before_new(void);
void happens_before_free(struct happens_before *graph);

/* NULL if the record has no node, has left the window, or lies before a gap. */
struct node *happens_before_node(struct happens_before *graph, uint64_t number);
/* The same by an id among the newest record's edges. */
struct node *happens_before_awaited(struct happens_before *graph, uint32_t id);

/* When a record's call was made, or NO_TIME. */
static inline int64_t happens_before_time(const struct command *command)
{
	return command->queued_ns != NO_TIME ? command->queued_ns : command->start_ns;
}

/*
 * Gives a wait that had returned before the record `next` was made, or NULL if there is none. If
 * `next` is NULL, any open wait will do. A notice counts as a wait, and so does a command that
 * calls the host. Pass each to happens_before_learn before adding the record.
 */
struct node *happens_before_returned(struct happens_before *graph, const struct command *next);
void happens_before_learn(struct happens_before *graph, struct node *wait);
struct record_set happens_before_ancestors(struct happens_before *graph, const struct node *node);
/* The open commands that a node comes after. */
struct record_set happens_before_open(struct happens_before *graph, struct node *node);

/* Returns its node, if it has one. */
struct node *happens_before_add(struct happens_before *graph, const struct ordered *ordered);

static inline struct access_list node_accesses(const struct node *node)
{
	return (struct access_list){node->access_count, node->accesses};
}

#endif
