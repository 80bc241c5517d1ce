/* The demo's scenes, on devices that honour, ignore and refuse the out-of-order flag. */
#include "../support/model_screen.h"

#include "clgantt/ui/demo/scenes.h"

/* Longer than any scene takes to measure and to replay. */
#define SCENE_NS (20 * SECOND)

enum driver { HONOURS, IGNORES, REFUSES, DRIVER_COUNT };

static struct model_screen *manual_demo(enum driver driver)
{
	struct model_screen *model = model_demo(80, 24);

	model->ignores_out_of_order = driver == IGNORES;
	model->refuses_out_of_order = driver == REFUSES;
	model_type(model, "a");
	return model;
}

/* Lets time pass until the screen shows the text. */
static void await(struct model_screen *model, const char *text)
{
	for (int64_t until_ns = model->now_ns + SCENE_NS;
	     model->now_ns < until_ns && !strstr(model_text(model), text);)
		model_pass(model, 100 * MS);
	assert_has(model_text(model), text);
}

static void the_race_is_replayed_and_the_short_kernels_overtake(void **state)
{
	struct model_screen *model = manual_demo(HONOURS);

	await(model, "REPLAY");
	assert_has(model->dump, "× slower");
	assert_has(model->dump, "enqueued 1 2 3 4  finished _ _ _ _");
	await(model, "finished 1 2 _ _");
	await(model, "finished 2 3 _ _");
	assert_lacks(model->dump, "made the difference");
	await(model, "OUT_OF_ORDER_EXEC_MODE_ENABLE; ← made the difference");
	assert_screen(model->dump, "demo-honoured");
	model->canvas.ascii = true;
	assert_screen(model_text(model), "demo-ascii");
	model_type(model, "r");
	await(model, "finished _ _ _ _");
	model_free(model);
}

/* Half-way through the wait of kernel 4, kernel 2 has ended and 3 is about to start. */
static void a_wait_is_put_down_to_the_device_if_that_was_full(void **state)
{
	struct model_screen *model = manual_demo(HONOURS);

	model->units = 2;
	await(model, "made the difference");
	assert_has(model->dump, "waits for a free unit");
	assert_lacks(model->dump, "ready");
	model_free(model);
}

static void several_queues_win_the_race_where_the_flag_does_nothing(void **state)
{
	for (enum driver driver = IGNORES; driver <= REFUSES; driver++) {
		struct model_screen *model = manual_demo(driver);

		await(model, "A and B have 1 ← made the difference");
		assert_has(model->dump, "finished 2 3 4 1");
		assert_screen(model->dump, driver == IGNORES ? "demo-ignored" : "demo-refused");
		model_free(model);
	}
}

static void a_scene_shows_what_waits_for_what(void **state)
{
	struct model_screen *model = manual_demo(HONOURS);

	model_type(model, "nnn");
	await(model, "made the difference");
	assert_screen(model->dump, "demo-events");
	model_type(model, "n");
	await(model, "made the difference");
	assert_screen(model->dump, "demo-barrier");
	model_type(model, "n");
	await(model, "the host waits for 3");
	model->ignores_out_of_order = true;
	model_type(model, "bb");
	await(model, "no difference here");
	assert_has(model->dump, "ready, held ··▏right 3");
	model_free(model);
}

static void a_loss_is_told_only_where_it_is_measured(void **state)
{
	struct model_screen *model = manual_demo(HONOURS);

	model->has_small_cache = true;
	model_type(model, "nnnnnnn");
	await(model, "made the difference");
	assert_has(model->dump, "at a loss");
	assert_screen(model->dump, "demo-loss");
	model->has_small_cache = false;
	model_type(model, "r");
	await(model, "No loss");
	assert_lacks(model->dump, "at a loss");
	model_free(model);
}

static void the_monitor_calls_a_loss_a_loss(void **state)
{
	struct model_screen *model = model_new(120, 30, "mix=cache groups=16");

	model->has_small_cache = true;
	await(model, "at a loss, and take 25% longer than one by one");
	assert_has(model->dump, "0.80× loss");
	model_free(model);
}

static void it_goes_on_by_itself_to_the_end(void **state)
{
	struct model_screen *model = model_demo(80, 24);

	for (int scene = 1; scene <= SCENE_COUNT; scene++)
		await(model, units_label(" %d/%d ", scene + 1, SCENE_COUNT + 2).text);
	assert_screen(model->dump, "demo-summary");
	await(model, "clgantt try -- ./your-program");
	model_pass(model, SCENE_NS);
	assert_screen(model_text(model), "demo-closing");
	model_free(model);
}

/* Under load the model runs one kernel at a time, for which neither driver nor code is to blame. */
static void other_load_is_named_and_nothing_else_is_blamed(void **state)
{
	struct model_screen *model = manual_demo(HONOURS);

	model->other_load = 1.5;
	monitor_resize(model->monitor, 300, 30);
	for (int scene = 0; scene < SCENE_COUNT; scene++, model_type(model, "n")) {
		model_pass(model, SCENE_NS);
		if (scenes[scene].metric == BY_SPEEDUP && !scenes[scene].by_kernel)
			assert_has(model_text(model), "In B, 1.00 kernels run at once");
		assert_has(model_text(model), "spoilt by other load");
		assert_has(model->dump, "took 1.5 cores");
		assert_lacks(model->dump, "the driver");
		assert_lacks(model->dump, "difference");
		assert_lacks(model->dump, "no gain");
		assert_lacks(model->dump, "as fast as one");
	}
	model_type(model, "n");
	assert_has(model_text(model), "Other load spoilt 10 of the scenes");
	model->other_load = 0;
	model_type(model, "bb");
	model_pass(model, SCENE_NS);
	assert_lacks(model_text(model), "spoilt");
	model_free(model);
}

static void no_scene_wastes_rows_or_cuts_its_caption(void **state)
{
	for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
		struct model_screen *model = manual_demo(driver);

		for (int scene = 0; scene < SCENE_COUNT; scene++, model_type(model, "n")) {
			assert_no_rows_wasted(model);
			model_pass(model, 500 * MS);
			assert_no_rows_wasted(model);
			model_pass(model, 2 * SECOND);
			assert_no_rows_wasted(model);
			model_pass(model, SCENE_NS);
			assert_no_rows_wasted(model);
			monitor_resize(model->monitor, 80, 24);
			assert_lacks(model_text(model), "…");
		}
		assert_no_rows_wasted(model);
		model_type(model, "n");
		assert_no_rows_wasted(model);
		model_free(model);
	}
}

static void assert_listing(const struct code_line *line, char last_run)
{
	bool marked = false;
	int calls = 0;

	for (; line->text; line++) {
		marked |= line->run == last_run;
		calls += strstr(line->text, "cl") != NULL;
	}
	assert_true(marked);
	assert_in_range(calls, 3, 6);
}

static void each_scene_lists_a_few_calls_and_marks_the_change(void **state)
{
	for (const struct scene *scene = scenes; scene < scenes + SCENE_COUNT; scene++) {
		assert_listing(scene->listing, 'B');
		if (scene->runs[RUNS_USUAL].label)
			assert_listing(scene->listing_of_three, 'C');
	}
}

TEST_MAIN(TEST(the_race_is_replayed_and_the_short_kernels_overtake),
	  TEST(a_wait_is_put_down_to_the_device_if_that_was_full),
	  TEST(several_queues_win_the_race_where_the_flag_does_nothing),
	  TEST(a_scene_shows_what_waits_for_what), TEST(a_loss_is_told_only_where_it_is_measured),
	  TEST(the_monitor_calls_a_loss_a_loss), TEST(it_goes_on_by_itself_to_the_end),
	  TEST(other_load_is_named_and_nothing_else_is_blamed),
	  TEST(no_scene_wastes_rows_or_cuts_its_caption),
	  TEST(each_scene_lists_a_few_calls_and_marks_the_change))
