/* The screen of a trace file. */
#include "../support/stage.h"
#include "../support/test.h"

static void a_file_can_be_searched_and_its_gaps_visited(void **state)
{
	struct stage *stage = stage_view(80, 24, "tree/tests/data/traces/amd-a10-8-queues.csv");

	assert_screen(stage_screen(stage), "view");
	stage_type(stage, "gg");
	assert_has(stage_screen(stage), "Long gap 2 of 7");
	stage_type(stage, "G");
	assert_has(stage_screen(stage), "no kernel runs for 65.3ms");
	assert_has(stage->dump, "the visible range");
	assert_in_range(monitor_figures(stage->monitor)->kernels, 4, 24);
	stage_type(stage, "/AGG\nn");
	assert_has(stage_screen(stage), "aggregate on q1");
	stage_type(stage, "/fft\n");
	assert_has(stage_screen(stage), "No name holds 'fft'");
	stage_type(stage, "\t");
	assert_screen(stage_screen(stage), "view-kernels");
	stage_type(stage, ",");
	assert_has(stage_screen(stage), "selected in the Chart view");
	stage_free(stage);
}

static void devices_and_stretches_are_kept_apart(void **state)
{
	file_write(
		"two.csv",
		"# device=One\n# "
		"settings=mode=in-order\nstart,end\n0,1000000\n1000000,2000000\n2000000,3000000\n"
		"# settings=mode=out-of-order\n5000000,7000000\n5100000,8000000\n# "
		"device=Two\n100,900000\n");

	struct stage *stage = stage_view(80, 24, "two.csv");

	assert_has(stage_screen(stage), "peak 1");
	stage_type(stage, "]");
	assert_has(stage_screen(stage), "peak 2");
	assert_has(stage->dump, "out-of-order");
	stage_type(stage, "D");
	assert_has(stage_screen(stage), "Two");
	assert_has(stage->dump, "commands 1");
	stage_free(stage);
}

static void a_key_may_follow_a_change_of_device_within_one_frame(void **state)
{
	file_write("two.csv", "device,start,end\nA,10,20\nB,1000,2000\nB,9000,10000\n");

	struct stage *stage = stage_view(80, 24, "two.csv");

	stage_screen(stage);
	monitor_input(stage->monitor, (struct input){'D'});
	monitor_input(stage->monitor, (struct input){'g'});
	assert_has(stage_screen(stage), "no kernel runs for 7us");
	stage_free(stage);
}

static void a_wide_chart_from_digests_is_the_chart_from_every_command(void **state)
{
	FILE *file = fopen("many.csv", "w");
	uint64_t seed = 1;

	assert_non_null(file);
	fputs("queue,start,end\n", file);
	for (long long i = 0, start_ns = 0; i < 60000;
	     i++, start_ns += random_below(&seed, i % 9000 ? 2000 : 9000000))
		fprintf(file, "%lld,%lld,%lld\n", i % 3, start_ns,
			start_ns + 1 + random_below(&seed, 1500));
	fclose(file);

	struct stage *stage = stage_view(80, 24, "many.csv");
	const struct raster *quick = &stage->monitor->raster;
	struct raster exact;

	stage_press(stage, (struct input){INPUT_HOME});
	raster_of_queues(&exact, monitor_history(stage->monitor), NULL, quick->scale, NULL);
	assert_true(stage->monitor->viewport.digests.capacity > 0);
	for (int row = 0; row < exact.row_count; row++)
		for (int x = 0; x < exact.scale.columns; x++) {
			assert_about(raster_cell(quick, row, x)->dust,
				     raster_cell(&exact, row, x)->dust, 1e-3);
			assert_int_equal(raster_cell(quick, row, x)->specks,
					 raster_cell(&exact, row, x)->specks);
		}
	raster_free(&exact);
	stage_free(stage);
}

TEST_MAIN(TEST(a_file_can_be_searched_and_its_gaps_visited),
	  TEST(a_key_may_follow_a_change_of_device_within_one_frame),
	  TEST(devices_and_stretches_are_kept_apart),
	  TEST(a_wide_chart_from_digests_is_the_chart_from_every_command))
