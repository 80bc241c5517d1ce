/* Prints the completion script. */
#include "clgantt/base/embedded.h"
#include "clgantt/base/units.h"
#include "clgantt/check/probe.h"
#include "clgantt/cli/command_line.h"
#include "clgantt/cli/subcommands.h"

#include <string.h>

static void print_words(FILE *stream, const char *const *words)
{
	for (; words && *words; words++)
		fprintf(stream, " %s", *words);
}

/* Only the built-in ones: the script is the same for every user. */
static void print_built_in(FILE *stream, const char *folder)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		const char *name = basename(file->path);

		if (strncmp(file->path, folder, strlen(folder)) == 0)
			fprintf(stream, " %.*s", (int)strcspn(name, "."), name);
	}
}

static void print_values(FILE *stream, int index)
{
	if (index == OPTION_DEVICE)
		fputs(" auto gpu cpu", stream);
	if (index == OPTION_MIX || index == OPTION_THEME)
		print_built_in(stream, index == OPTION_MIX ? "kernels/mixes/" : "themes/");
	if (index < OPTION_COUNT)
		print_words(stream, option_specs[index].type == TYPE_SWITCH
					    ? switch_names
					    : option_specs[index].words);
	for (enum probe_id id = 0; index == OPTION_COUNT + FLAG_REQUIRE && id < PROBE_COUNT; id++)
		if (probes[id].yes_or_no)
			fprintf(stream, " %s", probes[id].id);
	for (unsigned id = 0; index == OPTION_COUNT + FLAG_FAIL_ON && finding_kind_at(id); id++)
		fprintf(stream, " %s", finding_kind_at(id)->id);
}

static void print_value_cases(FILE *stream)
{
	for (int index = 0; index < OPTION_COUNT + FLAG_COUNT; index++) {
		struct flag_spec spec = flag_spec_at(index);

		if (!spec.argument)
			continue;
		fprintf(stream, "\t--%s%s) words='", spec.name,
			spec.letter ? units_label(" | -%c", spec.letter).text : "");
		print_values(stream, index);
		fputs("' ;;\n", stream);
	}
}

/* The bare command comes last, since its pattern fits all. */
static void print_command_case(FILE *stream, const struct subcommand *subcommand)
{
	fprintf(stream, "\t\t%s) words='", *subcommand->name ? subcommand->name : "*");
	for (const struct subcommand *each = subcommands + 1;
	     subcommand == subcommands && each->name; each++)
		fprintf(stream, " %s", each->name);
	for (int index = 0; index < OPTION_COUNT + FLAG_COUNT; index++)
		if (subcommand_takes(subcommand, index))
			fprintf(stream, " --%s", flag_spec_at(index).name);
	fprintf(stream, "'%s ;;\n", subcommand->operands ? "; [[ $2 == -* ]] || return 0" : "");
}

void completion_print(FILE *stream)
{
	fputs("# shellcheck shell=bash\n"
	      "# Where there is no word to offer, bash offers file names.\n"
	      "_clgantt() {\n"
	      "\tlocal words\n"
	      "\tCOMPREPLY=()\n"
	      "\tif [[ $3 == -- ]]; then\n"
	      "\t\tmapfile -t COMPREPLY < <(compgen -c -- \"$2\")\n"
	      "\tfi\n"
	      "\t[[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || return 0\n"
	      "\tcase $3 in\n",
	      stream);
	print_value_cases(stream);
	fputs("\t*) case ${COMP_WORDS[COMP_CWORD > 1]} in\n", stream);
	for (const struct subcommand *each = subcommands + 1; each->name; each++)
		print_command_case(stream, each);
	print_command_case(stream, subcommands);
	fputs("\t\tesac ;;\n"
	      "\tesac\n"
	      "\t# In a list, the word after the last comma is completed.\n"
	      "\tlocal last=${2##*,}\n"
	      "\tmapfile -t COMPREPLY < <(compgen -P \"${2%\"$last\"}\" -W \"$words\" -- "
	      "\"$last\")\n"
	      "}\n"
	      "complete -o default -F _clgantt clgantt\n",
	      stream);
}
