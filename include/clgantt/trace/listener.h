/* Hears segments, commands and health as a reader takes them in. */
#ifndef CLGANTT_TRACE_LISTENER_H
#define CLGANTT_TRACE_LISTENER_H

#include "clgantt/trace/command.h"
#include "clgantt/trace/segment.h"

struct listener {
	void *context;
	void (*segment)(void *context, const struct segment *segment);
	/* The name lasts as long as the session does. */
	void (*command)(void *context, const struct command *command, const char *name);
	void (*health)(void *context, const struct health *health);
};

#endif
