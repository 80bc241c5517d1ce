/* The search for a name, and for the next long gap. */
#include "clgantt/ui/search.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/chart/gantt.h"
#include "clgantt/ui/common/action.h"

#include <string.h>

bool search_next_gap(struct search *search, struct view_context *context, int direction)
{
	const struct figures *figures = &context->measured.result.figures;
	struct scale *scale = &context->viewport.scale;
	int64_t middle_ns = scale->start_ns + scale->cell_ns * (scale->columns / 2);
	unsigned count = figures->long_gap_count;
	unsigned before = 0;

	if (!count) {
		context_notify(context, "There is no gap between the kernels.");
		return false;
	}
	for (const struct span *gap = figures->long_gaps; gap < figures->long_gaps + count; gap++)
		before += span_middle(*gap) < middle_ns + (direction > 0);

	/* The first press goes to the segment's first gap, wherever the window is. */
	unsigned index =
		!search->has_visited_gap ? 0 : (before + (direction > 0 ? 0 : count - 1)) % count;
	struct span gap = figures->long_gaps[index];
	int64_t cells = span_length(gap) / scale->cell_ns;

	if (cells < 2 || cells > scale->columns * 2 / 3)
		scale->cell_ns = scale_step(3 * span_length(gap) / MAX(scale->columns, 1), 1);
	viewport_centre(&context->viewport, gap);
	search->has_visited_gap = true;
	context->viewport.selected = 0;
	context_notify(context, "Long gap %u of %u: no kernel runs for %s, from %s on.", index + 1,
		       count, gantt_estimate(figures, units_time(span_length(gap))).text,
		       units_time(gap.start_ns - context_origin_ns(context)).text);
	return true;
}

/* The first match from one index on, up or down, to the history's end; its index plus 1, or 0. */
static uint64_t match_from(const struct history *history, const char *wanted, uint64_t from,
			   int direction)
{
	bool matches[NAMES_MAX] = {0};

	for (size_t i = 0; i < history->names.count; i++)
		matches[i] = strcasestr(history_name_of(history, (uint16_t)i), wanted);
	for (uint64_t index = from; history_holds(history, index); index += (uint64_t)direction) {
		const struct command *command = history_at(history, index);

		/* An untimed command has no bar to show, and each kernel has launches that do. */
		if (matches[command->name] && !(command->flags & COMMAND_UNTIMED))
			return index + 1;
	}
	return 0;
}

/* It goes through the devices of the chart in turn, and ends where it began. */
bool search_next_match(const struct search *search, struct view_context *context, int direction)
{
	const struct trace *trace = &context->source->trace;
	unsigned count = trace->device_count;
	uint64_t selected = context->viewport.selected;

	if (!*search->name) {
		context_notify(context, "Press / and type part of a kernel's name.");
		return false;
	}
	for (unsigned step = 0; step <= count; step++) {
		const struct device_trace *device =
			trace->devices[(context->device->index +
					(direction > 0 ? step : count - step)) %
				       count];
		const struct history *history = &device->history;
		uint64_t from = !step && selected ? selected - 1 + (uint64_t)direction
				: direction > 0   ? history->first
						  : history->end - 1;

		if (device != context->device &&
		    !(context_shows_all(context) && context_range_of(context, device)))
			continue;

		uint64_t found = match_from(history, search->name, from, direction);

		if (found) {
			context->wanted = (struct wanted_device){device, found, true};
			return true;
		}
	}
	context_notify(context, "No name holds '%s'.", search->name);
	return false;
}

bool search_type(struct search *search, struct view_context *context, int key)
{

	search->asking = key != INPUT_ENTER && key != INPUT_ESCAPE && key != INPUT_F10;
	if (key == INPUT_ENTER)
		return search_next_match(search, context, 1);
	if (key == INPUT_BACKSPACE || key == '\b' || key == 0x7f)
		text_erase_letter(search->name);
	if (key >= ' ' && key <= 0xff && key != 0x7f)
		TEXT_APPEND(search->name, "%c", key);
	return false;
}
