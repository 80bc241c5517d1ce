/* Other tools' traces and logs, through `report`. */
#include "../support/shell.h"

#define DATA "tree/tests/data/"

#define EVENT(tid, name, start, length)                                                            \
	"{\"ph\":\"X\",\"pid\":1,\"tid\":" tid ",\"name\":\"" name "\",\"ts\":" start              \
	",\"dur\":" length "},\n"

static const struct ran *report_with(const char *flags, const char *text)
{
	file_write("t", text);
	return shell("clgantt report --json %s t", flags);
}

static const struct ran *report(const char *text)
{
	return report_with("", text);
}

/* In each, kernel a runs from 1 to 4 ms, b from 2 to 5.5 ms, and then a transfer for 50 us. */
static const struct {
	const char *file, *format, *unit;
	int queues, passed_over;
	int total_ns; /* with the host's calls, and from the first enqueue */
} forms[] = {
	{"chrome/queues.json", "chrome-trace", "us", 2, 1, 5590000},
	{"chrome/stages.json", "chrome-trace", "us", 2, 0, 4700000},
	{"chrome/per-kernel.json", "chrome-trace", "us", 1, 0, 4650000},
	{"chrome/negative-ids.json", "chrome-trace", "us", 2, 0, 4700000},
	{"chrome/handles.json", "chrome-trace", "us", 2, 0, 4700000},
	{"chrome/categories.json", "chrome-trace", "us", 2, 1, 4699999},
	{"chrome/begin-end.json", "chrome-trace", "us", 1, 0, 4700000},
	{"chrome/exported.json", "chrome-trace", "us", 2, 0, 4700000},
	{"logs/label-after.log", "log", "ns", 2, 2, 4700000},
	{"logs/label-before.log", "log", "us", 2, 2, 4700000},
	{"logs/line-per-time.log", "log", "ns", 1, 4, 4700000},
	{"logs/states.log", "log", "ns", 2, 0, 4700000},
};

static void every_form_of_one_run_gives_its_figures(void **state)
{
	static const char *const savings[] = {"cat", "sed 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/'",
					      "sed '1i ```\n$a ```'"};

	for (size_t i = 0; i < COUNT_OF(forms) * COUNT_OF(savings); i++) {
		size_t form = i / COUNT_OF(savings);

		assert_status(shell("%s " DATA "%s | clgantt report --json -",
				    savings[i % COUNT_OF(savings)], forms[form].file),
			      0);
		assert_near(number_at("commands"), 3);
		assert_near(number_at("span_ns"), 4500000);
		assert_string_equal(text_at("per_kernel.0.name"), "b");
		assert_near(number_at("per_kernel.0.total_ns"), 3500000);
		assert_string_equal(text_at("per_kernel.1.name"), "a");
		assert_near(number_at("per_kernel.1.overlapped_ns"), 2000000);
		assert_near(number_at("time.transfers_ns"), 50000);
		assert_near(number_at("queues"), forms[form].queues);
		assert_near(number_at("time.total_ns"), forms[form].total_ns);
		assert_string_equal(text_at("input.format"), forms[form].format);
		assert_string_equal(text_at("input.unit"), forms[form].unit);
		assert_near(number_at("input.passed_over"), forms[form].passed_over);
	}
}

static void the_report_says_how_it_read_the_file(void **state)
{
	assert_has(shell("clgantt report " DATA "chrome/queues.json")->out,
		   "read as a Chrome trace, in us; 1 event passed over");
	assert_has(shell("clgantt report " DATA "logs/label-per-line.txt")->out,
		   "read as a log, in ns (assumed; see --time-unit); 0 lines passed over");
	assert_status(report("My run\nstart,end\n1,3\ndone\n"), 0);
	assert_true(json_is_true(at("input.unit_assumed")));
	assert_string_equal(text_at("input.format"), "table");
	assert_near(number_at("input.passed_over"), 2);
	assert_status(report_with("--time-unit ms", "1.5 3\n"), 0);
	assert_near(number_at("span_ns"), 1500000);
	assert_string_equal(text_at("input.format"), "headerless-table");
	assert_true(json_is_false(at("input.unit_assumed")));
	assert_status(report_with("--time-unit s", "start_us,end_ms\n1,3\n"), 0);
	assert_near(number_at("span_ns"), 2999000);
	assert_string_equal(text_at("input.unit"), "mixed");
	assert_status(report_with("--time-unit hours", "1 3\n"), 2);
	assert_status(shell("clgantt report --json " DATA "formats/recording-2.csv"), 0);
	assert_true(json_is_null(at("input")));
}

static void times_since_1970_keep_every_nanosecond(void **state)
{
	assert_status(report("[" EVENT("1.1", "a", "1790000000000000.001", "0.002")
				     EVENT("1.1", "b", "\"1790000000000000.010\"", "1e-3")),
		      0);
	assert_near(number_at("span_ns"), 10);
	assert_near(number_at("gaps.max_ns"), 7);
}

/* Ten rounds of a call on the host, a launch, and a wait. */
static void report_on_loop(const char *call, const char *wait)
{
	assert_status(
		shell("awk 'function put(tid, name, ts, dur, id) { printf "
		      "\"{\\\"ph\\\":\\\"X\\\",\\\"tid\\\":%%s,"
		      "\\\"name\\\":\\\"%%s\\\",\\\"ts\\\":%%d,\\\"dur\\\":%%d,\\\"args\\\":{"
		      "\\\"id\\\":%%d}},\\n\", "
		      "tid, name, ts, dur, id } BEGIN { for (i = 0; i < 10; i++) { t = i * 10000; "
		      "put(7, \"%s\", t, 7000, -1); put(7, \"clEnqueueNDRangeKernel\", t + 7000, "
		      "5, i); "
		      "put(7, \"%s\", t + 7010, 2980, -1); put(1.1, \"k\", t + 7020, 2900, i) } }' "
		      "| "
		      "clgantt report --json -",
		      call, wait),
		0);
}

static void the_hosts_calls_feed_the_diagnosis(void **state)
{
	report_on_loop("clBuildProgram", "clFinish");
	assert_string_equal(text_at("findings.0.id"), "rebuilds");
	assert_near(number_at("time.build_ns"), 70 * MS);
	report_on_loop("clCreateBuffer", "clFinish");
	assert_string_equal(text_at("findings.0.id"), "allocations");
	report_on_loop("prepare", "clWaitForEvents");
	assert_true(finding_at("findings", "host-wait"));
	report_on_loop("prepare", "print");
	assert_true(finding_at("findings", "host-bound"));
	assert_false(finding_at("findings", "host-wait"));
	assert_status(shell("clgantt report --json " DATA "chrome/queues.json"), 0);
	assert_string_equal(text_at("device.name"), "Model");
	assert_string_equal(text_at("per_call.0.name"), "clEnqueueReadBuffer");
	assert_string_equal(text_at("per_call.0.kind"), "wait");
}

static void unclear_tracks_are_listed_and_a_flag_chooses(void **state)
{
	static const char trace[] = "[" EVENT("1", "load", "0", "9")
		EVENT("\"gpu\"", "a", "10", "5") EVENT("\"other\"", "b", "12", "8");
	static const struct {
		const char *flags;
		int kernels, span_ns;
	} choices[] = {{"--tracks 2-3", 2, 10000},
		       {"--tracks 1,GPU", 2, 15000},
		       {"--tracks all", 3, 20000}};

	assert_status(report(trace), 2);
	assert_has(text_at("error"), "--tracks");
	assert_has(text_at("error"), "\n  2  device   1 / gpu: 1 event, such as a\n  3  unclear");
	for (size_t i = 0; i < COUNT_OF(choices); i++) {
		assert_status(report_with(choices[i].flags, trace), 0);
		assert_near(number_at("kernels"), choices[i].kernels);
		assert_near(number_at("span_ns"), choices[i].span_ns);
		assert_near(number_at("input.passed_over"), 3 - choices[i].kernels);
	}
	assert_has(report_with("--tracks 2,4", trace)->err, "no track is '4'");
	assert_has(report("[" EVENT("1", "clFinish", "0", "9"))->err,
		   "seems to be a thread of the host");
	assert_has(report_with("--tracks 1", "1 2\n")->err, "--tracks does nothing");
}

static void an_event_round_others_is_no_kernel_unless_some_cross(void **state)
{
#define NESTED                                                                                     \
	"[" EVENT("\"gpu\"", "frame", "0", "100") EVENT("\"gpu\"", "a", "10", "20")                \
		EVENT("\"gpu\"", "b", "30", "20")
	assert_has(report(NESTED)->err, "left out as groups");
	assert_near(number_at("kernels"), 2);
	assert_near(number_at("concurrency.peak"), 1);
	assert_status(report(NESTED EVENT("\"gpu\"", "c", "40", "20")), 0);
	assert_near(number_at("kernels"), 4);
	assert_has(report(NESTED "{\"ph\":\"B\",\"pid\":1,\"tid\":\"gpu\",\"ts\":200}")->err,
		   "for lack of a begin or an end: 1");
}

static void an_export_gives_the_report_of_its_source(void **state)
{
	static const char *const files[] = {
		"formats/recording-1.csv",     "formats/recording-2.csv",
		"traces/h200-ooo-1-group.csv", "traces/h200-8-queues-4224-groups.csv",
		"traces/gtx280-host-wait.txt", "chrome/queues.json"};

	for (size_t i = 0; i < COUNT_OF(files); i++)
		assert_status(shell("segments() { clgantt report --json $1 | sed -n '/^  "
				    "\"segments\"/,$p'; }; "
				    "clgantt export " DATA
				    "%s -o e.json && segments e.json >again && "
				    "grep -q verdict again && segments " DATA "%s | diff - again",
				    files[i], files[i]),
			      0);
}

static void an_export_keeps_hidden_queues_and_calls_bytes_bytes(void **state)
{
	file_write("t.csv",
		   "# format=2\n# records=wait-lists waits setup\n"
		   "queue,kernel,kind,queue_mode,start_ms,end_ms,command_id,waits_for,flags,"
		   "hidden_queue,watch_detail\n"
		   ",clCreateBuffer,setup,,1,2,1,,,,made:1+4096\n"
		   "0,a,kernel,in-order,3,9,2,,spread,,\n"
		   "0,a,kernel,in-order,3,9,3,,spread,1,\n");

	const char *events = shell("clgantt export t.csv -o e.json && cat e.json")->out;

	assert_has(events, "\"bytes\":4096");
	assert_lacks(events, "unit_busy_ns");
	assert_has(shell("clgantt report --full --ascii e.json")->out, "hidden");
}

/* Each has commands from 100 to 200 and from 150 to 450, in its own unit. */
static void labels_are_found_however_they_are_printed(void **state)
{
	static const struct {
		const char *text;
		int unit_ns;
	} logs[] = {
		{"kernel 1 start 100 end 200\nkernel 2 start 150 end 450\n", 1},
		{"100 start 200 end\n150 start 450 end\n", 1},
		{"A start 100 end 200, B start 150 end 450\n", 1},
		{"a_start=100 a_end=200 b_start=150 b_end=450\n", 1},
		{"start[0] = 100\nstart[1] = 150\nend[1] = 450\nend[0] = 200\n", 1},
		{"start1: 100\nstart2: 150\nend1: 200\nend2: 450\n", 1},
		{"k start: 100 id=7\nk start: 150 id=8\nk end: 450 id=8\nk end: 200 id=7\n", 1},
		{"Kernel 0 start time (us): 100\nKernel 1 start time (us): 150\nKernel 0 end time "
		 "(us): "
		 "200\nKernel 1 end time (us): 450\n",
		 1000},
		{"[0.5] program started\n[0.100 s] kernel 3 started\n[0.150 s] kernel 4 "
		 "started\n[0.200 s] "
		 "kernel 3 finished\n[0.450 s] kernel 4 finished\n",
		 1000000},
		{"start: 1.00E2 end: 2.00E2\nstart: 1.50e2 end: 4.50e+2\n", 1},
		{"start: 100, 64 groups, end: 200\nstart: 150 (+50) end: 450 30\n", 1},
		{"start=100 end=200 size: 64 64\nstart=150 end=450 size: 64 64\n", 1},
		{"start: 0,100 ms end: 0,200 ms\nstart: 0,150 ms end: 0,450 ms\n", 1000},
		{"k1: restart: 100 200\nk2: restart: 150 450\n", 1},
		{"start 0.1 end 0.2 ms\nstart 0.15 end 0.45 ms\n", 1000},
		{"start: 100 000 end: 200 000\nstart: 150,000 end: 450,000\n", 1000},
		{"end: 50\nstart: 100\nend: 200\nstart: 150\nend: 450\nstart: 500\n", 1},
		{"host start: 1 end: 900\nstart: 100 end: 200\n\033[1mstart\033[0m: 150 end: 450\n",
		 1},
		{"Start: 2024-01-02 10:00:00\nstart: 100 end: 200\nstart: 150 end: 450\nSize: 64 "
		 "64\n",
		 1},
		{"start: 100 end: 200\nstart->end: 100\nstart: 150 end: 450\nend - start = 300\n",
		 1},
	};

	for (size_t i = 0; i < COUNT_OF(logs); i++) {
		assert_status(report(logs[i].text), 0);
		assert_near(number_at("commands"), 2);
		assert_near(number_at("span_ns"), 350.0 * logs[i].unit_ns);
		assert_about(number_at("concurrency.mean"), 400.0 / 350, 1e-5);
	}
	assert_status(shell("clgantt report --json " DATA "logs/label-per-line.txt"), 0);
	assert_near(number_at("per_kernel.0.total_ns"), 77500);
	assert_near(number_at("per_kernel.1.total_ns"), 76979);
	assert_near(number_at("gaps.max_ns"), 10000);
	assert_status(shell("(seq -f 'step %%.0f of many' 50000; cat " DATA
			    "logs/states.log) | clgantt report --json -"),
		      0);
	assert_near(number_at("input.passed_over"), 50000);
}

static void a_logs_links_between_events_are_wait_lists(void **state)
{
#define TWO_QUEUES                                                                                 \
	"id=1 queue=0 queued=1us submit=2us start=3us end=9000us\n"                                \
	"id=2 queue=1 queued=5us submit=9001us start=9002us end=18000us\n"
	assert_status(report(TWO_QUEUES), 0);
	assert_near(number_at("blockers.event"), 0);
	assert_status(report(TWO_QUEUES "event 1 -> event 2\n"), 0);
	assert_near(number_at("blockers.event"), 1);
	assert_has(report(TWO_QUEUES "event 9 -> event 2\n")->err, "not in the file");
}

static void what_could_be_read_in_two_ways_is_refused_with_line_and_remedy(void **state)
{
	static const char *const cases[][3] = {
		{"hello\n100 start 200 end 100 total\n", "t:2: each label here could",
		 "start=NUMBER"},
		{"k start: 1\nk start: 2\nk end: 5\nk end: 9\n", "t:4: two commands", "id=7"},
		{"start: 0 end: 64\nqueued: 5 submit: 6 start: 7 end: 9\n", "t:2: ", "line 1"},
		{"a start: 1\nb end: 2\n", "t:1: no command has both", "same name"},
		{"hello\nstart: 1.5\nend: 2\n", "t:2: '1.5' is not a whole", "--time-unit"},
		{"kernel 3 started\nkernel 3 finished\n", "t:1: found no times", "labelled"},
		{"Main\t1\t2\tscale\n", "t:1: either 'Main' or 'scale'", "queue,start,end,name"},
		{"queue submit start end\n1000 900000 900100 900200\n", "t:1: the column 'queue'",
		 "queue_id"},
		{"[\n{\"ph\":\"X\",\"ts\":1,5}]", "t:2: this is not JSON", ""},
		{"[\n{\"ph\":\"X\",\n{\"ph\":\"X\"}]", "t:2: this is not JSON", "no end"},
		{"start: [100, 150]\nend: [200, 450]\n", "t:1: the start has several", "one start"},
		{"start 100 150\nend 200 450\n", "t:1: the start has several", "one start"},
		{"start: 12 s 100 ms end: 12 s 200 ms\n", "t:1: the start has several",
		 "one number"},
		{"start 100 duration 5\nstart 150 duration 5\n", "t:1: found no times",
		 "start and end"},
		{"name start end\nk 1 2\nTotal time: 1 ns\n", "t:3: ", "remove it"},
		{"{\"start\":1}", "not a Chrome trace", "a log"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(report(cases[i][0]), 2);
		assert_has(text_at("error"), cases[i][1]);
		assert_has(text_at("error"), cases[i][2]);
	}
}

static void a_column_called_queue_may_hold_either(void **state)
{
	static const struct {
		const char *text;
		int queues, total_ns;
	} tables[] = {
		{"Queue Submit Start End\n0 5 100 900\n950 960 1000 2000\n", 1, 2000},
		{"queue,start_us,end_us\n9000,9001,9002\n9003,9004,9005\n", 1, 5000},
		{"Queue: 9000 Submit: 9001 Start: 9100 End: 9900\n", 1, 900},
		{"queue submit start end\n0 5 100 900\n1 960 1000 2000\n", 2, 1900},
		{"queue,submit,start,end\n7000,1,9000,9001\n7000,2,9002,9003\n", 1, 3},
		{"queue_id,start,end\n9000,9001,9002\n9003,9004,9005\n", 2, 4},
	};

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		assert_status(report(tables[i].text), 0);
		assert_near(number_at("queues"), tables[i].queues);
		assert_near(number_at("time.total_ns"), tables[i].total_ns);
	}
}

static void a_command_named_like_a_transfer_is_one(void **state)
{
	static const char *const texts[] = {
		"name,start,end\nclEnqueueWriteBuffer,1,2\nread_image_rows,3,4\nRead Buffer,5,6\n",
		"write_buffer: 1 2\nk: 3 4\nCL_COMMAND_READ_BUFFER: 5 6\n",
		"name,groups,start,end\nWriteBuffer,,1,2\ncopy_buffer,8,3,4\nReadBuffer,,5,6\n",
		"name,kind,start,end\nwrite_image,,1,2\ncopy_buffer,kernel,3,4\nread_image,,5,6\n",
		"write_buffer start=1 end=2\nkernel=copy_buffer start=3 end=4\nreadBufferStart=5 "
		"readBufferEnd=6\n",
		"name,start,end\nCopyHostToDevice,1,2\nmemset,3,4\n[CUDA memcpy DtoH],5,6\n",
		"Op: write_buffer\nOp Start Time: 1\nOp End Time: 2\n[I] read_image done\n[I] k "
		"start=3 end=4\nOp: read_buffer\nOp Start Time: 5\nOp End Time: 6\n",
		"H2D start 1 end 2\nhd start 3 end 4\nDtoH start 5 end 6\n",
		"> **name** | `start` | end\nwrite_buffer | 1 | 2\nk | 3 | 4\nread_buffer | 5 | "
		"6\n",
		"Host to device: start=1 end=2\nk start=3 end=4\nDevice to host: start=5 end=6\n",
		"[" EVENT("94823749823744", "clEnqueueWriteBuffer", "1", "1")
			EVENT("94823749823744", "k", "3", "1")
				EVENT("94823749823744", "clEnqueueReadBuffer", "5", "1")
					EVENT("7", "clFinish", "1", "6"),
		"[" EVENT("1.1", "write_buffer", "1", "1") EVENT("1.1", "k", "3", "1")
			EVENT("1.1", "clEnqueueReadBuffer( 4 bytes )", "5", "1"),
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		assert_status(report(texts[i]), 0);
		assert_near(number_at("kernels"), 1);
		assert_string_equal(text_at("per_transfer.0.direction"), "to-device");
		assert_string_equal(text_at("per_transfer.1.direction"), "to-host");
	}
}

static void a_profilers_table_is_read_by_its_headings(void **state)
{
	assert_status(report("Kind,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
			     "KERNEL_DISPATCH,1,a,10,30\nMEMORY_COPY,1,,30,40\nKERNEL_DISPATCH,2,a,"
			     "10,30\n"),
		      0);
	assert_near(number_at("segments.0.transfers.count"), 1);
	assert_near(number_at("segments.1.kernels"), 1);
	assert_status(report("name,start_us,duration_ms\na,1000,5\n"), 0);
	assert_near(number_at("span_ns"), 5 * MS);
}

static void a_wait_for_a_row_of_another_device_is_followed(void **state)
{
#define HEADER "device,queue,queued_us,start_us,end_us,command_id,waits_for\n"
	assert_status(report(HEADER "a,0,0,10,5000,1,\nb,0,5,5010,9000,2,1\n"), 0);
	assert_near(number_at("segments.1.blockers.event"), 1);
	assert_near(number_at("segments.1.time.total_ns"), 9 * MS);
	assert_status(report(HEADER "a,0,0,10,5000,1,\nb,0,5,5010,9000,2,\n"), 0);
	assert_near(number_at("segments.0.time.total_ns"), 5 * MS);
	/* A second segment of one device begins another run, which knows nothing of the first. */
	assert_has(report(HEADER "# segment=1\na,0,0,10,50,1,\nb,0,5,10,5000,2,\n# segment=2\n# "
				 "device=a\na,0,6,5010,9000,3,2\n")
			   ->err,
		   "why they waited is unknown: 1");
	assert_near(number_at("segments.2.blockers.unknown"), 1);
}

static void a_recording_keeps_its_programs_bugs_and_an_export_says_that_it_does_not(void **state)
{
	assert_status(shell("clgantt report --json " DATA "formats/program-2.csv"), 0);
	assert_true(finding_at("findings", "race"));
	assert_true(finding_at("findings", "stuck"));
	assert_true(finding_at("findings", "leak"));
	assert_has(shell("clgantt export " DATA
			 "formats/program-2.csv -o e.json 2>notes && clgantt report --json e.json")
			   ->err,
		   "without call sites, races, hangs or leaks");
	assert_true(json_is_false(at("complete")));
}

static void a_submit_after_the_start_is_no_late_flush(void **state)
{
	assert_status(report("queued=1us submit=1000us start=660us end=670us\n"), 0);
	assert_true(finding_at("findings", "bad-timestamps"));
	assert_false(finding_at("findings", "late-flush"));
}

static void colour_codes_and_no_break_spaces_change_nothing(void **state)
{
#define NBSP "\xc2\xa0"
	static const char *const texts[] = {
		"\033[1;32mQueue | Submit | Start | End\033[0m\n\033[33m9000\033[0m | 9001 | 9100 "
		"| 9900\n",
		"Queue" NBSP " |" NBSP " Submit | Start | End\n9000" NBSP "| 9001 | 9100 | 9900\n",
		"queued" NBSP " " NBSP "start" NBSP "end\n9000" NBSP " " NBSP "9100" NBSP "9900\n",
		"queued start end\n9" NBSP "000 9" NBSP "100 9" NBSP "900\n",
		"\033[2Kqueued:" NBSP "9000 \033[1mstart\033[0m: 9100\n\033[Kend: 9900\n",
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		assert_status(report(texts[i]), 0);
		assert_near(number_at("span_ns"), 800);
		assert_near(number_at("time.total_ns"), 900);
	}
}

static void devices_with_clocks_of_their_own_are_not_joined(void **state)
{
	assert_has(report(HEADER "a,0,0,10,5000,1,\nb,0,5,5010,9000,2,1\n")->err,
		   "come from one clock");
	assert_has(report(HEADER "a,0,900000,900010,905000,1,\nb,0,5,10,9005,2,1\n")->err,
		   "their clocks differ");
	assert_near(number_at("segments.0.time.total_ns"), 5 * MS);
	assert_near(number_at("segments.1.time.total_ns"), 9 * MS);
	assert_near(number_at("segments.1.blockers.event"), 0);
	/* The wait that shows it need not be the first. */
	assert_has(report(HEADER
			  "a,0,0,10,5000,1,\nb,0,900000,900010,905000,2,1\na,0,6,5010,9000,3,2\n")
			   ->err,
		   "their clocks differ");
	assert_near(number_at("segments.0.time.total_ns"), 9 * MS);
}

static void a_call_may_be_named_by_its_whole_prototype(void **state)
{
	assert_status(
		report("[" EVENT("0", "main ", "0", "9000") EVENT(
			"0", "cl_int clBuildProgram(cl_program, void (*)(cl_program, void *)) C ",
			"0", "1000")
			       EVENT("0", "void *clEnqueueMapBuffer(cl_command_queue, cl_mem) C ",
				     "1000", "10") EVENT("2", "MapBuffer ", "1020", "80")
				       EVENT("2", "scale ", "2000", "3000")),
		0);
	assert_near(number_at("commands"), 2);
	assert_string_equal(text_at("per_kernel.0.name"), "scale");
	assert_near(number_at("time.build_ns"), 1 * MS);
}

static void a_process_named_for_a_device_is_one(void **state)
{
#define PROCESS(pid, title)                                                                        \
	"{\"ph\":\"M\",\"pid\":" pid ",\"name\":\"process_name\",\"args\":{\"name\":\"" title      \
	"\"}},\n"
#define WORK(pid, name, start)                                                                     \
	"{\"ph\":\"X\",\"pid\":" pid ",\"tid\":9,\"name\":\"" name "\",\"ts\":" start              \
	",\"dur\":50},\n"
#define ONE_GPU                                                                                    \
	"[" PROCESS("1", "COPY") PROCESS("2", "GPU0") WORK("1", "async-copy", "0")                 \
		WORK("2", "a", "60")
	assert_status(report(ONE_GPU), 0);
	assert_string_equal(text_at("device.name"), "GPU0");
	assert_near(number_at("kernels"), 1);
	assert_near(number_at("transfers.count"), 1);
	assert_status(report(ONE_GPU PROCESS("3", "GPU1") WORK("3", "b", "70")), 0);
	assert_string_equal(text_at("segments.2.device.name"), "GPU1");
	assert_near(number_at("segments.1.concurrency.peak"), 1);
	assert_near(number_at("segments.2.concurrency.peak"), 1);
	assert_status(report("[" PROCESS("1", "GPU queue 0") PROCESS("2", "GPU queue 1")
				     WORK("1", "a", "0") WORK("2", "b", "10")),
		      0);
	assert_near(number_at("concurrency.peak"), 2);
}

static void a_track_that_may_hold_kernels_is_not_left_out_in_silence(void **state)
{
#define MARKED "[" EVENT("1.1", "a", "0", "9")
	assert_has(report(MARKED EVENT("5", "b", "1", "9"))->err,
		   "such as 'b' is taken for the host's");
	assert_near(number_at("kernels"), 1);
	assert_string_equal(report_with("--tracks 1", MARKED EVENT("5", "b", "1", "9"))->err, "");
	assert_string_equal(
		report(MARKED EVENT("5", "b", "1", "2") EVENT("5", "clFinish", "4", "9"))->err, "");
}

static void units_may_have_a_row_of_their_own(void **state)
{
	assert_status(report("Start,Duration,Size,Name\ns,[us],KB,\n1.5,20,,a\n1.6,30,,b\n"), 0);
	assert_near(number_at("span_ns"), 100 * MS + 30 * US);
	assert_true(json_is_false(at("input.unit_assumed")));
	assert_status(report("queue,start_ms,end_ms\n-,ms,ms\n0,1,3\n"), 0);
	assert_near(number_at("span_ns"), 2 * MS);
	assert_has(report("start_ms,end_ms\nus,us\n1,3\n")->err,
		   "t:2: start: 'us' is not a number");
	assert_has(report("start,end\n1,3\nus,us\n4,5\n")->err, "t:3: start: 'us' is not a number");
}

static void device_facts_survive_a_program_that_rewrites_numbers(void **state)
{
	assert_status(shell("sed -E 's/(: [0-9]+)([,}])/\\1.0\\2/g' " DATA
			    "supplements/facts.json >facts.json"),
		      0);
	assert_has(
		shell("clgantt report --full --device-facts facts.json " DATA "formats/turns-2.csv")
			->out,
		"from your check: at most 2 kernels at once");
}

static void an_arrow_into_an_earlier_wait_ends_at_a_mark(void **state)
{
	int marks = 0;

	assert_status(
		shell("clgantt export " DATA "formats/turns-2.csv -o e.json 2>notes && cat e.json"),
		0);
	for (size_t i = 0; i < json_array_size(at("traceEvents")); i++) {
		const json_t *mark = json_array_get(at("traceEvents"), i);
		const json_t *head = json_array_get(at("traceEvents"), i + 2);

		if (strcmp(json_string_value(json_object_get(mark, "ph")), "i") != 0)
			continue;
		marks++;
		assert_string_equal(json_string_value(json_object_get(head, "ph")), "f");
		assert_true(json_equal(json_object_get(mark, "ts"), json_object_get(head, "ts")));
		assert_true(json_equal(json_object_get(mark, "tid"), json_object_get(head, "tid")));
	}
	assert_int_equal(marks, 1);
}

static void a_log_may_have_a_section_for_each_queue_or_device(void **state)
{
	static const char *const devices[] = {
		"== Device 0 ==\nstart 100 end 200\nstart 200 end 250\nDevice 1: Model\nstart 150 "
		"end 450\n",
		"GPU0: start 100 end 200\nGPU1: start 150 end 450\nGPU0: start 200 end 250\n",
	};

	for (size_t i = 0; i < COUNT_OF(devices); i++) {
		assert_status(report(devices[i]), 0);
		assert_near(number_at("segments.0.span_ns"), 150);
		assert_string_equal(text_at("segments.1.device.name"), "device 1");
		assert_near(number_at("segments.1.span_ns"), 300);
	}
	assert_status(report("Queue #3:\nstart 100 end 200\nstart 200 end 250\nQueue 4\nstart 150 "
			     "end 450\n"),
		      0);
	assert_near(number_at("queues"), 2);
	assert_has(text_at("notes.0"), "taken to head the commands below it");
	assert_near(number_at("per_queue.0.queue"), 3);
	assert_near(number_at("per_queue.1.queue"), 4);
	/* A list of the devices, and a remark on a queue, begin no section that matters. */
	assert_status(report("Device 0: A\nDevice 1: B\nstart 100 end 200\nQueue 1 is idle\nstart "
			     "150 end 450\n"),
		      0);
	assert_int_equal(json_array_size(at("segments")), 1);
	assert_near(number_at("queues"), 1);
}

static void asynchronous_events_pair_by_their_ids(void **state)
{
#define HALF(phase, id, time)                                                                      \
	"{\"ph\":\"" phase "\",\"pid\":1,\"tid\":\"gpu\",\"name\":\"k\",\"id\":" id                \
	",\"ts\":" time "},\n"
	assert_status(report("[" HALF("b", "1", "0") HALF("b", "2", "50") HALF("e", "1", "100")
				     HALF("e", "2", "170")),
		      0);
	assert_near(number_at("kernels"), 2);
	assert_near(number_at("per_kernel.0.max_ns"), 120 * US);
	assert_has(report("[" HALF("b", "1", "0") HALF("b", "2", "50") HALF("e", "3", "60")
				  HALF("e", "2", "70") HALF("e", "1", "100"))
			   ->err,
		   "for lack of a begin or an end: 1");
	assert_near(number_at("concurrency.peak"), 2);
}

TEST_MAIN(TEST(every_form_of_one_run_gives_its_figures), TEST(the_report_says_how_it_read_the_file),
	  TEST(times_since_1970_keep_every_nanosecond), TEST(the_hosts_calls_feed_the_diagnosis),
	  TEST(unclear_tracks_are_listed_and_a_flag_chooses),
	  TEST(an_event_round_others_is_no_kernel_unless_some_cross),
	  TEST(an_export_gives_the_report_of_its_source),
	  TEST(an_export_keeps_hidden_queues_and_calls_bytes_bytes),
	  TEST(labels_are_found_however_they_are_printed),
	  TEST(a_logs_links_between_events_are_wait_lists),
	  TEST(what_could_be_read_in_two_ways_is_refused_with_line_and_remedy),
	  TEST(a_column_called_queue_may_hold_either), TEST(a_command_named_like_a_transfer_is_one),
	  TEST(a_profilers_table_is_read_by_its_headings),
	  TEST(a_wait_for_a_row_of_another_device_is_followed),
	  TEST(a_recording_keeps_its_programs_bugs_and_an_export_says_that_it_does_not),
	  TEST(a_submit_after_the_start_is_no_late_flush),
	  TEST(colour_codes_and_no_break_spaces_change_nothing),
	  TEST(devices_with_clocks_of_their_own_are_not_joined),
	  TEST(a_call_may_be_named_by_its_whole_prototype),
	  TEST(a_process_named_for_a_device_is_one),
	  TEST(a_track_that_may_hold_kernels_is_not_left_out_in_silence),
	  TEST(units_may_have_a_row_of_their_own),
	  TEST(device_facts_survive_a_program_that_rewrites_numbers),
	  TEST(an_arrow_into_an_earlier_wait_ends_at_a_mark),
	  TEST(a_log_may_have_a_section_for_each_queue_or_device),
	  TEST(asynchronous_events_pair_by_their_ids))
