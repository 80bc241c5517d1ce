/*
 * Finds the outermost loop in a sequence of symbols.
 *
 * A loop has an *anchor*: a symbol, or a short run of them, that comes once in each iteration. So
 * each run that recurs is tried as one, and holds if the stretches between its occurrences are
 * alike. They need not be equal, since an inner loop may run until it converges.
 */
#ifndef CLGANTT_ANALYSIS_PERIOD_H
#define CLGANTT_ANALYSIS_PERIOD_H

#include "clgantt/base/common.h"

enum { ITERATIONS_LEAST = 4, ANCHOR_WIDTH_MAX = 64 };

/* A loop holds at least this share of the weight. Less is one phase among several. */
#define LOOP_SHARE_LEAST (2.0 / 3)

struct sequence {
	size_t count;
	const uint32_t *symbols;
	const double *weight_before; /* the sum up to each symbol; it has count + 1 entries */
};

struct period {
	size_t width;
	uint32_t anchor[ANCHOR_WIDTH_MAX];
	/* An iteration has so many symbols before its anchor, and so many from there on. */
	size_t before, after;
	size_t length;      /* of the last iteration but one */
	size_t first, last; /* the places of the loop's first anchor and its last */
};

/* False if no loop holds enough of the weight. */
bool period_find(const struct sequence *sequence, struct period *period);

/*
 * Gives the places at which iterations begin, and that at which the last one ends, and returns
 * their number. It takes the anchors from `first` to `last`. `bounds` has room for count + 3.
 */
size_t period_cut(const struct sequence *sequence, const struct period *period, size_t *bounds);

#endif
