/* Crashes, hangs and failures: when each is raised, and what then becomes of all-clear and gate. */
#include "../support/played_program.h"
#include "../support/test.h"
#include "clgantt/analysis/findings/coverage.h"

#include <math.h>
#include <signal.h>

#define ALL_CLEAR "worth changing"

enum { KERNELS = 10 };

static struct played_program *program;
static char sentence[SENTENCE_SIZE];

/* Kernels that fill the device, so that there is nothing to gain. */
static const struct diagnosis *play(const struct outcome *outcome, int unchecked)
{
	program =
		played_begin((struct device_facts){.compute_units = 2, .cpu = true}, WATCHED, NULL);
	for (int i = 0; i < KERNELS; i++)
		played_enqueue(program,
			       (struct played_work){
				       10 * MS, .groups = 64,
				       .accesses = {played_access(1, ACCESS_WRITE)},
				       .flags = i < unchecked ? COMMAND_ACCESSES_UNKNOWN : 0});
	program->trace.outcome = *outcome;

	const struct diagnosis *diagnosis = played_end(program);

	diagnosis_sentence(diagnosis, sentence, sizeof(sentence));
	return diagnosis;
}

static void a_command_is_unfinished_only_far_beyond_its_like(void **state)
{
	static const struct {
		int64_t running_ms, like_ms;
		bool stopped, raised, all_clear;
	} cases[] = {{60000, 0},
		     {1999, 1},
		     {2000, 1, .raised = true},
		     {3999, 200},
		     {4000, 200, .raised = true},
		     {499, 0, true, .all_clear = true},
		     {500, 0, true, true},
		     {3999, 1000, true},
		     {4000, 1000, true, true}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct outcome outcome = {
			.has_ended = cases[i].stopped,
			.signal = cases[i].stopped ? SIGINT : 0,
			.flight_count = 1,
			.flights = {{"scale", 0, COMMAND_KERNEL, FLIGHT_RUNNING, cases[i].stopped,
				     1, cases[i].running_ms * MS, cases[i].like_ms * MS}}};

		assert_int_equal(diagnosis_find(play(&outcome, 0), "unfinished") != NULL,
				 cases[i].raised);
		assert_int_equal(strstr(sentence, ALL_CLEAR) != NULL, cases[i].all_clear);
		assert_int_equal(strstr(sentence, "scale") == NULL, cases[i].all_clear);
	}
}

static void only_a_faults_signal_is_a_crash_and_no_error_is_all_clear(void **state)
{
	static const struct {
		int status, signal;
		bool lost_process, crashed, all_clear;
	} cases[] = {{.all_clear = true},
		     {1},
		     {.lost_process = true},
		     {0, SIGTERM, true, .all_clear = true},
		     {0, SIGKILL, true},
		     {0, SIGABRT, true, true},
		     {128 + SIGSEGV, 0, true, true},
		     {128 + SIGSEGV}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct outcome outcome = {false, true, cases[i].status, cases[i].signal,
					  cases[i].lost_process};

		assert_int_equal(diagnosis_find(play(&outcome, 0), "crashed") != NULL,
				 cases[i].crashed);
		assert_int_equal(strstr(sentence, ALL_CLEAR) != NULL, cases[i].all_clear);
	}
}

static void a_probe_counts_only_beside_a_failure_and_comes_after_it(void **state)
{
	struct outcome outcome = {
		.has_ended = true,
		.failure_count = 1,
		.failures = {
			{FAILURE_PROBE, "clCreateBuffer", "", -61, "CL_INVALID_BUFFER_SIZE", 0, 1},
			{FAILURE_CALL, "clEnqueueReadBuffer", "", -30, "CL_INVALID_VALUE", 0, 3}}};

	assert_null(diagnosis_find(play(&outcome, 0), "failed-call"));
	assert_has(sentence, ALL_CLEAR);
	outcome.failure_count = 2;
	assert_has(diagnosis_find(play(&outcome, 0), "failed-call")->text,
		   "CL_INVALID_VALUE, 3 times. clCreateBuffer was refused");
	assert_lacks(sentence, ALL_CLEAR);
	/* Unless the failure is the use of what was refused. */
	strcpy(outcome.failures[1].error_name, "CL_INVALID_MEM_OBJECT");
	assert_has(diagnosis_find(play(&outcome, 0), "failed-call")->cause,
		   "clCreateBuffer FAILED");
	strcpy(outcome.failures[0].call, "clCreateContext");
	strcpy(outcome.failures[1].error_name, "CL_INVALID_CONTEXT");
	assert_has(diagnosis_find(play(&outcome, 0), "failed-call")->cause,
		   "clCreateContext FAILED");
}

static void the_longest_failures_leave_room_for_the_count_and_the_suspects(void **state)
{
	static struct outcome outcome = {.failure_count = FAILURES_MAX,
					 .more_failures = 7,
					 .suspect_count = SUSPECTS_MAX,
					 .more_suspects = true};

	for (struct failure *each = outcome.failures; each < outcome.failures + FAILURES_MAX;
	     each++) {
		*each = (struct failure){FAILURE_CALL,
					 "clEnqueueNDRangeKernel",
					 "",
					 -5,
					 "CL_OUT_OF_RESOURCES",
					 0,
					 1};
		memset(each->kernel, 'k', sizeof(each->kernel) - 1);
		memset(each->detail, 'd', sizeof(each->detail) - 1);
	}
	for (int i = 0; i < SUSPECTS_MAX; i++)
		memset(outcome.suspects[i].name, 'a' + i, CALL_NAME_SIZE - 1);

	const char *text = diagnosis_find(play(&outcome, 0), "failed-call")->text;

	assert_has(text, "It could be in: aaaa");
	assert_has(text, "70 more failed; --json lists some.");
}

static bool may_pass(const char *id, char *reason)
{
	return coverage_suffices(&program->analysis, finding_kind_at(finding_number(id)), reason);
}

static void the_gate_needs_half_of_the_memory_and_the_all_clear_all(void **state)
{
	char reason[COVERAGE_REASON_SIZE];

	play(&(struct outcome){0}, 1);
	assert_lacks(sentence, ALL_CLEAR);
	assert_has(sentence, "some of its memory was not checked");
	play(&(struct outcome){0}, KERNELS / 2);
	assert_true(may_pass("race", reason));
	play(&(struct outcome){0}, KERNELS / 2 + 1);
	assert_true(may_pass("leak", reason) && may_pass("host-wait", reason));
	assert_false(may_pass("race", reason));
	assert_has(reason, "6 of 10 commands use memory");
	assert_true(may_pass("crashed", reason));
	play(&(struct outcome){.has_ended = true, .lost_process = true}, 0);
	assert_true(may_pass("leak", reason));
	assert_false(may_pass("crashed", reason));
	play(&(struct outcome){.unwatched = true}, 0);
	assert_false(may_pass("leak", reason));
	assert_has(reason, "went unwatched");
}

static void the_gate_and_the_all_clear_need_the_uploads_and_mapped_memory(void **state)
{
	char reason[COVERAGE_REASON_SIZE];

	play(&(struct outcome){0}, KERNELS / 2 + 1);
	assert_true(may_pass("host-memory-in-use", reason));
	assert_false(may_pass("still-mapped", reason));
	play(&(struct outcome){0}, 0);
	assert_true(may_pass("still-mapped", reason));

	uint64_t *uploads = program->trace.ownership.misuses.uploads;
	struct result *result = program->analysis.results[0];

	uploads[UPLOAD_CHECKED] = uploads[UPLOAD_SKIPPED] = 1;
	uploads[UPLOAD_UNCHECKED] = 2;
	assert_true(may_pass("host-memory-in-use", reason));
	result_diagnose(result, NAN);
	diagnosis_sentence(&result->diagnosis, sentence, sizeof(sentence));
	assert_lacks(sentence, ALL_CLEAR);
	assert_has(sentence, "some uploads were not checked");
	uploads[UPLOAD_UNCHECKED]++;
	assert_false(may_pass("host-memory-in-use", reason));
	assert_has(reason, "3 of 5 commands that upload");
}

static void a_kernel_in_flight_may_have_run(void **state)
{
	program = played_begin((struct device_facts){.compute_units = 2}, WATCHED, NULL);
	played_enqueue(program, (struct played_work){MS, .groups = 64});
	program->trace.outcome = (struct outcome){
		.has_ended = true,
		.signal = SIGSEGV,
		.flight_count = 1,
		.flights = {{"scale", 0, COMMAND_KERNEL, FLIGHT_UNKNOWN, true, 1}}};
	assert_string_equal(played_end(program)->outcome, "Only one kernel was seen to end");
}

static void open_work_keeps_the_time_going(void **state)
{
	struct time_division division = {.started = true, .whole = {0, 100}};
	struct run_time time = {.total_ns = 100};

	play(&(struct outcome){0}, 0);
	program->trace.devices[0]->history.open =
		(struct open_bars){1000,
				   4,
				   {{{50, 1000}, HOST_LANE, 0, COMMAND_WAIT},
				    {{150, 1000}, HOST_LANE, 0, COMMAND_BUILD},
				    {{200, 1000}, 0, 0, COMMAND_KERNEL, OPEN_WAITING},
				    {{400, 1000}, 1, 0, COMMAND_KERNEL}}};
	time_division_extend(&division, &program->trace, &time);
	assert_int_equal(time.total_ns, 1000);
	assert_int_equal(time.parts[TIME_KERNELS].ns, 600);
	assert_int_equal(time.parts[TIME_BUILD].ns, 250);
	assert_int_equal(time.parts[TIME_UNKNOWN].ns, 50);
}

TEST_MAIN(TEST(a_command_is_unfinished_only_far_beyond_its_like),
	  TEST(only_a_faults_signal_is_a_crash_and_no_error_is_all_clear),
	  TEST(a_probe_counts_only_beside_a_failure_and_comes_after_it),
	  TEST(the_longest_failures_leave_room_for_the_count_and_the_suspects),
	  TEST(the_gate_needs_half_of_the_memory_and_the_all_clear_all),
	  TEST(the_gate_and_the_all_clear_need_the_uploads_and_mapped_memory),
	  TEST(a_kernel_in_flight_may_have_run), TEST(open_work_keeps_the_time_going))
