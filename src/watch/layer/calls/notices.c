/* Reports the ways other than a completed event in which the host learns that work has ended. */
#include "clgantt/watch/layer/calls/calls.h"

static void report_notice(const char *how, struct event_list started, struct access *unused)
{
	if (!connection_memory())
		return;

	struct report report =
		queues_describe(NULL, COMMAND_NOTICE, name_table_literal(how), started);

	report.record.called_ns = report.record.returned_ns = report.record.seen_ns =
		clock_now_ns();
	report.record.access_count = unused != NULL;
	report.accesses = unused;
	connection_push(&report);
}

void notice_started(cl_event event, const char *how)
{
	report_notice(how, (struct event_list){1, &event}, NULL);
}

/* Unknown memory may have been any command's. */
void notice_unused(struct access memory, const char *how)
{
	memory.mode = ACCESS_READ;
	report_notice(how, (struct event_list){0},
		      memory.memory == MEMORY_KIND_COUNT ? NULL : &memory);
}
