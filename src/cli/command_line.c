/* Parses the words of the command line against the tables of flags and subcommands. */
#include "clgantt/cli/command_line.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/cli/fail_on.h"
#include "clgantt/cli/subcommands.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

/* Settings come first, then flags. getopt returns an option's letter, or LETTERS plus its index. */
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

static bool take_word(struct invocation *call, char **words, struct error *error)
{
	const char *word = *words;
	char known[128] = "";

	if (call->subcommand->operands && !call->operands) {
		call->operands = words;
		return true;
	}
	if (call->subcommand->operands == TWO_FILES && !call->second_file) {
		call->second_file = word;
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
	if (index == OPTION_COUNT + FLAG_FAIL_ON && !fail_on_parse(optarg, call, error))
		return false;
	if (index >= OPTION_COUNT) {
		call->flags[index - OPTION_COUNT] = optarg ? optarg : "";
		return true;
	}
	return sweep_parse(&call->sweep, &call->chosen, (enum option_id)index,
			   optarg ? optarg : "on", error) ||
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

static bool check_sweep(const struct invocation *call, struct error *error)
{
	unsigned swept = sweep_options(&call->sweep);

	if (swept && call->subcommand->run != run_command)
		return error_input(error,
				   "--%s takes one value here; lists and ranges are for: run",
				   option_specs[__builtin_ctz(swept)].name);
	return sweep_check_size(&call->sweep, error);
}

/* From a program's name on, the words are its own. */
static bool has_program(const struct invocation *call)
{
	return call->subcommand->operands == A_PROGRAM && call->operands;
}

/* In words; NULL if none is missing. */
static const char *missing_operand(const struct invocation *call)
{
	static const char *const firsts[] = {[ONE_FILE] = "the file",
					     [TWO_FILES] = "each of the files",
					     [A_PROGRAM] = "the program"};

	if (!call->operands)
		return firsts[call->subcommand->operands];
	return call->subcommand->operands == TWO_FILES && !call->second_file ? "the second file"
									     : NULL;
}

bool command_line_parse(int count, char **words, struct invocation *call, struct error *error)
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
	if (sound && missing_operand(call) && !call->flags[FLAG_HELP] && !call->flags[FLAG_VERSION])
		return error_input(error, "%s is missing: clgantt %s %s", missing_operand(call),
				   call->subcommand->name, call->subcommand->synopsis);
	return sound && check_belonging(call, error) && check_sweep(call, error);
}
