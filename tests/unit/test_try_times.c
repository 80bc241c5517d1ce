/* The times of `try`: the stopwatch, and what it concludes from noisy runs. */
#include "../support/test.h"
#include "clgantt/analysis/speedup.h"
#include "clgantt/try/program_run.h"
#include "clgantt/watch/layer/stopwatch.h"

enum { TRIALS = 4000 };

struct noise {
	double before, after; /* the deviation of each side's logarithms */
	double held_up;       /* the share of runs that take up to three times as long */
	double drift;         /* for each round */
};

static double uniform(uint64_t *seed)
{
	return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static int64_t noisy_ns(uint64_t *seed, double time_ns, double deviation, double held_up)
{
	double radius = sqrt(-2 * log(uniform(seed)));
	double normal = radius * cos(2 * M_PI * uniform(seed));
	double delay = uniform(seed) < held_up ? 1 + 2 * uniform(seed) : 1;

	return (int64_t)(time_ns * exp(deviation * normal) * delay);
}

struct shares {
	double of[TRIAL_RESULTS_DIFFER], covered;
};

static struct shares simulate(struct noise noise, unsigned rounds, double speedup)
{
	static struct run_times before;
	static struct run_times after;
	struct shares shares = {{0}};
	uint64_t seed = rounds;

	before.count = after.count = rounds;
	for (int trial = 0; trial < TRIALS; trial++) {
		for (unsigned i = 0; i < rounds; i++) {
			double time_ns = 3e8 * (1 + noise.drift * i);

			before.each_ns[i] = noisy_ns(&seed, time_ns, noise.before, noise.held_up);
			after.each_ns[i] =
				noisy_ns(&seed, time_ns / speedup, noise.after, noise.held_up);
		}

		struct speedup found = speedup_measure(&before, &after);

		shares.of[speedup_judge(found)] += 1.0 / TRIALS;
		shares.covered += (found.low <= speedup && speedup <= found.high) / (double)TRIALS;
	}
	return shares;
}

static void noise_is_seldom_taken_for_a_gain_or_a_loss(void **state)
{
	static const struct noise noises[] = {{0.005, 0.005},    {0.03, 0.03},
					      {0.2, 0.2},        {0.02, 0.1},
					      {0.03, 0.03, 0.2}, {0.03, 0.03, 0, 0.02}};
	static const unsigned rounds[] = {2, 3, 4, 5, 7, 10, 20};
	size_t cases = COUNT_OF(noises) * COUNT_OF(rounds);
	double mean = 0;

	for (size_t i = 0; i < cases; i++) {
		struct shares shares =
			simulate(noises[i % COUNT_OF(noises)], rounds[i / COUNT_OF(noises)], 1);
		double claimed = shares.of[TRIAL_FASTER] + shares.of[TRIAL_SLOWER];

		assert_about(claimed, 0, 0.025);
		assert_about(shares.covered, 1, 0.03);
		mean += claimed / (double)cases;
	}
	assert_about(mean, 0, 0.01);
}

static void a_real_change_is_found(void **state)
{
	assert_about(simulate((struct noise){0.05, 0.05}, 3, 2).of[TRIAL_FASTER], 1, 0.02);
	assert_about(simulate((struct noise){0.03, 0.03}, 7, 1.15).of[TRIAL_FASTER], 1, 0.02);
	assert_about(simulate((struct noise){0.005, 0.005}, 7, 0.95).of[TRIAL_SLOWER], 1, 0.02);
	assert_about(simulate((struct noise){0.03, 0.03, 0.05}, 7, 1.5).of[TRIAL_FASTER], 1, 0.08);
}

static void no_gain_is_said_only_where_one_is_ruled_out(void **state)
{
	assert_about(simulate((struct noise){0.01, 0.01}, 7, 1).of[TRIAL_NO_GAIN], 1, 0.01);
	assert_about(simulate((struct noise){0.001, 0.001}, 7, 0.98).of[TRIAL_NO_GAIN], 1, 0.01);
	assert_about(simulate((struct noise){0.2, 0.2}, 5, 1.15).of[TRIAL_NO_GAIN], 0, 0.01);
	assert_near(simulate((struct noise){0.01, 0.01}, 1, 2).of[TRIAL_UNKNOWN], 1);
}

/* Both sides have a deviation of ln 2, so t has 4 degrees of freedom, and is 4.604. */
static void a_worked_interval(void **state)
{
	static const struct run_times before = {3, {400, 800, 1600}};
	static const struct run_times after = {3, {400, 100, 200}};
	static const struct run_times held_up = {5, {100, 9000, 100, 1, 100}};
	struct speedup speedup = speedup_measure(&before, &after);

	assert_near(speedup.value, 4);
	assert_about(speedup.high, 4 * pow(2, 4.604 * sqrt(2.0 / 3)), 0.01);
	assert_near(speedup.low * speedup.high, 16);
	assert_int_equal(run_times_typical(&held_up), 100);
	assert_near(speedup_measure(&held_up, &held_up).low, 1);
}

/* Each step is a letter and its time: K and T enqueue, W waits, B builds. Lower case is queue 2. */
static int64_t working_time_of(const char *steps)
{
	struct stopwatch watch = {{0}};

	for (char *end = NULL; *steps; steps = end + (*end == ' ')) {
		int64_t now_ns = strtol(steps + 1, &end, 10);
		uint32_t queue = *steps >= 'a' ? 2 : 1;

		if (strchr("KkTt", *steps))
			stopwatch_enqueue(&watch, queue,
					  strchr("Kk", *steps) ? COMMAND_KERNEL : COMMAND_TRANSFER,
					  now_ns);
		if (*steps == 'B')
			stopwatch_begin_build(&watch, now_ns);
		if (strchr("Ww", *steps)) {
			stopwatch_await_queue(&watch, queue);
			stopwatch_end_wait(&watch, now_ns);
		}
	}
	return watch.reading.length_ns;
}

static void the_working_time_leaves_out_set_up(void **state)
{
	static const struct {
		const char *steps;
		int64_t length_ns;
	} cases[] = {
		{"B1 T100 W110 K500 K501 W600", 100},
		{"K500 W600 T900 W950", 100},
		{"K10 W20 B100 K500 W600", 110},
		{"K10 B20 K500 W600", 110},
		{"K10 B20 W600", 590},
		{"K10 W20 T200 W210 T400 W410 K500 W600", 110},
		/* The host's time in a loop is part of the work. */
		{"K10 W20 K50 W60 K90 W100 K130 W140", 130},
		{"K1 W2 K1010 W1020 K1050 W1060 K1090 W1100 K1130 W1140", 161},
		/* Queue 2 may be running all the while. */
		{"k10 K11 W20 K500 W510 w600", 590},
		{"T10 T11 W110", 100},
		{"T10 W20 K500", 0},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (working_time_of(cases[i].steps) != cases[i].length_ns)
			fail_msg("%s gives %d", cases[i].steps,
				 (int)working_time_of(cases[i].steps));
}

static void processes_count_once_where_they_work_side_by_side(void **state)
{
	const struct working_time each[] = {{500, 600, 80}, {0}, {100, 200, 100}, {150, 300, 150}};

	assert_int_equal(working_time_combine(each, COUNT_OF(each)), 280);
}

TEST_MAIN(TEST(noise_is_seldom_taken_for_a_gain_or_a_loss), TEST(a_real_change_is_found),
	  TEST(no_gain_is_said_only_where_one_is_ruled_out), TEST(a_worked_interval),
	  TEST(the_working_time_leaves_out_set_up),
	  TEST(processes_count_once_where_they_work_side_by_side))
