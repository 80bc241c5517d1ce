/* `watch` on programs with known habits, on real PoCL. */
#include "../support/shell.h"
#include "../support/test.h"

#define WATCH "clgantt watch --no-ui --json --report report.json "
/* The program's output goes to out.txt, so that the report is the one JSON value. */
#define REPORT " >out.txt && cat report.json"

static void assert_printed(const char *text)
{
	char *out = file_read("out.txt");

	assert_string_equal(out, text);
	free(out);
}

/*
 * A kernel waits for the one before if it was enqueued before that one ended. That is all but the
 * first, unless other programs held up the host.
 */
static void assert_all_waiting_are_counted(const char *report)
{
	int counted = atoi(strstr(report, " of 40 kernels wait") - 2);
	int enqueued_in_time = atoi(shell("awk -F, '$13 == \"kernel\" { n += $4 < end; end = $7 } "
					  "END { print n }' r.csv")
					    ->out);

	assert_true(enqueued_in_time > 0);
	assert_in_range(counted, enqueued_in_time, 39);
}

static void each_mistake_is_named_and_keeps_kernels_apart(void **state)
{
	static const struct {
		const char *mistake, *finding, *words;
	} cases[] = {
		{"wait-after-each", "host-wait", "clFinish followed each of 40 launches"},
		{"queues-in-turn", "host-wait", "3 of 3 changes of queue"},
		{"one-queue", "in-order-queue", "All 40 kernels"},
		{"one-chain", "dependency", " of 40 kernels wait"},
		{"chain-through-reads", "dependency", "through a wait list"},
		{"chain-through-markers", "dependency", " of 40 kernels wait for"},
		{"gated", "dependency", "waited for a user event"},
		{"barriers", "dependency", " of 40 kernels wait behind"},
		{"old-barriers", "dependency", " of 40 kernels wait behind"},
		{"blocking-reads", "host-wait", "clEnqueueReadBuffer (blocking) followed"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran =
			shell(WATCH "--record r.csv subject %s 40 100000" REPORT, cases[i].mistake);

		assert_status(ran, 0);
		assert_printed("counted 40\n");
		assert_has(ran->out, cases[i].words);
		assert_true(finding_at("findings", cases[i].finding));
		assert_string_equal(text_at("verdict"), "serial");
		assert_near(number_at("concurrency.peak"), 1);
		if (strstr(cases[i].words, "kernels wait"))
			assert_all_waiting_are_counted(ran->out);
	}
}

static void a_wait_inside_the_enqueue_call_is_the_drivers(void **state)
{
	const struct ran *ran =
		shell(FAULTS("slow-enqueue") WATCH "subject side-by-side 20 400000" REPORT);

	assert_true(finding_at("findings", "driver-serialises"));
	assert_has(ran->out, "inside the call that enqueued them");
}

static void freeing_svm_needs_no_timestamps(void **state)
{
	assert_status(shell(FAULTS("untimed-free") WATCH "known kept-objects svm-freed" REPORT), 0);
	assert_false(finding_at("findings", "bad-timestamps"));
	assert_near(number_at("kernels"), 150);
	assert_near(number_at("time.unknown_ns"), 0);
}

static void kernels_that_fill_the_device_are_named(void **state)
{
	const struct ran *ran = shell(WATCH "subject filling 40 500" REPORT);

	assert_status(ran, 0);
	assert_printed("counted 40\n");
	assert_has(ran->out, "Work-groups per kernel: 512");
	assert_true(finding_at("findings", "saturated"));
}

/*
 * This holds on a busy machine too: a kernel that loses its core has still started and not ended,
 * so the driver's two threads overlap even when they take turns on one core.
 */
static void each_cured_program_overlaps_and_has_no_mistake(void **state)
{
	static const char *const cures[] = {"side-by-side", "own-chains", "queued-reads"};
	static const char *const mistakes[] = {"host-wait", "in-order-queue", "dependency",
					       "saturated"};

	for (size_t i = 0; i < COUNT_OF(cures); i++) {
		assert_status(shell(WATCH "subject %s 40 100000" REPORT, cures[i]), 0);
		assert_printed("counted 40\n");
		assert_string_equal(text_at("evidence"), "driver");
		/* The mean, since one chance overlap is enough to raise the peak. */
		assert_true(number_at("concurrency.mean") > 1.5);
		for (size_t j = 0; j < COUNT_OF(mistakes); j++)
			assert_false(finding_at("findings", mistakes[j]));
	}
}

static void every_command_counts_once(void **state)
{
	static const struct {
		const char *program, *output;
		int commands;
	} cases[] = {
		{"subject threads 2000 1", "counted 2000\n", 2004},
		{"subject forking 200 100", "counted 200\n", 204},
		{"subject barriers 40 1000", "counted 40\n", 84},
		{"subject single-tasks 40 100", "counted 40\n", 44},
		{"subject gated 8 1000", "counted 8\n", 12},
		{"subject polling 200 100", "", 200},
		{"opener", "filled with 25\n", 26},
		{"env -u OPENCL_LAYERS subject side-by-side 50 1", "counted 50\n", 54},
		{"env -u LD_PRELOAD subject side-by-side 50 1", "counted 50\n", 54},
		{"sh -c 'subject one-queue 50 9 & subject one-chain 50 9; wait'",
		 "counted 50\ncounted 50\n", 108},
		{"clgantt watch --no-ui --report /dev/null true", "", 0},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(shell(WATCH "--record r.csv -- %s" REPORT, cases[i].program), 0);
		assert_printed(cases[i].output);
		assert_near(number_at("commands"), cases[i].commands);
		assert_int_equal(json_array_size(at("notes")), !cases[i].commands);
		if (cases[i].commands)
			assert_status(shell("clgantt report --json r.csv | diff report.json -"), 0);
	}
	assert_has(text_at("notes.0"), "never reported in");
}

static void each_device_has_its_own_figures(void **state)
{
	assert_status(shell("POCL_DEVICES='pthread basic' " WATCH
			    "sh -c 'DEVICE=0:0 subject one-queue 10 9; DEVICE=0:1 subject "
			    "one-queue 30 9'" REPORT),
		      0);
	assert_near(number_at("segments.0.kernels"), 10);
	assert_near(number_at("segments.1.kernels"), 30);
	assert_near(number_at("kernels"), 30);
}

static void the_program_sees_what_it_would_unwatched(void **state)
{
	assert_status(shell("subject asking 1 1 >own.txt && " WATCH
			    "--record r.csv subject asking 1 1 | diff own.txt - && "
			    "clgantt report --json r.csv | diff report.json - && cat report.json"),
		      0);
	assert_near(number_at("kernels"), 6);
	assert_near(number_at("invalid"), 0);
	assert_near(failed_enqueues(), 18);

	const struct ran *ran = shell("echo in | " WATCH "sh -c 'cat; echo err >&2; exit 7'");

	assert_status(ran, 7);
	assert_string_equal(ran->out, "in\n");
	assert_has(ran->err, "err\n");
	assert_status(shell(WATCH "sh -c 'kill -TERM $$'"), 143);
	assert_status(shell(WATCH "nonesuch"), 2);
}

static void a_queue_without_profiling_goes_untimed(void **state)
{
	assert_status(shell(FAULTS("no-profiling") WATCH "subject one-queue 10 1000" REPORT), 0);
	assert_near(number_at("kernels"), 10);
	assert_near(number_at("invalid"), 0);
	assert_false(finding_at("findings", "bad-timestamps"));
	assert_has(text_at("notes.0"), "not timed");
}

static void the_report_destroys_no_other_file_of_the_run(void **state)
{
	file_write("script", "true");
	assert_has(shell(WATCH "--report ./script sh script")->err, "give --report another name");
	assert_string_equal(shell("cat script")->out, "true");
	assert_has(shell(WATCH "--record new.csv --report new.csv true")->err,
		   "is the recording too");
}

static void the_users_own_layers_and_preloads_stay(void **state)
{
	assert_status(
		shell(FAULTS("lanes=1") WATCH "sh -c 'subject side-by-side 40 100000'" REPORT), 0);
	assert_near(number_at("kernels"), 40);
	assert_true(finding_at("findings", "driver-serialises"));
	assert_status(shell(FAULTS("constant") WATCH "subject side-by-side 40 1000" REPORT), 0);
	assert_true(finding_at("findings", "bad-timestamps"));
	assert_has(shell("LD_PRELOAD=libm.so.6 " WATCH "printenv LD_PRELOAD")->out, "libm.so.6:/");
}

static void the_library_needs_only_libc_and_exports_only_opencl(void **state)
{
	assert_string_equal(shell("objdump -p $TEST_BUILD/libclgantt-watch.so | awk '/NEEDED/ && "
				  "!/ld-linux/ {print $2}'")
				    ->out,
			    "libc.so.6\n");
	/* With one @ after it, a name is found only by a call that was linked against a loader. */
	assert_string_equal(
		shell("nm -D --defined-only $TEST_BUILD/libclgantt-watch.so | awk '$2 != "
		      "\"A\" && $3 !~ /^cl[A-Z][A-Za-z23]*@OPENCL_/ {print $3}'")
			->out,
		"clgantt_install_layer@@CLGANTT\nclgantt_remove_layer@@CLGANTT\n");
}

static void start_lasting(const char *habit)
{
	assert_status(shell("rm -f stop out.txt; " WATCH
			    "subject %s >out.txt 2>err.txt & echo $! >pid",
			    habit),
		      0);
	shell_await("grep begun err.txt");
}

static void a_dead_viewer_leaves_the_program_running(void **state)
{
	start_lasting("lasting 40 100");
	assert_status(shell("kill -9 $(cat pid); touch stop"), 0);
	shell_await("grep counted out.txt");
}

/* Joined to a whole recording, in either order, it is still the one that counts. */
static void a_recording_that_is_cut_off_passes_no_gate(void **state)
{
	static const char *const files[] = {"cut.csv", "cut.csv whole.csv", "whole.csv cut.csv"};

	assert_status(shell(WATCH "--record whole.csv subject side-by-side 4 1 && "
				  "sed '/^# ended=/,$d' whole.csv >cut.csv"),
		      0);
	assert_status(shell("clgantt report --json --fail-on unfinished whole.csv"), 0);
	assert_true(json_is_true(at("complete")));
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		const struct ran *ran = shell("cat %s >joined.csv; clgantt report --json "
					      "--fail-on unfinished joined.csv",
					      files[i]);

		assert_status(ran, 1);
		assert_has(ran->err,
			   "cannot rule out unfinished, because the recording was cut off");
		assert_true(json_is_false(at("complete")));
	}
}

static void a_slow_viewer_means_counted_drops(void **state)
{
	file_write("slow", "kill -STOP $PPID; subject side-by-side 200000 1; kill -CONT $PPID");
	assert_status(shell(WATCH "sh slow" REPORT), 0);
	assert_printed("counted 200000\n");
	assert_true(number_at("dropped") > 0);
	assert_near(number_at("dropped") + number_at("commands"), 200004);
}

static void the_screen_stays_open_and_keeps_the_output(void **state)
{
	assert_status(shell("rm -f stop"), 0);
	tmux_open(100, 30, "clgantt watch -- subject lasting 8 100000; echo status=$?");
	assert_lacks(screen_await("clFinish"), "begun");
	tmux("send-keys BTab");
	screen_await("│ begun ");
	assert_status(shell("touch stop"), 0);
	screen_await("ENDED, status 0");
	tmux("send-keys q");
	screen_await("status=0");
	tmux("capture-pane -p -S - | grep -A99 counted | grep 'to kernels'");
}

static void quitting_asks_about_a_running_program(void **state)
{
	for (int leave = 0; leave < 2; leave++) {
		assert_status(shell("rm -f stop"), 0);
		tmux_open(100, 30,
			  "TMPDIR=$PWD clgantt watch --report r.txt -- subject lasting 8 100000; "
			  "echo status=$?");
		screen_await("LIVE");
		tmux("send-keys q");
		screen_await("still running");
		tmux("send-keys %s", leave ? "l" : "s");
		screen_await(leave ? "status=0" : "status=143");
		assert_status(shell("touch stop"), 0);
		if (leave)
			shell_await("grep counted clgantt-output-*");
		tmux_close(NULL);
	}
}

TEST_MAIN(TEST(a_wait_inside_the_enqueue_call_is_the_drivers),
	  TEST(each_mistake_is_named_and_keeps_kernels_apart),
	  TEST(freeing_svm_needs_no_timestamps), TEST(kernels_that_fill_the_device_are_named),
	  TEST(each_cured_program_overlaps_and_has_no_mistake), TEST(every_command_counts_once),
	  TEST(each_device_has_its_own_figures), TEST(the_program_sees_what_it_would_unwatched),
	  TEST(a_queue_without_profiling_goes_untimed),
	  TEST(the_report_destroys_no_other_file_of_the_run),
	  TEST(the_users_own_layers_and_preloads_stay),
	  TEST(the_library_needs_only_libc_and_exports_only_opencl),
	  TEST(a_dead_viewer_leaves_the_program_running), TEST(a_slow_viewer_means_counted_drops),
	  TEST(a_recording_that_is_cut_off_passes_no_gate),
	  TMUX_TEST(the_screen_stays_open_and_keeps_the_output),
	  TMUX_TEST(quitting_asks_about_a_running_program))
