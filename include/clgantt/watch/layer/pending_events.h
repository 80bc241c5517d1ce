/* The commands in flight, and the calls that wait for them. */
#ifndef CLGANTT_WATCH_PENDING_EVENTS_H
#define CLGANTT_WATCH_PENDING_EVENTS_H

#include "clgantt/watch/layer/objects/objects.h"

/* pending_events.c: commands from their enqueue until their times have been read. */

enum { FEW_ACCESSES = 4 };

struct pending_entry {
	struct report report;
	struct queue *queue;
	struct pending_entry *next;
	cl_event event;                 /* the layer's own reference */
	cl_event one_wait, *many_waits; /* hold the copy of its wait list */
	struct open_call *blocking;
	int64_t probe_ns;
	uint16_t call; /* the name of the function that enqueued it */
	enum { ENTRY_IN_CALL, ENTRY_ENQUEUED, ENTRY_REFUSED, ENTRY_COMPLETE } _Atomic state;
	struct gates gates, queue_gates; /* the latter as they were before it */
	bool opaque;                     /* what it waits for cannot be told */
	struct order_state order;
	struct wait_list *longer_waits;           /* its own list, and what was added to that */
	struct access few_accesses[FEW_ACCESSES]; /* more are allocated; it must come last */
};

/* Copies the report, and sets the time of its call. NULL without memory. */
struct pending_entry *pending_add(struct queue *queue, const struct report *report);
/* Adds an access with this mode, unless it is to no memory. */
void pending_add_access(struct pending_entry *entry, struct access access, enum access_mode mode);
/* Reports and releases the events that are complete. It never waits for one. */
void pending_collect(void);
/* The same, asking every command for its status. */
void pending_collect_last(void);
/* Before the program's last release of a queue: from now on its events go as soon as they can. */
void pending_release_queue(struct queue *queue);
/* Gives up the commands in flight without a call to the driver, whose loader is going. */
void pending_abandon(void);

/* timing.c: which commands are timed, and what watching costs. */

/* Whether work is to be timed. Its amount must be set. */
bool timing_choose(struct pending_entry *entry, bool has_event);
/* Takes each command whose times have been read. */
void timing_learn(const struct shared_record *record);
void timing_add_cost(int64_t host_ns);
/* Around a wrapper, to measure some calls' own cost. The first returns 0 for the others. */
int64_t timing_begin_probe(void);
void timing_end_probe(int64_t began_ns, int64_t driver_ns);

/* stalls.c: tells when nothing that the program waits for can go on. */

/* A wait for some events or, without any, for a queue. */
struct blocked_call {
	struct shared_link link;
	struct event_list waits;
	const struct queue *queue;
	struct blocked_call *next;
};

void stalls_block(struct blocked_call *call);
void stalls_unblock(struct blocked_call *call);
/* Says that the host keeps asking for an event's status, and finds it incomplete. */
void stalls_polled(cl_event event, struct shared_link link);
void stalls_note_progress(void);
/* Takes the queues that have commands in flight. */
void stalls_check(const struct queue *busy, int64_t now_ns);

#endif
