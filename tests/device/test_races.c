/*
 * Races in programs that really run under `watch`. SEEDS=1000 tries more random programs, and
 * SEEDS_ON='NAME=VALUE ...' tries them with those variables, as on another driver.
 */
#include "../support/order_plan.h"
#include "../support/shell.h"

enum { QUICK_SEEDS = 20 };

struct totals {
	int pairs[PLAN_RACE + 1], ordered_conflicts, clean_programs;
	int races_by_call[PLAN_MARKER], races_by_area[PLAN_AREAS], cancelled;
};

static int step_of(const json_t *pair, const char *side)
{
	const char *caller = json_string_value(
		json_object_get(json_object_get(json_object_get(pair, side), "site"), "caller"));

	assert_has(caller ? caller : "", " in step_");
	return (int)strtol(strstr(caller ? caller : "", "step_") + strlen("step_"), NULL, 10);
}

static bool comes_before(const uint64_t before[PLAN_STEPS], int a, int b)
{
	return before[b] >> a & 1;
}

static bool are_ordered(const uint64_t before[PLAN_STEPS], int a, int b)
{
	return comes_before(before, a, b) || comes_before(before, b, a);
}

/* A race need not be reported if ordering one that is, and is no weaker, would cure it too. */
static bool is_reported(enum plan_conflict reported[PLAN_STEPS][PLAN_STEPS],
			const uint64_t before[PLAN_STEPS], int first, int second,
			enum plan_conflict conflict)
{
	for (int later = first; later < second; later++)
		if ((later == first || comes_before(before, first, later)) &&
		    reported[later][second] >= conflict)
			return true;
	return false;
}

static void order_as_run(const struct order_plan *plan, uint64_t before[PLAN_STEPS])
{
	char *timing = file_read(PLAN_TIMING_FILE);
	char *next = timing;
	int set_by_step[PLAN_STEPS];

	for (int i = 0; i < PLAN_STEPS; i++)
		set_by_step[i] = (int)strtol(next, &next, 10);
	free(timing);
	order_plan_order(plan, set_by_step, before);
}

/* PoCL has no USM of its own, so the test layer gives it to every other program. */
static const char *driver_for(int seed)
{
	const char *wanted = getenv("SEEDS_ON");

	return wanted ? wanted : seed % 2 ? "" : FAULTS("extra-calls");
}

static void check_program(int seed, struct totals *totals)
{
	struct order_plan plan = order_plan_make((uint64_t)seed);
	enum plan_conflict reported[PLAN_STEPS][PLAN_STEPS] = {{PLAN_NO_CONFLICT}};
	uint64_t promised[PLAN_STEPS];
	uint64_t with_luck[PLAN_STEPS];

	assert_status(shell("%s clgantt watch --no-ui --json -- random_order %d 2>&1",
			    driver_for(seed), seed),
		      0);
	order_plan_order(&plan, NULL, promised);
	order_as_run(&plan, with_luck);
	if (number_at("races.unchecked") > 0 || finding_at("findings", "missing-flush") ||
	    finding_at("findings", "stuck"))
		fail_msg("seed %d: not checked in full, or a false alarm", seed);
	totals->clean_programs += !json_array_size(at("races.pairs"));
	for (size_t i = 0; i < json_array_size(at("races.pairs")); i++) {
		const json_t *pair = json_array_get(at("races.pairs"), i);
		int first = step_of(pair, "first");
		int second = step_of(pair, "second");
		enum plan_conflict found =
			strcmp(json_string_value(json_object_get(pair, "id")), "race") == 0
				? PLAN_RACE
				: PLAN_POSSIBLE_RACE;

		if (are_ordered(promised, first, second) ||
		    found != order_plan_conflict(&plan.steps[first], &plan.steps[second]))
			fail_msg("seed %d: the race of steps %d and %d is invented", seed, first,
				 second);
		reported[first][second] = found;
		totals->pairs[found]++;
		totals->races_by_call[plan.steps[second].call]++;
		totals->races_by_area[plan.steps[second].to.area]++;
	}
	for (int i = 0; i < PLAN_STEPS; i++)
		totals->cancelled += plan.steps[i].call == PLAN_CANCELLED;
	for (int second = 0; second < PLAN_STEPS; second++)
		for (int first = 0; first < second; first++) {
			enum plan_conflict conflict =
				order_plan_conflict(&plan.steps[first], &plan.steps[second]);
			bool ordered = are_ordered(with_luck, first, second);

			totals->ordered_conflicts += conflict && ordered;
			if (conflict && !ordered &&
			    !is_reported(reported, promised, first, second, conflict))
				fail_msg("seed %d: the race of steps %d and %d is missed", seed,
					 first, second);
		}
}

static void random_programs_agree_with_brute_force(void **state)
{
	const char *wanted = getenv("SEEDS");
	int seeds = wanted ? (int)strtol(wanted, NULL, 10) : QUICK_SEEDS;
	struct totals totals = {{0}};

	for (int seed = 1; seed <= seeds; seed++)
		check_program(seed, &totals);
	print_message("%d programs, %d without a race; %d races, %d possible ones, %d ordered "
		      "conflicts\n",
		      seeds, totals.clean_programs, totals.pairs[PLAN_RACE],
		      totals.pairs[PLAN_POSSIBLE_RACE], totals.ordered_conflicts);
	assert_true(totals.pairs[PLAN_RACE] && totals.pairs[PLAN_POSSIBLE_RACE] &&
		    totals.ordered_conflicts && totals.cancelled);
	for (int call = 0; call < PLAN_MARKER; call++)
		assert_true(totals.races_by_call[call]);
	for (int area = 0; area < PLAN_AREAS; area++)
		assert_true(totals.races_by_area[area]);
}

static void a_file_suppresses_races_live_and_in_a_recording(void **state)
{
	static const struct {
		const char *text;
		bool suppresses;
	} files[] = {{"kernel = prod*\n", true},
		     {"\xef\xbb\xbf# known\r\nKernel: \"consume\"\r\n", true},
		     {"site = bugs.c\n", true},
		     {"site = programs/bugs.c:* in race\n", true},
		     {"function = launch_on\n", true},
		     {"kernel = prod\nsite = bugs.c:1\nsite = ugs.c\nfunction = consume\n", false},
		     {"", false}};

	assert_status(shell("clgantt watch --no-ui --record r.csv -- known race kernels"), 0);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		file_write("known.ini", files[i].text);
		assert_status(shell("clgantt report --json --suppress known.ini r.csv"), 0);
		assert_int_equal(finding_at("findings", "race"), !files[i].suppresses);
		assert_int_equal(number_at("races.suppressed") > 0, files[i].suppresses);
	}
	file_write("known.ini", "kernel = produce\n");
	assert_has(shell("clgantt watch --no-ui --suppress known.ini -- known race kernels")->err,
		   "races suppressed");
	file_write("known.ini", "# fine\nbugs.c:41\n");
	assert_has(shell("clgantt watch --no-ui --suppress known.ini -- touch ran")->err,
		   "known.ini:2: 'bugs.c' is no key here");
	assert_status(shell("test -e ran"), 1);
}

static void the_screen_and_the_report_give_the_chain_of_a_hang(void **state)
{
	tmux_open(120, 40, "clgantt watch --report report.txt -- known hang for-ever");
	screen_await("clWaitForEvents is STUCK");
	tmux("send-keys q");
	screen_await("still running");
	tmux("send-keys s");
	shell_await("grep -q stuck report.txt");
	assert_has(shell("tr -s '\\n ' ' ' <report.txt")->out,
		   "It waits for consume, which waits for produce, which waits for a user event");
}

static void stale_times_behind_a_user_event_hide_no_hang(void **state)
{
	tmux_open(120, 40, FAULTS("stale-stamps") "clgantt watch -- known hang for-ever");
	screen_await("produce: clEnqueueNDRangeKernel");
	tmux("send-keys q s");
	screen_await_gone("produce: clEnqueueNDRangeKernel");
}

TEST_MAIN(TMUX_TEST(stale_times_behind_a_user_event_hide_no_hang),
	  TEST(random_programs_agree_with_brute_force),
	  TEST(a_file_suppresses_races_live_and_in_a_recording),
	  TMUX_TEST(the_screen_and_the_report_give_the_chain_of_a_hang))
