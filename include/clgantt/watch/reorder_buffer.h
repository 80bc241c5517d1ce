/*
 * Commands finish in any order. This holds each record until all that were called before it have
 * come, and gives them back in the order of their calls. Zeroed, it is empty.
 */
#ifndef CLGANTT_WATCH_REORDER_BUFFER_H
#define CLGANTT_WATCH_REORDER_BUFFER_H

#include "clgantt/base/heap.h"
#include "clgantt/watch/arrival.h"

enum { ARRIVALS_HELD_MAX = 2 * SHARED_SLOTS };

struct reorder_buffer {
	struct heap order;          /* the value is the address of a held arrival */
	struct arrival_page *page;  /* that is being filled */
	struct held_arrival *taken; /* the last one taken, whose page is kept until the next */
};

/* Copies the arrival and its lists. */
void reorder_buffer_add(struct reorder_buffer *buffer, const struct arrival *arrival);
/*
 * Takes the earliest, if it was enqueued by `until_ns` or the buffer holds too many; else returns
 * NULL. It lasts until the next is taken.
 */
const struct arrival *reorder_buffer_take(struct reorder_buffer *buffer, int64_t until_ns);
void reorder_buffer_free(struct reorder_buffer *buffer);

#endif
