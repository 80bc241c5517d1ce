/* The wrappers of transfers, and what is known of the memory at their ends. */
#include "clgantt/watch/layer/calls/calls.h"

enum { REGIONS_KEPT = 256 };

/*
 * The latest maps. Mapped memory is pinned, and stays listed as such after its unmap: a stale entry
 * can only keep a transfer from being called pageable.
 */
static struct {
	pthread_mutex_t lock;
	unsigned pinned_count, map_count;
	struct pinned {
		uintptr_t start;
		size_t bytes;
	} pinned[REGIONS_KEPT];
	struct map {
		const void *owner, *mapped;
		struct access written;
	} maps[REGIONS_KEPT];
} regions = {PTHREAD_MUTEX_INITIALIZER};

static void forget_lock(void)
{
	pthread_mutex_init(&regions.lock, NULL);
}

ON_FORK(forget_lock)

static bool is_pinned(const void *address)
{
	bool found = false;

	pthread_mutex_lock(&regions.lock);
	for (unsigned i = 0; i < MIN(regions.pinned_count, REGIONS_KEPT) && !found; i++)
		found = (uintptr_t)address - regions.pinned[i].start < regions.pinned[i].bytes;
	pthread_mutex_unlock(&regions.lock);
	return found;
}

static void note_pinned(const char *start, size_t bytes)
{
	if (!bytes || (is_pinned(start) && is_pinned(start + bytes - 1)))
		return;
	pthread_mutex_lock(&regions.lock);
	regions.pinned[regions.pinned_count++ % REGIONS_KEPT] =
		(struct pinned){(uintptr_t)start, bytes};
	pthread_mutex_unlock(&regions.lock);
}

static bool is_svm(const void *address)
{
	return memory_svm_from(address).memory == MEMORY_SVM;
}

struct transfer transfer_between(const void *to, const void *from, size_t bytes)
{
	bool to_device = is_svm(to);
	bool from_device = is_svm(from);

	if (to_device == from_device)
		return (struct transfer){to_device ? DIRECTION_ON_DEVICE : DIRECTION_UNKNOWN,
					 bytes};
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
	if (transfer.host && !entry->queue->shares_host_memory && !is_pinned(transfer.host) &&
	    !is_svm(transfer.host))
		record->flags |= COMMAND_PAGEABLE;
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

	below.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof(type), &type, NULL);
	/* The layers of an array of rows count as its rows, but lie a slice apart. */
	if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
		row_pitch = slice_pitch;
	return memory_rectangle(
		memory_at(host, 0), NULL,
		(size_t[]){image_bytes(image, (size_t[]){region[0], 1, 1}), region[1], region[2]},
		row_pitch, slice_pitch);
}

struct access transfer_map(const void *owner, const void *mapped, cl_map_flags flags,
			   struct access memory)
{
	struct access written =
		(flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) ? memory : NO_MEMORY;

	pthread_mutex_lock(&regions.lock);
	regions.maps[regions.map_count++ % REGIONS_KEPT] = (struct map){owner, mapped, written};
	pthread_mutex_unlock(&regions.lock);
	return written;
}

struct access transfer_unmap(const void *owner, const void *mapped)
{
	struct access written = UNKNOWN_MEMORY;

	pthread_mutex_lock(&regions.lock);
	for (unsigned i = 1; i <= MIN(regions.map_count, REGIONS_KEPT); i++) {
		struct map *map = &regions.maps[(regions.map_count - i) % REGIONS_KEPT];

		if (map->owner == owner && map->mapped == mapped) {
			written = map->written;
			*map = (struct map){0};
			break;
		}
	}
	pthread_mutex_unlock(&regions.lock);
	return written;
}

#define TRANSFER(type, name, parameters, arguments, blocks, moves, from, to)                       \
	type watch_##name parameters                                                               \
	{                                                                                          \
		ENQUEUE(below.name, arguments, COMMAND_TRANSFER, name, blocks, (moves).bytes,      \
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
		added_order_apply(entry, &count, &waits);                                          \
		event = enqueue_event(entry, wanted);                                              \
                                                                                                   \
		void *mapped = below.name arguments;                                               \
                                                                                                   \
		if (entry && *status == CL_SUCCESS) {                                              \
			transfer_describe(entry, moves, from, to);                                 \
			note_pinned(mapped, entry->report.record.amount);                          \
		}                                                                                  \
		enqueue_end(entry, *status, wanted);                                               \
		return mapped;                                                                     \
	}
MAPS(MAP)

void *watch_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	struct host_call call = host_call_begin_setup("clSVMAlloc");
	void *memory = below.clSVMAlloc(context, flags, size, alignment);

	host_call_end(&call);
	memory_svm_allocated(memory, size, call.report.record.stack);
	return memory;
}

void watch_clSVMFree(cl_context context, void *memory)
{
	struct host_call call = host_call_begin_setup("clSVMFree");

	memory_svm_freed(memory);
	below.clSVMFree(context, memory);
	host_call_end(&call);
}
