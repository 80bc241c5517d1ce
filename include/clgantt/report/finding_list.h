/* A diagnosis in full, with its prediction, as the reports and the screen show it. */
#ifndef CLGANTT_REPORT_FINDING_LIST_H
#define CLGANTT_REPORT_FINDING_LIST_H

#include "clgantt/analysis/findings/diagnosis.h"
#include "clgantt/chart/canvas.h"

/* Each draws from row `y` on, and returns the row after it. */
int finding_list_draw_verdict(struct area area, int y, const struct diagnosis *diagnosis);
int finding_list_draw(struct area area, int y, const struct diagnosis *diagnosis);
/*
 * The alarms, the first step and the first warning in full, and a few more without their advice. It
 * leaves out those that `shown`, if given, has in the same words.
 */
int finding_list_draw_short(struct area area, int y, const struct diagnosis *diagnosis,
			    const struct diagnosis *shown);

/* Whether it is a fault, and curing it may gain something. */
bool finding_list_matters(const struct finding *finding);
/* The cause to cure first; NULL if there is none. */
const struct finding *finding_list_first_step(const struct diagnosis *diagnosis);

#endif
