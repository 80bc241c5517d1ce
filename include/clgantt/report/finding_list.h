/* A diagnosis in full, as the report and the screen show it. */
#ifndef CLGANTT_REPORT_FINDING_LIST_H
#define CLGANTT_REPORT_FINDING_LIST_H

#include "clgantt/analysis/findings/diagnosis.h"
#include "clgantt/chart/canvas.h"

/* Each draws from row `y` on, and returns the row after it. */
int finding_list_draw_verdict(struct area area, int y, const struct diagnosis *diagnosis);
int finding_list_draw(struct area area, int y, const struct diagnosis *diagnosis);

#endif
