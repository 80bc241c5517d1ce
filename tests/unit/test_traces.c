/* Reading what people bring, through `report` and `export`. */
#include "../support/shell.h"
#include "../support/test.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

#define TRACES "tree/tests/data/traces/"

static const struct ran *report(const char *text)
{
	file_write("t.csv", text);
	return shell("clgantt report --json t.csv");
}

static void assert_findings(const char *expected)
{
	char ids[256] = "";

	for (size_t i = 0; i < json_array_size(at("findings")); i++)
		text_list(ids, sizeof(ids),
			  json_string_value(
				  json_object_get(json_array_get(at("findings"), i), "id")));
	assert_string_equal(ids, expected);
}

static const struct {
	const char *file, *verdict, *findings;
	struct {
		const char *path;
		double value, slack;
	} figures[6];
} known[] = {
	{"amd-a10-8-queues.csv",
	 "serial",
	 "idle-gaps",
	 {{"kernels", 32},
	  {"queues", 8},
	  {"concurrency.peak", 1},
	  {"busy", 0.680, 0.0005},
	  {"gaps.count", 31},
	  {"gaps.max_ns", 65304380}}},
	{"amd-a10-as-printed.txt",
	 "serial",
	 "idle-gaps",
	 {{"kernels", 32}, {"queues", 1}, {"busy", 0.680, 0.0005}, {"gaps.max_ns", 65304380}}},
	{"gtx280-host-wait.txt", "serial", "host-wait", {{"kernels", 2}}},
	{"late-submit.txt", "serial", "late-flush", {{"time.unflushed_ns", 6e9}}},
	{"queue-column-holds-times.txt",
	 "serial",
	 "",
	 {{"kernels", 5}, {"queues", 1}, {"span_ns", 189750960}}},
	{"name-last.tsv",
	 "unverified",
	 "",
	 {{"kernels", 3}, {"transfers.count", 1}, {"queues", 2}, {"span_ns", 70}}},
	{"short-last-launch.csv --compute-units 8",
	 "concurrent",
	 "",
	 {{"speedup.value", 1.9, 0.05}}},
	{"synthetic-shared-end.csv", "unknown", "batched-timestamps", {{"batch.size", 5}}},
	{"h200-in-order-1-group.csv",
	 "serial",
	 "in-order-queue",
	 {{"concurrency.peak", 1}, {"batch.size", 1}}},
	{"h200-ooo-1-group.csv",
	 "serial",
	 "out-of-order-ignored",
	 {{"concurrency.peak", 1}, {"batch.size", 1}}},
	{"h200-8-queues-1-group.csv",
	 "concurrent",
	 "",
	 {{"concurrency.peak", 8}, {"concurrency.mean", 7.73, 0.005}}},
	{"h200-32-queues-1-group.csv", "concurrent", "queue-limit", {{"concurrency.peak", 8}}},
	{"h200-8-queues-4224-groups.csv",
	 "no-gain",
	 "saturated, early-start-stamps",
	 {{"speedup.value", 1.02, 0.005},
	  {"concurrency.peak", 2},
	  {"concurrency.mean", 1.19, 0.005},
	  {"driver_concurrency.peak", 8},
	  {"driver_concurrency.mean", 4.50, 0.005}}},
	{"h200-8-queues-4224-groups-driver-only.csv",
	 "no-gain",
	 "",
	 {{"speedup.value", 1.02, 0.005}, {"concurrency.peak", 8}}},
	{"h200-8-queues-4224-groups-driver-only.csv --compute-units 132", "no-gain", "saturated"},
};

static void each_known_trace_gets_its_answer(void **state)
{
	for (size_t i = 0; i < COUNT_OF(known); i++) {
		assert_status(shell("OCL_ICD_VENDORS=$PWD clgantt report --json " TRACES "%s",
				    known[i].file),
			      0);
		assert_string_equal(text_at("verdict"), known[i].verdict);
		assert_findings(known[i].findings);
		for (size_t k = 0; k < 6 && known[i].figures[k].path; k++)
			assert_about(number_at(known[i].figures[k].path), known[i].figures[k].value,
				     known[i].figures[k].slack);
	}
	assert_has(shell("clgantt report - <" TRACES "amd-a10-8-queues.csv")->out,
		   "ones all fall at a change of queue");
	assert_has(shell("clgantt report " TRACES "gtx280-host-wait.txt")->out, "1.23ms later");
}

static void a_table_as_people_save_it_reads_like_a_clean_one(void **state)
{
	static const char *const texts[] = {
		"queue,kernel,start_ns,end_ns\n0,a,1000,4000\n1,b,2000,5500\n",
		"\xef\xbb\xbf"
		"END;Start;Kernel;Queue;note\r\n5500;2000;b;1;x\r\n;;;;\r\n4000;1000;a;0;\r\n",
		"My run\n\nname\tqueue\tstart_us\tend_us\na\t0\t1\t4\nb\t1\t2.0\t5.5",
		"queue;kernel;start (ms);end (ms)\n0;a;0,001;0,004\n1;b;0,002;0,0055\n",
		"```\nqueue  kernel  start  end\n-----  ---\n  0  a  1000  4000\n  1  b  2000  "
		"5500\n```\n",
		"\"queue\",\"kernel\",\"start\",\"end\"\n\"0\",\"a\",\"1,000\",\"4,000\"\n1,b,2000,"
		"5500\n",
		"queue,kernel,start,end\n0,a,18446744073709541000,18446744073709544000\n"
		"queue,kernel,start,end\n1,b,18446744073709542000,18446744073709545500\n",
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		assert_status(report(texts[i]), 0);
		assert_near(number_at("queues"), 2);
		assert_near(number_at("span_ns"), 4500);
		assert_string_equal(text_at("per_kernel.0.name"), "b");
		assert_near(number_at("per_kernel.0.total_ns"), 3500);
		assert_near(number_at("per_kernel.1.overlapped_ns"), 2000);
	}
}

/* More rows than a block of the sort, on two devices. */
static void the_order_of_rows_does_not_matter(void **state)
{
	static const char *const orders[] = {"cat", "tac", "shuf --random-source=rows"};

	assert_status(shell("awk -v OFS=, 'BEGIN { for (i = 2; i < 9000; i++) print i %% 2, i %% "
			    "7, i * 100, i * 100 + i * 37 %% 900 }' >rows"),
		      0);
	file_write("top", "device,queue,start,end\n0,0,1,9\n1,1,1,9\n");
	for (size_t i = 0; i < COUNT_OF(orders); i++) {
		assert_status(shell("%s rows | cat top - | clgantt report --json - | tee %zu.json",
				    orders[i], i),
			      0);
		assert_near(number_at("segments.1.kernels"), 4500);
		assert_status(shell("cmp 0.json %zu.json", i), 0);
	}
}

static void a_doubtful_table_is_refused_with_line_and_cause(void **state)
{
	static const char *const cases[][2] = {
		{"start,end\n1,2\n3.99E+12,3.99E+12\n",
		 "t.csv:3: start: '3.99E+12' has been rounded"},
		{"start,end\n1.5,2.5\n", "t.csv:2: start: '1.5' is not a whole number"},
		{"start;end\n1.000;2.000\n", "t.csv:2: start: '1.000' could be read"},
		{"start,end\n1,soon\n", "t.csv:2: end: 'soon' is not a number"},
		{"start,end\n1,99999999999999999999\n", "does not fit in 64 bits"},
		{"kernel,start,end\na,b,1,2\n", "t.csv:2: the row has 4 cells"},
		{"start,start_us,end\n", "t.csv:1: two columns could be 'start'"},
		{"1 2 3\n", "t.csv:1: a row of 3 numbers needs a header"},
		{"1 2\n3 4\n5\n", "t.csv:3: expected 2 numbers"},
		{"queue kernel start end\n0 a 1 2\nTotal time: 7.8 ms\n", "no row of the table"},
		{"kernel,start,end\n\"a,1,2\n", "inside a quote"},
		{"# format=3\n", "reads formats 1 to 2"},
		{"", "holds no commands"},
		{"[{\"ph\":\"X\",\"tid\":\"k\",\"ts\":1,\"dur\":1},"
		 "{\"ph\":\"X\",\"tid\":\"l\",\"ts\":1,\"dur\":1}]",
		 "--tracks"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(report(cases[i][0]), 2);
		assert_has(text_at("error"), cases[i][1]);
	}
	assert_has(shell("yes 1 | tr -d '\\n' | clgantt report -")->err, "limit of 65536 bytes");
	assert_has(shell("(echo queue,start,end; seq -f %%.0f,1,2 1e9) | clgantt report -")->err,
		   "limit of 1023 queues");
}

static void no_row_is_left_out_in_silence(void **state)
{
	assert_has(report("queue,start,end\n0,1,2\n#N/A,3,4\n")->err,
		   "t.csv:3: lines with numbers left out for their #: 1");
	assert_has(report("1 2\n3 4\ndone\n")->err, "t.csv:3: lines without a number, left out: 1");
	assert_near(number_at("commands"), 2);
	assert_has(report("0 1 20 30\n")->err, "read as queued, submit, start and end");
	assert_lacks(report("# format=1\nstart,end\n1,2\n# note=a%2C b%1B[2J\n")->err, "\033");
	assert_has(text_at("notes.0"), "a, b");
	assert_has(report("# format=1\nstart,end\n100,200\n300,4")->err,
		   "t.csv:4: the last line has no end");
	assert_near(number_at("commands"), 1);
	assert_status(report("start,end\n100,200\n300,\n500,400\n"), 0);
	assert_near(number_at("invalid"), 2);
	assert_true(finding_at("findings", "bad-timestamps"));
	assert_status(report("0 1 2 3\n0 1 2 3\n"), 0);
	assert_string_equal(text_at("verdict"), "unknown");
}

static void opencls_names_tell_transfers_from_kernels(void **state)
{
	assert_status(report("Type,start,end\nCL_COMMAND_WRITE_BUFFER,10,40\nCL_COMMAND_NDRANGE_"
			     "KERNEL,20,50\nfloat,50,60\n"),
		      0);
	assert_near(number_at("kernels"), 2);
	assert_near(number_at("transfers.count"), 1);
	assert_status(report("type,start,end\ntransfer,10,40\n"), 0);
	assert_near(number_at("transfers.count"), 1);
	assert_status(report("type,command_type,start,end\nint,CL_COMMAND_READ_BUFFER,10,40\n"), 0);
	assert_near(number_at("transfers.count"), 1);
	assert_has(report("kind,start,end\nfloat,50,60\n")->err,
		   "t.csv:2: kind: 'float' is not one of");
}

static void a_cliloader_trace_is_read_even_when_cut_short(void **state)
{
	const struct ran *ran = report(
		"[\n{\"ph\":\"X\",\"pid\":7,\"tid\":1.1,\"name\":\"b\",\"ts\":980.5,\"dur\":1000},"
		"\n"
		"{\"ph\":\"X\",\"pid\":7,\"tid\":7,\"name\":\"clFinish\",\"ts\":0,\"dur\":9},\n"
		"{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":7,\"tid\":1.1,\"args\":{\"name\":"
		"\"IOQ 0x55.0.1 Model (CL_DEVICE_TYPE_GPU)\"}},\n"
		"{\"ph\":\"X\",\"pid\":7,\"tid\":1.1,\"name\":\"a\",\"ts\":0.5,\"dur\":1000},\n"
		"{\"ph\":\"X\",\"pid\":7,\"tid\":1.1,\"name\":\"clEnqueueReadBuffer\",\"ts\":2010,"
		"\"dur\":5},\n"
		"{\"ph\":\"X\",\"pid\":7,\"tid\":1.1,\"name\":\"c\",\"ts\":30");

	assert_has(ran->err, "t.csv:7: the last event is half-written");
	assert_string_equal(text_at("device.name"), "Model");
	assert_near(number_at("commands"), 3);
	assert_near(number_at("kernels"), 2);
	assert_near(number_at("concurrency.peak"), 1);
	assert_findings("in-order-queue");
}

static void events_on_one_exported_track_never_overlap(void **state)
{
	double ends_us[4096] = {0};
	double most = 0;
	int bars = 0;

	assert_status(shell("cut -d, -f2- %s >one.csv", TRACES "h200-8-queues-1-group.csv"), 0);
	assert_status(shell("clgantt export one.csv -o out.json && cat out.json"), 0);
	for (size_t i = 0; i < json_array_size(at("traceEvents")); i++) {
		const char *phase = "";
		double start_us = 0;
		double length_us = 0;
		double running = 0;
		int track = 0;

		json_unpack(json_array_get(at("traceEvents"), i), "{s:s, s?i, s?F, s?F, s?{s?F}}",
			    "ph", &phase, "tid", &track, "ts", &start_us, "dur", &length_us, "args",
			    "kernels", &running);
		most = MAX(most, running);
		if (*phase != 'X')
			continue;
		assert_true(start_us >= ends_us[track]);
		ends_us[track] = start_us + length_us;
		bars++;
	}
	assert_int_equal(bars, 8);
	assert_near(most, 8);
}

static void names_stay_text_in_every_output(void **state)
{
	file_write("t.csv",
		   "# device=</text><script>\nkernel,start,end\n\"<b>&\"\"\033[2J\",1000,9000\n");
	assert_has(shell("clgantt report t.csv")->out, "<b>&\"?[2J");

	const char *svg = shell("clgantt export t.csv -o t.svg && cat t.svg")->out;

	assert_has(svg, "&#60;b&#62;&#38;&#34;?[2J");
	assert_lacks(svg, "<script");
	assert_lacks(shell("clgantt export t.csv -o t.json && cat t.json")->out, "\033");
	assert_string_equal(text_at("traceEvents.3.name"), "<b>&\"\033[2J");
	assert_status(shell("clgantt export t.json -o ./t.json"), 2);
	assert_status(shell("clgantt export t.csv -o t.png"), 2);
}

static void the_gain_of_hidden_queues_is_not_taken_from_their_overlap(void **state)
{
	file_write("t.csv",
		   "# format=2\nqueue,kernel,queued_ns,start_ns,end_ns,flags,hidden_queue\n"
		   "0,k,1000,2000,9002000,spread,\n0,k,1100,502000,9502000,spread,1\n");

	const char *text = shell("clgantt report --full t.csv")->out;

	assert_has(text, "speed-up       unknown");
	assert_has(text, "for an unknown gain");
	assert_lacks(text, "≤");
	assert_status(shell("clgantt report --json t.csv"), 0);
	assert_true(number_at("speedup.value") > 1.8);
}

static void time_that_is_unknown_has_a_colour_in_the_picture(void **state)
{
	file_write("t.csv", "kernel,start,end\nk,1000,2000\nk,9000000,9001000\n");

	const char *svg = shell("clgantt export t.csv -o t.svg && cat t.svg")->out;

	assert_has(svg, ">unknown ");
	assert_lacks(svg, "(null)");
}

TEST_MAIN(TEST(each_known_trace_gets_its_answer),
	  TEST(the_gain_of_hidden_queues_is_not_taken_from_their_overlap),
	  TEST(time_that_is_unknown_has_a_colour_in_the_picture),
	  TEST(a_table_as_people_save_it_reads_like_a_clean_one),
	  TEST(the_order_of_rows_does_not_matter),
	  TEST(a_doubtful_table_is_refused_with_line_and_cause),
	  TEST(no_row_is_left_out_in_silence), TEST(opencls_names_tell_transfers_from_kernels),
	  TEST(a_cliloader_trace_is_read_even_when_cut_short),
	  TEST(events_on_one_exported_track_never_overlap), TEST(names_stay_text_in_every_output))
