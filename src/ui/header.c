/* Draws the title, the settings and the tabs. */
#include "clgantt/ui/screen.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"
#include "clgantt/ui/common/view.h"
#include "clgantt/ui/keys.h"

#include <inttypes.h>
#include <string.h>

#define SILENCE_NS (3 * SECOND)

/* Returns the column where it begins. */
static int draw_state(struct area area, const struct view_context *context)
{
	static const char *const tags[PROGRAM_MODE_COUNT] = {" ▚ VERIFY", " ▚ IN ORDER",
							     " ↳ MULTI-QUEUE"};
	const struct source *source = context->source;
	int64_t silent_ns = context->now_ns - source->alive_ns;
	int x = area.box.width - 1;

	if (context->measured.valid && (context->measured.result.figures.kernels ||
					context->measured.result.figures.evidence)) {
		x = area_text_before(area, x, 0, ROLE_TEXT,
				     readout_basis(&context->measured.result.figures).text);
		x = area_text_before(area, x, 0, ROLE_DIM, " · ");
	}
	if (context->source->recorder)
		x = area_text_before(area, x, 0, ROLE_BAD, " ● REC");
	if (source->order)
		x = area_text_before(area, x, 0, ROLE_WARN, tags[order_mode(source->order)]);
	if (context->measured.wrong_results)
		return area_text_before(area, x, 0, ROLE_BAD | LOOK_REVERSE, " WRONG RESULTS ");
	if (source->alive_ns && silent_ns >= SILENCE_NS)
		return area_text_before(
			area, x, 0, ROLE_BAD,
			units_label("driver silent for %" PRId64 "s", silent_ns / SECOND).text);
	if (source->state == SOURCE_ENDED)
		return area_text_before(area, x, 0, ROLE_ACCENT, source->detail);
	if (context->viewport.frozen)
		return area_text_before(area, x, 0, ROLE_WARN | LOOK_REVERSE, " FROZEN ");
	if (context->not_live)
		return area_text_before(area, x, 0, ROLE_WARN | LOOK_REVERSE, context->not_live);
	if (!context_is_changing(context))
		return area_text_before(area, x, 0, ROLE_GOOD | LOOK_BOLD, "● LIVE");
	x = area_text_before(area, x, 0, ROLE_DIM,
			     context->measured.valid ? " changing" : " starting");
	area_put(area, x - 1, 0, ROLE_TITLE, progress_spinner(context, area.canvas));
	return x - 1;
}

void header_draw_title(struct area area, const struct view_context *context)
{
	const struct segment *segment = context_segment(context);
	struct area left = area_part(area, 0, 0, draw_state(area, context) - 1, 1);
	int x = area_text(left, 0, 0, ROLE_TITLE | LOOK_REVERSE, " clgantt ");

	if (*context->source->name) {
		struct area room =
			area_part(left, 0, 0,
				  x + (segment && *segment->device.name ? (left.box.width - x) / 2
									: left.box.width),
				  1);

		x = MIN(area_text(room, x + 1, 0, ROLE_TEXT, "%s ",
				  basename(context->source->name)),
			room.box.width);
	}
	if (!segment || !*segment->device.name)
		return;

	struct label units = units_label(" · %u compute unit%s", segment->device.compute_units,
					 segment->device.compute_units == 1 ? "" : "s");

	if (x + 1 + text_width(segment->device.name) + text_width(units.text) > left.box.width)
		units = units_label(" · %u CU", segment->device.compute_units);

	struct area name = area_part(left, 0, 0, left.box.width - text_width(units.text), 1);

	x = area_text(name, x + 1, 0, ROLE_ACCENT, "%s", segment->device.name);
	if (name.box.width > 12 && segment->device.compute_units)
		area_text(left, MIN(x, name.box.width), 0, ROLE_DIM, "%s", units.text);
}

/* What is asked for where that can change; else what was measured. */
static struct workload shown_workload(const struct view_context *context)
{
	return context_can_change(context)
		       ? context->source->request.workload
		       : (struct workload){context->measured.result.segment.settings};
}

static void format_setting(const struct view_context *context, enum option_id id, char *text,
			   size_t size)
{
	struct workload workload = shown_workload(context);
	const struct settings *settings = &workload.settings;
	const char *slash = strrchr(settings->mix, '/');

	settings_format(settings, id, text, size);
	if (id == OPTION_MIX && slash)
		text_format(text, size, "%s", slash + 1);
	if (id == OPTION_GROUPS && !context_is_changing(context))
		text_format(text, size, "%s",
			    readout_shape(&context->measured.result.segment).text);
	if (id == OPTION_DEPTH)
		text_format(text, size, "%" PRId64, workload_depth(&workload));
}

static void draw_counts(struct area area, const struct view_context *context)
{
	char text[160];

	if (!context->measured.valid)
		return;
	readout_counts(&context->measured.result.figures, text, sizeof(text));

	unsigned devices = context->source->trace.device_count;
	int x = devices < 2 ? 1
			    : area_text(area, 1, 0, ROLE_ACCENT, "%s  ",
					readout_device(context->device,
						       &context->measured.result.segment.device)
						.text);

	x = area_text(area, x, 0, ROLE_TEXT, "%s%s", context->place == IN_WATCH ? "lately: " : "",
		      text);
	if (context_shows_all(context))
		area_text(area, x + 2, 0, ROLE_KEY, "D: only this");
	else if (devices > 1)
		area_text(area, x + 2, 0, ROLE_KEY, "D: %u devices", devices);
}

/* In the order of how often they are changed, since a narrow screen cuts off the last. */
void header_draw_settings(struct area area, struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	static const struct {
		enum option_id id;
		enum action_id action;
	} shown[] = {
		{OPTION_MODE, ACTION_MODE},
		{OPTION_QUEUES, ACTION_QUEUES},
		{OPTION_GROUPS, ACTION_GROUPS},
		{OPTION_MIX, ACTION_MIX},
		{OPTION_SYNC, ACTION_SYNC},
		{OPTION_FLUSH, ACTION_FLUSH},
		{OPTION_PROFILING, ACTION_PROFILING},
		{OPTION_DEPTH, ACTION_SETTINGS},
		{OPTION_KERNEL_TIME, ACTION_SETTINGS},
	};
	char value[PATH_SIZE];
	int x = 1;

	if (!context_can_change(context) && !context->measured.result.segment.has_settings) {
		draw_counts(area, context);
		return;
	}

	for (size_t i = 0; i < COUNT_OF(shown); i++) {
		enum option_id id = shown[i].id;
		bool streams = id == OPTION_QUEUES &&
			       shown_workload(context).settings.mode != MODE_MULTI_QUEUE;
		const char *name = id == OPTION_MODE && area.box.width < 100 ? ""
				   : streams                                 ? "streams"
					     : option_specs[id].name;
		int start = x;

		format_setting(context, id, value, sizeof(value));
		if (i && x + text_width(name) + 1 + text_width(value) > area.box.width)
			return;
		x = area_text(area, x, 0, ROLE_DIM, "%s%s", name, *name ? " " : "");
		x = area_text(area, x, 0, id == OPTION_MODE ? ROLE_TITLE : ROLE_ACCENT, "%s",
			      value);
		if (context->place == IN_LIVE)
			monitor_add_button(monitor, area, start, x,
					   actions[shown[i].action].bindings[0].key);
		x += area.box.width < 110 ? 2 : 3;
	}
}

static int draw_tabs(struct area area, struct monitor *monitor)
{
	int x = 1;

	for (enum view_id view = 0; view < VIEW_COUNT; view++) {
		if (!monitor->view_states[view])
			continue;

		bool current = view == monitor->view;
		bool marked = current && area.canvas->ascii;
		int count = views[view]->count ? views[view]->count(&monitor->context) : 0;
		int end = area_text(area, x, 0, current ? ROLE_ACCENT | LOOK_REVERSE : ROLE_DIM,
				    marked ? "[%s%s]" : " %s%s ", views[view]->name,
				    count ? units_label(" %d", count).text : "");

		monitor_add_button(monitor, area, x, end, 0)->view = view;
		x = end;
	}
	return x;
}

/* The kernels that take the most time, as many as fit. */
static void draw_key_to_kernels(struct area area, const struct view_context *context)
{
	const struct figures *figures = &context->measured.result.figures;
	const struct history *history = &context->device->history;
	bool listed[NAMES_MAX] = {0};
	int x = area.box.width - 1;

	for (unsigned i = 0; i < MIN(figures->kernel_names, KERNEL_ROLES); i++) {
		int width = text_width(history_name_of(history, figures->by_kernel[i].name)) + 3;

		listed[figures->by_kernel[i].name] = width <= x;
		x -= width <= x ? width : 0;
	}
	for (uint16_t name = 0; name < history->names.count; name++)
		if (listed[name]) {
			x = area_text(area, x, 0, gantt_kernel_role(history, name), " ■");
			x = area_text(area, x, 0, ROLE_DIM, " %s ",
				      history_name_of(history, name)) -
			    1;
		}
}

/* Only the worker has streams. Other sources colour by queue, which the lanes' labels explain. */
static void draw_key_to_streams(struct area area, const struct view_context *context)
{
	static const char heading[] = " stream";
	enum { ENTRY_WIDTH = 4 };
	int64_t streams =
		context_can_change(context) ? context_segment(context)->settings.queues : 0;
	int count = (int)MIN(MIN(streams, KERNEL_ROLES),
			     (area.box.width - text_width(heading) - 1) / ENTRY_WIDTH);
	int x = area.box.width - 1 - count * ENTRY_WIDTH;

	if (count > 0)
		area_text_before(area, x, 0, ROLE_DIM, heading);
	for (int stream = 0; stream < count; stream++, x += ENTRY_WIDTH)
		area_text(area, area_text(area, x, 0, gantt_stream_role((unsigned)stream), " ■"), 0,
			  ROLE_DIM, " %d ", stream);
}

void header_draw_tabs(struct area area, struct monitor *monitor, bool with_caveats)
{
	struct view_context *context = &monitor->context;
	struct area border = area_part(area, 1, 0, area.box.width - 2, MIN(area.box.height, 1));
	const struct result *result = &context->measured.result;
	const struct view *view = views[monitor->view];
	int x = view->draw_title
			? view->draw_title(monitor->view_states[monitor->view], context, border)
			: draw_tabs(border, monitor);
	char caveats[160];
	char padded[sizeof(caveats) + 2];

	if (!context->measured.valid || !with_caveats)
		return;
	readout_caveats(&result->segment, device_trace_dropped(context->device),
			result->figures.invalid, caveats, sizeof(caveats));
	if (result->segment.has_settings && !result->segment.settings.profiling)
		text_list(caveats, sizeof(caveats), "profiling off");
	if (diagnosis_is_slowed(&result->diagnosis))
		text_list(caveats, sizeof(caveats),
			  units_label("watching adds ~%.0f%%", 100 * result->diagnosis.overhead)
				  .text);
	TEXT_SET(padded, " %s ", caveats);

	struct area key = area_part(border, x + 1, 0, border.box.width - x - 2, 1);

	if (*caveats)
		area_text(border, MAX(border.box.width - 1 - text_width(padded), x + 1), 0,
			  ROLE_WARN, "%s", padded);
	else if (context->viewport.colouring == COLOUR_BY_STREAM)
		draw_key_to_streams(key, context);
	else
		draw_key_to_kernels(key, context);
}
