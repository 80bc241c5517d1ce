/* Has many of one thing, to reach a limit of `watch`: crowd WHAT COUNT. */
#include "plain.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BYTES = 4096, LEAKS = 200, FORKS = 15 };

static cl_command_queue queue;
static cl_mem buffer;
static const char *what;
static int count;

static bool is(const char *name)
{
	return strcmp(what, name) == 0;
}

static cl_mem new_buffer(size_t bytes)
{
	return clCreateBuffer(plain_context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

static void fill(cl_command_queue on, cl_mem memory, cl_event *event)
{
	MUST(clEnqueueFillBuffer(on, memory, "x", 1, 0, 1, 0, NULL, event));
}

/* So many queues are made and released between the two sides of a race. */
static void queues(void)
{
	cl_command_queue first = queue;
	cl_mem contested = new_buffer(BYTES);

	fill(first, contested, NULL);
	for (int i = 0; i < count - 2; i++) {
		cl_command_queue other = plain_queue(0);

		if (!is("unused-queues"))
			fill(other, new_buffer(1), NULL);
		if (is("idle-queues") || is("ordered-queues"))
			MUST(clFinish(other));
		MUST(clReleaseCommandQueue(other));
	}
	fill(first, contested, NULL);
	if (is("ordered-queues"))
		MUST(clFinish(first));
	queue = plain_queue(0);
	fill(queue, contested, NULL);
	MUST(clFinish(first));
}

static volatile int turns;

/* Each bit of the number chooses one of two calls, so that each number has a stack of its own. */
// NOLINTNEXTLINE(misc-no-recursion)
static __attribute__((noinline)) void descend(int number, int depth, bool fills)
{
	if (!depth) {
		MUST(fills ? clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 1, 0, NULL, NULL)
			   : clFinish(queue));
	} else if (number & 1) {
		descend(number >> 1, depth - 1, fills);
		turns++;
	} else {
		descend(number >> 1, depth - 1, fills);
		turns--;
	}
}

/* Then it leaks events from a new stack. */
static void stacks(void)
{
	cl_event event = NULL;

	for (int i = 0; i < count; i++)
		descend(i, FORKS, false);
	for (int i = 0; i < LEAKS; i++)
		fill(queue, buffer, is("stacks") ? &event : NULL);
}

static void misuses(void)
{
	clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 1, 0, NULL, NULL, NULL);
	for (int i = 0; i < count; i++)
		descend(i, FORKS, true);
}

/* It makes a queue through each of 1.so, 2.so and so on, which are copies of a plug-in. */
static void libraries(void)
{
	for (int i = 1; i <= count; i++) {
		char path[32];
		cl_command_queue (*make_queue)(cl_command_queue_properties) = NULL;

		snprintf(path, sizeof(path), "./%d.so", i);

		void *library = dlopen(path, RTLD_NOW);

		MUST(!library);
		*(cl_context *)dlsym(library, "plain_context") = plain_context;
		*(cl_device_id *)dlsym(library, "plain_device") = plain_device;
		*(void **)&make_queue = dlsym(library, "plain_queue");
		MUST(clReleaseCommandQueue(make_queue(0)));
	}
}

static void names(void)
{
	char *source = calloc((size_t)count, 32);
	cl_kernel *kernels = calloc((size_t)count, sizeof(cl_kernel));

	for (int i = 0, at = 0; source && i < count; i++)
		at += sprintf(source + at, "kernel void k%d() {}\n", i);
	MUST(clCreateKernelsInProgram(plain_build(source), (cl_uint)count, kernels, NULL));
	fill(queue, buffer, NULL);
	free(kernels);
	free(source);
}

static void wait_list(void)
{
	cl_event *events = calloc((size_t)count, sizeof(cl_event));

	for (int i = 0; events && i < count; i++)
		fill(queue, buffer, &events[i]);
	MUST(clWaitForEvents((cl_uint)count, events));
	free(events);
}

static void *flush(void *unused)
{
	MUST(clFlush(queue));
	return NULL;
}

static void threads(void)
{
	for (int i = 1; i < count; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, flush, NULL);
		pthread_join(thread, NULL);
	}
}

static void *read_after(void *gate)
{
	MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &(char){0}, 1, &(cl_event){gate},
				 NULL));
	return NULL;
}

/* PoCL retains the buffer for each command, which shows when all the threads are in their calls. */
static void blocked_threads(void)
{
	cl_event gate = clCreateUserEvent(plain_context, NULL);
	pthread_t *each = calloc((size_t)count, sizeof(pthread_t));

	for (int i = 0; each && i < count; i++)
		MUST(pthread_create(&each[i], NULL, read_after, gate));
	for (cl_uint references = 0; references <= (cl_uint)count; usleep(1000))
		MUST(clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof(references),
					&references, NULL));
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	for (int i = 0; each && i < count; i++)
		pthread_join(each[i], NULL);
	free(each);
}

/* The process ends while all of them wait for a user event. */
static void flights(void)
{
	cl_event gate = clCreateUserEvent(plain_context, NULL);

	for (int i = 0; i < count; i++)
		MUST(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 1, !i, i ? NULL : &gate, NULL));
	_exit(0);
}

/* Each mapping is of another byte, and the write is of the byte that was mapped first. */
static void mappings(void)
{
	for (int i = 0; i < count; i++)
		clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, (size_t)i, 1, 0, NULL, NULL,
				   NULL);
	fill(queue, buffer, NULL);
}

/* Each is large enough to be checked. The source of the first changes before any wait. */
static void uploads(void)
{
	enum { LARGE = 256 << 10 };
	char *source = calloc(LARGE + (size_t)count, 1);
	cl_mem target = new_buffer(LARGE);

	for (int i = 0; source && i < count; i++)
		MUST(clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, LARGE, source + i, 0, NULL,
					  NULL));
	if (source)
		*source = 1;
	MUST(clFinish(queue));
	free(source);
}

static void small_uploads(void)
{
	static const char source[BYTES];

	for (int i = 0; i < count; i++)
		MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, source, 0, NULL,
					  NULL));
}

/* Each starts past the buffer's end, so the driver refuses it, and its source may change. */
static void refused_uploads(void)
{
	static char source[BYTES];

	for (int i = 0; i < count; i++) {
		if (clEnqueueWriteBuffer(queue, buffer, CL_FALSE, BYTES, BYTES, source, 0, NULL,
					 NULL) != CL_INVALID_VALUE)
			exit(1);
		++*source;
	}
	small_uploads();
}

static void arguments(void)
{
	char source[BYTES] = "kernel void wide(global int *a0";

	for (int i = 1; i < count; i++)
		sprintf(source + strlen(source), ", global int *a%d", i);
	sprintf(source + strlen(source), ") {}");

	cl_kernel kernel = clCreateKernel(plain_build(source), "wide", NULL);

	for (int i = 0; i < count; i++)
		MUST(clSetKernelArg(kernel, (cl_uint)i, sizeof(cl_mem), &(cl_mem){new_buffer(4)}));
	MUST(clEnqueueTask(queue, kernel, 0, NULL, NULL));
}

int main(int word_count, char **words)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {{"idle-queues", queues},
		     {"unused-queues", queues},
		     {"ordered-queues", queues},
		     {"busy-queues", queues},
		     {"stacks", stacks},
		     {"stacks-and-no-leak", stacks},
		     {"misuses", misuses},
		     {"libraries", libraries},
		     {"blocked-threads", blocked_threads},
		     {"flights", flights},
		     {"names", names},
		     {"wait-list", wait_list},
		     {"threads", threads},
		     {"mappings", mappings},
		     {"uploads", uploads},
		     {"small-uploads", small_uploads},
		     {"refused-uploads", refused_uploads},
		     {"arguments", arguments}};

	for (size_t i = 0; word_count == 3 && i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (strcmp(words[1], kinds[i].name) != 0)
			continue;
		what = words[1];
		count = (int)strtol(words[2], NULL, 10);
		plain_open();
		queue = plain_queue(0);
		buffer = new_buffer(BYTES);
		kinds[i].run();
		MUST(clFinish(queue));
		return 0;
	}
	fputs("Usage: crowd WHAT COUNT\n", stderr);
	return 2;
}
