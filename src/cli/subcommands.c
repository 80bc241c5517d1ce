/* Each subcommand with its help, and the settings and flags that it takes. */
#include "clgantt/cli/subcommands.h"

#define ALL_OPTIONS (OPTION_BIT(OPTION_COUNT) - 1)
#define LOOK (OPTION_BIT(OPTION_THEME) | OPTION_BIT(OPTION_ASCII))
#define FILE_FLAGS                                                                                 \
	(FLAG_BIT(FLAG_COMPUTE_UNITS) | FLAG_BIT(FLAG_TRACKS) | FLAG_BIT(FLAG_TIME_UNIT) |         \
	 FLAG_BIT(FLAG_FROM) | FLAG_BIT(FLAG_TO))

const struct subcommand subcommands[] = {
	{"", "[SETTINGS]", "the live monitor", ALL_OPTIONS,
	 FLAG_BIT(FLAG_RECORD) | FLAG_BIT(FLAG_COMPLETION), live_command, true, true},
	{"demo", "[-d DEVICE] [--manual]", "a guided tour of the queue modes",
	 OPTION_BIT(OPTION_DEVICE) | LOOK, FLAG_BIT(FLAG_MANUAL), demo_command, true, true},
	{"devices", "[--json]", "list the OpenCL devices", 0, FLAG_BIT(FLAG_JSON), devices_command,
	 true, false},
	{"findings", "", "list every finding, with its sign and its cure", 0, 0, findings_command},
	{"run", "[SETTINGS] [--seconds S | --launches N] [--json]",
	 "run without a screen, and report; lists and ranges such as -g 1..4096 make a sweep",
	 ALL_OPTIONS,
	 FLAG_BIT(FLAG_SECONDS) | FLAG_BIT(FLAG_RECORD) | FLAG_BIT(FLAG_LAUNCHES) |
		 FLAG_BIT(FLAG_TIMEOUT) | FLAG_BIT(FLAG_FAIL_ON) | FLAG_BIT(FLAG_JSON),
	 run_command, true, false},
	{"check", "[-d DEVICE | --all] [--json] [--require ID] [--baseline FILE]",
	 "what this device and driver really do, in seconds", OPTION_BIT(OPTION_DEVICE) | LOOK,
	 FLAG_BIT(FLAG_ALL) | FLAG_BIT(FLAG_REQUIRE) | FLAG_BIT(FLAG_BASELINE) |
		 FLAG_BIT(FLAG_TIMEOUT) | FLAG_BIT(FLAG_JSON),
	 check_command},
	{"watch", "[--no-ui] [--record FILE] [--report FILE] [--json] -- PROGRAM [ARG...]",
	 "the chart and diagnosis for your own program",
	 OPTION_BIT(OPTION_MODE) | OPTION_BIT(OPTION_QUEUES) | LOOK,
	 FLAG_BIT(FLAG_NO_UI) | FLAG_BIT(FLAG_RECORD) | FLAG_BIT(FLAG_VERIFY) |
		 FLAG_BIT(FLAG_TIMING) | FLAG_BIT(FLAG_REPORT) | FLAG_BIT(FLAG_SUPPRESS) |
		 FLAG_BIT(FLAG_DEVICE_FACTS) | FLAG_BIT(FLAG_FAIL_ON) | FLAG_BIT(FLAG_FULL) |
		 FLAG_BIT(FLAG_JSON),
	 watch_command, .operands = A_PROGRAM},
	{"try", "[--runs N] [-q N] [--json] -- PROGRAM [ARG...]",
	 "what your own program gains from more queues, measured", OPTION_BIT(OPTION_QUEUES) | LOOK,
	 FLAG_BIT(FLAG_RUNS) | FLAG_BIT(FLAG_TIMEOUT) | FLAG_BIT(FLAG_JSON), try_command,
	 .operands = A_PROGRAM},
	{"view", "FILE", "explore a trace", OPTION_BIT(OPTION_GROUPS) | LOOK,
	 FLAG_BIT(FLAG_SUPPRESS) | FLAG_BIT(FLAG_DEVICE_FACTS) | FILE_FLAGS, view_command,
	 .operands = ONE_FILE},
	{"report", "FILE [--json] [--groups N] [--compute-units N]",
	 "explain a trace; FILE may be -", OPTION_BIT(OPTION_GROUPS) | LOOK,
	 FLAG_BIT(FLAG_SUPPRESS) | FLAG_BIT(FLAG_DEVICE_FACTS) | FILE_FLAGS |
		 FLAG_BIT(FLAG_FAIL_ON) | FLAG_BIT(FLAG_FULL) | FLAG_BIT(FLAG_JSON),
	 report_command, .operands = ONE_FILE},
	{"diff", "BEFORE AFTER [--json] [--max-slowdown PERCENT]",
	 "what has changed between two traces", OPTION_BIT(OPTION_GROUPS) | LOOK,
	 FLAG_BIT(FLAG_SUPPRESS) | FLAG_BIT(FLAG_DEVICE_FACTS) | FILE_FLAGS |
		 FLAG_BIT(FLAG_MAX_SLOWDOWN) | FLAG_BIT(FLAG_JSON),
	 diff_command, .operands = TWO_FILES},
	{"export", "FILE -o OUT.json|OUT.svg", "convert a trace for Perfetto, or to a picture",
	 OPTION_BIT(OPTION_GROUPS), FILE_FLAGS | FLAG_BIT(FLAG_OUTPUT), export_command,
	 .operands = ONE_FILE},
	{NULL},
};

bool subcommand_takes(const struct subcommand *subcommand, int index)
{
	unsigned flags = subcommand->flags | FLAG_BIT(FLAG_HELP) | FLAG_BIT(FLAG_VERSION);

	return index < OPTION_COUNT ? subcommand->options & OPTION_BIT(index)
				    : flags & FLAG_BIT(index - OPTION_COUNT);
}

const char *subcommand_own_help(const struct subcommand *subcommand, int index)
{
	if (subcommand->operands == A_PROGRAM && index == OPTION_MODE)
		return "in-order runs the program's commands one at a time; multi-queue spreads "
		       "them over hidden queues";
	if (subcommand->operands == A_PROGRAM && index == OPTION_QUEUES)
		return "over how many queues multi-queue spreads each of the program's (default 8)";
	if (subcommand->run == try_command && index == OPTION_COUNT + FLAG_TIMEOUT)
		return "stop a program that runs on for this long after its first kernel, and "
		       "compare its beginning (default 15)";
	if (subcommand->operands && index == OPTION_GROUPS)
		return "work-groups per kernel, where the trace does not give them";
	return NULL;
}
