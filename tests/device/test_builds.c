/* Builds reach the driver as written, once, and kernels' declarations are learnt on the side. */
#include "../support/shell.h"

#define WATCH "clgantt watch --no-ui --report report.txt "

static const char *output_of(const char *setting, const char *watcher, const char *program)
{
	return shell("(%s %s builds %s; echo status $?) 2>&1 | grep -v '^clgantt: note'", setting,
		     watcher, program)
		->out;
}

static void assert_as_alone(const char *setting, const char *program, const char *part)
{
	char alone[512];

	TEXT_SET(alone, "%s", output_of(setting, "", program));
	assert_has(alone, part);
	assert_has(alone, "status 0\n");
	assert_string_equal(output_of(setting, WATCH, program), alone);
}

static void the_compiler_warns_once(void **state)
{
	assert_as_alone("", "warning", "generated");
}

static void a_context_ends_at_its_last_release(void **state)
{
	assert_as_alone("", "context-ends", "0 more references\ncontext destroyed\nreleased\n");
}

static void the_log_has_only_the_programs_options(void **state)
{
	assert_as_alone(FAULTS("chatter"), "log", "log: -DVALUE=1\n");
}

static void a_warm_cache_gains_nothing(void **state)
{
	assert_status(shell("export POCL_CACHE_DIR=$PWD/warm; "
			    "list() { find warm -name '*.bc' -o -name '*.so' | sort; }; "
			    "builds twice && list >before && grep program.bc before && " WATCH
			    "builds twice && list | diff before -"),
		      0);
}

static void a_kernel_is_asked_about_once(void **state)
{
	const struct ran *ran = shell(FAULTS("trace") WATCH "builds many-kernels 2>calls; grep -c "
							    "clCreateKernel calls; grep -c "
							    "clGetKernelInfo calls");

	assert_string_equal(ran->out, "100\n1\n");
}

static void declarations_follow_the_code(void **state)
{
	static const struct {
		const char *setting, *program, *modes;
	} rows[] = {
		{"", "twice", "read write read write"},
		{"", "rebuilt", "may-write write"},
		{"", "refused", "may-write write"},
		{"POCL_DEVICES='pthread basic'", "one-device", "undeclared write"},
		{"", "callback", "read write"},
		{"", "binary", "read write"},
		{"", "linked", "read write"},
		{"", "unseen-header", "undeclared undeclared"},
		{"POCL_EXTRA_BUILD_FLAGS=-Dconst=", "callback", "undeclared undeclared"},
		{"", "driver-tells", "read ?may-write may-write"},
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct ran *ran =
			shell("rm -f r.csv; %s " WATCH "--record r.csv builds %s && "
			      "grep -w copy r.csv | grep -oE '[?a-z-]+:buffer' | cut "
			      "-d: -f1 | xargs | tr -d '\\n'",
			      rows[i].setting, rows[i].program);

		if (strcmp(ran->out, rows[i].modes) != 0)
			fail_msg("%s: \"%s\", not \"%s\"", rows[i].program, ran->out,
				 rows[i].modes);
	}
}

TEST_MAIN(TEST(the_compiler_warns_once), TEST(a_context_ends_at_its_last_release),
	  TEST(the_log_has_only_the_programs_options), TEST(a_warm_cache_gains_nothing),
	  TEST(a_kernel_is_asked_about_once), TEST(declarations_follow_the_code))
