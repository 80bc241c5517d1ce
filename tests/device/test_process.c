/* A watched program starts as it would alone, and neither its input nor its output is lost. */
#include "../support/shell.h"

#include "clgantt/watch/program.h"

#define WITHOUT_SCREEN "clgantt watch --no-ui --report report.txt -- "
#define ON_SCREEN "clgantt watch --report report.txt -- "
/* The variables that bring the layer into the program, as the manual lists them. */
#define LAYER_VARIABLES                                                                            \
	"CLGANTT_WATCH|CLGANTT_WATCH_ORDER|LD_PRELOAD|OPENCL_LAYERS|OCL_ICD_LAYERS|ASAN_OPTIONS"

/* Runs the command in a new terminal, where it may hold any quotes. */
static void start_in_terminal(const char *command)
{
	assert_status(shell("rm -f report.txt clgantt-output-* stop"), 0);
	file_write("start", command);
	tmux_open(100, 30, "TMPDIR=$PWD sh start; echo status=$?.");
}

static void leave_the_screen(void)
{
	screen_await("ENDED, status 0");
	tmux("send-keys q");
	screen_await("status=0.");
}

/* awk is the program because a shell would change its own signals before it could list them. */
static void write_state(const char *setting, const char *watcher, const char *file)
{
	char command[512];

	file_write(
		"state.awk",
		"BEGIN { while ((getline line <\"/proc/self/status\") > 0)\n"
		"  if (line ~ /^(Umask|Sig(Blk|Ign)|NoNewPrivs|Cpus_allowed):/) print line >out\n"
		"close(\"/proc/self/status\"); close(out)\n"
		"system(\"(cat /proc/self/limits; nice; ls /proc/self/fd; env | sort | "
		"grep -vE '^(" LAYER_VARIABLES "|TMUX)=') >>\" out) }\n");
	TEXT_SET(command, "%s %s awk -v out=%s -f state.awk", setting, watcher, file);
	start_in_terminal(command);
	if (strcmp(watcher, ON_SCREEN) == 0)
		leave_the_screen();
	screen_await("status=0.");
	tmux_close(NULL);
}

static void it_inherits_what_it_would_alone(void **state)
{
	static const char *const settings[] = {
		"env --default-signal",
		"env --ignore-signal=CHLD,WINCH,HUP,INT,TSTP,PIPE --block-signal=USR1,TERM",
		"umask 027; ulimit -S -n 99; exec 7</dev/null <&-; nice",
	};

	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		write_state(settings[i], "", "alone");
		write_state(settings[i], WITHOUT_SCREEN, "watched");
		write_state(settings[i], ON_SCREEN, "shown");
		assert_status(shell("grep SigIgn alone && grep 'open files' alone && "
				    "diff alone watched && diff alone shown"),
			      0);
	}
}

static void its_status_is_passed_on_while_sigchld_is_ignored(void **state)
{
	const struct ran *ran = shell("env --ignore-signal=CHLD " WITHOUT_SCREEN
				      "env --list-signal-handling sh -c 'exit 7'");

	assert_status(ran, 7);
	assert_has(ran->err, "CHLD");
}

static void a_script_needs_no_interpreter_line(void **state)
{
	file_write("bin/job", "echo \"got $1\"; subject one-queue 5 9; exit 3\n");
	assert_has(shell(WITHOUT_SCREEN "bin/job")->err, "Permission denied");
	assert_status(shell("chmod +x bin/job"), 0);
	/* The second run also replaces the first one's report. */
	for (int on_path = 0; on_path < 2; on_path++) {
		const struct ran *ran = shell("PATH=bin:$PATH " WITHOUT_SCREEN "%s 'a b'",
					      on_path ? "job" : "bin/job");

		assert_status(ran, 3);
		assert_string_equal(ran->out, "got a b\ncounted 5\n");
		assert_status(shell("grep 'kernels 5' report.txt"), 0);
	}
}

static void on_the_screen_it_gets_its_input(void **state)
{
	static const char *const cases[][2] = {
		{ON_SCREEN "sh -c 'cksum >sum' <input", "input"},
		{"cat input | " ON_SCREEN "sh -c 'cksum >sum'", "input"},
		{ON_SCREEN "sh -c 'cksum >sum'", "/dev/null"},
	};

	assert_status(shell("yes q | head -n 200000 >input"), 0);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start_in_terminal(cases[i][0]);
		leave_the_screen();
		assert_status(shell("cksum <%s | cmp sum - && rm sum", cases[i][1]), 0);
		tmux_close(NULL);
	}
}

static void a_writer_learns_that_the_program_has_closed_its_input(void **state)
{
	file_write("reader", "exec <&-; until test -e stop; do sleep 0.02; done");
	assert_status(shell("rm -f stop; timeout 20 sh -c '(yes; touch stop) | " WITHOUT_SCREEN
			    "sh reader'"),
		      0);
}

static void a_signal_or_a_lost_terminal_costs_no_output(void **state)
{
	static const char *const endings[] = {"kill -TERM $(cat viewer)", "kill -HUP $(cat viewer)",
					      "tmux -S tmux.socket kill-server"};

	file_write("talker", "trap 'echo last; exit' HUP TERM; echo first; echo $PPID >viewer\n"
			     "while sleep 0.02 || :; do :; done 2>/dev/null");
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		assert_status(shell("rm -f viewer"), 0);
		start_in_terminal("exec clgantt watch --json --report report.txt sh talker");
		shell_await("test -s viewer");
		assert_status(shell("%s", endings[i]), 0);
		shell_await("test -s report.txt");
		assert_string_equal(shell("cat clgantt-output-*")->out, "first\nlast\n");
		assert_status(shell("grep -F clgantt-output-* report.txt"), 0);
		tmux_close(NULL);
	}
}

static void output_that_was_printed_leaves_no_file(void **state)
{
	start_in_terminal(ON_SCREEN "expr 1000 + 234");
	leave_the_screen();
	screen_await("1234");
	assert_lacks(shell("ls")->out, "clgantt-output");
}

static void the_manual_states_the_delay_before_sigkill(void **state)
{
	assert_status(shell("grep -F 'SIGTERM and, %d s later, SIGKILL' tree/man/clgantt.1",
			    PROGRAM_GRACE_SECONDS),
		      0);
}

TEST_MAIN(TMUX_TEST(it_inherits_what_it_would_alone),
	  TEST(its_status_is_passed_on_while_sigchld_is_ignored),
	  TEST(a_script_needs_no_interpreter_line), TMUX_TEST(on_the_screen_it_gets_its_input),
	  TEST(a_writer_learns_that_the_program_has_closed_its_input),
	  TMUX_TEST(a_signal_or_a_lost_terminal_costs_no_output),
	  TMUX_TEST(output_that_was_printed_leaves_no_file),
	  TEST(the_manual_states_the_delay_before_sigkill))
