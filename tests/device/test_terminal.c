/* The real binary in tmux, on real PoCL. */
#include "../support/shell.h"

/* Keeps the terminal's modes and the process's number, to check and to signal. */
static void start(const char *environment, const char *flags)
{
	char command[512];

	assert_status(shell("rm -f pid; echo 'echo $$ >pid; exec clgantt -x alu \"$@\"' >start"),
		      0);
	TEXT_SET(command, "stty -g >modes; %s sh start %s", environment, flags);
	tmux_open(100, 30, command);
}

static const char *assert_restored(const char *status)
{
	char line[64];

	screen_await_gone("q Quit");
	shell_await("! kill -0 $(cat pid)");
	tmux("display -p '#{alternate_on} #{cursor_flag} #{mouse_any_flag}' | grep -x '0 1 0'");
	tmux("send-keys 'echo status=$? $(stty -g | cmp - modes && echo modes-same)=' Enter");
	/* The whole line, since "status=1" is also the start of "status=143". */
	TEXT_SET(line, "%s modes-same=", status);
	return screen_await(line);
}

static void m_turns_one_lane_into_overlapping_bars(void **state)
{
	start(FAULTS("chatter"), "-m in-order");
	assert_lacks(screen_await("all work is on one in-order queue"), "↳");
	/* No key of this terminal: it must not count as [ and 2. */
	tmux("send-keys -l \"$(printf '\\033[222~m')\"");
	assert_has(screen_await("Kernels overlap"), "↳");
	tmux("send-keys m");
	assert_lacks(screen_await("q3"), "CHATTER");
	tmux("send-keys p");
	screen_await("─ profiling off");
	tmux("resize-window -x 60 -y 20");
	screen_await("─╮\n");
	screen_await_gone("launches");
	tmux("send-keys -l \"$(printf '\\033[M ,$\\033[M#,$')\"");
	assert_has(screen_await_gone("q3"), "multi-queue  queues 4");
	tmux("send-keys q");
	assert_lacks(assert_restored("status=0"), "CHATTER");
}

static void every_way_out_restores_the_terminal(void **state)
{
	static const struct {
		const char *environment, *sign, *way, *status;
	} cases[] = {
		{"", "LIVE", "send-keys C-c", "status=0"},
		{"", "LIVE", "run 'kill -TERM $(cat pid)'", "status=143"},
		{FAULTS("hang=300"), "driver silent", "send-keys q", "status=0"},
		{FAULTS("hang=0"), "looking for devices", "send-keys C-c", "status=0"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(cases[i].environment, "");
		screen_await(cases[i].sign);
		tmux("%s", cases[i].way);
		assert_restored(cases[i].status);
		tmux_close(NULL);
	}
}

static void a_crash_in_the_driver_is_explained(void **state)
{
	start(FAULTS("chatter,crash=300"), "");
	screen_await("crashed");
	assert_has(assert_restored("status=1"), "CHATTER");
}

static void wrong_results_raise_an_alarm(void **state)
{
	start(FAULTS("wrong-results"), "");
	screen_await(" WRONG RESULTS ");
}

static void a_refused_setting_leaves_the_old_one_running(void **state)
{
	start(FAULTS("refuse-ooo"), "");
	screen_await("LIVE");
	tmux("send-keys 2");
	screen_await("CL_INVALID_QUEUE_PROPERTIES");
	assert_has(screen_await("LIVE"), "mode multi-queue");
}

static void it_can_be_suspended(void **state)
{
	start("", "");
	screen_await("LIVE");
	tmux("send-keys C-z");
	assert_lacks(screen_await("Stopped"), "q Quit");
	tmux("send-keys fg Enter");
	screen_await("q Quit");
	tmux("send-keys 1");
	screen_await("all work is on one in-order queue");
	tmux("send-keys q");
	assert_restored("status=0");
}

static void a_lost_terminal_ends_it_even_with_sighup_ignored(void **state)
{
	for (int ignored = 0; ignored < 2; ignored++) {
		start(ignored ? "trap \"\" HUP;" : "", "");
		screen_await("LIVE");
		tmux_close(NULL);
		/* It is gone, or a zombie that its new parent has not yet reaped. */
		shell_await("! grep -s '^State:.[^Z]' /proc/$(cat pid)/status");
	}
}

static void poor_terminals_get_a_screen_or_a_message(void **state)
{
	static const char *const cases[][2] = {
		{"TERM=vt100", "|alu#"},
		{"TERM=linux", "|alu#"},
		{"LC_ALL=C", "|alu#"},
		{"LC_ALL=xx_XX.UTF-8", "|alu#"},
		{"TERM=dumb", "cannot draw on a terminal with TERM='dumb'"},
		{"TERM=nonesuch", "TERM='nonesuch'"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(cases[i][0], "");
		screen_await(cases[i][1]);
		tmux_close(NULL);
	}
}

static void colour_suits_the_terminal_and_the_user(void **state)
{
	static const struct {
		const char *environment, *has, *lacks;
	} cases[] = {{"", "\033[38;5;32m", "\033[36m"},
		     {"TERM=screen", "\033[36m", "\033[38;5"},
		     {"NO_COLOR=1", "\033[1m", "\033[36m"},
		     {"NO_COLOR=1", "\033[1m", "\033[38;5"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(cases[i].environment, "");
		screen_await("q3");

		const char *dump = tmux("capture-pane -p -e");

		assert_has(dump, cases[i].has);
		assert_lacks(dump, cases[i].lacks);
		tmux_close(NULL);
	}
}

static void the_demo_says_that_the_flag_was_ignored(void **state)
{
	tmux_open(200, 30, FAULTS("drop-ooo") "clgantt demo --manual");

	const char *screen = screen_await("In B none overtakes it");

	assert_has(screen, "REPLAY");
	/* Under other load it does not blame the driver. */
	assert_has(screen,
		   strstr(screen, "spoilt by other load") ? "Other programs" : "ignored it");
	screen_await("four in-order queues");
	tmux("send-keys n n n n n n n n n n");
	screen_await("All scenes side by side");
}

TEST_MAIN(TMUX_TEST(m_turns_one_lane_into_overlapping_bars),
	  TMUX_TEST(every_way_out_restores_the_terminal),
	  TMUX_TEST(a_crash_in_the_driver_is_explained), TMUX_TEST(wrong_results_raise_an_alarm),
	  TMUX_TEST(a_refused_setting_leaves_the_old_one_running), TMUX_TEST(it_can_be_suspended),
	  TMUX_TEST(a_lost_terminal_ends_it_even_with_sighup_ignored),
	  TMUX_TEST(poor_terminals_get_a_screen_or_a_message),
	  TMUX_TEST(colour_suits_the_terminal_and_the_user),
	  TMUX_TEST(the_demo_says_that_the_flag_was_ignored))
