/* A kernel's illegal access as a GPU shows it: the launch succeeds, and later calls fail. */
#include "faults.h"

#include <string.h>

enum { NVIDIA_FAULT = -9999 };

static bool faulted;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
		     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
		     const cl_event *waits, cl_event *event)
{
	char name[16] = "";

	driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL);
	if (strcmp(name, "stray") != 0)
		return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
						     local, count, waits, event);
	faulted = true;
	return driver.clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

static cl_int finish(cl_command_queue queue)
{
	cl_int status = driver.clFinish(queue);

	return faulted ? CL_INVALID_COMMAND_QUEUE : status;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
			  size_t size, void *host, cl_uint count, const cl_event *waits,
			  cl_event *event)
{
	return faulted ? NVIDIA_FAULT
		       : driver.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host,
						    count, waits, event);
}

void kernel_fault_install(cl_icd_dispatch *layer)
{
	if (!has(FAULT_KERNEL_FAULT))
		return;
	layer->clEnqueueNDRangeKernel = launch;
	layer->clFinish = finish;
	layer->clEnqueueReadBuffer = read_buffer;
}
