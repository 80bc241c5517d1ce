/* The merger's second half: it takes records in the order of their calls, and makes commands. */
#ifndef CLGANTT_WATCH_COMMAND_MAKER_H
#define CLGANTT_WATCH_COMMAND_MAKER_H

#include "clgantt/trace/timestamps.h"
#include "clgantt/watch/arrival.h"
#include "clgantt/watch/lanes.h"
#include "clgantt/watch/solo_samples.h"

struct merged_device {
	struct shared_device facts;
	struct device_trace *trace; /* NULL until it has a command */
	struct driver_clock clock;
	struct health health;
	struct solo_samples samples;
	struct lanes lanes;
	/*
	 * A gate is a user event that a command waits for. For each lane, this is when the last
	 * gate was set: among those of all its commands, and among those of its latest barrier.
	 */
	struct queue_gates {
		int64_t all_ns, barrier_ns;
	} gates[LANES_MAX];
	/* For each lane and track, when the latest timed work was seen to end. */
	int64_t held_until_ns[LANES_MAX][TRACKS];
	uint16_t names[NAMES_MAX]; /* the history's number for each name, plus 1 */
};

struct command_maker {
	struct names names;
	struct merged_device *devices[TRACE_DEVICES_MAX];
	/* The device of the latest command. Calls that name no device are added to it. */
	struct merged_device *current;
	/* By process_key. */
	struct id_map threads, handles;
	uint32_t last_id;
	int64_t released_ns; /* when the latest work that was passed on had been enqueued */
	int64_t called_ns;   /* the same for a record of any kind */
	/* Records are missing, of calls that returned by this time. */
	bool in_gap;
	int64_t gap_until_ns;
};

/* It must be zeroed. */
void maker_start(struct command_maker *maker);
/* Leaves the devices to the caller. */
void maker_free(struct command_maker *maker);

/* The number that a device's history has for one of the merger's names. */
uint16_t maker_name(const struct command_maker *maker, struct merged_device *device, uint16_t name);
/* Some device must have a trace. */
void maker_add(struct command_maker *maker, const struct arrival *arrival);

/* Says that timed work has ended, whose record may wait behind an earlier command's. */
void maker_note_held(const struct command_maker *maker, const struct arrival *arrival);
/* These add open bars: for what is in flight, and for the work that is held behind it. */
void maker_show_open(struct command_maker *maker, const struct arrival *arrival);
void maker_show_held(const struct command_maker *maker, const struct merged_device *device);

static inline struct host_times maker_host_times(const struct shared_record *record)
{
	return (struct host_times){record->called_ns, record->returned_ns, record->seen_ns,
				   (record->state & SHARED_GATED) ? record->called_ns : 0};
}

#endif
