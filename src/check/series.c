/* Statistics over the rounds of a measurement, and the rule for whether kernels overlap. */
#include "clgantt/check/series.h"

#include "clgantt/analysis/findings/diagnosis.h"

#include <math.h>
#include <stdlib.h>

/* Without a witness, a gain must be more than shorter gaps between kernels could explain. */
#define UNWITNESSED_GAIN_LEAST 1.3
#define UNWITNESSED_NO_GAIN_MOST 1.15
#define CLEAR_OVERLAP 1.2
#define QUIET_SPREAD 0.03

void series_add(struct series *series, double value)
{
	if (isfinite(value) && series->count < ROUNDS_MAX)
		series->values[series->count++] = value;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

double series_at(const struct series *series, double share)
{
	struct series sorted = *series;

	if (!sorted.count)
		return NAN;
	qsort(sorted.values, sorted.count, sizeof(double), compare);

	double place = share * (sorted.count - 1);
	double below = sorted.values[(size_t)floor(place)];

	return below + (place - floor(place)) * (sorted.values[(size_t)ceil(place)] - below);
}

double series_spread(const struct series *series)
{
	return (series_at(series, 0.75) - series_at(series, 0.25)) / 2 /
	       fabs(series_median(series));
}

struct series series_ratio(const struct series *above, const struct series *below)
{
	struct series ratios = {0};

	for (unsigned i = 0; i < MIN(above->count, below->count); i++)
		series_add(&ratios, above->values[i] / below->values[i]);
	return ratios;
}

double series_best_gain(struct comparison comparison)
{
	return series_at(comparison.alone_ns, 0) / series_at(comparison.together_ns, 0);
}

enum decision series_decide(struct comparison comparison)
{
	struct series gains = series_ratio(comparison.alone_ns, comparison.together_ns);
	double best = series_best_gain(comparison);

	if (!comparison.at_once->count) {
		if (best >= UNWITNESSED_GAIN_LEAST &&
		    series_median(&gains) >= UNWITNESSED_GAIN_LEAST)
			return DECISION_YES;
		return best < UNWITNESSED_NO_GAIN_MOST &&
				       series_median(&gains) < UNWITNESSED_NO_GAIN_MOST
			       ? DECISION_NO
			       : DECISION_UNKNOWN;
	}
	if (series_at(comparison.at_once, 1) < OVERLAP_LEAST)
		return DECISION_NO;
	if (series_at(comparison.at_once, 0.75) >= CLEAR_OVERLAP && best >= CLEAR_OVERLAP)
		return DECISION_YES;
	/* Overlap without gain is time-slicing, unless other programs took the cores. */
	return best < GAIN_LEAST && series_spread(&gains) < QUIET_SPREAD && gains.count >= 8
		       ? DECISION_NO
		       : DECISION_UNKNOWN;
}

const char *decision_name(enum decision decision)
{
	static const char *const names[] = {"unknown", "no", "yes"};

	return names[decision];
}
