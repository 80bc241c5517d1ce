/* What the figures show, judged once for all the findings that rest on it or rule it out. */
#ifndef CLGANTT_ANALYSIS_SYMPTOMS_H
#define CLGANTT_ANALYSIS_SYMPTOMS_H

#include "clgantt/analysis/diagnosis.h"

#include <math.h>

static inline bool most(uint64_t part, uint64_t whole)
{
	return part > 0 && 2 * part >= whole;
}

static inline bool timed(const struct figures *figures)
{
	return !isnan(figures->concurrency.mean);
}

static inline bool tiny(const struct figures *figures)
{
	return figures->signs.mean_ns != NO_TIME && figures->signs.mean_ns < TINY_KERNEL_NS;
}

static inline bool set_to(const struct observation *seen, enum option_id id, int64_t value)
{
	return seen->segment->has_settings &&
	       settings_number(&seen->segment->settings, id) == value;
}

bool symptom_waits_after_each(const struct figures *figures);
/* Each queue gets its work only when the one before has finished. */
bool symptom_feeds_queues_in_turn(const struct figures *figures);
bool symptom_host_waits(const struct observation *seen);
bool symptom_flushes_late(const struct figures *figures);
bool symptom_is_gated(const struct figures *figures);
/* Whether transfers may be what kernels wait for. A read of the results at the end is not. */
bool symptom_transfers_matter(const struct figures *figures);
bool symptom_one_in_order_queue(const struct figures *figures);
/* Whether most kernels had the chance to run beside another. */
bool symptom_had_company(const struct observation *seen);
/* The wall speed-up with profiling on or off, from this segment or its twin. */
double symptom_wall_speedup(const struct observation *seen, bool profiling);
bool symptom_profiling_costs_the_gain(const struct observation *seen);
bool symptom_runs_small_ones_serially(const struct observation *seen, enum verdict verdict);

#endif
