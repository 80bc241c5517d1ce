/*
 * What `watch` predicts from a program with a mistake, beside the time of the cured program. Times
 * are those of the programs' loops, by their own clocks, since start-up would only hide an error.
 */
#include "bench.h"

#include <math.h>
#include <string.h>

enum { PAIR_ROUNDS = 3 };

struct watched {
	double loop_ns, saves_ns;
	bool is_bound;
	bool is_refused;     /* the report says why it predicts nothing */
	double replay_error; /* as a share of the loop */
};

/* Of one finding's cure, or of "all". Where no saving is predicted, the user expects none. */
static struct watched watch_pair(const char *name, const char *variant, const char *finding)
{
	double loop_ns = bench_number(
		bench_run("env $(cat calibration) clgantt watch --no-ui --json --report pair.json "
			  "--device-facts check.json pairs %s %s",
			  name, variant),
		"loop_ns", NULL);
	const json_t *report = bench_run("cat pair.json");
	const json_t *predicted = json_object_get(report, "predicted");
	const json_t *saver = strcmp(finding, "all") == 0
				      ? predicted
				      : bench_find(report, "findings", "id", finding);
	double replay_ns = json_number_value(json_object_get(predicted, "replay_ns"));

	return (struct watched){
		loop_ns, json_number_value(json_object_get(saver, "saves_ns")),
		strcmp(bench_text(saver, "saves_basis"), "upper-bound") == 0,
		*bench_text(predicted, "why_not") != '\0',
		replay_ns > 0 ? (replay_ns - bench_number(report, "time", "total_ns")) / loop_ns
			      : 0};
}

static struct label median_time(const struct series *series)
{
	return units_time((int64_t)series_median(series));
}

/* Returns the worst error of a replay with no change. */
static double measure_pair(const char *name, const char *finding)
{
	struct series before = {0};
	struct series predicted = {0};
	struct series after = {0};
	double worst = 0;
	unsigned bounds = 0;

	for (int i = 0; i < PAIR_ROUNDS; i++) {
		struct watched mistake = watch_pair(name, "mistake", finding);
		struct watched cured = watch_pair(name, "cured", finding);

		series_add(&before, mistake.loop_ns);
		if (!mistake.is_refused)
			series_add(&predicted, mistake.loop_ns - mistake.saves_ns);
		series_add(&after, cured.loop_ns);
		bounds += mistake.is_bound;
		worst = fmax(worst, fmax(fabs(mistake.replay_error), fabs(cured.replay_error)));
	}

	bool is_bound = 2 * bounds > predicted.count;
	double error = series_median(&predicted) / series_median(&after) - 1;
	char figure[96];

	TEXT_SET(figure, "%s, %s; replay %.1f%%", name, median_time(&before).text, 100 * worst);
	if (!predicted.count)
		bench_row(figure, units_label("no prediction"), median_time(&after), "");
	else
		bench_judged_row(figure,
				 units_label("%s%s = %+.1f%%", is_bound ? "≥ " : "",
					     median_time(&predicted).text, 100 * error),
				 median_time(&after),
				 is_bound ? "a bound: no faster" : "within 15%",
				 is_bound ? error <= 0 : fabs(error) <= 0.15);
	return worst;
}

static double plain_loop_ns(const char *name, const char *variant)
{
	return bench_number(bench_run("env $(cat calibration) pairs %s %s", name, variant),
			    "loop_ns", NULL);
}

/* The mistaken program of each of these pairs runs the cured one's kernels one by one. */
void bench_verify(void)
{
	static const char *const names[] = {"equal-kernels", "unequal-kernels", "wait-lists",
					    "batch-jobs", "full-device"};

	bench_calibrate();
	bench_row("speed-up by watch --verify; verdicts", units_label("reported"),
		  units_label("wall clock"), units_label("of %d rounds", PAIR_ROUNDS).text);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct series reported = {0};
		struct series wall = {0};
		int concurrent = 0;
		char figure[96];

		for (int round = 0; round < PAIR_ROUNDS; round++) {
			series_add(&wall, plain_loop_ns(names[i], "mistake") /
						  plain_loop_ns(names[i], "cured"));

			const json_t *report =
				bench_run("env $(cat calibration) clgantt watch --no-ui --json "
					  "--verify pairs %s cured 2>&1 >/dev/null",
					  names[i]);

			series_add(&reported, bench_number(report, "speedup", "value"));
			concurrent += strcmp(json_string_value(json_object_get(report, "verdict")),
					     "concurrent") == 0;
		}
		TEXT_SET(figure, "%s; %d concurrent", names[i], concurrent);
		bench_row(figure,
			  units_label("%s = %+.1f%%", units_factor(series_median(&reported)).text,
				      100 * (series_median(&reported) / series_median(&wall) - 1)),
			  units_factor(series_median(&wall)), "within 15%");
	}
}

void bench_predictions(void)
{
	double worst = 0;

	bench_calibrate();
	bench_run("clgantt check -d $DEVICE --json | tee check.json");

	json_t *pairs = json_deep_copy(bench_run("pairs"));

	/* These runs fill the driver's cache, so that no measured one compiles. */
	watch_pair("equal-kernels", "cured", "all");
	watch_pair("full-device", "cured", "all");
	bench_row("pair, its time uncured; worst unchanged replay", units_label("predicted"),
		  units_label("cured"), units_label("of %d rounds", PAIR_ROUNDS).text);
	for (void *each = json_object_iter(pairs); each; each = json_object_iter_next(pairs, each))
		worst = fmax(worst, measure_pair(json_object_iter_key(each),
						 json_string_value(json_object_iter_value(each))));
	bench_row("replay with no change, worst error of all runs",
		  units_label("%.1f%%", 100 * worst), units_label("-"), "within 5%");
	json_decref(pairs);
}
