/* `watch` at each of its limits, and just past it, where the report must say what is lost. */
#include "../support/shell.h"

static void watch(const char *what, int count)
{
	assert_status(
		shell("clgantt watch --no-ui --json --report r.json --record r.csv -- crowd %s "
		      "%d && clgantt report --json r.csv | cmp - r.json && cat r.json",
		      what, count),
		0);
}

/* Other notes may come from a busy machine. */
static bool has_note(const char *words)
{
	for (size_t i = 0; i < json_array_size(at("notes")); i++)
		if (strstr(json_string_value(json_array_get(at("notes"), i)), words))
			return true;
	return false;
}

/* The sum of a finding's "happened N times" and "seen N times more". */
static long misuses_in(const char *text)
{
	const char *first = strstr(text, "happened ");
	const char *more = strstr(text, "was seen ");

	assert_non_null(first);
	return strtol(first + strlen("happened "), NULL, 10) +
	       (more ? MAX(strtol(more + strlen("was seen "), NULL, 10), 1) : 0);
}

static void assert_limit(const char *what, int limit, const char *words)
{
	watch(what, limit);
	assert_false(has_note(words));
	watch(what, limit + 1);
	assert_true(has_note(words));
}

static void a_queue_past_the_last_lane_takes_an_idle_one(void **state)
{
	assert_limit("idle-queues", 1023, "a device had 1024 queues");
	assert_true(finding_at("findings", "race"));
	assert_near(number_at("races.unchecked"), 0);
}

static void queues_that_must_share_a_lane_are_unchecked(void **state)
{
	watch("busy-queues", 1023);
	assert_false(has_note("queues"));
	assert_near(number_at("races.unchecked"), 0);
	watch("busy-queues", 1024);
	assert_true(has_note("share q1022"));
	assert_near(number_at("races.unchecked"), 1);
}

/* Setting up takes a few stacks too. */
static void a_leak_is_found_even_without_its_site(void **state)
{
	watch("stacks", 32767 - 16);
	assert_false(has_note("call stacks"));
	assert_true(finding_at("findings", "leak"));
	watch("stacks", 32767);
	assert_true(has_note("more than 32767 different call stacks"));
	assert_true(finding_at("findings", "leak"));
}

/* The calls that come after the last kernel's name still get their own. */
static void kernels_past_the_last_name_are_others(void **state)
{
	assert_limit("names", 4096, "more than 4096 names");
	assert_status(shell("grep -q FillBuffer r.csv"), 0);
}

static void long_wait_lists_and_many_threads_are_noted(void **state)
{
	assert_limit("wait-list", 4096, "more than 4096 events in one wait list");
	assert_limit("threads", 65535, "more than 65535 threads");
	assert_limit("blocked-threads", 64, "more than 64 threads in blocking calls");
}

/* The plug-in is built with the program `host`. Up to four modules are the program's own. */
static void libraries_past_the_last_are_noted(void **state)
{
	assert_status(shell("for i in $(seq 255); do cp $TEST_BUILD/plugin-1.so $i.so; done"), 0);
	watch("libraries", 255 - 4);
	assert_false(has_note("libraries"));
	watch("libraries", 255);
	assert_true(has_note("more than 255 libraries"));
}

static void commands_in_flight_past_the_last_are_counted(void **state)
{
	for (int over = 0; over < 2; over++) {
		watch("flights", 32640 + over);
		assert_near(number_at("program.in_flight.0.count"), 32640);
		assert_near(number_at("program.unlisted_in_flight"), over);
	}
}

static void misuses_from_too_many_stacks_are_still_counted(void **state)
{
	for (int over = 0; over < 2; over++) {
		watch("misuses", 256 + over);
		assert_string_equal(text_at("findings.0.id"), "still-mapped");
		assert_int_equal(misuses_in(text_at("findings.0.text")), 256 + over);
	}
}

static void a_command_is_held_against_the_latest_mappings(void **state)
{
	watch("mappings", 256);
	assert_true(finding_at("findings", "still-mapped"));
	watch("mappings", 257);
	assert_true(has_note("more than 256 open mappings"));
}

static void uploads_that_are_not_followed_to_their_end_are_counted(void **state)
{
	watch("uploads", 256);
	assert_true(finding_at("findings", "host-memory-in-use"));
	assert_near(number_at("uploads.checked"), 256);
	watch("uploads", 257);
	assert_near(number_at("uploads.checked"), 256);
	assert_near(number_at("uploads.skipped"), 1);
	watch("small-uploads", 255);
	assert_near(number_at("uploads.checked"), 255);
	watch("small-uploads", 255 + 3200);
	assert_in_range(number_at("uploads.checked"), 255 + 30, 255 + 300);
	assert_near(number_at("uploads.checked") + number_at("uploads.skipped"), 255 + 3200);
}

/* In this mode, an upload's source is sampled before the driver sees the call. */
static void a_refused_upload_does_not_hold_its_source(void **state)
{
	assert_status(shell("clgantt watch --no-ui --json --report r.json -m multi-queue -- crowd "
			    "refused-uploads 3 && cat r.json"),
		      0);
	assert_false(finding_at("findings", "host-memory-in-use"));
	assert_near(number_at("uploads.checked"), 3);
}

static void a_kernel_with_too_many_buffers_is_unchecked(void **state)
{
	for (int over = 0; over < 2; over++) {
		watch("arguments", 64 + over);
		assert_near(number_at("races.unchecked"), over);
	}
}

TEST_MAIN(TEST(a_queue_past_the_last_lane_takes_an_idle_one),
	  TEST(queues_that_must_share_a_lane_are_unchecked),
	  TEST(a_leak_is_found_even_without_its_site), TEST(kernels_past_the_last_name_are_others),
	  TEST(long_wait_lists_and_many_threads_are_noted), TEST(libraries_past_the_last_are_noted),
	  TEST(commands_in_flight_past_the_last_are_counted),
	  TEST(misuses_from_too_many_stacks_are_still_counted),
	  TEST(a_command_is_held_against_the_latest_mappings),
	  TEST(uploads_that_are_not_followed_to_their_end_are_counted),
	  TEST(a_refused_upload_does_not_hold_its_source),
	  TEST(a_kernel_with_too_many_buffers_is_unchecked))
