/* The report of a sweep, for people and for programs. The trace is closed. */
#ifndef CLGANTT_REPORT_SWEEP_REPORT_H
#define CLGANTT_REPORT_SWEEP_REPORT_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/analysis/figures/gain_curve.h"
#include "clgantt/chart/canvas.h"
#include "clgantt/report/text_report.h"

#include <jansson.h>

/*
 * What a sweep found: a row for each combination, and a curve for each run of rows that differ only
 * in the last swept setting. The text, the plot and the JSON are all made from this.
 */
struct sweep_row {
	const struct sweep_outcome *outcome;
	bool has_result;
	size_t result; /* its index in the analysis */
	/* Unknown without a result. The speed-up counts the gaps, as check's does. */
	double speedup, at_once, busy, occupancy, launches_per_second;
	int64_t kernel_ns;
	enum verdict verdict;
	const struct finding *finding; /* the one that leads, or NULL */
	bool loses, shortened, other_load;
	uint64_t dropped, invalid;
};

struct sweep_curve {
	unsigned first;          /* its first row */
	unsigned measured;       /* how many of its rows were */
	struct gain_curve gain;  /* counted from `first` */
	int loses, worst;        /* likewise: the first row with a loss, and the greatest loss */
	char name[PATH_SIZE];    /* the other swept settings; empty if there are none */
	char summary[PATH_SIZE]; /* one sentence */
};

struct sweep_table {
	const struct sweep *sweep;
	enum option_id ids[OPTION_COUNT], against; /* as from sweep_order, and the last of them */
	unsigned id_count, row_count, curve_count, curve_length;
	unsigned finished; /* the rows that were measured or refused */
	struct sweep_row *rows;
	struct sweep_curve *curves;
};

/* The trace is closed, and has a sweep. */
void sweep_table_make(struct sweep_table *table, const struct analysis *analysis);
void sweep_table_free(struct sweep_table *table);

/* One table and its plots; then the usual report of any segment that is no part of the sweep. */
void sweep_report_text(const struct analysis *analysis, const struct page *page);

/* A new reference, which is null if the trace has no sweep. */
json_t *sweep_report_json(const struct analysis *analysis);

/* A plot has no more curves than there are markers that can be told apart without colour. */
enum { PLOT_CURVES_MAX = 4 };

/* Draws some curves on one pair of axes, each with its summary. Returns the row after them. */
int sweep_plot_curves(struct area area, const struct sweep_table *table,
		      const struct sweep_curve *const *curves, unsigned count);

/* The same for one curve, as a bar for each value. */
int sweep_plot_bars(struct area area, const struct sweep_table *table,
		    const struct sweep_curve *curve);

#endif
