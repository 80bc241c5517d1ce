/* Writes out the selected command's shape, dependency and times. */
#include "clgantt/ui/screen.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/report/readouts.h"
#include "clgantt/ui/common/view_context.h"

#include <inttypes.h>
#include <string.h>

enum { DETAIL_WIDTH = 15, STACK_INDENT = 7 };

static int draw_detail(struct area area, int y, const char *name, const char *text)
{
	return area_entry(area, y, ROLE_DIM, name, DETAIL_WIDTH, text);
}

/* Two moments, as times since the command was enqueued. */
static int draw_span(struct area area, int y, const char *name, struct span span, int64_t origin_ns)
{
	char text[160];

	if (span.start_ns == NO_TIME || span.end_ns == NO_TIME)
		return y;
	TEXT_SET(text, "%s, from +%s to +%s", units_time(span_length(span)).text,
		 units_time(span.start_ns - origin_ns).text,
		 units_time(span.end_ns - origin_ns).text);
	return draw_detail(area, y, name, text);
}

static int draw_times(struct area area, int y, const struct command *command)
{
	int64_t origin_ns = command_life(command).start_ns;

	if (command->flags & COMMAND_UNTIMED)
		return draw_detail(area, y, "START to END",
				   "left untimed, to keep the program's pace; watch --timing all "
				   "times every command");
	y = draw_span(area, y, "queued", (struct span){command->queued_ns, command->submit_ns},
		      origin_ns);
	y = draw_span(area, y, "submitted", (struct span){command->submit_ns, command->start_ns},
		      origin_ns);
	y = draw_span(area, y, command_on_host(command) ? "in the call" : "START to END",
		      (struct span){command->start_ns, command->end_ns}, origin_ns);
	y = draw_span(area, y, "really ran",
		      (struct span){command->ran_start_ns, command->ran_end_ns}, origin_ns);
	y = draw_span(area, y, "in flight", (struct span){command->queued_ns, command->seen_ns},
		      origin_ns);
	if (command->flags & (COMMAND_RUNS_ALONE | COMMAND_ADDED_WAIT))
		y = draw_detail(area, y, "added order",
				(command->flags & COMMAND_RUNS_ALONE)
					? "clgantt made it run alone"
					: "it waited for one that clgantt made run alone");
	if (command->flags & COMMAND_NOT_SPREAD)
		y = draw_detail(area, y, "multi-queue", "it had to run as written");
	else if (command->flags & COMMAND_SPREAD && command_stream(command))
		y = draw_detail(area, y, "multi-queue",
				units_label("on hidden queue %u", command_stream(command)).text);
	if (command->flags & COMMAND_BAD_STAMPS)
		y = draw_detail(area, y, "START to END", "impossible, and left out");
	return command->solo_ns == NO_TIME
		       ? y
		       : draw_detail(area, y, "alone", units_time(command->solo_ns).text);
}

static void append_record(char *text, size_t size, const struct selected_blocker *blocker,
			  const struct view_context *context)
{
	if (!blocker->record)
		return;
	text_append(text, size, "%s, on %s",
		    history_name_of(&blocker->device->history, blocker->record->name),
		    gantt_queue_name(blocker->record->queue).text);
	if (blocker->device != context->device)
		text_append(text, size, " of another device");
}

static int draw_waits(struct area area, int y, const struct command *command,
		      const struct view_context *context)
{
	struct selected_blocker by_order = blocker_by_order(context);
	struct selected_blocker last = blocker_last(context);
	bool before_enqueue =
		by_order.blocker == BLOCKER_HOST || by_order.blocker == BLOCKER_HOST_WAIT;
	/* Then the moment at which it was ready is an estimate. */
	bool untimed =
		(command->flags | (by_order.record ? by_order.record->flags : 0)) & COMMAND_UNTIMED;
	char text[NAME_BYTES_MAX + 160];

	if (by_order.blocker == BLOCKER_UNKNOWN)
		return y;
	TEXT_SET(text, "%s%s",
		 before_enqueue ? "to be enqueued"
		 : untimed      ? "likely"
				: units_time(by_order.waited_ns).text,
		 command_on_host(command) ? " for " : "");
	if (!command_on_host(command) && by_order.blocker != BLOCKER_HOST)
		TEXT_APPEND(text, "%s %s%s", before_enqueue ? ", after" : " for",
			    readout_blocker(by_order.blocker), by_order.record ? ": " : "");
	append_record(text, sizeof(text), &by_order, context);
	y = draw_detail(area, y, "waited", text);
	if (command_on_host(command) || !command_timed(command) || untimed)
		return y;
	TEXT_SET(text, "%s more, for %s",
		 units_time(command_span(command).start_ns - command->readiness.ready_ns).text,
		 last.after_ready == BLOCKER_DEVICE || last.after_ready == BLOCKER_DRIVER
			 ? readout_blocker(last.after_ready)
			 : "the device or its driver");
	if (last.blocker == last.after_ready) {
		TEXT_APPEND(text, ", behind ");
		append_record(text, sizeof(text), &last, context);
	}
	return draw_detail(area, y, "once ready", text);
}

static bool is_site(const struct frame *frame, const struct call_site *site)
{
	return site && frame->line == site->line && strcmp(frame->file, site->file) == 0 &&
	       strcmp(frame->function, site->function) == 0;
}

/*
 * A row for each frame, the innermost first. Those of libraries are dim, and as many of them are
 * left out as would push the user's own off the screen.
 */
static int draw_stack(struct area area, int y, const struct view_context *context,
		      const struct command *command)
{
	const struct trace *trace = &context->source->trace;
	const struct call_site *site = call_sites_find(&trace->sites, command->site);
	const struct frame *frame = NULL;
	int depth = 0;
	int own = -1;

	for (; (frame = call_stacks_frame(&trace->stacks, command->stack, (unsigned)depth)) &&
	       strcmp(frame->function, "_start") != 0;
	     depth++)
		own = own < 0 && is_site(frame, site) ? depth : own;

	/* The row that counts them takes the place of one more. */
	int excess = y + depth - context->popup_rows;
	int left_out = excess > 0 ? MIN(excess + 1, own - 1) : 0;
	int first = left_out > 1 ? left_out : 0;

	if (depth)
		area_text(area, 0, y, ROLE_DIM, "stack");
	if (first)
		area_text(area, STACK_INDENT, y++, ROLE_DIM, "%d frames in libraries, then", first);
	for (int i = first; i < depth; i++)
		area_text(
			area, STACK_INDENT, y++, i < own ? ROLE_DIM : ROLE_TEXT, "%s",
			frame_place(call_stacks_frame(&trace->stacks, command->stack, (unsigned)i))
				.text);
	return y;
}

int details_paint(struct area area, int y, const struct view_context *context)
{
	static const char *const queue_modes[] = {"", " (in order)", " (out of order)"};
	const struct history *history = context_history(context);
	uint64_t index = context->viewport.selected - 1;
	const struct command *command = history_at(history, index);
	const struct call_site *site =
		call_sites_find(&context->source->trace.sites, command->site);
	char text[NAME_BYTES_MAX + 64];

	TEXT_SET(text, "%s, on %s%s", history_name_of(history, command->name),
		 gantt_queue_name(command->queue).text, queue_modes[command->queue_mode]);
	y = draw_detail(area, y, kind_names[command->kind], text);
	if (site)
		y = draw_detail(area, y, "call", call_site_describe(site).text);
	TEXT_SET(text, "%" PRIu32, command->groups);
	if (command->local_size && command->kind == COMMAND_KERNEL)
		TEXT_APPEND(text, " of %u work-items", command->local_size);
	else if (command->flags & COMMAND_GROUPS_ESTIMATED)
		TEXT_APPEND(text, " or more; the driver chose their size");
	if (command->groups)
		y = draw_detail(area, y, "work-groups", text);
	if (command->kind == COMMAND_TRANSFER && command->bytes > 0) {
		TEXT_SET(text, "%s, %s", units_bytes(command->bytes).text,
			 direction_names[command->direction]);
		if (command->direction != DIRECTION_MAP && !(command->flags & COMMAND_UNTIMED))
			TEXT_APPEND(text, ", at %s",
				    units_bandwidth(ratio(command->bytes,
							  span_length(command_span(command))))
					    .text);
		y = draw_detail(area, y, "size", text);
	}
	y = draw_times(area, draw_waits(area, y, command, context), command);
	return draw_stack(area, y, context, command);
}
