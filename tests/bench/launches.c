/* How little the monitor disturbs the device, against loops that do only the work. */
#include "../programs/plain.h"
#include "bench.h"
#include "clgantt/config/config_file.h"

#include <math.h>
#include <stdlib.h>

enum { GATHERING_ROUNDS = 3 };

static double rate_on_screen(const char *flags)
{
	struct console *console = console_open("-d $DEVICE -x storm %s", flags);
	double sum = 0;

	console_ask(console, "", "LIVE");
	console_pass(console, 500 * MS);
	for (int i = 0; i < 3; i++) {
		console_pass(console, 500 * MS);
		sum += console_rate(console);
	}
	console_close(console);
	return sum / 3;
}

static void rate_row(const char *figure, const struct series *own, const struct series *bare,
		     const char *target)
{
	struct series ratios = series_ratio(own, bare);

	bench_row(figure,
		  units_label("%s = %s", units_rate(series_median(own)).text,
			      units_factor(series_median(&ratios)).text),
		  units_rate(series_median(bare)), target);
}

/* On one in-order queue, so that no other kernel can fill a gap. */
static void measure_idling(void)
{
	unsigned rounds = bench_spin_rounds(MS);
	struct series own = {0};
	struct series bare = {0};

	for (int i = 0; i < ROUNDS; i++) {
		struct console *console =
			console_open("-d $DEVICE -x alu -m in-order --kernel-time 1ms --witness "
				     "off --record idle.csv");

		console_ask(console, "", "LIVE");
		console_pass(console, SECOND);
		console_close(console);
		series_add(&own, 1 - bench_number(bench_run("clgantt report --json idle.csv"),
						  "busy", NULL));
		series_add(&bare, 1 - bench_number(bench_run("bare 1 %u 1000 0.1 stamps", rounds),
						   "busy", NULL));
	}
	bench_row("device idle, on 1ms kernels", units_label("%.2f%%", 100 * series_median(&own)),
		  units_label("%.2f%%", 100 * series_median(&bare)), "under 1% more");
}

/* The arguments with which `bare` launches what the storm does, as a short run of it reports. */
static struct label storm_shape(void)
{
	const json_t *run = bench_run("clgantt run --json -d $DEVICE -x storm --launches 1");

	return units_label(
		"%.0f %.0f %.0f %.0f", bench_number(run, "settings", "queues"),
		bench_number(run, "settings", "depth"), bench_number(run, "settings", "flush"),
		bench_number(json_array_get(json_object_get(run, "steps"), 0), "local_size", NULL));
}

void bench_storm(void)
{
	struct label shape = storm_shape();
	struct series bare = {0};
	struct series unwitnessed = {0};
	struct series witnessed = {0};
	FILE *source = fopen("empty.cl", "w");

	if (!source)
		bench_fail("cannot write a kernel");
	fputs(config_file_embedded("kernels/frame.cl"), source);
	fputs(config_file_embedded("kernels/empty.cl"), source);
	fclose(source);
	for (int i = 0; i < ROUNDS; i++) {
		series_add(&bare, bench_rate(bench_run("bare storm %s 1 <empty.cl", shape.text)));
		series_add(&unwitnessed, rate_on_screen("--witness off"));
		series_add(&witnessed, rate_on_screen(""));
	}
	rate_row("the storm on screen, against the same bare loop", &witnessed, &bare,
		 "at least 0.9× on a GPU");
	rate_row("  witness off", &unwitnessed, &bare, "at least 0.9× on a GPU");
}

static void measure_against_quickest(void)
{
	static const char *const shapes[] = {"1 0 64", "1 0 1024", "4 0 128", "4 0 1024"};
	struct series stamped = {0};
	struct series single = {0};
	struct series witnessed = {0};
	struct series unseen = {0};
	const char *best = shapes[0];
	double best_rate = 0;

	/* The baseline is the quickest of these shapes of loop. */
	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		double rate = bench_rate(bench_run("bare %s 0.7 stamps", shapes[i]));

		best = rate > best_rate ? shapes[i] : best;
		best_rate = fmax(best_rate, rate);
	}
	for (int i = 0; i < ROUNDS; i++) {
		series_add(&stamped, bench_rate(bench_run("bare %s 1 stamps", best)));
		series_add(&unseen, bench_rate(bench_run("bare %s 0.5", best)));
		series_add(&single, rate_on_screen("--witness off -q 1 --depth 256 --flush 64"));
		series_add(&witnessed, rate_on_screen("--profiling off"));
	}
	rate_row("on one queue, against the quickest bare loop", &single, &stamped,
		 "at least 0.9×");
	rate_row("empty kernels on screen, profiling off", &witnessed, &stamped,
		 "at least 3× on NVIDIA");
	rate_row("  a bare loop with no events", &unseen, &stamped, "");
}

void bench_launches(void)
{
	measure_against_quickest();
	measure_idling();
}

/* Cores that are shared with others slow unlike kernels unequally, so this is the baseline's. */
static void write_spin_mix(unsigned rounds)
{
	FILE *source = fopen("spin.cl", "w");
	FILE *mix = fopen("spin.ini", "w");

	if (!source || !mix)
		bench_fail("cannot write a mix");
	fputs(PLAIN_SOURCE, source);
	fprintf(mix, "[spin]\nfile = spin.cl\nlocal-size = %d\narg = buffer 8B\narg = uint %u\n",
		PLAIN_GROUP_SIZE, rounds);
	fclose(source);
	fclose(mix);
}

static void compare_gathering(unsigned groups)
{
	struct series own = {0};
	struct series bare = {0};
	bool loses = false;
	char figure[64];

	for (int i = 0; i < GATHERING_ROUNDS; i++) {
		const json_t *answer = bench_run("chains gather %u both", groups);

		series_add(&bare, bench_number(answer, "uncured_ns", NULL) /
					  bench_number(answer, "cured_ns", NULL));
		answer = bench_run(
			"clgantt run -d $DEVICE --json -x gather.ini -g %u -l 256 --seconds 1",
			groups);
		series_add(&own, bench_number(answer, "speedup", "wall"));
		loses = json_is_true(json_object_get(answer, "loss"));
	}

	double error = series_median(&own) / series_median(&bare) - 1;

	TEXT_SET(figure, "the cache kernel, 4 queues, %u groups%s", groups, loses ? ": loss" : "");
	bench_judged_row(
		figure,
		units_label("%s = %+.1f%%", units_factor(series_median(&own)).text, 100 * error),
		units_factor(series_median(&bare)), "within 10%", fabs(error) <= 0.1);
}

/* With tables as large as those of `chains`, whatever the device's cache. */
static void measure_gathering(void)
{
	FILE *mix = fopen("gather.ini", "w");

	if (!mix)
		bench_fail("cannot write a mix");
	fputs("[cache]\nsize = 128MiB\n", mix);
	fclose(mix);
	compare_gathering(MAX(bench_units / 2, 1));
	compare_gathering(2 * bench_units);
}

static void measure_arithmetic(void)
{
	static const char run[] = "clgantt run -d $DEVICE --json -q 8 --seconds 0.7";
	unsigned rounds = bench_spin_rounds(5 * MS);
	struct series own = {0};
	struct series bare = {0};
	struct series same = {0};
	struct series costs = {0};

	write_spin_mix(rounds);
	for (int i = 0; i < ROUNDS; i++) {
		double alone = bench_rate(bench_run("bare 1 %u 128 0.1", rounds));

		series_add(&bare, bench_rate(bench_run("bare 8 %u 256 0.5", rounds)) / alone);
		series_add(&own, bench_number(bench_run("%s -x alu", run), "speedup", "wall"));
		series_add(&same,
			   bench_number(bench_run("%s -x spin.ini", run), "speedup", "wall"));
	}
	bench_row("wall speed-up of 8 queues", units_factor(series_median(&own)),
		  units_factor(series_median(&bare)), "within 10%");
	bench_row("  with the baseline's own kernel", units_factor(series_median(&same)),
		  units_factor(series_median(&bare)), "within 10%");
	for (int i = 0; i < 5 * ROUNDS; i++)
		series_add(&costs, bench_witness_cost());
	bench_row("the witness's cost, on 1ms kernels",
		  units_label("%+.2f%%", 100 * series_median(&costs)), units_label("-"),
		  "at most 2%");
}

void bench_truth(void)
{
	if (bench_is_chosen("arithmetic"))
		measure_arithmetic();
	if (bench_is_chosen("cache"))
		measure_gathering();
}
