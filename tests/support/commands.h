/* Commands for small cases with exact answers. */
#ifndef TESTS_SUPPORT_COMMANDS_H
#define TESTS_SUPPORT_COMMANDS_H

#include "clgantt/analysis/session.h"

/* Enqueued at time 0. */
static inline struct command kernel(uint16_t queue, int64_t start_ns, int64_t end_ns)
{
	struct command command = command_blank();

	command.queue = queue;
	command.queued_ns = 0;
	command.start_ns = start_ns;
	command.end_ns = end_ns;
	return command;
}

/* One stretch that holds them, and is still open. */
static inline struct session *session_of(const struct command *commands, size_t count)
{
	struct session *session = session_new(1024, false);

	session_open(session, &(struct segment){.number = 1});
	for (size_t i = 0; i < count; i++)
		session_add(session, &commands[i]);
	return session;
}

#endif
