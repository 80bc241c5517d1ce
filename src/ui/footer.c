#include "clgantt/report/gantt.h"
#include "clgantt/ui/actions.h"
#include "clgantt/ui/parts.h"
#include "clgantt/ui/tour.h"

#include <string.h>

/* A hint without its purpose, for where that would be cut off. */
static struct label key_alone(const char *hint)
{
	char key[8];

	return sscanf(hint, "Press %7s", key) == 1 ? units_label("Press %s.", key)
						   : (struct label){0};
}

/* Wraps the text and then the hint, which has a colour of its own. */
static void draw_message(struct area area, enum role role, const char *text, const char *hint)
{
	struct area room = area_part(area, 3, 0, area.box.width - 4, area.box.height);
	const char *last = text;
	int y = area_paragraph(room, 0, 0, role == ROLE_BAD ? ROLE_BAD : ROLE_TEXT, text) - 1;

	area_put(area, 1, 0, role, L'●');
	for (const char *rest = text; *rest; text_wrap(last, room.box.width, &rest))
		last = rest;
	if (y >= room.box.height)
		area_put(area, area.box.width - 1, area.box.height - 1, ROLE_DIM, L'…');

	int x = text_width(last) + 1;
	struct label brief = key_alone(hint);

	if (x + text_width(hint) <= room.box.width)
		area_text(room, x, y, ROLE_KEY, "%s", hint);
	else if (y + 1 < room.box.height)
		area_paragraph(room, 0, y + 1, ROLE_KEY, hint);
	else if (x + text_width(brief.text) <= room.box.width)
		area_text(room, x, y, ROLE_KEY, "%s", brief.text);
}

static void describe_selection(const struct monitor *monitor, char *text, size_t size)
{
	const struct history *history = monitor_history(monitor);
	const struct command *command = history_at(history, monitor->viewport.selected - 1);

	text_format(text, size, "%s on %s", history_name_of(history, command->name),
		    gantt_queue_name(command->queue).text);
	if (command_timed(command))
		text_append(text, size, " ran for %s",
			    units_time(span_length(command_span(command))).text);
	if (command->solo_ns != NO_TIME)
		text_append(text, size, "; alone it takes %s", units_time(command->solo_ns).text);
	text_append(text, size, ".");
}

void footer_draw_sentence(struct area area, const struct monitor *monitor)
{
	const struct diagnosis *diagnosis = &monitor->result.diagnosis;
	enum role role = readout_verdict_role(diagnosis);
	char text[1024];
	char hint[256] = "";

	if (monitor->review.asking) {
		TEXT_SET(text, "Search for: %s_", monitor->review.wanted_name);
		draw_message(area, ROLE_KEY, text, "Enter finds it, Esc cancels.");
	} else if (monitor->now_ns < monitor->notice_until_ns) {
		draw_message(area, monitor->notice_role, monitor->notice, "");
	} else if (monitor->watched && !monitor->has_result) {
		draw_message(area, ROLE_DIM,
			     monitor->watched->running
				     ? "Waiting for the program's first OpenCL command."
				     : monitor->archive.notes[0],
			     "");
	} else if (monitor->tour) {
		tour_caption(monitor, text, sizeof(text), hint, sizeof(hint));
		draw_message(area, ROLE_TITLE, text, hint);
	} else if (monitor->viewport.selected) {
		describe_selection(monitor, text, sizeof(text));
		draw_message(area, ROLE_TITLE, text,
			     monitor->place == IN_FILE ? "Press Enter for details."
						       : "Press Enter for details, End for live.");
	} else if (monitor->has_result && monitor->catalogue &&
		   monitor->status.state == WORKER_PREPARING) {
		TEXT_SET(text, "Changing: %s.", monitor->status.doing);
		draw_message(area, ROLE_DIM, text, "");
	} else if (monitor->has_result && !monitor->settled && role != ROLE_BAD &&
		   monitor->catalogue) {
		draw_message(area, ROLE_DIM, "Measuring.", "");
	} else if (monitor->has_result) {
		diagnosis_sentence(diagnosis, text, sizeof(text));
		actions_hint(monitor, hint, sizeof(hint));
		draw_message(area, role, text, hint);
	}
}

static int key_length(const struct action *action)
{
	return (int)strcspn(action->keys, ",");
}

static int button_width(const struct action *action)
{
	return key_length(action) + 1 + text_width(action->button) + 2;
}

void footer_draw_keys(struct area area, struct monitor *monitor)
{
	bool shown[ACTION_COUNT] = {0};
	int room = area.box.width + 1;
	int x = 1;

	for (int rank = 0; rank < ACTION_COUNT; rank++)
		for (int i = 0; i < ACTION_COUNT; i++)
			if (actions[i].button && actions[i].rank == rank &&
			    action_applies(&actions[i], monitor)) {
				room -= button_width(&actions[i]);
				shown[i] = room >= 0;
			}
	for (const struct action *action = actions; action < actions + ACTION_COUNT; action++) {
		if (!shown[action - actions])
			continue;

		int end = area_text(area, x, 0, ROLE_KEY, "%.*s", key_length(action), action->keys);
		bool paired = key_length(action) == 3 && action->keys[1] == '/';

		if (paired)
			spot_add(monitor, area, end - 1, end, action->bindings[1].key);
		end = area_text(area, end + 1, 0, ROLE_DIM, "%s", action->button);
		spot_add(monitor, area, x, end, action->bindings[0].key);
		x = end + 2;
	}
}
