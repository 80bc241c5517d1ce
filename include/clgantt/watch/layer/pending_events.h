/* The commands in flight, and the calls that wait for them. */
#ifndef CLGANTT_WATCH_PENDING_EVENTS_H
#define CLGANTT_WATCH_PENDING_EVENTS_H

#include "clgantt/watch/layer/cost.h"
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
	struct shared_flight *flight; /* NULL if there was no room */
	uint16_t call;                /* the name of the function that enqueued it */
	enum { ENTRY_IN_CALL, ENTRY_ENQUEUED, ENTRY_REFUSED, ENTRY_COMPLETE } _Atomic state;
	struct gates gates, queue_gates; /* its own, and its queue's before it came */
	bool opaque;                     /* what it waits for cannot be told */
	struct order_state order;
	struct placement placement;
	struct wait_list *longer_waits;           /* its own list, and what was added to that */
	struct access few_accesses[FEW_ACCESSES]; /* more are allocated; it must come last */
};

/* Copies the report, and sets the time of its call. NULL without memory. */
struct pending_entry *pending_add(struct queue *queue, const struct report *report);
/* Adds an access with this mode, unless it is to no memory. */
void pending_add_access(struct pending_entry *entry, struct access access, enum access_mode mode);
/* Reports and releases the events that are complete. It never waits for one. */
void pending_collect(void);
/* After an enqueue: the same, but only now and then, and if no other thread is at it. */
void pending_help(int64_t now_ns, bool was_untimed);
/* As pending_collect, at the end of the process: it asks every command for its status. */
void pending_collect_last(void);
/* Before a wait: has the layer's thread look at any untimed work, though it has no event. */
void pending_wake(void);
/* Before the program's last release of a queue: from now on its events go as soon as they can. */
void pending_release_queue(struct queue *queue);
/* Gives up the commands in flight without a call to the driver, whose loader is going. */
void pending_abandon(void);

/* command_status.c */

/* False while asking could flush its queue too soon. */
bool status_may_be_asked(const struct pending_entry *entry, int64_t now_ns);
cl_int status_ask(const struct pending_entry *entry);
/* As status_ask, but gives CL_QUEUED without asking where that could still flush its queue. */
cl_int status_unless_early(const struct pending_entry *entry, int64_t now_ns);

/* timing.c: which commands are timed, and what their events cost. */

/* Whether work is to be timed. Its amount must be set. */
bool timing_choose(struct pending_entry *entry, bool has_event);
/* Takes each command whose times have been read. */
void timing_learn(const struct shared_record *record);

/*
 * flights.c: lists each command in the shared memory, where the viewer finds it even after a crash.
 * Untimed work stays listed after its record has gone, until something shows that it is over.
 */

/* These two are called under the lock that orders new entries. */
void flights_add(struct shared_memory *shared, struct pending_entry *entry);
/* Makes the places that a collection has freed available again. */
void flights_recycle(void);
/* Copies what the enqueue has learnt of its command. */
void flights_returned(const struct pending_entry *entry, bool enqueued);
/* Says that a wait for these events begins, or has ended with this status. */
void flights_await(struct event_list waits);
void flights_awaited(struct event_list waits, cl_int status);
/* Whether some untimed work is not known to be over. */
bool flights_have_untimed(void);

/* The rest is called during a collection. */
void flights_finish(struct pending_entry *entry, int64_t now_ns);
/* Unlists the untimed work that the host's waits have shown to be over. */
void flights_confirm(void);
/* The same for all of one queue's. */
void flights_confirm_queue(struct queue *queue);
/* The queues that have untimed work listed, linked by `flights.next_listed`. */
struct queue *flights_untimed_queues(void);
/* Goes through a queue's untimed work, beginning with NULL. */
struct shared_flight *flights_next_untimed(const struct queue *queue,
					   const struct shared_flight *flight);
/* A command's place. One that has none gets one of a reserve; NULL if that is used up too. */
struct shared_flight *flights_place_of(struct pending_entry *entry);
/* When any command was last seen to end. */
int64_t flights_moved_ns(void);

/* running.c: tells which of the commands in flight are running. */

bool running_is_due(int64_t now_ns);
/* Takes the queues that have commands in flight, right after a collection. */
void running_check(struct queue *busy, int64_t now_ns);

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
