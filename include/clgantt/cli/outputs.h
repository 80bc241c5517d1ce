/* Keeps a subcommand's outputs from overwriting its inputs, one another, or unrelated files. */
#ifndef CLGANTT_CLI_OUTPUTS_H
#define CLGANTT_CLI_OUTPUTS_H

#include "clgantt/cli/invocation.h"

/*
 * Fails if an output is another of the run's files, by whatever name or link, or if it may not
 * replace the file that has its name. Changes nothing.
 */
bool outputs_check(const struct invocation *call, struct error *error);
/* A report replaces only a report, and an export only an export. Either replaces an empty file. */
bool outputs_may_replace(const struct invocation *call, enum flag_id id, struct error *error);

#endif
