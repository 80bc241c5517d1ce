/* Finds out how fast the device is and which calls it has. These programs are not watched. */
#include "programs.h"

#include <string.h>

enum { COPY_TRIALS = 8, CHEAP_CONTEXT_NS = 20000000 };

/* The least time of an upload and a download. */
static int64_t round_trip_ns(void)
{
	cl_command_queue queue = plain_queue(0);
	void *host = pinned_memory(queue, COPY_BYTES);
	cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, COPY_BYTES, NULL);
	int64_t least_ns = INT64_MAX;

	for (int i = 0; i < COPY_TRIALS; i++) {
		int64_t start_ns = plain_now_ns();

		MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, COPY_BYTES, host, 0, NULL,
					  NULL));
		MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, COPY_BYTES, host, 0, NULL,
					 NULL));

		int64_t taken_ns = plain_now_ns() - start_ns;

		least_ns = taken_ns < least_ns ? taken_ns : least_ns;
	}
	return least_ns;
}

/* This also fills the driver's cache, so that no watched program waits for these kernels'
 * compilation. */
void calibrate(void)
{
	print_figure("ROUNDS_PER_MS", plain_rounds(MS));
	print_figure("FILLING_ROUNDS",
		     plain_rounds_of_groups((size_t)plain_units() * FILLING_GROUPS, 4 * KERNEL_NS));
	print_figure("ROUND_TRIP_NS", round_trip_ns());
}

/* A driver may refuse the flag, or accept it and make an in-order queue. */
static bool has_out_of_order_queues(void)
{
	cl_command_queue_properties properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	cl_command_queue queue =
		clCreateCommandQueue(plain_context, plain_device, properties, NULL);

	if (!queue)
		return false;
	MUST(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof(properties), &properties,
				   NULL));
	return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static bool has_program_variables(void)
{
	size_t bytes = 0;

	clGetDeviceInfo(plain_device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof(bytes), &bytes,
			NULL);
	return bytes;
}

/* On an H200, one takes 0.2 s or more, and the driver refuses the 102nd. */
static bool has_cheap_contexts(void)
{
	int64_t start_ns = plain_now_ns();

	MUST(clReleaseContext(clCreateContext(NULL, 1, &plain_device, NULL, NULL, NULL)));
	return plain_now_ns() - start_ns < CHEAP_CONTEXT_NS;
}

void features(void)
{
	static char extensions[1 << 16];
	cl_device_exec_capabilities runs = 0;
	cl_bool unified = CL_TRUE;
	cl_bool images = CL_FALSE;
	cl_device_type type = 0;
	cl_device_svm_capabilities svm = 0;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_EXTENSIONS, sizeof(extensions), extensions,
			     NULL));
	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof(runs), &runs,
			     NULL));
	clGetDeviceInfo(plain_device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(unified), &unified,
			NULL);
	clGetDeviceInfo(plain_device, CL_DEVICE_IMAGE_SUPPORT, sizeof(images), &images, NULL);
	clGetDeviceInfo(plain_device, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm, NULL);
	clGetDeviceInfo(plain_device, CL_DEVICE_TYPE, sizeof(type), &type, NULL);
	print_figure("cpu", (type & CL_DEVICE_TYPE_CPU) != 0);
	print_figure("fault-errors", !(type & CL_DEVICE_TYPE_CPU) && !unified);
	print_figure("several-units", plain_units() > 1);
	print_figure("out-of-order-queues", has_out_of_order_queues());
	print_figure("own-memory", !unified);
	print_figure("native-kernels", (runs & CL_EXEC_NATIVE_KERNEL) != 0);
	print_figure("command-buffers", strstr(extensions, "cl_khr_command_buffer") != NULL);
	print_figure("khr-queues",
		     extension_function("clCreateCommandQueueWithPropertiesKHR") != NULL);
	print_figure("images", images);
	print_figure("cheap-contexts", has_cheap_contexts());
	print_figure("svm", svm != 0);
	print_figure("usm", strstr(extensions, "cl_intel_unified_shared_memory") != NULL);
	print_figure("program-variables", has_program_variables());
	print_figure("second-device", plain_other_device != NULL);
}

/* A program of its own, because a driver without this call may end the process. */
void try_wait_for_events(void)
{
	cl_command_queue queue = plain_queue(0);
	cl_event marker = NULL;

	MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
	MUST(clEnqueueWaitForEvents(queue, 1, &marker));
	MUST(clFinish(queue));
}
