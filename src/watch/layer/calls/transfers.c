/* The wrappers of transfers, and what is known of the memory at their ends. */
#include "clgantt/watch/layer/calls/calls.h"

static bool is_svm(const void *address)
{
	return svm_bytes_from(address).memory == MEMORY_SVM;
}

struct transfer transfer_between(const void *to, const void *from, size_t bytes)
{
	bool to_device = is_svm(to);
	bool from_device = is_svm(from);

	if (to_device == from_device)
		return to_device ? ON_DEVICE(bytes)
				 : (struct transfer){DIRECTION_UNKNOWN, bytes, to,
						     address_range_at(to, bytes)};
	return to_device ? TO_DEVICE(bytes, from) : TO_HOST(bytes, to);
}

void transfer_describe(struct pending_entry *entry, struct transfer transfer, struct access from,
		       struct access to)
{
	struct shared_record *record = &entry->report.record;

	pending_add_access(entry, from, ACCESS_READ);
	pending_add_access(entry, to, ACCESS_WRITE);

	record->direction = (uint8_t)transfer.direction;
	record->amount = transfer.bytes;
	if (transfer.host && transfer.direction != DIRECTION_UNKNOWN &&
	    !entry->queue->shares_host_memory && !mappings_is_pinned(transfer.host) &&
	    !is_svm(transfer.host))
		record->flags |= COMMAND_PAGEABLE;
	if (transfer.host && transfer.direction != DIRECTION_TO_HOST)
		uploads_add(entry, from);
	if (transfer.host && transfer.direction != DIRECTION_TO_DEVICE && to.memory != MEMORY_SVM)
		uploads_note_write(entry, to.memory == MEMORY_HOST ? address_range_of(&to)
								   : ALL_ADDRESSES);
}

static size_t volume(SIZES region)
{
	return region ? region[0] * region[1] * region[2] : 0;
}

static size_t image_bytes(cl_mem image, SIZES region)
{
	size_t pixel_bytes = 0;

	below.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel_bytes), &pixel_bytes, NULL);
	return pixel_bytes * volume(region);
}

static struct access host_pixels(cl_mem image, const void *host, SIZES region, size_t row_pitch,
				 size_t slice_pitch)
{
	cl_mem_object_type type = 0;

	if (!region)
		return UNKNOWN_MEMORY;
	below.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof(type), &type, NULL);
	/* The layers of an array of rows count as its rows, but lie a slice apart. */
	if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
		row_pitch = slice_pitch;
	return memory_rectangle(
		memory_at(host, 0), NULL,
		(size_t[]){image_bytes(image, (size_t[]){region[0], 1, 1}), region[1], region[2]},
		row_pitch, slice_pitch);
}

#define TRANSFER(type, name, parameters, arguments, blocks, moves, from, to)                       \
	type watch_##name parameters                                                               \
	{                                                                                          \
		ENQUEUE(below.name, arguments, COMMAND_TRANSFER, name, blocks, moves,              \
			transfer_describe(entry, moves, from, to));                                \
	}
TRANSFERS(TRANSFER)

#define MAP(type, name, parameters, arguments, blocks, moves, from, to)                            \
	type watch_##name parameters                                                               \
	{                                                                                          \
		struct pending_entry *entry =                                                      \
			enqueue_begin(queue, COMMAND_TRANSFER, #name, 0, blocks,                   \
				      (struct event_list){count, waits});                          \
		cl_event *wanted = event;                                                          \
		cl_int own_status = CL_SUCCESS;                                                    \
                                                                                                   \
		status = status ? status : &own_status;                                            \
		if (entry)                                                                         \
			entry->report.record.amount = (moves).bytes;                               \
		enqueue_schedule(entry, &queue, &count, &waits, wanted);                           \
		event = enqueue_event(entry, wanted);                                              \
                                                                                                   \
		void *mapped = FORWARD(below.name arguments);                                      \
                                                                                                   \
		if (entry && *status == CL_SUCCESS)                                                \
			transfer_describe(entry, moves, from, to);                                 \
		enqueue_end(entry, *status, wanted);                                               \
		return mapped;                                                                     \
	}
MAPS(MAP)
