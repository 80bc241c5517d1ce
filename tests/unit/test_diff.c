/* `diff`, and the flags that make clgantt a gate in CI. */
#include "../support/shell.h"
#include "../support/test.h"

#define HEAD "queue,kernel,queue_mode,groups,local_size,queued_ms,start_ms,end_ms\n"
#define SERIAL                                                                                     \
	HEAD "0,blur,in-order,1,64,0,0,10\n0,edge,in-order,1,64,0,10,20\n"                         \
	     "0,blur,in-order,1,64,0,20,30\n0,edge,in-order,1,64,0,30,40\n"
#define SIDE_BY_SIDE                                                                               \
	HEAD "1,edge,in-order,1,64,0,0,8\n0,blur,in-order,1,64,0,0,10\n"                           \
	     "1,edge,in-order,1,64,0,8,16\n0,blur,in-order,1,64,0,10,20\n"
#define FORMATS "tree/tests/data/formats/"

static void write_pair(void)
{
	file_write("before.csv", SERIAL);
	file_write("after.csv", SIDE_BY_SIDE);
}

static void diff_gives_times_kernels_and_findings(void **state)
{
	write_pair();

	json_t *report = json_deep_copy(shell("clgantt report --json before.csv")->json);

	assert_status(shell("clgantt diff before.csv --json - <after.csv"), 0);
	assert_true(json_equal(report, at("before")));
	json_decref(report);
	assert_near(number_at("after.time.total_ns"), 20 * MS);
	assert_near(number_at("speedup"), 2);
	assert_string_equal(text_at("findings_gone.0"), "in-order-queue");
	assert_int_equal(json_array_size(at("findings_gone")), 1);
	assert_int_equal(json_array_size(at("findings_new")), 0);
	assert_int_equal(json_array_size(at("warnings")), 0);
	assert_string_equal(text_at("per_kernel.0.name"), "edge");
	assert_near(number_at("per_kernel.0.before.total_ns"), 20 * MS);
	assert_near(number_at("per_kernel.0.after.p50_ns"), 8 * MS);
	assert_status(shell("clgantt diff after.csv before.csv --json"), 0);
	assert_string_equal(text_at("findings_new.0"), "in-order-queue");
}

/* The columns that the bars take, in the row of q0 after a heading. */
static double bars_under(const char *text, const char *heading)
{
	const char *row = strstr(strstr(text, heading), "\nq0 ") + strlen("\nq0 ");

	return (double)strcspn(row + strspn(row, " "), " ");
}

static void diff_draws_both_on_one_scale(void **state)
{
	write_pair();

	const char *text = shell("clgantt diff --ascii before.csv after.csv")->out;

	assert_has(text, "2.00x as fast: 40ms before, 20ms after (-50.0%)");
	assert_has(text, "gone    in-order-queue");
	assert_has(text, "-4ms");
	assert_true(bars_under(text, "\nbefore\n") > 60);
	assert_about(bars_under(text, "\nafter\n"), bars_under(text, "\nbefore\n") / 2, 1);
}

static void diff_warns_of_what_makes_it_unfair(void **state)
{
	static const struct {
		const char *make, *id, *words;
	} cases[] = {
		{"sed '$d' before.csv", "different-work", "edge was launched 2 times, then 1"},
		{"sed 's/blur/sharpen/' before.csv", "different-work",
		 "sharpen was launched 0 times, then 2"},
		{"sed 's/edge,in-order,1,/edge,in-order,4,/' before.csv", "different-work",
		 "edge had 128 work-items in all, then 512"},
		{"sed 's/=card/=other/' before.csv", "different-devices",
		 "card before; other after"},
		{"echo '# dropped=3'; cat before.csv", "incomplete", "missing from other.csv"},
		{"echo '# records=setup'; cat before.csv", "different-sources", "Only other.csv"},
	};

	file_write("before.csv", "# device=card\n" SERIAL);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(shell("(%s) >other.csv; clgantt diff --json before.csv other.csv",
				    cases[i].make),
			      0);
		assert_int_equal(json_array_size(at("warnings")), 1);
		assert_string_equal(text_at("warnings.0.id"), cases[i].id);
		assert_has(text_at("warnings.0.text"), cases[i].words);
		assert_has(shell("clgantt diff before.csv other.csv")->out, "warning: ");
	}
	assert_has(shell("clgantt diff " FORMATS "sweep-2.csv " FORMATS "sweep-2.csv")->out,
		   "segments");
}

static void any_two_traces_can_be_compared(void **state)
{
	assert_status(shell("for each in tree/tests/data/traces/*.csv " FORMATS "*.csv; do "
			    "clgantt diff $each " FORMATS "recording-2.csv >out || exit; done"),
		      0);
	file_write("t.csv", HEAD "0,\"\x1b[2Jx\",in-order,1,1,0,0,1\n");
	assert_lacks(shell("clgantt diff t.csv " FORMATS "recording-2.csv")->out, "\x1b");
}

static void max_slowdown_fails_only_past_its_limit(void **state)
{
	write_pair();
	assert_status(shell("clgantt diff before.csv after.csv --max-slowdown 0"), 0);
	assert_status(shell("clgantt diff before.csv before.csv --max-slowdown 0"), 0);
	assert_status(shell("clgantt diff after.csv before.csv --max-slowdown 100%%"), 0);

	const struct ran *ran =
		shell("clgantt diff after.csv before.csv --max-slowdown 99.9 --json");

	assert_status(ran, 1);
	assert_has(ran->err, "before.csv takes 100% longer than after.csv");
	assert_near(number_at("speedup"), 0.5);
	file_write("untimed.csv", "queued,submit,start,end\n0,1,2,3\n0,1,2,3\n0,1,2,3\n0,1,2,3\n");
	ran = shell("clgantt diff before.csv untimed.csv --max-slowdown 5 --json");
	assert_status(ran, 1);
	assert_has(ran->err, "untimed.csv has no usable times");
	assert_true(json_is_null(at("speedup")));
}

static void wrong_calls_name_their_cause(void **state)
{
	static const char *const cases[][2] = {
		{"diff", "each of the files is missing"},
		{"diff before.csv", "the second file is missing"},
		{"diff before.csv after.csv third.csv", "one word too many"},
		{"diff before.csv absent.csv", "cannot open absent.csv"},
		{"diff - -", "only one of the two"},
		{"diff before.csv after.csv >>after.csv", "goes to the trace itself"},
		{"diff before.csv after.csv --max-slowdown 5,5", "not a percentage"},
		{"diff before.csv after.csv --max-slowdown=-5", "not a percentage"},
		{"diff before.csv after.csv --max-slowdown nan", "not a percentage"},
		{"report before.csv --fail-on race,rase", "no finding is called 'rase'"},
		{"report before.csv --fail-on ''", "no finding is called ''"},
		{"run --fail-on rase", "clgantt findings lists them"},
		{"watch --no-ui --fail-on rase touch ran", "no finding is called"},
		{"view before.csv --fail-on race", "it is for: run, watch, report"}};

	write_pair();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell("clgantt %s", cases[i][0]);

		assert_status(ran, 2);
		assert_has(ran->err, cases[i][1]);
	}
	assert_status(shell("test ! -e ran"), 0);
}

static void fail_on_follows_the_findings(void **state)
{
	write_pair();
	assert_status(shell("clgantt report after.csv --fail-on in-order-queue"), 0);
	assert_status(shell("clgantt report before.csv --fail-on host-wait,late-flush"), 0);
	assert_has(shell("! clgantt report before.csv --fail-on race")->err,
		   "cannot rule out race, because the trace does not say which memory");
	assert_has(shell("! clgantt report before.csv --fail-on leak")->err,
		   "cannot rule out leak, because the trace is not of a watched program");
	assert_status(shell("clgantt report before.csv --fail-on in-order-queue --fail-on race"),
		      1);

	const struct ran *ran =
		shell("clgantt report before.csv --json --fail-on 'race, In_Order_Queue'");

	assert_status(ran, 1);
	assert_has(ran->err, "found in-order-queue");
	assert_true(finding_at("findings", "in-order-queue"));
	assert_has(
		shell("bash -c '. <(clgantt --completion); _clgantt clgantt leak,in-o --fail-on; "
		      "echo $COMPREPLY'")
			->out,
		"leak,in-order-queue");
}

static void fail_on_works_for_run_and_watch(void **state)
{
	static const char watch[] = "clgantt watch --no-ui --fail-on race";

	assert_status(shell("clgantt run -m in-order --launches 8 --fail-on in-order-queue"), 1);
	assert_status(shell("clgantt run -m in-order --launches 8 --fail-on race"), 0);
	assert_status(shell("%s entangled threads", watch), 0);
	assert_status(shell("%s --json entangled race 2>&1 >out", watch), 1);
	assert_true(finding_at("findings", "race"));
	assert_status(shell("%s sh -c 'entangled race; exit 7'", watch), 7);
}

TEST_MAIN(TEST(diff_gives_times_kernels_and_findings), TEST(diff_draws_both_on_one_scale),
	  TEST(diff_warns_of_what_makes_it_unfair), TEST(any_two_traces_can_be_compared),
	  TEST(max_slowdown_fails_only_past_its_limit), TEST(wrong_calls_name_their_cause),
	  TEST(fail_on_follows_the_findings), TEST(fail_on_works_for_run_and_watch))
