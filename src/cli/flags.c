/* Each flag with its help. */
#include "clgantt/cli/flags.h"

const struct flag_spec flag_specs[FLAG_COUNT] = {
	[FLAG_SECONDS] = {"seconds", 0, "S",
			  "how long to run (default 2; in a sweep, 0.5 for each combination)"},
	[FLAG_LAUNCHES] = {"launches", 0, "N", "run this many kernels instead"},
	[FLAG_RUNS] = {"runs", 0, "N",
		       "timed runs of each mode (default: 4 to 20, as many as fit in 20s)"},
	[FLAG_ALL] = {"all", 0, NULL, "check every device"},
	[FLAG_REQUIRE] = {"require", 0, "ID", "fail unless this probe says yes; may be repeated"},
	[FLAG_BASELINE] =
		{"baseline", 0, "FILE",
		 "list what has changed since this JSON report, and fail on a lost capability"},
	[FLAG_TIMEOUT] = {"timeout", 0, "S", "how long the driver may be silent (default 30)"},
	[FLAG_RECORD] = {"record", 0, "FILE",
			 "write every command to a trace, which view and report open; in a folder, "
			 "to a new file for each run"},
	[FLAG_NO_UI] = {"no-ui", 0, NULL, "only run the program, and report when it ends"},
	[FLAG_VERIFY] = {"verify", 0, NULL,
			 "run a few launches of each kernel alone, to measure what overlap gains"},
	[FLAG_TIMING] = {"timing", 0, "auto|all",
			 "auto times only some commands where timing all would slow the program"},
	[FLAG_REPORT] = {"report", 0, "FILE", "write the report here, not to standard error"},
	[FLAG_SUPPRESS] =
		{"suppress", 0, "FILE",
		 "leave out the findings at the call sites and kernels that this file names"},
	[FLAG_DEVICE_FACTS] =
		{"device-facts", 0, "FILE",
		 "predict savings with what this output of check --json says of the device"},
	[FLAG_COMPUTE_UNITS] = {"compute-units", 0, "N",
				"the device's compute units, where the trace does not give them"},
	[FLAG_FROM] = {"from", 0, "TIME",
		       "leave out what comes before this, counted from the trace's beginning, as "
		       "in 250ms"},
	[FLAG_TO] = {"to", 0, "TIME", "leave out what comes after this"},
	[FLAG_FAIL_ON] = {"fail-on", 0, "ID[,ID]",
			  "exit with 1 if one of these findings is made; may be repeated"},
	[FLAG_MAX_SLOWDOWN] = {"max-slowdown", 0, "PERCENT",
			       "exit with 1 if AFTER takes longer than BEFORE by more than this"},
	[FLAG_TRACKS] =
		{"tracks", 0, "LIST",
		 "the tracks of a Chrome trace that hold a device's work, by number or name"},
	[FLAG_TIME_UNIT] =
		{"time-unit", 0, "UNIT",
		 "ns, us, ms or s, for a table or a log that names no unit (default ns)"},
	[FLAG_OUTPUT] = {"output", 'o', "OUT", "the file to write: .json for Perfetto, or .svg"},
	[FLAG_FULL] = {"full", 0, NULL,
		       "report every finding, figure and chart, not only what matters most"},
	[FLAG_JSON] = {"json", 0, NULL, "print one JSON value in place of text"},
	[FLAG_MANUAL] = {"manual", 0, NULL, "advance only by key"},
	[FLAG_COMPLETION] = {"completion", 0, NULL,
			     "print the script that completes commands in bash"},
	[FLAG_HELP] = {"help", 'h', NULL, "show this help"},
	[FLAG_VERSION] = {"version", 'V', NULL, "show the version"},
};

struct flag_spec flag_spec_at(int index)
{
	if (index >= OPTION_COUNT)
		return flag_specs[index - OPTION_COUNT];

	const struct option_spec *spec = &option_specs[index];

	return (struct flag_spec){spec->name, spec->letter, spec->argument, spec->help};
}
