/* `watch -m multi-queue` and its keys, on real PoCL. SEEDS=N runs more random programs. */
#include "../support/shell.h"
#include "../support/test.h"

#define WATCH "clgantt watch --no-ui --json --report report.json -m multi-queue "

/* Leaves the report as the last JSON. */
static void assert_same_as_alone(const char *flags, const char *program)
{
	print_message("%s %s\n", flags, program);
	assert_status(shell("%s >alone.txt && " WATCH "%s %s >spread.txt && test -s alone.txt && "
			    "diff alone.txt spread.txt >&2 && cat report.json",
			    program, flags, program),
		      0);
	assert_near(number_at("dropped"), 0);
}

static void random_programs_compute_the_same(void **state)
{
	assert_same_as_alone("", "random_spread 0 ${SEEDS:-60}");
	assert_true(number_at("multi_queue.on_hidden_queues") > number_at("commands") / 3);
	assert_false(finding_at("findings", "race"));
	assert_same_as_alone("-q 2", "random_spread 5000 20");
	assert_near(number_at("multi_queue.queues"), 2);
}

static void spreading_hangs_no_program(void **state)
{
	static const char *const programs[] = {"gate-opens-later",  "gate-behind-others",
					       "failed-gate",       "blocked-thread",
					       "threads",           "callback-opens-gate",
					       "callbacks-enqueue", "callback-takes-lock",
					       "unflushed-queues",  "native-kernel-waits",
					       "two-contexts",      "random 1"};

	for (size_t i = 0; i < COUNT_OF(programs); i++)
		assert_status(shell(WATCH "entangled %s | grep done", programs[i]), 0);
}

static void each_chain_keeps_a_queue_and_nobody_is_blamed(void **state)
{
	assert_same_as_alone("--record run.csv", "streams declared");
	assert_near(number_at("multi_queue.queues"), 4);
	assert_near(number_at("multi_queue.on_hidden_queues"), 12);
	assert_true(json_is_null(at("multi_queue.obstacle")));
	assert_false(finding_at("findings", "in-order-queue"));
	assert_has(text_at("summary"), "spread over 4 queues, as asked");

	json_t *live = json_incref(at("multi_queue"));

	assert_status(shell("clgantt report --json run.csv"), 0);
	assert_true(json_equal(live, at("multi_queue")));
	json_decref(live);
	assert_has(shell("clgantt report run.csv")->out, "↳hidden");
}

static void the_report_says_what_stood_in_the_way(void **state)
{
	assert_same_as_alone("--record careless.csv", "streams careless");
	assert_near(number_at("multi_queue.on_hidden_queues"), 0);
	assert_has(text_at("multi_queue.obstacle"), "argument 1 of careless, which is not const");
	assert_status(shell("clgantt report --json careless.csv"), 0);
	assert_has(text_at("multi_queue.obstacle"), "argument 1 of careless, which is not const");
	assert_status(shell("clgantt try --json --runs 1 streams careless"), 0);
	assert_has(text_at("text"), "argument 1 of careless, which is not const");
	assert_same_as_alone("", "streams prints");
	assert_has(text_at("multi_queue.obstacle"), "prints prints");
}

static void the_program_sees_what_its_queue_promised(void **state)
{
	assert_same_as_alone("", "streams destructor");
	assert_near(number_at("multi_queue.on_hidden_queues"), 13);
	assert_same_as_alone("", "streams profiles");
	assert_near(number_at("multi_queue.on_hidden_queues"), 13);
}

static void flags_that_cannot_be_met_are_refused(void **state)
{
	static const char *const cases[][2] = {{"--verify", "--verify"}, {"-q 33", "at most 32"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell(WATCH "%s true", cases[i][0]);

		assert_status(ran, 2);
		assert_has(ran->err, cases[i][1]);
	}
}

static void the_keys_go_through_the_modes_and_compare_them(void **state)
{
	tmux_open(120, 36, "clgantt watch --record keys.csv streams until-stopped");
	screen_await("LIVE");
	tmux("send-keys m m");
	screen_await("MULTI-QUEUE");
	screen_await("↳hidden");
	shell_await("grep -q spread keys.csv");
	tmux("send-keys m");
	screen_await_gone("MULTI-QUEUE");
	shell_await("! tail -n 40 keys.csv | grep -q spread");
	tmux("send-keys M");
	screen_await("Each mode has been tried");
	screen_await("1.00×");
	tmux("send-keys M");
	screen_await("waits for its turn");
	file_write("stop", "");
	screen_await("ENDED, status 0");
	screen_await("not measured before the program ended");
}

TEST_MAIN(TEST(random_programs_compute_the_same), TEST(spreading_hangs_no_program),
	  TEST(each_chain_keeps_a_queue_and_nobody_is_blamed),
	  TEST(the_report_says_what_stood_in_the_way),
	  TEST(the_program_sees_what_its_queue_promised),
	  TEST(flags_that_cannot_be_met_are_refused),
	  TMUX_TEST(the_keys_go_through_the_modes_and_compare_them))
