/* How a watched program's commands are scheduled. */
#ifndef CLGANTT_TRACE_PROGRAM_MODE_H
#define CLGANTT_TRACE_PROGRAM_MODE_H

#include "clgantt/trace/command.h"

enum program_mode { PROGRAM_AS_WRITTEN, PROGRAM_IN_ORDER, PROGRAM_MULTI_QUEUE, PROGRAM_MODE_COUNT };

/* The most queues over which one of the program's can be spread. */
enum { STREAMS_MAX = 32 };

extern const char *const program_mode_names[PROGRAM_MODE_COUNT];

/* The mode that held when this work was enqueued. */
enum program_mode program_mode_of(const struct command *work);

#endif
