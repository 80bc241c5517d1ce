/* Programs that make too many calls, move bytes for nothing, or run too far ahead. */
#include "programs.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 8000, ROW_BYTES = 500, PITCH = 512 };

/* Padded rows go to the device one by one, or as a rectangle. */
void rows(void)
{
	cl_command_queue queue = plain_queue(0);
	cl_mem to = make_buffer(CL_MEM_READ_WRITE, (size_t)ROWS * PITCH, NULL);
	char *host = host_memory((size_t)ROWS * ROW_BYTES);
	struct task task = task_lasting(KERNEL_NS / 4);
	const size_t origin[3] = {0};

	if (variant_is("rectangle"))
		MUST(clEnqueueWriteBufferRect(queue, to, CL_TRUE, origin, origin,
					      (size_t[]){ROW_BYTES, ROWS, 1}, PITCH, 0, ROW_BYTES,
					      0, host, 0, NULL, NULL));
	print_figure("write_line", __LINE__ + 2);
	for (size_t row = 0; variant_is("each") && row < ROWS; row++)
		MUST(clEnqueueWriteBuffer(queue, to, CL_TRUE, row * PITCH, ROW_BYTES,
					  host + row * ROW_BYTES, 0, NULL, NULL));
	launch(queue, &task);
	MUST(clFinish(queue));
	free(host);
}

/* Long enough for watch to afford its comparisons of all bytes. */
#define FRAMES_NS (500 * MS)

enum { TABLE_BYTES = 2 << 20, FRAMES_LEAST = 40 };

static cl_kernel make_look_up(cl_mem table, cl_mem result)
{
	cl_int status = CL_SUCCESS;
	cl_kernel kernel = clCreateKernel(
		plain_build("kernel void look_up(global const uint *table, global uint *result) {\n"
			    "  result[get_global_id(0)] += table[get_global_id(0)];\n"
			    "}\n"),
		"look_up", &status);

	MUST(status);
	MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &table));
	MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &result));
	return kernel;
}

static void map_and_change(cl_command_queue queue, cl_mem buffer, int value)
{
	cl_int status = CL_SUCCESS;
	void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, TABLE_BYTES, 0,
					  NULL, NULL, &status);

	MUST(status);
	memset(mapped, value, TABLE_BYTES);
	MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

/*
 * Each frame uploads a table, or sends a result to the host and back. The upload is needed where
 * one byte has changed, in a place that no sample covers, or where the kernel writes the buffer.
 */
void frames(void)
{
	const size_t items = 1024;
	bool returns = variant_is("round-trip") || variant_is("edited");
	cl_command_queue queue = plain_queue(0);
	cl_mem_flags flags = variant_is("mapped") ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE;
	cl_mem table = make_buffer(flags, TABLE_BYTES, NULL);
	cl_mem result = make_buffer(CL_MEM_READ_WRITE, TABLE_BYTES, NULL);
	cl_mem to = returns || variant_is("reset") ? result : table;
	cl_kernel kernel = make_look_up(table, result);
	unsigned char *host = host_memory(TABLE_BYTES);
	int64_t until_ns = INT64_MAX;

	for (int frame = 0; frame < FRAMES_LEAST || plain_now_ns() < until_ns; frame++) {
		if (returns)
			MUST(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, TABLE_BYTES, host, 0, NULL,
						 NULL));
		if (variant_is("one-byte") || variant_is("edited"))
			host[4099]++;
		if (variant_is("mapped"))
			map_and_change(queue, table, frame);
		else if (!frame || !variant_is("once"))
			MUST(clEnqueueWriteBuffer(queue, to, !variant_is("same-async"), 0,
						  TABLE_BYTES, host, 0, NULL, NULL));
		MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
		MUST(clFinish(queue));
		if (!frame)
			until_ns = plain_now_ns() +
				   (variant_is("once") || variant_is("mapped") ? 0 : FRAMES_NS);
	}
	free(host);
}

/* Fewer than NVIDIA's queue holds, so that no enqueue blocks. */
enum { LAUNCHES_AHEAD = 400, BATCH = 20, PICTURES = 3 };

/* Each picture is read after many launches; the cure keeps the host at most two batches ahead. */
void run_ahead(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task;

	tasks_lasting(&task, 1, MS);
	for (int picture = 0; picture < PICTURES; picture++) {
		cl_event before = NULL;

		for (int i = 1; i <= LAUNCHES_AHEAD / BATCH; i++) {
			cl_event last = NULL;

			for (int each = 1; each <= BATCH; each++)
				plain_launch(queue, &task, NULL, each == BATCH ? &last : NULL);
			if (before && variant_is("bounded"))
				MUST(clWaitForEvents(1, &before));
			if (before)
				MUST(clReleaseEvent(before));
			before = last;
		}
		plain_read(queue, &task);
		MUST(clReleaseEvent(before));
	}
}

enum { TEMPORARIES = 32, TEMPORARY_BYTES = 8 << 20 };

/* Each launch has a new buffer, which is released at once. They wait behind a user event, or not.
 */
void temporaries(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(MS / 4);
	cl_event gate = variant_is("queued") ? clCreateUserEvent(plain_context, NULL) : NULL;

	MUST(clReleaseMemObject(task.buffer));
	for (int i = 0; i < TEMPORARIES; i++) {
		task.buffer = make_buffer(CL_MEM_READ_WRITE, TEMPORARY_BYTES, NULL);
		MUST(clSetKernelArg(task.kernel, 0, sizeof(cl_mem), &task.buffer));
		plain_launch(queue, &task, gate && !i ? &gate : NULL, NULL);
		if (!gate)
			MUST(clFinish(queue));
		MUST(clReleaseMemObject(task.buffer));
	}
	if (gate)
		MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	MUST(clFinish(queue));
	print_figure("peak_bytes", (int64_t)(gate ? TEMPORARIES : 1) * TEMPORARY_BYTES);
}
