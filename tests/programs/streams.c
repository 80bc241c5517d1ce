/* streams HABIT: four streams of kernels on one in-order queue, to be spread or kept in order. */
#include "plain.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char source[] =
	"uint churn(uint value, uint rounds) {\n"
	"  for (uint i = 0; i < rounds; i++) value = (value ^ value >> 7) * 1664525 + i;\n"
	"  return value;\n"
	"}\n"
	"kernel void declared(global uint *own, global const uint *table, uint rounds) {\n"
	"  own[0] = churn(own[0] + table[0], rounds);\n"
	"}\n"
	"kernel void careless(global uint *own, global uint *table, uint rounds) {\n"
	"  own[0] = churn(own[0] + table[0], rounds);\n"
	"}\n";
static const char printing_source[] =
	"kernel void prints(global uint *own, global const uint *table, uint rounds) {\n"
	"  uint value = own[0];\n"
	"  for (uint i = 0; i < rounds; i++) value = (value ^ value >> 7) * 1664525 + i;\n"
	"  printf(\"%u %u\\n\", rounds, own[0] = value);\n"
	"}\n";

enum { STREAMS = 4, ROUNDS = 400000 };

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffers[STREAMS], table;

static cl_mem make_buffer(cl_uint word)
{
	cl_int status = CL_SUCCESS;
	cl_mem buffer =
		clCreateBuffer(plain_context, CL_MEM_COPY_HOST_PTR, sizeof(word), &word, &status);

	MUST(status);
	return buffer;
}

static void launch(int stream, cl_uint rounds, cl_event *event)
{
	MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[stream]));
	MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &table));
	MUST(clSetKernelArg(kernel, 2, sizeof(rounds), &rounds));
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, 0, NULL,
				    event));
}

/* The later streams are the quicker ones, and so would overtake. */
static void launch_batch(void)
{
	for (int i = 0; i < 4 * STREAMS; i++)
		launch(i % STREAMS, (cl_uint)ROUNDS >> i % STREAMS, NULL);
	MUST(clFinish(queue));
}

static void CL_CALLBACK raise_flag(cl_mem buffer, void *flag)
{
	*(atomic_bool *)flag = true;
}

/* The end of the last kernel's buffer tells the host that the earlier read is complete too. */
static void learn_by_destructor(void)
{
	static atomic_bool destroyed;
	static cl_uint word;

	launch(0, 100 * ROUNDS, NULL);
	MUST(clEnqueueReadBuffer(queue, buffers[0], CL_FALSE, 0, sizeof(word), &word, 0, NULL,
				 NULL));
	launch(1, 0, NULL);
	MUST(clFlush(queue));
	MUST(clSetMemObjectDestructorCallback(buffers[1], raise_flag, &destroyed));
	MUST(clReleaseMemObject(buffers[1]));
	while (!destroyed)
		sched_yield();
	printf("%u\n", word);
}

/* The event must have the kernel's own times, though the program gets a marker's. */
static void time_a_kernel(void)
{
	cl_event events[2];
	cl_ulong times[2];

	launch(0, 0, &events[0]);
	launch(1, 50 * ROUNDS, &events[1]);
	MUST(clWaitForEvents(2, events));
	for (cl_uint i = 0; i < 2; i++)
		MUST(clGetEventProfilingInfo(events[1], CL_PROFILING_COMMAND_START + i,
					     sizeof(cl_ulong), &times[i], NULL));
	puts(times[1] - times[0] > 1000000 ? "a kernel's times" : "a marker's times");
}

int main(int count, char **words)
{
	const char *habit = count > 1 ? words[1] : "";
	bool prints = strcmp(habit, "prints") == 0;
	cl_int status = CL_SUCCESS;

	plain_open();
	queue = plain_queue(CL_QUEUE_PROFILING_ENABLE);
	kernel = clCreateKernel(plain_build(prints ? printing_source : source),
				prints || strcmp(habit, "careless") == 0 ? habit : "declared",
				&status);
	MUST(status);
	table = make_buffer(7);
	for (cl_uint i = 0; i < STREAMS; i++)
		buffers[i] = make_buffer(i);
	do
		launch_batch();
	while (strcmp(habit, "until-stopped") == 0 && access("stop", F_OK) != 0);
	for (int i = 0; i < STREAMS; i++)
		printf("%u\n", plain_read(queue, &(struct task){.buffer = buffers[i]}));
	if (strcmp(habit, "destructor") == 0)
		learn_by_destructor();
	if (strcmp(habit, "profiles") == 0)
		time_a_kernel();
	return 0;
}
