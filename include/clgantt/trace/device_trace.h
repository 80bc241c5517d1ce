/*
 * One device's part of a trace. A source opens a segment, adds its commands in the order of their
 * enqueueing, and closes it; each is stored in the history and told to the listeners.
 */
#ifndef CLGANTT_TRACE_DEVICE_TRACE_H
#define CLGANTT_TRACE_DEVICE_TRACE_H

#include "clgantt/trace/access.h"
#include "clgantt/trace/history.h"
#include "clgantt/trace/speedup_log.h"

/* Gives each command a sub-lane of its queue, so that no bar hides another. Zeroed, it is empty. */
struct sub_lanes {
	struct lane {
		struct span_set *rows;
		size_t count, capacity;
	} lanes[LANES_MAX][TRACKS];
};

/* Frees what it held, and leaves it empty. */
void sub_lanes_clear(struct sub_lanes *lanes);

/* Hears what is added to a trace, as it is added. The recorder and the analysis are listeners. */
struct device_trace;

struct listener {
	void *context;
	void (*segment_begins)(void *context, const struct device_trace *device);
	/* It is in the device's current segment and, if it is placed, the last of its history. */
	void (*command)(void *context, const struct device_trace *device,
			const struct command *command, struct id_list waits,
			struct access_list accesses);
	/* Each of these may be NULL. */
	void (*health_changes)(void *context, const struct device_trace *device);
	void (*segment_ends)(void *context, const struct device_trace *device);
};

enum { LISTENERS_MAX = 2 };

struct listeners {
	unsigned count;
	struct listener each[LISTENERS_MAX];
};

struct device_trace {
	unsigned index; /* in its trace */
	const struct listeners *listeners;
	struct history history;
	struct speedup_log speedups;
	struct sub_lanes sub_lanes;
	bool in_segment;
	uint32_t enqueued; /* the work in the current segment */
	/* The history's name for each step of the current segment. */
	uint16_t step_names[STEPS_MAX];
	uint64_t dropped_before; /* in the earlier segments */
};

/* Closes the current segment first, if one is open. */
void device_trace_open(struct device_trace *device, const struct segment *segment);
void device_trace_add(struct device_trace *device, const struct command *command,
		      struct id_list waits);
void device_trace_add_with_accesses(struct device_trace *device, const struct command *command,
				    struct id_list waits, struct access_list accesses);
void device_trace_note_health(struct device_trace *device, const struct health *health);
void device_trace_close(struct device_trace *device);

/* The commands that were lost, in all segments. */
uint64_t device_trace_dropped(const struct device_trace *device);

#endif
