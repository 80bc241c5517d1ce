/* The screen of a trace file. */
#include "../support/model_screen.h"
#include "../support/shell.h"
#include "../support/test.h"

#include "clgantt/ui/common/chart_pane.h"

static void a_file_can_be_searched_and_its_gaps_visited(void **state)
{
	struct model_screen *model =
		model_of_file(80, 24, "tree/tests/data/traces/amd-a10-8-queues.csv");

	assert_screen(model_text(model), "view");
	model_type(model, "gg");
	assert_has(model_text(model), "Long gap 2 of 7");
	model_type(model, "G");
	assert_has(model_text(model), "no kernel runs for 65.3ms");
	assert_has(model->dump, "the visible range");
	assert_in_range(context_figures(&model->monitor->context)->kernels, 4, 24);
	model_type(model, "/AGG\nn");
	assert_has(model_text(model), "aggregate on q1");
	model_type(model, "/fft\n");
	assert_has(model_text(model), "No name holds 'fft'");
	model_type(model, "\t");
	assert_screen(model_text(model), "view-kernels");
	model_type(model, ",");
	assert_has(model_text(model), "selected in the Chart view");
	model_free(model);
}

static void devices_and_segments_are_kept_apart(void **state)
{
	file_write(
		"two.csv",
		"# device=One\n# "
		"settings=mode=in-order\nstart,end\n0,1000000\n1000000,2000000\n2000000,3000000\n"
		"# settings=mode=out-of-order\n5000000,7000000\n5100000,8000000\n# "
		"device=Two\n100,900000\n");

	struct model_screen *model = model_of_file(80, 24, "two.csv");

	assert_has(model_text(model), "peak 1");
	model_type(model, "]");
	assert_has(model_text(model), "peak 2");
	assert_has(model->dump, "out-of-order");
	model_type(model, "D");
	assert_has(model_text(model), "Two");
	assert_has(model->dump, "commands 1");
	model_free(model);
}

static void a_key_may_follow_a_change_of_device_within_one_frame(void **state)
{
	file_write("two.csv", "device,start,end\nA,10,20\nB,1000,2000\nB,9000,10000\n");

	struct model_screen *model = model_of_file(80, 24, "two.csv");

	model_text(model);
	keys_handle(model->monitor, (struct input){'D'});
	keys_handle(model->monitor, (struct input){'g'});
	assert_has(model_text(model), "no kernel runs for 7us");
	model_free(model);
}

static void a_gap_is_placed_on_the_ruler_which_counts_the_set_up_too(void **state)
{
	file_write("late.csv", "kernel,kind,start,end\nclBuildProgram,build,0,500000000\n"
			       "a,kernel,500000000,501000000\na,kernel,511000000,512000000\n");

	struct model_screen *model = model_of_file(80, 24, "late.csv");

	model_type(model, "g");
	assert_has(model_text(model), "no kernel runs for 10ms, from 501ms on");
	assert_has(model->dump, "▏500ms");
	model_free(model);
}

static void b_follows_the_waits_back_to_the_host(void **state)
{
	file_write("chain.csv", "# format=1\n# device=One\n# records=waits setup\n"
				"queue,kernel,queued,start,end,command_id,waits_for\n"
				"0,clear,0,20,90,1,\n1,load,5,100,3000,2,1\n"
				"# device=Two\n# records=waits setup\n"
				"0,filter,10,3100,6000,3,2\n1,store,20,6100,9000,4,3\n");

	struct model_screen *model = model_of_file(120, 24, "chain.csv");

	model_type(model, "B");
	assert_has(model_text(model), "Select a command first");
	model_type(model, "/store\n");
	assert_has(model_text(model), "It waited for filter, marked ◆");
	assert_has(model->dump, "B to go there");
	model_type(model, "B");
	assert_has(model_text(model), "filter on q0 ran for 2.9us. It waited for load, on another");
	model_type(model, "B");
	assert_has(model_text(model), "load on q1 ran for 2.9us");
	model_type(model, "B");
	assert_has(model_text(model), "clear on q0");
	assert_lacks(model->dump, "B to go there");
	model_type(model, "B");
	assert_has(model_text(model), "nothing but the host");
	model_free(model);
}

static void a_queue_that_only_transfers_is_busy_with_them(void **state)
{
	file_write("copies.csv", "queue,kind,start,end\n0,kernel,0,10000\n1,transfer,0,2000\n"
				 "1,transfer,5000,8000\n");

	struct model_screen *model = model_of_file(80, 24, "copies.csv");

	assert_has(model_text(model), " 50%         3us │");
	assert_lacks(model->dump, " 0% ");
	model_free(model);
}

/* Without the 12us that watching took, the run's 33us would have been 21us. */
static void the_cost_of_watching_is_marked_as_an_estimate(void **state)
{
	file_write("slowed.csv", "# format=2\n# records=waits setup\n# watching_host_ns=12000\n"
				 "queue,kernel,queued,start,end\n"
				 "0,a,0,1000,3000\n0,a,10000,11000,13000\n"
				 "0,a,20000,21000,23000\n0,a,30000,31000,33000\n");

	struct model_screen *model = model_of_file(80, 24, "slowed.csv");

	assert_has(model_text(model), "watching adds ~57%");
	assert_has(shell("clgantt report slowed.csv")->out, "watching       ~57%");
	model_free(model);
}

static void a_wide_chart_from_block_summaries_is_the_chart_from_every_command(void **state)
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

	struct model_screen *model = model_of_file(80, 24, "many.csv");
	const struct raster *quick =
		&((struct chart_pane *)model->monitor->view_states[VIEW_CHART])->raster;
	struct raster exact;

	model_press(model, (struct input){INPUT_HOME});
	raster_of_queues(&exact, context_history(&model->monitor->context), NULL, quick->scale,
			 NULL);
	assert_true(model->monitor->context.viewport.summaries.capacity > 0);
	for (int row = 0; row < exact.row_count; row++)
		for (int x = 0; x < exact.scale.columns; x++) {
			assert_about(raster_cell(quick, row, x)->density,
				     raster_cell(&exact, row, x)->density, 1e-3);
			assert_int_equal(raster_cell(quick, row, x)->short_count,
					 raster_cell(&exact, row, x)->short_count);
		}
	raster_free(&exact);
	model_free(model);
}

TEST_MAIN(TEST(a_file_can_be_searched_and_its_gaps_visited),
	  TEST(a_key_may_follow_a_change_of_device_within_one_frame),
	  TEST(a_gap_is_placed_on_the_ruler_which_counts_the_set_up_too),
	  TEST(devices_and_segments_are_kept_apart), TEST(b_follows_the_waits_back_to_the_host),
	  TEST(a_queue_that_only_transfers_is_busy_with_them),
	  TEST(the_cost_of_watching_is_marked_as_an_estimate),
	  TEST(a_wide_chart_from_block_summaries_is_the_chart_from_every_command))
