/* The few sentences with which a report opens: where the time goes, and what to do first. */
#ifndef CLGANTT_REPORT_HEADLINE_H
#define CLGANTT_REPORT_HEADLINE_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/base/units.h"
#include "clgantt/chart/canvas.h"

/* Draws them from row `y` on, and returns the row after them. */
int headline_draw(struct area area, int y, const struct result *result);

/* The time of an iteration, with "~" before it if it is an estimate. */
struct label headline_iteration_time(const struct iterations *iterations, int64_t time_ns);

#endif
