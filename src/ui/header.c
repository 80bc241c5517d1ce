#include "clgantt/report/gantt.h"
#include "clgantt/ui/actions.h"
#include "clgantt/ui/parts.h"
#include "clgantt/ui/tour.h"

#include <inttypes.h>
#include <string.h>

#define SILENCE_NS (3 * SECOND)

/* Returns the column where it begins. */
static int draw_state(struct area area, const struct monitor *monitor)
{
	const struct worker_status *status = &monitor->status;
	int64_t silent_ns = monitor->now_ns - status->alive_ns;
	int x = area.box.width - 1;

	if (monitor->has_result &&
	    (monitor->result.figures.kernels || monitor->result.figures.evidence)) {
		x = area_text_before(area, x, 0, ROLE_TEXT,
				     readout_evidence(monitor->result.figures.evidence));
		x = area_text_before(area, x, 0, ROLE_DIM, " · ");
	}
	if (monitor->recorder)
		x = area_text_before(area, x, 0, ROLE_BAD, " ● REC");
	if (monitor->wrong_results)
		return area_text_before(area, x, 0, ROLE_BAD | LOOK_REVERSE, " WRONG RESULTS ");
	if (status->alive_ns && silent_ns >= SILENCE_NS)
		return area_text_before(
			area, x, 0, ROLE_BAD,
			units_label("driver silent for %" PRId64 "s", silent_ns / SECOND).text);
	if (monitor->watched && !monitor->watched->running)
		return area_text_before(area, x, 0, ROLE_ACCENT, monitor->watched->state);
	if (monitor->place == IN_FILE)
		return area_text_before(area, x, 0, ROLE_ACCENT, "FILE");
	if (monitor->viewport.still)
		return area_text_before(area, x, 0, ROLE_WARN | LOOK_REVERSE, " FROZEN ");
	if (!monitor_is_changing(monitor))
		return area_text_before(area, x, 0, ROLE_GOOD | LOOK_BOLD, "● LIVE");
	x = area_text_before(area, x, 0, ROLE_DIM, monitor->has_result ? " changing" : " starting");
	area_put(area, x - 1, 0, ROLE_TITLE, spinner_letter(monitor, area.canvas));
	return x - 1;
}

void header_draw_title(struct area area, const struct monitor *monitor)
{
	const struct segment *segment = monitor_segment(monitor);
	struct area left = area_part(area, 0, 0, draw_state(area, monitor) - 1, 1);
	int x = area_text(left, 0, 0, ROLE_TITLE | LOOK_REVERSE, " clgantt ");

	if (*monitor->subject) {
		struct area room =
			area_part(left, 0, 0,
				  x + (segment && *segment->device.name ? (left.box.width - x) / 2
									: left.box.width),
				  1);

		x = MIN(area_text(room, x + 1, 0, ROLE_TEXT, "%s ", basename(monitor->subject)),
			room.box.width);
	}
	if (!segment || !*segment->device.name)
		return;

	struct label units = units_label(" · %u CU", segment->device.compute_units);
	struct area name = area_part(left, 0, 0, left.box.width - text_width(units.text), 1);

	x = area_text(name, x + 1, 0, ROLE_ACCENT, "%s", segment->device.name);
	if (name.box.width > 12 && segment->device.compute_units)
		area_text(left, MIN(x, name.box.width), 0, ROLE_DIM, "%s", units.text);
}

static void format_setting(const struct monitor *monitor, enum option_id id, char *text,
			   size_t size)
{
	const struct settings *settings = &monitor->wanted.settings;
	const char *slash = strrchr(settings->mix, '/');

	settings_format(settings, id, text, size);
	if (id == OPTION_MIX && slash)
		text_format(text, size, "%s", slash + 1);
	if (id == OPTION_GROUPS && !monitor_is_changing(monitor))
		text_format(text, size, "%s", readout_shape(&monitor->result.segment).text);
	if (id == OPTION_DEPTH)
		text_format(text, size, "%" PRId64, workload_depth(&monitor->wanted));
}

static void draw_census(struct area area, const struct monitor *monitor)
{
	char text[160];

	if (!monitor->has_result)
		return;
	readout_census(&monitor->result.figures, text, sizeof(text));

	int x = area_text(area, 1, 0, ROLE_TEXT, "%s%s",
			  monitor->place == IN_WATCH ? "lately: " : "", text);

	if (monitor->archive.count > 1)
		area_text(area, x + 2, 0, ROLE_KEY, "D: %u devices", monitor->archive.count);
}

/* Those that a narrow screen cuts off are the ones least often changed. */
void header_draw_settings(struct area area, struct monitor *monitor)
{
	static const struct {
		enum option_id id;
		enum action_id action;
	} chips[] = {
		{OPTION_MODE, ACTION_MODE},           {OPTION_QUEUES, ACTION_QUEUES},
		{OPTION_GROUPS, ACTION_GROUPS},       {OPTION_MIX, ACTION_MIX},
		{OPTION_SYNC, ACTION_SYNC},           {OPTION_FLUSH, ACTION_FLUSH},
		{OPTION_PROFILING, ACTION_PROFILING}, {OPTION_DEPTH, ACTION_COUNT},
		{OPTION_KERNEL_TIME, ACTION_COUNT},
	};
	char value[PATH_SIZE];
	int x = 1;

	if (!monitor->catalogue && !monitor->result.segment.has_settings) {
		draw_census(area, monitor);
		return;
	}

	for (size_t i = 0; i < COUNT_OF(chips); i++) {
		enum option_id id = chips[i].id;
		bool streams =
			id == OPTION_QUEUES && monitor->wanted.settings.mode != MODE_MULTI_QUEUE;
		const char *name = id == OPTION_MODE && area.box.width < 100 ? ""
				   : streams                                 ? "streams"
					     : option_specs[id].name;
		int start = x;

		format_setting(monitor, id, value, sizeof(value));
		if (i && x + text_width(name) + 1 + text_width(value) > area.box.width)
			return;
		x = area_text(area, x, 0, ROLE_DIM, "%s%s", name, *name ? " " : "");
		x = area_text(area, x, 0, id == OPTION_MODE ? ROLE_TITLE : ROLE_ACCENT, "%s",
			      value);
		if (chips[i].action != ACTION_COUNT && monitor->place == IN_LIVE)
			spot_add(monitor, area, start, x, actions[chips[i].action].bindings[0].key);
		x += area.box.width < 110 ? 2 : 3;
	}
}

static int draw_tabs(struct area area, struct monitor *monitor)
{
	static const char *const names[VIEW_COUNT] = {"Chart",   "Units",    "Modes",
						      "Kernels", "Findings", "Output"};
	int findings = 0;
	int x = 1;

	for (enum finding_id id = 0; id < FINDING_COUNT; id++)
		findings += monitor->result.diagnosis.findings[id].raised;
	for (enum view view = 0; view < VIEW_COUNT; view++) {
		if (!monitor_has_view(monitor, view))
			continue;

		bool current = view == monitor->view;
		bool marked = current && area.canvas->ascii;
		struct label count = view == VIEW_FINDINGS && findings
					     ? units_label(" %d", findings)
					     : units_label("%s", "");
		int end = area_text(area, x, 0, current ? ROLE_ACCENT | LOOK_REVERSE : ROLE_DIM,
				    marked ? "[%s%s]" : " %s%s ", names[view], count.text);

		spot_add(monitor, area, x, end, INPUT_TAB)->view = view;
		x = end;
	}
	return x;
}

/* The kernels that take the most time, as many as fit. */
static void draw_key_to_colours(struct area area, const struct monitor *monitor)
{
	const struct figures *figures = &monitor->result.figures;
	const struct history *history = &monitor->session->history;
	bool listed[NAMES_MAX] = {0};
	int x = area.box.width - 1;

	for (unsigned i = 0; i < MIN(figures->kernel_names, KERNEL_ROLES); i++) {
		int width = text_width(history_name_of(history, figures->by_kernel[i].name)) + 3;

		listed[figures->by_kernel[i].name] = width <= x;
		x -= width <= x ? width : 0;
	}
	for (uint16_t name = 0; name < history->names.count; name++)
		if (listed[name]) {
			x = area_text(area, x, 0, gantt_kernel_role(name), " ■");
			x = area_text(area, x, 0, ROLE_DIM, " %s ",
				      history_name_of(history, name)) -
			    1;
		}
}

void header_draw_tabs(struct area area, struct monitor *monitor)
{
	struct area border = area_part(area, 1, 0, area.box.width - 2, MIN(area.box.height, 1));
	const struct result *result = &monitor->result;
	int x = monitor->tour ? tour_draw_title(border, monitor) : draw_tabs(border, monitor);
	char caveats[160];
	char padded[sizeof(caveats) + 2];

	if (!monitor->has_result || (monitor->tour && tour_is_summary(monitor->tour)))
		return;
	readout_caveats(&result->segment, session_dropped(monitor->session),
			result->figures.invalid, caveats, sizeof(caveats));
	if (result->segment.has_settings && !result->segment.settings.profiling)
		text_list(caveats, sizeof(caveats), "profiling off");
	TEXT_SET(padded, " %s ", caveats);
	if (*caveats)
		area_text(border, MAX(border.box.width - 1 - text_width(padded), x + 1), 0,
			  ROLE_WARN, "%s", padded);
	else
		draw_key_to_colours(area_part(border, x + 1, 0, border.box.width - x - 2, 1),
				    monitor);
}
