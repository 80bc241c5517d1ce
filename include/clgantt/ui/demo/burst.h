/* A burst: a few kernels that were enqueued together on an idle device, in a history of its own. */
#ifndef CLGANTT_UI_BURST_H
#define CLGANTT_UI_BURST_H

#include "clgantt/trace/history.h"

/* Finds the current segment's quickest burst of `size` kernels. Returns how many there are. */
unsigned burst_find_quickest(const struct history *history, unsigned size,
			     struct index_range *quickest);

/* Kernels are numbered from 1, in the order of their enqueueing. */
static inline const struct command *burst_kernel(const struct history *burst, unsigned number)
{
	return history_at(burst, number - 1);
}

/* From the first enqueue to the last end. */
struct span burst_span(const struct history *burst);
/* From the first enqueue to the end of one kernel. */
int64_t burst_finish_ns(const struct history *burst, unsigned number);
/* What its kernels would take one by one. */
int64_t burst_serial_ns(const struct history *burst);

/* The place, from 1, in which a kernel finished; and the kernel that finished in a place. */
unsigned burst_place(const struct history *burst, unsigned number);
unsigned burst_finisher(const struct history *burst, unsigned place);

/* Writes kernels as "2, 3 and 4". `numbers` has the bit of each. */
void burst_list(unsigned numbers, char *text, size_t size);

/*
 * The last two forms are for drawing, in queues' lanes or a row for each kernel. There a kernel
 * starts when the witness says so, since an audience would take a driver's early START for running.
 */
enum excerpt_form { EXCERPT_EXACT, EXCERPT_IN_LANES, EXCERPT_IN_ROWS };

/* Copies some commands of the current segment, numbered from 1. Free the copy with history_free. */
void excerpt_make(struct history *excerpt, const struct history *history,
		  struct index_range commands, enum excerpt_form form);

/* From the first to the last command of the current segment that runs within a window. */
struct index_range excerpt_find(const struct history *history, struct span window);

#endif
