/* What a trial has shown, for people and for programs. */
#ifndef CLGANTT_REPORT_TRY_REPORT_H
#define CLGANTT_REPORT_TRY_REPORT_H

#include "clgantt/report/text_report.h"
#include "clgantt/try/trial.h"

void try_report_text(const struct trial *trial, const struct trial_answer *answer,
		     const struct page *page);
void try_report_json(const struct trial *trial, const struct trial_answer *answer, FILE *stream);

/* try_plan.c */

struct step_text {
	char text[4 * sizeof(struct site_text)];
};

struct step_text plan_step_describe(const struct plan_step *step, const struct call_sites *sites);
/* Draws from row `y` on, and returns the next row. */
int plan_draw(struct area area, int y, const struct queue_plan *plan,
	      const struct call_sites *sites);

#endif
