/* A heap of arrivals by the time of their call. */
#include "clgantt/watch/record_merger.h"

#include <stdlib.h>
#include <string.h>

enum { HELD_MAX = 1 << 18 };
/* A place keeps this much room for lists, so that most arrivals need no allocation. */
enum { KEPT_BYTES = 1024 };

struct held_arrival {
	struct arrival arrival; /* its accesses and then its waits lie in one block */
	uint32_t block_size;
	uint32_t next_free; /* plus 1 */
};

static void hold(struct held_arrival *held, const struct arrival *arrival)
{
	size_t access_bytes = arrival->record.access_count * sizeof(struct access);
	size_t wait_bytes = shared_wait_bytes(&arrival->record);
	struct access *block = held->arrival.accesses;

	if (access_bytes + wait_bytes > held->block_size || held->block_size > KEPT_BYTES) {
		held->block_size = (uint32_t)(access_bytes + wait_bytes);
		block = memory_resize(block, held->block_size, 1);
	}
	held->arrival = *arrival;
	held->arrival.accesses = block;
	for (unsigned i = 0; i < arrival->record.access_count; i++)
		block[i] = arrival->accesses[i];
	if (wait_bytes)
		held->arrival.more_waits = memcpy(block + arrival->record.access_count,
						  arrival->more_waits, wait_bytes);
}

void reorder_buffer_add(struct reorder_buffer *buffer, const struct arrival *arrival)
{
	size_t index = buffer->first_free ? buffer->first_free - 1 : buffer->count;

	if (buffer->first_free) {
		buffer->first_free = buffer->held[index].next_free;
	} else {
		buffer->held = memory_room(buffer->held, buffer->count++, &buffer->capacity,
					   sizeof(struct held_arrival));
		buffer->held[index] = (struct held_arrival){0};
	}
	hold(&buffer->held[index], arrival);
	heap_push(&buffer->order, arrival->record.called_ns, (int64_t)index);
}

const struct arrival *reorder_buffer_take(struct reorder_buffer *buffer, int64_t until_ns)
{
	struct timed due;

	if (!heap_pop_due(&buffer->order, buffer->order.count > HELD_MAX ? INT64_MAX : until_ns,
			  &due))
		return NULL;
	buffer->held[due.value].next_free = (uint32_t)buffer->first_free;
	buffer->first_free = (size_t)due.value + 1;
	return &buffer->held[due.value].arrival;
}

void reorder_buffer_free(struct reorder_buffer *buffer)
{
	for (size_t i = 0; i < buffer->count; i++)
		free(buffer->held[i].arrival.accesses);
	heap_free(&buffer->order);
	free(buffer->held);
}
