/* `run` and `devices` on real PoCL, and on PoCL made to misbehave. Nothing here rests on speed. */
#include "../support/shell.h"

#include "clgantt/config/config_file.h"
#include "clgantt/config/settings.h"

#define RUN "clgantt run --json --launches 80 --kernel-time 2ms -x alu "

/*
 * When kernels run one by one, `run` times them again without profiling, and a busy machine can
 * tip that comparison either way. Kernels that sleep take the same time whatever else is running.
 */
#define RUN_SLEEPERS(faults)                                                                       \
	FAULTS(faults ",sleep=10") "clgantt run --json --launches 36 -x sleeper.ini "

static void write_sleeper_mix(void)
{
	file_write("sleeper.cl", "kernel void sleeper(global int *unused) {}\n");
	file_write("sleeper.ini", "[sleeper]\nfile = sleeper.cl\narg = buffer 4\n");
}

static bool found(const char *id)
{
	return finding_at("findings", id);
}

static void devices_are_listed(void **state)
{
	assert_has(shell("clgantt devices")->out, "Portable Computing Language");
	assert_status(shell("clgantt devices --json"), 0);
	assert_string_equal(text_at("devices.0.id"), "0:0");
	assert_near(number_at("devices.0.compute_units"), 2);
}

static void only_the_in_order_queue_is_serial(void **state)
{
	assert_status(shell(RUN "-m in-order"), 0);
	assert_string_equal(text_at("verdict"), "serial");
	assert_near(number_at("concurrency.peak"), 1);
	assert_true(found("in-order-queue"));
	for (int mode = MODE_OUT_OF_ORDER; mode < MODE_COUNT; mode++) {
		assert_status(shell(RUN "-m %s", mode_names[mode]), 0);
		assert_near(number_at("kernels"), 80);
		assert_near(number_at("segments.0.queues"), mode == MODE_MULTI_QUEUE ? 4 : 1);
		assert_string_equal(text_at("evidence"), "device");
		assert_string_equal(text_at("occupancy.basis"), "measured");
		assert_near(number_at("concurrency.peak"), 2);
		assert_near(number_at("batch.size"), 1);
		assert_false(found("in-order-queue") || found("out-of-order-ignored") ||
			     found("bad-timestamps"));
	}
}

static void the_basic_device_never_overlaps(void **state)
{
	for (int mode = 0; mode < MODE_COUNT; mode++) {
		assert_status(shell("POCL_DEVICES=basic " RUN "-m %s", mode_names[mode]), 0);
		assert_near(number_at("concurrency.peak"), 1);
		assert_false(found("host-wait"));
	}
}

static void every_mix_gives_right_results_and_releases_all(void **state)
{
	struct name_list mixes;

	config_file_list(CONFIG_MIX, &mixes);
	assert_true(mixes.count >= SYNC_COUNT);
	for (unsigned i = 0; i < mixes.count; i++) {
		const struct ran *ran =
			shell(FAULTS("census") RUN "-x %s -q 2 -g 3 --kernel-time 100us --sync %s",
			      mixes.names[i], sync_names[i % SYNC_COUNT]);

		assert_status(ran, 0);
		assert_true(number_at("results.checked") >= 80);
		assert_near(number_at("results.mismatches"), 0);
		assert_has(ran->err, "ALIVE 0\n");
	}
}

/* `watch` tells how much memory the run holds. A table takes 64 MiB on a CPU. */
static void memory_kernels_get_a_table_for_each_stream(void **state)
{
	static const struct {
		const char *device;
		int groups, tables;
	} cases[] = {{FAULTS("own-memory"), 2, 1 + 3}, {FAULTS("own-memory"), 1, 1}, {"", 2, 1}};

	file_write("memory.ini", "[memory]\n");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_status(shell("%sclgantt watch --no-ui --json --report held.json -- " RUN
				    "-x memory.ini -q 3 -g %d",
				    cases[i].device, cases[i].groups),
			      0);
		assert_true(number_at("results.checked") > 0);
		assert_near(number_at("results.mismatches"), 0);
		shell("cat held.json");
		assert_int_equal((int64_t)number_at("memory.peak_bytes") / (64 * MIB),
				 cases[i].tables);
	}
}

static void less_evidence_still_gives_figures(void **state)
{
	assert_status(shell(RUN "--profiling off"), 0);
	assert_string_equal(text_at("evidence"), "device");
	assert_true(json_is_null(at("driver_concurrency")));
	assert_near(number_at("concurrency.peak"), 2);
	assert_status(shell(RUN "--witness off"), 0);
	assert_string_equal(text_at("evidence"), "driver");
	assert_string_equal(text_at("occupancy.basis"), "estimated");
	assert_status(shell(RUN "--profiling off --witness off -m in-order"), 0);
	assert_string_equal(text_at("evidence"), "wall");
	assert_string_equal(text_at("verdict"), "serial");
	assert_true(json_is_null(at("concurrency")) && number_at("speedup.wall") > 0);
	assert_status(shell(FAULTS("unknown") RUN), 0);
	assert_string_equal(text_at("evidence"), "driver");
	assert_true(number_at("results.checked") > 0);
}

static void launches_without_events_are_all_seen_and_checked(void **state)
{
	static const char *const flags[] = {"", "--flush 7", "--flush 62", "-m in-order --flush 20",
					    "-q 3 --depth 5 --flush 1"};

	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		const struct ran *ran =
			shell(FAULTS("census") RUN "-x storm --profiling off --launches 1001 %s",
			      flags[i]);

		assert_status(ran, 0);
		assert_string_equal(text_at("evidence"), "device");
		assert_near(number_at("kernels"), 1001);
		assert_true(number_at("results.checked") >= 1001);
		assert_has(ran->err, "ALIVE 0\n");
	}
}

static void a_full_device_is_never_concurrent(void **state)
{
	for (int witness = 0; witness < 2; witness++) {
		assert_status(
			shell(RUN "-g 64 --kernel-time 100us --witness %s", switch_names[witness]),
			0);
		assert_string_not_equal(text_at("verdict"), "concurrent");
		assert_true(found("saturated"));
	}
}

static void each_fault_of_a_driver_is_named(void **state)
{
	static const char *const cases[][2] = {
		{RUN_SLEEPERS("drop-ooo") "-m out-of-order", "out-of-order-ignored"},
		{FAULTS("refuse-ooo") RUN "-m in-order", "out-of-order-unsupported"},
		{RUN_SLEEPERS("lanes=1"), "driver-serialises"},
		{"POCL_MAX_PTHREAD_COUNT=8 " RUN_SLEEPERS("lanes=2") "-q 6 --launches 60",
		 "queue-limit"},
		{FAULTS("early-start") RUN, "early-start-stamps"},
		{FAULTS("rate=42") RUN, "bad-timestamps"},
		{FAULTS("constant") RUN "--witness off", "bad-timestamps"},
		{FAULTS("reversed") RUN, "bad-timestamps"},
		{FAULTS("zero-stamps=10") RUN "--launches 400 --kernel-time 100us",
		 "bad-timestamps"},
		{RUN "--sync wait", "host-wait"},
		{RUN "-x uneven -q 2 --sync barrier", "dependency"},
		{RUN "-x storm --launches 5000", "launch-bound"},
	};

	write_sleeper_mix();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_finds(cases[i][0], cases[i][1]);
		/* Kernels that take a core can truly gain more in a second run. */
		if (strstr(cases[i][0], "sleeper"))
			assert_false(found("profiling-serialises"));
	}
}

static void the_size_of_a_batch_is_found(void **state)
{
	static const int sizes[] = {2, 7, 64};

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		assert_status(
			shell(FAULTS("batch=%d") RUN
			      "-q 1 --depth 128 --launches 448 --kernel-time 100us --witness off",
			      sizes[i]),
			0);
		assert_near(number_at("batch.size"), sizes[i]);
		assert_true(found("batched-timestamps") && json_is_null(at("concurrency")));
	}
}

static void a_driver_that_serialises_when_profiled_shows_both_worlds(void **state)
{
	write_sleeper_mix();
	assert_finds(RUN_SLEEPERS("serial-profiled"), "profiling-serialises");
	assert_false(found("driver-serialises"));
	assert_status(shell(FAULTS("serial-profiled") RUN), 0);
	assert_near(number_at("concurrency.peak"), 1);
	assert_status(shell(FAULTS("serial-profiled") RUN "--profiling off"), 0);
	assert_near(number_at("concurrency.peak"), 2);
}

static void a_failure_has_one_message_and_one_json_value(void **state)
{
	static const struct {
		const char *command, *message;
		int status;
	} cases[] = {
		{FAULTS("wrong-results") RUN, "wrong results", 1},
		{FAULTS("refuse-ooo") RUN "-m out-of-order",
		 "refuses out-of-order queues (CL_INVALID_QUEUE_PROPERTIES)", 1},
		{FAULTS("error=100") RUN, "CL_OUT_OF_RESOURCES", 1},
		{FAULTS("error=0") RUN, "there is no device on the OpenCL platforms", 1},
		{FAULTS("crash=100") RUN, "crashed (Aborted)", 1},
		{FAULTS("exit=100") RUN, "the OpenCL driver ended the program", 1},
		{FAULTS("hang=0") RUN "--timeout 0.2", "the driver has hung", 1},
		{"OCL_ICD_VENDORS=$PWD " RUN, "no OpenCL driver is registered", 1},
		{RUN "-d gpu", "there is no OpenCL gpu device", 1},
		{RUN "-d 9:9", "no device matches '9:9'", 2},
		{RUN "-d 2", "no device matches '2'", 2},
		{RUN "--record --ascii", "--record needs a value", 2},
		{RUN "-l 60000", "(CL_INVALID_WORK_GROUP_SIZE); use at most", 2},
		{RUN "-m inorder", "--mode: 'inorder' is not one of", 2},
		{RUN "--queus 2", "flag '--queus'", 2},
		{RUN "--timeout 0,5", "write a decimal point", 2},
		{RUN "-q 65", "--queues", 2},
		{RUN "-x tri", "no mix is named 'tri'", 2},
		{RUN "--theme drak", "no theme is named 'drak'", 2},
		{RUN "--seconds 1", "not both", 2},
		{"clgantt --json", "it is for: devices", 2},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell("%s", cases[i].command);

		assert_status(ran, cases[i].status);
		assert_has(ran->err, cases[i].message);
		assert_lacks(strstr(ran->err, cases[i].message) + 1, cases[i].message);
		assert_near(number_at("schema"), 1);
	}
	assert_has(shell("clgantt")->err, "clgantt run");
	assert_has(shell("echo 1 2 >t.csv; clgantt view t.csv")->err, "clgantt report");
	assert_status(shell(FAULTS("chatter") RUN), 0);
	assert_near(number_at("schema"), 1);
}

static void a_users_kernel_runs_as_written_or_says_why_not(void **state)
{
	static const char *const faults[][2] = {
		{"s/(float)/(flaot)/", "own/k.cl:2:"},
		{"s/float by/int by/", "parameter 3 of scale has the type int; give it a scalar"},
		{"s/float by/image2d_t by/;s/ . by//", "a mix cannot supply one"},
		{"s/local float/global float/", "parameter 2 of scale has the type float*"},
		{"s/void scale/void other/", "set 'kernel' to one of: other"},
		{"s/, float by//;s/ . by//", "takes 2 arguments and the step gives 3"},
		{"s/float by/float2 by/;s/ . by//", "refuses argument 3"},
	};

	file_write("own/good.cl",
		   "kernel void scale(global float *out, local float *work, float by)\n"
		   "{ work[get_local_id(0)] = (float)get_global_id(0); out[get_global_id(0)] = "
		   "work[get_local_id(0)] * by; }\n");
	file_write("own/mix.ini", "[scale]\nfile = k.cl\nlocal-size = 16\narg = buffer 64\narg = "
				  "local 64\narg = float 1.5\n");
	assert_status(shell("cp own/good.cl own/k.cl; " RUN "-x own/mix.ini -g 4096"), 0);
	assert_string_equal(text_at("evidence"), "driver");
	assert_string_equal(text_at("steps.0.name"), "scale");
	file_write("own/k.cl", "#include \"good.cl\"\n");
	assert_status(shell(RUN "-x own/mix.ini"), 0);
	assert_status(shell("cp -r own 'my own'; " RUN "-x 'my own/mix.ini'"), 0);
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		const struct ran *ran = shell(
			"sed '%s' own/good.cl >own/k.cl; " RUN "-x own/mix.ini", faults[i][0]);

		assert_status(ran, 2);
		assert_has(ran->err, "own/mix.ini:1: [scale]");
		assert_has(text_at("error"), faults[i][1]);
	}
}

/* The last work-item prints the scalars that it was given, and the sizes that it really has. */
static void a_users_kernel_has_dimensions_and_scalars_that_follow(void **state)
{
	static const struct {
		const char *sizes, *attribute, *flags;
		int status;
		const char *said;
	} cases[] = {
		{"groups = 4x2\nlocal-size = 8x2", "", "", 0, "<32 4 256 | 2: 32 4 1, 8 2>"},
		{"groups = 4x2\nlocal-size = 8x2", "", "-g 32 -l 4", 0,
		 "<32 4 256 | 2: 32 4 1, 4 1>"},
		{"groups = 4x2\nlocal-size = 8x2", "", "-g 7", 0, "<56 2 224 | 2: 56 2 1, 8 2>"},
		{"groups = 8\nlocal-size = 2x2x3", "", "", 0, "<4 4 192 | 3: 4 4 6, 2 2>"},
		{"groups = 4", "(4,2,1)", "", 0, "<8 4 64 | 2: 8 4 1, 4 2>"},
		{"local-size = 2x4", "(4,2,1)", "", 2, "requires a local size of 4x2, not 2x4"},
		{"local-size = 8", "", "", 2, "follows global-size-y, but the groups are only 1"},
		{"groups = 2x2", "", "", 2, "add the 'local-size'"},
		{"groups = 1x1\nlocal-size = 1x64", "", "-g 16", 2, "the uchar that follows"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char text[1024];

		TEXT_SET(text,
			 "kernel %s%s%s void k(int width, uchar height, float twice) {\n"
			 "if (get_global_id(0) == width - 1 && get_global_id(1) == height - 1)\n"
			 "printf(\"<%%d %%d %%d | %%d: %%d %%d %%d, %%d %%d>\\n\", width, height, "
			 "(int)twice, get_work_dim(), (int)get_global_size(0), "
			 "(int)get_global_size(1), (int)get_global_size(2), "
			 "(int)get_local_size(0), (int)get_local_size(1)); }\n",
			 *cases[i].attribute ? "__attribute__((reqd_work_group_size" : "",
			 cases[i].attribute, *cases[i].attribute ? "))" : "");
		file_write("k.cl", text);
		TEXT_SET(text,
			 "[k]\nfile = k.cl\n%s\narg = int global-size-x\n"
			 "arg = uchar global-size-y\narg = float 2 * global-size\n",
			 cases[i].sizes);
		file_write("k.ini", text);

		const struct ran *ran = shell(RUN "-x k.ini --launches 2 %s", cases[i].flags);

		assert_status(ran, cases[i].status);
		assert_has(ran->err, cases[i].said);
	}
}

/* Oclgrind reports any access past a buffer's end. `square` is sized by one side alone. */
static void buffers_grow_with_every_side(void **state)
{
	file_write("k.cl",
		   "kernel void k(global int *image, global int *square, int width) {\n"
		   "image[get_global_id(1) * width + get_global_id(0)] = square[width * width "
		   "- 1]; }\n");
	file_write("k.ini", "[k]\nfile = k.cl\ngroups = 2x2\nlocal-size = 2x2\narg = buffer 64\n"
			    "arg = buffer 64\narg = int global-size-x\n");
	assert_status(
		shell("oclgrind --log faults.txt clgantt run -x k.ini -g 7 -l 6 --launches 2"), 0);
	assert_status(shell("diff /dev/null faults.txt"), 0);
}

static void the_text_report_has_a_chart_figures_and_advice(void **state)
{
	const char *report = shell("clgantt run -m in-order --launches 30")->out;

	assert_has(report, "▏alu");
	assert_has(report, "serial: Kernels run one at a time");
	assert_has(report, "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
	assert_has(shell("LC_ALL=C clgantt run --launches 30 | tee ascii.txt")->out, "|alu");
	assert_status(shell("LC_ALL=C grep '[^ -~]' ascii.txt"), 1);
}

static void the_kernels_have_no_race(void **state)
{
	file_write("all.ini", "[alu]\n[memory]\n[local]\n[cache]\n[empty]\n");

	const struct ran *ran = shell(
		"oclgrind --data-races --uniform-writes --global-mem-size 4194304 --log races.txt "
		"clgantt run --json -x all.ini -g 2 -l 6 --kernel-time 2ms --launches 8");

	assert_status(ran, 0);
	assert_has(text_at("device.name"), "Oclgrind");
	assert_true(number_at("results.checked") >= 4);
	assert_status(shell("diff /dev/null races.txt"), 0);
}

TEST_MAIN(TEST(devices_are_listed), TEST(only_the_in_order_queue_is_serial),
	  TEST(the_basic_device_never_overlaps),
	  TEST(every_mix_gives_right_results_and_releases_all),
	  TEST(memory_kernels_get_a_table_for_each_stream), TEST(less_evidence_still_gives_figures),
	  TEST(launches_without_events_are_all_seen_and_checked),
	  TEST(a_full_device_is_never_concurrent), TEST(each_fault_of_a_driver_is_named),
	  TEST(the_size_of_a_batch_is_found),
	  TEST(a_driver_that_serialises_when_profiled_shows_both_worlds),
	  TEST(a_failure_has_one_message_and_one_json_value),
	  TEST(a_users_kernel_runs_as_written_or_says_why_not),
	  TEST(a_users_kernel_has_dimensions_and_scalars_that_follow),
	  TEST(buffers_grow_with_every_side), TEST(the_text_report_has_a_chart_figures_and_advice),
	  TEST(the_kernels_have_no_race))
