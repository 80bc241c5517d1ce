/* Allocates each kind of block, with the workarounds that NVIDIA and Intel need. */
#include "clgantt/device/plan_memory.h"

#include "clgantt/base/units.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096 };

/* From cl_nv_create_buffer: the buffer lives in the host's memory, where kernels write directly. */
enum { NVIDIA_LOCATION_HOST = 1, NVIDIA_PINNED = 2 };
typedef cl_mem nvidia_create_buffer(cl_context, cl_mem_flags, cl_bitfield, size_t, void *,
				    cl_int *);

/* Touched now, so that no command pays for the first use of a page. */
static cl_int take_pages(struct block *block, size_t bytes)
{
	if (posix_memalign(&block->host, PAGE_BYTES, bytes) != 0)
		return CL_OUT_OF_HOST_MEMORY;
	memset(block->host, 0, bytes);
	return CL_SUCCESS;
}

static cl_int map(struct block *block, cl_command_queue queue, size_t bytes)
{
	cl_int status = CL_SUCCESS;

	block->host = clEnqueueMapBuffer(queue, block->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
					 0, bytes, 0, NULL, NULL, &status);
	block->mapped = block->host != NULL;
	if (block->mapped)
		memset(block->host, 0, bytes);
	return status;
}

static cl_int take_buffer(const struct device_context *context, struct block *block,
			  cl_mem_flags flags, size_t bytes)
{
	cl_int status = CL_SUCCESS;

	block->buffer = clCreateBuffer(context->handle, CL_MEM_READ_WRITE | flags, bytes,
				       (flags & CL_MEM_USE_HOST_PTR) ? block->host : NULL, &status);
	return status;
}

static cl_int take_zeros(const struct device_context *context, struct block *block,
			 cl_command_queue queue, size_t bytes)
{
	const char zero = 0;
	cl_int status = take_buffer(context, block, 0, bytes);

	if (status == CL_SUCCESS)
		status = clEnqueueFillBuffer(queue, block->buffer, &zero, 1, 0, bytes, 0, NULL,
					     NULL);
	return status == CL_SUCCESS ? clFinish(queue) : status;
}

static cl_int take_nvidia_records(const struct device_context *context, struct block *block,
				  cl_command_queue queue, size_t bytes)
{
	void *address = clGetExtensionFunctionAddressForPlatform(context->device.platform,
								 "clCreateBufferNV");
	nvidia_create_buffer *create = NULL;
	cl_int status = CL_INVALID_OPERATION;

	memcpy(&create, &address, sizeof(create));
	if (create)
		block->buffer = create(context->handle, CL_MEM_READ_WRITE,
				       NVIDIA_LOCATION_HOST | NVIDIA_PINNED, bytes, NULL, &status);
	return status == CL_SUCCESS ? map(block, queue, bytes) : status;
}

static cl_int take_records(const struct device_context *context, struct block *block,
			   cl_command_queue queue, size_t bytes)
{
	/*
	 * Intel's runtime uses a host pointer without copying only if the size is whole cache
	 * lines.
	 */
	size_t rounded = (bytes + 63) / 64 * 64;

	if (context->device.readback == READBACK_NVIDIA)
		return take_nvidia_records(context, block, queue, rounded);

	cl_int status = take_pages(block, rounded);
	cl_mem_flags flags =
		context->device.readback == READBACK_HOST_POINTER ? CL_MEM_USE_HOST_PTR : 0;

	return status == CL_SUCCESS ? take_buffer(context, block, flags, rounded) : status;
}

static cl_int take(const struct device_context *context, struct block *block,
		   cl_command_queue queue, enum block_kind kind, size_t bytes)
{
	if (kind == BLOCK_DEVICE)
		return take_zeros(context, block, queue, bytes);
	if (kind == BLOCK_RECORDS)
		return take_records(context, block, queue, bytes);
	if (kind == BLOCK_PAGEABLE)
		return take_pages(block, bytes);

	cl_int status = take_buffer(context, block, CL_MEM_ALLOC_HOST_PTR, bytes);

	return status == CL_SUCCESS ? map(block, queue, bytes) : status;
}

bool plan_memory_allocate(struct plan_memory *memory, cl_command_queue queue, enum block_kind kind,
			  int64_t bytes, struct block *block, struct error *error)
{
	const struct device_info *device = &memory->context->device;

	if (bytes > device->largest_buffer_bytes)
		return error_input(error, "a buffer of %s is larger than the device's limit of %s",
				   units_bytes(bytes).text,
				   units_bytes(device->largest_buffer_bytes).text);
	memory->blocks =
		memory_room(memory->blocks, memory->count, &memory->capacity, sizeof(*block));

	struct block *kept = &memory->blocks[memory->count++];
	bool done = false;

	*kept = (struct block){0};
	if (kind == BLOCK_PATTERN) {
		kept->buffer = device_context_pattern_buffer(memory->context, (size_t)bytes, error);
		done = kept->buffer;
	} else {
		done = opencl_ok(take(memory->context, kept, queue, kind, (size_t)bytes), error,
				 "create a buffer of %s", units_bytes(bytes).text);
	}
	*block = *kept;
	return done;
}

void plan_memory_free(struct plan_memory *memory, cl_command_queue queue)
{
	for (size_t i = 0; i < memory->count; i++)
		if (memory->blocks[i].mapped)
			clEnqueueUnmapMemObject(queue, memory->blocks[i].buffer,
						memory->blocks[i].host, 0, NULL, NULL);
	if (queue)
		clFinish(queue);
	for (size_t i = 0; i < memory->count; i++) {
		if (memory->blocks[i].buffer)
			clReleaseMemObject(memory->blocks[i].buffer);
		if (!memory->blocks[i].mapped)
			free(memory->blocks[i].host);
	}
	free(memory->blocks);
	*memory = (struct plan_memory){.context = memory->context};
}
