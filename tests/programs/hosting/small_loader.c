/* A loader without layers that, like the Khronos one, gives by name a function it does not export.
 */
#include "../plain.h"

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects,
		      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
	return CL_INVALID_COMMAND_QUEUE;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
	return __extension__(void *) acquire;
}

cl_int clFinish(cl_command_queue command_queue)
{
	return CL_INVALID_COMMAND_QUEUE;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
	return CL_INVALID_VALUE;
}
