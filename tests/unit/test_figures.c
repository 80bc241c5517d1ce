#include "../support/commands.h"
#include "../support/test.h"

static struct figures figures;

static void figures_of(const struct command *commands, size_t count, unsigned units,
		       struct span range)
{
	struct figures_builder *builder =
		figures_begin(&(struct segment){.device.compute_units = units}, range);

	for (size_t i = 0; i < count; i++)
		figures_add(builder, &commands[i]);
	figures_finish(builder, &figures);
}

/*
 * q0  0000000000          2222222222
 * q1       1111111111                    (and a gap from 15 to 20)
 */
static void a_hand_worked_case(void **state)
{
	struct command commands[] = {kernel(0, 0, 10), kernel(1, 5, 15), kernel(0, 20, 30)};

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		commands[i].groups = 3;
	figures_of(commands, 3, 4, ALL_TIME);
	assert_int_equal(figures.span_ns, 30);
	assert_int_equal(figures.queues, 2);
	assert_near(figures.busy, 25.0 / 30);
	assert_near(figures.concurrency.mean, 30.0 / 25);
	assert_int_equal(figures.concurrency.peak, 2);
	assert_near(figures.occupancy.value, (20 * 3 + 5 * 4) / (30.0 * 4));
	assert_int_equal(figures.occupancy.basis, BASIS_ESTIMATED);
	assert_int_equal(figures.gaps.count, 1);
	assert_int_equal(figures.gaps.max_ns, 5);
	assert_int_equal(figures.by_queue[0].gaps.max_ns, 10);
	assert_near(figures.speedup.value, 30.0 / 25);
	assert_int_equal(figures.speedup.basis, BASIS_SOLO);
	assert_near(figures.wall_speedup, 1);
}

static void spans_that_touch_do_not_overlap(void **state)
{
	figures_of((struct command[]){kernel(0, 0, 10), kernel(1, 10, 20)}, 2, 0, ALL_TIME);
	assert_int_equal(figures.concurrency.peak, 1);
	assert_int_equal(figures.gaps.count, 0);
	assert_true(isnan(figures.occupancy.value));
}

static void with_no_launch_alone_the_speedup_is_a_bound(void **state)
{
	figures_of((struct command[]){kernel(0, 0, 20), kernel(1, 0, 30)}, 2, 0, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 40.0 / 30);
}

static void a_warm_up_with_less_work_is_no_time_alone(void **state)
{
	figures_of((struct command[]){kernel(0, 0, 1), kernel(0, 10, 110), kernel(1, 10, 110)}, 3,
		   0, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 201.0 / 101);
	/* This much slower is what a busy machine does, if two launches agree on it. */
	figures_of((struct command[]){kernel(0, 0, 2), kernel(0, 2, 4), kernel(0, 10, 19),
				      kernel(1, 10, 19)},
		   4, 0, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_SOLO);
	assert_near(figures.speedup.value, 8.0 / 13);
}

static void launches_of_unequal_work_are_no_evidence_against_a_gain(void **state)
{
	/* None ran alone, and by the quickest they would lose. */
	figures_of((struct command[]){kernel(0, 0, 4), kernel(1, 0, 4), kernel(0, 4, 10),
				      kernel(1, 4, 10), kernel(0, 10, 30), kernel(1, 10, 30)},
		   6, 0, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 2);
	/* By the quickest they would break even, but those that ran alone differ. */
	figures_of((struct command[]){kernel(0, 0, 5), kernel(0, 5, 10), kernel(0, 10, 20),
				      kernel(0, 20, 30), kernel(0, 30, 40), kernel(1, 30, 40)},
		   6, 0, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 50.0 / 40);
}

static void a_slight_kernel_that_never_ran_alone_hides_no_loss(void **state)
{
	struct command commands[] = {kernel(0, 0, 200), kernel(0, 200, 400), kernel(0, 1000, 1900),
				     kernel(1, 1000, 1900), kernel(2, 1000, 1010)};

	commands[4].name = commands[0].name + 1;
	figures_of(commands, COUNT_OF(commands), 0, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 810.0 / 1300);
}

/* As in a network whose first layer has fewer channels, and the same work-groups. */
static void launches_with_other_arguments_do_not_deny_the_gain(void **state)
{
	struct command commands[] = {kernel(0, 0, 4),  kernel(1, 0, 4),   kernel(0, 4, 14),
				     kernel(1, 4, 14), kernel(0, 14, 24), kernel(1, 14, 24)};

	for (size_t i = 0; i < COUNT_OF(commands); i++)
		commands[i].variant = 1;
	figures_of(commands, COUNT_OF(commands), 8, ALL_TIME);
	assert_near(figures.speedup.value, 1);
	commands[0].variant = commands[1].variant = 2;
	figures_of(commands, COUNT_OF(commands), 8, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 2);
}

static void an_argument_that_counts_launches_hides_no_time_alone(void **state)
{
	struct command commands[42] = {kernel(0, 0, 10), kernel(0, 10, 20)};

	for (int i = 2; i < 42; i++) {
		commands[i] = kernel((uint16_t)(i % 2), i / 2 * 20, 20 + i / 2 * 20);
		commands[i].variant = (uint16_t)i;
	}
	figures_of(commands, COUNT_OF(commands), 8, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_SOLO);
	assert_near(figures.speedup.value, 1);
}

static void one_short_launch_does_not_deny_the_gain(void **state)
{
	struct command commands[] = {kernel(0, 0, 10), kernel(1, 0, 10), kernel(0, 10, 20),
				     kernel(1, 10, 20), kernel(0, 20, 24)};

	figures_of(commands, COUNT_OF(commands), 8, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_UPPER_BOUND);
	assert_near(figures.speedup.value, 44.0 / 24);
	/* Kernels that each fill the device do take twice as long together. */
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		commands[i].groups = 8;
	figures_of(commands, COUNT_OF(commands), 8, ALL_TIME);
	assert_int_equal(figures.speedup.basis, BASIS_SOLO);
	assert_near(figures.speedup.value, 20.0 / 24);
}

static void a_start_is_early_only_if_long_before_for_its_kernel(void **state)
{
	/* The lead, the length, and whether that is early. */
	static const int64_t cases[][3] = {{90 * US, 10 * US, 0},
					   {110 * US, 10 * US, 1},
					   {MS, 5 * MS, 0},
					   {2 * MS, 5 * MS, 1}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct command command = kernel(0, 0, cases[i][0] + cases[i][1]);

		command.ran_start_ns = cases[i][0];
		command.ran_end_ns = command.end_ns;
		figures_of(&command, 1, 0, ALL_TIME);
		assert_int_equal(figures.stamps.early_starts, cases[i][2]);
		assert_int_equal(figures.stamps.longest_lead_ns, cases[i][0]);
	}
}

static void the_longest_idle_is_placed_from_the_first_start(void **state)
{
	figures_of(
		(struct command[]){kernel(0, 100, 110), kernel(0, 115, 120), kernel(1, 150, 160)},
		3, 0, ALL_TIME);
	assert_int_equal(figures.idle.longest_ns, 30);
	assert_int_equal(figures.idle.longest_at_ns, 20);
}

static void the_witness_outranks_the_driver(void **state)
{
	struct command commands[] = {kernel(0, 0, 10), kernel(1, 0, 20)};

	for (int i = 0; i < 2; i++) {
		commands[i].ran_start_ns = 10 * i;
		commands[i].ran_end_ns = 10 * i + 10;
		commands[i].unit_busy_ns = 30;
	}
	figures_of(commands, 2, 4, ALL_TIME);
	assert_int_equal(figures.evidence, EVIDENCE_DEVICE);
	assert_int_equal(figures.concurrency.peak, 1);
	assert_int_equal(figures.driver_concurrency.peak, 2);
	assert_int_equal(figures.occupancy.basis, BASIS_MEASURED);
	assert_near(figures.occupancy.value, 0.75);
}

static void impossible_times_are_counted_and_left_out(void **state)
{
	figures_of((struct command[]){kernel(0, 0, 10), kernel(0, 50, 40), command_blank()}, 3, 0,
		   ALL_TIME);
	assert_int_equal(figures.commands, 3);
	assert_int_equal(figures.invalid, 2);
	assert_int_equal(figures.span_ns, 10);
}

static void transfers_have_figures_of_their_own(void **state)
{
	struct command commands[] = {kernel(0, 0, 10), kernel(1, 6, 16)};

	commands[1].kind = COMMAND_TRANSFER;
	figures_of(commands, 2, 0, ALL_TIME);
	assert_int_equal(figures.kernels, 1);
	assert_int_equal(figures.concurrency.peak, 1);
	assert_int_equal(figures.driver_concurrency.peak, 1);
	assert_near(figures.transfers.overlapped, 0.4);
}

static void a_command_counts_in_the_one_range_in_which_it_ends(void **state)
{
	struct command commands[] = {kernel(0, 0, 10), kernel(0, 10, 25)};

	for (int64_t from_ns = 0; from_ns < 30; from_ns += 10) {
		figures_of(commands, 2, 0, (struct span){from_ns, from_ns + 10});
		assert_int_equal(figures.kernels, from_ns != 10);
	}
}

static void every_batch_size_is_found(void **state)
{
	static struct command commands[64 * 5];

	for (int size = 1; size <= 64; size++)
		for (int by_submit = 0; by_submit < 2; by_submit++) {
			for (int i = 0; i < 5 * size; i++) {
				int64_t batch_ns = (int64_t)(i / size) * 100 * MS;

				commands[i] =
					kernel(0, batch_ns + MS + i % size * MS,
					       batch_ns + (by_submit ? 2 + i % size : 70) * MS);
				commands[i].queued_ns = batch_ns + i % size * 10 * US;
				commands[i].submit_ns =
					by_submit ? batch_ns + 900 * US : commands[i].queued_ns;
			}
			figures_of(commands, 5 * (size_t)size, 0, ALL_TIME);
			assert_int_equal(figures.batch.size, size);
			assert_int_equal(figures.batch.method, size == 1   ? BATCH_NO_SIGN
							       : by_submit ? BATCH_CLUSTERED_SUBMIT
									   : BATCH_SHARED_END);
		}
	/* Dependants are submitted together when what they wait for ends. */
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		commands[i].flags = COMMAND_HAS_WAIT_LIST;
	figures_of(commands, COUNT_OF(commands), 0, ALL_TIME);
	assert_int_equal(figures.batch.size, 1);
}

enum { TICKS = 400, MOST = 40, UNITS = 6 };
#define TICK_NS (100 * US)

struct brute {
	int first, last, busy, total, peak, units, gaps, longest_gap;
};

static struct brute brute_force(const struct command *commands, size_t count, struct span range)
{
	struct brute brute = {.first = -1};

	for (int tick = 0; tick < TICKS; tick++) {
		int running = 0;
		int groups = 0;

		for (size_t i = 0; i < count; i++)
			if (span_holds(range, tick * TICK_NS) &&
			    span_holds(command_span(&commands[i]), tick * TICK_NS)) {
				running++;
				groups += (int)commands[i].groups;
			}
		if (!running)
			continue;
		if (brute.first < 0)
			brute.first = tick;
		else if (tick > brute.last)
			brute.gaps++;
		brute.longest_gap =
			tick > brute.first ? MAX(brute.longest_gap, tick - brute.last) : 0;
		brute.last = tick + 1;
		brute.busy++;
		brute.total += running;
		brute.peak = MAX(brute.peak, running);
		brute.units += MIN(groups, UNITS);
	}
	return brute;
}

static size_t random_commands(uint64_t *seed, struct command *commands)
{
	size_t count = 1 + (size_t)random_below(seed, MOST);
	int64_t queued = 0;

	for (size_t i = 0; i < count; i++) {
		queued += random_below(seed, 8);

		int64_t start = queued + random_below(seed, 60);

		commands[i] = kernel((uint16_t)random_below(seed, 4), start * TICK_NS,
				     (start + 1 + random_below(seed, 20)) * TICK_NS);
		commands[i].queued_ns = queued * TICK_NS;
		commands[i].groups = 1 + (uint32_t)random_below(seed, 4);
		commands[i].queue_mode = QUEUE_OUT_OF_ORDER;
	}
	return count;
}

static void figures_agree_with_brute_force(void **state)
{
	struct command commands[MOST];
	uint64_t seed = 1;
	int compared = 0;

	for (int round = 0; round < 400; round++) {
		size_t count = random_commands(&seed, commands);
		int64_t from = random_below(&seed, 100);
		struct span range =
			round % 2 ? ALL_TIME : (struct span){from * TICK_NS, (from + 80) * TICK_NS};
		struct brute brute = brute_force(commands, count, range);

		figures_of(commands, count, UNITS, range);
		/* By chance no kernel ends in the range, or most share an END. */
		if (!brute.busy || !figures.kernels || figures.batch.method == BATCH_SHARED_END)
			continue;
		compared++;
		assert_int_equal(figures.span_ns, (brute.last - brute.first) * TICK_NS);
		assert_near(figures.busy, ratio(brute.busy, brute.last - brute.first));
		assert_near(figures.concurrency.mean, ratio(brute.total, brute.busy));
		assert_int_equal(figures.concurrency.peak, brute.peak);
		assert_near(figures.occupancy.value,
			    ratio(brute.units, UNITS * (brute.last - brute.first)));
		assert_int_equal(figures.gaps.count, brute.gaps);
		assert_int_equal(figures.gaps.max_ns,
				 brute.gaps ? brute.longest_gap * TICK_NS : NO_TIME);
		assert_true(figures.speedup.value >= 0.2 &&
			    figures.speedup.value <= figures.concurrency.mean + 1e-9);
	}
	assert_true(compared >= 350);
}

static void no_bar_hides_another_and_every_window_finds_its_own(void **state)
{
	struct command commands[MOST];
	uint64_t seed = 2;

	for (int round = 0; round < 100; round++) {
		struct trace trace = {0};
		struct device_trace *device = trace_add_device(&trace, 32);
		const struct history *history = &device->history;
		size_t count = random_commands(&seed, commands);
		int64_t from_ns = random_below(&seed, 200) * TICK_NS;
		struct span window = {from_ns, from_ns + 30 * TICK_NS};

		device_trace_open(device, &(struct segment){.number = 1});
		for (size_t i = 0; i < count; i++)
			device_trace_add(device, &commands[i], NO_WAITS);

		struct index_range found = history_find(history, history_current(history), window);

		assert_int_equal(history->end - history->first, MIN(count, 32));
		for (uint64_t i = history->first; i < history->end; i++) {
			const struct command *a = history_at(history, i);

			assert_true(!span_overlaps(command_life(a), window) ||
				    (i >= found.first && i < found.end));
			for (uint64_t j = history->first; j < i; j++) {
				const struct command *b = history_at(history, j);

				assert_false(a->queue == b->queue && a->row == b->row &&
					     span_overlaps(command_span(a), command_span(b)));
			}
		}
		trace_free(&trace);
	}
}

static void percentiles_are_within_their_stated_error(void **state)
{
	struct histogram histogram = {0};

	for (int64_t i = 10000; i > 0; i--)
		histogram_add(&histogram, i * 777);

	struct percentiles got = histogram_percentiles(&histogram);

	assert_in_range(got.p50_ns, 5000 * 777, 5040 * 777);
	assert_in_range(got.p99_ns, 9900 * 777, 9980 * 777);
	assert_int_equal(got.max_ns, 10000 * 777);
	histogram_free(&histogram);
}

TEST_MAIN(TEST(an_argument_that_counts_launches_hides_no_time_alone),
	  TEST(launches_with_other_arguments_do_not_deny_the_gain), TEST(a_hand_worked_case),
	  TEST(spans_that_touch_do_not_overlap), TEST(with_no_launch_alone_the_speedup_is_a_bound),
	  TEST(a_warm_up_with_less_work_is_no_time_alone),
	  TEST(launches_of_unequal_work_are_no_evidence_against_a_gain),
	  TEST(a_slight_kernel_that_never_ran_alone_hides_no_loss),
	  TEST(one_short_launch_does_not_deny_the_gain),
	  TEST(a_start_is_early_only_if_long_before_for_its_kernel),
	  TEST(the_longest_idle_is_placed_from_the_first_start),
	  TEST(the_witness_outranks_the_driver), TEST(impossible_times_are_counted_and_left_out),
	  TEST(transfers_have_figures_of_their_own),
	  TEST(a_command_counts_in_the_one_range_in_which_it_ends), TEST(every_batch_size_is_found),
	  TEST(figures_agree_with_brute_force),
	  TEST(no_bar_hides_another_and_every_window_finds_its_own),
	  TEST(percentiles_are_within_their_stated_error))
