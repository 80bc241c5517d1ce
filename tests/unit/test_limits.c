/* Each limit that clgantt(5) states: just under it and just over it, within caps on memory and CPU
 * time. */
#include "../support/shell.h"

#include "clgantt/base/units.h"
#include "clgantt/config/mix.h"
#include "clgantt/config/suppressions.h"
#include "clgantt/config/sweep.h"
#include "clgantt/formats/loaded_trace.h"

#include <sys/mman.h>

/* The address sanitizer reserves terabytes, so there the cap is on what is resident. */
#ifdef __SANITIZE_ADDRESS__
#define CAPS                                                                                       \
	"ulimit -t 60; export "                                                                    \
	"ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=4:hard_rss_limit_mb=400; "
#else
#define CAPS "ulimit -t 60; ulimit -v 250000; "
#endif

/* Writes a file with an awk program, in which n is the size. */
static void generate(const char *path, const char *program, long size)
{
	assert_status(shell("awk -v OFS=, -v n=%ld 'BEGIN { %s }' >%s", size, program, path), 0);
}

/* Prints a Chrome event of 5 us at the time 9 * i. */
#define EVENT(members)                                                                             \
	"print \"{\\\"ph\\\":\\\"X\\\",\\\"dur\\\":5,\\\"ts\\\":\" i * 9 \",\" " members " \"},\""
#define MEMBER(key, value) "\"\\\"" key "\\\":\\\"\" " value " \"\\\"\""
#define KERNEL_WITH(key, value) MEMBER("cat", "\"kernel\"") " \",\" " MEMBER(key, value)
#define RECORDING "print \"# format=2\\nstart,end,call_site,memory_accesses\"; "

static const struct {
	const char *program;
	long most;
	int commands;
	const char *refusal;
} traces[] = {
	{"print \"start,end\"; for (i = 1; i <= n; i++) print \"# segment=\" i \"\\n\" i * 9, i * "
	 "9 + 5",
	 10000, 10000, "limit of 10000 segments"},
	{"print \"queue,start,end\"; for (i = 1; i <= n; i++) print i, i, i + 5000", 1023, 1023,
	 "limit of 1023 queues"},
	{"print \"device,start,end\"; for (i = 1; i <= n; i++) print \"d\" i, i, i + 5", 64, 64,
	 "limit of 64 devices"},
	{"print \"kernel,start,end\"; for (i = 1; i <= n; i++) print \"k\" i, i * 9, i * 9 + 5",
	 16384, 16384, "limit of 16384 different names"},
	{"for (i = 3; i <= n; i++) more = more \",7\"; print \"start,end\" more \"\\n1,2\" more",
	 256, 1, "limit of 256 columns"},
	{"printf \"start,end,remark\\n1,2,\"; for (i = 5; i <= n; i++) printf \"x\"; print \"\"",
	 65536, 1, "limit of 65536 bytes"},
	/* In days. The limit is 2^56 ns, which is somewhat over two years. */
	{"print \"start_s,end_s\\n1,2\\n\" n * 86400, n * 86400 + 1", 833, 2,
	 "more than two years"},
	{"for (i = 1; i <= n; i++) " EVENT(KERNEL_WITH("tid", "i")), 1023, 1023,
	 "limit of 1023 queues"},
	{"for (i = 1; i <= n; i++) " EVENT(KERNEL_WITH("name", "i")), 16384, 16384,
	 "limit of 16384 different names"},
	{"" EVENT(KERNEL_WITH("tid", "0")) "; for (i = 1; i < n; i++) " EVENT(MEMBER("tid", "i")),
	 16384, 1, "limit of 16384 tracks"},
	{"for (i = 1; i <= n; i++) { print \"{\\\"ph\\\":\\\"M\\\",\" " MEMBER(
		 "name", "\"process_name\"") " \",\" " MEMBER("pid", "i") " \",\\\"args\\\":{}},\";"
									  " " EVENT(KERNEL_WITH(
										  "pid", "i")) " }",
	 64, 64, "limit of 64 devices"},
	/* The event has 49 bytes without its padding. */
	{"for (k = 49; k < n; k++) pad = pad \"x\"; " EVENT(KERNEL_WITH("pad", "pad")), 65536, 1,
	 "limit of 65536 bytes"},
	{"for (i = 1; i <= n; i++) print \"queue=\" i \" start=\" i * 9000 \" end=\" i * 9000 + 5 "
	 "\" queued=1\"",
	 1023, 1023, "limit of 1023 queues"},
	{"for (i = 1; i <= n; i++) print \"k\" i \" start=\" i * 9 \" end=\" i * 9 + 5", 16384,
	 16384, "limit of 16384 different names"},
	{"for (i = 1; i <= n; i++) print \"device \" i \" start=\" i * 9 \" end=\" i * 9 + 5", 64,
	 64, "limit of 64 devices"},
	{"for (i = 1; i <= n; i++) printf \"start=1 end=9us \"; print \"\"", 4096, 4096,
	 "limit of 65536 bytes"},
	{RECORDING "printf \"1,2,,read:buffer:1:0:0:4\"; for (i = 2; i <= n; i++) printf "
		   "\"+read:buffer:\" i \":0:0:4\"; print \"\"",
	 64, 1, "limit of 64"},
	{RECORDING "print \"# site=\" n \" 1 a b c d e\\n1,2,\" n \",\"", 16384, 1, "16384"},
	{RECORDING "printf \"1,2,,\\n# stuck=unflushed 1 0\"; for (i = 1; i <= n; i++) printf \" 0 "
		   "k\"; print \"\"",
	 8, 1, "limit of 8"},
	{RECORDING "print \"# settings=queues=2\"; for (i = 1; i <= n; i++) print \"# step=1 1 0 5 "
		   "s\" i; print \"1,2,,\"",
	 16, 1, "limit of 16 steps"},

};

static void a_trace_opens_at_each_limit_and_is_refused_past_it(void **state)
{
	for (size_t i = 0; i < COUNT_OF(traces); i++) {
		generate("t.csv", traces[i].program, traces[i].most);
		assert_status(shell(CAPS "clgantt report t.csv >/dev/null && clgantt export t.csv "
					 "-o t.svg && clgantt export t.csv -o t.json"),
			      0);
		assert_int_equal(atoi(shell("grep -c '\"ph\":\"X\"' t.json")->out),
				 traces[i].commands);
		shell(CAPS "clgantt report --json t.csv | awk '/\"segments\"/ { n = 0 } /^      "
			   "\"commands\"/ { n += $2 } "
			   "END { print n }' >counted");
		assert_int_equal(atoi(shell("cat counted")->out), traces[i].commands);
		generate("t.csv", traces[i].program, traces[i].most + 1);

		const struct ran *ran = shell(CAPS "clgantt report t.csv");

		assert_status(ran, 2);
		assert_has(ran->err, traces[i].refusal);
	}
}

static void the_limits_do_not_multiply_the_cost(void **state)
{
	generate(
		"t.csv",
		"print \"queue,kernel,start,end\"; for (i = 1; i <= n; i++) print \"# segment=\" i "
		"\"\\n# device=d\" i % 64 \"\\n\" i % 1023, \"k\" i, i * 9, i * 9 + 5",
		5000);
	assert_status(
		shell(CAPS
		      "clgantt export t.csv -o t.json && grep -c '\"X\"' t.json | grep -x 5000"),
		0);
}

/* Ends that match no open name, and starts that all wait for their ends. */
static void many_open_commands_are_read_within_the_caps(void **state)
{
	static const char *const programs[] = {
		"print \"[\"; for (i = 0; i < 2 * n; i++) print \"{ph:\" (i < n ? \"B,name:a\" : "
		"\"E,name:b\") \",tid:gpu,ts:\" i \"},\"",
		"for (i = 0; i < 2 * n; i++) print i \" event \" i % n (i < n ? \" started\" : \" "
		"ended\")"};

	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		generate("t", programs[i], 100000);
		assert_status(shell(CAPS "clgantt report --json t"), 0);
		assert_near(number_at("commands") + number_at("input.passed_over"), 100000);
	}
	assert_has(shell(CAPS "yes \"word$(printf %%4000s)\" | clgantt report -")->err,
		   "found no times");
}

static void lists_open_at_each_limit_and_are_refused_past_it(void **state)
{
	static struct sweep sweep;
	struct error error;

	for (int over = 0; over <= 1; over++) {
		generate("s.ini", "for (i = 1; i <= n; i++) print \"kernel = k\" i", 1024 + over);

		struct suppressions *suppressions = suppressions_load("s.ini", NULL, &error);

		assert_int_equal(suppressions == NULL, over);
		suppressions_free(suppressions);
	}
	assert_has(error.text, "limit of 1024 names");
	for (int i = 1; i <= 257; i++)
		assert_int_equal(
			sweep_add_value(&sweep, OPTION_GROUPS, units_label("%d", i).text, &error),
			i <= 256);
	assert_has(error.text, "limit of 256 values");
	sweep.axes[OPTION_GROUPS].count = 250;
	sweep.axes[OPTION_QUEUES].count = 4;
	assert_true(sweep_check_size(&sweep, &error));
	sweep.axes[OPTION_GROUPS].count = 143;
	sweep.axes[OPTION_QUEUES].count = 7;
	assert_false(sweep_check_size(&sweep, &error));
}

/* The earlier commands are memory that is never touched. */
static void the_last_command_fits_and_one_more_is_refused(void **state)
{
	size_t size = (size_t)LOADED_ROWS_MAX * sizeof(struct command);
	struct loaded_trace loaded = {.count = LOADED_ROWS_MAX - 1, .capacity = LOADED_ROWS_MAX};
	struct command command = command_blank();
	struct error error;

	loaded.commands = mmap(NULL, size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	assert_true(loaded.commands != MAP_FAILED);
	assert_true(loaded_trace_add(&loaded, &command, "k", "0", &error));
	assert_false(loaded_trace_add(&loaded, &command, "k", "0", &error));
	assert_has(error.text, "limit of 100000000 commands");
	munmap(loaded.commands, size);
	loaded.commands = NULL;
	loaded_trace_free(&loaded);
}

static void a_mix_loads_at_each_limit_and_is_refused_past_it(void **state)
{
	static const struct {
		const char *program;
		long most;
		const char *refusal;
	} mixes[] = {
		{"print \"[alu]\"; for (i = 7; i <= n; i++) print \"\"", 1 << 20, "1MiB"},
		{"printf \"[mix]\\nabout=\"; for (i = 7; i <= n; i++) printf \"x\"; print "
		 "\"\\n[alu]\"",
		 195, "195"},
		{"for (i = 1; i <= n; i++) print \"[s\" i \"]\\nkernel = alu\"", 16, "16"},
		{"print \"[alu]\\nrepeat = \" n", 10000, "10000"},
		{"print \"[upload]\\nsize = \" n \"B\"", 256 << 20, "256MiB"},
		{"print \"[k]\\nfile = k.cl\"; for (i = 1; i <= n; i++) print \"arg = int 1\"", 16,
		 "16"},
	};
	struct error error;

	file_write("k.cl", "kernel void k() {}\n");
	for (size_t i = 0; i < COUNT_OF(mixes); i++) {
		generate("m.ini", mixes[i].program, mixes[i].most);

		struct mix *mix = mix_load("m.ini", &error);

		if (!mix)
			fail_msg("%s", error.text);
		mix_free(mix);
		generate("m.ini", mixes[i].program, mixes[i].most + 1);
		assert_null(mix_load("m.ini", &error));
		assert_has(error.text, mixes[i].refusal);
	}
}

TEST_MAIN(TEST(a_trace_opens_at_each_limit_and_is_refused_past_it),
	  TEST(the_limits_do_not_multiply_the_cost),
	  TEST(many_open_commands_are_read_within_the_caps),
	  TEST(lists_open_at_each_limit_and_are_refused_past_it),
	  TEST(the_last_command_fits_and_one_more_is_refused),
	  TEST(a_mix_loads_at_each_limit_and_is_refused_past_it))
