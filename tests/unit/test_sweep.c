/* Lists and ranges, their combinations, and the point of a curve at which the gain ends. */
#include "../support/shell.h"

#include "clgantt/analysis/figures/gain_curve.h"
#include "clgantt/config/sweep.h"

static struct sweep sweep;
static struct error error;

static bool parse(enum option_id id, const char *text)
{
	struct settings settings = {0};

	return sweep_parse(&sweep, &settings, id, text, &error);
}

static void lists_and_ranges_give_their_values(void **state)
{
	static const struct {
		enum option_id id;
		const char *text, *values;
	} cases[] = {
		{OPTION_GROUPS, "1..8", "1, 2, 4, 8"},
		{OPTION_GROUPS, "3..20", "3, 6, 12, 20"},
		{OPTION_GROUPS, "132, 1 .. 4,2", "1, 2, 4, 132"},
		{OPTION_GROUPS, "4..4", ""},
		{OPTION_KERNEL_TIME, "250us..1ms", "250us, 500us, 1ms"},
		{OPTION_LOCAL_SIZE, "32..64,auto", "auto, 32, 64"},
		{OPTION_MODE, "multi-queue,in-order", "multi-queue, in-order"},
		{OPTION_PROFILING, "on,off", "on, off"},
		{OPTION_MIX, "alu,../my.ini", "alu, ../my.ini"},
		{OPTION_DEVICE, "Radeon (navi22, LLVM 15)", ""},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct sweep_axis *axis = &sweep.axes[cases[i].id];
		char values[256] = "";

		assert_true(parse(cases[i].id, cases[i].text));
		for (unsigned k = 0; k < axis->count; k++)
			text_list(values, sizeof(values), sweep_axis_value(axis, k));
		assert_string_equal(values, cases[i].values);
	}
}

static void a_mistake_is_refused_before_a_driver_is_needed(void **state)
{
	static const char *const cases[][2] = {
		{"run -g 8..1", "write 1..8"},
		{"run -g 1..", "both of its ends"},
		{"run -g 1,024", "write a number without one"},
		{"run --kernel-time 2,5ms", "write a decimal point"},
		{"run -l auto..64", "cannot have 'auto' as an end"},
		{"run -m in-order,sideways", "'sideways'"},
		{"run -x alu,nothing", "nothing"},
		{"run -g $(seq -s, 257)", "limit of 256 values"},
		{"run -g $(seq -s, 143) -q $(seq -s, 7)", "1001 combinations"},
		{"report -g 1..4 t.csv", "lists and ranges are for: run"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell("OCL_ICD_VENDORS=$PWD clgantt %s", cases[i][0]);

		assert_status(ran, 2);
		assert_has(ran->err, cases[i][1]);
	}
}

static void every_combination_comes_once(void **state)
{
	bool seen[2][5][101] = {0};

	sweep = (struct sweep){0};
	assert_true(parse(OPTION_MODE, "in-order,out-of-order") &&
		    parse(OPTION_QUEUES, "1,2,3,4") && parse(OPTION_GROUPS, "1..100") &&
		    sweep_check_size(&sweep, &error));
	assert_int_equal(sweep_size(&sweep), 2 * 4 * 8);
	for (unsigned i = 0; i < sweep_size(&sweep); i++) {
		struct settings settings = {0};

		sweep_apply(&sweep, i, &settings);
		assert_int_equal(settings.groups, MIN(1 << i % 8, 100));
		assert_false(seen[settings.mode][settings.queues][settings.groups]);
		seen[settings.mode][settings.queues][settings.groups] = true;
	}
}

static void a_curve_is_read_for_where_its_gain_ends(void **state)
{
	static const struct {
		double speedups[5];
		struct gain_curve expected;
	} cases[] = {
		{{3.9, 4, 2, 1.2, 1}, {1, 3, NO_POINT, NO_POINT}},
		{{1.3, 1.2, 1.15, 1.05, 1}, {0, 3, NO_POINT, NO_POINT}},
		{{1, 1.05, 0.9, 1, 1}, {NO_POINT, NO_POINT, NO_POINT, NO_POINT}},
		{{1, 2, 3.9, 4, 4}, {3, NO_POINT, NO_POINT, 2}},
		{{1, 2, 4, 8, 16}, {4, NO_POINT, NO_POINT, NO_POINT}},
		{{4, NAN, 1, 2, 1}, {0, 2, 3, NO_POINT}},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct gain_curve curve = gain_curve_read(cases[i].speedups, 5);

		assert_memory_equal(&curve, &cases[i].expected, sizeof(curve));
	}
}

/* Made up: four kernels of 1 ms, which run at once up to 2 groups, and one by one from 4. */
static void the_report_marks_where_the_gain_ends(void **state)
{
	assert_status(
		shell("awk -v OFS=, 'BEGIN { print \"# format=2\\n# sweep=groups 1 2 4 8\"; print "
		      "\"queue,groups,start,end,solo_ns\"; for (s = 1; s <= 4; s++) { print \"# "
		      "segment=\" s \"\\n# combination=\" s \" measured \" s; for (q = 0; q < 4; "
		      "q++) { t = s * 1e7 + (s > 2) * q * 1e6; print q, 2 ^ (s - 1), t, t + 1e6, "
		      "1e6 } } }' >s.csv && clgantt report --json s.csv"),
		0);
	assert_near(number_at("sweep.rows.1.speedup"), 4);
	assert_near(number_at("sweep.rows.2.speedup"), 1);
	assert_near(number_at("sweep.curves.0.ends_at"), 4);

	const char *text = shell("LC_ALL=C clgantt report s.csv")->out;

	assert_has(text, "at best, with 1 group; the gain ends at 4 groups.");
	assert_has(text, "gain ends\n");
	assert_has(shell("sed 's/=4 measured/=5 measured/' s.csv | clgantt report -")->err,
		   "standard input:23: combination");
	assert_status(shell("sed /sweep=/d s.csv | clgantt report --json -"), 0);
	assert_true(json_is_null(at("sweep")));
}

/* Made up: four kernels of 1 ms run at once, and with more groups each needs less time alone. */
static void the_report_calls_a_loss_a_loss(void **state)
{
	static const int solo_us[] = {1000, 250, 200, 150};
	char text[2048] = "# format=2\n# sweep=groups 1 2 4 8\nqueue,groups,start,end,solo_ns\n";

	for (int i = 0; i < 4; i++) {
		TEXT_APPEND(text,
			    "# segment=%d\n# settings=queues=4\n# combination=%d measured %d\n",
			    i + 1, i + 1, i + 1);
		for (int queue = 0; queue < 4; queue++)
			TEXT_APPEND(text, "%d,%d,%d0000000,%d1000000,%d000\n", queue, 1 << i, i + 1,
				    i + 1, solo_us[i]);
	}
	file_write("s.csv", text);
	assert_status(shell("clgantt report --json s.csv"), 0);
	assert_true(json_is_false(at("sweep.rows.1.loss")) &&
		    json_is_true(at("sweep.rows.2.loss")));
	assert_true(json_is_true(at("segments.2.loss")));
	assert_string_equal(text_at("sweep.rows.2.verdict"), "no-gain");
	assert_near(number_at("sweep.curves.0.loss_at"), 4);
	assert_has(
		text_at("sweep.curves.0.summary"),
		"ends at 2 groups. Overlap is a loss at 4 groups, and worst at 8 groups: 0.60×.");
	assert_has(shell("clgantt report s.csv")->out, "  loss\n");
}

TEST_MAIN(TEST(the_report_calls_a_loss_a_loss), TEST(lists_and_ranges_give_their_values),
	  TEST(a_mistake_is_refused_before_a_driver_is_needed), TEST(every_combination_comes_once),
	  TEST(a_curve_is_read_for_where_its_gain_ends), TEST(the_report_marks_where_the_gain_ends))
