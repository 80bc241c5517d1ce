/* `watch --verify`, `watch -m in-order` and the key m, on real PoCL. */
#include "../support/shell.h"
#include "../support/test.h"

#define WATCH "clgantt watch --no-ui --json --report report.json "
#define REPORT " >out.txt && cat report.json"

static const char *const modes[] = {"-m in-order", "--verify"};

static void assert_ends(const char *mode, const char *program)
{
	print_message("%s %s\n", mode, program);
	assert_status(shell(WATCH
			    "%s entangled %s >out.txt && grep -q done out.txt && cat report.json",
			    mode, program),
		      0);
	assert_near(number_at("dropped"), 0);
	assert_false(finding_at("findings", "race"));
}

static void added_order_hangs_no_program(void **state)
{
	static const char *const programs[] = {"gate-opens-later",
					       "gate-behind-others",
					       "gate-on-one-queue",
					       "many-gates",
					       "failed-gate",
					       "blocked-thread",
					       "callback-opens-gate",
					       "callbacks-enqueue",
					       "callback-takes-lock",
					       "native-kernel-waits",
					       "unflushed-queues",
					       "random 1",
					       "random 2",
					       "random 3"};

	for (size_t mode = 0; mode < COUNT_OF(modes); mode++)
		for (size_t i = 0; i < COUNT_OF(programs); i++)
			assert_ends(modes[mode], programs[i]);
}

static void threads_contexts_and_a_shared_gate_are_ordered_too(void **state)
{
	static const char *const programs[] = {"threads", "two-contexts", "starting-gate"};

	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		assert_ends("-m in-order", programs[i]);
		assert_near(number_at("concurrency.peak"), 1);
		assert_near(number_at("added_order.one_at_a_time"), number_at("commands"));
		assert_int_equal(json_array_size(at("notes")), 0);
		assert_ends("--verify", programs[i]);
		assert_near(number_at("added_order.samples"), 2);
	}
}

static void a_wait_that_is_left_out_is_noted(void **state)
{
	assert_ends("-m in-order", "gate-opens-later");
	assert_has(text_at("notes.0"), "may not have run alone");
}

static void order_that_stops_a_program_is_named_while_it_hangs(void **state)
{
	assert_status(shell("entangled spinning-kernel"), 0);
	for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
		shell("rm -f report.json err.txt; " WATCH
		      "%s --record t.csv entangled spinning-kernel >out.txt 2>err.txt & echo $! "
		      ">job",
		      modes[mode]);
		shell_await("grep 'raise has waited .* for await to end, only because' err.txt");
		shell("kill $(cat job)");
		shell_await("grep schema report.json");
		assert_status(shell("clgantt report --json t.csv | diff report.json - && cat "
				    "report.json"),
			      0);
		assert_true(finding_at("findings", "stuck"));
		assert_has(text_at("summary"), "by the order that clgantt added");
	}
}

/* The second run begins later, so the first has been examined when the second is named. */
static void a_long_kernel_that_holds_back_unrelated_work_is_no_hang(void **state)
{
	shell("rm -f report.json err.txt; " WATCH
	      "--verify --record t.csv entangled spinning-kernel 2 "
	      ">out.txt 2>quiet.txt &");
	shell_await("grep -i map t.csv");
	shell("clgantt watch --no-ui --verify entangled spinning-kernel >out.txt 2>err.txt & echo "
	      "$! >job");
	shell_await("grep 'only because' err.txt");
	shell("kill $(cat job); touch stop");
	shell_await("grep schema report.json");
	assert_string_equal(shell("rm stop; cat quiet.txt")->out, "");
}

static void a_queue_has_the_order_that_was_asked_for(void **state)
{
	assert_status(shell(FAULTS("drop-ooo") WATCH "entangled race-on-one-queue" REPORT), 0);
	assert_true(finding_at("findings", "race"));
}

static void a_race_is_still_found_and_its_result_comes_right(void **state)
{
	assert_status(shell(WATCH "-m in-order --record t.csv entangled race" REPORT), 0);
	assert_true(finding_at("findings", "race"));
	assert_status(shell("grep -q 'stale=0' out.txt"), 0);
	assert_status(
		shell("clgantt report --json t.csv >again.json && cmp again.json report.json"), 0);
	/* No command of this program has a wait list. */
	assert_status(shell("awk -F, '/^queue/ { for (i = 1; i <= NF; i++) at[$i] = i } "
			    "/one-at-a-time/ { n++; "
			    "if ($at[\"waits_for\"]) exit 1 } END { if (!n) exit 1 }' t.csv"),
		      0);
}

static void added_order_is_marked_and_nobody_is_blamed(void **state)
{
	static const char *const cures[] = {"side-by-side", "own-chains", "queued-reads"};

	for (size_t i = 0; i < COUNT_OF(cures); i++) {
		assert_status(shell(WATCH "-m in-order --record t.csv subject %s 8 100000" REPORT,
				    cures[i]),
			      0);
		assert_near(number_at("concurrency.peak"), 1);
		assert_has(text_at("summary"), "as asked");
		assert_lacks(text_at("summary"), "worth changing");
		assert_int_equal(json_array_size(at("findings")), 0);
	}
	assert_has(shell("clgantt report t.csv")->out, "ran one at a time");
	assert_has(shell("clgantt report --full --ascii t.csv | grep '^q1'")->out, "/");
	assert_has(shell("clgantt export t.csv -o t.svg && cat t.svg")->out, "made to run alone");
	assert_has(shell("clgantt export t.csv -o t.json && cat t.json")->out, "made_to_run_alone");
	assert_has(shell("clgantt diff t.csv t.csv")->out, "-m in-order");
}

/* On a busy machine there may be no gain, but it is known either way. */
static void samples_are_few_and_give_the_speedup_its_basis(void **state)
{
	assert_status(shell(WATCH "--verify subject side-by-side 100 30000" REPORT), 0);
	assert_near(number_at("added_order.samples"), 3);
	assert_string_equal(text_at("speedup.basis"), "solo");
	assert_true(number_at("concurrency.mean") > 1.5);
}

/* The load is sampled, so the program runs until its kernels have spanned a second. */
static void the_load_of_other_programs_is_recorded_on_a_cpu(void **state)
{
	assert_status(
		shell("for core in $(seq $((2 * $(nproc)))); do while :; do :; done & "
		      "loops=\"$loops $!\"; done; " WATCH
		      "--record busy.csv entangled until-stopped & "
		      "until awk -F, '/spin/ { if (!first) first = $6; last = $6 } END { exit last "
		      "- first < 1e9 }' busy.csv || ! kill -0 $!; do sleep 0.1; done; "
		      "kill $loops; touch stop; wait $!; rm stop"),
		0);
	assert_status(shell("grep -E 'other_load=(0.[3-9]|[1-9])' busy.csv"), 0);
}

static void nothing_is_added_unless_asked_for(void **state)
{
	file_write("config/clgantt/settings.ini", "mode = in-order\n");
	assert_status(shell("CLGANTT_WATCH_ORDER=2 " WATCH "subject side-by-side 8 1000" REPORT),
		      0);
	remove("config/clgantt/settings.ini");
	assert_near(number_at("added_order.samples") + number_at("added_order.one_at_a_time") +
			    number_at("added_order.waits"),
		    0);

	const struct ran *ran = shell(WATCH "-m out-of-order true");

	assert_status(ran, 2);
	assert_has(ran->err, "in-order and multi-queue");
}

static void the_key_m_begins_and_ends_it(void **state)
{
	tmux_open(120, 30, "clgantt watch --record keys.csv entangled until-stopped");
	screen_await("LIVE");
	shell_await("grep -q spin keys.csv");
	assert_status(shell("! grep -q one-at-a-time keys.csv"), 0);
	tmux("send-keys m");
	screen_await("IN ORDER");
	screen_await("as asked");
	shell_await("grep -q 'one-at-a-time added-wait' keys.csv");
	tmux("send-keys m m");
	screen_await_gone("IN ORDER");
	shell_await("! tail -n 40 keys.csv | grep -q one-at-a-time");
	file_write("stop", "");
	screen_await("ENDED, status 0");
}

TEST_MAIN(TEST(added_order_hangs_no_program),
	  TEST(threads_contexts_and_a_shared_gate_are_ordered_too),
	  TEST(a_wait_that_is_left_out_is_noted),
	  TEST(order_that_stops_a_program_is_named_while_it_hangs),
	  TEST(a_long_kernel_that_holds_back_unrelated_work_is_no_hang),
	  TEST(a_queue_has_the_order_that_was_asked_for),
	  TEST(a_race_is_still_found_and_its_result_comes_right),
	  TEST(added_order_is_marked_and_nobody_is_blamed),
	  TEST(samples_are_few_and_give_the_speedup_its_basis),
	  TEST(the_load_of_other_programs_is_recorded_on_a_cpu),
	  TEST(nothing_is_added_unless_asked_for), TMUX_TEST(the_key_m_begins_and_ends_it))
