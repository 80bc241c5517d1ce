/* Gives PoCL what other drivers have and it lacks. */
#include "faults.h"

#include <string.h>

static cl_int wait_for_events(cl_command_queue queue, cl_uint count, const cl_event *events)
{
	return driver.clEnqueueBarrierWithWaitList(queue, count, events, NULL);
}

/* Intel's unified shared memory, made of SVM. */
static void *allocate_usm(cl_context context, cl_device_id device, const void *properties,
			  size_t size, cl_uint alignment, cl_int *status)
{
	void *memory = driver.clSVMAlloc(context, CL_MEM_READ_WRITE, size, alignment);

	if (status)
		*status = memory ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
	return memory;
}

static cl_command_queue last_usm_queue;

static cl_int fill_usm(cl_command_queue queue, void *memory, const void *pattern,
		       size_t pattern_size, size_t size, cl_uint count, const cl_event *waits,
		       cl_event *event)
{
	last_usm_queue = queue;
	return driver.clEnqueueSVMMemFill(queue, memory, pattern, pattern_size, size, count, waits,
					  event);
}

/* It waits only for the queue of the last fill. */
static cl_int free_usm(cl_context context, void *memory)
{
	cl_int status = last_usm_queue ? driver.clFinish(last_usm_queue) : CL_SUCCESS;

	driver.clSVMFree(context, memory);
	return status;
}

static void *find_function(cl_platform_id platform, const char *name)
{
	typedef void any_function(void);
	const struct {
		const char *name;
		any_function *function;
	} supplied[] = {
		{"clCreateCommandQueueWithPropertiesKHR",
		 (any_function *)driver.clCreateCommandQueueWithProperties},
		{"clDeviceMemAllocINTEL", (any_function *)allocate_usm},
		{"clMemBlockingFreeINTEL", (any_function *)free_usm},
		{"clMemFreeINTEL", (any_function *)free_usm},
		{"clEnqueueMemFillINTEL", (any_function *)fill_usm},
		{"clEnqueueMemcpyINTEL", (any_function *)driver.clEnqueueSVMMemcpy},
		{"clSetKernelArgMemPointerINTEL", (any_function *)driver.clSetKernelArgSVMPointer}};
	void *address = NULL;

	for (size_t i = 0; i < sizeof(supplied) / sizeof(*supplied); i++)
		if (strcmp(name, supplied[i].name) == 0)
			memcpy(&address, &supplied[i].function, sizeof(address));
	return address ? address : driver.clGetExtensionFunctionAddressForPlatform(platform, name);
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
