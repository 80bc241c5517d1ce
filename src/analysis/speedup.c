/*
 * Yuen's test on the logarithms of the times. It compares trimmed means, so that a run which
 * something else held up does not decide, and it lets the two sides be unequally noisy.
 */
#include "clgantt/analysis/speedup.h"

#include <math.h>
#include <stdlib.h>

enum { TRIMMED_PARTS = 5, WIDEST_SHOWN = 10 };

struct trimmed {
	double mean, variance; /* the latter is the mean's */
	double freedom;
};

static int compare_reals(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The variance comes from all runs, with the trimmed ones moved in to the nearest that is kept. */
static struct trimmed trim(const struct run_times *times)
{
	unsigned count = times->count;
	unsigned cut = count / TRIMMED_PARTS;
	double kept = count - 2 * cut;
	double logs[ROUNDS_MAX];
	double kept_sum = 0;
	double squares = 0;

	if (!count)
		return (struct trimmed){NAN, NAN, NAN};
	for (unsigned i = 0; i < count; i++)
		logs[i] = log((double)MAX(times->each_ns[i], 1));
	qsort(logs, count, sizeof(*logs), compare_reals);
	for (unsigned i = cut; i < count - cut; i++)
		kept_sum += logs[i];

	double centre = (kept_sum + cut * (logs[cut] + logs[count - 1 - cut])) / count;

	for (unsigned i = 0; i < count; i++)
		squares += pow(logs[CLAMP(i, cut, count - 1 - cut)] - centre, 2);
	return (struct trimmed){kept_sum / kept,
				kept > 1 ? squares / (kept * (kept - 1)) : (double)NAN, kept - 1};
}

/* Student's t for 99%, both sides. Between rows, its logarithm is nearly linear in 1 / freedom. */
static double quantile(double freedom)
{
	static const struct {
		double freedom, value;
	} rows[] = {{1, 63.657}, {2, 9.925},  {3, 5.841},  {4, 4.604},
		    {6, 3.707},  {10, 3.169}, {20, 2.845}, {INFINITY, 2.576}};
	size_t at = 1;

	while (at + 1 < COUNT_OF(rows) && rows[at].freedom < freedom)
		at++;

	double share = (1 / freedom - 1 / rows[at].freedom) /
		       (1 / rows[at - 1].freedom - 1 / rows[at].freedom);

	return rows[at].value * pow(rows[at - 1].value / rows[at].value, share);
}

int64_t run_times_typical(const struct run_times *times)
{
	return times->count ? llround(exp(trim(times).mean)) : NO_TIME;
}

struct speedup speedup_measure(const struct run_times *before, const struct run_times *after)
{
	struct trimmed a = trim(before);
	struct trimmed b = trim(after);
	double variance = a.variance + b.variance;
	double freedom = pow(variance, 2) /
			 (pow(a.variance, 2) / a.freedom + pow(b.variance, 2) / b.freedom);
	double margin = variance > 0 ? quantile(freedom) * sqrt(variance) : variance;
	double change = a.mean - b.mean;

	return (struct speedup){exp(change), exp(change - margin), exp(change + margin)};
}

struct label speedup_interval(struct speedup speedup)
{
	if (isnan(speedup.low))
		return units_label("-");
	if (speedup.high >= WIDEST_SHOWN * speedup.value)
		return units_label("very wide");
	return units_label("%s to %s", units_real(speedup.low).text, units_real(speedup.high).text);
}

enum trial_verdict speedup_judge(struct speedup speedup)
{
	if (speedup.low > 1 && speedup.value >= CHANGE_LEAST)
		return TRIAL_FASTER;
	if (speedup.high < 1 && speedup.value <= 1 / CHANGE_LEAST)
		return TRIAL_SLOWER;
	return speedup.high < GAIN_RULED_OUT ? TRIAL_NO_GAIN : TRIAL_UNKNOWN;
}
