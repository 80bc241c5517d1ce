/* Moves among the segments of a complete trace, and measures what is in sight. */
#include "clgantt/ui/file_browser.h"

/* About a millisecond's work on a slow core: a key may have to wait for it. */
enum { COMMANDS_PER_TICK = 2500 };

static const struct segment_range *shown_range(const struct view_context *context)
{
	return history_segment(&context->device->history, context->measured.result.segment.number);
}

void file_browser_show_whole(struct view_context *context)
{
	struct scale *scale = &context->viewport.scale;
	const struct device_shares *devices = &context->measured.result.run.whole_devices;
	struct span span = context_shows_all(context) && devices->working > 1
				   ? devices->span
				   : shown_range(context)->span;

	scale->cell_ns = scale_round(span_length(span) / MAX(scale->columns, 1) + 1);
	scale->start_ns = span.start_ns;
}

/* Shows the whole segment if each kernel gets a cell; else a typical iteration, or the middle. */
static void frame_segment(struct view_context *context)
{
	const struct history *history = &context->device->history;
	const struct segment_range *range = shown_range(context);
	struct scale *scale = &context->viewport.scale;
	int64_t fitting_ns = scale_fit(history, range, scale->columns, 0);

	file_browser_show_whole(context);
	if (!fitting_ns || scale->cell_ns <= context->measured.result.figures.counts.mean_ns ||
	    iteration_frame(context, context->measured.result.run.iterations.typical) ||
	    scale->cell_ns <= 100 * fitting_ns)
		return;
	scale->cell_ns = fitting_ns;
	scale->start_ns = scale_sample(history, range, fitting_ns * scale->columns);
}

static void finish_window(struct file_browser *browser, struct measurement *measured)
{
	if (browser->builder)
		figures_finish(browser->builder, &measured->window_figures);
	browser->builder = NULL;
	measured->window = WINDOW_IS_WHOLE;
}

static void show_result(struct file_browser *browser, struct view_context *context, size_t index)
{
	struct measurement *measured = &context->measured;
	const struct result *result = &measured->result;

	result_copy(&measured->result, context->source->analysis.results[index]);
	browser->window = (struct span){0, 0};
	context->viewport.segment = result->segment.number;
	measured->wrong_results = result->health.mismatches;
	measured->valid = measured->settled = true;
}

void file_browser_open(struct file_browser *browser, struct view_context *context)
{
	viewport_settle(&context->viewport, &context->device->history);
	show_result(browser, context,
		    analysis_largest(&context->source->analysis, context->device));
	frame_segment(context);
	/* The first time, the screen's width is not known yet. */
	browser->framed = context->viewport.scale.columns > 0;
	context->stale = true;
}

void file_browser_forget_overview(struct file_browser *browser)
{
	while (browser->overview_count)
		raster_free(&browser->overviews[--browser->overview_count]);
}

void file_browser_close(struct file_browser *browser, struct view_context *context)
{
	finish_window(browser, &context->measured);
	file_browser_forget_overview(browser);
	*browser = (struct file_browser){0};
}

static size_t result_of(const struct view_context *context, const struct segment_range *range)
{
	return analysis_find(&context->source->analysis, range->segment.number);
}

void file_browser_next_segment(struct file_browser *browser, struct view_context *context,
			       int direction)
{
	const struct history *history = &context->device->history;
	unsigned count = history->segment_count;
	unsigned index = 0;

	while (history->segments[index] != shown_range(context))
		index++;
	index = (index + count + (unsigned)direction) % count;
	show_result(browser, context, result_of(context, history->segments[index]));
	context->viewport.selected = 0;
	frame_segment(context);
	context_notify(context, "Segment %u of %u.", index + 1, count);
}

/* The segment stays for as long as any of it is in sight. */
static void follow_window(struct file_browser *browser, struct view_context *context,
			  struct span window)
{
	const struct history *history = &context->device->history;

	if (span_overlaps(shown_range(context)->span, window))
		return;
	for (unsigned i = 0; i < history->segment_count; i++)
		if (span_overlaps(history->segments[i]->span, window)) {
			show_result(browser, context, result_of(context, history->segments[i]));
			return;
		}
}

static void begin_window(struct file_browser *browser, struct view_context *context,
			 struct span window)
{
	const struct segment_range *range = shown_range(context);

	finish_window(browser, &context->measured);
	browser->window = window;
	browser->left = history_find(&context->device->history, range, window);
	context->stale = true;
	if (window.start_ns <= range->span.start_ns && window.end_ns >= range->span.end_ns)
		return;
	browser->builder = figures_begin(&range->segment, window);
	context->measured.window = WINDOW_PENDING;
}

/* The window's figures are worked out a share at a time, so that no frame waits for them. */
void file_browser_tick(struct file_browser *browser, struct view_context *context)
{
	if (!browser->framed)
		frame_segment(context);
	browser->framed = true;

	struct span window = scale_window(context->viewport.scale);

	follow_window(browser, context, window);
	if (window.start_ns != browser->window.start_ns ||
	    window.end_ns != browser->window.end_ns) {
		begin_window(browser, context, window);
		if (browser->left.end - browser->left.first > COMMANDS_PER_TICK)
			return;
	}
	if (!browser->builder)
		return;
	for (int i = 0; i < COMMANDS_PER_TICK && browser->left.first < browser->left.end; i++)
		figures_add(browser->builder,
			    history_at(&context->device->history, browser->left.first++));
	if (browser->left.first < browser->left.end)
		return;
	finish_window(browser, &context->measured);
	context->measured.window = WINDOW_MEASURED;
	context->stale = true;
}
