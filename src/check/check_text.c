/* Lays out the report of a check as a table of text. */
#include "clgantt/check/check.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"

#include <ctype.h>
#include <math.h>

enum {
	REPORT_ROWS = 200,
	STATUS_COLUMN = 16,
	ADVERTISED_COLUMN = 24,
	MEASURED_COLUMN = 35,
	SPREAD_WIDTH = 6
};

static unsigned answer_look(enum answer_status status, enum check_status if_no)
{
	static const enum role roles[] = {ROLE_ACCENT, ROLE_WARN, ROLE_BAD};

	if (status == ANSWER_YES)
		return ROLE_GOOD | LOOK_BOLD;
	return status == ANSWER_NO ? roles[if_no] : status == ANSWER_ERROR ? ROLE_BAD : ROLE_WARN;
}

/* Plots the arithmetic kernel's gain, a cell for each work-group count. Returns the next column. */
static int draw_curve(struct area area, const struct answer *answer)
{
	double gains[FIGURES_MAX];
	double top = 2;
	int count = 0;

	for (; count < (int)answer->figure_count && answer->figures[count].axis; count++) {
		gains[count] = fmax(series_median(&answer->figures[count].values), 0);
		top = fmax(top, gains[count]);
	}
	for (int i = 0; i < count; i++)
		gantt_column(area, i, gains[i] / top,
			     gains[i] >= GAIN_LEAST ? ROLE_GOOD : ROLE_METER);
	return count ? count + 1 : 0;
}

static int draw_probe(struct area area, int y, enum probe_id id, const struct answer *answer)
{
	const struct series *rounds = answer_main_rounds(answer);
	struct area text = area_part(area, 0, 0, area.box.width - (rounds ? SPREAD_WIDTH : 0),
				     area.box.height);
	int x = MEASURED_COLUMN;

	area_text(area, 0, y, ROLE_TEXT, "%s", probes[id].id);
	if (answer->status != ANSWER_MEASURED)
		area_text(area, STATUS_COLUMN, y, answer_look(answer->status, probes[id].if_no),
			  "%s", answer_status_names[answer->status]);
	area_text(area, ADVERTISED_COLUMN, y, ROLE_DIM, "%s", answer->advertised.text);
	if (rounds && isfinite(series_spread(rounds)))
		area_text_before(area, area.box.width, y, ROLE_DIM,
				 units_label("±%.0f%%", 100 * series_spread(rounds)).text);
	if (id == PROBE_SATURATION)
		x += draw_curve(area_part(area, x, y, area.box.width, 1), answer);
	return MAX(area_paragraph(text, x, y, ROLE_TEXT, answer->text), y + 1);
}

static int draw_list(struct area area, int y, const char *heading, unsigned look,
		     const struct sentences *list)
{
	for (size_t i = 0; i < list->count; i++)
		y = area_paragraph(area, area_text(area, 0, y, look, "%s: ", heading), y, ROLE_TEXT,
				   list->each[i]);
	return y;
}

/* Each finding in a plain sentence, and what to do about it. */
static int draw_findings(struct area area, int y, const struct diagnosis *diagnosis)
{
	for (const struct finding *finding = diagnosis->findings;
	     diagnosis->count && finding < diagnosis->findings + diagnosis->count; finding++) {
		char text[SENTENCE_SIZE];

		TEXT_SET(text, "%s (%s). %s", finding->cause, finding->kind->id, finding->advice);
		*text = (char)toupper((unsigned char)*text);
		area_put(area, 0, y, readout_finding_role(finding->kind), L'●');
		y = area_paragraph(area, 2, y, ROLE_TEXT, text);
	}
	return y;
}

static int draw_device(struct area area, const struct device_check *device, bool has_baseline)
{
	static const unsigned looks[] = {ROLE_GOOD | LOOK_BOLD, ROLE_WARN, ROLE_BAD};
	const struct device_facts *facts = &device->info.facts;
	const struct judgement *judgement = &device->judgement;
	const char *status = check_status_names[judgement->status];
	int x = area_text(area, 0, 0, looks[judgement->status], "%s ", status);

	if (!*facts->name)
		return draw_list(area, 0, status, ROLE_BAD, &judgement->reasons);
	x = area_text(area, x, 0, ROLE_TITLE, "%s", facts->name);
	area_text(area, x, 0, ROLE_DIM, " · %s · driver %s", facts->id, facts->driver);

	int y = area_paragraph(area, 0, 1, ROLE_ACCENT, device->summary);

	y = draw_list(area, y, "reason", looks[judgement->status], &judgement->reasons) + 1;
	area_text(area, 0, y, ROLE_DIM, "%-*s%-*s%-*smeasured", STATUS_COLUMN, "probe",
		  ADVERTISED_COLUMN - STATUS_COLUMN, "answer", MEASURED_COLUMN - ADVERTISED_COLUMN,
		  "advertised");
	area_text_before(area, area.box.width, y++, ROLE_DIM, "spread");
	for (enum probe_id id = 0; id < PROBE_COUNT; id++)
		y = draw_probe(area, y, id, &device->answers[id]);
	y = draw_findings(area, y, &device->diagnosis);
	if (has_baseline && !device->changes.count)
		area_text(area, 0, y++, ROLE_DIM, "Nothing has changed since the baseline.");
	return draw_list(area, y, "changed", ROLE_WARN, &device->changes);
}

void check_print_text(const struct check_report *report, const struct page *page)
{
	struct canvas canvas = {.ascii = page->ascii, .plain = !page->theme};
	int width = MIN(page->width, 90);

	for (size_t i = 0; i < report->count; i++) {
		int rows = draw_device(canvas_reset(&canvas, width, REPORT_ROWS),
				       &report->devices[i], report->has_baseline);

		canvas_print(&canvas, rows + (i + 1 < report->count), page->theme, page->stream);
	}

	int rows = draw_list(canvas_reset(&canvas, width, REPORT_ROWS), 0, "note", ROLE_WARN,
			     &report->judgement.reasons);

	canvas_print(&canvas, rows, page->theme, page->stream);
	canvas_free(&canvas);
}
