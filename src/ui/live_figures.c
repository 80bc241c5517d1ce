/* Measures the latest commands of a running source, twice a second. */
#include "clgantt/ui/live_figures.h"

#include <math.h>

#define RENEWAL_NS (500 * MS)
#define EARLY_RENEWAL_NS (200 * MS)
#define RECENT_NS (2 * SECOND)
/* Figures over less time than this are shown, but not yet relied on. */
#define SETTLED_NS (600 * MS)

/* A finding needs several kernels, even if they take longer than RECENT_NS together. */
enum { RECENT_KERNELS_LEAST = 8, RECENT_COMMANDS = 20000 };

/* The last two seconds: more if those hold few kernels, and less if they hold many commands. */
static struct span recent_window(const struct history *history, const struct segment_range *range)
{
	struct span window = history_complete(history, range);
	int64_t length_ns =
		MAX(RECENT_NS, history->enqueues_far_ahead ? 0 : range->longest_life_ns);
	uint64_t first = MAX(MAX(range->first, history->first),
			     range->end - MIN(range->end, RECENT_COMMANDS));
	unsigned kernels = 0;

	for (uint64_t index = range->end; index > first && kernels < RECENT_KERNELS_LEAST;) {
		const struct command *command = history_at(history, --index);

		if (command->kind == COMMAND_KERNEL &&
		    command_span(command).end_ns <= window.end_ns) {
			length_ns = MAX(length_ns, window.end_ns - command_span(command).start_ns);
			kernels++;
		}
	}
	window.start_ns = MAX(window.start_ns, window.end_ns - length_ns);
	if (first > MAX(range->first, history->first))
		window.start_ns =
			MAX(window.start_ns, command_span(history_at(history, first)).start_ns);
	if (range->mode_since_ns)
		window.start_ns = CLAMP(range->mode_since_ns, window.start_ns, window.end_ns);
	return window;
}

/* The wall speed-up of the same settings with profiling the other way, if the user has tried it. */
static double speedup_with_other_profiling(struct live_figures *live, const struct result *result)
{
	const struct settings *settings = &result->segment.settings;
	const struct profiling_run *other = &live->runs[!settings->profiling];

	live->runs[settings->profiling] =
		(struct profiling_run){true, *settings, result->figures.wall_speedup};
	if (!other->known ||
	    settings_difference(settings, &other->settings) != OPTION_BIT(OPTION_PROFILING))
		return NAN;
	return other->wall_speedup;
}

/*
 * A measurement with a new verdict is not shown until that verdict has lasted. The earlier figures
 * stay meanwhile, so that they never contradict the sentence beside them.
 */
static void measure(struct live_figures *live, struct view_context *context,
		    const struct segment_range *range, struct span window)
{
	struct measurement *measured = &context->measured;
	struct result *result = &live->latest;
	bool settled = window.end_ns - (range->mode_since_ns ? range->mode_since_ns
							     : range->span.start_ns) >=
		       SETTLED_NS;

	if (!measured->settled || measured->mode != range->mode ||
	    measured->result.segment.number != range->segment.number) {
		diagnosis_free(&live->steady.shown);
		live->steady = (struct steady_diagnosis){0};
	}
	analysis_observe(&context->source->analysis, context->device, range, window, result);
	result_diagnose(result, settled ? speedup_with_other_profiling(live, result) : NAN);
	time_division_extend(&context->source->analysis.builder.division, &context->source->trace,
			     &result->run.whole_time);
	steady_update(&live->steady, &result->diagnosis);
	if (live->steady.shown.verdict != result->diagnosis.verdict)
		return;
	result_copy(&measured->result, result);
	diagnosis_copy(&measured->result.diagnosis, &live->steady.shown);
	measured->valid = true;
	measured->settled = settled;
	measured->mode = range->mode;
	measured->serial++;
	measured->rounds = live->steady.rounds;
}

void live_figures_tick(struct live_figures *live, struct view_context *context)
{
	const struct segment_range *range = context_latest(context);

	context->measured.wrong_results |= range && range->health.mismatches;
	if (!range || context->viewport.frozen)
		return;

	struct span window = recent_window(&context->device->history, range);
	int64_t due_ns =
		live->measured_ns + (context->measured.settled ? RENEWAL_NS : EARLY_RENEWAL_NS);
	bool due = context->hurried || context->now_ns >= due_ns ||
		   range->segment.number != context->viewport.segment;
	const struct trace *trace = &context->source->trace;
	bool has_news = span_length(window) > 0 || context->device->history.open.now_ns ||
			trace->stall.length || trace->outcome.failure_count;

	if (!has_news || !due)
		return;
	live->measured_ns = context->now_ns;
	context->hurried = false;
	context->stale = true;
	measure(live, context, range, window);
	viewport_renew(&context->viewport, &context->device->history, range);
}

void live_figures_free(struct live_figures *live)
{
	result_free(&live->latest);
	diagnosis_free(&live->steady.shown);
}
