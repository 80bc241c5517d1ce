/* How much faster one set of runs is than another, and whether noise could explain that. */
#ifndef CLGANTT_ANALYSIS_SPEEDUP_H
#define CLGANTT_ANALYSIS_SPEEDUP_H

#include "clgantt/base/units.h"

enum { ROUNDS_MAX = 1000 };

/* A smaller change is no gain and no loss, however sure it is. */
#define CHANGE_LEAST 1.03
/* There is no gain only if the interval rules out one of this size. */
#define GAIN_RULED_OUT 1.1

struct run_times {
	unsigned count;
	int64_t each_ns[ROUNDS_MAX];
};

/* With its 99% confidence interval, which takes two runs a side. What is unknown is NAN. */
struct speedup {
	double value, low, high;
};

enum trial_verdict {
	TRIAL_UNKNOWN,
	TRIAL_FASTER,
	TRIAL_NO_GAIN,
	TRIAL_SLOWER,
	TRIAL_RESULTS_DIFFER
};

/* The geometric mean, without the fastest and the slowest fifth; NO_TIME without runs. */
int64_t run_times_typical(const struct run_times *times);
struct speedup speedup_measure(const struct run_times *before, const struct run_times *after);
/* Such as "1.82 to 2.04". */
struct label speedup_interval(struct speedup speedup);
enum trial_verdict speedup_judge(struct speedup speedup);

#endif
