/*
 * A figure measured in several rounds, and what can be decided from such figures. A
 * zero-initialised series is empty.
 */
#ifndef CLGANTT_CHECK_SERIES_H
#define CLGANTT_CHECK_SERIES_H

#include "clgantt/base/common.h"

enum { ROUNDS_MAX = 32 };

struct series {
	unsigned count;
	double values[ROUNDS_MAX]; /* in the order of the rounds */
};

/* Ignores a value that is not finite. */
void series_add(struct series *series, double value);

/* The quantile: 0 gives the least value and 1 the greatest. NAN if the series is empty. */
double series_at(const struct series *series, double share);

static inline double series_median(const struct series *series)
{
	return series_at(series, 0.5);
}

/* Half the distance between the quartiles, as a share of the median. */
double series_spread(const struct series *series);

/* Divides one series by the other, round by round. */
struct series series_ratio(const struct series *above, const struct series *below);

/*
 * A CPU gains from overlap only by putting idle cores to work. Its cores' changing speed feigns
 * more, so this limits each gain to the rise from the best occupancy alone to the best together.
 * Without a witness there are no occupancies, and the gains stand.
 */
void series_limit_to_idle_cores(struct series *gains, const struct series *occupancy_alone,
				const struct series *occupancy_together);

/* Comparing series gives only the first three. */
enum answer_status { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES, ANSWER_MEASURED, ANSWER_ERROR };

/*
 * Whether work overlaps and is faster for it, from its times when run one kernel at a time and when
 * run concurrently. `at_once` is how many kernels the witness saw together; empty without one.
 */
enum answer_status series_decide(const struct series *alone_ns, const struct series *together_ns,
				 const struct series *at_once);

#endif
