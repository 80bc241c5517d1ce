/* Fails one call of any kind, and counts the objects that are alive. */
#include "faults.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch inner;
static long alive;

static bool fails(const char *name)
{
	static long calls;

	const char *failing = has(FAULT_FAIL_CALL) ? getenv("FAILING") : NULL;

	if (has(FAULT_TRACE))
		dprintf(STDERR_FILENO, "CALL %s\n", name);
	return failing && strcmp(name, failing) == 0 && ++calls == faults[FAULT_FAIL_CALL];
}

/* `gain` is the change in the number of objects if the call succeeds. */
#define CALL(name, gain, parameters, arguments)                                                    \
	static cl_int wrap_##name parameters                                                       \
	{                                                                                          \
		cl_int result = fails(#name) ? CL_OUT_OF_RESOURCES : inner.name arguments;         \
		alive += result == CL_SUCCESS ? (gain) : 0;                                        \
		return result;                                                                     \
	}

#define MAKE(type, name, gain, parameters, arguments)                                              \
	static type wrap_##name parameters                                                         \
	{                                                                                          \
		if (fails(#name)) {                                                                \
			*status = CL_OUT_OF_RESOURCES;                                             \
			return NULL;                                                               \
		}                                                                                  \
		type made = inner.name arguments;                                                  \
		alive += made ? (gain) : 0;                                                        \
		return made;                                                                       \
	}

#define RELEASE(name, type)                                                                        \
	static cl_int wrap_##name(type object)                                                     \
	{                                                                                          \
		alive--;                                                                           \
		return inner.name(object);                                                         \
	}

#define QUERY(name, type)                                                                          \
	CALL(name, 0, (type a, cl_uint b, size_t c, void *d, size_t *e), (a, b, c, d, e))
#define WAITS cl_uint count, const cl_event *waits, cl_event *event

/* clang-format off */
QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetDeviceInfo, cl_device_id)
QUERY(clGetKernelInfo, cl_kernel)
QUERY(clGetEventInfo, cl_event)
QUERY(clGetEventProfilingInfo, cl_event)
CALL(clGetDeviceIDs, 0, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e),
     (a, b, c, d, e))
CALL(clGetKernelWorkGroupInfo, 0, (cl_kernel a, cl_device_id b, cl_uint c, size_t d, void *e, size_t *f),
     (a, b, c, d, e, f))
CALL(clBuildProgram, 0, (cl_program a, cl_uint b, const cl_device_id *c, const char *d,
     void (*e)(cl_program, void *), void *f), (a, b, c, d, e, f))
CALL(clSetKernelArg, 0, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
CALL(clFlush, 0, (cl_command_queue a), (a))
CALL(clFinish, 0, (cl_command_queue a), (a))
CALL(clWaitForEvents, 0, (cl_uint a, const cl_event *b), (a, b))
CALL(clEnqueueNDRangeKernel, event != NULL, (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d,
     const size_t *e, const size_t *f, WAITS), (a, b, c, d, e, f, count, waits, event))
CALL(clEnqueueReadBuffer, event != NULL, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e,
     void *f, WAITS), (a, b, c, d, e, f, count, waits, event))
CALL(clEnqueueWriteBuffer, event != NULL, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e,
     const void *f, WAITS), (a, b, c, d, e, f, count, waits, event))
CALL(clEnqueueFillBuffer, event != NULL, (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e,
     size_t f, WAITS), (a, b, c, d, e, f, count, waits, event))
CALL(clEnqueueCopyBuffer, event != NULL, (cl_command_queue a, cl_mem b, cl_mem c, size_t d, size_t e,
     size_t f, WAITS), (a, b, c, d, e, f, count, waits, event))
CALL(clEnqueueUnmapMemObject, event != NULL, (cl_command_queue a, cl_mem b, void *c, WAITS),
     (a, b, c, count, waits, event))
CALL(clEnqueueMarkerWithWaitList, event != NULL, (cl_command_queue a, WAITS), (a, count, waits, event))
CALL(clEnqueueBarrierWithWaitList, event != NULL, (cl_command_queue a, WAITS), (a, count, waits, event))
MAKE(cl_context, clCreateContext, 0, (const cl_context_properties *a, cl_uint b, const cl_device_id *c,
     void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *status), (a, b, c, d, e, status))
MAKE(cl_command_queue, clCreateCommandQueue, 1, (cl_context a, cl_device_id b, cl_bitfield c,
     cl_int *status), (a, b, c, status))
MAKE(cl_mem, clCreateBuffer, 1, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *status),
     (a, b, c, d, status))
MAKE(cl_program, clCreateProgramWithSource, 1, (cl_context a, cl_uint b, const char **c, const size_t *d,
     cl_int *status), (a, b, c, d, status))
MAKE(cl_kernel, clCreateKernel, 1, (cl_program a, const char *b, cl_int *status), (a, b, status))
MAKE(void *, clEnqueueMapBuffer, event != NULL, (cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d,
     size_t e, size_t f, WAITS, cl_int *status), (a, b, c, d, e, f, count, waits, event, status))
RELEASE(clReleaseEvent, cl_event)
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseMemObject, cl_mem)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
/* clang-format on */

static cl_int wrap_clReleaseContext(cl_context context)
{
	const char *path = getenv("CENSUS");

	if (has(FAULT_CENSUS))
		dprintf(path ? creat(path, 0600) : STDERR_FILENO, "ALIVE %ld\n", alive);
	return inner.clReleaseContext(context);
}

#define WRAP(name) (layer->name = wrap_##name)

void calls_install(cl_icd_dispatch *layer)
{
	inner = *layer;
	WRAP(clGetPlatformInfo);
	WRAP(clGetDeviceInfo);
	WRAP(clGetKernelInfo);
	WRAP(clGetEventInfo);
	WRAP(clGetEventProfilingInfo);
	WRAP(clGetDeviceIDs);
	WRAP(clGetKernelWorkGroupInfo);
	WRAP(clBuildProgram);
	WRAP(clSetKernelArg);
	WRAP(clFlush);
	WRAP(clFinish);
	WRAP(clWaitForEvents);
	WRAP(clEnqueueNDRangeKernel);
	WRAP(clEnqueueReadBuffer);
	WRAP(clEnqueueWriteBuffer);
	WRAP(clEnqueueFillBuffer);
	WRAP(clEnqueueCopyBuffer);
	WRAP(clEnqueueUnmapMemObject);
	WRAP(clEnqueueMarkerWithWaitList);
	WRAP(clEnqueueBarrierWithWaitList);
	WRAP(clCreateContext);
	WRAP(clCreateCommandQueue);
	WRAP(clCreateBuffer);
	WRAP(clCreateProgramWithSource);
	WRAP(clCreateKernel);
	WRAP(clEnqueueMapBuffer);
	WRAP(clReleaseEvent);
	WRAP(clReleaseCommandQueue);
	WRAP(clReleaseMemObject);
	WRAP(clReleaseProgram);
	WRAP(clReleaseKernel);
	WRAP(clReleaseContext);
}
