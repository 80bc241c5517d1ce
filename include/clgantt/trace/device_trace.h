/*
 * One device's part of a trace. A source opens a segment, adds its commands in the order of their
 * enqueueing, and closes it; each is stored in the history and told to the listeners.
 */
#ifndef CLGANTT_TRACE_DEVICE_TRACE_H
#define CLGANTT_TRACE_DEVICE_TRACE_H

#include "clgantt/trace/estimator.h"
#include "clgantt/trace/history.h"

/*
 * The wall speed-up over the last minute, and each change of settings. It is kept apart from the
 * history, which short kernels can fill in seconds. Zeroed, it is empty.
 */
enum { SPEEDUP_BINS = 640, SPEEDUP_MARKS = 64 };

#define SPEEDUP_BIN_NS (100 * MS)
#define SPEEDUP_SPAN_NS (60 * SECOND)

struct speedup_log {
	struct speedup_bin {
		int64_t index;
		double work_ns; /* what the kernels in it would take one by one */
	} bins[SPEEDUP_BINS];
	struct speedup_mark {
		int64_t time_ns;
		char label[32];
	} marks[SPEEDUP_MARKS];
	unsigned mark_count;
};

void speedup_log_add(struct speedup_log *speedups, const struct command *command);
void speedup_log_mark(struct speedup_log *speedups, int64_t time_ns, const char *label);

/* The mean speed-up over the bins of the window in which kernels ran; NAN if there are none. */
double speedup_log_value(const struct speedup_log *speedups, struct span window);

/* Gives each command a sub-lane of its queue, so that no bar hides another. Zeroed, it is empty. */
struct sub_lanes {
	struct lane {
		struct span_set *rows;
		size_t count, capacity;
	} lanes[LANES_MAX][TRACKS];
};

/* Frees what it held, and leaves it empty. */
void sub_lanes_clear(struct sub_lanes *lanes);

struct device_trace;

/* Hears what is added to a trace, as it is added. The recorder and the analysis are listeners. */
struct listener {
	void *context;
	void (*segment_begins)(void *context, const struct device_trace *device);
	/* The command is in the current segment. If it is placed, it is the history's last. */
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
	struct estimator *estimator; /* its trace's */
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
