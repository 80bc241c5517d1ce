/*
 * The figures of one segment, as clgantt(5) defines them. Unknown is NO_TIME, NAN, or -1 for a
 * count.
 */
#ifndef CLGANTT_ANALYSIS_FIGURES_H
#define CLGANTT_ANALYSIS_FIGURES_H

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/histogram.h"
#include "clgantt/trace/command.h"
#include "clgantt/trace/segment.h"

enum basis { BASIS_NONE, BASIS_MEASURED, BASIS_ESTIMATED, BASIS_SOLO, BASIS_UPPER_BOUND };
enum batch_method { BATCH_NO_SIGN, BATCH_SHARED_END, BATCH_CLUSTERED_SUBMIT };

struct concurrency {
	double mean;
	int peak;
};

struct estimate {
	double value;
	enum basis basis;
};

struct batch {
	int size;
	enum batch_method method;
};

struct queue_figures {
	unsigned lane;
	uint64_t commands, kernels;
	double busy;
	struct percentiles gaps;
	/* The same of its transfers and other work, over the time of all the device's work. */
	double transfer_busy;
	struct percentiles transfer_gaps;
};

enum { KERNELS_LISTED = 256, GAPS_LISTED = 64 };

struct kernel_figures {
	uint16_t name;
	uint64_t count;
	struct percentiles lengths; /* of the launches that were timed */
	int64_t total_ns, overlapped_ns;
	double share; /* of the time of all kernels */
	/* Of the sizes that it is launched with, the one that takes most time. */
	struct kernel_shape {
		uint16_t number; /* in the trace's table; 0 if unknown */
		uint16_t local_size, site;
		uint32_t groups;
		uint64_t count;
		double total_ns;
	} shape;
	double same_local_ns;     /* of its launches with that local size */
	double no_more_groups_ns; /* of those with at most as many work-groups, or of that shape */
};

/* How many kernels are of each sort, and how long they are. */
struct kernel_counts {
	uint64_t on_in_order, on_out_of_order, with_wait_list;
	uint64_t fenced; /* with a barrier between them and the kernel before, on their queue */
	uint64_t small;  /* with work-groups for at most half of the compute units */
	uint64_t large;  /* with one for each */

	uint64_t overfull; /* with many times as many as there are compute units */
	uint64_t after_host_wait, after_barrier; /* by the order, also where there are no times */
	uint64_t held_host;
	uint64_t slow_enqueues; /* whose enqueue call waited in the driver */
	/* The share of their time, or without times of their number, that fills the device. */
	double filling_share;
	uint32_t most_groups, fewest_groups;
	bool most_groups_estimated;
	int64_t mean_ns;
};

/* What the driver's timestamps are like. Counts are of commands. */
struct stamp_counts {
	uint64_t with_queued, with_submit, out_of_sequence, untimed_transfers;
	uint64_t early_starts; /* kernels that the witness saw begin well after their START */
	int64_t longest_lead_ns;
};

/* Why kernels waited. */
struct wait_figures {
	uint64_t by_blocker[BLOCKER_COUNT];
	uint64_t by_root[BLOCKER_COUNT];
	/* The kernel time that would have run beside other kernels but for each blocker. */
	double lost_overlap_ns[BLOCKER_COUNT];
	uint64_t queue_changes; /* kernels on another queue than the one that started before */
	uint64_t queue_changes_after_wait;
};

struct transfer_figures {
	uint64_t count;
	double busy;       /* share of the time from the first command to the last */
	double overlapped; /* share of their busy time with a kernel running too */
	struct transfer_sum {
		uint64_t count;
		double bytes;    /* NAN if a size is not known */
		double total_ns; /* the sum of their lengths */
		int64_t busy_ns; /* with any of them running */
	} by_direction[DIRECTION_COUNT], pageable;
	double pageable_enqueue_ns; /* for which the host was held in their enqueue calls */
};

/* The times with no command running, between the first and the last. */
struct idle_figures {
	int64_t longest_ns, longest_at_ns;
	uint64_t long_ones, long_ones_at_queue_change;
};

/* The order that `watch` added or removed on request. Times are sums of lengths. */
struct added_figures {
	uint64_t samples, one_at_a_time, waits; /* commands with each of the flags */
	uint64_t spread, not_spread;
	uint64_t moved;   /* spread commands that ran on a hidden queue */
	unsigned streams; /* the most queues that stood for one of the program's */
	double sample_ns, kernel_ns;
	double one_at_a_time_ns, work_ns;
};

/*
 * How much of the work was timed. If `watch` left some untimed, totals and busy time rest on its
 * estimated lengths; percentiles and the timestamps' figures never do.
 */
struct timing_figures {
	uint64_t work, timed, untimed;
};

struct figures {
	uint64_t commands, kernels, invalid;
	uint64_t flushes, waits; /* the host's calls, which are not commands */
	unsigned queues;
	enum evidence evidence;
	int64_t span_ns;
	double busy;
	struct concurrency concurrency, driver_concurrency;
	struct estimate occupancy, speedup;
	double wall_speedup, launches_per_second;
	struct percentiles gaps, to_submit, to_start;
	struct batch batch;
	int plateau;          /* the number at once that held longest, */
	double plateau_share; /* and its share of the busy time */
	struct transfer_figures transfers;
	struct kernel_counts counts;
	struct stamp_counts stamps;
	struct wait_figures blockers;
	struct idle_figures idle;
	struct added_figures added;
	struct timing_figures timing;
	/* It owns its three tables. Kernels with the longest total come first. */
	unsigned lanes, kernel_names;
	struct queue_figures *by_queue;   /* the `lanes` that have work, in order */
	struct kernel_figures *by_kernel; /* at most KERNELS_LISTED */
	unsigned long_gap_count;
	struct span *long_gaps; /* at least a tenth of the longest, in order of time */
};

static inline double figures_timed_share(const struct figures *figures)
{
	return ratio((int64_t)figures->timing.timed, (int64_t)figures->timing.work);
}

extern const char *const evidence_names[];
extern const char *const blocker_names[BLOCKER_COUNT];
extern const char *const basis_names[];
extern const char *const batch_method_names[];

/*
 * A builder turns commands with their readiness, given in the order of their enqueueing, into
 * figures. It holds only those still in flight, so a run may be of any length. Only what falls
 * within `range` counts.
 */
struct figures_builder *figures_begin(const struct segment *segment, struct span range);
void figures_add(struct figures_builder *builder, const struct command *command);

/* Replaces what `figures` held, and frees the builder. */
void figures_finish(struct figures_builder *builder, struct figures *figures);
void figures_copy(struct figures *to, const struct figures *from);
void figures_free(struct figures *figures);

#endif
