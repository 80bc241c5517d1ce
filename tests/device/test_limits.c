/* `run` at the limits of a launch, and on devices unlike PoCL's, through the test layer. */
#include "../support/shell.h"

#define RUN "clgantt run --json --launches 24 --kernel-time 1ms "

static void assert_runs_unwitnessed(const struct ran *ran, const char *why)
{
	assert_status(ran, 0);
	assert_has(text_at("witness"), why);
	assert_string_equal(text_at("evidence"), "driver");
	assert_true(number_at("results.checked") > 0);
	assert_near(number_at("results.mismatches"), 0);
}

static void assert_refused(const struct ran *ran, const char *why)
{
	assert_status(ran, 2);
	assert_has(text_at("error"), why);
}

/* Half of these work-groups take most of a second, even with no work in them. */
static void a_launch_past_the_limit_is_refused_and_never_made(void **state)
{
	assert_refused(shell(FAULTS("watchdog=32768") RUN "-g 65536 -l 4096"),
		       "with the shortest work, and the limit is 100ms; use at most about");
	assert_refused(shell(RUN "-x alu -g 128 -l 4096 -q 32 --depth 256"),
		       "the 8192 commands in flight would take");
	file_write("slow.cl", "kernel void slow(global volatile uint *cell)\n"
			      "{ for (int i = 0; i < 1000000; i++) *cell += i; }\n");
	file_write("slow.ini", "[slow]\nfile = slow.cl\nlocal-size = 1x1\narg = buffer 4\n");
	assert_refused(shell(FAULTS("watchdog=32768") RUN "-x slow.ini -g 65536"),
		       "too many for one launch of slow");
	assert_status(shell(RUN "-x storm -g 4096 -l 1 --depth 2 --flush 1"), 0);
	assert_near(number_at("steps.0.groups"), 4096);
}

static void a_users_kernel_may_be_long_as_its_mix_states_it(void **state)
{
	file_write("sleeper.cl", "kernel void sleeper(global int *unused) {}\n");
	file_write("sleeper.ini", "[sleeper]\nfile = sleeper.cl\ngroups = 64\narg = buffer 4\n");
	for (int groups = 64; groups <= 128; groups *= 2)
		assert_status(
			shell(FAULTS("sleep=120") RUN "-x sleeper.ini --launches 1 -g %d", groups),
			0);
}

static void a_witness_that_does_not_build_is_left_out(void **state)
{
	assert_runs_unwitnessed(shell(FAULTS("unknown,kernel-clock=0") RUN),
				"cannot build a kernel that reads its clock");
	assert_has(shell(FAULTS("unknown,kernel-clock=0") "clgantt run --launches 4")->out,
		   "cannot build a kernel");
	assert_status(shell(FAULTS("unknown,kernel-clock=1") RUN), 0);
	assert_string_equal(text_at("witness"), "cl_khr_kernel_clock");
	assert_string_equal(text_at("evidence"), "device");
}

/* On any CPU from 1 to 5 GHz, this clock's step is between 50 and 270 us. */
static void a_coarse_clock_times_only_long_kernels(void **state)
{
#define COARSE FAULTS("unknown,kernel-clock=262144") RUN "-m in-order "
	assert_runs_unwitnessed(shell(COARSE "-x alu --kernel-time 20us"), "too coarse");
	assert_runs_unwitnessed(shell(COARSE "-x storm"), "too coarse");
	assert_status(shell(COARSE "-x alu --kernel-time 2ms --launches 100"), 0);
	assert_string_equal(text_at("evidence"), "device");
	assert_near(number_at("concurrency.peak"), 1);
	assert_false(finding_at("findings", "bad-timestamps"));
}

static void a_remote_cpu_gives_right_results(void **state)
{
	assert_runs_unwitnessed(shell(FAULTS("remote") RUN), "no known clock");
	assert_status(shell(FAULTS("remote,kernel-clock=1") RUN), 0);
	assert_string_equal(text_at("witness"), "cl_khr_kernel_clock");
	assert_true(number_at("results.checked") >= 24);
	assert_lacks(shell(FAULTS("remote,own-memory") "clgantt devices")->out, "cycle counter");
}

static void no_side_of_a_group_passes_the_devices_limit(void **state)
{
#define NARROW FAULTS("item-size=6")
	assert_status(shell(NARROW RUN), 0);
	assert_near(number_at("steps.0.local_size"), 6);
	assert_refused(shell(NARROW RUN "-l 7"), "use at most 6");
	file_write("k.cl", "kernel void k(global int *unused) {}\n");
	file_write("k.ini", "[k]\nfile = k.cl\nlocal-size = 8x2\narg = buffer 4\n");
	assert_refused(shell(NARROW RUN "-x k.ini"), "of 8x2 does not fit this device");
	assert_refused(shell(NARROW RUN "-x k.ini -l 14"), "sides can be at most 6x6");
	assert_status(shell(NARROW RUN "-x k.ini -l 36"), 0);
}

static void an_embedded_device_runs_or_says_what_it_lacks(void **state)
{
	assert_runs_unwitnessed(shell(FAULTS("embedded") RUN), "no 64-bit integers");
	assert_status(shell(FAULTS("no-compiler") RUN), 1);
	assert_has(text_at("error"), "has no compiler");
	assert_has(shell(FAULTS("no-compiler") "clgantt devices")->out, "no compiler");
	assert_status(shell("POCL_DEVICES='basic pthread' " FAULTS("no-compiler") RUN), 0);
	assert_string_equal(text_at("device.id"), "0:1");
}

static void check_passes_such_a_device(void **state)
{
	assert_status(shell(FAULTS("embedded,remote,item-size=6") "clgantt check --json --timeout "
								  "300 --require results,ordering"),
		      0);
}

static void the_cache_kernel_is_checked_with_tables_of_any_size(void **state)
{
	file_write("c.ini",
		   "[small]\nkernel = cache\nsize = 1B\n[large]\nkernel = cache\nsize = 3MiB\n");
	assert_has(shell(FAULTS("census") RUN "-x c.ini -q 5 -g 3")->err, "ALIVE 0\n");
	assert_true(number_at("results.checked") >= 24);
	assert_near(number_at("results.mismatches"), 0);
	assert_status(shell(FAULTS("wrong-results") RUN "-x c.ini"), 1);
	assert_true(number_at("results.mismatches") >= 24);
	file_write("c.ini", "[cache]\nsize = 256MiB\n");
	assert_refused(shell("POCL_MEMORY_LIMIT=1 " RUN "-x c.ini"),
		       "a table of 256MiB is too large");
}

TEST_MAIN(TEST(the_cache_kernel_is_checked_with_tables_of_any_size),
	  TEST(a_launch_past_the_limit_is_refused_and_never_made),
	  TEST(a_users_kernel_may_be_long_as_its_mix_states_it),
	  TEST(a_witness_that_does_not_build_is_left_out),
	  TEST(a_coarse_clock_times_only_long_kernels), TEST(a_remote_cpu_gives_right_results),
	  TEST(no_side_of_a_group_passes_the_devices_limit),
	  TEST(an_embedded_device_runs_or_says_what_it_lacks), TEST(check_passes_such_a_device))
