/* The steps that many of the programs take. */
#include "programs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void print_figure(const char *name, int64_t value)
{
	printf("%s=%" PRId64 "\n", name, value);
	fflush(stdout);
}

int64_t calibrated(const char *name)
{
	const char *value = getenv(name);

	if (value)
		return strtoll(value, NULL, 10);
	fprintf(stderr, "%s is not set; start this under `env $(known calibrate)`\n", name);
	exit(2);
}

struct task task_lasting(int64_t time_ns)
{
	return plain_task((cl_uint)(1 + calibrated("ROUNDS_PER_MS") * time_ns / MS), 1);
}

/*
 * NVIDIA uploads a buffer made with CL_MEM_COPY_HOST_PTR at its first use, and holds that enqueue
 * until the device is idle. These kernels need no contents.
 */
void tasks_lasting(struct task *tasks, int count, int64_t time_ns)
{
	for (int i = 0; i < count; i++) {
		tasks[i] = task_lasting(time_ns);
		MUST(clReleaseMemObject(tasks[i].buffer));
		tasks[i].buffer = make_buffer(CL_MEM_READ_WRITE, 2 * sizeof(cl_uint), NULL);
		MUST(clSetKernelArg(tasks[i].kernel, 0, sizeof(cl_mem), &tasks[i].buffer));
	}
}

cl_event launch_after(cl_command_queue queue, const struct task *task, cl_uint count,
		      const cl_event *waits)
{
	const size_t local = PLAIN_GROUP_SIZE;
	cl_event event = NULL;

	if (!plain_first_launch_ns)
		plain_first_launch_ns = plain_now_ns();
	MUST(clEnqueueNDRangeKernel(queue, task->kernel, 1, NULL, &task->items, &local, count,
				    count ? waits : NULL, &event));
	MUST(clFlush(queue));
	return event;
}

void launch(cl_command_queue queue, const struct task *task)
{
	plain_launch(queue, task, NULL, NULL);
	MUST(clFlush(queue));
}

void finish_all(const cl_command_queue *queues, int count)
{
	for (int i = 0; i < count; i++)
		MUST(clFinish(queues[i]));
}

int64_t host_work(int64_t time_ns)
{
	int64_t start_ns = plain_now_ns();

	usleep((useconds_t)(time_ns / US));
	return plain_now_ns() - start_ns;
}

cl_mem make_buffer(cl_mem_flags flags, size_t bytes, void *host)
{
	cl_int status = CL_SUCCESS;
	cl_mem buffer = clCreateBuffer(plain_context, flags, bytes, host, &status);

	MUST(status);
	return buffer;
}

/* It is written to, so that the first transfer does not pay for the page faults. */
void *host_memory(size_t bytes)
{
	void *memory = malloc(bytes);

	if (!memory)
		abort();
	return memset(memory, 1, bytes);
}

void *pinned_memory(cl_command_queue queue, size_t bytes)
{
	cl_int status = CL_SUCCESS;
	void *memory =
		clEnqueueMapBuffer(queue, make_buffer(CL_MEM_ALLOC_HOST_PTR, bytes, NULL), CL_TRUE,
				   CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &status);

	MUST(status);
	return memset(memory, 1, bytes);
}

any_function *extension_function(const char *name)
{
	cl_platform_id platform = NULL;
	any_function *function = NULL;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
			     NULL));

	void *address = clGetExtensionFunctionAddressForPlatform(platform, name);

	memcpy(&function, &address, sizeof(function));
	return function;
}

any_function *required_function(const char *name)
{
	any_function *function = extension_function(name);

	plain_check(function ? CL_SUCCESS : CL_INVALID_OPERATION, name);
	return function;
}

cl_kernel make_kernel(cl_program program, const char *name)
{
	cl_int status = CL_SUCCESS;
	cl_kernel kernel = clCreateKernel(program, name, &status);

	MUST(status);
	return kernel;
}

void give_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
	MUST(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
}

cl_event launch_one(cl_command_queue queue, cl_kernel kernel, cl_event after)
{
	const size_t items = PLAIN_GROUP_SIZE;
	cl_event event = NULL;

	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, after != NULL,
				    after ? &after : NULL, &event));
	MUST(clFlush(queue));
	return event;
}

void *usm_memory(size_t bytes)
{
	typedef void *allocate(cl_context, cl_device_id, const void *, size_t, cl_uint, cl_int *);
	cl_int status = CL_SUCCESS;
	void *memory = ((allocate *)required_function("clDeviceMemAllocINTEL"))(
		plain_context, plain_device, NULL, bytes, 0, &status);

	MUST(status);
	return memory;
}

void give_usm(cl_kernel kernel, cl_uint index, const void *memory)
{
	typedef cl_int set(cl_kernel, cl_uint, const void *);

	MUST(((set *)required_function("clSetKernelArgMemPointerINTEL"))(kernel, index, memory));
}
