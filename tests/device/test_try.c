/* `try` on real PoCL, with programs that make it hard. No gain is asserted, nor any speed. */
#include "../support/shell.h"

#define TRY "clgantt try --json "

static void assert_same_results(void)
{
	for (int variant = 0; variant < 3; variant++) {
		char path[64];

		TEXT_SET(path, "variants.%d.same_results", variant);
		assert_true(json_is_true(at(path)));
	}
}

static void a_chain_has_no_gain(void **state)
{
	assert_status(shell(TRY "--runs 3 -- tried chain"), 0);
	assert_string_equal(text_at("verdict"), "no-gain");
	assert_string_equal(text_at("variants.0.mode"), "as-written");
	assert_string_equal(text_at("variants.1.mode"), "in-order");
	assert_string_equal(text_at("variants.2.mode"), "multi-queue");
	assert_near(number_at("variants.2.runs"), 3);
	assert_about(number_at("variants.2.speedup"),
		     number_at("variants.0.time_ns") / number_at("variants.2.time_ns"), 1e-3);
	assert_true(number_at("variants.2.speedup_low") < number_at("variants.2.speedup_high"));
	assert_true(number_at("variants.0.time_ns") < number_at("variants.0.whole_run_ns"));
	assert_int_equal(json_array_size(at("plan")), 0);
	assert_same_results();
}

/* The program sleeps for two seconds, so this holds however slow the machine is. */
static void set_up_with_kernels_in_it_is_left_out(void **state)
{
	assert_status(shell(TRY "--runs 1 -- tried slow-start"), 0);
	assert_true(number_at("variants.0.whole_run_ns") - number_at("variants.0.time_ns") > 2e9);
}

static void every_kind_of_read_can_show_that_results_differ(void **state)
{
	static const char *const cases[][2] = {
		{"blocking", "clEnqueueReadBuffer"}, {"finish", "clEnqueueReadBuffer"},
		{"callback", "clEnqueueReadBuffer"}, {"rectangle", "clEnqueueReadBufferRect"},
		{"map", "clEnqueueMapBuffer"},       {"later-map", "clEnqueueMapBuffer"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(shell(TRY "--runs 1 -- tried meet %s", cases[i][0]), 1);
		assert_string_equal(text_at("verdict"), "results-differ");
		assert_true(json_is_false(at("variants.1.same_results")));
		assert_near(number_at("variants.1.difference.number"), 2);
		assert_string_equal(text_at("variants.1.difference.site.call"), cases[i][1]);
		assert_has(text_at("text"), " at tried.c:");
	}
}

static void times_and_random_numbers_are_no_evidence(void **state)
{
	assert_status(shell(TRY "--runs 2 -- tried noisy"), 0);
	assert_same_results();
	assert_near(number_at("reads"), 3);
	assert_near(number_at("reads_compared"), 2);
}

static void a_program_that_fails_is_not_timed(void **state)
{
	assert_status(shell(TRY "-- tried failing"), 3);
	assert_string_equal(text_at("verdict"), "unknown");
	assert_has(text_at("text"), "status 3. It last printed \"the solver has diverged\"");
	assert_near(number_at("variants.0.runs"), 0);
	assert_true(json_is_null(at("variants.2.speedup")));
	assert_status(shell("ulimit -c 0; " TRY "-- tried failing abort"), 134);
	assert_has(text_at("text"), "signal 6");
	assert_status(shell(TRY "-- true"), 0);
	assert_has(text_at("text"), "nothing to time: the program never reported in");
	assert_status(shell(TRY "-- ./absent"), 2);
	assert_has(text_at("error"), "cannot run ./absent");
	assert_status(shell("clgantt try --runs 0 -- true"), 2);
}

static void every_run_gets_the_same_input_and_environment(void **state)
{
	static const char *const commands[] = {
		"echo hello | " TRY "--runs 1 -- tried input hello",
		"yes hello | " TRY "--runs 1 -- tried input hello",
		"printf 'head\\nhello\\n' >in.txt; { read -r a; " TRY
		"--runs 1 -- tried input hello; } <in.txt",
		"mkfifo idle; " TRY "--runs 1 -- tried chain 1 <>idle",
		TRY "--runs 1 -- sh -c 'echo $LD_PRELOAD >>seen; tried chain 1' <&- && "
		    "test $(uniq seen | wc -l) = 1",
	};

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		assert_status(shell("%s", commands[i]), 0);
		assert_near(number_at("variants.2.runs"), 1);
		assert_same_results();
	}
}

static void a_program_that_never_ends_is_compared_on_its_beginning(void **state)
{
	assert_status(
		shell(TRY "--runs 2 --timeout 4 -- sh -c 'echo $$ >>ids; exec tried endless'"), 0);
	assert_true(number_at("stopped_after") > 0);
	assert_near(number_at("variants.2.runs"), 2);
	assert_true(number_at("reads_compared") > 0);
	assert_same_results();
	assert_string_equal(shell("for id in $(cat ids); do ls -d /proc/$id; done")->out, "");
	assert_status(shell(TRY "--timeout 0.1 -- sleep 1000"), 0);
	assert_has(text_at("text"), "raise --timeout");
}

/* The eleventh run is the first of the third round. */
static void an_interruption_keeps_the_runs_so_far(void **state)
{
	file_write("run", "echo >>count; test $(wc -l <count) -lt 11 && exec tried chain 1\n"
			  "echo $$ >id; kill -INT $PPID; exec sleep 1000\n");
	assert_status(shell("env --default-signal " TRY "--runs 9 -- sh run"), 130);
	assert_true(json_is_true(at("interrupted")));
	assert_near(number_at("variants.0.runs"), 2);
	assert_near(number_at("variants.2.runs"), 2);
	assert_same_results();
	assert_status(shell("test -d /proc/$(cat id)"), 1);
}

static void a_terminal_shows_the_progress_and_ctrl_c_gives_the_answer(void **state)
{
	tmux_open(100, 30, "clgantt try --runs 1000 -- tried chain 1; echo status=$?.");
	screen_await(" of 3004, about ");
	tmux("send-keys C-c");

	const char *screen = screen_await("status=130.");

	assert_has(screen, "no-gain: ");
	assert_has(screen, "note: Interrupted after ");
	assert_lacks(screen, "left: ");
}

TEST_MAIN(TEST(a_chain_has_no_gain), TEST(set_up_with_kernels_in_it_is_left_out),
	  TEST(every_kind_of_read_can_show_that_results_differ),
	  TEST(times_and_random_numbers_are_no_evidence), TEST(a_program_that_fails_is_not_timed),
	  TEST(every_run_gets_the_same_input_and_environment),
	  TEST(a_program_that_never_ends_is_compared_on_its_beginning),
	  TEST(an_interruption_keeps_the_runs_so_far),
	  TMUX_TEST(a_terminal_shows_the_progress_and_ctrl_c_gives_the_answer))
