/*
 * Several measurements side by side: a row of figures for each, and their charts on one time scale
 * as far as there is room.
 */
#ifndef CLGANTT_UI_COMMON_COMPARISON_H
#define CLGANTT_UI_COMMON_COMPARISON_H

#include "clgantt/ui/common/view.h"

/* A result with the last of its commands. Zeroed, it is not taken. */
struct snapshot {
	bool taken;
	struct result result;
	struct history history;
};

/* Of the figures on the screen. */
void snapshot_take(struct snapshot *snapshot, const struct view_context *context);
void snapshot_clear(struct snapshot *snapshot);

enum { COMPARISON_ROWS_MAX = 8 };

struct comparison_row {
	const char *label;
	const struct snapshot *snapshot;
	char note[96]; /* what stands in place of its figures, or beside them */
	/* Then its speed-up is this one, over the first row's rate, and not that of its figures. */
	bool compares_rates;
	double speedup;
};

/* Returns the row after it. */
int comparison_draw(struct area area, const struct comparison_row *rows, int count,
		    const struct viewport *viewport);

#endif
