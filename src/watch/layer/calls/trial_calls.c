/* Sees each wait end, and each map begin and end, for `try`. */
#include "clgantt/watch/layer/calls/calls.h"

static struct access host_range(const void *address, size_t bytes)
{
	return (struct access){.start = (uintptr_t)address,
			       .width = bytes,
			       .rows = 1,
			       .slices = 1,
			       .memory = MEMORY_HOST};
}

static cl_int trial_clFinish(QUEUE)
{
	cl_int status = watch_clFinish(queue);

	trial_end_wait(queues_find(queue), (struct event_list){0});
	return status;
}

static cl_int trial_clWaitForEvents(cl_uint count, const cl_event *waits)
{
	cl_int status = watch_clWaitForEvents(count, waits);

	trial_end_wait(NULL, (struct event_list){status == CL_SUCCESS ? count : 0, waits});
	return status;
}

struct map_call {
	const char *name;
	bool blocks;
	struct trial_memory *trial; /* NULL unless it gets a checksum */
	cl_event *event, own_event;
};

/* Returns the event to ask for. A map that is made before any kernel has no result in it. */
static cl_event *begin_map(struct map_call *call, const char *name, cl_bool blocks,
			   cl_map_flags flags, cl_event *wanted)
{
	struct trial_memory *trial = trial_checked();

	*call = (struct map_call){name, blocks, .event = wanted};
	if (trial && trial->has_kernel && flags & CL_MAP_READ)
		call->trial = trial;
	if (call->trial && !blocks && !wanted)
		call->event = &call->own_event;
	return call->event;
}

static void end_map(const struct map_call *call, struct access source, struct access host)
{
	checksums_add(call->trial, &(struct read_back){name_table_literal(call->name), source, host,
						       call->blocks ? NULL : *call->event});
	if (call->own_event)
		watch_clReleaseEvent(call->own_event);
}

static void *trial_clEnqueueMapBuffer(QUEUE, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
				      size_t offset, size_t bytes, WAITS, STATUS)
{
	struct map_call call;
	void *mapped = watch_clEnqueueMapBuffer(
		queue, buffer, blocks, flags, offset, bytes, count, waits,
		begin_map(&call, "clEnqueueMapBuffer", blocks, flags, event), status);

	if (mapped && call.trial)
		end_map(&call, memory_range(buffer, offset, bytes), host_range(mapped, bytes));
	if (mapped && blocks)
		trial_end_blocking(queues_find(queue));
	return mapped;
}

static struct access mapped_pixels(cl_mem image, const void *mapped, SIZES region, size_t row_pitch,
				   size_t slice_pitch)
{
	cl_mem_object_type type = 0;
	size_t pixel_bytes = 0;

	below.clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof(type), &type, NULL);
	below.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel_bytes), &pixel_bytes, NULL);
	return memory_rectangle(host_range(mapped, 0), NULL,
				(size_t[]){region[0] * pixel_bytes, region[1], region[2]},
				type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice_pitch : row_pitch,
				slice_pitch);
}

static void *trial_clEnqueueMapImage(QUEUE, cl_mem image, cl_bool blocks, cl_map_flags flags,
				     SIZES origin, SIZES region, size_t *row_pitch,
				     size_t *slice_pitch, WAITS, STATUS)
{
	struct map_call call;
	void *mapped = watch_clEnqueueMapImage(
		queue, image, blocks, flags, origin, region, row_pitch, slice_pitch, count, waits,
		begin_map(&call, "clEnqueueMapImage", blocks, flags, event), status);

	if (mapped && call.trial)
		end_map(&call, memory_pixels(image, origin, region),
			mapped_pixels(image, mapped, region, row_pitch ? *row_pitch : 0,
				      slice_pitch ? *slice_pitch : 0));
	if (mapped && blocks)
		trial_end_blocking(queues_find(queue));
	return mapped;
}

/* If it blocks, trial_end_enqueue has seen the wait end. */
static cl_int trial_clEnqueueSVMMap(QUEUE, cl_bool blocks, cl_map_flags flags, void *address,
				    size_t bytes, WAITS)
{
	struct map_call call;
	cl_int status =
		watch_clEnqueueSVMMap(queue, blocks, flags, address, bytes, count, waits,
				      begin_map(&call, "clEnqueueSVMMap", blocks, flags, event));

	if (status == CL_SUCCESS && call.trial)
		end_map(&call, memory_at(address, bytes), host_range(address, bytes));
	return status;
}

static cl_int trial_clEnqueueUnmapMemObject(QUEUE, cl_mem memory, void *mapped, WAITS)
{
	checksums_forget(host_range(mapped, 1));
	return watch_clEnqueueUnmapMemObject(queue, memory, mapped, WAITED);
}

static cl_int trial_clEnqueueSVMUnmap(QUEUE, void *address, WAITS)
{
	checksums_forget(host_range(address, 1));
	return watch_clEnqueueSVMUnmap(queue, address, WAITED);
}

const cl_icd_dispatch trial_calls = {.clFinish = trial_clFinish,
				     .clWaitForEvents = trial_clWaitForEvents,
				     .clEnqueueMapBuffer = trial_clEnqueueMapBuffer,
				     .clEnqueueMapImage = trial_clEnqueueMapImage,
				     .clEnqueueSVMMap = trial_clEnqueueSVMMap,
				     .clEnqueueUnmapMemObject = trial_clEnqueueUnmapMemObject,
				     .clEnqueueSVMUnmap = trial_clEnqueueSVMUnmap};
