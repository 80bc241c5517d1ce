/*
 * All that a source has yielded: the commands of each device, and notes for the user. Zeroed, it
 * is empty; once it has a device, it must stay where it is.
 */
#ifndef CLGANTT_TRACE_TRACE_H
#define CLGANTT_TRACE_TRACE_H

#include "clgantt/base/common.h"
#include "clgantt/trace/access.h"
#include "clgantt/trace/call_stack.h"
#include "clgantt/trace/device_trace.h"
#include "clgantt/trace/launch_shape.h"
#include "clgantt/trace/outcome.h"
#include "clgantt/trace/ownership.h"
#include "clgantt/trace/stall.h"
#include "clgantt/trace/sweep_log.h"

/* How another tool's file was read, for the report. A live run and a recording have FORMAT_NONE. */
enum file_format { FORMAT_NONE, FORMAT_TABLE, FORMAT_BARE_TABLE, FORMAT_LOG, FORMAT_CHROME };

struct file_reading {
	enum file_format format;
	unsigned units;       /* a bit for each unit of its times: 1 << 0 for ns, 1 << 3 for us */
	bool unit_assumed;    /* some time had no unit, in the file or by a flag */
	uint64_t passed_over; /* lines; in a Chrome trace, events with a duration */
};

enum { TRACE_DEVICES_MAX = 64, NOTES_MAX = 16, NOTE_SIZE = 320 };

struct trace {
	unsigned device_count;
	struct device_trace *devices[TRACE_DEVICES_MAX];
	struct command *commands; /* of a file; the devices' histories borrow them */
	uint32_t *wait_lists; /* of a file: at each command's `waits`, a count and then the ids */
	struct access_lists access_lists; /* of a file */
	struct sweep_log *sweep;          /* NULL unless its segments are those of a sweep */
	struct call_sites sites;
	struct call_stacks stacks;
	struct launch_shapes shapes;
	struct stall stall;
	struct ownership ownership;
	struct outcome outcome;
	bool incomplete; /* commands are missing, and it is not known how many */
	struct file_reading reading;
	struct listeners listeners;
	struct estimator estimator;
	unsigned note_count;
	char notes[NOTES_MAX][NOTE_SIZE];
	bool caveats[NOTES_MAX]; /* which notes a recording is to keep */
};

/* A device whose history holds the latest `capacity` commands. */
struct device_trace *trace_add_device(struct trace *trace, uint64_t capacity);
/* A device whose history reuses the array that holds the commands still to be added to it. */
struct device_trace *trace_add_loaded_device(struct trace *trace, struct command *commands,
					     uint64_t count, const struct names *names);

/* Of a file's command. A source that is still running keeps no lists. */
static inline struct id_list trace_wait_list(const struct trace *trace,
					     const struct command *command)
{
	return command->waits ? (struct id_list){trace->wait_lists[command->waits],
						 &trace->wait_lists[command->waits + 1]}
			      : NO_WAITS;
}

static inline struct access_list trace_accesses(const struct trace *trace,
						const struct command *command)
{
	return access_lists_find(&trace->access_lists, command->accesses);
}

/* The record with this id, on any device; NULL if it is not held. `device` may be NULL. */
const struct command *trace_find(const struct trace *trace, uint32_t id,
				 const struct device_trace **device);

/* The listener hears all that comes from now on, beginning with the segments that are open. */
void trace_listen(struct trace *trace, struct listener listener);
/* Removes the listener that has this context. */
void trace_unlisten(struct trace *trace, const void *context);

/* Something that the user should know about this run. A repeated note is added once. */
void trace_note(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);
/* A note about the commands themselves, which a recording keeps. */
void trace_caveat(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);

/* A caveat that says why an unknown number of commands is missing. */
void trace_missing(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);

/* Closes each device's segment. */
void trace_close(struct trace *trace);
void trace_free(struct trace *trace);

#endif
