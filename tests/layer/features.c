/* Gives PoCL what other drivers have and it lacks. */
#include "faults.h"

#include <string.h>

static cl_int wait_for_events(cl_command_queue queue, cl_uint count, const cl_event *events)
{
	return driver.clEnqueueBarrierWithWaitList(queue, count, events, NULL);
}

static void *find_function(cl_platform_id platform, const char *name)
{
	void *address = NULL;

	if (strcmp(name, "clCreateCommandQueueWithPropertiesKHR") != 0)
		return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
	memcpy(&address, &driver.clCreateCommandQueueWithProperties, sizeof(address));
	return address;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
			  size_t *size)
{
	cl_int status = driver.clGetDeviceInfo(device, name, room, value, size);

	if (status == CL_SUCCESS && name == CL_DEVICE_HOST_UNIFIED_MEMORY && value &&
	    has(FAULT_OWN_MEMORY))
		*(cl_bool *)value = CL_FALSE;
	if (status == CL_SUCCESS && name == CL_DEVICE_TYPE && value && has(FAULT_GPU))
		*(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
	return status;
}

void features_install(cl_icd_dispatch *layer)
{
	if (has(FAULT_OWN_MEMORY) || has(FAULT_GPU))
		layer->clGetDeviceInfo = device_info;
	if (!has(FAULT_EXTRA_CALLS))
		return;
	layer->clEnqueueWaitForEvents = wait_for_events;
	layer->clGetExtensionFunctionAddressForPlatform = find_function;
}
