/* The modes' names, and which of them a command's flags show. */
#include "clgantt/trace/program_mode.h"

const char *const program_mode_names[PROGRAM_MODE_COUNT] = {"as-written", "in-order",
							    "multi-queue"};

enum program_mode program_mode_of(const struct command *work)
{
	if (work->flags & (COMMAND_SPREAD | COMMAND_NOT_SPREAD))
		return PROGRAM_MULTI_QUEUE;
	return work->flags & COMMAND_ONE_AT_A_TIME ? PROGRAM_IN_ORDER : PROGRAM_AS_WRITTEN;
}
