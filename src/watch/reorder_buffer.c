/* A heap of arrivals by the time of their call. */
#include "clgantt/watch/record_merger.h"

#include <stdlib.h>

enum { HELD_MAX = 1 << 18 };

struct held_arrival {
	struct arrival arrival;
	size_t next_free; /* plus 1 */
};

void reorder_buffer_add(struct reorder_buffer *buffer, const struct arrival *arrival)
{
	size_t index = buffer->first_free ? buffer->first_free - 1 : buffer->count;

	if (buffer->first_free)
		buffer->first_free = buffer->held[index].next_free;
	else
		buffer->held = memory_room(buffer->held, buffer->count++, &buffer->capacity,
					   sizeof(struct held_arrival));
	buffer->held[index].arrival = *arrival;
	heap_push(&buffer->order, arrival->record.called_ns, (int64_t)index);
}

bool reorder_buffer_take(struct reorder_buffer *buffer, int64_t until_ns, struct arrival *arrival)
{
	struct timed due;

	if (!heap_pop_due(&buffer->order, buffer->order.count > HELD_MAX ? INT64_MAX : until_ns,
			  &due))
		return false;
	*arrival = buffer->held[due.value].arrival;
	buffer->held[due.value].next_free = buffer->first_free;
	buffer->first_free = (size_t)due.value + 1;
	return true;
}

void reorder_buffer_free(struct reorder_buffer *buffer)
{
	heap_free(&buffer->order);
	free(buffer->held);
}
