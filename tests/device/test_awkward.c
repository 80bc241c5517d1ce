/* Awkward programs do the same watched as alone, and the report says whatever it lacks. */
#include "../support/shell.h"

#include <signal.h>

#define WATCH "clgantt watch --json --report report.json "
/* The driver then has no threads, which would keep a process alive, or be lost in a fork. */
#define NO_THREADS "export POCL_DEVICES=basic"

struct awkward {
	const char *setting, *program, *outcome;
	int commands, dropped, devices;
	const char *lack; /* in a note, if an unknown number of commands is missing */
};

static const struct awkward programs[] = {
	{":", "awkward closing 100", "counted 110\nstatus 0\n", 111, 0, 1},
	{":", "awkward closed-input 100", "counted 100\ninput is closed\nstatus 0\n", 101, 0, 1},
	{NO_THREADS, "awkward thread-exit 100", "counted 100\nstatus 0\n", 101, 0, 1},
	{NO_THREADS, "awkward closing-thread-exit 100", "counted 110\nstatus 0\n", 111, 0, 1},
	{":", "awkward cancelled-wait 100", "counted 110\nstatus 0\n", 111, 0, 1},
	{":", "awkward waiting-destructor 100", "counted 100\nstatus 0\n", 102, 0, 1},
	{NO_THREADS, "awkward polled-release 0", "buffer gone\ncontext gone\nstatus 0\n", 1, 0, 1},
	{":", "awkward early-release 0", "gone, on the driver's thread\nstatus 0\n", 3, 0, 1},
	{":", "awkward early-release 1", "gone, on the driver's thread\nstatus 0\n", 3, 0, 1},
	{":", "awkward last-words 50", "counted 60\nstatus 0\n", 61, 0, 1},
	{":", "awkward small-stack 4096", "counted 2\nstatus 0\n", 3, 0, 1},
	{":", "awkward shrinking-stack 0", "counted 2\nstatus 0\n", 3, 0, 1},
	{"export " FAULTS("rocm-queues"), "awkward unordered-queue 10",
	 "refused with -35\ncounted 10\nstatus 0\n", 11, 0, 1},
	{"export " FAULTS("refuse-ooo,own-entry"), "awkward unordered-queue 20",
	 "refused with -35\ncounted 20\nstatus 0\n", 21, 0, 1},
	{"export " FAULTS("no-profiling"), "awkward plain 100", "counted 100\nstatus 0\n", 101, 0,
	 1},
	{":", "host stop-worker", "worker stopped\nunloaded\nstatus 0\n", 1, 0, 1},
	{":", "host reload", "version 1\nloader unloaded\nversion 2\nloader unloaded\nstatus 0\n",
	 2, 0, 1},
	{":", "host abandon", "loader unloaded\nversion 2\nloader unloaded\nstatus 0\n", 1, 1, 1},
	{":", "host own-names", "no OpenCL yet\nplatforms: 1\nstatus 0\n", 0, 0, 1},
	/* Its one segment holds the call that failed. */
	{":", "fetcher", "status -36\nstatus 0\n", 0, 0, 1},
	{":", "awkward daemon 100", "counted 100\nstatus 0\n", 101, 0, 1},
	{NO_THREADS, "awkward late-daemon 100", "counted 110\nstatus 0\n", 111, 0, 1},
	{":", "sh -c 'awkward plain 100 & exit 4'", "counted 100\nstatus 4\n", 101, 0, 1},
	{":", "awkward outliving 100", "counted 110\nstatus 0\n", 10, 0, 1,
	 "left processes running"},
	{":", "awkward replacing 100", "counted 100\ncounted 10\nstatus 0\n", 112, 0, 1},
	{":", "awkward killed 100", "counted 100\nstatus 137\n", 101, 10, 1},
	{"export " FAULTS("interrupted"), "awkward exit-in-handler 100", "counted 100\nstatus 5\n",
	 101, 10, 1},
	{"ulimit -f 8192", "awkward file-limit 100", "counted 100\nstatus 0\n", 0, 0, 0,
	 "raise ulimit -f"},
	{":", "awkward held-back 16", "flat\ncounted 20000\nstatus 0\n", 20017, 0, 1},
	{":", "awkward held-back 200", "flat\ncounted 20000\nstatus 0\n", 20201, 0, 1},
	{":", "awkward sub-devices 1", "counted 2\nstatus 0\n", 4, 0, 2},
	{":", "awkward sub-devices 32", "counted 64\nstatus 0\n", 128, 0, 64},
	{":", "awkward sub-devices 33", "counted 66\nstatus 0\n", 128, 0, 64, "are watched: 4"},
	{":", "awkward refused-build 0", "refused with -59\nstored 1\nstatus 0\n", 2, 0, 1},
	{":", "awkward compile-after-build 0", "stored 2\nstatus 0\n", 2, 0, 1},
	{":", "builds changed-header", "stored 16\nstatus 0\n", 2, 0, 1},
	{":", "builds deleted-header", "stored 16\nstatus 0\n", 2, 0, 1},
	/* As with a loader that knows only the older variable, and was opened by dlopen. */
	{":", "sh -c 'OPENCL_LAYERS=$OCL_ICD_LAYERS LD_PRELOAD= awkward plain 100'",
	 "counted 100\nstatus 0\n", 101, 0, 1},
	{":", "env -u CLGANTT_WATCH awkward plain 100", "counted 100\nstatus 0\n", 0, 0, 0,
	 "never reported in"},
};

/* The pipe stays open until the last of the program's processes has ended. */
static const char *outcome_of(const struct awkward *awkward, const char *watcher)
{
	return shell("rm -f ended r.csv; (%s; (exec 2>&1; exec timeout -s KILL 60 %s %s); echo "
		     "status $? "
		     ">ended) | grep -v '^clgantt: note'; cat ended",
		     awkward->setting, watcher, awkward->program)
		->out;
}

static double sum_of(const char *key)
{
	double sum = 0;

	for (size_t i = 0; i < json_array_size(at("segments")); i++)
		sum += json_number_value(json_object_get(json_array_get(at("segments"), i), key));
	return sum;
}

static void does_the_same_and_is_accounted_for(void **state)
{
	const struct awkward *awkward = *state;

	assert_string_equal(outcome_of(awkward, ""), awkward->outcome);
	assert_string_equal(outcome_of(awkward, WATCH "--no-ui --record r.csv --"),
			    awkward->outcome);

	const char *report = shell("cat report.json")->out;

	if (awkward->lack)
		assert_has(report, awkward->lack);
	assert_near(sum_of("commands"), awkward->commands);
	assert_near(sum_of("dropped"), awkward->dropped);
	assert_int_equal(json_array_size(at("segments")), awkward->devices);
	assert_int_equal(json_is_true(at("complete")), !awkward->lack && !awkward->dropped);
	if (awkward->commands)
		assert_status(shell("clgantt report --json r.csv | diff report.json -"), 0);
}

/* Drivers differ in whether the first device keeps its binary. */
static void builds_for_single_devices_keep_their_own_binaries(void **state)
{
	const struct awkward awkward = {"export POCL_DEVICES='pthread basic'",
					"awkward build-per-device 0"};
	char alone[64];

	snprintf(alone, sizeof(alone), "%s", outcome_of(&awkward, ""));
	assert_has(alone, "status 0");
	assert_string_equal(outcome_of(&awkward, WATCH "--no-ui --"), alone);
}

/* The file "job" has the id of the program or, if that is watched, of clgantt. */
#define TO_ONE(name) "kill -s " name " $(cat job)"
#define TO_JOB(name) "kill -s " name " -- -$(cat job)"
#define TO_ALL(name) "kill -s " name " $(cat job /proc/$(cat job)/task/*/children)"
#define KEY(name) "tmux -S tmux.socket send-keys " name

static const struct signalling {
	const char *command;
	int number;
	bool asks_first; /* on the screen */
} signallings[] = {
	{TO_JOB("TERM"), SIGTERM}, {TO_ONE("TERM"), SIGTERM}, {TO_ALL("TERM"), SIGTERM},
	{TO_JOB("INT"), SIGINT},   {TO_ONE("INT"), SIGINT},   {KEY("C-c"), SIGINT, true},
	{TO_JOB("HUP"), SIGHUP},   {TO_ONE("HUP"), SIGHUP},   {KEY("'C-\\'"), SIGQUIT},
	{TO_JOB("USR1"), SIGUSR1}, {TO_ONE("USR2"), SIGUSR2},
};

enum way { ALONE, WITHOUT_SCREEN, ON_SCREEN, WAY_COUNT };

static void start_job(enum way way, const char *program)
{
	static const char *const watchers[] = {"", WATCH "--no-ui", WATCH};
	char script[256];

	TEXT_SET(script, "echo $$ >job; exec %s %s", watchers[way], program);
	shell("rm -f signals report.json");
	file_write("start", script);
	tmux_open(100, 30, "TMPDIR=$PWD sh start; echo status=$?.");
}

/* The last signal takes the way of any that clgantt passes on, and so comes after a double. */
static void each_signal_arrives_once(void **state)
{
	const struct signalling *signalling = *state;
	int last = signalling->number == SIGHUP ? SIGTERM : SIGHUP;
	char text[64];

	for (enum way way = 0; way < WAY_COUNT; way++) {
		TEXT_SET(text, "awkward signals %d", last);
		start_job(way, text);
		shell_await("test -e signals");
		if (way == ON_SCREEN && signalling->asks_first) {
			shell("%s", signalling->command);
			screen_await("still running");
		}
		assert_status(shell("%s", signalling->command), 0);
		shell_await("test -s signals");
		assert_status(shell("kill -%d $(cat job)", last), 0);
		assert_has(screen_await("status=3."), "saved");
		TEXT_SET(text, "%d\n%d\n", signalling->number, last);
		assert_string_equal(shell("cat signals")->out, text);
		tmux_close(NULL);
	}
}

static void ctrl_z_stops_the_job_only_if_it_stops_the_program(void **state)
{
	for (enum way way = 0; way < ON_SCREEN; way++) {
		start_job(way, "sh -c 'touch signals; read line; exit $line'");
		shell_await("test -e signals");
		tmux("send-keys C-z");
		screen_await("status=148.");
		tmux("send-keys 'fg; echo status=$?.' Enter 5 Enter");
		screen_await("status=5.");
		tmux_close(NULL);
		start_job(way, "awkward signals 1");
		shell_await("test -e signals");
		tmux("send-keys C-z");
		shell_await("test -s signals");
		shell(TO_ONE("HUP"));
		screen_await("status=3.");
		tmux_close(NULL);
	}
}

static void stopping_from_the_screen_asks_before_it_kills(void **state)
{
	for (int heeds = 0; heeds < 2; heeds++) {
		start_job(ON_SCREEN, heeds ? "awkward signals 15" : "awkward signals 1");
		shell_await("test -e signals");
		tmux("send-keys q s");
		screen_await(heeds ? "status=3." : "status=137.");
		assert_string_equal(shell("cat signals")->out, "15\n");
		assert_status(shell("grep 'was killed' report.json"), heeds);
		tmux_close(NULL);
	}
}

static void a_lost_terminal_reaches_the_program_and_costs_no_report(void **state)
{
	for (enum way way = 0; way < WAY_COUNT; way++) {
		start_job(way, "awkward signals 15");
		shell_await("test -e signals");
		tmux_close(NULL);
		shell_await("grep -x 1 signals");
		assert_status(shell(TO_ONE("TERM")), 0);
		shell_await(way == ALONE ? "grep -x 15 signals"
					 : "grep -x 15 signals && grep schema report.json");
	}
}

/* A script's background job ignores SIGINT, but a program may take it all the same. */
static void a_signal_that_clgantt_ignores_is_passed_on(void **state)
{
	shell("rm -f signals; " WATCH "--no-ui awkward signals 2 >out.txt & echo $! >job");
	shell_await("test -e signals");
	assert_status(shell(TO_ONE("INT")), 0);
	shell_await("grep saved out.txt");
}

static void a_limit_on_clgantts_own_files_spares_the_program(void **state)
{
	file_write("script", "ulimit -S -f unlimited; awkward plain 1000; exit 7");
	shell("mkdir -p out; " WATCH
	      "--no-ui --report out/report.json true; cp out/report.json earlier");

	const struct ran *ran = shell("(ulimit -S -f 1; clgantt watch --no-ui --record r.csv sh "
				      "script; echo status $?) 2>&1 | cat");

	assert_has(ran->out, "counted 1000\n");
	assert_has(ran->out, "r.csv has stopped: File too large");
	assert_has(ran->out, "status 7\n");
	assert_status(shell("(ulimit -S -f 1; clgantt watch --no-ui --json sh script 2>err.txt)"),
		      7);
	ran = shell("(ulimit -S -f 1; " WATCH "--no-ui --report out/report.json sh script)");
	assert_status(ran, 7);
	assert_has(ran->err, "File too large");
	assert_string_equal(shell("cmp earlier out/report.json && ls -A out")->out,
			    "report.json\n");
}

static void a_report_that_cannot_be_written_costs_no_run(void **state)
{
	static const char *const paths[] = {"nowhere/report", ".", "file/report", "''"};

	file_write("file", "");
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		const struct ran *ran = shell(WATCH "--no-ui --report %s echo ran", paths[i]);

		assert_status(ran, 2);
		assert_string_equal(ran->out, "");
	}
	assert_status(shell("! " WATCH "--no-ui --report new nonesuch && test ! -e new"), 0);
}

int main(void)
{
	static const struct CMUnitTest others[] = {
		TMUX_TEST(ctrl_z_stops_the_job_only_if_it_stops_the_program),
		TMUX_TEST(stopping_from_the_screen_asks_before_it_kills),
		TMUX_TEST(a_lost_terminal_reaches_the_program_and_costs_no_report),
		TEST(a_signal_that_clgantt_ignores_is_passed_on),
		TEST(builds_for_single_devices_keep_their_own_binaries),
		TEST(a_limit_on_clgantts_own_files_spares_the_program),
		TEST(a_report_that_cannot_be_written_costs_no_run)};
	struct CMUnitTest tests[COUNT_OF(programs) + COUNT_OF(signallings) + COUNT_OF(others)];
	struct CMUnitTest *next = tests;

	for (size_t i = 0; i < COUNT_OF(programs); i++)
		*next++ =
			(struct CMUnitTest){programs[i].program, does_the_same_and_is_accounted_for,
					    .initial_state = (void *)&programs[i]};
	for (size_t i = 0; i < COUNT_OF(signallings); i++)
		*next++ = (struct CMUnitTest){signallings[i].command, each_signal_arrives_once,
					      NULL, tmux_close, (void *)&signallings[i]};
	memcpy(next, others, sizeof(others));
	return cmocka_run_group_tests_name(__FILE__, tests, scratch_enter, scratch_leave);
}
