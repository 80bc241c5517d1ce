/* What `watch` adds to a program, beside another tracer, and how right its estimates are. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WATCH "clgantt watch --no-ui --json --report watch.json"

enum { WAYS_MAX = 4 };

/* One way to run a program. Its rounds alternate with the bare program's. */
struct way {
	const char *figure, *target;
	const char *before,
		*after; /* the program's command line; with no `before`, it is left out */
	struct series rates, timed, overheads;
	char causes[96]; /* each that led in some round */
};

static bool is_watched(const struct way *way)
{
	return strncmp(way->before, WATCH, strlen(WATCH)) == 0;
}

static void run_once(struct way *way, const char *program)
{
	series_add(&way->rates, bench_rate(bench_run("%s %s %s", way->before, program,
						     way->after ? way->after : "")));
	if (!is_watched(way))
		return;

	const json_t *report = bench_run("cat watch.json");
	const char *cause = json_string_value(
		json_object_get(json_array_get(json_object_get(report, "findings"), 0), "id"));

	if (!json_is_true(json_object_get(report, "complete")))
		bench_fail("commands were lost in %s", program);
	series_add(&way->timed, bench_number(report, "timing", "timed_share"));
	series_add(&way->overheads, bench_number(report, "timing", "overhead"));
	cause = cause ? cause : "none";
	if (!strstr(way->causes, cause))
		text_list(way->causes, sizeof(way->causes), cause);
}

static struct label each_takes(const struct series *rates)
{
	return units_time((int64_t)(SECOND / series_median(rates)));
}

static void compare(const char *program, struct way ways[WAYS_MAX])
{
	struct series bare = {0};

	for (int i = 0; i < ROUNDS; i++) {
		series_add(&bare, bench_rate(bench_run("%s", program)));
		for (struct way *way = ways; way < ways + WAYS_MAX; way++)
			if (way->before)
				run_once(way, program);
	}
	for (const struct way *way = ways; way < ways + WAYS_MAX; way++) {
		struct series ratios = series_ratio(&bare, &way->rates);

		if (!way->before)
			continue;
		bench_row(way->figure,
			  units_label("%s = %.3f×", each_takes(&way->rates).text,
				      series_median(&ratios)),
			  each_takes(&bare), way->target);
		if (is_watched(way))
			printf("    it reports %s timed, an overhead of %s, and first: %s\n",
			       units_percent(series_median(&way->timed)).text,
			       units_percent(series_median(&way->overheads)).text, way->causes);
	}
}

static struct way peer(void)
{
	return (struct way){"  the peer", "", getenv("PEER"), "2>peer.txt"};
}

static struct label products(int size)
{
	return units_label("products %d %.0f", size,
			   bench_number(bench_run("products %d", size), "count", NULL));
}

/* A launch's true length is taken from the same kernels back to back, with no events. */
static void compare_shares(int64_t kernel_ns)
{
	unsigned rounds = bench_spin_rounds(kernel_ns);
	double length_ns = SECOND / bench_rate(bench_run("bare 1 %u 1024 0.2", rounds));

	for (int percent = 25; percent < 100; percent += 25) {
		char figure[64];

		bench_run(WATCH " bare paced %u %.0f 0.25", rounds, 100 * length_ns / percent);
		TEXT_SET(figure, "busy share, on %s kernels (%s back to back)",
			 units_time(kernel_ns).text, units_time(llround(length_ns)).text);

		const json_t *report = bench_run("cat watch.json");

		bench_row(
			figure,
			units_label(
				"%s, %s timed",
				units_percent(bench_number(report, "busy", NULL)).text,
				units_percent(bench_number(report, "timing", "timed_share")).text),
			units_label("%d%%", percent), "within 10 points");
	}
}

/* The bare loops call clFinish after 64 launches. */
void bench_watch(void)
{
	compare(products(128).text,
		(struct way[WAYS_MAX]){
			{"watch, on CLBlast products of 128", "at most 1.15× on a GPU", WATCH},
			{"  with --timing all",
			 "at most 1.6× on a GPU, and less than cliloader -cdt",
			 WATCH " --timing all"},
			peer()});
	compare(products(512).text, (struct way[WAYS_MAX]){{"watch, on CLBlast products of 512",
							    "at most 1.05× on a GPU", WATCH}});
	compare("bare 1 0 64 0.25",
		(struct way[WAYS_MAX]){{"watch, on empty kernels", "at most 1.3×", WATCH}, peer()});
	compare(units_label("bare 1 %u 64 0.25", bench_spin_rounds(100 * US)).text,
		(struct way[WAYS_MAX]){
			{"watch, on 100us kernels", "at most 1.036× on a GPU, all timed", WATCH},
			{"  a bare loop that only asks for profiled events", "", "", "events"},
			peer()});
	compare_shares(5 * US);
	compare_shares(20 * US);
	compare_shares(50 * US);
}
