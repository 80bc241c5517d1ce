/* Recording from the real binary, and opening what it wrote. */
#include "../support/shell.h"
#include "../support/test.h"

#define RUN "clgantt run --json --launches 60 --kernel-time 300us "
#define LIVE "clgantt -x alu --kernel-time 1ms "

static void a_recording_gives_the_report_of_its_run(void **state)
{
	static const char *const runs[] = {
		RUN "-x copy",
		RUN "-x pipeline -m out-of-order --sync barrier",
		RUN "--profiling off --witness off",
		FAULTS("rate=42") RUN,
		FAULTS("serial-profiled") RUN "-x odd.ini",
	};

	file_write("odd.ini", "[=SUM(A1), \"x\"]\nkernel = alu\n");
	for (size_t i = 0; i < COUNT_OF(runs); i++)
		assert_status(shell("%s --record r.csv >run.json && clgantt report --json r.csv | "
				    "diff run.json -",
				    runs[i]),
			      0);
	assert_has(shell("cat r.csv")->out, ",\"'=SUM(A1), \"\"x\"\"\",");
}

static void another_file_is_never_recorded_over(void **state)
{
	file_write("notes.csv", "mine\n");
	assert_status(shell(RUN "--record notes.csv"), 2);
	assert_string_equal(shell("cat notes.csv")->out, "mine\n");
	assert_status(shell(RUN "--record r.csv && cp r.csv kept.csv && ! " RUN
				"-d 9:9 --record r.csv && cmp r.csv kept.csv"),
		      0);
}

static void a_killed_monitor_leaves_each_stretch_of_settings(void **state)
{
	tmux_open(100, 30, "sh -c \"echo \\$\\$ >pid; exec " LIVE "--record k.csv\"");
	screen_await("REC");
	screen_await("LIVE");
	tmux("send-keys 1");
	screen_await("one in-order queue");
	shell_await("clgantt report k.csv | grep in-order-queue");
	assert_status(shell("kill -9 $(cat /proc/$(cat pid)/task/*/children) $(cat pid); clgantt "
			    "report --json k.csv"),
		      0);
	assert_near(number_at("segments.0.queues"), 4);
	assert_string_equal(text_at("segments.1.verdict"), "serial");
}

static void a_full_disk_stops_the_recording_and_nothing_else(void **state)
{
	const struct ran *ran = shell(RUN "--record /dev/full");

	assert_status(ran, 1);
	assert_has(ran->err, "No space left on device");
	assert_near(number_at("kernels"), 60);
	tmux_open(100, 30, LIVE "--record /dev/full");
	assert_lacks(screen_await("has stopped: No space left"), "REC");
	tmux("send-keys 1");
	screen_await("one in-order queue");
}

static void r_records_to_new_files_which_view_opens(void **state)
{
	tmux_open(100, 30, LIVE);
	screen_await("LIVE");
	tmux("send-keys r r r");
	screen_await("REC");
	shell_await("test $(ls clgantt-*.csv | wc -l) = 2 && test $(cat clgantt-*.csv | wc -l) -gt "
		    "200");
	tmux("send-keys q");
	screen_await_gone("q Quit");
	tmux("send-keys 'clgantt view $(ls -S clgantt-*.csv | head -1)' Enter");
	assert_has(screen_await("FILE"), "device clock");
	/* The leak sanitizer can hang for good if the terminal goes while it checks. */
	tmux("send-keys q");
	screen_await_gone("q Quit");
	tmux("send-keys 'echo status=$?' Enter");
	screen_await("status=0");
}

TEST_MAIN(TEST(a_recording_gives_the_report_of_its_run), TEST(another_file_is_never_recorded_over),
	  TMUX_TEST(a_killed_monitor_leaves_each_stretch_of_settings),
	  TMUX_TEST(a_full_disk_stops_the_recording_and_nothing_else),
	  TMUX_TEST(r_records_to_new_files_which_view_opens))
