/* Other tools' numbers are read as they were printed, or refused. */
#include "../support/shell.h"

static const struct ran *report(const char *text)
{
	file_write("t", text);
	return shell("clgantt report --json t");
}

/* Each has commands from 1000 to 2500 and from 2000 to 4000, in its own unit. */
static void a_column_has_one_style(void **state)
{
	static const struct {
		const char *text;
		int unit_ns;
	} files[] = {
		{"start_us;end_us\n1.000;2.500\n2.000,0;4.000,0\n", 1000},
		{"start_us;end_us\n1.000;2500,0\n2.000;4.000\n", 1000},
		{"start_us;end_us\n1,000;2,500\n2,000.0;4,000\n", 1000},
		{"start_ms\tend_ms\n1,000\t2,5\n2,000\t4,000\n", 1000},
		{"start_us;end_us\n1 000;2 500,0\n2'000;4'000\n", 1000},
		{"start: 1.000 us end: 2.500 us\nstart: 2.000,0 us end: 4.000 us\n", 1000},
		{"start=.001 end=.0025 ms\nstart=.002 end=.004 ms\n", 1},
		{"start:1000end:2500\nstart:2000end:4000\n", 1},
		{"start_us,end_us\n0x3e8,0x9C4\n0X7d0,0xfa0\n", 1000},
		{"start,end\n000003e8,000009c4\n000007d0,00000fa0\n", 1},
		{"start,end\n00010000,000105dc\n000103e8,00010bb8\n", 1},
		{"start,duration\nab0003e8,1500\nab0007d0,2000\n", 1},
		{"0x3e8 0x9c4\n0x7d0 0xfa0\n", 1},
		{"0x55aa 1000 2500\n0x55bb 2000 4000\n", 1},
		{"queue 0x55 start 0x3e8 end 0x9c4\nqueue 0x66 start 0x7d0 end 0xfa0\n", 1},
		{"start: ab0003e8\nend: ab0009c4\nstart: ab0007d0\nend: ab000fa0\n", 1},
		{"k = 0x3e8 (start), 0x9c4 (end)\nk = 0x7d0 (start), 0xfa0 (end)\n", 1},
		{"heap start: 0x10 end: 0x90\nstart: 1000 end: 2500\nstart: 2000 end: 4000\n", 1},
	};

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		assert_status(report(files[i].text), 0);
		assert_near(number_at("commands"), 2);
		assert_near(number_at("span_ns"), 3000.0 * files[i].unit_ns);
		assert_about(number_at("concurrency.mean"), 3500.0 / 3000, 1e-5);
	}
	assert_has(report("start_us;end_us\n1.000;2.500\n")->err, "taken to be the point");
}

static void a_number_is_read_whole_or_refused(void **state)
{
	static const char *const cases[][2] = {
		{"start: 100 end: 2o0\n", "t:1: '2o0' is not a number"},
		{"start 1_000 end 2_000\n", "t:1: '1_000' is not a number"},
		{"start: 100usecs end: 200usecs\n", "'100usecs' is not a number"},
		{"start: 0x10 end: 0x2g\n", "'0x2g' is not a hexadecimal number"},
		{"start,end\n100000,200000\n300000,4000a0\n", "t:3: end: '4000a0' is not a number"},
		{"start,end\n1,0x10000000000000000\n", "does not fit in 64 bits"},
		{"start_us;end_us\n1;1.2,5\n", "'1.2,5' is not a number"},
		{"start_us;end_us\n1;12,34.5\n", "'12,34.5' is not a number"},
		{"start_us;end_us\n1;2es\n", "'2es' is not a number"},
		{"start_us;end_us\n1,5;9\n2.5;9\n", "t:3: start: '2.5' does not fit the other"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(report(cases[i][0]), 2);
		assert_has(text_at("error"), cases[i][1]);
	}
	/* The row that shows the guess to be wrong comes long after the first. */
	assert_has(shell("(echo 'start_us;end_us'; yes '1.500;2.500' | head -9000; echo "
			 "'3.000,5;4.000,5') | clgantt report -")
			   ->err,
		   ":9002: start: '3.000,5' does not fit");
}

/* Rounds of five kernels, 0.4 us apart but for `early_us`, on two tracks in turn or on one. */
static void report_on_rounded(const char *format, int tracks, int early_us)
{
	assert_status(
		shell("awk 'BEGIN { split(\"3.3 2.6 41.3 4.1 92.7\", us); t = 2000000; "
		      "for (i = 0; i < 200; i++) { d = us[i %% 5 + 1]; "
		      "printf \"{\\\"ph\\\":\\\"X\\\",\\\"tid\\\":\\\"gpu %%d\\\",\\\"ts\\\":%s,"
		      "\\\"dur\\\":%s}\\n\", i %% %d, t, d; t += d + 0.4 - (i == 4) * %d } }' | "
		      "clgantt report --json -",
		      format, format, tracks, early_us),
		0);
	assert_near(number_at("kernels"), 200);
}

static void what_lies_within_the_printed_precision_is_none(void **state)
{
	for (int tracks = 1; tracks <= 2; tracks++) {
		report_on_rounded("%g", tracks, 0);
		assert_string_equal(text_at("verdict"), "serial");
		assert_about(number_at("per_kernel.0.total_ns"), 40 * 144000, 5000);
		report_on_rounded("%.0f", tracks, 0);
		assert_near(number_at("concurrency.peak"), 1);
		assert_near(number_at("gaps.count"), 0);
	}
	report_on_rounded("%g", 2, 40);
	assert_true(number_at("concurrency.peak") > 1);
	report_on_rounded("%.3f", 1, 0);
	assert_near(number_at("gaps.max_ns"), 400);
	assert_has(report("queue,start_ms,duration_ms\n0,1.0,2.1\n1,3.0,2.0\n")->err,
		   "taken as none: 1");
	assert_near(number_at("concurrency.peak"), 1);
	assert_status(report("queue,start_ms,duration_ms\n0,1.00,2.10\n1,3.00,2.00\n"), 0);
	assert_near(number_at("concurrency.peak"), 2);
	assert_status(report("a start=0us end=501us\nb start=500us end=900us\n"), 0);
	assert_near(number_at("concurrency.peak"), 1);
	assert_status(report("a start=0us end=502us\nb start=500us end=900us\n"), 0);
	assert_near(number_at("concurrency.peak"), 2);
}

static void a_column_that_never_changes_holds_no_times(void **state)
{
	assert_has(report("submit,start,end\n7,10,20\n7,30,40\n7,50,60\n")->err,
		   "'submit' is the same");
	assert_near(number_at("latency.submit_to_start.count"), 0);
	assert_status(report("submit,start,end\n7,10,20\n7,30,40\n8,50,60\n"), 0);
	assert_near(number_at("latency.submit_to_start.count"), 3);
	assert_status(report("queued=0 start=10 end=20\nqueued=0 start=30 end=40\nqueued=0 "
			     "start=50 end=60\n"),
		      0);
	assert_near(number_at("time.total_ns"), 50);
	assert_has(report("start,end\n0,20\n0,40\n0,30\n")->err,
		   "every command has the same start");
}

static void a_row_that_sums_up_the_others_is_no_command(void **state)
{
#define HEADER "kernel,queue,start,end\n"
#define ROWS "a,3,100,300\nb,5,200,500\na,3,400,700\nb,5,700,900\n"
	static const struct {
		const char *text;
		int commands;
	} tables[] = {
		{HEADER ROWS "Total,16,1400,2400\n", 4},
		{HEADER ROWS "Total,,1400,2400\nTotal,,2800,4800\n", 4},
		{HEADER ROWS "Summe,,1400,2400\n", 4},
		{HEADER ROWS "Moyenne,,350,600\n", 4},
		{HEADER ROWS ",Total:,100,900\n", 4},
		{HEADER ROWS "Sum,,1400,2400\nAverage,,350,600\nMin,,100,300\nMax,,700,900\n", 4},
		{HEADER ROWS "Total,,,2400\n", 4},
		{HEADER "Total,,1400,2400\n" ROWS, 4},
		{HEADER ROWS "sum,3,1400,2000\n", 5},
		{HEADER ROWS "a,3,350,600\n", 5},
	};

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		const struct ran *ran = report(tables[i].text);

		assert_int_equal(strstr(ran->err, "up the others") != NULL,
				 tables[i].commands == 4);
		assert_near(number_at("commands"), tables[i].commands);
		assert_near(number_at("queues"), 2);
	}
	assert_status(report(HEADER ROWS "a,3,,1000\nTotal,,1400,3400\n"), 0);
	assert_near(number_at("commands"), 5);
	assert_has(report(HEADER)->err, "holds no commands");
	assert_has(report(HEADER ROWS "Total,,1401,9000\n")->err, "named like a total");
	assert_near(number_at("commands"), 5);
}

static void profilers_headings_count_where_no_other_does(void **state)
{
	assert_status(
		report("KernelName,gpu-id,queue-id,grd,wgr,DispatchNs,BeginNs,EndNs\n"
		       "k,1,0,1024,64,1000,5000,2000000\nk,1,1,1024,64,3000000,3004000,5000000\n"),
		0);
	assert_true(finding_at("findings", "host-wait"));
	assert_string_equal(text_at("device.name"), "device 1");
	assert_near(number_at("per_kernel.0.global_size.0"), 1024);
	assert_status(report("gpustarttimestamp,gpuendtimestamp,method,streamid\n1,5,k,1\n6,9,"
			     "memcpyDtoHasync,2\n"),
		      0);
	assert_near(number_at("transfers.count"), 1);
	assert_near(number_at("queues"), 2);
	assert_status(report("method,name,dispatch,gpu_start_ns,start,end\nfast,k,1,2,10,30\n"), 0);
	assert_string_equal(text_at("per_kernel.0.name"), "k");
	assert_near(number_at("time.total_ns"), 20);
}

static void a_chrome_trace_of_one_track_needs_no_choice(void **state)
{
	assert_has(report("[{\"ph\":\"M\",\"tid\":2,\"name\":\"thread_name\"},"
			  "{\"ph\":\"X\",\"tid\":1,\"name\":\"k\",\"ts\":1,\"dur\":7}]")
			   ->err,
		   "its only track");
	assert_near(number_at("span_ns"), 7000);
}

TEST_MAIN(TEST(a_column_has_one_style), TEST(a_number_is_read_whole_or_refused),
	  TEST(what_lies_within_the_printed_precision_is_none),
	  TEST(a_column_that_never_changes_holds_no_times),
	  TEST(a_row_that_sums_up_the_others_is_no_command),
	  TEST(profilers_headings_count_where_no_other_does),
	  TEST(a_chrome_trace_of_one_track_needs_no_choice))
