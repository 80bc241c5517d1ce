/* What the wrappers of OpenCL calls share. */
#ifndef CLGANTT_WATCH_WRAPPERS_H
#define CLGANTT_WATCH_WRAPPERS_H

#include "clgantt/watch/layer/pending_events.h"

/* events.c: what the host does with events, other than to wait for them. */

/* Notes in a report that it is about to wait for the events of its list. */
void events_awaited(struct report *report);
/* Says that a blocking call has flushed these events' queues, or that it has seen them complete. */
void events_flushed(struct event_list waits, int64_t called_ns);
void events_known(struct event_list waits);
/* Says that the host has been told an event's status. */
void events_note_status(cl_event event, cl_int state, const char *call);

/* host_calls.c: calls that are reported from their start to their return. */

struct host_call {
	struct report report;
	struct open_call *place;
	bool reported;
	int64_t probe_ns;
};

struct host_call host_call_begin(const struct queue *queue, enum command_kind kind,
				 const char *name, struct event_list waits);
struct host_call host_call_begin_setup(const char *name);
void host_call_end(struct host_call *call);

/* enqueue.c: what every wrapper of an enqueue does. */

/* NULL if the command is not to be reported. `name` is 0 for that of the call, less "clEnqueue". */
struct pending_entry *enqueue_begin(cl_command_queue handle, enum command_kind kind,
				    const char *call, uint16_t name, bool blocking,
				    struct event_list waits);

/* The event to ask the driver for: the program's if it wants one, else the layer's own, or NULL. */
cl_event *enqueue_event(struct pending_entry *entry, cl_event *wanted);
/* Passes the status on. */
cl_int enqueue_end(struct pending_entry *entry, cl_int status, const cl_event *wanted);

/* transfers.c */

/* What a transfer moves. `host` is its end in the host's memory, if it has one. */
struct transfer {
	enum direction direction;
	size_t bytes;
	const void *host;
};

void transfer_describe(struct pending_entry *entry, struct transfer transfer, struct access from,
		       struct access to);
/* Notes a map of this memory, and returns what the command writes; it reads all of it. */
struct access transfer_map(const void *owner, const void *mapped, cl_map_flags flags,
			   struct access memory);
/* What the unmap writes. */
struct access transfer_unmap(const void *owner, const void *mapped);
/* A copy between two pointers, either of which may be to memory that the driver gave out. */
struct transfer transfer_between(const void *to, const void *from, size_t bytes);

#endif
