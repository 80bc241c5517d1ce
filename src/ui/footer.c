/* Chooses and draws the sentence, and fits the keys into their bar. */
#include "clgantt/ui/screen.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"
#include "clgantt/ui/common/view_context.h"
#include "clgantt/ui/keys.h"

#include <inttypes.h>
#include <string.h>

/* A hint cut down to its key, for where the whole would not fit. */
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

static void describe_selection(const struct view_context *context, char *text, size_t size)
{
	const struct history *history = context_history(context);
	const struct command *command = history_at(history, context->viewport.selected - 1);

	text_format(text, size, "%s%s on %s",
		    command->number ? units_label("#%" PRIu32 " ", command->number).text : "",
		    history_name_of(history, command->name), gantt_queue_name(command->queue).text);
	if (command->flags & COMMAND_UNTIMED)
		text_append(text, size, " was left untimed");
	else if (command_timed(command))
		text_append(text, size, " ran for %s",
			    units_time(span_length(command_span(command))).text);
	if (command->solo_ns != NO_TIME)
		text_append(text, size, "; alone it takes %s", units_time(command->solo_ns).text);

	struct selected_blocker blocker = blocker_last(context);

	if (blocker.record)
		text_append(text, size, ". It waited for %s%s",
			    history_name_of(&blocker.device->history, blocker.record->name),
			    blocker.device != context->device           ? ", on another device"
			    : (blocker.record->flags & COMMAND_UNTIMED) ? ", which was left untimed"
									: ", marked ◆");
	text_append(text, size, ".");
}

/* Writes the first message that applies, and returns the colour of its bullet. */
static enum role choose_sentence(const struct monitor *monitor, struct caption *caption)
{
	const struct view_context *context = &monitor->context;
	const struct source *source = context->source;
	const struct measurement *measured = &context->measured;
	enum role role = readout_verdict_role(&measured->result.diagnosis);

	if (monitor->search.asking) {
		TEXT_SET(caption->text, "Search for: %s_", monitor->search.name);
		TEXT_SET(caption->hint, "Enter finds it, Esc cancels.");
		return ROLE_KEY;
	}
	if (context->now_ns < context->notice.until_ns) {
		TEXT_SET(caption->text, "%s", context->notice.text);
		return context->notice.role;
	}
	if (views[monitor->view]->caption) {
		views[monitor->view]->caption(monitor->view_states[monitor->view], context,
					      caption);
		return ROLE_TITLE;
	}
	if (!measured->valid) {
		if (context->place == IN_WATCH)
			TEXT_SET(caption->text, "%s",
				 source->state == SOURCE_ENDED
					 ? source->trace.notes[0]
					 : "Waiting for the program's first OpenCL command.");
		return ROLE_DIM;
	}
	if (context->viewport.selected) {
		describe_selection(context, caption->text, sizeof(caption->text));
		TEXT_SET(caption->hint, "Press Enter for details%s%s.",
			 blocker_last(context).record ? ", B to go there" : "",
			 context->place == IN_FILE ? "" : ", End for live");
		return ROLE_TITLE;
	}
	if (source->state == SOURCE_PREPARING) {
		TEXT_SET(caption->text, "Changing: %s.", source->detail);
		return ROLE_DIM;
	}
	if (!measured->settled && role != ROLE_BAD && context_can_change(context)) {
		TEXT_SET(caption->text, "Measuring.");
		return ROLE_DIM;
	}
	diagnosis_sentence(&measured->result.diagnosis, caption->text, sizeof(caption->text));
	hint_write(monitor, caption->hint, sizeof(caption->hint));
	return role;
}

void footer_draw_sentence(struct area area, const struct monitor *monitor)
{
	struct caption caption = {0};
	enum role role = choose_sentence(monitor, &caption);

	if (*caption.text)
		draw_message(area, role, caption.text, caption.hint);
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
			    actions[i].places & monitor_place(monitor)) {
				room -= button_width(&actions[i]);
				shown[i] = room >= 0;
			}
	for (const struct action *action = actions; action < actions + ACTION_COUNT; action++) {
		if (!shown[action - actions])
			continue;

		int end = area_text(area, x, 0, ROLE_KEY, "%.*s", key_length(action), action->keys);
		bool paired = key_length(action) == 3 && action->keys[1] == '/';

		if (paired)
			monitor_add_button(monitor, area, end - 1, end, action->bindings[1].key);
		end = area_text(area, end + 1, 0, ROLE_DIM, "%s", action->button);
		monitor_add_button(monitor, area, x, end, action->bindings[0].key);
		x = end + 2;
	}
}
