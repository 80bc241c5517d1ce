/* The bar that divides a run into where its time went, for the report and the screen. */
#ifndef CLGANTT_REPORT_TIME_BAR_H
#define CLGANTT_REPORT_TIME_BAR_H

#include "clgantt/analysis/figures/time_division.h"
#include "clgantt/chart/canvas.h"

/* The parts as users see them. Each is one or two of the analysis's. */
struct time_label {
	const char *key;  /* in JSON */
	const char *name; /* beside the bar */
	const char *meaning;
	wchar_t letter;
	enum role role;
	const char *fill; /* in SVG */
	enum time_part parts[2];
};

enum { TIME_LABEL_COUNT = 11 };

extern const struct time_label time_labels[TIME_LABEL_COUNT];

int64_t time_label_ns(const struct time_label *label, const struct run_time *time);

/* Only the bar, as wide as the area. */
void time_bar_draw_bare(struct area area, const struct run_time *time);
/* The bar across a row, and under it every part with its time. Returns the row after them. */
int time_bar_draw(struct area area, int y, const struct run_time *time);
/*
 * The same with a title, for a time of which `time` may divide only a sample. It gives shares
 * alone, and only those from 1% up.
 */
int time_bar_draw_short(struct area area, int y, const char *title, const struct run_time *time,
			int64_t total_ns);
/* Each part with its time and its meaning, which is cut unless it `wraps`. Returns the rows. */
int time_bar_draw_parts(struct area area, const struct run_time *time, bool wraps);
/* In one row: the bar, and as many of the largest parts as fit. */
void time_bar_draw_brief(struct area area, const struct run_time *time);

#endif
