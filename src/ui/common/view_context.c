/* Reads and changes what all views share. */
#include "clgantt/ui/common/view_context.h"

#include "clgantt/base/text.h"

#include <ctype.h>
#include <string.h>

#define NOTICE_NS (5 * SECOND)

void context_notify(struct view_context *context, const char *format, ...)
{
	TEXT_VFORMAT(context->notice.text, sizeof(context->notice.text), format);
	context->notice.role = ROLE_TITLE;
	context->notice.until_ns = context->now_ns ? context->now_ns + NOTICE_NS : INT64_MAX;
	context->stale = true;
}

void context_alarm(struct view_context *context, const struct error *error)
{
	context_notify(context, "%c%s.", toupper((unsigned char)*error->text), error->text + 1);
	context->notice.role = ROLE_BAD;
	context->notice.until_ns = INT64_MAX;
}

/* A compiler's log needs a page of its own. */
void context_refuse(struct view_context *context, const struct error *error)
{
	context->refusal = *error;
	context_notify(context, "Unchanged: %.*s.", (int)strcspn(error->text, "\n"), error->text);
	if (strchr(error->text, '\n'))
		context->popup = POPUP_REFUSAL;
}

const struct segment *context_segment(const struct view_context *context)
{
	const struct segment_range *range = context_latest(context);

	if (context->measured.valid)
		return &context->measured.result.segment;
	return range ? &range->segment : NULL;
}

const struct history *context_history(const struct view_context *context)
{
	return viewport_history(&context->viewport, &context->device->history);
}

const struct history *context_history_of(const struct view_context *context,
					 const struct device_trace *device)
{
	return device == context->device ? context_history(context) : &device->history;
}

/* Segments that are open are all of one run, even before they have a record. */
const struct segment_range *context_range_of(const struct view_context *context,
					     const struct device_trace *device)
{
	const struct history *history = context_history_of(context, device);
	const struct result *result = &context->measured.result;

	if (!context->measured.valid)
		return NULL;
	if (device == context->device)
		return history_segment(history, result->segment.number);
	if (device->in_segment && !result->segment.has_settings)
		return history_current(history);
	return history_segment(history, result->run.whole_devices.each[device->index].segment);
}

unsigned context_devices(const struct view_context *context)
{
	const struct trace *trace = &context->source->trace;
	unsigned count = 0;

	for (unsigned i = 0; i < trace->device_count; i++)
		count += context_range_of(context, trace->devices[i]) != NULL;
	return count;
}

bool context_shows_all(const struct view_context *context)
{
	return !context->narrowed && !context->predicted.shown && context_devices(context) > 1 &&
	       context_range_of(context, context->device);
}

/* Joins to `span` the time of the run's other devices, up to their present. */
static struct span with_others(const struct view_context *context, struct span span)
{
	const struct trace *trace = &context->source->trace;

	for (unsigned i = 0; i < trace->device_count; i++) {
		const struct device_trace *device = trace->devices[i];
		const struct segment_range *range =
			device == context->device ? NULL : context_range_of(context, device);

		if (range && range->first < range->end)
			span = span_join(
				span, (struct span){range->with_host.start_ns,
						    device->in_segment
							    ? history_now(&device->history, range)
							    : range->with_host.end_ns});
	}
	return span;
}

struct span context_span(const struct view_context *context)
{
	return with_others(context, history_span(context_history(context)));
}

void context_follow_others(struct view_context *context)
{
	struct viewport *viewport = &context->viewport;
	bool had_others = viewport->has_others;
	struct span others = with_others(context, (struct span){INT64_MAX, INT64_MIN});

	viewport->has_others = context_shows_all(context) && others.start_ns <= others.end_ns;
	/* The frozen device's lanes end where they were frozen, so the window must too. */
	if (!had_others || !viewport->frozen || viewport->complete)
		viewport->others = others;
}

int64_t context_origin_ns(const struct view_context *context)
{
	return context_span(context).start_ns;
}

const struct segment_range *context_latest(const struct view_context *context)
{
	return context->device ? history_current(&context->device->history) : NULL;
}

const struct figures *context_figures(const struct view_context *context)
{
	const struct measurement *measured = &context->measured;

	return measured->window == WINDOW_MEASURED ? &measured->window_figures
						   : &measured->result.figures;
}

void context_hurry(struct view_context *context)
{
	context->hurried = context->stale = true;
}

void context_change(struct view_context *context, const struct settings *change)
{
	struct error error;

	if (!context->source->ops->change(context->source, change, &error)) {
		context_refuse(context, &error);
		return;
	}
	viewport_follow(&context->viewport);
	context->stale = true;
}

bool context_is_changing(const struct view_context *context)
{
	const struct source *source = context->source;

	if (source->state == SOURCE_ENDED)
		return false;
	return !context->measured.valid || source->state == SOURCE_PREPARING ||
	       source->request.unanswered ||
	       context->measured.result.segment.number < source->request.segment;
}
