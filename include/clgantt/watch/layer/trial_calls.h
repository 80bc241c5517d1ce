/* What the layer does for `try`. Under `watch`, all of this only passes calls on. */
#ifndef CLGANTT_WATCH_TRIAL_CALLS_H
#define CLGANTT_WATCH_TRIAL_CALLS_H

#include "clgantt/watch/layer/pending_events.h"
#include "clgantt/watch/trial_memory.h"

/* trial_state.c */

/* NULL unless the process is part of a run of `try`. */
struct trial_memory *trial_memory(void);
/* NULL unless reads get checksums. */
struct trial_memory *trial_checked(void);
/* A timed run has no stacks and no profiling, and only the events that its schedule needs. */
bool trial_is_timed(void);

/* trial_clock.c */

/* At the start of each enqueue and each call on the host. `queue` may be NULL. */
void trial_begin_call(const struct queue *queue, struct report *report);
/* The host has learnt that these events are complete, and all of this queue unless it is NULL. */
void trial_end_wait(const struct queue *queue, struct event_list waits);
/* A command on this queue has blocked until it was complete. */
void trial_end_blocking(const struct queue *queue);
/* Before enqueue_end. `event` is what the driver was given. */
void trial_end_enqueue(const struct pending_entry *entry, cl_int status, const cl_event *event);

/* trial_calls.c */

/* Wrappers that go round the watch_ functions of the same names. The other entries are NULL. */
extern const cl_icd_dispatch trial_calls;

/* checksums.c: checksums of the data that the program reads back, taken before it can change it. */

struct read_back {
	uint16_t call;
	struct access source; /* on the device */
	struct access host;   /* its start is an address */
	cl_event event;       /* NULL if the call has blocked */
};

void checksums_add(struct trial_memory *trial, const struct read_back *read);
/* Adds a command if it is a read. `event` may be NULL. */
void checksums_note_transfer(const struct pending_entry *entry, cl_event event);
/* Takes the checksums of the reads that are complete, before the program can free their memory. */
void checksums_take(void);
/* Gives up on the reads into this memory, which is about to be unmapped or overwritten. */
void checksums_forget(struct access host);

#endif
