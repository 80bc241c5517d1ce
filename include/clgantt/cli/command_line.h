/* Reads the command line, and describes it from the same tables of flags and subcommands. */
#ifndef CLGANTT_CLI_COMMAND_LINE_H
#define CLGANTT_CLI_COMMAND_LINE_H

#include "clgantt/cli/invocation.h"

#include <stdio.h>

/* Even after an error, `--json` is noted if it was given. */
bool command_line_parse(int count, char **words, struct invocation *call, struct error *error);

/* The text of --help, made from the tables. */
void help_print(const struct subcommand *subcommand, FILE *stream);

/* The script that completes commands in bash, made from the tables. */
void completion_print(FILE *stream);

#endif
