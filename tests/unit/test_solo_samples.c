/* A launch's time alone, as it is estimated from the launches that `--verify` ran alone. */
#include "../support/test.h"
#include "clgantt/watch/solo_samples.h"

enum { UNITS = 4, FILLING = 8 * UNITS, SMALL = 1 };

static struct solo_samples samples;

/* Returns its time alone. Each launch begins when the one before has ended. */
static int64_t launch(uint32_t groups, int64_t length_ns, unsigned flags)
{
	static const struct device_facts device = {.compute_units = UNITS, .cpu = true};
	static int64_t now_ns;
	struct command kernel = command_blank();

	kernel.kind = COMMAND_KERNEL;
	kernel.groups = groups;
	kernel.flags |= flags;
	kernel.start_ns = now_ns;
	kernel.end_ns = now_ns += length_ns;
	solo_samples_add(&samples, &device, &kernel, 1);
	return kernel.solo_ns;
}

static void take_samples(uint32_t groups)
{
	assert_int_equal(launch(groups, 1500, COMMAND_RUNS_ALONE), 1500);
	assert_int_equal(launch(groups, 1000, COMMAND_RUNS_ALONE), 1000);
}

static void a_slightly_quicker_launch_sets_a_filling_kernels_time(void **state)
{
	take_samples(FILLING);
	assert_int_equal(launch(FILLING, 2000, 0), 1000);
	assert_int_equal(launch(FILLING, 800, 0), 800);
	assert_int_equal(launch(FILLING, 2000, 0), 800);
	solo_samples_clear(&samples);
}

static void a_far_quicker_launch_makes_it_unknown_until_a_sample_agrees(void **state)
{
	take_samples(FILLING);
	assert_int_equal(launch(FILLING, 799, 0), NO_TIME);
	assert_int_equal(launch(FILLING, 2000, 0), NO_TIME);
	launch(FILLING, 850, COMMAND_RUNS_ALONE);
	assert_int_equal(launch(FILLING, 2000, 0), 799);
	solo_samples_clear(&samples);
}

static void a_launch_that_was_cut_short_is_no_quicker_launch(void **state)
{
	take_samples(FILLING);
	assert_int_equal(launch(FILLING, 100, COMMAND_CUT_RUN), 100);
	assert_int_equal(launch(FILLING, 2000, 0), 1000);
	solo_samples_clear(&samples);
}

static void a_small_kernel_keeps_the_time_of_its_samples(void **state)
{
	take_samples(SMALL);
	assert_int_equal(launch(SMALL, 100, 0), 100);
	assert_int_equal(launch(SMALL, 2000, 0), 1000);
	assert_int_equal(launch(SMALL, 6000, 0), NO_TIME);
	solo_samples_clear(&samples);
}

TEST_MAIN(TEST(a_slightly_quicker_launch_sets_a_filling_kernels_time),
	  TEST(a_far_quicker_launch_makes_it_unknown_until_a_sample_agrees),
	  TEST(a_small_kernel_keeps_the_time_of_its_samples),
	  TEST(a_launch_that_was_cut_short_is_no_quicker_launch))
