/* Order that the layer adds or removes on request, and what it must know to do so safely. */
#ifndef CLGANTT_WATCH_SCHEDULE_H
#define CLGANTT_WATCH_SCHEDULE_H

#include "clgantt/watch/layer/layer.h"

struct event_facts;
struct object;
struct pending_entry;
struct point;
struct queue;

/* What a command cannot start without: each bit is a user event that is not set. See gates.c. */
struct gates {
	uint64_t promised; /* by OpenCL's rules */
	uint64_t possible; /* also on a driver that keeps every queue in order */
	uint64_t age; /* when the bits were valid; a bit is reused once its user event is set */
};

/* Commands that may be in flight, which a later one may have to wait for. See added_order.c. */
struct tails {
	struct tail *each;
	size_t count, capacity;
};

/* Of a command, during its enqueue. */
struct order_state {
	uint8_t request; /* one of enum order_request, or 0 */
	bool has_turn;
	bool waited;  /* for another thread's turn to end */
	bool spreads; /* ORDER_SPREAD holds, and `request` is 0 */
};

/* Where spread.c has put a command, during its enqueue. */
struct placement {
	struct spread *spread; /* whose lock it holds, if it is on a stream */
	uint64_t place;        /* when it is complete, so is all up to this place; 0 if unknown */
	bool described;        /* its accesses were added before the driver's call */
	bool as_written;
	bool needs_event;  /* the layer wants one, whether or not the program does */
	bool has_stand_in; /* the program is to get a marker's event in the place of that */
};

/* gates.c: follows which commands depend on user events that are not set. */

/* Both under the objects' lock: when something first waits for a user event, and when it is set. */
void gates_close(struct event_facts *user);
void gates_open(const struct event_facts *user, cl_int state);
/* Around the driver's enqueue function, and when the command is over. */
void gates_begin(struct pending_entry *entry, const char *call);
void gates_end(struct pending_entry *entry, bool enqueued);
void gates_finish(const struct pending_entry *entry);
/* Without the user events that have been set since. */
struct gates gates_now(struct gates gates);
/*
 * Whether `waiter` can wait for `awaited` with no risk of a deadlock: it must itself be waiting for
 * every user event that holds `awaited` back.
 */
bool gates_allow_wait(struct gates awaited, struct gates waiter, bool same_queue);
/* Whether the command's waits cannot be told, so that nothing may be made to wait for it. */
bool gates_are_opaque(struct gates gates);

/* samples.c */

/* Counts a launch, and says whether it is to run alone. One thread calls it at a time. */
bool samples_choose(const struct shared_record *launch);

/* added_order.c: makes commands run alone, by adding to their wait lists. */

/* Before a command gets its time. */
struct order_state added_order_begin(enum command_kind kind);
/* For a command that got no entry after all. */
void added_order_cancel(struct order_state *state);
/* Lengthens the wait list if need be. A launch's sizes must be set. `entry` may be NULL. */
void added_order_apply(struct pending_entry *entry, cl_uint *count, const cl_event **waits);
void added_order_end(struct pending_entry *entry, bool enqueued);
/* Before the driver is told. `queue` may be NULL. */
void added_order_release_queue(struct queue *queue);
/* Forgets the commands in flight, as pending_abandon does. */
void added_order_abandon(void);
/* Whether this process has been asked for any order so far. */
bool added_order_is_used(void);

/* spread.c: puts independent commands on hidden queues. Any `queue` may be NULL. */

/* Before the driver's call. It may change the queue and the wait list that the driver gets. */
void spread_place(struct pending_entry *entry, cl_command_queue *handle, cl_uint *count,
		  const cl_event **waits, bool wants_event);
/* For a marker or a barrier, instead of spread_place: it runs as written. `entry` may be NULL. */
void spread_pass(struct pending_entry *entry);
/* After the call. If the program gets a stand-in, this returns a reference to the command. */
struct point *spread_end(struct pending_entry *entry, bool enqueued, cl_event *wanted);
/* The `end` of a stand-in, which gives that reference up. */
void spread_end_event(struct object *event, bool unlisted);
/* The event of the command that a stand-in stands for; NULL for any other event. */
cl_event spread_stood_for(cl_event event);
/* Makes the queue wait for its hidden ones. Returns the place of its last command, or 0. */
uint64_t spread_join(struct queue *queue);
/* Says that all up to this place is complete. */
void spread_learnt(struct queue *queue, uint64_t place);
void spread_flush(struct queue *queue);
/* Joins the queue, and leaves it as written from now on. */
void spread_stop(struct queue *queue);
/*
 * Waits for all spread work, and leaves every queue as written from now on. It is for a program
 * that may enqueue, or learn that a command is complete, in a way that the layer cannot order.
 */
void spread_forbid(void);
/* As spread_stop, before the program's last release of it, which must not be NULL. */
void spread_release(struct queue *queue);

/* callback_thread.c */

/* Runs a function on a new thread, and waits for it, but only for a moment. */
void callback_thread_run(void (*function)(void *), void *data);

#endif
