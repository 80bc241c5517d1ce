/*
 * Calls OpenCL through what looks like an installed library's header. Each call is on a line that
 * a comment names, and the program prints nothing. It is built in several ways.
 */
#include "../plain.h"

static inline void library_migrate(cl_command_queue queue, cl_mem buffer);
static inline void library_fill(cl_command_queue queue, cl_mem buffer);
static void library_descend(cl_command_queue queue, int depth);

__attribute__((noinline)) static void step(cl_command_queue queue, cl_mem buffer)
{
	library_migrate(queue, buffer); /* migrates */
	library_fill(queue, buffer);    /* fills */
	library_descend(queue, 30);     /* descends */
	MUST(clReleaseMemObject(buffer));
}

int main(void)
{
	plain_open();
	step(plain_queue(0), clCreateBuffer(plain_context, 0, 64, NULL, NULL)); /* steps */
	return 0;
}

#line 1 "/usr/include/library/library.h"
static inline void library_migrate(cl_command_queue queue, cl_mem buffer)
{
	MUST(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, NULL));
}

static inline void library_fill(cl_command_queue queue, cl_mem buffer)
{
	MUST(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, NULL));
}

// NOLINTNEXTLINE(misc-no-recursion): it makes a deep stack
__attribute__((noinline)) static void library_descend(cl_command_queue queue, int depth)
{
	if (depth)
		library_descend(queue, depth - 1);
	else
		MUST(clFinish(queue));
	MUST(CL_SUCCESS);
}
