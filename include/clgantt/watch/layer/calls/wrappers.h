/* What the wrappers of OpenCL calls share. */
#ifndef CLGANTT_WATCH_WRAPPERS_H
#define CLGANTT_WATCH_WRAPPERS_H

#include "clgantt/watch/layer/ownership/misuses.h"

/* events.c: what the host does with events, other than to wait for them. */

/*
 * Call this before a command or a wait is given to the driver. It reports the unset user events of
 * its wait list, and marks it if it waits for an unknown event or may be held by a user event.
 */
void events_awaited(struct report *report);
/* Says that a blocking call has flushed these events' queues, or that it has seen them complete. */
void events_flushed(struct event_list waits, int64_t called_ns);
void events_known(struct event_list waits);
/* Says that the host has been told an event's status. */
void events_note_status(cl_event event, cl_int state, const char *call);

/* command_buffers.c: the latest command buffers, and the memory of the kernels in them. */

void command_buffer_created(const void *handle, cl_command_queue queue);
void command_buffer_add_launch(const void *handle, cl_kernel kernel);
/* The queue that it was made for; NULL if it is not known. */
cl_command_queue command_buffer_queue(const void *handle);
void command_buffer_describe(struct pending_entry *entry, const void *handle);

/* notices.c: the ways other than a completed event in which the host learns that work has ended. */

/* That a command has started, so that all that it waited for has ended. */
void notice_started(cl_event event, const char *how);
/* That the commands which used this memory have ended. */
void notice_unused(struct access memory, const char *how);

/* host_calls.c: calls that are reported from their start to their return. */

struct host_call {
	struct report report;
	struct open_call *place;
	bool reported;
};

struct host_call host_call_begin(const struct queue *queue, enum command_kind kind,
				 const char *name, struct event_list waits);
struct host_call host_call_begin_setup(const char *name);
void host_call_end(struct host_call *call);

/* enqueue.c: what every wrapper of an enqueue does, in this order. */

/* What a transfer moves. `host` is its end in the host's memory, if it has one. */
struct transfer {
	enum direction direction;
	size_t bytes;
	const void *host;
	struct address_range changed; /* all of the host's memory that it might write or free */
};

#define NO_TRANSFER ((struct transfer){0})

/* NULL if the command is not to be reported. `name` is 0 for that of the call, less "clEnqueue". */
struct pending_entry *enqueue_begin(cl_command_queue handle, enum command_kind kind,
				    const char *call, uint16_t name, bool blocking,
				    struct event_list waits);
/* Notes its size. Returns whether it must be described before the driver's call, to be spread. */
bool enqueue_begin_transfer(struct pending_entry *entry, struct transfer transfer);
/* Changes the queue and the wait list as `-m` or `--verify` asks. `entry` may be NULL. */
void enqueue_schedule(struct pending_entry *entry, cl_command_queue *handle, cl_uint *count,
		      const cl_event **waits, const cl_event *wanted);
/* The event to ask the driver for: the program's if it wants one, else the layer's own, or NULL. */
cl_event *enqueue_event(struct pending_entry *entry, cl_event *wanted);
/* After the driver's call, which gave this status. Returns the status. */
cl_int enqueue_end(struct pending_entry *entry, cl_int status, cl_event *wanted);

/* transfers.c */

/* Adds its direction, size and accesses to the entry. */
void transfer_describe(struct pending_entry *entry, struct transfer transfer, struct access from,
		       struct access to);
/* A copy between two pointers, either of which may be to memory that the driver gave out. */
struct transfer transfer_between(const void *to, const void *from, size_t bytes);

/* fingerprints.c */

/* After the enqueue of a transfer: hashes the host's bytes, if it is large and they are final. */
void fingerprints_take(struct pending_entry *entry);

/* allocations.c. Each notes the allocation in the record of its call. */

/* After an allocation of SVM or USM. For USM, `flags` are those of the SVM that is most like it. */
void allocation_made(const void *memory, size_t bytes, enum object_kind kind,
		     cl_svm_mem_flags flags, struct shared_record *record);
/* Before the driver is asked to free one. */
void allocation_ends(const void *memory, struct shared_record *record);
/* For a command that frees several. Returns 0, as the flags of a row of EXTENSION_WORK. */
uint16_t allocation_ends_later(cl_uint count, void *const *memories);

#endif
