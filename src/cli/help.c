/* Prints --help. */
#include "clgantt/cli/subcommands.h"

#include "clgantt/base/text.h"
#include "clgantt/cli/command_line.h"

enum { HELP_COLUMN = 26, HELP_WIDTH = 79 };

static void print_entry(FILE *stream, const char *term, const char *text)
{
	if (text_width(term) > HELP_COLUMN - 4) {
		fprintf(stream, "  %s\n", term);
		term = "";
	}
	for (; *text; term = "") {
		const char *line = text;
		size_t length = text_wrap(line, HELP_WIDTH - HELP_COLUMN, &text);

		fprintf(stream, "  %-*s%.*s\n", HELP_COLUMN - 2, term, (int)length, line);
	}
}

static void print_flag(FILE *stream, const struct subcommand *subcommand, int index)
{
	const char *own_help = subcommand_own_help(subcommand, index);
	struct flag_spec spec = flag_spec_at(index);
	char term[64] = "    ";
	char text[512];

	if (spec.letter)
		TEXT_SET(term, "-%c, ", spec.letter);
	TEXT_APPEND(term, "--%s%s%s", spec.name, spec.argument ? " " : "",
		    spec.argument ? spec.argument : "");
	TEXT_SET(text, "%s", spec.help);
	if (index < OPTION_COUNT && spec.argument)
		TEXT_APPEND(text, " (default %s)", option_specs[index].preset);
	print_entry(stream, term, own_help ? own_help : text);
}

static void print_names(FILE *stream, const char *term, enum config_kind kind)
{
	struct name_list list;
	char names[2048] = "";
	char clean[sizeof(names)];

	config_file_list(kind, &list);
	for (unsigned i = 0; i < list.count; i++)
		text_list(names, sizeof(names), list.names[i]);
	text_clean(clean, sizeof(clean), names);
	print_entry(stream, term, clean);
}

void help_print(const struct subcommand *subcommand, FILE *stream)
{
	bool bare = subcommand == subcommands;
	char term[128];

	fputs(bare ? "Do my OpenCL kernels overlap, and if not, why not?\n\nUsage:\n" : "Usage:\n",
	      stream);
	for (const struct subcommand *each = subcommands; each->name; each++) {
		TEXT_SET(term, "clgantt %s%s%s", each->name, *each->name ? " " : "",
			 each->synopsis);
		if (bare || each == subcommand)
			print_entry(stream, term, each->help);
	}
	fputs("\nOptions:\n", stream);
	for (int index = 0; index < OPTION_COUNT + FLAG_COUNT; index++)
		if (subcommand_takes(subcommand, index))
			print_flag(stream, subcommand, index);
	if (subcommand->options & OPTION_BIT(OPTION_MIX)) {
		fputs("\nNames:\n", stream);
		print_names(stream, "mixes", CONFIG_MIX);
		print_names(stream, "themes", CONFIG_THEME);
	}
	if (subcommand->run == run_command) {
		fputs("\nSweeps:\n", stream);
		print_entry(stream, "A,B,C", "any setting takes a list; every combination runs");
		print_entry(stream, "A..B", "a range, which doubles from A to B");
		fputs("  clgantt run -m in-order,multi-queue -g 1..4096\n", stream);
	}
	if (bare)
		fputs("\nclgantt COMMAND --help lists a command's own options. On the screen, ? "
		      "lists the keys.\n",
		      stream);
}
