/* Weighs the order that was added against the whole of the work. */
#include "clgantt/analysis/figures/changed_schedule.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <math.h>

void changed_schedule_count(struct added_figures *added, const struct command *command,
			    struct span range)
{
	struct span span = span_clip(command_span(command), range);
	/* Without times, each weighs the same. */
	double length_ns = command_timed(command) ? (double)MAX(span_length(span), 0) : 1;

	added->work_ns += length_ns;
	added->kernel_ns += command->kind == COMMAND_KERNEL ? length_ns : 0;
	added->waits += (command->flags & COMMAND_ADDED_WAIT) != 0;
	if (command->flags & COMMAND_SAMPLE) {
		added->samples++;
		added->sample_ns += length_ns;
	}
	if (command->flags & COMMAND_ONE_AT_A_TIME) {
		added->one_at_a_time++;
		added->one_at_a_time_ns += length_ns;
	}
}

static double without(double factor, double whole_ns, double sample_ns)
{
	return (factor * whole_ns - sample_ns) / (whole_ns - sample_ns);
}

void changed_schedule_discount(struct figures *figures)
{
	double sample_ns = figures->added.sample_ns;
	double busy_ns = figures->busy * (double)figures->span_ns;

	if (!figures->added.waits || !figures->added.samples ||
	    !(busy_ns - sample_ns > UNSAMPLED_LEAST * busy_ns))
		return;
	figures->concurrency.mean = fmin(without(figures->concurrency.mean, busy_ns, sample_ns),
					 figures->concurrency.peak);
	figures->speedup.value = fmin(without(figures->speedup.value, busy_ns, sample_ns),
				      figures->concurrency.mean);
	figures->wall_speedup = figures->speedup.value * (busy_ns - sample_ns) /
				((double)figures->span_ns - sample_ns);
}

static bool is_one_at_a_time(const struct added_figures *added)
{
	return added->one_at_a_time &&
	       added->one_at_a_time_ns >= ONE_AT_A_TIME_MOST * added->work_ns;
}

/*
 * Whether the added order changed so much that the overlap says nothing about the program. Where
 * nothing had to wait, the program ran just as it would have.
 */
static bool added_order_dominates(const struct figures *figures)
{
	const struct added_figures *added = &figures->added;

	return added->waits &&
	       (is_one_at_a_time(added) ||
		(added->samples && added->sample_ns >= SAMPLED_MOST * added->kernel_ns));
}

bool changed_schedule_hides(const struct figures *figures, enum finding_id id)
{
	/* These causes rest on what the program called, not on when its commands ran. */
	bool holds_anyway =
		id == FINDING_REBUILDS || id == FINDING_ALLOCATIONS || id == FINDING_IN_ORDER_QUEUE;

	return finding_kinds[id].weight == WEIGHT_CAUSE && !holds_anyway &&
	       added_order_dominates(figures);
}

void changed_schedule_describe(const struct figures *figures, struct diagnosis *diagnosis)
{
	const struct added_figures *added = &figures->added;

	if (!added_order_dominates(figures))
		return;
	*diagnosis->all_clear = '\0';
	if (is_one_at_a_time(added)) {
		if (diagnosis->verdict == VERDICT_SERIAL)
			TEXT_SET(diagnosis->outcome, "Commands run one at a time, as asked");
		if (added->one_at_a_time_ns < added->work_ns)
			TEXT_SET(diagnosis->aside, " In-order mode held for %s of the work.",
				 units_percent(added->one_at_a_time_ns / added->work_ns).text);
	} else if (diagnosis->verdict == VERDICT_SERIAL) {
		diagnosis->verdict = VERDICT_UNKNOWN;
		TEXT_SET(diagnosis->outcome, "Whether kernels overlap cannot be told");
		TEXT_SET(diagnosis->aside,
			 " Most of them ran alone, for --verify; let the program run for longer.");
	}
}
