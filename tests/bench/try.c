/*
 * What more queues gain by hand, beside what `try` measures and what `watch` predicts. ROWS chooses
 * the rows whose names have one of its words in them, and RUNS is given to `try`; 0 leaves it out.
 */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RUNS = 2, REFERENCE_UNITS = 132 };

#define CALIBRATED "env $(cat calibration)"

/* What `try` is to measure. */
enum target { AS_THE_HAND, CHAIN_LOSS, LAUNCH_BOUND_LOSS, MOST_OF_THE_GAIN };

struct subject {
	char name[48];
	const char *environment;
	char program[64];    /* it takes `both`, or else the argument below */
	const char *uncured; /* NULL for the work that `both` has found */
	enum target target;
};

static long runs(void)
{
	const char *given = getenv("RUNS");

	return given ? strtol(given, NULL, 10) : DEFAULT_RUNS;
}

static bool meets(enum target target, double speedup, double hand)
{
	if (target == AS_THE_HAND)
		return fabs(speedup / hand - 1) <= 0.1;
	if (target == MOST_OF_THE_GAIN)
		return speedup >= fmin(1 + 0.75 * (hand - 1), hand);
	return speedup >= (target == CHAIN_LOSS ? 0.97 : 1 / 1.15);
}

/* `try` fails where results differ, which is worth a row too. */
static void measure_try(const struct subject *subject, const char *command, double hand)
{
	static const char *const targets[] = {[AS_THE_HAND] = "within 10%",
					      [CHAIN_LOSS] = "loses at most 3%",
					      [LAUNCH_BOUND_LOSS] = "loses at most 15%",
					      [MOST_OF_THE_GAIN] = "3/4 of the hand's gain"};
	const json_t *report = bench_run("%s clgantt try --json --runs %ld -- %s || test $? = 1",
					 subject->environment, runs(), command);
	const json_t *variant = bench_find(report, "variants", "mode", "multi-queue");
	const json_t *figure = json_object_get(variant, "speedup");
	const char *verdict = bench_text(report, "verdict");
	double speedup = json_number_value(figure);

	bench_judged_row(
		units_label("  try: %s", verdict).text,
		json_is_number(figure)
			? units_label("%.2f× = %+.1f%%", speedup, 100 * (speedup / hand - 1))
			: units_label("none"),
		units_label("%.2f×", hand), targets[subject->target],
		meets(subject->target, speedup, hand) && strcmp(verdict, "results-differ") != 0);
}

static void measure_watch(const struct subject *subject, const char *command, double hand)
{
	double loop_ns =
		bench_number(bench_run("%s clgantt watch --no-ui --json --report watch.json -- %s",
				       subject->environment, command),
			     "loop_ns", NULL);
	const json_t *report = bench_run("cat watch.json");
	const json_t *predicted = json_object_get(report, "predicted");
	const char *basis = bench_text(predicted, "saves_basis");
	const char *lead = bench_text(json_array_get(json_object_get(report, "findings"), 0), "id");
	struct label figure = units_label("  watch: %s", *lead ? lead : "no finding");
	double saves_ns = json_number_value(json_object_get(predicted, "saves_ns"));
	double speedup = loop_ns / fmax(loop_ns - saves_ns, 0);

	if (!*basis)
		bench_row(figure.text, units_label("no prediction"), units_label("%.2f×", hand),
			  bench_text(predicted, "why_not"));
	else if (strcmp(basis, "upper-bound") == 0)
		bench_judged_row(figure.text, units_label("at most %.2f×", speedup),
				 units_label("%.2f×", hand), "not exceeded", hand <= speedup);
	else
		bench_judged_row(
			figure.text,
			units_label("%.2f× = %+.1f%%", speedup, 100 * (speedup / hand - 1)),
			units_label("%.2f×", hand), "within 15%", fabs(speedup / hand - 1) <= 0.15);
}

static void measure(const struct subject *subject)
{
	if (!bench_is_chosen(subject->name))
		return;
	if (*subject->environment)
		bench_calibrate();

	const json_t *both = bench_run("%s %s both", subject->environment, subject->program);
	double uncured_ns = bench_number(both, "uncured_ns", NULL);
	double hand = uncured_ns / bench_number(both, "cured_ns", NULL);
	char command[128];

	TEXT_SET(command, "%s %s", subject->program,
		 subject->uncured ? subject->uncured
				  : units_label("%.0f", bench_number(both, "work", NULL)).text);
	printf("%s: `%s` takes %s\n", subject->name, command, units_time((int64_t)uncured_ns).text);
	if (runs() > 0)
		measure_try(subject, command, hand);
	measure_watch(subject, command, hand);
}

/* A row is named by its groups on 132 compute units. Sizes that a small device cannot tell apart
 * are measured once. */
static void measure_kind(const char *kind)
{
	static const unsigned sizes[] = {16, 66, 132, 264, 1056};
	unsigned measured = 0;

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		struct subject subject = {.environment = ""};
		unsigned groups = MAX(sizes[i] * bench_units / REFERENCE_UNITS, 1);

		TEXT_SET(subject.name, "%s-%u", kind, sizes[i]);
		TEXT_SET(subject.program, "chains %s %u", kind, groups);
		if (groups == measured || !bench_is_chosen(subject.name))
			continue;
		measure(&subject);
		measured = groups;
	}
}

void bench_try(void)
{
	static const char *const kinds[] = {"stream", "gather", "eight-fma", "one-fma", "local"};
	static const struct subject others[] = {
		{"products-128", "", "products 128", NULL, LAUNCH_BOUND_LOSS},
		{"products-512", "", "products 512", NULL, MOST_OF_THE_GAIN},
		{"true-chain", CALIBRATED, "pairs true-chain", "mistake", CHAIN_LOSS},
		{"equal-kernels", CALIBRATED, "pairs equal-kernels", "mistake"},
		{"unequal-kernels", CALIBRATED, "pairs unequal-kernels", "mistake"},
		{"fork-and-join", CALIBRATED, "pairs fork-and-join", "mistake"},
		{"full-device", CALIBRATED, "pairs full-device", "mistake"}};

	bench_row("speed-up from more queues", units_label("reported"), units_label("by hand"),
		  units_label("try --runs %ld", runs()).text);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		measure(&others[i]);
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		measure_kind(kinds[i]);
}
