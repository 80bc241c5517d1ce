/* Programs whose calls fail: by mistake, or because they try what the device can do. */
#include "programs.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 20, UNEVEN_ITEMS = 1000 };

/* Any driver refuses a launch that breaks a size which the kernel requires. */
static const char sized_source[] = "__attribute__((reqd_work_group_size(8, 1, 1)))\n"
				   "kernel void sized(global uint *cells) { cells[0] = 1; }\n";

static size_t largest_group(cl_kernel kernel)
{
	size_t most = 0;

	MUST(clGetKernelWorkGroupInfo(kernel, plain_device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(most),
				      &most, NULL));
	return most;
}

void refused_launch(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(10 * US);
	cl_kernel kernel = task.kernel;
	bool is_large = variant_is("too-large") || variant_is("retried");
	size_t local = is_large ? 16 * largest_group(kernel) : variant_is("uneven") ? 64 : 50;
	size_t global = is_large ? local : UNEVEN_ITEMS;

	if (variant_is("uneven")) {
		kernel = clCreateKernel(plain_build(sized_source), "sized", NULL);
		MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &task.buffer));
	}
	if (variant_is("argument")) {
		NAME_NEXT_LINE("argument_line");
		clSetKernelArg(kernel, 7, sizeof(cl_mem), &task.buffer);
	}
	for (int i = 0; i < ROUNDS; i++) {
		NAME_NEXT_LINE("launch_line");
		if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL,
					   NULL) &&
		    variant_is("retried"))
			local /= 2;
		MUST(clFinish(queue));
	}
}

static const char picky_source[] = "kernel void store(global int *error) { error[0] = VALUE; }\n";

void broken_build(void)
{
	char whole[4096];
	const char *source = variant_is("passed-over") ? whole : picky_source;

	/* Padded, it is too long to be taken for a test for a feature. */
	snprintf(whole, sizeof(whole), "%4000s", picky_source);

	cl_program program = clCreateProgramWithSource(plain_context, 1, &source, NULL, NULL);
	const char *defines = variant_is("right") ? "-DVALUE=1" : "";

	NAME_NEXT_LINE("build_line");
	if (clBuildProgram(program, 0, NULL, defines, NULL, NULL) && variant_is("fallback"))
		MUST(clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL));
	if (variant_is("passed-over") || variant_is("feature") || variant_is("used-later"))
		plain_build(sized_source);
	if (!variant_is("passed-over") && !variant_is("feature"))
		clCreateKernel(program, "store", NULL);
}

/* Each of these is told no, and the program goes on without. */
static void ask_for_features(void)
{
	static const unsigned char stale[] = "not a binary";
	const cl_queue_properties unheard_of[] = {CL_QUEUE_PROPERTIES, 1 << 20, 0};
	const cl_device_partition_property parts[] = {CL_DEVICE_PARTITION_EQUALLY, 1 << 20, 0};
	cl_platform_id platform = NULL;
	cl_uint count = 0;
	char letter = 0;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
			     NULL));
	clGetDeviceInfo(plain_device, CL_DEVICE_NAME, 1, &letter, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 0, NULL, &count);
	clCreateContextFromType(
		(cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0},
		CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, NULL);
	clCreateSubDevices(plain_device, parts, 0, NULL, &count);
	clCreateCommandQueueWithProperties(plain_context, plain_device, unheard_of, NULL);
	clCreateProgramWithBinary(plain_context, 1, &plain_device, &(size_t){sizeof(stale)},
				  (const unsigned char *[]){stale}, NULL, NULL);
	clReleaseMemObject(NULL);
	clCreateKernel(plain_build(sized_source), "absent", NULL);
}

/* Each is refused at a place of its own. */
#define REFUSED clCreateBuffer(plain_context, 0, (size_t)1 << 50, NULL, NULL)
#define FOUR_TIMES(call) call, call, call, call

static void fail_after_many_probes(cl_kernel kernel)
{
	FOUR_TIMES((FOUR_TIMES((FOUR_TIMES(REFUSED)))));
	clSetKernelArg(kernel, 7, 0, NULL);
}

void probes(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(10 * US);

	if (variant_is("handled"))
		ask_for_features();
	if (variant_is("many"))
		fail_after_many_probes(task.kernel);
	if (variant_is("svm") && !clSVMAlloc(plain_context, CL_MEM_READ_WRITE, (size_t)1 << 50, 0))
		exit(3);
	/* NVIDIA grants a buffer of any size, so the probe that must fail is for a kernel. */
	if (!variant_is("fatal"))
		clCreateBuffer(plain_context, 0, (size_t)1 << 50, NULL, NULL);
	NAME_NEXT_LINE("probe_line");
	if (variant_is("fatal") && !clCreateKernel(plain_build(PLAIN_SOURCE), "absent", NULL))
		exit(3);
	launch(queue, &task);
	MUST(clFinish(queue));
}

void cancelled(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(10 * US);
	cl_event user = clCreateUserEvent(plain_context, NULL);
	cl_event launched = launch_after(queue, &task, 1, &user);

	MUST(clSetUserEventStatus(user, variant_is("error") ? -1 : CL_COMPLETE));
	clWaitForEvents(1, &launched);
}
