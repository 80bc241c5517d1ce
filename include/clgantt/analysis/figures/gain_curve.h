/* The shape of the speed-up against a rising setting: where it is best, and where the gain ends. */
#ifndef CLGANTT_ANALYSIS_GAIN_CURVE_H
#define CLGANTT_ANALYSIS_GAIN_CURVE_H

#include "clgantt/base/common.h"

enum { NO_POINT = -1 };

/* Each is the index of a point, or NO_POINT. */
struct gain_curve {
	int best;    /* none if no point gains */
	int ends;    /* the first without a gain, after one with */
	int returns; /* the first with a gain after that */
	int levels;  /* of a curve that rises and does not end: the first as good as the best */
};

/* The least speed-up that still counts as a gain, once `best` has been reached. */
double gain_least(double best);

/* A point that is NAN is passed over. */
struct gain_curve gain_curve_read(const double *speedups, int count);

#endif
