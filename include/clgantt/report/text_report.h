/* The report for people: each segment's Gantt chart, figures, verdict and findings. */
#ifndef CLGANTT_REPORT_TEXT_REPORT_H
#define CLGANTT_REPORT_TEXT_REPORT_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/analysis/figures/figures.h"
#include "clgantt/chart/canvas.h"
#include "clgantt/chart/scale.h"
#include "clgantt/config/theme.h"
#include "clgantt/trace/history.h"
#include "clgantt/trace/trace.h"

#include <jansson.h>

struct page {
	FILE *stream;
	int width;
	bool ascii;
	const struct theme *theme; /* NULL for no colour */
};

/* The trace is closed. The short report has about 40 lines; the other has everything. */
void report_short(const struct analysis *analysis, const struct page *page);
void report_text(const struct analysis *analysis, const struct page *page);
/* Of the results from `first` up to `end`. */
void report_text_part(const struct analysis *analysis, size_t first, size_t end,
		      const struct page *page);

/* Parts of both. Each draws from row `y` on, and returns the row after it. */
int report_text_heading(struct area area, int y, const struct result *result);
int report_text_figure(struct area area, int y, const char *name, const char *value,
		       const char *detail);
/* What was checked, how the program ended, and what the figures leave out. */
int report_text_notes(struct area area, int y, const struct result *result);

/* How a segment's chart is laid out. */
struct text_chart {
	struct scale scale;
	int64_t origin_ns;       /* of its ruler */
	int left;                /* the width of its labels */
	const uint16_t *colours; /* as in struct gantt */
};

/* Wider where a queue's kind has to stand beside its name. */
int report_text_label_width(const struct segment_range *range);
/* Draws it from row `y` on, and a blank row under it. Returns the row after that. */
int report_text_chart(struct area area, int y, const struct result *result,
		      const struct text_chart *chart);

/* Says how a file was read: its format, its unit, and what was skipped. Returns the next row. */
int reading_report_draw(struct area area, int y, const struct file_reading *reading);
json_t *reading_report_json(const struct file_reading *reading);

#endif
