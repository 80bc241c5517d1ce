/*
 * What an ordinary OpenCL program sets up, sharing no code with clgantt. It runs on the device that
 * DEVICE numbers as PLATFORM:DEVICE, and ends at the first error.
 */
#ifndef TESTS_PROGRAMS_PLAIN_H
#define TESTS_PROGRAMS_PLAIN_H

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl.h>
#include <stdint.h>

#define MUST(call) plain_check(call, #call)

#define PLAIN_SOURCE                                                                               \
	"kernel void empty(global uint *cells) {}\n"                                               \
	"kernel void spin(global uint *cells, uint rounds) {\n"                                    \
	"  uint value = get_global_id(0);\n"                                                       \
	"  for (uint i = 0; i < rounds; i++) value = (value ^ value >> 7) * 1664525 + i;\n"        \
	"  if (get_global_id(0) == 0) cells[0]++;\n"                                               \
	"  if (value == 12345) cells[1] = value;\n"                                                \
	"}\n"

enum { PLAIN_GROUP_SIZE = 32 };

extern cl_device_id plain_device;
extern cl_device_id plain_other_device; /* of the same platform; NULL if there is none */
extern cl_context plain_context;
extern int64_t plain_build_ns;        /* spent in clBuildProgram so far */
extern int64_t plain_first_launch_ns; /* when plain_launch was first called; 0 before that */

/* A kernel with a buffer of its own. */
struct task {
	cl_kernel kernel;
	cl_mem buffer;
	size_t items;
};

void plain_check(cl_int status, const char *call);
void plain_open(void);
/* With a count of 2, the context holds plain_other_device too. */
void plain_open_devices(cl_uint count);
cl_program plain_build(const char *source);
/* A new program, not yet built, from the binary of this one, as a cache of binaries makes it. */
cl_program plain_reload(cl_program built);
cl_uint plain_units(void);
int64_t plain_now_ns(void);
cl_command_queue plain_queue(cl_command_queue_properties properties);
/* Each launch adds 1 to the buffer's first word. With no rounds, the kernel is empty. */
struct task plain_task(cl_uint rounds, size_t groups);
void plain_launch(cl_command_queue queue, const struct task *task, const cl_event *after,
		  cl_event *event);
cl_uint plain_read(cl_command_queue queue, const struct task *task);
/* The rounds with which one work-group takes about this long. */
cl_uint plain_rounds(int64_t time_ns);
/* The same for a launch of so many work-groups. */
cl_uint plain_rounds_of_groups(size_t groups, int64_t time_ns);

#endif
