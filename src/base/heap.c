/*
 * A binary min-heap. Times mostly come nearly in order, so it stays fully sorted for as long as
 * that is cheap, and the earliest item is then simply stepped over. A sorted array is a heap too.
 */
#include "clgantt/base/heap.h"

#include <stdlib.h>
#include <string.h>

/* The items stay sorted while a push need shift no more than this many; then they form a heap. */
enum { SHIFTS_MOST = 32 };

/* Ties go by value, so that the order does not depend on the order of pushing. */
static bool earlier(struct timed a, struct timed b)
{
	return a.time_ns == b.time_ns ? a.value < b.value : a.time_ns < b.time_ns;
}

static void make_room(struct heap *heap)
{
	size_t skipped = heap->capacity ? (size_t)(heap->items - heap->block) : 0;

	if (skipped + heap->count < heap->capacity)
		return;
	if (skipped)
		memmove(heap->block, heap->items, heap->count * sizeof(struct timed));
	heap->items = heap->block = memory_room(heap->block, 2 * heap->count + SHIFTS_MOST,
						&heap->capacity, sizeof(struct timed));
}

void heap_insert(struct heap *heap, struct timed item)
{
	make_room(heap);

	struct timed *items = heap->items;
	size_t at = heap->count++;

	heap->unsorted = at > 1 && (heap->unsorted || (at > SHIFTS_MOST &&
						       earlier(item, items[at - SHIFTS_MOST - 1])));
	if (heap->unsorted)
		for (; at && earlier(item, items[(at - 1) / 2]); at = (at - 1) / 2)
			items[at] = items[(at - 1) / 2];
	else
		for (; at && earlier(item, items[at - 1]); at--)
			items[at] = items[at - 1];
	items[at] = item;
}

void heap_sift_down(struct heap *heap)
{
	struct timed *items = heap->items;
	size_t count = heap->count;
	struct timed item = items[count];
	size_t at = 0;

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		child += child + 1 < count && earlier(items[child + 1], items[child]);
		if (!earlier(items[child], item))
			break;
		items[at] = items[child];
		at = child;
	}
	items[at] = item;
}

void heap_free(struct heap *heap)
{
	free(heap->block);
}

struct heap heap_copy(const struct heap *heap)
{
	struct timed *items = memory_copy(heap->items, heap->count, sizeof(*items));

	return (struct heap){items, heap->count, items, heap->count, heap->unsorted};
}
