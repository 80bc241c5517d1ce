/*
 * The report for people: a Gantt chart, the figures, the verdict and the findings of each segment.
 */
#ifndef CLGANTT_REPORT_TEXT_H
#define CLGANTT_REPORT_TEXT_H

#include "clgantt/analysis/archive.h"
#include "clgantt/config/theme.h"

struct page {
	FILE *stream;
	int width;
	bool ascii;
	const struct theme *theme; /* NULL for no colour */
};

/* The sessions keep totals, and are closed. */
void report_text(const struct archive *archive, const struct page *page);

#endif
