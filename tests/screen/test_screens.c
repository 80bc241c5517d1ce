#include "../support/stage.h"

#include "clgantt/ui/actions.h"
#include "clgantt/ui/tour.h"

static struct stage *running(int width, int height, const char *settings)
{
	struct stage *stage = stage_new(width, height, settings);

	stage_pass(stage, 3 * SECOND);
	return stage;
}

static void change(struct stage *stage, const char *keys)
{
	stage_type(stage, keys);
	stage_pass(stage, 8 * SECOND);
}

static void each_mode_and_view_looks_as_recorded(void **state)
{
	struct stage *stage = stage_new(80, 24, "");

	assert_screen(stage_screen(stage), "starting");
	stage_pass(stage, 20 * SECOND);
	assert_screen(stage_screen(stage), "multi-queue");
	change(stage, "m");
	assert_screen(stage_screen(stage), "in-order");
	change(stage, "m");
	assert_screen(stage_screen(stage), "out-of-order");
	stage_type(stage, "\t\t");
	assert_screen(stage_screen(stage), "modes");
	change(stage, "3+++\t");
	assert_screen(stage_screen(stage), "findings");
	change(stage, "--\t\t");
	assert_screen(stage_screen(stage), "units");
	stage_type(stage, "\033.\n");
	assert_screen(stage_screen(stage), "details");
	stage_type(stage, "?");
	assert_screen(stage_screen(stage), "help");
	stage_free(stage);
}

static void a_large_screen_and_ascii_look_as_recorded(void **state)
{
	struct stage *stage = running(120, 40, "");

	assert_screen(stage_screen(stage), "large");
	stage_free(stage);
	stage = running(80, 24, "ascii=on");
	assert_screen(stage_screen(stage), "ascii");
	stage_type(stage, "?");
	for (const char *letter = stage_screen(stage); *letter; letter++)
		assert_true((unsigned char)*letter < 0x80);
	stage_free(stage);
}

static void a_frozen_picture_outlasts_the_history(void **state)
{
	struct stage *stage = running(80, 16, "queues=8");
	struct session *session = stage->monitor->session;

	stage_type(stage, " ");

	char *frozen = strdup(stage_screen(stage));

	assert_has(frozen, "FROZEN");
	stage_pass(stage, SECOND);
	session->history.first = session->history.end;
	stage_pass(stage, SECOND);
	assert_string_equal(stage_screen(stage), frozen);
	stage_press(stage, (struct input){INPUT_END});
	stage_pass(stage, SECOND);
	assert_has(stage_screen(stage), "LIVE");
	free(frozen);
	stage_free(stage);
}

static void a_short_window_is_held_and_a_long_one_scrolls(void **state)
{
	struct stage *stage = running(80, 24, "");
	const struct scale *scale = &stage->monitor->viewport.scale;

	for (int zoomed_out = 0; zoomed_out < 2; zoomed_out++) {
		int moves = 0;

		for (int i = 0; i < 40; i++) {
			int64_t before_ns = scale->start_ns;

			stage_pass(stage, 50 * MS);
			moves += stage->monitor->viewport.scale.start_ns != before_ns;
		}
		assert_int_equal(moves, zoomed_out ? 20 : 4);
		change(stage, "ssssss");
	}
	assert_has(stage_screen(stage), "⣿");
	change(stage, "0");
	assert_false(viewport_scrolls(&stage->monitor->viewport));
	stage_free(stage);
}

static void many_lanes_scroll(void **state)
{
	struct stage *stage = running(80, 24, "queues=64");

	assert_has(stage_screen(stage), "▼55");
	assert_lacks(stage->dump, "q63");
	for (int i = 0; i < 7; i++)
		stage_press(stage, (struct input){INPUT_PAGE_DOWN});
	assert_has(stage_screen(stage), "▶q63");
	stage_free(stage);
}

static void the_mouse_selects_zooms_and_presses(void **state)
{
	struct stage *stage = running(80, 24, "");
	struct monitor *monitor = stage->monitor;
	int64_t cell_ns = monitor->viewport.scale.cell_ns;

	stage_press(stage, (struct input){INPUT_CLICK, 14, 6});
	assert_has(stage_screen(stage), "memory on q1 ran for 5ms");
	stage_type(stage, ".");
	assert_has(stage_screen(stage), "local on q1");
	stage_press(stage, (struct input){INPUT_WHEEL_UP, 30, 6});
	assert_in_range(monitor->viewport.scale.cell_ns, 1, cell_ns - 1);
	stage_press(stage, (struct input){INPUT_CLICK, 19, 2});
	assert_int_equal(monitor->view, VIEW_MODES);
	stage_press(stage, (struct input){INPUT_CLICK, 3, 23});
	assert_int_equal(monitor->wanted.settings.mode, MODE_IN_ORDER);
	stage_free(stage);
}

static void a_refused_mode_is_skipped_and_leaves_the_old_one(void **state)
{
	struct stage *stage = stage_new(80, 24, "mode=in-order");

	stage->refuses_out_of_order = true;
	stage_pass(stage, SECOND);
	stage_type(stage, "2");
	stage_pass(stage, SECOND);
	assert_has(stage_screen(stage), "Unchanged: the driver refuses out-of-order queues");
	assert_int_equal(stage->monitor->wanted.settings.mode, MODE_IN_ORDER);
	stage_type(stage, "m");
	assert_int_equal(stage->monitor->wanted.settings.mode, MODE_MULTI_QUEUE);
	stage_free(stage);
}

static void names_stay_text(void **state)
{
	file_write("evil.ini", "[\033c\a日本]\nkernel = alu\n");

	struct stage *stage = running(80, 24, "mix=evil.ini");

	assert_has(stage_screen(stage), "?c?日本");
	assert_lacks(stage->dump, "\033");
	stage_free(stage);
}

static void the_tour_tells_what_it_measured(void **state)
{
	for (int ignores = 0; ignores < 2; ignores++) {
		struct stage *stage = stage_new(80, 24, "");

		stage->ignores_out_of_order = ignores;
		tour_start(stage->monitor, true);
		stage_pass(stage, 30 * SECOND);
		assert_has(stage_screen(stage), "1/9 One in-order queue");
		change(stage, " ");
		assert_screen(stage_screen(stage), ignores ? "tour-ignored" : "tour-honoured");
		stage_type(stage, "ba");
		stage_pass(stage, 100 * SECOND);
		if (!ignores)
			assert_screen(stage_screen(stage), "tour-summary");
		assert_true(tour_is_summary(stage->monitor->tour));
		stage_free(stage);
	}
}

static void no_key_has_two_meanings(void **state)
{
	for (int a = 0; a < ACTION_COUNT * BINDINGS_MAX; a++)
		for (int b = 0; b < a; b++) {
			const struct action *first = &actions[a / BINDINGS_MAX];
			const struct action *second = &actions[b / BINDINGS_MAX];
			int key = first->bindings[a % BINDINGS_MAX].key;

			assert_false(key && key == second->bindings[b % BINDINGS_MAX].key &&
				     first->places & second->places);
		}
}

TEST_MAIN(TEST(each_mode_and_view_looks_as_recorded),
	  TEST(a_large_screen_and_ascii_look_as_recorded),
	  TEST(a_frozen_picture_outlasts_the_history),
	  TEST(a_short_window_is_held_and_a_long_one_scrolls), TEST(many_lanes_scroll),
	  TEST(the_mouse_selects_zooms_and_presses),
	  TEST(a_refused_mode_is_skipped_and_leaves_the_old_one), TEST(names_stay_text),
	  TEST(the_tour_tells_what_it_measured), TEST(no_key_has_two_meanings))
