/* Opens the device, and makes and calibrates the kernels that the test programs launch. */
#include "plain.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LISTED = 16 };

cl_device_id plain_device, plain_other_device;
cl_context plain_context;
int64_t plain_build_ns, plain_first_launch_ns;
static cl_program program;

void plain_check(cl_int status, const char *call)
{
	if (status == CL_SUCCESS)
		return;
	fprintf(stderr, "%s gave %d\n", call, status);
	exit(1);
}

cl_program plain_build(const char *source)
{
	cl_int status = CL_SUCCESS;
	cl_program built = clCreateProgramWithSource(plain_context, 1, &source, NULL, &status);
	int64_t start_ns = plain_now_ns();

	MUST(status);
	MUST(clBuildProgram(built, 0, NULL, "", NULL, NULL));
	plain_build_ns += plain_now_ns() - start_ns;
	return built;
}

cl_program plain_reload(cl_program built)
{
	size_t size = 0;

	MUST(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));

	unsigned char *binary = malloc(size);

	MUST(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));

	cl_program reloaded =
		clCreateProgramWithBinary(plain_context, 1, &plain_device, &size,
					  (const unsigned char **)&binary, NULL, NULL);

	free(binary);
	return reloaded;
}

void plain_open_devices(cl_uint count)
{
	const char *wanted = getenv("DEVICE");
	char *rest = NULL;
	unsigned long platform = strtoul(wanted ? wanted : "0:0", &rest, 10);
	unsigned long device = strtoul(rest + (*rest == ':'), NULL, 10);
	cl_platform_id platforms[LISTED] = {0};
	cl_device_id devices[LISTED] = {0};
	cl_int status = CL_SUCCESS;

	MUST(clGetPlatformIDs(LISTED, platforms, NULL));
	MUST(clGetDeviceIDs(platforms[platform % LISTED], CL_DEVICE_TYPE_ALL, LISTED, devices,
			    NULL));
	plain_device = devices[device % LISTED];
	plain_other_device = devices[device == 0];
	plain_context =
		clCreateContext(NULL, count, (cl_device_id[]){plain_device, plain_other_device},
				NULL, NULL, &status);
	MUST(status);
	program = plain_build(PLAIN_SOURCE);
}

void plain_open(void)
{
	plain_open_devices(1);
}

cl_uint plain_units(void)
{
	cl_uint units = 0;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units,
			     NULL));
	return units;
}

int64_t plain_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

cl_command_queue plain_queue(cl_command_queue_properties properties)
{
	cl_int status = CL_SUCCESS;
	cl_command_queue queue =
		clCreateCommandQueue(plain_context, plain_device, properties, &status);

	MUST(status);
	return queue;
}

struct task plain_task(cl_uint rounds, size_t groups)
{
	cl_uint zeros[2] = {0};
	cl_int status = CL_SUCCESS;
	struct task task = {clCreateKernel(program, rounds ? "spin" : "empty", &status),
			    .items = groups * PLAIN_GROUP_SIZE};

	MUST(status);
	task.buffer =
		clCreateBuffer(plain_context, CL_MEM_COPY_HOST_PTR, sizeof(zeros), zeros, &status);
	MUST(status);
	MUST(clSetKernelArg(task.kernel, 0, sizeof(cl_mem), &task.buffer));
	if (rounds)
		MUST(clSetKernelArg(task.kernel, 1, sizeof(rounds), &rounds));
	return task;
}

void plain_launch(cl_command_queue queue, const struct task *task, const cl_event *after,
		  cl_event *event)
{
	const size_t local = PLAIN_GROUP_SIZE;

	if (!plain_first_launch_ns)
		plain_first_launch_ns = plain_now_ns();
	MUST(clEnqueueNDRangeKernel(queue, task->kernel, 1, NULL, &task->items, &local,
				    after != NULL, after, event));
}

cl_uint plain_read(cl_command_queue queue, const struct task *task)
{
	cl_uint count = 0;

	MUST(clEnqueueReadBuffer(queue, task->buffer, CL_TRUE, 0, sizeof(count), &count, 0, NULL,
				 NULL));
	return count;
}

cl_uint plain_rounds_of_groups(size_t groups, int64_t time_ns)
{
	cl_command_queue queue = plain_queue(0);
	int64_t least_ns = 0;
	cl_uint rounds = 256;

	while (least_ns < 2000000) {
		struct task task = plain_task(rounds *= 2, groups);

		least_ns = INT64_MAX;
		for (int i = 0; i < 4; i++) {
			int64_t start_ns = plain_now_ns();

			plain_launch(queue, &task, NULL, NULL);
			MUST(clFinish(queue));

			int64_t taken_ns = plain_now_ns() - start_ns;

			least_ns = taken_ns < least_ns ? taken_ns : least_ns;
		}
	}
	MUST(clReleaseCommandQueue(queue));
	return (cl_uint)(rounds * time_ns / least_ns);
}

cl_uint plain_rounds(int64_t time_ns)
{
	return plain_rounds_of_groups(1, time_ns);
}
