/*
 * Tests the driver's and the witness's clocks against the host's, and puts the worker's commands on
 * one timeline. The best clock's spans keep their exact lengths, and the others are moved to fit
 * it. That is the driver's clock if it gives timestamps, and otherwise the witness's.
 */
#ifndef CLGANTT_TRACE_TIMELINE_H
#define CLGANTT_TRACE_TIMELINE_H

#include "clgantt/trace/timestamps.h"

struct ticks {
	uint64_t first, last;
};

/* What the three clocks said about one command. */
struct raw_times {
	struct span host; /* from before its enqueue until it was seen complete */
	bool stamped, witnessed;
	uint64_t stamps[STAMP_COUNT];
	struct ticks witness;
};

/* Two values of a clock, and the span of the host's clock in which they were read. */
struct reading {
	struct ticks ticks;
	struct span within;
};

struct foreign_clock {
	bool tested, sound;
	bool used; /* in this segment */
	double ns_per_tick;
	int64_t resolution_ns; /* the least step that it takes; 0 if that is negligible */
	uint64_t anchor_ticks;
	int64_t anchor_ns;
};

struct timeline {
	struct foreign_clock driver, witness;
	struct driver_clock driver_clock;
	enum stamp_fault stamp_fault;
	double stamp_rate;
	/* The witness's first reading. The older it is, the more exact the rate that it gives. */
	struct reading witness_origin;
	int64_t host_offset_ns;
	int64_t nudged_ns, allowance_ns; /* when a clock was last moved; how far it may move now */
};

/* What a clock's rate is between two readings, and the share by which that may be off. */
struct rate {
	double ns_per_tick, doubt;
};

struct rate timeline_rate(const struct reading *early, const struct reading *late);

/* Each takes three readings against the host's clock, in order. */
void timeline_test_driver(struct timeline *timeline, const struct reading readings[3]);
void timeline_test_witness(struct timeline *timeline, const struct reading readings[3],
			   bool counts_ns);

struct reading timeline_driver_reading(const struct raw_times *raw);

/* Fixes the offsets of the clocks in use, from a command that came and went quickly. */
void timeline_anchor(struct timeline *timeline, const struct raw_times *raw);

int64_t timeline_ns(const struct foreign_clock *clock, uint64_t ticks);

/* Fills in a command's times. Those that cannot be true are left out. */
void timeline_place(struct timeline *timeline, const struct raw_times *raw,
		    struct command *command);

#endif
