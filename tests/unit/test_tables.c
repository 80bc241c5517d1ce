/* The tables of kernels and call sites, and the findings that follow from them, on exact times. */
#include "../support/shell.h"
#include "../support/written_program.h"

#include "clgantt/base/units.h"

#define WRITES_1 "write:buffer:1:1:0:1048576"
#define READS_1 "read:buffer:1:1:0:1048576+write:buffer:2:1:0:64"

static const char *report(void)
{
	written_end();

	const struct ran *ran = shell("clgantt report --json program.csv");

	assert_status(ran, 0);
	return ran->out;
}

static bool finds(const char *id)
{
	report();
	return finding_at("findings", id);
}

/* The entry of per_site for one of the program's sites. */
static double site_figure(int site, const char *key)
{
	for (size_t i = 0; i < json_array_size(at("per_site")); i++) {
		const json_t *row = json_array_get(at("per_site"), i);

		if (json_integer_value(json_object_get(row, "line")) == 10 * (json_int_t)site)
			return json_number_value(json_object_get(row, key));
	}
	fail_msg("site %d has no entry", site);
	return NAN;
}

static void a_site_has_its_calls_times_bytes_and_errors(void **state)
{
	written_begin(WRITTEN_GPU "# failed=3 2 call 54 CL_INVALID_WORK_GROUP_SIZE c k -\n"
				  "# failed=7 5 call 46 CL_INVALID_KERNEL_NAME c - -\n");
	written_call(AT_MAKE, 30, "made:1+1048576");
	for (int i = 0; i < 10; i++) {
		written_transfer(AT_WRITE, 99, 1, MIB, "");
		written_launch("step", 400, 512, 64, WRITES_1, "");
		written_now += 50;
		written_flush(2);
		written_transfer(AT_READ, 100, 1, 64, "");
		written_now += 3000;
	}
	assert_has(report(), "code between clEnqueueReadBuffer at main.c:40 in main and "
			     "clEnqueueWriteBuffer at main.c:20 in main");
	assert_near(site_figure(AT_WRITE, "count"), 10);
	assert_near(site_figure(AT_WRITE, "host_ns"), 1000 * US);
	assert_near(site_figure(AT_WRITE, "device_ns"), 990 * US);
	assert_near(site_figure(AT_WRITE, "bytes"), 10 * MIB);
	assert_near(site_figure(AT_LAUNCH, "host_ns"), 10 * US);
	assert_near(site_figure(AT_LAUNCH, "device_ns"), 4000 * US);
	assert_near(site_figure(AT_LAUNCH, "errors"), 2);
	assert_near(site_figure(AT_READ, "host_ns"), 4480 * US);
	assert_near(site_figure(AT_MAKE, "bytes"), MIB);
	assert_near(site_figure(AT_KERNEL, "errors"), 5);
	assert_near(site_figure(0, "count"), 10);
	assert_near(number_at("host_code.0.after.line"), 40);
	assert_near(number_at("host_code.0.before.line"), 20);
	assert_near(number_at("host_code.0.idle_ns"), 27 * MS);
	/* The device is busy meanwhile, and a flush does not divide the host's code. */
	assert_near(number_at("host_code.2.before.line"), 40);
	assert_near(number_at("host_code.2.host_ns"), 500 * US);
	assert_near(number_at("host_code.2.idle_ns"), 0);
}

static void a_kernel_has_its_share_and_its_weightiest_sizes(void **state)
{
	written_begin(WRITTEN_GPU "# shape=1 1 64 0 0 0 0 0 32 1024 0 -\n"
				  "# shape=2 2 640 480 0 16 8 0 32 1024 2048 48\n");
	for (int i = 0; i < 5; i++)
		written_launch("blur", 100, 0, 0, "", "shape:1");
	written_launch("blur", 1000, 2400, 128, "", "shape:2");
	written_launch("sum", 500, 4, 64, "", "");
	report();
	assert_near(number_at("per_kernel.0.share"), 0.75);
	assert_near(number_at("per_kernel.0.global_size.1"), 480);
	assert_near(number_at("per_kernel.0.local_size.0"), 16);
	assert_near(number_at("per_kernel.0.local_memory_bytes"), 2048);
	assert_near(number_at("per_kernel.0.private_memory_bytes"), 48);
	assert_near(number_at("per_kernel.1.global_size.0"), 256);
	assert_true(json_is_null(at("per_kernel.1.local_memory_bytes")));
	assert_has(shell("clgantt report program.csv")->out, "640×480");
}

static void impossible_details_are_refused_with_their_cause(void **state)
{
	static const char *const cases[][3] = {
		{"", "hash:1+2", "'hash:1+2' is not possible in a row of the kind kernel"},
		{"", "shape:99999", "watch_detail"},
		{"# shape=1 4 1 1 1 1 1 1 0 0 0 0\n", "", "1 to 3 dimensions"},
		{"# shape=1 1 64\n", "", "ends too soon"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		written_begin(cases[i][0]);
		written_launch("k", 100, 1, 1, "", cases[i][1]);
		written_end();
		assert_has(shell("clgantt report program.csv")->err, cases[i][2]);
	}
}

static void memory_lives_until_its_last_command_and_its_last_part(void **state)
{
	written_begin(WRITTEN_GPU);
	written_call(AT_MAKE, 1, "made:1+1000");
	written_launch("k", 100, 16, 64, "write:buffer:1:1:0:1000", "");
	written_call(AT_RELEASE, 1, "released:1");
	written_call(AT_MAKE, 1, "made:2+200");
	written_call(AT_MAKE, 1, "made:2+0");
	written_call(AT_RELEASE, 1, "released:2");
	written_finish();
	written_call(AT_MAKE, 1, "made:3+1010");
	report();
	assert_near(number_at("memory.peak_bytes"), 1210);
	assert_near(number_at("memory.peak_released_bytes"), 1000);

	written_begin(WRITTEN_GPU);
	written_call(AT_MAKE, 1, "made:2+1000");
	written_launch("k", 100, 16, 64, WRITES_1, "");
	report();
	assert_true(json_is_null(at("memory.peak_bytes")));
}

static void sizes_are_blamed_only_where_they_lose_time(void **state)
{
	static const struct {
		const char *device, *accesses;
		long length;
		unsigned groups, local_size;
		bool small, few;
	} cases[] = {
		{WRITTEN_GPU, WRITES_1, 1000, 65536, 1, .small = true},
		{WRITTEN_GPU, WRITES_1, 1000, 65536, 16, .small = true},
		{WRITTEN_GPU, WRITES_1, 1000, 65536, 32},
		{WRITTEN_GPU, WRITES_1, 20, 64, 1},
		{WRITTEN_CPU, WRITES_1, 1000, 65536, 1, .small = true},
		{WRITTEN_CPU, WRITES_1, 100000, 65536, 1},
		{WRITTEN_CPU, WRITES_1, 1000, 128, 1},
		{WRITTEN_GPU, WRITES_1, 1000, 8, 256, .few = true},
		{WRITTEN_GPU, WRITES_1, 1000, 1, 1, .few = true},
		{WRITTEN_GPU, WRITES_1, 1000, 9, 256},
		{WRITTEN_GPU, WRITES_1, 20, 1, 256},
		{WRITTEN_GPU, "read:buffer:1:1:0:64", 1000, 1, 256},
	};
	char lines[256];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		TEXT_SET(lines, "%s# shape=1 1 %u 0 0 %u 0 0 32 1024 0 0\n", cases[i].device,
			 cases[i].groups * cases[i].local_size, cases[i].local_size);
		written_begin(lines);
		for (int turn = 0; turn < 10; turn++)
			written_launch("k", cases[i].length, cases[i].groups, cases[i].local_size,
				       cases[i].accesses, "shape:1");
		if (finds("small-groups") != cases[i].small ||
		    finding_at("findings", "few-groups") != cases[i].few)
			fail_msg("case %zu: %s", i, text_at("summary"));
		assert_true(cases[i].local_size > 1 || number_at("occupancy.value") <= 0.125);
	}
}

static void calls_are_small_only_if_they_keep_kernels_from_running(void **state)
{
	static const struct {
		int site, calls;
		long bytes, kernel, own_code;
		const char *words; /* NULL for no finding */
	} cases[] = {
		{AT_WRITE, 50, 4, 100, 0, "1000 calls of clEnqueueWriteBuffer at main.c:20"},
		{AT_WRITE, 50, MIB, 100, 0},
		{AT_WRITE, 50, 4, 100000, 0},
		{AT_WRITE, 50, 4, 100, 900},
		{AT_READ, 1, 4, 10, 0},
		{AT_KERNEL, 1, 0, 2, 0, "1000 calls of clCreateKernel"},
		{AT_KERNEL, 1, 0, 10, 200},
		{AT_BINDING, 1, 0, 10, 200, "keep it in a variable"},
		{AT_BINDING, 1, 0, 10, 5000},
		{AT_BINDING, 1, 0, 1000, 200},
		{AT_MARKER, 50, 0, 10, 0, "Drop the markers"},
		{0, 50, 0, 10, 0, "calls of clFlush"},
		{0, 50, 0, 1000, 0},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		written_begin(WRITTEN_GPU);
		for (int call = 0; call < 1000; call++) {
			if (cases[i].bytes)
				written_transfer(cases[i].site, 10, 1, cases[i].bytes, "");
			else if (cases[i].site)
				written_call(cases[i].site, 10, "");
			else
				written_flush(10);
			written_now += cases[i].own_code;
			if ((call + 1) % cases[i].calls == 0)
				written_launch("k", cases[i].kernel, 512, 64, WRITES_1, "");
		}

		const char *json = report();

		if (finding_at("findings", "small-calls") != !!cases[i].words)
			fail_msg("case %zu: %s", i, text_at("summary"));
		if (cases[i].words) {
			assert_has(json, cases[i].words);
			assert_string_equal(text_at("findings.0.id"), "small-calls");
		}
	}
}

static void small_calls_before_the_first_kernel_count_with_their_gaps(void **state)
{
	written_begin(WRITTEN_GPU);
	written_call(AT_MAKE, 500000, "");
	for (int i = 0; i < 1000; i++) {
		written_transfer(AT_WRITE, 1, 1, 4, "");
		written_now += 18;
	}
	written_launch("k", 1000, 512, 64, WRITES_1, "");
	assert_has(report(), "with no kernel running, 20us for each");
}

static void the_waits_of_a_loop_get_no_credit_for_small_calls_before_it(void **state)
{
	written_begin(WRITTEN_GPU);
	written_launch("clear", 100, 512, 64, WRITES_1, "");
	for (int i = 0; i < 5000; i++) {
		written_transfer(AT_WRITE, 2, 1, 4, "");
		written_now += 18;
	}
	for (int i = 0; i < 50; i++) {
		written_launch("k", 200, 512, 64, WRITES_1, "");
		written_finish();
		written_now += 150;
	}
	assert_true(finds("host-wait"));
	assert_string_equal(text_at("findings.0.id"), "small-calls");
	assert_true(json_is_null(at("findings.1.saves_ns")));
}

static void the_hosts_code_after_a_needed_read_is_named(void **state)
{
	written_begin(WRITTEN_GPU);
	for (int i = 0; i < 10; i++) {
		written_launch("k", 100000, 512, 64, WRITES_1, "");
		written_transfer(AT_READ, 100, 1, MIB, "");
		written_now += 50000;
	}
	assert_has(report(), "9 times, the device had no work while the host was in its own code");
	assert_true(finding_at("findings", "host-bound"));
}

static void bytes_are_unchanged_only_on_evidence(void **state)
{
	static const struct {
		const char *accesses;
		const char *wholes; /* the hash of all bytes in each turn; 0 where none was taken */
		bool reads;
		const char *words;
	} cases[] = {
		{READS_1, "00550550", false,
		 "The same 1MiB were uploaded at main.c:20 in main at least 7 more"},
		{READS_1, "00000000"},
		{READS_1, "00550000"},
		{READS_1, "055055067"},
		{WRITES_1, "55555555"},
		{"may-write:buffer:1:1:0:1048576", "55555555"},
		{"undeclared:buffer:1:1:0:1048576", "55555555"},
		{WRITES_1, "00500600", true, "read at main.c:40 in main and sent back unchanged"},
		{WRITES_1, "00000000", true},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		written_begin(WRITTEN_GPU);
		for (const char *whole = cases[i].wholes; *whole; whole++) {
			struct label detail = units_label("hash:77+%c", *whole);

			if (cases[i].reads)
				written_transfer(AT_READ, 500, 1, MIB, detail.text);
			written_transfer(AT_WRITE, 500, 1, MIB, detail.text);
			written_launch("k", 1000, 512, 64, cases[i].accesses, "");
		}

		const char *json = report();

		if (finding_at("findings", "redundant-transfers") != !!cases[i].words)
			fail_msg("case %zu: %s", i, text_at("summary"));
		if (cases[i].words)
			assert_has(json, cases[i].words);
	}
}

static void copies_are_needless_only_where_the_memory_is_shared(void **state)
{
	for (int shared = 0; shared < 2; shared++) {
		written_begin(shared ? WRITTEN_CPU : WRITTEN_GPU);
		for (int i = 0; i < 10; i++) {
			written_transfer(AT_WRITE, 2000, 1, MIB, "");
			written_launch("k", 1000, 512, 64, WRITES_1, "");
		}
		assert_int_equal(finds("redundant-transfers"), shared);
	}
	assert_string_equal(text_at("findings.0.id"), "redundant-transfers");
}

static void a_wait_for_a_planned_batch_is_no_backlog(void **state)
{
	static const struct {
		int launches[3];
		bool reads, found;
	} cases[] = {{{300, 300, 300}, true, true},
		     {{300, 300, 300}, false, false},
		     {{300, 900, 400}, false, true},
		     {{900, 10, 10}, true, false},
		     {{200, 200, 200}, true, false}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		written_begin(WRITTEN_GPU);
		for (int turn = 0; turn < 3; turn++) {
			for (int each = 0; each < cases[i].launches[turn]; each++)
				written_launch("k", 2000, 512, 64, WRITES_1, "");
			if (cases[i].reads)
				written_transfer(AT_READ, 10, 1, 64, "");
			written_finish();
		}
		assert_int_equal(finds("backlog"), cases[i].found);
	}
}

TEST_MAIN(TEST(a_site_has_its_calls_times_bytes_and_errors),
	  TEST(a_kernel_has_its_share_and_its_weightiest_sizes),
	  TEST(impossible_details_are_refused_with_their_cause),
	  TEST(memory_lives_until_its_last_command_and_its_last_part),
	  TEST(sizes_are_blamed_only_where_they_lose_time),
	  TEST(calls_are_small_only_if_they_keep_kernels_from_running),
	  TEST(the_hosts_code_after_a_needed_read_is_named),
	  TEST(small_calls_before_the_first_kernel_count_with_their_gaps),
	  TEST(the_waits_of_a_loop_get_no_credit_for_small_calls_before_it),
	  TEST(bytes_are_unchanged_only_on_evidence),
	  TEST(copies_are_needless_only_where_the_memory_is_shared),
	  TEST(a_wait_for_a_planned_batch_is_no_backlog))
