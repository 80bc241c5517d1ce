/* Moves the viewport from one iteration of a loop to another. */
#include "clgantt/ui/file_browser.h"

#include "clgantt/report/headline.h"

#include <inttypes.h>
#include <math.h>

/* Iterations with fewer kernels than this are shown several at a time. */
enum { KERNELS_SHOWN_LEAST = 3 };

static const struct iterations *loop_of(const struct view_context *context)
{
	return &context->measured.result.run.iterations;
}

/* The first iteration whose commands the history still holds. */
static uint64_t first_held(const struct view_context *context)
{
	const struct history *history = &context->device->history;
	const struct segment_range *range =
		history_segment(history, context->measured.result.segment.number);

	return history->first > range->first
		       ? iterations_from(loop_of(context),
					 history_complete(history, range).start_ns)
		       : loop_of(context)->first_kept;
}

/* The scale stays the same from one to the next, unless one does not fit. */
bool iteration_frame(struct view_context *context, uint64_t number)
{
	const struct iterations *loop = loop_of(context);
	struct scale *scale = &context->viewport.scale;

	if (number >= loop->count || number < first_held(context))
		return false;

	struct span span = iterations_span(loop, number);
	double shown = ceil(KERNELS_SHOWN_LEAST / fmax(loop->kernels, 1));
	double window_ns =
		fmax((shown + 0.25) * (double)loop->lengths.p50_ns, (double)span_length(span));

	context->viewport.reveals_work = true;
	scale->start_ns = span.start_ns;
	scale->cell_ns = scale_round((int64_t)(window_ns / MAX(scale->columns, 1)) + 1);
	return true;
}

static bool show(struct view_context *context, uint64_t number)
{
	const struct iterations *loop = loop_of(context);

	if (!iteration_frame(context, number)) {
		context_notify(context,
			       "Iteration %" PRIu64 " is no longer held; --record keeps all.",
			       number + 1);
		return false;
	}
	context->viewport.selected = 0;
	context_notify(
		context,
		"Iteration %" PRIu64 " of %" PRIu64 "%s, from the left edge: %s. The median is %s.",
		number + 1, loop->count,
		number < loop->warm_up_count ? ", warm-up"
		: number == loop->slowest    ? ", the slowest"
					     : "",
		headline_iteration_time(loop, span_length(iterations_span(loop, number))).text,
		headline_iteration_time(loop, loop->lengths.p50_ns).text);
	return true;
}

bool iteration_step(struct view_context *context, int direction)
{
	const struct iterations *loop = loop_of(context);

	if (!loop->count) {
		context_notify(context, "No loop was found: the commands do not repeat.");
		return false;
	}
	if (!direction)
		return show(context, loop->slowest);

	uint64_t first = MIN(first_held(context), loop->count - 1);
	uint64_t next = iterations_from(loop, context->viewport.scale.start_ns + (direction > 0));

	if (direction > 0)
		return show(context, next == loop->count ? first : MAX(next, first));
	return show(context, next > first ? next - 1 : loop->count - 1);
}
