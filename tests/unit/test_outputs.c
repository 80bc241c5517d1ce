/* No output destroys an input or an earlier good file, and an export says what it lacks. */
#include "../support/shell.h"

#define WATCH "clgantt watch --no-ui "
#define RECORDING "tree/tests/data/formats/recording-1.csv"

static void no_output_replaces_an_input(void **state)
{
	static const struct {
		const char *input, *command, *cause;
	} cases[] = {
		{"t.json", "clgantt export - -o t.json <t.json", "is the trace itself"},
		{"t.json", "clgantt export /dev/stdin -o t.json <t.json", "is the trace itself"},
		{"t.json", "ln t.json hard.svg; clgantt export - -o hard.svg <t.json",
		 "is the trace itself"},
		{"t.json", "ln -s t.json soft.json; clgantt export t.json -o soft.json",
		 "is the trace itself"},
		{"t.json", "cat t.json | clgantt export - -o t.json", "not an earlier export"},
		{"t.json", "clgantt export " RECORDING " -o t.json", "not an earlier export"},
		{"t.csv", WATCH "--report t.csv true", "not an earlier report"},
		{"t.csv", "ln -s t.csv link; " WATCH "--json --report link true",
		 "not an earlier report"},
		{"t.csv", "clgantt report --json t.csv >>t.csv", "goes to the trace itself"},
		{"t.csv", WATCH "--record t.csv cat ./t.csv", "program's command line"},
		{"t.csv", WATCH "--record t.csv true --input=t.csv", "program's command line"},
		{"t.csv", WATCH "--report t.csv true -it.csv", "program's command line"},
		{"bin/app", "PATH=$PATH:bin " WATCH "--report bin/app app",
		 "program's command line"},
		{"t.csv", WATCH "--report t.csv cat <t.csv", "program's standard input"},
		{"t.csv", WATCH "--record t.csv cat <t.csv", "program's standard input"},
		{"log", WATCH "--report log echo result >>log", "takes standard output"},
		{"t.csv", "clgantt run --record t.csv >>t.csv", "takes standard output"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct ran *ran = shell("mkdir -p bin; cp " RECORDING " %s; %s",
					      cases[i].input, cases[i].command);

		assert_status(ran, 2);
		assert_has(ran->err, cases[i].cause);
		assert_status(shell("cmp " RECORDING " %s", cases[i].input), 0);
	}
	file_write("my.ini", "text = red\n");
	assert_has(shell(WATCH "--theme my.ini --report ./my.ini true")->err, "is the theme");
	file_write("config/clgantt/settings.ini", "queues = 2\n");
	assert_has(shell(WATCH "--report config/clgantt/settings.ini true")->err,
		   "holds your settings");
	assert_has(shell(WATCH "--record new.csv --report ./new.csv true")->err,
		   "is the recording too");
	assert_has(shell("ln -s new.csv ahead; " WATCH "--record ahead --report new.csv true")->err,
		   "is the recording too");
	assert_has(shell(WATCH "--record /dev/stdout --report /dev/stdout true | cat")->err,
		   "is the recording too");
	assert_status(shell("test ! -e new.csv"), 0);
}

static void an_output_replaces_only_its_own_kind(void **state)
{
	static const struct {
		const char *make, *kind;
	} files[] =
		{
			{"echo mine >f.json", "text"},
			{"echo '{\"traceEvents\":[]}' >f.json", "another tool's trace"},
			{"echo '<svg width=\"9\"></svg>' >f.json", "another tool's picture"},
			{"clgantt diff --json " RECORDING " " RECORDING " >f.json", "diff"},
			{"cp " RECORDING " f.json", "record"},
			{WATCH "--json --report f.json true", "report"},
			/* So began the first release's. */
			{"printf '{\\n  \"schema\": 1,\\n  \"commands\": 0,\\n' >f.json", "report"},
			{"clgantt export " RECORDING " -o f.json", "export"},
			{"clgantt export " RECORDING " -o f.svg && mv f.svg f.json", "export"},
		},
	  outputs[] = {
		  {WATCH "--record f.json echo ran", "record"},
		  {WATCH "--report f.json echo ran", "report"},
		  {"clgantt export " RECORDING " -o f.json && echo ran", "export"},
	  };

	for (size_t i = 0; i < COUNT_OF(files); i++)
		for (size_t j = 0; j < COUNT_OF(outputs); j++) {
			bool replaces = strcmp(files[i].kind, outputs[j].kind) == 0;

			assert_status(shell("rm -f f.json; %s && cp f.json kept", files[i].make),
				      0);

			const struct ran *ran = shell("%s", outputs[j].make);

			assert_status(ran, replaces ? 0 : 2);
			assert_string_equal(ran->out, replaces ? "ran\n" : "");
			if (!replaces)
				assert_status(shell("cmp f.json kept"), 0);
		}
}

static void a_file_that_the_program_writes_is_not_replaced_by_the_report(void **state)
{
	const struct ran *ran = shell(WATCH "--json --report result sh -c 'echo 42 >result'");

	assert_status(ran, 1);
	assert_has(ran->err, "\"schema\"");
	assert_has(ran->err, "result was written during the run");
	assert_string_equal(shell("cat result")->out, "42\n");
}

static void an_earlier_output_and_a_device_may_be_written_again(void **state)
{
	assert_status(shell("for out in a.json a.json a.svg a.svg; do cat " RECORDING
			    " | clgantt export - -o $out || exit 1; done"),
		      0);
	assert_status(shell(WATCH "--record /dev/null --report /dev/null cat /dev/null"), 0);
	assert_has(shell("echo first; " WATCH "--json --report /dev/stdout true")->out, "first\n{");
	assert_status(shell(": >empty; " WATCH "--json --report empty true && test -s empty"), 0);
}

static void a_failed_export_leaves_the_earlier_file(void **state)
{
	static const char *const names[] = {"out/t.json", "out/t.svg"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_status(shell("mkdir -p out; clgantt export " RECORDING
				    " --to 1ms -o %s && cp %s kept",
				    names[i], names[i]),
			      0);

		const struct ran *ran =
			shell("(ulimit -f 1; clgantt export " RECORDING " -o %s)", names[i]);

		assert_status(ran, 1);
		assert_has(ran->err, "File too large");
		assert_status(shell("cmp kept %s", names[i]), 0);
	}
	assert_string_equal(shell("ls -A out")->out, "t.json\nt.svg\n");
}

static void an_export_says_what_it_lacks(void **state)
{
	static const char *const names[] = {"none.json", "none.svg"};

	file_write("none.csv", "start,end\n200,100\n400,300\n");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *notes = shell("clgantt export none.csv -o %s", names[i])->err;

		assert_has(notes, "note: bad-timestamps: ");
		assert_has(notes, "2 with bad times");
		assert_has(notes, "the export is empty");
	}
	file_write("some.csv", "# format=2\n# dropped=7\nstart,end\n100,200\n");
	assert_string_equal(shell("clgantt export some.csv -o some.json")->err,
			    "clgantt: note: commands: 7 dropped\n");
	assert_string_equal(shell("clgantt export " RECORDING " -o all.json")->err, "");
}

TEST_MAIN(TEST(no_output_replaces_an_input), TEST(an_output_replaces_only_its_own_kind),
	  TEST(a_file_that_the_program_writes_is_not_replaced_by_the_report),
	  TEST(an_earlier_output_and_a_device_may_be_written_again),
	  TEST(a_failed_export_leaves_the_earlier_file), TEST(an_export_says_what_it_lacks))
