/* Recordings of format 2: the stored ones open whole, and a wrong wait list is refused or noted. */
#include "../support/shell.h"

#define STORED "tree/tests/data/formats/recording-2.csv"
#define SWEEP "tree/tests/data/formats/sweep-2.csv"
#define TOP "# format=2\ncommand_id,waits_for,queue,start,end\n"
#define REPORT "timeout 60 clgantt report --json "

/* The sum of an awk expression over the stored rows of one kind. */
static double sum_of(const char *kind, const char *expression)
{
	return atof(
		shell("awk -F, '$13 == \"%s\" { sum += %s } END { printf \"%%.0f\", sum }' " STORED,
		      kind, expression)
			->out);
}

/* It is of three programs: rounds tied by wait lists, a late user event, and an upload. */
static void a_stored_recording_opens_whole(void **state)
{
	static const char *const sums[][3] = {
		{"kernels", "kernel", "1"},
		{"per_kernel.0.total_ns", "kernel", "$7 - $6"},
		{"transfers.count", "transfer", "1"},
		{"transfers.bytes", "transfer", "($22 == \"to-device\") * $21"},
		{"host_calls.flushes", "flush", "1"},
		{"host_calls.waits", "wait", "1"},
		{"time.build_ns", "build", "$7 - $6"},
	};

	for (size_t i = 0; i < COUNT_OF(sums); i++) {
		double expected = sum_of(sums[i][1], sums[i][2]);

		assert_true(expected > 0);
		assert_status(shell(REPORT STORED), 0);
		assert_near(number_at(sums[i][0]), expected);
	}
	assert_int_equal(json_array_size(at("notes")), 0);
	assert_string_equal(text_at("device.platform"), "Portable Computing Language");
	assert_near(number_at("invalid"), 0);
	assert_near(number_at("blockers.user_event"), 1);
	assert_near(number_at("blockers.unknown"), 0);
	assert_true(number_at("blockers.event") > 0);
	assert_status(shell("clgantt export " STORED " -o t.json"), 0);
	assert_true(atof(shell("grep -c '\"ph\":\"s\"' t.json")->out) >=
		    sum_of("kernel", "split($20, ids, \"+\")"));
}

static void a_stored_sweep_opens_whole(void **state)
{
	assert_string_equal(shell(REPORT SWEEP)->err, "");
	assert_near(number_at("sweep.rows.1.settings.local_size"), 16);
	assert_near(number_at("segments.1.kernels"), 4);
	assert_near(number_at("segments.1.results.checked"), 4);
	assert_has(text_at("sweep.rows.2.reason"), "; use at most 4096");
}

static void a_resaved_recording_gives_the_same_report(void **state)
{
	static const char *const filters[] = {
		"sed 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/'",
		"tr , ';'",
		"tr , '\\t'",
		"sed '/^#/s/$/,,,,,,,,,,,,,,,,,,,,,,,/'",
		"awk -F, -v OFS=, '$20 ~ /^[0-9]+$/ { $20 = $20 \".0\" } 1'",
		"awk '/^[#q]/ { print; next } { rest = $0 RS rest } END { printf rest }'",
	};

	assert_status(shell(REPORT STORED " >clean.json"), 0);
	for (size_t i = 0; i < COUNT_OF(filters); i++)
		assert_status(shell("%s <" STORED " | " REPORT "- | diff clean.json -", filters[i]),
			      0);
}

static void an_impossible_wait_list_is_refused_with_its_line(void **state)
{
	static const char *const cases[][2] = {
		{TOP "1,2,0,1,2\n2,1,1,3,4\n",
		 "t.csv:3: waits_for: command 1 cannot wait for the later"},
		{TOP "1,,0,1,2\n2,1+2,1,3,4\n",
		 "t.csv:4: waits_for: command 2 cannot wait for itself"},
		{TOP "1,,0,1,2\n2,99999999999999999999,1,3,4\n", "t.csv:4: waits_for"},
		{TOP "1,,0,1,2\n2,-1,1,3,4\n", "t.csv:4: waits_for: '-1' is not a list"},
		{TOP "1,,0,1,2\n2,0,1,3,4\n", "t.csv:4: waits_for: '0' is not a list"},
		{TOP "1,,0,1,2\n,1,1,3,4\n", "t.csv:4: command_id"},
		{TOP "1,,0,1,2\n1,,1,3,4\n", "two rows have the command_id 1"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		file_write("t.csv", cases[i][0]);
		assert_status(shell(REPORT "t.csv"), 2);
		assert_has(text_at("error"), cases[i][1]);
	}
}

static void a_wait_for_a_missing_row_is_noted(void **state)
{
	static const char *const texts[] = {
		TOP "1,,0,1,2\n3,1+2,1,3,4\n",
		/* Each of two joined recordings has its own ids. */
		TOP "1,,0,1,2\n" TOP "2,1,1,3,4\n",
		"# format=1\nwaits_on,start,end\n,1,2\n5,3,4\n",
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		file_write("t.csv", texts[i]);
		assert_status(shell(REPORT "t.csv"), 0);
		assert_has(text_at("notes.0"), "wait for a row which is not in the file");
		assert_near(number_at("kernels"), 2);
	}
}

#define FORMAT_1 "# format=1\nqueue,queued,start,end,waits_on,flags\n"

static void flags_and_settings_of_earlier_releases_become_rows(void **state)
{
	static const struct {
		const char *text, *blocker;
		int count;
	} cases[] = {
		{FORMAT_1
		 "0,0,1000,5000000,,\n1,0,1000,1000000,,\n"
		 "0,0,5001000,9000000,1,after-barrier\n1,0,5001000,6000000,2,after-barrier\n",
		 "barrier", 1},
		{"# format=2\ncommand_id,queue,queued,start,end,waits_for,flags\n"
		 "1,0,0,1000,5000000,,\n2,1,0,1000,1000000,,\n"
		 "3,0,0,5001000,9000000,2,after-barrier\n4,1,0,5001000,6000000,2,after-barrier\n",
		 "barrier", 1},
		{FORMAT_1 "0,0,1000,2000,,\n1,0,1000,2000,,\n"
			  "0,0,5001000,9000000,,user-event\n1,0,5001000,6000000,,user-event\n",
		 "user_event", 2},
		{"# format=1\n# settings=sync=wait\nqueue,queued,start,end\n"
		 "0,0,1000,2000\n1,3000,4000,5000\n0,6000,7000,8000\n1,9000,10000,11000\n",
		 "host_wait", 3},
	};
	char path[64];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		file_write("t.csv", cases[i].text);
		assert_status(shell(REPORT "t.csv"), 0);
		TEXT_SET(path, "blockers.%s", cases[i].blocker);
		assert_near(number_at(path), cases[i].count);
		assert_near(number_at("commands"), 4);
		assert_near(number_at("host_calls.waits"), 0);
		assert_int_equal(json_array_size(at("notes")), 0);
	}
}

/* Any row may come to wait for any earlier one, of whatever kind and time, and any may be gone. */
static void no_wait_list_crashes_or_loops(void **state)
{
	for (int seed = 1; seed <= 20; seed++)
		assert_status(
			shell("awk -F, -v OFS=, 'BEGIN { srand(%d) } $19 + 0 > 1 { if (rand() < "
			      "0.1) next; for ($20 = \"\"; rand() < 0.6;) $20 = $20 \" \" 1 + "
			      "int(rand() * ($19 - 1)) } 1' " STORED " >t.csv && " REPORT
			      "t.csv && timeout 60 clgantt export t.csv -o t.json",
			      seed),
			0);
}

static void no_note_is_lost_in_silence(void **state)
{
	static const char command[] =
		"(printf '" TOP "1,,0,1,2\\n'; seq -f '# note=%%0300.0f' %d) | " REPORT "-";

	shell(command, 10);
	assert_int_equal(json_array_size(at("notes")), 10);
	assert_int_equal(strlen(text_at("notes.9")), 300);
	assert_has(shell(command, 100)->err, "there are more notes than these");
}

TEST_MAIN(TEST(a_stored_recording_opens_whole), TEST(a_stored_sweep_opens_whole),
	  TEST(a_resaved_recording_gives_the_same_report),
	  TEST(an_impossible_wait_list_is_refused_with_its_line),
	  TEST(a_wait_for_a_missing_row_is_noted),
	  TEST(flags_and_settings_of_earlier_releases_become_rows),
	  TEST(no_wait_list_crashes_or_loops), TEST(no_note_is_lost_in_silence))
