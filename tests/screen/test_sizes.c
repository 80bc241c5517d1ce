#include "../support/shell.h"
#include "../support/stage.h"

#include "clgantt/ui/actions.h"
#include "clgantt/ui/tour.h"

/* The boxes lie within the whole, from top to bottom, without overlapping. */
static bool are_stacked(struct box whole, const struct box *boxes, size_t count)
{
	int y = whole.y;

	for (const struct box *box = boxes; box < boxes + count; box++) {
		if (box->height < 0 || box->y < y || box->x < whole.x ||
		    box->x + box->width > whole.x + whole.width)
			return false;
		y = box->y + box->height;
	}
	return y <= whole.y + whole.height;
}

static bool chart_fits(struct box body, int rows)
{
	struct chart_layout chart = layout_chart(body, rows, rows % 3 * 66);
	const struct box bands[] = {chart.ruler, chart.lanes, chart.at_once, chart.units};
	int needed = (chart.rows_shown - 1) * chart.pitch + layout_bar_height(chart.pitch);

	return are_stacked(body, bands, COUNT_OF(bands)) && chart.rows_shown >= 1 &&
	       needed <= chart.lanes.height && (chart.rows_shown == rows || chart.pitch == 1) &&
	       chart.left + chart.columns <= body.width;
}

static void every_size_has_a_layout_for_any_number_of_queues(void **state)
{
	for (int width = 1; width <= 300; width++)
		for (int height = 1; height <= 100; height++) {
			struct layout layout =
				layout_screen(width, height,
					      PART_TILES | (width % 2 ? PART_STRIP : PART_CAPTION));
			const struct box parts[] = {layout.title, layout.settings, layout.body,
						    layout.tiles, layout.strip,    layout.sentence,
						    layout.keys};

			if (!are_stacked((struct box){0, 0, width, height}, parts, COUNT_OF(parts)))
				fail_msg("the screen at %dx%d", width, height);
			for (int rows = 1; rows <= QUEUES_MAX; rows++)
				if (!chart_fits(layout.body, rows))
					fail_msg("%d lanes at %dx%d", rows, width, height);
		}
}

static struct input random_input(uint64_t *seed, const struct monitor *monitor)
{
	static const int mouse[] = {INPUT_CLICK, INPUT_CLICK, INPUT_WHEEL_UP, INPUT_WHEEL_DOWN};
	int key = actions[random_below(seed, ACTION_COUNT)].bindings[random_below(seed, 2)].key;

	if (!key)
		key = random_below(seed, 4) ? mouse[random_below(seed, 4)]
					    : (int)random_below(seed, 512);
	return (struct input){key, (int)random_below(seed, monitor->width + 2),
			      (int)random_below(seed, monitor->height + 2)};
}

static void assert_rows_fit(struct stage *stage)
{
	char *rest = NULL;

	stage_screen(stage);
	for (const char *row = strtok_r(stage->dump, "\n", &rest); row;
	     row = strtok_r(NULL, "\n", &rest))
		assert_true(text_width(row) <= stage->monitor->width);
}

static void take_random_step(struct stage *stage, uint64_t *seed)
{
	int64_t roll = random_below(seed, 10);
	bool small = random_below(seed, 2);
	int width = 1 + (int)random_below(seed, small ? 40 : 300);
	int height = 1 + (int)random_below(seed, small ? 14 : 100);

	if (roll == 0)
		monitor_resize(stage->monitor, width, height);
	if (roll <= 2)
		stage_pass(stage, random_below(seed, 400) * MS);
	monitor_input(stage->monitor, random_input(seed, stage->monitor));
}

/* STEPS sets how many there are for each seed. */
static void random_keys_clicks_and_sizes_leave_a_working_screen(void **state)
{
	const char *steps = getenv("STEPS");

	file_write("wide.ini", "[日本語のカーネル]\nkernel = alu\n[e\xcc\x81]\nkernel = alu\n");
	assert_status(shell("cd tree/tests/data/traces; (echo '# device=Model'; cat "
			    "amd-a10-8-queues.csv; echo '# device=Model 2'; tail -9 "
			    "amd-a10-8-queues.csv) >$OLDPWD/two.csv"),
		      0);
	for (uint64_t start = 0; start < 5; start++) {
		struct stage *stage =
			start == 4 ? stage_view(80, 24, "two.csv")
				   : stage_new(80, 24, start % 2 ? "mix=wide.ini queues=12" : "");
		uint64_t seed = start;

		stage->refuses_out_of_order = start == 2;
		if (start == 2)
			stage_pass(stage, SECOND);
		if (start == 3)
			tour_start(stage->monitor, false);
		for (long step = steps ? strtol(steps, NULL, 10) : 800; step > 0; step--) {
			take_random_step(stage, &seed);
			assert_rows_fit(stage);
		}
		monitor_resize(stage->monitor, 80, 24);
		stage_type(stage, "\033\033\033\0330");
		stage_pass(stage, 2 * SECOND);
		assert_has(stage_screen(stage), "q Quit");
		assert_has(stage->dump, "Model");
		stage_free(stage);
	}
}

TEST_MAIN(TEST(every_size_has_a_layout_for_any_number_of_queues),
	  TEST(random_keys_clicks_and_sizes_leave_a_working_screen))
