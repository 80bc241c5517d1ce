/*
 * `watch -m multi-queue`: spreads the commands of a program's queue over several in-order queues,
 * its streams. Stream 0 is the program's own queue, and the others are hidden. This header is for
 * the files that do it; the rest of the layer uses schedule.h.
 */
#ifndef CLGANTT_WATCH_SPREAD_H
#define CLGANTT_WATCH_SPREAD_H

#include "clgantt/watch/layer/pending_events.h"

/* A command in a stream. It is kept for as long as a later one may have to follow it. */
struct point {
	atomic_uint references;
	uint8_t stream;
	bool continued; /* a command that follows it has been put on its stream */
	uint64_t place; /* in the order of the program's queue, from 1 */
	/* Its own, or that of a later command of its stream; NULL while nothing has needed one. */
	cl_event event;
	struct demand *demand; /* of the commands like it; NULL for a marker */
};

/*
 * Whether another stream will need a command's event is not known at its enqueue. So the next
 * `left` commands of one name and size get an event, and each need of one resets `left` to `span`.
 */
struct demand {
	uint16_t left, span;
};

struct stream {
	cl_command_queue handle; /* NULL until it is first used */
	struct point *last;
	/* The latest place of each stream that it has waited for. */
	uint64_t awaited[STREAMS_MAX + 1];
	bool unflushed;
};

/* The latest command of each stream that something must follow; NULL if there is none. */
struct needs {
	struct point *of[STREAMS_MAX + 1];
};

enum { USES_MAX = 4096, USE_BUCKETS = 256, DEMANDS = 256 };

/* The memory that the commands in flight use, hashed by object. */
struct uses {
	struct use *buckets[USE_BUCKETS], *spare;
	unsigned count;
};

struct spread {
	struct patient_lock lock; /* for all but the atomic fields */
	struct queue *queue;
	unsigned first, end; /* the streams that take work: an out-of-order queue is not one */
	uint64_t last_place;
	_Atomic uint64_t done;   /* all up to this place is complete */
	struct point *last_join; /* the last marker by which stream 0 waited for others */
	struct point *fence;     /* all later commands follow it */
	atomic_bool fence_due;   /* a command that ran as written is to become the fence */
	atomic_bool stopped;     /* from now on everything runs as written */
	struct stream streams[STREAMS_MAX + 1];
	struct uses uses;
	struct demand demands[DEMANDS];
	/* Of the command that is being enqueued, which has the lock. */
	struct point *point;
	struct needs needs;
	cl_event *waits;
	size_t waits_room;
};

/* hidden_queues.c */

/* The next place on a stream, with one reference. NULL without memory. */
struct point *point_new(struct spread *spread, unsigned stream);
struct point *point_retain(struct point *point);
/* Puts a reference to `point` in the place of the one that was there. Either may be NULL. */
void point_replace(struct point **place, struct point *point);
/* Makes sure that it has an event. */
bool point_mark(struct spread *spread, struct point *point);

/* Adds a command, unless it is NULL or known to be complete. */
void needs_add(const struct spread *spread, struct needs *needs, struct point *point);

/* The stream for a command with these needs, which is made if it is new. -1 if that fails. */
int streams_choose(struct spread *spread, const struct needs *needs);
/*
 * Adds to a wait list the events by which a stream meets these needs, and flushes their streams.
 * It has room for one from each stream. False if one cannot be had.
 */
bool streams_list_waits(struct spread *spread, unsigned stream, const struct needs *needs,
			cl_event *waits, cl_uint *count);
/* After a command with these needs has been enqueued. */
void streams_append(struct spread *spread, struct point *point, const struct needs *needs);
/* Has the program's own queue wait for all hidden ones. */
void streams_join(struct spread *spread);
/* The same without the lock, at the cost of a marker on each stream. */
void streams_join_unlocked(const struct spread *spread);
/* Enqueues a marker on the program's own queue that waits for these needs. `event` may be NULL. */
bool streams_join_needs(struct spread *spread, const struct needs *needs, cl_event *event);
/* What the program's own queue has yet to wait for. False if there is nothing. */
bool streams_unjoined(const struct spread *spread, struct needs *needs);
void streams_flush(struct spread *spread);
void streams_release(struct spread *spread);

/* uses.c */

/* Adds the commands whose memory conflicts with these accesses. */
void uses_find_needs(struct spread *spread, struct access_list accesses, struct needs *needs);
/* Makes sure that so many can be added. False if the table is full. */
bool uses_reserve(struct uses *uses, size_t count);
void uses_add(struct spread *spread, struct access_list accesses, struct point *point);
void uses_clear(struct uses *uses);
void uses_free(struct uses *uses);

#endif
