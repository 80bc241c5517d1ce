/* Calls, builds and commands that fail, and why. */
#ifndef CLGANTT_WATCH_FAILURES_H
#define CLGANTT_WATCH_FAILURES_H

#include "clgantt/watch/layer/pending_events.h"

/* failures.c: the shared table of failures, and the kernels that may have faulted. */

/* A call that has just returned an error. */
struct failed_call {
	const char *name;
	cl_int error;
	uintptr_t first_argument;
	uint16_t kernel;   /* the number of its name; 0 if it concerns none */
	bool is_explained; /* by its own arguments, so that no earlier kernel is to blame */
	bool is_never_probe;
	/* Writes the detail. It is called only for the first such failure from a place. May be
	 * NULL. */
	void (*describe)(const void *subject, char *detail);
	const void *subject;
};

/* Returns its entry; NULL if it only asked for a feature, or there is no room. */
struct shared_failure *failures_add_call(const struct failed_call *call);
/* During a collection, while the command is still among the flights. */
void failures_add_command(const struct pending_entry *entry, cl_int error);
/* Says that the program is about to set a user event to an error. */
void failures_note_cancel(void);
/* Of a command that the driver calls complete, once its times have been read. */
bool failures_was_cancelled(const struct shared_record *record);
void failures_note_launch(const struct shared_record *record);
/* Says that a blocking call which began at this time has returned no error. */
void failures_note_good_wait(int64_t called_ns);

/* failure_details.c: for calls whose arguments say more. Each adds the failure. */

void launch_failed(struct failed_call call, cl_command_queue queue, cl_kernel kernel,
		   struct launch_sizes sizes);
void argument_failed(struct failed_call call, cl_kernel kernel, cl_uint index, size_t size);
void kernel_failed(struct failed_call call, cl_program program, const char *name);
void buffer_failed(struct failed_call call, cl_context context, size_t size);
/* For an allocator that has no status, and has returned NULL. */
void svm_failed(const char *name, cl_context context, size_t size);
/* `program` may be NULL. */
void build_failed(struct failed_call call, cl_program program, const char *options);

/* Where the same thing is tried in another way at once, and works, its failures were probes. */
void launch_succeeded(cl_kernel kernel, struct launch_sizes sizes);
void build_succeeded(cl_program program);

#endif
