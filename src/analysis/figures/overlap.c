/* Follows the number of spans that are running. */
#include "clgantt/analysis/figures/overlap.h"

#include <math.h>

int64_t cover_add(struct cover *cover, struct span span)
{
	if (!cover->count++)
		cover->hull = (struct span){span.start_ns, span.start_ns};

	int64_t reach_ns = cover->hull.end_ns;

	cover->busy_ns += MAX(span.end_ns - MAX(span.start_ns, reach_ns), 0);
	cover->hull.end_ns = MAX(reach_ns, span.end_ns);
	return MAX(span.start_ns - reach_ns, 0);
}

static void pass_time(struct overlap *overlap, int64_t until_ns)
{
	size_t level = overlap->running.count;
	int64_t elapsed_ns = level ? until_ns - overlap->now_ns : 0;

	overlap->shared_ns += level > 1 ? elapsed_ns : 0;
	if (level) {
		overlap->level_ns[MIN(level, LEVELS_MAX - 1)] += elapsed_ns;
		overlap->unit_ns +=
			(double)elapsed_ns * (double)MIN(overlap->groups, overlap->compute_units);
	}
	if (!overlap->cover.count)
		overlap->full_until_ns = INT64_MIN / 4;
	else if (overlap->compute_units && overlap->groups >= overlap->compute_units)
		overlap->full_until_ns = until_ns;
	overlap->now_ns = until_ns;
}

static void retire(struct overlap *overlap, int64_t until_ns)
{
	struct heap *running = &overlap->running;

	while (running->count && running->items[0].time_ns <= until_ns) {
		pass_time(overlap, running->items[0].time_ns);
		overlap->room_since_ns = MAX(overlap->full_until_ns, overlap->cover.hull.start_ns);

		struct timed ended = heap_pop(running);

		overlap->groups -= ended.value & UINT32_MAX;
		if (overlap->kernel_stats && overlap->shared_ns)
			kernel_stats_credit(overlap->kernel_stats, (uint16_t)(ended.value >> 32),
					    overlap->shared_ns);
	}
}

void overlap_advance(struct overlap *overlap, int64_t until_ns)
{
	retire(overlap, until_ns);
	pass_time(overlap, until_ns);
}

int64_t overlap_add(struct overlap *overlap, struct span span, uint32_t groups, uint16_t name)
{
	overlap_advance(overlap, span.start_ns);
	if (span_length(span) > 0) {
		heap_push(&overlap->running, span.end_ns, (int64_t)name << 32 | groups);
		if (overlap->kernel_stats && overlap->shared_ns)
			kernel_stats_credit(overlap->kernel_stats, name, -overlap->shared_ns);
		overlap->groups += groups;
		overlap->kernel_ns += (double)span_length(span);
		overlap->peak = MAX(overlap->peak, (int)overlap->running.count);
	}
	overlap->recent_groups = overlap->groups;
	return cover_add(&overlap->cover, span);
}

struct concurrency overlap_finish(struct overlap *overlap)
{
	retire(overlap, INT64_MAX);
	heap_free(&overlap->running);
	if (!overlap->cover.busy_ns)
		return (struct concurrency){NAN, -1};
	return (struct concurrency){overlap->kernel_ns / (double)overlap->cover.busy_ns,
				    overlap->peak};
}
