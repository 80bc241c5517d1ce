/* What a chart shows, before it is drawn: its scale, its cells, and the speed-ups of the last
 * minute.
 */
#include "../support/commands.h"
#include "../support/test.h"

#include "clgantt/chart/gantt.h"

enum { KERNELS = 1000, COLUMNS = 100 };

/* Kernels of 9us, one for each period. The last may be longer. */
static struct device_trace *steady_run(int64_t period_ns, int64_t last_ns)
{
	static struct command commands[KERNELS];

	for (int64_t i = 0; i < KERNELS; i++) {
		commands[i] = kernel(0, i * period_ns,
				     i * period_ns + (i + 1 < KERNELS ? 9 * US : last_ns));
		commands[i].queued_ns = commands[i].start_ns;
	}
	return device_of(commands, KERNELS);
}

static void the_zoom_fits_labels_then_the_longest_then_enough_kernels(void **state)
{
	static const int64_t cases[][4] = {
		/* period, the last one's length, the zoom before, and after */
		{9 * US, 9 * US, 0, US},         {9 * US, 9 * US, 1500, 1500},
		{9 * US, 9 * US, 5 * US, US},    {9 * US, 7 * MS, 0, 100 * US},
		{700 * US, 9 * US, 0, 200 * US},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct device_trace *device = steady_run(cases[i][0], cases[i][1]);
		const struct history *history = &device->history;

		assert_int_equal(scale_fit(history, history_current(history), COLUMNS, cases[i][2]),
				 cases[i][3]);
	}
}

/* A watched program's calls have names too, which come between those of its kernels. */
static void kernels_share_no_colour_while_there_are_enough(void **state)
{
	struct command commands[KERNEL_ROLES];
	bool is_taken[ROLE_COUNT] = {false};

	for (int64_t i = 0; i < KERNEL_ROLES; i++) {
		commands[i] = kernel(0, 10 * i, 10 * i + 9);
		commands[i].name = (uint16_t)(4 * i);
	}
	commands[2].kind = COMMAND_TRANSFER;

	const struct history *history = &device_of(commands, KERNEL_ROLES)->history;

	for (int i = 0; i < KERNEL_ROLES; i++) {
		unsigned role = gantt_kernel_role(history, commands[i].name);

		assert_in_range(role, ROLE_KERNEL, ROLE_COUNT - 1);
		assert_false(is_taken[role]);
		is_taken[role] = true;
	}
}

static void a_number_that_is_cut_says_so(void **state)
{
	static const struct {
		uint32_t least, greatest;
		const char *label;
	} cases[] = {{900, 999, "999"},
		     {1200, 1205, "…05"},
		     {1000, 1205, "1205"},
		     {41000, 41205, "…205"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct raster raster = {.least_number = cases[i].least,
					.greatest_number = cases[i].greatest};

		assert_string_equal(gantt_number_label(&raster, cases[i].greatest).text,
				    cases[i].label);
	}
}

static void a_sample_is_from_the_middle_and_begins_with_a_kernel(void **state)
{
	struct device_trace *device = steady_run(10 * US, 9 * US);
	const struct history *history = &device->history;

	device_trace_close(device);

	int64_t start_ns = scale_sample(history, history->segments[0], 2 * MS);

	assert_in_range(start_ns, 4 * MS - 20 * US, 4 * MS);
	assert_int_equal(start_ns % (10 * US), 0);
}

static void the_latest_window_keeps_up_with_a_program_that_enqueued_everything_at_once(void **state)
{
	struct command commands[60];

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		commands[i] = kernel(0, (int64_t)i * MS, (int64_t)(i + 1) * MS);
		commands[i].queued_ns = 0;
		commands[i].name = i > 0;
	}

	struct history *history = &device_of(commands, COUNT_OF(commands))->history;

	history->enqueues_far_ahead = true;
	assert_in_range(scale_latest(history, history_current(history), 10 * MS), 49 * MS, 50 * MS);
}

static void a_bar_owns_its_cells_and_a_call_that_still_blocks_reaches_the_present(void **state)
{
	struct device_trace *device = device_of((struct command[]){kernel(0, 15, 40)}, 1);
	struct raster raster;

	device->history.open =
		(struct open_bars){.count = 1, .each = {{{20, 55}, HOST_LANE, 0, COMMAND_WAIT}}};
	raster_of_queues(&raster, &device->history, NULL, (struct scale){0, 10, 6}, NULL);
	assert_int_equal(raster.row_count, 2);
	for (int column = 0; column < 6; column++) {
		static const double bars[][6] = {{0, 0.5, 1, 1, 0, 0}, {0, 0, 1, 1, 0, 0}};

		for (int row = 0; row < 2; row++) {
			assert_near(raster_cell(&raster, row, column)->bars, bars[row][column]);
			assert_int_equal(raster_cell(&raster, row, column)->owner != 0,
					 bars[row][column] > 0);
		}
	}
	raster_free(&raster);
}

/* The predicted chart takes only its names from the measured history. */
static void only_a_command_that_ran_alone_is_marked_so(void **state)
{
	struct command commands[] = {kernel(0, 0, 200), kernel(1, 0, 200)};
	struct canvas canvas = {0};
	struct raster raster;

	commands[0].flags = COMMAND_RUNS_ALONE;
	raster_of_queues(&raster, &device_of(commands, 2)->history, NULL, (struct scale){0, 10, 20},
			 NULL);
	commands[0].flags = 0;
	commands[1].flags = COMMAND_RUNS_ALONE;

	struct history *other = &device_of(commands, 2)->history;

	history_name(other, "alu");
	for (int row = 0; row < 2; row++) {
		gantt_row(canvas_reset(&canvas, 20, 1), &(struct gantt){other, &raster}, row);
		assert_int_equal(canvas.glyphs[18].letter, row ? L'█' : L'▚');
	}
	canvas_free(&canvas);
	raster_free(&raster);
}

static void
the_speedup_log_is_the_work_of_kernels_alone_over_the_time_in_which_any_ran(void **state)
{
	struct command commands[] = {kernel(0, 0, 200 * MS), kernel(1, 0, 200 * MS),
				     kernel(2, 0, 200 * MS)};

	commands[1].solo_ns = 100 * MS;
	commands[2].kind = COMMAND_TRANSFER;

	struct device_trace *device = device_of(commands, COUNT_OF(commands));
	int64_t lap_ns = SPEEDUP_BINS * SPEEDUP_BIN_NS;

	assert_near(speedup_log_value(&device->speedups, (struct span){0, SECOND}), 1.5);
	assert_true(isnan(
		speedup_log_value(&device->speedups, (struct span){lap_ns, lap_ns + SECOND})));
}

static void names_keep_their_numbers_in_a_full_table(void **state)
{
	struct history *history = &device_of(NULL, 0)->history;
	char name[16];

	for (int i = 0; i < NAMES_MAX + 5; i++) {
		TEXT_SET(name, "k%d", i);
		assert_int_equal(history_name(history, name), MIN(i, NAMES_MAX - 1));
	}
	assert_int_equal(history_name(history, "k7"), 7);
	assert_string_equal(history_name_of(history, NAMES_MAX - 1), "others");
}

TEST_MAIN(TEST(a_number_that_is_cut_says_so), TEST(kernels_share_no_colour_while_there_are_enough),
	  TEST(the_zoom_fits_labels_then_the_longest_then_enough_kernels),
	  TEST(a_sample_is_from_the_middle_and_begins_with_a_kernel),
	  TEST(a_bar_owns_its_cells_and_a_call_that_still_blocks_reaches_the_present),
	  TEST(the_latest_window_keeps_up_with_a_program_that_enqueued_everything_at_once),
	  TEST(only_a_command_that_ran_alone_is_marked_so),
	  TEST(the_speedup_log_is_the_work_of_kernels_alone_over_the_time_in_which_any_ran),
	  TEST(names_keep_their_numbers_in_a_full_table))
