/* The user's own line, in programs that really run. PYTHONS='path ...' tries more interpreters. */
#include "../support/shell.h"

#define WATCH "clgantt watch --no-ui --record lines.csv -- "
#define PROGRAMS "tree/tests/programs/"

/* The line that ends in a comment with these words. */
static unsigned line_of(const char *file, const char *words)
{
	const char *found =
		shell("grep -nE '(/\\*|#) %s( \\*/)?$' " PROGRAMS "%s", words, file)->out;

	assert_int_not_equal(*found, '\0');
	return (unsigned)strtoul(found, NULL, 10);
}

/* The recording's sites of one call, a line each, without their numbers and folders. */
static const char *sites_of(const char *call)
{
	return shell("sed -nE '/^# site=[0-9]+ [0-9]+ %s /{s/^# site=[0-9]+ //; s,[^ ]*/,,g; p}' "
		     "lines.csv",
		     call)
		->out;
}

/* `place` is the site's function, file and module, and may go on with what follows those. */
static void assert_site(const char *call, unsigned line, const char *place)
{
	char site[400];

	TEXT_SET(site, "%u %s %s", line, call, place);
	assert_has(sites_of(call), site);
}

static void calls_are_named_past_a_librarys_header(void **state)
{
	static const char *const builds[] = {"wrapped", "wrapped-lto", "wrapped-split"};
	static const char *const calls[][2] = {{"clEnqueueMigrateMemObjects", "migrates"},
					       {"clEnqueueFillBuffer", "fills"},
					       {"clFinish", "descends"}};
	char place[200];

	for (size_t i = 0; i < COUNT_OF(builds); i++) {
		assert_status(shell(WATCH "%s", builds[i]), 0);
		TEXT_SET(place, "step wrapped.c %s wrapped.c:%u%%20in%%20main through ", builds[i],
			 line_of("lines/wrapped.c", "steps"));
		for (size_t each = 0; each < COUNT_OF(calls); each++)
			assert_site(calls[each][0], line_of("lines/wrapped.c", calls[each][1]),
				    place);
	}
}

/* The table of lines alone would lead past `step`, to the line that calls it. */
static void without_its_split_file_a_function_has_no_line(void **state)
{
	assert_status(shell(WATCH "wrapped-lost"), 0);
	assert_site("clEnqueueFillBuffer", 0, "step - wrapped-lost wrapped.c:");
}

static void each_plug_in_has_its_own_lines(void **state)
{
	assert_status(shell(WATCH "host in-turn"), 0);
	assert_site("clFinish", line_of("hosting/waiter.c", "waits first"),
		    "wait_once waiter.c waiter-1.so");
	assert_site("clFinish", line_of("hosting/waiter.c", "waits second"),
		    "wait_once waiter.c waiter-2.so");
}

/* The viewer is stopped meanwhile, so it finds only the second build under the name. */
static void a_rebuilt_plug_in_gives_no_line_of_the_other_build(void **state)
{
	assert_status(shell(WATCH "sh -c 'kill -STOP $PPID; host rebuilt; kill -CONT $PPID'"), 0);
	assert_site("clFinish", line_of("hosting/waiter.c", "waits second"),
		    "wait_once waiter.c plugin.so");
	assert_has(sites_of("clFinish"), "clFinish run_file host.c host ");
}

static void assert_script_lines(void)
{
	static const char script[] = "lines/script.py";
	char place[200];

	assert_site("clCreateContext", line_of(script, "opens"),
		    "<module> script.py script.py -\n");
	assert_site("clCreateBuffer", line_of(script, "yields"), "größe_λ script.py script.py ");
	TEXT_SET(place, "__init__ script.py script.py script.py:%u%%20in%%20work\n",
		 line_of(script, "repeats"));
	assert_site("clEnqueueBarrierWithWaitList", line_of(script, "constructs"), place);
	assert_site("clReleaseMemObject", line_of(script, "frees"),
		    "<module> script.py script.py - through 1 free pack.py pack.py\n");
	assert_string_equal(
		shell("grep -c 'clEnqueueBarrierWithWaitList [^ ]* [^ ]*py ' lines.csv")->out,
		"1\n");
	assert_string_equal(
		shell("sed -nE 's/^# site=[0-9]+ ([0-9]+) clEnqueueMarker.* cell .*/\\1/p' "
		      "lines.csv | sort -n | xargs")
			->out,
		"1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20\n");
}

static void a_script_has_its_own_lines(void **state)
{
	char pythons[4096];

	TEXT_SET(pythons, "python3 %s", getenv("PYTHONS") ? getenv("PYTHONS") : "");
	for (const char *python = strtok(pythons, " "); python; python = strtok(NULL, " ")) {
		const struct ran *ran = shell(WATCH "%s " PROGRAMS "lines/script.py", python);

		assert_status(ran, 0);
		assert_has(ran->out, "known\n");
		if (strstr(ran->out, "unknown\n") != ran->out)
			assert_script_lines();
		else
			assert_site("clCreateContext", 0, "- - ");
	}
}

static void functions_past_the_last_are_noted(void **state)
{
	assert_status(shell(WATCH "python3 " PROGRAMS "lines/script.py 3840"), 0);
	assert_status(shell("grep -q 'more than 3840 Python functions' lines.csv"), 0);
	assert_script_lines();
}

static void an_unknown_interpreter_comes_to_no_harm(void **state)
{
	static const char *const versions[] = {"3.9.1", "3.11.2", "3.13.0", "3.15.0", ""};

	for (size_t i = 0; i < COUNT_OF(versions); i++) {
		assert_status(shell("IMPOSTOR_VERSION='%s (main)' " WATCH "impostor", versions[i]),
			      0);
		assert_site("clFinish", line_of("lines/impostor.c", "waits"), "main impostor.c ");
	}
}

static void details_show_the_stack_from_a_recording(void **state)
{
	char frame[64];

	assert_status(shell(WATCH "wrapped"), 0);
	TEXT_SET(frame, "wrapped.c:%u in main", line_of("lines/wrapped.c", "steps"));
	assert_has(shell("grep -c '^# frame=.* library_descend ' lines.csv")->out, "2\n");
	/* Joined to another recording, whose frames and stacks have the same numbers. */
	assert_status(shell("mv lines.csv first.csv && " WATCH
			    "host in-turn && cat lines.csv >>first.csv"),
		      0);
	tmux_open(100, 50, "clgantt view first.csv");
	screen_await("first.csv");
	tmux("send-keys . Enter");
	assert_has(strstr(screen_await("stack  "), "stack  "), frame);
	/* The wait lies under more of the library's frames than a small screen has rows. */
	tmux("send-keys Escape");
	screen_await_gone("stack  ");
	tmux("send-keys q");
	screen_await_gone("q Quit");
	tmux("resize-window -x 80 -y 24");
	tmux("send-keys 'clgantt view first.csv' Enter");
	screen_await("q Quit");
	tmux("send-keys / clFinish Enter Enter");
	assert_has(screen_await("frames in libraries, then"), frame);
}

TEST_MAIN(TEST(calls_are_named_past_a_librarys_header),
	  TEST(without_its_split_file_a_function_has_no_line), TEST(each_plug_in_has_its_own_lines),
	  TEST(a_rebuilt_plug_in_gives_no_line_of_the_other_build),
	  TEST(a_script_has_its_own_lines), TEST(functions_past_the_last_are_noted),
	  TEST(an_unknown_interpreter_comes_to_no_harm),
	  TMUX_TEST(details_show_the_stack_from_a_recording))
