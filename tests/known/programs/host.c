/* Programs that leave the device idle while the host builds, allocates or does its own work. */
#include "programs.h"

#include <stdio.h>
#include <stdlib.h>

/*
 * What a build or a buffer costs differs a thousandfold between drivers, and with their caches. So
 * each turn repeats its call for TURN_NS, and the kernel is short beside that.
 */
#define TURN_NS (50 * MS)
#define SHORT_KERNEL_NS (250 * US)

enum { TURNS = 6, LIBRARY_PROGRAMS = 4 };

void slow_host(void)
{
	cl_command_queue queue = plain_queue(0);
	bool quick = variant_is("quick");
	struct task task = task_lasting(quick ? 2 * KERNEL_NS : SHORT_KERNEL_NS);
	int64_t work_ns = 0;

	for (int turn = 0; turn < TURNS; turn++) {
		work_ns += host_work(quick ? MS : TURN_NS);
		launch(queue, &task);
		if (variant_is("finish"))
			MUST(clFinish(queue));
	}
	MUST(clFinish(queue));
	print_figure("work_ns", work_ns);
}

/* The loop has no wait. */
void builds(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(SHORT_KERNEL_NS);
	int count = 1;

	for (int turn = 0; turn < TURNS; turn++) {
		int64_t until_ns = plain_build_ns + (variant_is("in-loop") ? TURN_NS : 0);

		for (; plain_build_ns < until_ns; count++)
			MUST(clReleaseProgram(plain_build(PLAIN_SOURCE)));
		launch(queue, &task);
	}
	MUST(clFinish(queue));
	print_figure("builds", count);
	print_figure("build_ns", plain_build_ns);
}

/* Each of a few turns builds the one source with a constant of its own. */
void options(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(SHORT_KERNEL_NS);
	const char *source = PLAIN_SOURCE;

	for (int turn = 0; turn < 5; turn++) {
		cl_program program =
			clCreateProgramWithSource(plain_context, 1, &source, NULL, NULL);
		char option[32];

		snprintf(option, sizeof(option), "-DTURN=%d", turn);
		MUST(clBuildProgram(program, 0, NULL, option, NULL, NULL));
		MUST(clReleaseProgram(program));
		launch(queue, &task);
	}
	MUST(clFinish(queue));
}

/* It builds each of its programs when it first needs it, between kernels. */
void library(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = {.buffer = make_buffer(CL_MEM_READ_WRITE, sizeof(cl_uint), NULL),
			    .items = PLAIN_GROUP_SIZE};

	for (int i = 0; i < LIBRARY_PROGRAMS; i++) {
		cl_int status = CL_SUCCESS;
		char name[32];
		char source[128];

		snprintf(name, sizeof(name), "routine%d", i);
		snprintf(source, sizeof(source),
			 "kernel void %s(global uint *out) { if (!get_global_id(0)) *out = %d; }",
			 name, i);
		task.kernel = clCreateKernel(plain_build(source), name, &status);
		MUST(status);
		MUST(clSetKernelArg(task.kernel, 0, sizeof(cl_mem), &task.buffer));
		launch(queue, &task);
		MUST(clFinish(queue));
	}
	print_figure("build_ns", plain_build_ns);
}

struct allocations {
	int64_t count, time_ns;
};

static void allocate_for(struct allocations *made, int64_t time_ns, void *input)
{
	int64_t start_ns = plain_now_ns();

	for (; plain_now_ns() - start_ns < time_ns; made->count++)
		MUST(clReleaseMemObject(make_buffer(CL_MEM_COPY_HOST_PTR, COPY_BYTES, input)));
	made->time_ns += plain_now_ns() - start_ns;
}

/* A clFinish follows each launch, and costs little beside the buffers. */
void buffers(void)
{
	void *input = host_memory(COPY_BYTES);
	int64_t start_ns = plain_now_ns();
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(SHORT_KERNEL_NS);
	struct allocations made = {1, plain_now_ns() - start_ns};

	for (int turn = 0; turn < TURNS; turn++) {
		if (turn == 0 || variant_is("in-loop"))
			allocate_for(&made, TURN_NS, input);
		launch(queue, &task);
		MUST(clFinish(queue));
	}
	print_figure("buffers", made.count);
	print_figure("setup_ns", opening_ns + made.time_ns);
	free(input);
}

/* All that would be a fault in a loop happens once, before the only kernel. */
void long_setup(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(KERNEL_NS);
	void *input = host_memory(COPY_BYTES);
	struct allocations made = {0};

	allocate_for(&made, TURN_NS, input);
	host_work(3 * TURN_NS);
	launch(queue, &task);
	plain_read(queue, &task);
	free(input);
}
