/* clgantt report: a trace file as text or JSON. */
#include "clgantt/cli/fail_on.h"
#include "clgantt/cli/subcommands.h"

bool report_command(struct invocation *call, struct error *error)
{
	struct look look;
	struct source *source = invocation_look(call, call->out, &look, error)
					? invocation_open_file(call, call->operands[0], error)
					: NULL;

	if (!source)
		return false;
	invocation_report(call, &source->analysis, &look.page);

	bool passed = fail_on_check(call, &source->analysis, error);

	source_free(source);
	return passed;
}
