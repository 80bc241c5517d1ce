/* The report for people: a Gantt chart, the figures, the verdict and the findings of each segment.
 */
#ifndef CLGANTT_REPORT_TEXT_H
#define CLGANTT_REPORT_TEXT_H

#include "clgantt/analysis/session.h"
#include "clgantt/config/theme.h"

struct page {
	FILE *stream;
	int width;
	bool ascii;
	const struct theme *theme; /* NULL for no colour */
};

/* The session keeps totals, and is closed. */
void report_text(const struct session *session, const struct page *page);

#endif
