/* A diagnosis in full, as the report and the screen show it. */
#ifndef CLGANTT_REPORT_FINDINGS_H
#define CLGANTT_REPORT_FINDINGS_H

#include "clgantt/analysis/diagnosis.h"
#include "clgantt/report/canvas.h"

/* Each draws from row `y` on, and returns the row after it. */
int findings_draw_verdict(struct area area, int y, const struct diagnosis *diagnosis);
int findings_draw(struct area area, int y, const struct diagnosis *diagnosis);

#endif
