/* Finds the points of a curve of speed-ups at which the gain ends or levels off. */
#include "clgantt/analysis/figures/gain_curve.h"

#include "clgantt/analysis/thresholds.h"

#include <math.h>

double gain_least(double best)
{
	return CLAMP(1 + (best - 1) * GAIN_LEFT_SHARE, GAIN_LEAST, GAIN_CLEAR);
}

/* None if the first point is already as good as the best, or if only the last one is. */
static int find_level(const double *speedups, int count, double best)
{
	int level = NO_POINT;
	bool rose = false;

	for (int i = 0; i < count; i++) {
		if (isnan(speedups[i]))
			continue;
		if (level != NO_POINT)
			return rose ? level : NO_POINT;
		if (speedups[i] * GAIN_LEAST >= best)
			level = i;
		else
			rose = true;
	}
	return NO_POINT;
}

struct gain_curve gain_curve_read(const double *speedups, int count)
{
	struct gain_curve curve = {NO_POINT, NO_POINT, NO_POINT, NO_POINT};
	double best = 1;

	for (int i = 0; i < count; i++) {
		if (isnan(speedups[i]))
			continue;

		bool gains = speedups[i] >= gain_least(best);

		if (!gains && curve.best != NO_POINT && curve.ends == NO_POINT)
			curve.ends = i;
		if (gains && curve.ends != NO_POINT && curve.returns == NO_POINT)
			curve.returns = i;
		if (gains && speedups[i] > best) {
			curve.best = i;
			best = speedups[i];
		}
	}
	if (curve.best != NO_POINT && curve.ends == NO_POINT)
		curve.levels = find_level(speedups, count, best);
	return curve;
}
