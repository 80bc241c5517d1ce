/* `check` on real PoCL, and on PoCL made to misbehave. Nothing here rests on speed. */
#include "../support/shell.h"
#include "../support/test.h"
#include "clgantt/check/probe.h"

#include <unistd.h>

/* A busy machine must not look like a hang. */
#define CHECK "clgantt check --json --timeout 300 "

enum { TRIES_MOST = 10 };

static const char *answer(const char *probe)
{
	char path[96];

	TEXT_SET(path, "devices.0.probes.%s.status", probe);
	return text_at(path);
}

static bool found(const char *id)
{
	return finding_at("devices.0.findings", id);
}

static bool is_any_unknown(const char *list)
{
	for (enum probe_id id = 0; id < PROBE_COUNT; id++)
		if (strstr(list, probes[id].id) && strcmp(answer(probes[id].id), "unknown") == 0)
			return true;
	return false;
}

/*
 * Runs a check that requires the listed probes. On a busy machine "unknown" is an honest answer, so
 * that alone makes it run again. It is a failure if the answer never comes.
 */
static const struct ran *check_until_decided(const char *prefix, const char *list)
{
	for (int tries = 1;; tries++) {
		const struct ran *ran = shell("%s" CHECK "--require %s", prefix, list);

		if (!is_any_unknown(list))
			return ran;
		if (tries == TRIES_MOST)
			fail_msg("%d checks could not decide %s: %s", tries, list, ran->err);
		print_message("The machine was busy: %s", ran->err);
	}
}

/* A busy machine may leave some probes undecided in each run, so a yes counts from any of them. */
static void a_sound_driver_passes_every_probe(void **state)
{
	bool passed[PROBE_COUNT] = {0};
	char open[256] = "results --require ordering,timestamps";

	for (int tries = 0; *open; tries++) {
		if (tries == TRIES_MOST)
			fail_msg("%d checks could not decide %s", tries, open);

		const struct ran *ran = shell(CHECK "--require %s", open);

		assert_status(ran, is_any_unknown(open));
		assert_string_equal(text_at("devices.0.status"), ran->status ? "fail" : "ok");
		assert_false(found("out-of-order-ignored") || found("driver-serialises") ||
			     found("profiling-serialises") || found("bad-timestamps"));
		*open = '\0';
		for (enum probe_id id = 0; id < PROBE_COUNT; id++) {
			const char *status = answer(probes[id].id);

			if (!probes[id].yes_or_no || strcmp(status, "unknown") != 0) {
				assert_string_equal(status,
						    probes[id].yes_or_no ? "yes" : "measured");
				passed[id] = true;
			}
			if (!passed[id])
				TEXT_APPEND(open, "%s%s", *open ? "," : "", probes[id].id);
		}
	}
	assert_true(json_is_string(at("host")) && json_is_string(at("devices.0.driver")));
	assert_true(number_at("devices.0.probes.throughput.gflops.median") > 0);
	assert_near(number_at("devices.0.probes.batching.size"), 1);
	/* Under other load, only the arithmetic kernel is tried. */
	if (json_array_size(at("devices.0.probes.saturation.cache_curve")))
		assert_has(text_at("devices.0.probes.saturation.text"), " for cache");
	else
		assert_true(json_is_null(at("devices.0.probes.saturation.most_groups_tried")));
}

static void overlap_that_needs_profiling_off_is_not_blamed_on_the_driver(void **state)
{
	static const char *const cases[][2] = {
		{FAULTS("profiled-ooo"), "Use separate queues, since an out-of-order queue "
					 "overlaps only with profiling off."},
		{FAULTS("serial-profiled"), "concurrently, but only with profiling off."}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		check_until_decided(cases[i][0], "multi-queue,profiling");
		assert_string_equal(answer("out-of-order"), "no");
		assert_string_equal(answer("profiling"), "no");
		assert_true(found("profiling-serialises"));
		assert_false(found("out-of-order-ignored") || found("driver-serialises"));
		assert_has(text_at("devices.0.summary"), cases[i][1]);
	}
}

/* So it looks while a CPU's two threads share one core. */
static void a_cpu_that_is_serial_for_a_moment_is_not_blamed(void **state)
{
	assert_status(check_until_decided(FAULTS("serial-at-first=12"), "out-of-order"), 0);
	assert_false(found("out-of-order-ignored") || found("profiling-serialises"));
	assert_lacks(text_at("devices.0.probes.out-of-order.text"), "one by one");
}

/* So it looks when load that no counter shows takes a core, after the queue modes were measured. */
static void a_gain_that_goes_away_is_put_down_to_other_load(void **state)
{
	assert_status(check_until_decided(FAULTS("serial-later=20"), "out-of-order,multi-queue"),
		      0);
	assert_has(text_at("devices.0.probes.saturation.text"), "; under other load");
	assert_true(json_is_null(at("devices.0.probes.saturation.most_groups_tried")));
}

static void a_serial_device_is_healthy_unless_more_is_required(void **state)
{
	const struct ran *ran = shell("POCL_DEVICES=basic clgantt check --timeout 300");

	assert_status(ran, 0);
	assert_has(ran->out, "one kernel at a time");
	assert_has(ran->out, "one by one, even with no sharing");
	assert_status(shell("test $(wc -l <<END\n%sEND\n) -le 24", ran->out), 0);
	assert_status(shell("POCL_DEVICES=basic " CHECK "--require multi-queue"), 1);
	assert_has(text_at("devices.0.reasons.0"), "multi-queue: required, but the answer is no");
}

/* Faults that do not hide each other share a run. */
static void each_misbehaviour_is_named(void **state)
{
	static const struct {
		const char *faults, *status, *words[4];
	} cases[] = {
		{"wrong-results,disorder=2",
		 "fail",
		 {"\"wrong-results\"", "results: ", "BROKEN by a barrier\""}},
		{"disorder=1,constant",
		 "fail",
		 {"BROKEN by an in-order queue\"", "timestamps: the same for every command"}},
		{"disorder=3,reversed",
		 "fail",
		 {"BROKEN by a wait list\"", "timestamps: END is before START"}},
		{"rate=42,refuse-ooo",
		 "warn",
		 {"timestamps: run at 0.02", "\"out-of-order-unsupported\""}},
		{"batch=4,lanes=1",
		 "warn",
		 {"timestamps: 4 commands share one END", "\"driver-serialises\""}},
		{"early-start,drop-ooo",
		 "ok",
		 {"\"early-start-stamps\"", "\"out-of-order-ignored\"",
		  "it holds up its out-of-order queue"}},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell(FAULTS("%s") CHECK, cases[i].faults);

		assert_status(ran, strcmp(cases[i].status, "fail") == 0);
		assert_string_equal(text_at("devices.0.status"), cases[i].status);
		for (const char *const *words = cases[i].words; *words; words++)
			assert_has(ran->out, *words);
	}
}

static void the_message_of_a_failure_is_not_a_later_warning(void **state)
{
	const struct ran *ran = shell(FAULTS("wrong-results,constant") CHECK);

	assert_status(ran, 1);
	assert_has(text_at("devices.0.reasons.1"), "timestamps: ");
	assert_has(ran->err, "check failed: results: ");
}

/* Intel's GPU runtime has done the first, and ROCm the second. */
static void a_blocked_command_and_a_shared_buffer_can_hold_others_up(void **state)
{
	assert_status(check_until_decided(FAULTS("gate-holds-all,serial-shared"), "shared-buffer"),
		      1);
	assert_string_equal(answer("blocked-command"), "no");
	assert_true(json_is_false(at("devices.0.probes.blocked-command.other_queue")));
	assert_false(found("driver-serialises") || found("out-of-order-ignored"));
	assert_string_equal(answer("shared-buffer"), "no");
	assert_has(text_at("devices.0.probes.shared-buffer.text"), "one by one");
	assert_true(number_at("devices.0.probes.shared-buffer.concurrency.max") < OVERLAP_LEAST);
}

/* The stalls spoil the one queue of `results`, and the six or seven rounds of the first attempt. */
static void a_required_probe_is_measured_again_after_noise(void **state)
{
	const struct ran *ran = check_until_decided(FAULTS("noisy=8"), "out-of-order");

	assert_true(number_at("devices.0.probes.out-of-order.attempts") >= 2);
	assert_near(number_at("devices.0.probes.multi-queue.attempts"), 1);
	assert_status(ran, 0);
}

/* Intel's CPU runtime does the first, and rusticl 22.3 the second. */
static void calls_that_return_early_are_not_taken_for_broken_order(void **state)
{
	assert_status(shell(FAULTS("late-write") CHECK "--require ordering"), 0);
	assert_status(shell(FAULTS("early-finish") CHECK "--require ordering"), 0);
	/* No core does a million million operations a second. */
	assert_true(number_at("devices.0.probes.throughput.gflops.median") <
		    1000.0 * (double)sysconf(_SC_NPROCESSORS_ONLN));
}

static void a_driver_that_dies_costs_one_row(void **state)
{
	static const char *const cases[][2] = {
		{FAULTS("crash=20") CHECK, "results: the driver crashed"},
		{FAULTS("exit=20") CHECK, "results: the driver ended the process"},
		{FAULTS("error=20") CHECK, "CL_OUT_OF_RESOURCES"},
		{FAULTS("crash=0") CHECK, "device discovery: the driver crashed"},
		{FAULTS("hang=0") CHECK "--timeout 0.3", "device discovery: the driver hung"},
		{CHECK "-d gpu", "there is no OpenCL gpu device"},
		{"POCL_DEVICES='basic pthread' " FAULTS("crash=20") CHECK "--all",
		 "results: the driver crashed"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(shell("%s", cases[i][0]), 1);
		assert_string_equal(text_at("devices.0.status"), "fail");
		assert_has(text_at("devices.0.reasons.0"), cases[i][1]);
	}
	assert_string_equal(answer("results"), "error");
	assert_string_equal(text_at("devices.1.id"), "0:1");
}

/* The stalls add up to 10.5 s. On two cores, rusticl's whole check can take over 30 s. */
static void only_a_silent_driver_is_called_hung(void **state)
{
	assert_status(shell(FAULTS("slow-queues=30") CHECK "--timeout 10"), 0);
	assert_string_equal(answer("blocked-command"), "yes");
}

static void bad_requests_are_refused_before_any_probe(void **state)
{
	static const char *const cases[][2] = {
		{"--require fusion", "not a probe that says yes or no"},
		{"--all -d cpu", "not both"},
		{"--baseline tree/Makefile", "a baseline is the output of"},
		{"-d nonesuch", "no device matches"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(shell(CHECK "%s", cases[i][0]), 2);
		assert_has(text_at("error"), cases[i][1]);
	}
}

TEST_MAIN(TEST(a_sound_driver_passes_every_probe),
	  TEST(overlap_that_needs_profiling_off_is_not_blamed_on_the_driver),
	  TEST(a_cpu_that_is_serial_for_a_moment_is_not_blamed),
	  TEST(a_gain_that_goes_away_is_put_down_to_other_load),
	  TEST(a_serial_device_is_healthy_unless_more_is_required),
	  TEST(each_misbehaviour_is_named), TEST(the_message_of_a_failure_is_not_a_later_warning),
	  TEST(a_blocked_command_and_a_shared_buffer_can_hold_others_up),
	  TEST(a_required_probe_is_measured_again_after_noise),
	  TEST(calls_that_return_early_are_not_taken_for_broken_order),
	  TEST(a_driver_that_dies_costs_one_row), TEST(only_a_silent_driver_is_called_hung),
	  TEST(bad_requests_are_refused_before_any_probe))
