/* Keeps each different kernel and size of launch once, with what the driver tells of the kernel. */
#include "clgantt/watch/layer/objects/objects.h"

#include <string.h>

enum { PLACES = 2 * SHARED_SHAPES };

/* A hash table, which is read without the lock. */
static struct {
	pthread_mutex_t lock;
	_Atomic uint16_t count;
	struct place {
		_Atomic uint64_t hash; /* 0 in a free place */
		uint16_t number;
	} places[PLACES];
} shapes = {PTHREAD_MUTEX_INITIALIZER};

static void forget_shapes(void)
{
	if (shapes.count)
		memset(&shapes, 0, sizeof(shapes));
	pthread_mutex_init(&shapes.lock, NULL);
}

ON_FORK(forget_shapes)

/* The place that has the hash, or is free for it. */
static struct place *place_of(uint64_t hash)
{
	size_t at = hash / 2 % PLACES;

	while (shapes.places[at].hash && shapes.places[at].hash != hash)
		at = (at + 1) % PLACES;
	return &shapes.places[at];
}

static int64_t ask_size(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name)
{
	size_t size = 0;

	below.clGetKernelWorkGroupInfo(kernel, device, name, sizeof(size), &size, NULL);
	return (int64_t)MIN(size, SHAPE_NUMBER_MAX);
}

static int64_t ask_bytes(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name)
{
	cl_ulong bytes = CL_ULONG_MAX;

	below.clGetKernelWorkGroupInfo(kernel, device, name, sizeof(bytes), &bytes, NULL);
	return bytes <= SHAPE_NUMBER_MAX ? (int64_t)bytes : -1;
}

__attribute__((noinline)) static uint16_t add_shape(uint64_t hash, const struct queue *queue,
						    cl_kernel kernel, struct launch_sizes sizes)
{
	struct shared_memory *shared = connection_memory();
	cl_device_id device = NULL;

	if (!shared || shapes.count == SHARED_SHAPES - 1) {
		connection_note_full(FULL_SHAPES);
		return 0;
	}
	below.clGetCommandQueueInfo(queue->handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
				    NULL);

	struct launch_shape shape = {
		sizes.dimensions,
		.preferred_multiple =
			ask_size(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
		.largest_group = ask_size(kernel, device, CL_KERNEL_WORK_GROUP_SIZE),
		.local_bytes = ask_bytes(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE),
		.private_bytes = ask_bytes(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE)};

	for (cl_uint i = 0; i < sizes.dimensions; i++) {
		shape.global[i] = (int64_t)sizes.global[i];
		shape.local[i] = sizes.local ? (int64_t)sizes.local[i] : 0;
	}
	pthread_mutex_lock(&shapes.lock);

	struct place *place = place_of(hash);

	if (!place->hash && shapes.count < SHARED_SHAPES - 1) {
		place->number = ++shapes.count;
		shared->shapes[place->number] = shape;
		place->hash = hash;
	}

	uint16_t number = place->number;

	pthread_mutex_unlock(&shapes.lock);
	return number;
}

uint16_t shapes_number(const struct queue *queue, cl_kernel kernel, uint16_t name,
		       struct launch_sizes sizes)
{
	uint64_t hash = (uint64_t)queue->device << 16 | name;

	if (sizes.dimensions > SHAPE_DIMENSIONS)
		return 0;
	for (cl_uint i = 0; i < sizes.dimensions; i++)
		hash = hash_word(hash_word(hash, (uint64_t)sizes.global[i] << 24),
				 sizes.local ? sizes.local[i] : 0);
	hash |= 1;

	const struct place *place = place_of(hash);

	return place->hash == hash ? place->number : add_shape(hash, queue, kernel, sizes);
}
