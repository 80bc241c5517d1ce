/*
 * A heap of arrivals by the time of their call. They lie in pages in the order in which they came,
 * which is nearly that in which they leave, so memory is both written and read from front to back.
 */
#include "clgantt/watch/reorder_buffer.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 1 << 16 };

struct arrival_page {
	size_t references; /* one from each arrival, and one while it is being filled */
	size_t used;
	char bytes[PAGE_BYTES];
};

struct held_arrival {
	struct arrival arrival;
	struct arrival_page *page;
	struct access accesses[]; /* and after those, its waits */
};

_Static_assert(sizeof(struct held_arrival) + ACCESSES_MAX * sizeof(struct access) +
			       SHARED_WAITS_MAX * sizeof(uint64_t) <=
		       PAGE_BYTES,
	       "any arrival fits in a page");

static void release(struct arrival_page *page)
{
	if (page && !--page->references)
		free(page);
}

static struct held_arrival *make_room(struct reorder_buffer *buffer, size_t size)
{
	if (!buffer->page || buffer->page->used + size > PAGE_BYTES) {
		release(buffer->page);
		buffer->page = memory_resize(NULL, 1, sizeof(*buffer->page));
		buffer->page->references = 1;
		buffer->page->used = 0;
	}

	struct held_arrival *held = (void *)(buffer->page->bytes + buffer->page->used);

	held->page = buffer->page;
	held->page->references++;
	held->page->used += size;
	return held;
}

void reorder_buffer_add(struct reorder_buffer *buffer, const struct arrival *arrival)
{
	size_t accesses = arrival->record.access_count;
	size_t wait_bytes = shared_wait_bytes(&arrival->record);
	struct held_arrival *held =
		make_room(buffer, sizeof(*held) + accesses * sizeof(struct access) + wait_bytes);

	held->arrival = *arrival;
	held->arrival.accesses = held->accesses;
	for (size_t i = 0; i < accesses; i++)
		held->accesses[i] = arrival->accesses[i];
	if (wait_bytes)
		held->arrival.more_waits =
			memcpy(held->accesses + accesses, arrival->more_waits, wait_bytes);
	heap_push(&buffer->order, arrival->record.called_ns, (intptr_t)held);
}

const struct arrival *reorder_buffer_take(struct reorder_buffer *buffer, int64_t until_ns)
{
	struct timed due;

	release(buffer->taken ? buffer->taken->page : NULL);
	buffer->taken = NULL;
	if (!heap_pop_due(&buffer->order,
			  buffer->order.count > ARRIVALS_HELD_MAX ? INT64_MAX : until_ns, &due))
		return NULL;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a heap's values are numbers. */
	buffer->taken = (struct held_arrival *)(intptr_t)due.value;
	return &buffer->taken->arrival;
}

void reorder_buffer_free(struct reorder_buffer *buffer)
{
	while (reorder_buffer_take(buffer, INT64_MAX))
		;
	release(buffer->page);
	heap_free(&buffer->order);
}
