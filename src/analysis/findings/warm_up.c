/* Takes the time of compiling out of an observation. */
#include "clgantt/analysis/findings/warm_up.h"

static const enum time_part compiling[] = {TIME_FIRST_LAUNCH, TIME_REBUILD, TIME_BUILD};

int64_t warm_up_compiling_ns(const struct run_time *time)
{
	int64_t sum_ns = 0;

	for (size_t i = 0; i < COUNT_OF(compiling); i++)
		sum_ns += time->parts[compiling[i]].ns;
	return sum_ns;
}

bool warm_up_leaves_loop(const struct run_figures *run)
{
	return run->iterations.divided &&
	       ratio(span_length(run->iterations.steady),
		     run->time.total_ns - warm_up_compiling_ns(&run->time)) >= COST_OF_WHOLE_LEAST;
}

static void remove_compiling(struct run_time *time)
{
	for (const enum time_part *part = compiling; part < compiling + COUNT_OF(compiling);
	     part++) {
		time->total_ns -= time->parts[*part].ns;
		time->working_ns -= time->between_kernels_ns[*part];
		time->parts[*part] = (struct loss){0};
		time->between_kernels_ns[*part] = 0;
	}
	time->idle[IDLE_BUILD] = time->idle[IDLE_REBUILD] = (struct loss){0};
}

void warm_up_remove(const struct observation *seen, struct adjusted *warm)
{
	int64_t between_ns = 0;

	*warm = (struct adjusted){*seen->figures, *seen->run};
	remove_compiling(&warm->run.time);
	remove_compiling(&warm->run.whole_time);
	for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
		between_ns += warm->run.time.between_kernels_ns[part];
	if (is_timed(seen) && between_ns < warm->figures.span_ns)
		adjusted_shorten(warm, warm->figures.span_ns - between_ns);
	/* The rate counts from the first enqueue, so it includes compiling before the span too. */
	if (is_timed(seen) && warm->run.time.working_ns > 0)
		warm->figures.launches_per_second = fmax(
			warm->figures.launches_per_second,
			ratio((int64_t)warm->figures.kernels, warm->run.time.working_ns) * SECOND);
}
