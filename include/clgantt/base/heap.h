/* Values by time, earliest first. Zeroed, a heap is empty. */
#ifndef CLGANTT_BASE_HEAP_H
#define CLGANTT_BASE_HEAP_H

#include "clgantt/base/common.h"

struct timed {
	int64_t time_ns, value;
};

struct heap {
	struct timed *items; /* the earliest is first */
	size_t count;
	struct timed *block; /* that holds them */
	size_t capacity;
	bool unsorted;
};

/* What heap_push and heap_pop do when the items are not simply in order. */
void heap_insert(struct heap *heap, struct timed item);
void heap_sift_down(struct heap *heap);

static inline void heap_push(struct heap *heap, int64_t time_ns, int64_t value)
{
	if (heap->capacity && heap->items + heap->count < heap->block + heap->capacity &&
	    !heap->unsorted && (!heap->count || heap->items[heap->count - 1].time_ns < time_ns))
		heap->items[heap->count++] = (struct timed){time_ns, value};
	else
		heap_insert(heap, (struct timed){time_ns, value});
}

/* It must not be empty. */
static inline struct timed heap_pop(struct heap *heap)
{
	struct timed earliest = heap->items[0];

	heap->count--;
	if (heap->unsorted)
		heap_sift_down(heap);
	else
		heap->items++;
	return earliest;
}

/* Takes the earliest item, if it is due at or before `until_ns`. */
static inline bool heap_pop_due(struct heap *heap, int64_t until_ns, struct timed *item)
{
	if (!heap->count || heap->items[0].time_ns > until_ns)
		return false;
	*item = heap_pop(heap);
	return true;
}

/* The copy is to be freed too. */
struct heap heap_copy(const struct heap *heap);
void heap_free(struct heap *heap);

#endif
