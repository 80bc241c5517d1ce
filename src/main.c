/* Runs the subcommand, and turns an error into a message and an exit status. */
#include "clgantt/base/text.h"
#include "clgantt/cli/command_line.h"
#include "clgantt/cli/subcommands.h"
#include "clgantt/report/json_report.h"

static bool dispatch(struct invocation *call, struct error *error)
{
	if (call->flags[FLAG_HELP])
		help_print(call->subcommand, call->out);
	else if (call->flags[FLAG_VERSION])
		fputs("clgantt " CLGANTT_VERSION "\n", call->out);
	else if (call->flags[FLAG_COMPLETION])
		completion_print(call->out);
	else if (call->subcommand->uses_driver)
		return supervisor_run(call, error);
	else if (!call->subcommand->run(call, error))
		return false;
	return invocation_flush(call, error);
}

int main(int argc, char **argv)
{
	struct invocation call = {.utf8 = text_start(), .out = stdout};
	struct error error;

	if (command_line_parse(argc, argv, &call, &error) && outputs_check(&call, &error) &&
	    dispatch(&call, &error))
		return call.exit_status;
	fflush(stdout);
	error_print(&error, stderr);
	if (call.flags[FLAG_JSON] && !error.reported && call.subcommand->run != watch_command)
		report_json_print(report_json_error(&error), stdout);
	return (int)error.status;
}
