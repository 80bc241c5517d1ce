/* When each finding holds, and what it costs. The thresholds are in thresholds.h. */
#ifndef CLGANTT_ANALYSIS_RULES_H
#define CLGANTT_ANALYSIS_RULES_H

#include "clgantt/analysis/findings/findings.h"

#include <math.h>

finding_rule rule_wrong_results, rule_bad_timestamps, rule_batched_timestamps,
	rule_profiling_serialises, rule_rebuilds, rule_allocations, rule_host_bound, rule_host_wait,
	rule_late_flush, rule_launch_bound, rule_pageable_memory, rule_transfer_bound,
	rule_copies_not_overlapped, rule_in_order_queue, rule_dependency, rule_out_of_order_ignored,
	rule_driver_serialises, rule_saturated, rule_queue_limit, rule_idle_gaps, rule_other_load,
	rule_out_of_order_unsupported, rule_early_start_stamps, rule_stuck, rule_race,
	rule_possible_race, rule_missing_flush, rule_leak, rule_needless_dependency;

/* The variants of the rules that have several. */
enum { STAMPS_UNUSABLE, STAMPS_OUT_OF_SEQUENCE };
enum { REBUILDS_SAME_CODE, REBUILDS_OTHER_CODE };
enum { HOST_WAIT_IDLES, HOST_WAIT_BETWEEN_QUEUES, HOST_WAIT_SERIALISES };
enum { DEPENDENCY_USER_EVENT, DEPENDENCY_BARRIER, DEPENDENCY_WAIT_LIST };
enum { SATURATED_MEASURED, SATURATED_LIKELY };
enum { IDLE_AFTER_READY, IDLE_UNEXPLAINED };

static inline bool is_timed(const struct observation *seen)
{
	return !isnan(seen->figures->concurrency.mean);
}

static inline bool records(const struct observation *seen, enum record_flag flag)
{
	return seen->segment->records & flag;
}

static inline double share_of_working(const struct observation *seen, int64_t time_ns)
{
	return ratio(time_ns, seen->run->time.working_ns);
}

/* The wall speed-up with profiling on or off, from this segment or its twin. */
double wall_speedup_with(const struct observation *seen, bool profiling);
/* Whether so many commands are missing that idle time means nothing. */
bool is_incomplete(const struct observation *seen);
/* Whether nearly every kernel needs the memory of the one before. */
bool is_chain(const struct observation *seen);
/* The time for which any kernel ran; 0 if that is not known. */
int64_t kernels_busy_ns(const struct observation *seen);
/* The direction in which transfers ran for longest. */
enum direction busiest_direction(const struct figures *figures);

#endif
