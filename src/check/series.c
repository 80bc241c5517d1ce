/* Statistics over the rounds of a measurement, and the verdict that their noise allows. */
#include "clgantt/check/series.h"

#include "clgantt/analysis/findings/diagnosis.h"

#include <math.h>
#include <stdlib.h>

/* A yes must still hold with the figures divided by this: shorter gaps alone give a small gain. */
#define MARGIN 1.1
/* The machine was quiet if so many rounds have no more spread than this. */
#define QUIET_ROUNDS 8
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

void series_limit_to_idle_cores(struct series *gains, const struct series *occupancy_alone,
				const struct series *occupancy_together)
{
	double most = series_at(occupancy_together, 1) / series_at(occupancy_alone, 1);

	if (isnan(most))
		return;
	for (unsigned round = 0; round < gains->count; round++)
		gains->values[round] = fmin(gains->values[round], fmax(most, 1));
}

/* Noise can only slow a round down, so the quickest rounds count most. */
enum answer_status series_decide(const struct series *alone_ns, const struct series *together_ns,
				 const struct series *at_once)
{
	struct series gains = series_ratio(alone_ns, together_ns);
	double best = series_at(alone_ns, 0) / series_at(together_ns, 0);
	/* Without a witness, the median round must agree, and the margin counts twice. */
	double second = at_once->count ? best : series_median(&gains);
	double margin = at_once->count ? MARGIN : MARGIN * MARGIN;
	enum verdict at_most = verdict_of_overlap(series_at(at_once, 1), fmax(best, second));
	enum verdict at_least =
		verdict_of_overlap(series_at(at_once, 0.75) / margin, fmin(best, second) / margin);
	bool quiet = gains.count >= QUIET_ROUNDS && series_spread(&gains) < QUIET_SPREAD;

	/* Overlap without gain is time-slicing, unless other programs took the cores. */
	if (at_most == VERDICT_SERIAL || (at_most == VERDICT_NO_GAIN && quiet))
		return ANSWER_NO;
	return at_least == VERDICT_CONCURRENT && gains.count ? ANSWER_YES : ANSWER_UNKNOWN;
}
