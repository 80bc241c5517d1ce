/*
 * Who owns the memory, and a kernel's arguments. These faults lie in what the host does between its
 * calls, which no record shows, so the layer finds them itself. Where a legal program could look
 * the same, it stays silent.
 */
#ifndef CLGANTT_WATCH_MISUSES_H
#define CLGANTT_WATCH_MISUSES_H

#include "clgantt/watch/layer/pending_events.h"

/* misuses.c */

/* Counts one more misuse of this kind from these stacks. `misuse.count` is ignored. */
void misuse_report(struct shared_misuse misuse);
/* The stack of a command that is being enqueued, which is captured now if it has none yet. */
uint16_t misuse_stack_of(struct pending_entry *entry);

/* address_set.c: a set of the host's addresses, which only grows. Its user locks it. */

struct address_range {
	uintptr_t start, end;
};

#define ALL_ADDRESSES ((struct address_range){0, UINTPTR_MAX})

static inline struct address_range address_range_at(const void *start, size_t bytes)
{
	return (struct address_range){
		(uintptr_t)start, (uintptr_t)start + MIN(bytes, UINTPTR_MAX - (uintptr_t)start)};
}

/* From the first to the last byte of an access to the host's memory. */
static inline struct address_range address_range_of(const struct access *access)
{
	return (struct address_range){access->start, access_end(access)};
}

struct address_set {
	void *tree;
};

/* False without memory. */
bool address_set_add(struct address_set *set, struct address_range range);
bool address_set_overlaps(const struct address_set *set, struct address_range range);

/* uploads.c: finds the host changing the source of a transfer that it has not waited for. */

/* Before and after each enqueue. */
void uploads_before_enqueue(const struct pending_entry *entry);
void uploads_after_enqueue(const struct pending_entry *entry, cl_int status);
/* After the enqueue of a transfer that reads the host's memory. */
void uploads_add(struct pending_entry *entry, struct access source);
/* Before the driver is given the right to write or free these addresses. */
void uploads_give_up(struct address_range range);
/* After the enqueue of a command that writes them. */
void uploads_note_write(const struct pending_entry *entry, struct address_range range);
/* A memory object lies in them, so that any command may write them from now on. */
void uploads_note_lent(struct address_range range);

/* Whether a command that is not known to be complete may write these addresses. */
bool uploads_may_be_written(struct address_range range);

/* Each must be called before the program hears the news. */

/* The queue's commands that were enqueued before this time have ended; for sure if `complete`. */
void uploads_learnt_of_queue(const struct queue *queue, int64_t until_ns, bool complete);
/* The event's command has started, has failed, or is `complete`. */
void uploads_learnt_of_event(cl_event event, bool complete);
/* The program is told something from which the end of any command might follow. */
void uploads_learnt_anything(void);

/* From now on, a kernel may tell the host through shared memory that it has started. */
void uploads_allow_signals(void);
/* From now on, a kernel may write any of the host's memory. */
void uploads_allow_all_writes(void);

/* mappings.c: the open mappings. `owner` is the memory object, or NULL for SVM. */

/* After a map of this memory. Returns what the command writes; it reads all of it. */
struct access mappings_open(struct pending_entry *entry, const void *owner, const void *mapped,
			    cl_map_flags flags, struct access memory);
/* After an unmap. Returns what that writes. */
struct access mappings_close(const void *owner, const void *mapped);
/* The host's addresses that an unmap may give back to the driver. */
struct address_range mappings_range(const void *owner, const void *mapped);
/* At the last release of a memory object, whose bytes another may then get. */
void mappings_disown(struct object *memory, bool unlisted);
/* Whether the address has ever been mapped, and so is taken to be pinned. */
bool mappings_is_pinned(const void *address);
/* After an enqueue: reports a command that uses bytes which an open mapping forbids. */
void mappings_check(struct pending_entry *entry);

/* kernel_sharing.c: finds threads that overwrite each other's kernel arguments. */

/* Before `setter` is replaced by the calling thread, with a new value. */
void kernel_sharing_replace(struct kernel_sharing *kernel, const struct argument_setter *setter,
			    cl_uint index, uint64_t value);
void kernel_sharing_judge(struct kernel_sharing *kernel, struct pending_entry *entry);

/* After an argument was set. `value` is a hash of what it now holds. */
static inline void kernel_sharing_set(struct kernel_sharing *kernel, struct argument_setter *setter,
				      cl_uint index, uint64_t value)
{
	uint16_t thread = connection_thread();

	if (kernel->victim == thread || (setter->thread && setter->thread != thread))
		kernel_sharing_replace(kernel, setter, index, value);
	*setter = (struct argument_setter){value, kernel->launches, thread};
}

static inline void kernel_sharing_launch(struct kernel_sharing *kernel, struct pending_entry *entry)
{
	uint64_t launcher = UINT64_C(1) << entry->report.record.thread % 64;

	atomic_store_explicit(&kernel->launches, kernel->launches + 1, memory_order_relaxed);
	if (!(kernel->launchers & launcher))
		kernel->launchers |= launcher;
	if (kernel->victim)
		kernel_sharing_judge(kernel, entry);
}

#endif
