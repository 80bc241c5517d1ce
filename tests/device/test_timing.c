/* `watch` on a loop of short kernels, of which it times only some. */
#include "../support/shell.h"

/* Events cost a CPU device so little that on a busy machine even this loop may be timed whole. */
#define WATCH FAULTS("gpu") "clgantt watch --no-ui --json --report report.json "
#define SHOW " >/dev/null && cat report.json"

enum { KINDS = 4, TURNS = 5000 };

/* Of the recording's kernels: all, the untimed, and those with a start or an end among the untimed
 * and among all. */
#define COUNT_ROWS                                                                                 \
	"grep -v '^#' r.csv | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }"           \
	" NR > 1 && $at[\"kind\"] ~ /kernel/ { u = $at[\"flags\"] ~ /untimed/; t = "               \
	"($at[\"start_ns\"] $at[\"end_ns\"]) != \"\";"                                             \
	" rows++; untimed += u; both += u && t; timed += t }"                                      \
	" END { printf \"{\\\"rows\\\": %%d, \\\"untimed\\\": %%d, \\\"both\\\": %%d, "            \
	"\\\"timed\\\": %%d}\", rows, untimed, both, timed }'"

static void assert_counts_are_exact(void)
{
	assert_near(number_at("kernels"), KINDS * TURNS);
	assert_near(number_at("invalid"), 0);
	assert_near(number_at("dropped"), 0);
	assert_int_equal(json_array_size(at("per_kernel")), KINDS);
	for (int i = 0; i < KINDS; i++) {
		const json_t *kernel = json_array_get(at("per_kernel"), (size_t)i);

		assert_int_equal(json_integer_value(json_object_get(kernel, "count")), TURNS);
	}
}

static void a_long_loop_is_sampled_and_reopens_the_same(void **state)
{
	assert_status(shell(WATCH "--record r.csv known short-loop long" SHOW), 0);
	assert_counts_are_exact();
	assert_string_equal(text_at("timing.basis"), "estimated");
	assert_true(number_at("timing.timed_share") < 0.5);
	assert_true(json_is_number(at("timing.overhead")));
	assert_about(number_at("launches_per_second") * number_at("span_ns") / 1e9, KINDS * TURNS,
		     1);

	double timed = round(number_at("timing.timed_share") * KINDS * TURNS);

	assert_status(shell("clgantt report --json r.csv | diff report.json -"), 0);
	assert_status(shell(COUNT_ROWS), 0);
	assert_near(number_at("rows"), KINDS * TURNS);
	assert_near(number_at("timed"), timed);
	assert_near(number_at("untimed"), KINDS * TURNS - timed);
	assert_near(number_at("both"), 0);

	/* The first launches are all timed, so look only at the last half. */
	assert_string_equal(shell("grep -v '^#' r.csv | tail -n %d | grep -v untimed | grep -owE "
				  "'first|second|third|fourth' | sort -u | xargs",
				  KINDS * TURNS / 2)
				    ->out,
			    "first fourth second third\n");

	assert_status(shell("clgantt export r.csv -o r.json && clgantt report --json r.json"), 0);
	assert_counts_are_exact();
	assert_about(number_at("timing.timed_share") * KINDS * TURNS, timed, 0.1);
	assert_has(shell("clgantt diff r.csv r.csv")->out,
		   "Only some commands of r.csv were timed");
}

static void a_race_among_untimed_commands_is_found(void **state)
{
	assert_status(shell(WATCH "known short-loop race" SHOW), 0);
	assert_counts_are_exact();
	assert_true(number_at("timing.timed_share") < 0.5);
	assert_near(number_at("races.checked"), KINDS * TURNS);
	assert_true(finding_at("findings", "possible-race"));
}

static void all_are_timed_on_request_and_where_they_are_few_or_long(void **state)
{
	static const char *const commands[] = {
		WATCH "--timing all known short-loop long", WATCH "known short-loop few",
		"env $(known calibrate) " WATCH "known short-loop slow"};

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		assert_status(shell("%s" SHOW, commands[i]), 0);
		assert_near(number_at("timing.timed_share"), 1);
		assert_string_equal(text_at("timing.basis"), "measured");
		assert_true(json_is_number(at("timing.overhead")));
	}
}

TEST_MAIN(TEST(a_long_loop_is_sampled_and_reopens_the_same),
	  TEST(a_race_among_untimed_commands_is_found),
	  TEST(all_are_timed_on_request_and_where_they_are_few_or_long))
