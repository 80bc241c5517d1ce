#include "clgantt/cli/invocation.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

#define ALL_OPTIONS (OPTION_BIT(OPTION_COUNT) - 1)
#define LOOK (OPTION_BIT(OPTION_THEME) | OPTION_BIT(OPTION_ASCII))

const struct flag_spec flag_specs[FLAG_COUNT] = {
	[FLAG_SECONDS] = {"seconds", 0, "S", "how long to run (default 2)"},
	[FLAG_LAUNCHES] = {"launches", 0, "N", "run this many kernels instead"},
	[FLAG_ALL] = {"all", 0, NULL, "check every device"},
	[FLAG_REQUIRE] = {"require", 0, "ID", "fail unless this probe says yes; may be repeated"},
	[FLAG_BASELINE] =
		{"baseline", 0, "FILE",
		 "list what has changed since this JSON report, and fail on a lost capability"},
	[FLAG_TIMEOUT] = {"timeout", 0, "S",
			  "how long the driver may be silent in a run, or take over a device in a "
			  "check (default 30)"},
	[FLAG_RECORD] = {"record", 0, "FILE",
			 "write every command to a trace, which view and report open"},
	[FLAG_NO_UI] = {"no-ui", 0, NULL, "only run the program, and report when it ends"},
	[FLAG_REPORT] = {"report", 0, "FILE", "write the report here, not to standard error"},
	[FLAG_COMPUTE_UNITS] = {"compute-units", 0, "N",
				"the device's compute units, where the trace does not give them"},
	[FLAG_OUTPUT] = {"output", 'o', "OUT", "the file to write: .json for Perfetto, or .svg"},
	[FLAG_JSON] = {"json", 0, NULL, "print one JSON value in place of text"},
	[FLAG_MANUAL] = {"manual", 0, NULL, "advance only by key"},
	[FLAG_COMPLETION] = {"completion", 0, NULL,
			     "print the script that completes commands in bash"},
	[FLAG_HELP] = {"help", 'h', NULL, "show this help"},
	[FLAG_VERSION] = {"version", 'V', NULL, "show the version"},
};

const struct subcommand subcommands[] = {
	{"", "[SETTINGS]", "the live monitor", ALL_OPTIONS,
	 FLAG_BIT(FLAG_RECORD) | FLAG_BIT(FLAG_COMPLETION), live_command, true, true},
	{"demo", "[-d DEVICE] [--manual]", "a guided tour of the queue modes",
	 OPTION_BIT(OPTION_DEVICE) | LOOK, FLAG_BIT(FLAG_MANUAL), demo_command, true, true},
	{"devices", "[--json]", "list the OpenCL devices", 0, FLAG_BIT(FLAG_JSON), devices_command,
	 true, false},
	{"run", "[SETTINGS] [--seconds S | --launches N] [--json]",
	 "run without a screen, and report", ALL_OPTIONS,
	 FLAG_BIT(FLAG_SECONDS) | FLAG_BIT(FLAG_RECORD) | FLAG_BIT(FLAG_LAUNCHES) |
		 FLAG_BIT(FLAG_TIMEOUT) | FLAG_BIT(FLAG_JSON),
	 run_command, true, false},
	{"check", "[-d DEVICE | --all] [--json] [--require ID] [--baseline FILE]",
	 "what this device and driver really do, in seconds", OPTION_BIT(OPTION_DEVICE) | LOOK,
	 FLAG_BIT(FLAG_ALL) | FLAG_BIT(FLAG_REQUIRE) | FLAG_BIT(FLAG_BASELINE) |
		 FLAG_BIT(FLAG_TIMEOUT) | FLAG_BIT(FLAG_JSON),
	 check_command},
	{"watch", "[--no-ui] [--record FILE] [--report FILE] [--json] -- PROGRAM [ARG...]",
	 "the chart and diagnosis for your own program", LOOK,
	 FLAG_BIT(FLAG_NO_UI) | FLAG_BIT(FLAG_RECORD) | FLAG_BIT(FLAG_REPORT) | FLAG_BIT(FLAG_JSON),
	 watch_command, .operands = A_PROGRAM},
	{"view", "FILE", "explore a trace", OPTION_BIT(OPTION_GROUPS) | LOOK,
	 FLAG_BIT(FLAG_COMPUTE_UNITS), view_command, .operands = ONE_FILE},
	{"report", "FILE [--json] [--groups N] [--compute-units N]",
	 "explain a trace; FILE may be -", OPTION_BIT(OPTION_GROUPS) | LOOK,
	 FLAG_BIT(FLAG_COMPUTE_UNITS) | FLAG_BIT(FLAG_JSON), report_command, .operands = ONE_FILE},
	{"export", "FILE -o OUT.json|OUT.svg", "convert a trace for Perfetto, or to a picture",
	 OPTION_BIT(OPTION_GROUPS), FLAG_BIT(FLAG_COMPUTE_UNITS) | FLAG_BIT(FLAG_OUTPUT),
	 export_command, .operands = ONE_FILE},
	{NULL},
};

/* Settings first, then flags; getopt knows each by its letter, or else by its index above these. */
enum { KNOWN = OPTION_COUNT + FLAG_COUNT, LETTERS = 256 };

struct grammar {
	struct option options[KNOWN + 1];
	char letters[2 * KNOWN + 3];
};

static void build_grammar(struct grammar *grammar)
{
	*grammar = (struct grammar){.letters = "-:"};
	for (int i = 0; i < KNOWN; i++) {
		struct flag_spec spec = flag_spec_at(i);

		grammar->options[i] =
			(struct option){spec.name, spec.argument ? required_argument : no_argument,
					NULL, spec.letter ? spec.letter : LETTERS + i};
		if (spec.letter)
			TEXT_APPEND(grammar->letters, "%c%s", spec.letter,
				    spec.argument ? ":" : "");
	}
}

struct flag_spec flag_spec_at(int index)
{
	if (index >= OPTION_COUNT)
		return flag_specs[index - OPTION_COUNT];

	const struct option_spec *spec = &option_specs[index];

	return (struct flag_spec){spec->name, spec->letter, spec->argument, spec->help};
}

bool subcommand_takes(const struct subcommand *subcommand, int index)
{
	unsigned flags = subcommand->flags | FLAG_BIT(FLAG_HELP) | FLAG_BIT(FLAG_VERSION);

	return index < OPTION_COUNT ? subcommand->options & OPTION_BIT(index)
				    : flags & FLAG_BIT(index - OPTION_COUNT);
}

static bool take_word(struct invocation *call, char **words, struct error *error)
{
	const char *word = *words;
	char known[128] = "";

	if (call->subcommand->operands && !call->operands) {
		call->operands = words;
		return true;
	}
	if (call->subcommand != subcommands)
		return error_input(error, "'%s' is one word too many for: clgantt %s %s", word,
				   call->subcommand->name, call->subcommand->synopsis);
	if (strcmp(word, "help") == 0) {
		call->flags[FLAG_HELP] = "";
		return true;
	}
	for (const struct subcommand *subcommand = subcommands + 1; subcommand->name;
	     subcommand++) {
		text_list(known, sizeof(known), subcommand->name);
		if (strcmp(word, subcommand->name) == 0) {
			call->subcommand = subcommand;
			return true;
		}
	}
	return error_input(error, "unknown command '%s'; the commands are: %s", word, known);
}

static int find_option(const struct grammar *grammar, int code)
{
	int index = 0;

	while (index < KNOWN && grammar->options[index].val != code)
		index++;
	return index;
}

static bool take_option(struct invocation *call, const struct grammar *grammar, int code,
			const char *word, struct error *error)
{
	int index = find_option(grammar, code == ':' || code == '?' ? optopt : code);

	if (index == KNOWN)
		return error_input(error, "unknown or ambiguous flag '%s'; see clgantt --help",
				   optopt ? units_label("-%c", optopt).text : word);

	struct flag_spec spec = flag_spec_at(index);
	bool is_flag = word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));

	/* getopt would take the next flag for the value. */
	if (code == ':' || (is_flag && optarg == word))
		return error_input(error, "--%s needs a value: %s", spec.name, spec.help);
	if (code == '?')
		return error_input(error, "--%s takes no value", spec.name);
	if (index == OPTION_COUNT + FLAG_REQUIRE)
		text_list(call->required, sizeof(call->required), optarg);
	if (index >= OPTION_COUNT) {
		call->flags[index - OPTION_COUNT] = optarg ? optarg : "";
		return true;
	}
	return settings_parse(&call->chosen, (enum option_id)index, optarg ? optarg : "on",
			      error) ||
	       error_within(error, "--%s", spec.name);
}

static bool check_belonging(const struct invocation *call, struct error *error)
{
	for (int i = 0; i < KNOWN; i++) {
		bool given = i < OPTION_COUNT ? call->chosen.given & OPTION_BIT(i)
					      : call->flags[i - OPTION_COUNT] != NULL;
		char takers[128] = "";

		if (!given || subcommand_takes(call->subcommand, i))
			continue;
		for (const struct subcommand *other = subcommands; other->name; other++)
			if (subcommand_takes(other, i))
				text_list(takers, sizeof(takers),
					  *other->name ? other->name : other->help);
		return error_input(error, "--%s does not apply here; it is for: %s",
				   flag_spec_at(i).name, takers);
	}
	return true;
}

/* From a program's name on, the words are its own. */
static bool has_program(const struct invocation *call)
{
	return call->subcommand->operands == A_PROGRAM && call->operands;
}

bool invocation_parse(int count, char **words, struct invocation *call, struct error *error)
{
	struct grammar grammar;
	struct error later = {0};
	bool sound = true;
	int code = 0;

	build_grammar(&grammar);
	call->subcommand = subcommands;
	optind = 0;
	while (!has_program(call) &&
	       (code = getopt_long(count, words, grammar.letters, grammar.options, NULL)) != -1) {
		struct error *first = sound ? error : &later;

		sound &= code == 1 ? take_word(call, &words[optind - 1], first)
				   : take_option(call, &grammar, code, words[optind - 1], first);
	}
	while (sound && !has_program(call) && optind < count)
		sound = take_word(call, &words[optind++], error);
	if (sound && call->subcommand->operands && !call->operands && !call->flags[FLAG_HELP] &&
	    !call->flags[FLAG_VERSION])
		return error_input(error, "%s is missing: clgantt %s %s",
				   call->subcommand->operands == ONE_FILE ? "the file"
									  : "the program",
				   call->subcommand->name, call->subcommand->synopsis);
	return sound && check_belonging(call, error);
}

bool invocation_seconds(const struct invocation *call, enum flag_id id, int64_t *time_ns,
			struct error *error)
{
	const char *text = call->flags[id];
	char with_unit[64];

	if (!text)
		return true;
	TEXT_SET(with_unit, "%s%s", text, *text && !text[strspn(text, "0123456789.")] ? "s" : "");
	return units_parse_time(with_unit, MS, 1000000 * SECOND, time_ns, error) ||
	       error_within(error, "--%s", flag_specs[id].name);
}
