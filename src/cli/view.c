/* clgantt view: a trace file on the screen. */
#include "clgantt/cli/subcommands.h"

#include <string.h>

bool view_command(struct invocation *call, struct error *error)
{
	if (strcmp(call->operands[0], "-") == 0)
		return error_input(error, "view takes its keys from standard input; save the trace "
					  "to a file, or use: clgantt report -");

	struct source *source = invocation_open_file(call, call->operands[0], error);
	bool done = source && invocation_show(call, source, false, error);

	source_free(source);
	return done;
}
