/* Recording from the real binary, and opening what it wrote. */
#include "../support/shell.h"
#include "../support/test.h"

#define RUN "clgantt run --json --launches 60 --kernel-time 300us "
#define WATCH "clgantt watch --no-ui "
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

static void a_watched_program_reopens_with_the_same_report(void **state)
{
	static const char *const programs[] = {"two-queues two-waits", "rounds whole-lists",
					       "user-event late", "copies three-queues",
					       "two-devices pause"};

	assert_status(shell("known calibrate >calibration"), 0);
	for (size_t i = 0; i < COUNT_OF(programs); i++)
		assert_status(shell("for form in '' --json; do env $(cat calibration) "
				    "POCL_DEVICES='pthread pthread' " WATCH
				    "$form --record r.csv --report live known %s && "
				    "clgantt report $form r.csv | diff live - || exit 1; done",
				    programs[i]),
			      0);
}

static void a_file_that_is_being_recorded_to_is_refused(void **state)
{
	static const char *const seconds[] = {RUN "--record link.csv", LIVE "--record busy.csv",
					      WATCH "--record ./busy.csv touch started"};

	shell("ln -s busy.csv link.csv; (timeout 60 " WATCH "--record busy.csv sh -c 'subject "
	      "one-queue 20 9; touch ready; until test -e go; do sleep 0.02; done'; touch ended) "
	      ">first.txt 2>&1 &");
	shell_await("test -e ready");
	for (size_t i = 0; i < COUNT_OF(seconds); i++) {
		const struct ran *ran = shell("%s", seconds[i]);

		assert_status(ran, 2);
		assert_has(ran->err, "another run is recording to");
	}
	assert_status(shell("touch go; test ! -e started"), 0);
	shell_await("test -e ended");
	assert_status(shell("clgantt report --json busy.csv"), 0);
	assert_near(number_at("kernels"), 20);
	assert_string_equal(text_at("verdict"), "serial");
	assert_status(shell(RUN "--record busy.csv"), 0);
}

static void a_folder_gives_each_run_a_file_of_its_own(void **state)
{
	assert_status(shell(RUN "--record runs/ & " RUN "--record runs/ && wait $!"), 0);
	/* The name that this process would get is taken. */
	assert_status(shell("sh -c 'echo mine >runs/clgantt-$(uname -n)-$$.csv; exec " WATCH
			    "--record runs subject one-queue 60 9'"),
		      0);
	assert_status(shell("cat runs/*.csv | grep -x mine && rm $(grep -lx mine runs/*)"), 0);
	assert_status(shell(RUN "-d 9:9 --record runs"), 2);
	assert_string_equal(shell("for file in runs/clgantt-$(uname -n)-*.csv; do clgantt report "
				  "--json $file | grep '^  \"kernels\"' || echo none; done | uniq "
				  "-c | tr -d ' '")
				    ->out,
			    "3\"kernels\":60,\n");
	tmux_open(100, 30, LIVE "--record runs");
	screen_await("REC");
	shell_await("test $(grep -l ,alu, runs/* | wc -l) = 3");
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

/* The program tries one kernel with ever more rounds, and each number several times. */
static void launches_are_told_apart_by_their_arguments(void **state)
{
	assert_status(shell("clgantt watch --no-ui --record v.csv -- known calibrate"), 0);

	const struct ran *ran = shell(
		"awk -F, '/^queue,/ { for (i = 1; i <= NF; i++) at[$i] = i } "
		"/,kernel,/ && !/^queue,/ { all++; kinds += !seen[$at[\"launch_variant\"]]++ } "
		"END { exit !(kinds > 1 && kinds < all) }' v.csv");

	assert_status(ran, 0);
}

TEST_MAIN(TEST(launches_are_told_apart_by_their_arguments),
	  TEST(a_recording_gives_the_report_of_its_run), TEST(another_file_is_never_recorded_over),
	  TEST(a_watched_program_reopens_with_the_same_report),
	  TEST(a_file_that_is_being_recorded_to_is_refused),
	  TMUX_TEST(a_folder_gives_each_run_a_file_of_its_own),
	  TMUX_TEST(a_killed_monitor_leaves_each_stretch_of_settings),
	  TMUX_TEST(a_full_disk_stops_the_recording_and_nothing_else),
	  TMUX_TEST(r_records_to_new_files_which_view_opens))
