/* Draws a trial's answer, the figures of each variant, the notes and the plan. */
#include "clgantt/report/try_report.h"

#include "clgantt/base/units.h"

enum { PAGE_ROWS = 1024, TABLE_WIDTH = 73 };

static int draw_variant(struct area area, int y, const struct trial *trial,
			const struct trial_answer *answer, enum program_mode id)
{
	static const char *const agreements[] = {[AGREEMENT_UNKNOWN] = "-",
						 [AGREEMENT_SAME] = "same",
						 [AGREEMENT_LIKE_A_TIME] = "unsure",
						 [AGREEMENT_DIFFERS_ONCE] = "unsure",
						 [AGREEMENT_DIFFERS] = "differ"};
	const struct trial_variant *variant = &trial->variants[id];
	struct speedup speedup = answer->speedups[id];
	enum agreement agreement = answer->differences[id].agreement;

	area_text(area, 0, y, ROLE_TEXT, "%s", program_mode_names[id]);
	area_text_before(area, 17, y, ROLE_TEXT, units_label("%u", variant->working.count).text);
	area_text_before(area, 27, y, ROLE_ACCENT,
			 units_time(run_times_typical(&variant->working)).text);
	area_text_before(area, 38, y, ROLE_TEXT,
			 units_time(run_times_typical(&variant->whole)).text);
	if (id == PROGRAM_AS_WRITTEN)
		return y + 1;
	area_text_before(area, 48, y, ROLE_ACCENT, units_factor(speedup.value).text);
	area_text(area, 50, y, ROLE_TEXT, "%s", speedup_interval(speedup).text);
	area_text(area, 66, y, agreement == AGREEMENT_DIFFERS ? ROLE_BAD : ROLE_TEXT, "%s",
		  agreements[agreement]);
	return y + 1;
}

static int draw_variants(struct area area, int y, const struct trial *trial,
			 const struct trial_answer *answer)
{
	if (*trial->device.name)
		area_text(area, 0, y++, ROLE_DIM, "%s", trial->device.name);
	area_text(area, 0, y++, ROLE_DIM,
		  "mode         runs   working  whole run  speed-up  99%% interval    results");
	for (enum program_mode id = 0; id < PROGRAM_MODE_COUNT; id++)
		y = draw_variant(area, y, trial, answer, id);
	return y;
}

void try_report_text(const struct trial *trial, const struct trial_answer *answer,
		     const struct page *page)
{
	static const unsigned roles[] = {[TRIAL_UNKNOWN] = ROLE_WARN,
					 [TRIAL_FASTER] = ROLE_GOOD,
					 [TRIAL_NO_GAIN] = ROLE_TITLE,
					 [TRIAL_SLOWER] = ROLE_WARN,
					 [TRIAL_RESULTS_DIFFER] = ROLE_BAD};
	struct canvas canvas = {.ascii = page->ascii, .plain = !page->theme};
	struct area area = canvas_reset(&canvas, MAX(page->width, TABLE_WIDTH), PAGE_ROWS);
	int x = area_text(area, 0, 0, roles[answer->verdict] | LOOK_BOLD,
			  "%s: ", trial_verdict_names[answer->verdict]);
	int y = area_paragraph(area, x, 0, ROLE_TEXT, answer->text);

	if (trial->has_waited)
		y = draw_variants(area, y + 1, trial, answer);
	y += answer->note_count > 0;
	for (unsigned i = 0; i < answer->note_count; i++)
		y = area_paragraph(area, area_text(area, 0, y, ROLE_WARN, "note: "), y, ROLE_TEXT,
				   answer->notes[i]);
	if (answer->verdict == TRIAL_FASTER)
		y = plan_draw(area, y, &trial->plan, &trial->spread_trace.sites);
	canvas_print(&canvas, y, page->theme, page->stream);
	canvas_free(&canvas);
}
