/*
 * Runs a subcommand that calls a driver in a child process. Whatever the driver does there, be it
 * to print, crash, exit or hang, the terminal is restored and the user gets a message.
 */
#ifndef CLGANTT_CLI_SUPERVISOR_H
#define CLGANTT_CLI_SUPERVISOR_H

#include "clgantt/cli/invocation.h"

/*
 * The child's `out` is the real standard output. What the driver prints goes to standard error, or
 * under a screen is kept for the message. If a signal ends the child, it ends this process too.
 */
bool supervisor_run(struct invocation *call, struct error *error);

#endif
