/*
 * The commands in flight under one plan: which comes next in each stream, what it waits for, and
 * when its queue is flushed. Commands are numbered in enqueue order, and each stream retires its
 * own in that order.
 */
#ifndef CLGANTT_DEVICE_STREAMS_H
#define CLGANTT_DEVICE_STREAMS_H

#include "clgantt/device/launch.h"
#include "clgantt/device/plan.h"
#include "clgantt/trace/feed.h"

/* A command that has been enqueued and not yet handed to the feed. */
struct pending {
	struct launch launch;
	struct command command;
	int64_t returned_ns; /* when its enqueue and flush returned */
	uint32_t sync_id;    /* of the barrier, the marker or the wait that followed it; else 0 */
	bool retired;
};

struct stream {
	unsigned step;
	int64_t repeats; /* of that step, so far */
	uint64_t launches[STEPS_MAX];
	uint32_t last_id;
	uint32_t latest_ids[STEPS_MAX]; /* of each step's last command; 0 before the first */

	uint64_t retired, enqueued;
	uint64_t numbers[DEPTH_MAX]; /* of those in flight */
};

/*
 * Room for all that can be in flight, and as many again: commands that have finished stay here
 * until every earlier one has too.
 */
enum { PENDING_MAX = 2 * QUEUES_MAX * DEPTH_MAX };

struct streams {
	struct plan *plan;
	struct feed *feed; /* which gives out the ids, and takes the wait lists */
	unsigned count, turn;
	uint64_t depth;
	bool batch_polling;      /* tiny kernels in order: one event can vouch for earlier ones */
	uint64_t event_interval; /* one command in this many gets an event */
	uint64_t passed_on, enqueued, in_flight, kernels;
	uint64_t first_pending; /* the number of the command that pending[0] was first used for */
	struct {
		int64_t unflushed;
		uint64_t flushed_to; /* commands with a lower number have been flushed */
	} queues[QUEUES_MAX];
	cl_event marker; /* with sync=barrier on several queues: the last round's end */
	uint32_t marker_id;
	int64_t now_ns; /* when the last enqueue returned */
	int64_t read_back_ns[STEPS_MAX];
	struct stream each[QUEUES_MAX];
	struct pending pending[PENDING_MAX];
};

struct streams *streams_new(struct plan *plan, struct feed *feed);

/* Does nothing if commands are still in flight: after a failure, any OpenCL call might hang. */
void streams_free(struct streams *streams);

/* Enqueues for as long as there is room, up to a total of `kernel_limit` kernels. */
bool streams_fill(struct streams *streams, uint64_t kernel_limit, struct error *error);

/* A stream's oldest or newest command that has an event and has been flushed, or NULL. */
struct pending *streams_pollable(struct streams *streams, unsigned index, bool newest);
struct pending *streams_oldest(struct streams *streams, unsigned index);

/* Frees the slot and the events of a stream's oldest command. */
void streams_retire(struct streams *streams, unsigned index);

/* Hands the retired commands to the feed, in enqueue order. Returns how many it dropped. */
uint64_t streams_pass_on(struct streams *streams);

#endif
