#include "clgantt/cli/invocation.h"

#include "clgantt/base/units.h"
#include "clgantt/report/canvas.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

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
	[FLAG_JSON] = {"json", 0, NULL, "print one JSON value in place of text"},
	[FLAG_MANUAL] = {"manual", 0, NULL, "advance only by key"},
	[FLAG_HELP] = {"help", 'h', NULL, "show this help"},
	[FLAG_VERSION] = {"version", 'V', NULL, "show the version"},
};

const struct subcommand subcommands[] = {
	{"", "[SETTINGS]", "the live monitor", ALL_OPTIONS, 0, live_command, true, true},
	{"demo", "[-d DEVICE] [--manual]", "a guided tour of the queue modes",
	 OPTION_BIT(OPTION_DEVICE) | LOOK, FLAG_BIT(FLAG_MANUAL), demo_command, true, true},
	{"devices", "[--json]", "list the OpenCL devices", 0, FLAG_BIT(FLAG_JSON), devices_command,
	 true, false},
	{"run", "[SETTINGS] [--seconds S | --launches N] [--json]",
	 "run without a screen, and report", ALL_OPTIONS,
	 FLAG_BIT(FLAG_SECONDS) | FLAG_BIT(FLAG_LAUNCHES) | FLAG_BIT(FLAG_TIMEOUT) |
		 FLAG_BIT(FLAG_JSON),
	 run_command, true, false},
	{"check", "[-d DEVICE | --all] [--json] [--require ID] [--baseline FILE]",
	 "what this device and driver really do, in seconds", OPTION_BIT(OPTION_DEVICE) | LOOK,
	 FLAG_BIT(FLAG_ALL) | FLAG_BIT(FLAG_REQUIRE) | FLAG_BIT(FLAG_BASELINE) |
		 FLAG_BIT(FLAG_TIMEOUT) | FLAG_BIT(FLAG_JSON),
	 check_command},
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

static bool take_word(struct invocation *call, const char *word, struct error *error)
{
	char known[128] = "";

	if (call->subcommand != subcommands)
		return error_input(error, "'%s' takes no argument such as '%s'",
				   call->subcommand->name, word);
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

	if (code == ':')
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

bool invocation_parse(int count, char **words, struct invocation *call, struct error *error)
{
	struct grammar grammar;
	struct error later;
	bool sound = true;
	int code = 0;

	build_grammar(&grammar);
	call->subcommand = subcommands;
	optind = 0;
	while ((code = getopt_long(count, words, grammar.letters, grammar.options, NULL)) != -1) {
		struct error *first = sound ? error : &later;

		sound &= code == 1 ? take_word(call, optarg, first)
				   : take_option(call, &grammar, code, words[optind - 1], first);
	}
	while (sound && optind < count)
		sound = take_word(call, words[optind++], error);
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

bool invocation_settings(const struct invocation *call, struct settings *settings,
			 struct error *error)
{
	settings_defaults(settings);
	if (!settings_load_user(settings, error))
		return false;
	settings_overlay(settings, &call->chosen);
	return true;
}

bool invocation_flush(const struct invocation *call, struct error *error)
{
	if (fflush(call->out) == 0 && !ferror(call->out))
		return true;
	return error_reported(error, "cannot write the output: %s", strerror(errno));
}

bool invocation_page(const struct invocation *call, const struct settings *settings,
		     struct theme *theme, struct page *page, struct error *error)
{

	const char *terminal = getenv("TERM");
	struct winsize size = {0};
	bool colour = ioctl(fileno(call->out), TIOCGWINSZ, &size) == 0 && look_has_colour() &&
		      terminal && (strstr(terminal, "256color") || getenv("COLORTERM"));

	*page = (struct page){call->out, size.ws_col ? CLAMP(size.ws_col - 1, 60, 140) : 100,
			      settings->ascii || !call->utf8, colour ? theme : NULL};
	return theme_load(settings->theme, theme, error);
}
