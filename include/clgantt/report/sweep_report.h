/* The report of a sweep, for people and for programs. The trace is closed. */
#ifndef CLGANTT_REPORT_SWEEP_REPORT_H
#define CLGANTT_REPORT_SWEEP_REPORT_H

#include "clgantt/chart/canvas.h"
#include "clgantt/report/sweep_table.h"
#include "clgantt/report/text_report.h"

#include <jansson.h>

/* One table and its plots; then the usual report of any segment that is no part of the sweep. */
void sweep_report_text(const struct analysis *analysis, const struct page *page);

/* A new reference, which is null if the trace has no sweep. */
json_t *sweep_report_json(const struct analysis *analysis);

/* The picture of a sweep: curves against a scale, or bars where the values are words. */

/* As many as have markers that can be told apart without colour. */
enum { PLOT_CURVES_MAX = 4 };

/* Draws some curves on one pair of axes, each with its summary. Returns the row after them. */
int sweep_plot_curves(struct area area, const struct sweep_table *table,
		      const struct sweep_curve *const *curves, unsigned count);

/* The same for one curve, as a bar for each value. */
int sweep_plot_bars(struct area area, const struct sweep_table *table,
		    const struct sweep_curve *curve);

#endif
