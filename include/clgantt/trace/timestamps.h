/*
 * A driver's timestamps: which of them cannot be true, and where the others lie on the host's
 * clock. The worker, watch and the file readers all use these rules.
 */
#ifndef CLGANTT_TRACE_TIMESTAMPS_H
#define CLGANTT_TRACE_TIMESTAMPS_H

#include "clgantt/trace/command.h"
#include "clgantt/trace/segment.h"

enum stamp { STAMP_QUEUED, STAMP_SUBMIT, STAMP_START, STAMP_END, STAMP_COUNT };

/* What the host's clock said about a command. */
struct host_times {
	int64_t called_ns, returned_ns; /* around its enqueue */
	int64_t seen_ns;                /* when it was found complete */
	/*
	 * The earliest that it can have started, if a user event may have held it; else 0. NVIDIA
	 * stamps such a command's QUEUED only when the event is set.
	 */
	int64_t gate_ns;
};

/* Further than this outside the host's view of a command, a time is wrong and not just drifting. */
#define IMPOSSIBLE_NS (20 * MS)
/* Clocks drift apart by less than one part in this many. */
enum { DRIFT_PARTS = 100 };

/* Whether a command can have run for this span, given what the host saw of it. */
bool timestamps_are_possible(struct span ran, const struct host_times *host);

/* Even of an empty kernel's length, no more than this share is its event's. */
#define EVENT_SHARE_MOST 0.75

/* How long a timed command would have taken without an event. */
int64_t timestamps_untimed_length(const struct device_facts *device, const struct command *command);

/* Judges a file's timestamps, with no host clock to compare. Constant ones are removed. */
enum stamp_fault timestamps_judge(struct command *commands, size_t count);

/*
 * The offset from a device's clock to the host's. It is corrected while the device is idle, so that
 * commands keep their exact lengths, gaps and order. Zeroed, it has seen no command.
 */
struct driver_clock {
	bool anchored, in_use;
	uint64_t offset; /* ticks less nanoseconds */
	int64_t anchored_ns, anchor_doubt_ns;
	int64_t doubt_ns;     /* by how much the commands may still lie too early */
	int64_t corrected_ns; /* the sum of the corrections since the anchor */
	int64_t last_called_ns;
	int64_t busy_until_ns, queue_busy_until_ns[LANES_MAX];
};

/* Refines the offset from a command that is not placed yet. Does nothing once any has been. */
void driver_clock_learn(struct driver_clock *clock, const uint64_t stamps[STAMP_COUNT],
			const struct host_times *host);

/* Sets the command's four times, except those that cannot be true. False if START or END cannot. */
bool driver_clock_place(struct driver_clock *clock, const uint64_t stamps[STAMP_COUNT],
			const struct host_times *host, struct command *command);

#endif
