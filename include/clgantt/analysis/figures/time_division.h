/*
 * Where the time of a run went. Each instant belongs to the first of the parts that holds then, on
 * any device, so the parts add up to the whole. Zeroed, a division is empty.
 */
#ifndef CLGANTT_ANALYSIS_TIME_DIVISION_H
#define CLGANTT_ANALYSIS_TIME_DIVISION_H

#include "clgantt/analysis/order/order.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/id_map.h"
#include "clgantt/trace/trace.h"

enum time_part {
	TIME_KERNELS,
	TIME_TRANSFERS,
	TIME_OTHER_COMMANDS,
	TIME_UNTIMED, /* a command is in flight, and when it ran is not known */
	/* A kernel is ready for its first launch, and the driver compiles or loads it. */
	TIME_FIRST_LAUNCH,
	TIME_LAUNCH, /* work is ready, and has not started */
	TIME_UNFLUSHED,
	TIME_USER_EVENT,
	TIME_REBUILD, /* a build of code that was built before */
	TIME_BUILD,
	TIME_SETUP,
	TIME_HOST,
	TIME_UNKNOWN, /* idle, before a command whose enqueue or wait list is not known */
	TIME_PART_COUNT
};

/* Time that was lost in one way, in so many separate pieces. */
struct loss {
	int64_t ns;
	uint64_t count;
	int64_t longest_ns, longest_at_ns; /* the latter from the run's beginning */
};

/* Why the device was idle between one kernel's enqueue and the next one's. */
enum idle_cause {
	IDLE_HOST_WAIT, /* as much as the host would have been earlier, had it not waited */
	IDLE_HOST,      /* the host's own code, beyond that */
	IDLE_BRIEF,     /* the same, in pieces as short as the cost of a launch */
	IDLE_REBUILD,
	IDLE_BUILD,
	IDLE_SETUP,
	IDLE_CAUSE_COUNT
};

struct run_time {
	int64_t total_ns; /* NO_TIME if nothing has a time */
	struct loss parts[TIME_PART_COUNT];
	/* From the first kernel's enqueue to the last one's end, plus any work outside that. */
	int64_t working_ns;
	/* The parts, from the first kernel to the last. */
	int64_t between_kernels_ns[TIME_PART_COUNT];
	struct loss idle[IDLE_CAUSE_COUNT];
	uint64_t kernels;
	/* Kernels that the host gave too late to be queued, though it had not waited. */
	uint64_t late_kernels;
	int64_t late_launches_ns; /* for which those were ready and had not started */
	uint64_t option_builds;   /* since the first kernel, of earlier code with new options */
};

struct time_division {
	bool started;
	struct span whole;
	int64_t now_ns;       /* all time before this has been divided */
	struct heap upcoming; /* spans by their start; the value holds the end and the part */
	int64_t until_ns[TIME_PART_COUNT]; /* each part holds from now until then */
	enum time_part last_part;
	struct span last_piece;
	int64_t last_kernel_end_ns, last_kernel_ns;
	struct late_callback {
		struct span delay; /* from its command's end; empty once the host has gone on */
		uint16_t thread;
	} callback;
	/* The parts' sums at three moments; `at_last_enqueue` follows only the idle parts. */
	int64_t at_first_enqueue[TIME_PART_COUNT], at_last_enqueue[TIME_PART_COUNT],
		at_last_end[TIME_PART_COUNT];
	struct run_time time;
};

/* Leaves out the time before `start_ns`. Without this call, it begins at the first record. */
void time_division_begin(struct time_division *division, int64_t start_ns);
/* Takes the records of all devices, in the order of their calls. */
void time_division_add(struct time_division *division, const struct ordered *ordered);
/* The division of all that has been added so far. */
struct run_time time_division_read(const struct time_division *division);
/* Adds to `time`, which was read from the division, the time since then of what is still open. */
void time_division_extend(const struct time_division *division, const struct trace *trace,
			  struct run_time *time);
/* Leaves it empty. */
void time_division_clear(struct time_division *division);

#endif
