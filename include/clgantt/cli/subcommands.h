/* The one table of subcommands. Each has a file in src/cli; the monitor and the demo share one. */
#ifndef CLGANTT_CLI_SUBCOMMANDS_H
#define CLGANTT_CLI_SUBCOMMANDS_H

#include "clgantt/cli/invocation.h"

/* The first is the bare command; the last one's name is NULL. */
extern const struct subcommand subcommands[];

/* `index` is as for flag_spec_at. */
bool subcommand_takes(const struct subcommand *subcommand, int index);
/* What a setting means to this subcommand, if that is not the usual; else NULL. */
const char *subcommand_own_help(const struct subcommand *subcommand, int index);

bool live_command(struct invocation *call, struct error *error);
bool demo_command(struct invocation *call, struct error *error);
bool view_command(struct invocation *call, struct error *error);
bool report_command(struct invocation *call, struct error *error);
bool diff_command(struct invocation *call, struct error *error);
bool export_command(struct invocation *call, struct error *error);
bool watch_command(struct invocation *call, struct error *error);
bool try_command(struct invocation *call, struct error *error);
bool check_command(struct invocation *call, struct error *error);
bool devices_command(struct invocation *call, struct error *error);
bool findings_command(struct invocation *call, struct error *error);
bool run_command(struct invocation *call, struct error *error);

/*
 * Runs a subcommand that calls a driver in a child process. Whatever the driver does there, be it
 * to print, crash, exit or hang, the terminal is restored and the user gets a message.
 *
 * The child's `out` is the real standard output. What the driver prints goes to standard error, or
 * under a screen is kept for the message. If a signal ends the child, it ends this process too.
 */
bool supervisor_run(struct invocation *call, struct error *error);

#endif
