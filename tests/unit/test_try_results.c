/* What `try` takes for evidence that results depend on the schedule, and what it then says. */
#include "../support/test.h"
#include "clgantt/try/trial.h"

static struct trial trial;
static struct trial_answer answer;

/* Each letter of `reads` is the checksum of a read of one buffer; '?' is unknown. */
static void add_run(enum program_mode variant, const char *reads, const char *output)
{
	struct run_results results = {0};

	results.lists[RESULT_READ].extent = results.lists[RESULT_OUTPUT].extent = LIST_WHOLE;
	for (uint32_t i = 0; reads[i]; i++)
		result_list_add(&results.lists[RESULT_READ],
				(struct result_value){1, reads[i] == '?' ? 0 : (uint64_t)reads[i],
						      4, i + 1});
	result_list_add_words(&results.lists[RESULT_OUTPUT], output);
	results_add(&trial.results, variant, &results);
	run_results_free(&results);
}

static void add_runs(enum program_mode variant, int count, const char *reads, const char *output)
{
	while (count--)
		add_run(variant, reads, output);
}

/* A program whose work was spread, and that takes half as long that way. */
static void begin(void)
{
	results_free(&trial.results);
	trial = (struct trial){
		.has_run = true, .has_waited = true, .has_plan = true, .plan.uses_several = true};
	trial.variants[PROGRAM_AS_WRITTEN].working = (struct run_times){3, {2000, 2010, 1990}};
	trial.variants[PROGRAM_MULTI_QUEUE].working = (struct run_times){3, {1000, 1010, 990}};
}

static enum trial_verdict verdict(void)
{
	trial_judge(&trial, &answer);
	return answer.verdict;
}

static enum agreement agreement_of(const char *reads, const char *written, const char *changed)
{
	begin();
	add_runs(PROGRAM_AS_WRITTEN, CONFIRMING_AS_WRITTEN, reads, written);
	add_runs(PROGRAM_MULTI_QUEUE, 2, reads, changed);
	verdict();
	return answer.differences[PROGRAM_MULTI_QUEUE].agreement;
}

static void times_and_rates_in_the_output_are_no_results(void **state)
{
	static const char *const cases[][2] = {
		{"took 0.3 s\n", "took 0.1 s\n"},
		{"sum 7, 1.0 s, ok\n", "sum 7, 500 ms, ok\n"},
		{"Elapsed time: 3\n", "Elapsed time: 1\n"},
		{"kernel_ms=30 n=4\n", "kernel_ms=15 n=4\n"},
		{"12 GFLOPS (3 GB/s) in 2ms", "24 GFLOPS (6 GB/s) in 1ms"},
		{"10%\r50%\rdone\n", "50%\rdone\n"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (agreement_of("", cases[i][0], cases[i][1]) != AGREEMENT_SAME)
			fail_msg("%s", answer.text);
	assert_int_equal(agreement_of("a", "0.3\n", "0.1\n"), AGREEMENT_LIKE_A_TIME);
	assert_int_equal(answer.verdict, TRIAL_FASTER);
	assert_has(answer.notes[0], "may be a time");
}

static void any_other_change_of_the_output_is_named(void **state)
{
	static const char *const cases[][3] = {
		{"a\nsum 7\n", "a\nsum 8\n",
		 "Line 2 of its output is \"sum 8\", and as written \"sum 7\""},
		{"time 0.3 s sum 7\n", "time 0.1 s sum 8\n", "sum 8"},
		{"energy 0.25\n", "energy 0.26\n", "energy 0.26"},
		{"PASSED\n", "FAILED\n", "is \"FAILED\""},
		{"a\n", "a\nwrong cell\n", "Line 2 of its output is new: \"wrong cell\""},
		{"a\nb\n", "a\n", "Line 2 of its output is missing: \"b\""},
		{"", "\033[2Jwrong\n", "is new: \"?[2Jwrong\""},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		agreement_of("", cases[i][0], cases[i][1]);
		assert_int_equal(answer.verdict, TRIAL_RESULTS_DIFFER);
		assert_has(answer.text, cases[i][2]);
	}
}

static void what_differs_as_written_is_no_evidence_and_hides_nothing_else(void **state)
{
	for (int wrong = 0; wrong < 2; wrong++) {
		begin();
		add_runs(PROGRAM_AS_WRITTEN, 7, "abxd", "seed 1 sum 7\n");
		add_run(PROGRAM_AS_WRITTEN, "abyd", "seed 2 sum 7\n");
		add_runs(PROGRAM_MULTI_QUEUE, 2, "a?zz",
			 wrong ? "seed 3 sum 8\n" : "seed 3 sum 7\n");
		assert_int_equal(verdict(), wrong ? TRIAL_RESULTS_DIFFER : TRIAL_FASTER);
		assert_int_equal(results_compared(&trial.results, RESULT_READ), 2);
	}
	add_run(PROGRAM_AS_WRITTEN, "z", "seed 3 sum 8\n");
	assert_int_equal(results_judge(&trial.results, PROGRAM_MULTI_QUEUE).agreement,
			 AGREEMENT_UNKNOWN);
}

static void the_first_read_that_differs_is_the_headline(void **state)
{
	begin();
	add_runs(PROGRAM_AS_WRITTEN, 2, "abcd", "sum 7\n");
	add_run(PROGRAM_MULTI_QUEUE, "abxy", "sum 8\n");
	assert_int_equal(verdict(), TRIAL_UNKNOWN);
	add_run(PROGRAM_MULTI_QUEUE, "abcy", "sum 8\n");
	assert_int_equal(verdict(), TRIAL_UNKNOWN);
	add_runs(PROGRAM_AS_WRITTEN, CONFIRMING_AS_WRITTEN - 2, "abcd", "sum 7\n");
	assert_int_equal(verdict(), TRIAL_RESULTS_DIFFER);
	assert_has(answer.text, "The first read that differs is number 3");
}

static void coin_tosses_seldom_pass_for_a_fault(void **state)
{
	enum { TRIALS = 1000, TOSSES = 50 };
	uint64_t seed = 1;
	int alarms = 0;

	for (int i = 0; i < TRIALS; i++) {
		begin();
		for (int run = 0; run < CONFIRMING_AS_WRITTEN + 4; run++) {
			char tosses[TOSSES + 1] = "";

			for (int toss = 0; toss < TOSSES; toss++)
				tosses[toss] = "ht"[random_below(&seed, 2)];
			add_run(run < CONFIRMING_AS_WRITTEN ? PROGRAM_AS_WRITTEN
							    : PROGRAM_MULTI_QUEUE,
				tosses, "");
		}
		alarms += verdict() == TRIAL_RESULTS_DIFFER;
	}
	assert_in_range(alarms, 0, TRIALS / 75);
}

static void no_gain_is_claimed_or_denied_without_cause(void **state)
{
	begin();
	assert_int_equal(verdict(), TRIAL_FASTER);
	trial.plan.uses_several = false;
	assert_int_equal(verdict(), TRIAL_NO_GAIN);

	begin();
	trial.variants[PROGRAM_MULTI_QUEUE].working = trial.variants[PROGRAM_AS_WRITTEN].working;
	trial.other_cores = 1;
	assert_int_equal(verdict(), TRIAL_NO_GAIN);
	trial.device.cpu = true;
	assert_int_equal(verdict(), TRIAL_UNKNOWN);
	assert_has(answer.text, "Other load decides");

	begin();
	trial.variants[PROGRAM_MULTI_QUEUE].working.each_ns[0] = 3000;
	assert_int_equal(verdict(), TRIAL_UNKNOWN);
	assert_has(answer.text, "Noise decides");

	begin();
	trial.variants[PROGRAM_MULTI_QUEUE].state = VARIANT_HUNG;
	assert_int_equal(verdict(), TRIAL_UNKNOWN);
}

TEST_MAIN(TEST(times_and_rates_in_the_output_are_no_results),
	  TEST(any_other_change_of_the_output_is_named),
	  TEST(what_differs_as_written_is_no_evidence_and_hides_nothing_else),
	  TEST(the_first_read_that_differs_is_the_headline),
	  TEST(coin_tosses_seldom_pass_for_a_fault),
	  TEST(no_gain_is_claimed_or_denied_without_cause))
