/*
 * Keeps the queue of each command buffer, and the accesses of its kernels. Those can show a race.
 * They are never all that it may use, so its command stays marked as unknown.
 */
#include "clgantt/watch/layer/calls/wrappers.h"

#include <stdlib.h>

enum { PLACES = 1021 };

/* Under the objects' lock. One may take the place of another. */
static struct command_buffer {
	const void *handle;
	cl_command_queue queue;
	struct access *accesses;
	size_t count;
} buffers[PLACES];

static struct command_buffer *place_of(const void *handle)
{
	return &buffers[(uintptr_t)handle % PLACES];
}

void command_buffer_created(const void *handle, cl_command_queue queue)
{
	if (!handle)
		return;
	objects_lock();
	free(place_of(handle)->accesses);
	*place_of(handle) = (struct command_buffer){handle, queue};
	objects_unlock();
}

cl_command_queue command_buffer_queue(const void *handle)
{
	objects_lock();

	cl_command_queue queue =
		place_of(handle)->handle == handle ? place_of(handle)->queue : NULL;

	objects_unlock();
	return queue;
}

static void keep_access(struct command_buffer *buffer, const struct access *access)
{
	for (const struct access *kept = buffer->accesses;
	     buffer->count && kept < buffer->accesses + buffer->count; kept++)
		if (kept->object == access->object && kept->start == access->start &&
		    kept->width == access->width && kept->mode == access->mode)
			return;

	struct access *more =
		buffer->count < ACCESSES_MAX
			? realloc(buffer->accesses, (buffer->count + 1) * sizeof(*more))
			: NULL;

	if (more) {
		buffer->accesses = more;
		more[buffer->count++] = *access;
	}
}

void command_buffer_add_launch(const void *handle, cl_kernel kernel)
{
	struct pending_entry launch = {.report.accesses = launch.few_accesses};

	kernel_add_accesses(&launch, kernel, (struct item_range){0});
	objects_lock();
	for (size_t i = 0; i < launch.report.record.access_count; i++)
		if (place_of(handle)->handle == handle && !launch.report.accesses[i].is_precaution)
			keep_access(place_of(handle), &launch.report.accesses[i]);
	objects_unlock();
	if (launch.report.accesses != launch.few_accesses)
		free(launch.report.accesses);
}

void command_buffer_describe(struct pending_entry *entry, const void *handle)
{
	const struct command_buffer *buffer = place_of(handle);

	entry->report.record.state |= SHARED_BATCH;
	objects_lock();
	for (size_t i = 0; buffer->handle == handle && i < buffer->count; i++)
		pending_add_access(entry, buffer->accesses[i], buffer->accesses[i].mode);
	objects_unlock();
}
