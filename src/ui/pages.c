#include "clgantt/report/findings.h"
#include "clgantt/report/gantt.h"
#include "clgantt/report/kernels.h"
#include "clgantt/trace/columns.h"
#include "clgantt/ui/actions.h"
#include "clgantt/ui/parts.h"

#include <inttypes.h>

enum { TERM_WIDTH = 11, KEYS_WIDTH = 20, DETAIL_WIDTH = 15 };

static int draw_entry(struct area area, int y, unsigned look, const char *term, int indent,
		      const char *text)
{
	area_text(area, 0, y, look, "%s", term);
	return area_paragraph(area, indent, y, ROLE_TEXT, text);
}

static int draw_heading(struct area area, int y, const char *text)
{
	area_text(area, 0, y + 1, ROLE_TITLE, "%s", text);
	return y + 2;
}

int page_help(struct area area, int y, const struct monitor *monitor)
{
	for (size_t i = 0; i < gantt_legend_count; i++)
		y = draw_entry(area, y, gantt_legend[i].role, gantt_legend[i].sample, TERM_WIDTH,
			       gantt_legend[i].meaning);
	y = draw_heading(area, y, "Keys");
	for (const struct action *action = actions; action < actions + ACTION_COUNT; action++)
		if (action_applies(action, monitor))
			y = draw_entry(area, y, ROLE_KEY, action->keys, KEYS_WIDTH, action->help);
	y = draw_heading(area, y,
			 monitor->place == IN_FILE ? "Figures, of the visible range"
						   : "Figures, over the last two seconds");
	for (const struct readout *readout = readouts; readout < readouts + READOUT_COUNT;
	     readout++)
		y = draw_entry(area, y, ROLE_ACCENT, readout->name, TERM_WIDTH, readout->meaning);
	y = draw_heading(area, y, "Evidence, named at the top right");
	for (enum evidence evidence = EVIDENCE_DEVICE; evidence > EVIDENCE_NONE; evidence--)
		y = draw_entry(area, y, ROLE_ACCENT, readout_evidence(evidence), KEYS_WIDTH - 4,
			       readout_evidence_meaning(evidence));
	return y;
}

int page_findings(struct area area, int y, const struct monitor *monitor)
{
	const struct result *result = &monitor->result;
	int after_verdict = findings_draw_verdict(area, y, &result->diagnosis);
	char text[256];

	y = findings_draw(area, after_verdict, &result->diagnosis);
	if (y == after_verdict)
		y = area_paragraph(area, 0, y + 1, ROLE_DIM, "No findings.");
	for (unsigned i = 0; i < monitor->archive.note_count; i++)
		y = area_paragraph(area, 0, y + 1, ROLE_WARN, monitor->archive.notes[i]);
	if (!result->health.checked)
		return y;
	TEXT_SET(text,
		 "Witness: %s. Results checked against the host: %" PRIu64
		 ", of which wrong: %" PRIu64 ".",
		 result->segment.witness, result->health.checked, result->health.mismatches);
	return area_paragraph(area, 0, y + 1, ROLE_DIM, text);
}

int page_kernels(struct area area, int y, const struct monitor *monitor)
{
	if (!monitor->result.figures.kernel_names)
		return area_paragraph(area, 0, y, ROLE_DIM, "No kernel has times of its own.");
	return kernels_draw(area, y, &monitor->session->history, &monitor->result.figures,
			    KERNELS_LISTED);
}

int page_output(struct area area, int y, const struct monitor *monitor)
{
	const char *output = monitor->watched->output;

	return area_paragraph(area, 0, y, *output ? ROLE_TEXT : ROLE_DIM,
			      *output ? output : "The program has printed nothing.");
}

int page_quit(struct area area, int y, const struct monitor *monitor)
{
	y = area_paragraph(area, 0, y, ROLE_ACCENT, "The program is still running.");
	y = draw_entry(area, y, ROLE_KEY, "s", 3, "stop it, and quit");
	return draw_entry(area, y, ROLE_KEY, "l", 3, "leave it running, and quit");
}

int page_refusal(struct area area, int y, const struct monitor *monitor)
{
	return area_paragraph(area, 0, y, ROLE_TEXT, monitor->refusal.text);
}

static int draw_detail(struct area area, int y, const char *name, const char *text)
{
	return draw_entry(area, y, ROLE_DIM, name, DETAIL_WIDTH, text);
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
	if (command->flags & COMMAND_BAD_STAMPS)
		y = draw_detail(area, y, "START to END", "impossible, and left out");
	return command->solo_ns == NO_TIME
		       ? y
		       : draw_detail(area, y, "alone", units_time(command->solo_ns).text);
}

int page_details(struct area area, int y, const struct monitor *monitor)
{
	static const char *const queue_modes[] = {"", " (in order)", " (out of order)"};
	const struct history *history = monitor_history(monitor);
	uint64_t index = monitor->viewport.selected - 1;
	const struct command *command = history_at(history, index);
	char text[NAME_BYTES_MAX + 64];

	TEXT_SET(text, "%s, on %s%s", history_name_of(history, command->name),
		 gantt_queue_name(command->queue).text, queue_modes[command->queue_mode]);
	y = draw_detail(area, y, kind_names[command->kind], text);
	TEXT_SET(text, "%" PRIu32, command->groups);
	if (command->local_size)
		TEXT_APPEND(text, " of %u work-items", command->local_size);
	else if (monitor->watched)
		TEXT_APPEND(text, " or more; the driver chose their size");
	if (command->groups)
		y = draw_detail(area, y, "work-groups", text);
	if (command->flags & COMMAND_AFTER_BARRIER) {
		y = draw_detail(area, y, "waits for", "all work before a barrier");
	} else if (command->waits_on && history_holds(history, index - command->waits_on)) {
		const struct command *awaited = history_at(history, index - command->waits_on);

		TEXT_SET(text, "%s, on q%u", history_name_of(history, awaited->name),
			 awaited->queue);
		y = draw_detail(area, y, "waits for", text);
	}
	return draw_times(area, y, command);
}
