/* The Findings view: the verdict, each finding with its cure, and the notes. */
#include "clgantt/report/finding_list.h"
#include "clgantt/report/readouts.h"
#include "clgantt/ui/common/view.h"

#include <inttypes.h>

static int paint(struct area area, int y, const struct view_context *context)
{
	const struct result *result = &context->measured.result;
	int after_verdict = finding_list_draw_verdict(area, y, &result->diagnosis);
	char text[384];

	y = finding_list_draw(area, after_verdict, &result->diagnosis);
	if (y == after_verdict)
		y = area_paragraph(area, 0, y + 1, ROLE_DIM, "No findings.");
	readout_race_check(&result->run.hazards, text, sizeof(text));
	if (*text)
		y = area_entry(area, y + 1, ROLE_DIM, "Races:", 7, text);
	for (unsigned i = 0; i < context->source->trace.note_count; i++)
		y = area_paragraph(area, 0, y + 1, ROLE_WARN, context->source->trace.notes[i]);
	if (!result->health.checked && !*result->segment.unchecked)
		return y;
	TEXT_SET(text,
		 "Witness: %s. Results checked against the host: %" PRIu64
		 ", of which wrong: %" PRIu64 ".",
		 result->segment.witness, result->health.checked, result->health.mismatches);
	if (*result->segment.unchecked)
		TEXT_APPEND(text, " Not checked: %s.", result->segment.unchecked);
	return area_paragraph(area, 0, y + 1, ROLE_DIM, text);
}

static void draw(void *state, struct view_context *context, struct area area)
{
	text_page_draw(state, area, paint, context);
}

static int count(const struct view_context *context)
{
	return (int)context->measured.result.diagnosis.count;
}

const struct view findings_view = {"Findings",
				   BROWSING,
				   sizeof(struct text_page),
				   .is_text = true,
				   .needs_room = true,
				   .open = text_page_open,
				   .draw = draw,
				   .key = text_page_key,
				   .count = count};
