/* Reads FAULTS, installs the layer, and holds the faults in devices, queues and launches. */
#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum { QUEUES_MAX = 256, FACTOR_ARGUMENT = 4, STALL_US = 350000 };
enum { DISORDER_QUEUE = 1, DISORDER_BARRIER, DISORDER_WAIT_LIST };

long faults[FAULT_COUNT];
cl_icd_dispatch driver;

static struct {
	cl_command_queue queue;
	bool serial;     /* its kernels run one by one with those of all such queues */
	int until_stall; /* launches; 0 for never */
} queues[QUEUES_MAX];
static unsigned queue_count;
static long in_order_in_a_row; /* of the latest queues */
static cl_event lanes[QUEUES_MAX];
static cl_event gated; /* the latest kernel that waited for a user event */

static const char *const fault_names[FAULT_COUNT] = {
	[FAULT_BATCH] = "batch",
	[FAULT_EARLY_START] = "early-start",
	[FAULT_RATE] = "rate",
	[FAULT_CONSTANT] = "constant",
	[FAULT_REVERSED] = "reversed",
	[FAULT_ZERO_STAMPS] = "zero-stamps",
	[FAULT_STALE_STAMPS] = "stale-stamps",
	[FAULT_UNTIMED_FREE] = "untimed-free",
	[FAULT_SLOW_ENQUEUE] = "slow-enqueue",
	[FAULT_DROP_OOO] = "drop-ooo",
	[FAULT_REFUSE_OOO] = "refuse-ooo",
	[FAULT_LANES] = "lanes",
	[FAULT_SERIAL_PROFILED] = "serial-profiled",
	[FAULT_SLEEP] = "sleep",
	[FAULT_WRONG_RESULTS] = "wrong-results",
	[FAULT_DISORDER] = "disorder",
	[FAULT_LATE_WRITE] = "late-write",
	[FAULT_EARLY_FINISH] = "early-finish",
	[FAULT_UNKNOWN] = "unknown",
	[FAULT_CHATTER] = "chatter",
	[FAULT_ERROR] = "error",
	[FAULT_HANG] = "hang",
	[FAULT_CRASH] = "crash",
	[FAULT_EXIT] = "exit",
	[FAULT_INTERRUPTED] = "interrupted",
	[FAULT_FAIL_CALL] = "fail-call",
	[FAULT_TRACE] = "trace",
	[FAULT_CENSUS] = "census",
	[FAULT_EXTRA_CALLS] = "extra-calls",
	[FAULT_OWN_MEMORY] = "own-memory",
	[FAULT_GPU] = "gpu",
	[FAULT_SERIAL_SHARED] = "serial-shared",
	[FAULT_GATE_HOLDS_ALL] = "gate-holds-all",
	[FAULT_NOISY] = "noisy",
	[FAULT_REMOTE] = "remote",
	[FAULT_KERNEL_CLOCK] = "kernel-clock",
	[FAULT_EMBEDDED] = "embedded",
	[FAULT_NO_COMPILER] = "no-compiler",
	[FAULT_ITEM_SIZE] = "item-size",
	[FAULT_WATCHDOG] = "watchdog",
	[FAULT_ROCM_QUEUES] = "rocm-queues",
	[FAULT_NO_PROFILING] = "no-profiling",
	[FAULT_OWN_ENTRY] = "own-entry",
	[FAULT_PROFILED_OOO] = "profiled-ooo",
	[FAULT_KERNEL_FAULT] = "kernel-fault",
	[FAULT_AMD_CLOCK] = "amd-clock",
	[FAULT_SERIAL_AT_FIRST] = "serial-at-first",
	[FAULT_SERIAL_LATER] = "serial-later",
	[FAULT_SLOW_QUEUES] = "slow-queues",
};

static void read_faults(void)
{
	const char *wanted = getenv("FAULTS");

	for (int i = 0; i < FAULT_COUNT; i++)
		faults[i] = -1;
	while (wanted && *wanted) {
		size_t length = strcspn(wanted, "=,");
		int i = 0;

		while (i < FAULT_COUNT && (strlen(fault_names[i]) != length ||
					   strncmp(fault_names[i], wanted, length) != 0))
			i++;
		if (i == FAULT_COUNT)
			abort();
		faults[i] = wanted[length] == '=' ? strtol(wanted + length + 1, NULL, 10) : 1;
		wanted += strcspn(wanted, ",");
		wanted += *wanted == ',';
	}
}

static cl_int meet_fate(long moment)
{
	if (faults[FAULT_CRASH] == moment)
		abort();
	if (faults[FAULT_EXIT] == moment)
		_exit(3);
	while (faults[FAULT_HANG] == moment)
		pause();
	return faults[FAULT_ERROR] == moment ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
			   cl_device_id *devices, cl_uint *count)
{
	cl_int status = meet_fate(0);

	return status ? status : driver.clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
			    void *value, size_t *size)
{
	cl_int status = driver.clGetPlatformInfo(platform, name, room, value, size);

	if (has(FAULT_UNKNOWN) && name == CL_PLATFORM_NAME && value)
		snprintf(value, room, "Unknown");
	return status;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
				     cl_command_queue_properties properties, cl_int *status)
{
	if ((has(FAULT_REFUSE_OOO) && properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
	    (has(FAULT_ROCM_QUEUES) && properties == CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
	    (has(FAULT_NO_PROFILING) && properties & CL_QUEUE_PROFILING_ENABLE)) {
		if (status)
			*status = CL_INVALID_QUEUE_PROPERTIES;
		return NULL;
	}
	if (has(FAULT_DROP_OOO) || has(FAULT_ROCM_QUEUES))
		properties &= ~(cl_command_queue_properties)CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	if (faults[FAULT_DISORDER] == DISORDER_QUEUE)
		properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	if (faults[FAULT_SLOW_QUEUES] > queue_count)
		usleep(STALL_US);

	unsigned index = queue_count++ % QUEUES_MAX;
	bool profiled = properties & CL_QUEUE_PROFILING_ENABLE;
	bool out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

	queues[index].queue = driver.clCreateCommandQueue(context, device, properties, status);
	queues[index].serial = profiled && (has(FAULT_SERIAL_PROFILED) ||
					    (out_of_order && has(FAULT_PROFILED_OOO)));
	if (profiled && out_of_order && faults[FAULT_SERIAL_AT_FIRST] > 0)
		queues[index].serial = faults[FAULT_SERIAL_AT_FIRST]--;
	in_order_in_a_row = out_of_order ? 0 : in_order_in_a_row + 1;
	if (has(FAULT_SERIAL_LATER) && in_order_in_a_row > faults[FAULT_SERIAL_LATER])
		queues[index].serial = true;
	/* A queue's first launch is a warm-up, which nothing times. */
	queues[index].until_stall =
		profiled && out_of_order && faults[FAULT_NOISY] > 0 && faults[FAULT_NOISY]-- ? 3
											     : 0;
	return queues[index].queue;
}

/* 0 for a queue that was made by another call. */
static unsigned index_of(cl_command_queue queue)
{
	unsigned index = queue_count ? queue_count - 1 : 0;

	while (index && queues[index % QUEUES_MAX].queue != queue)
		index--;
	return index;
}

static bool has_user_event(cl_uint count, const cl_event *events)
{
	cl_command_type type = 0;

	for (cl_uint i = 0; i < count && type != CL_COMMAND_USER; i++)
		driver.clGetEventInfo(events[i], CL_EVENT_COMMAND_TYPE, sizeof(type), &type, NULL);
	return type == CL_COMMAND_USER;
}

static void keep_event(cl_event *place, cl_event event)
{
	if (*place)
		driver.clReleaseEvent(*place);
	driver.clRetainEvent(*place = event);
}

/* The kernel that a queue's next one has to wait for is kept here; NULL if it runs freely. */
static cl_event *lane_of(cl_command_queue queue, cl_kernel kernel)
{
	unsigned index = index_of(queue);

	if (queues[index % QUEUES_MAX].serial || sharing_has_read_only_buffer(kernel))
		return &lanes[0];
	return has(FAULT_LANES) ? &lanes[index % (unsigned)faults[FAULT_LANES]] : NULL;
}

static bool is_sleeper(cl_kernel kernel)
{
	char name[sizeof("sleeper")] = "";

	return has(FAULT_SLEEP) &&
	       driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL) ==
		       CL_SUCCESS &&
	       strcmp(name, "sleeper") == 0;
}

static void sleep_as_kernel(void *unused)
{
	usleep((useconds_t)faults[FAULT_SLEEP] * 1000);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
		     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
		     const cl_event *waits, cl_event *event)
{
	static long launches;
	static cl_event last;
	cl_event all[1024];
	cl_event own = NULL;
	cl_event *lane = lane_of(queue, kernel);
	int *until_stall = &queues[index_of(queue) % QUEUES_MAX].until_stall;
	bool gates = has(FAULT_GATE_HOLDS_ALL) && has_user_event(count, waits);
	cl_int status = meet_fate(++launches);

	if (*until_stall && !--*until_stall)
		usleep(STALL_US);
	if (last)
		driver.clWaitForEvents(1, &last);
	count = faults[FAULT_DISORDER] == DISORDER_WAIT_LIST ? 0 : count;
	for (cl_uint i = 0; i < count; i++)
		all[i] = waits[i];
	if (lane && *lane)
		all[count++] = *lane;
	if (gated)
		all[count++] = gated;
	if (status == CL_SUCCESS && is_sleeper(kernel))
		status = driver.clEnqueueNativeKernel(queue, sleep_as_kernel, NULL, 0, 0, NULL,
						      NULL, count, count ? all : NULL, &own);
	else if (status == CL_SUCCESS)
		status = driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
						       local, count, count ? all : NULL, &own);
	if (status != CL_SUCCESS)
		return status;
	if (lane)
		keep_event(lane, own);
	if (has(FAULT_SLOW_ENQUEUE))
		keep_event(&last, own);
	if (gates)
		keep_event(&gated, own);
	stamps_note_kernel(queue, own);
	if (event)
		*event = own;
	return event ? CL_SUCCESS : driver.clReleaseEvent(own);
}

static cl_int barrier(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event)
{
	return faults[FAULT_DISORDER] == DISORDER_BARRIER
		       ? CL_SUCCESS
		       : driver.clEnqueueBarrierWithWaitList(queue, count, waits, event);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	static const cl_uint wrong = 12345;

	return driver.clSetKernelArg(kernel, index, size,
				     has(FAULT_WRONG_RESULTS) && index == FACTOR_ARGUMENT &&
						     size == sizeof(wrong)
					     ? &wrong
					     : value);
}

static char chatty_log[256];

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
		    const char *options, void (*notify)(cl_program, void *), void *context)
{
	if (has(FAULT_CHATTER)) {
		dprintf(STDOUT_FILENO, "CHATTER on standard output\n");
		dprintf(STDERR_FILENO, "CHATTER on standard error\n");
		snprintf(chatty_log, sizeof(chatty_log), "%s", options ? options : "");
	}
	return driver.clBuildProgram(program, count, devices, options, notify, context);
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name,
			 size_t room, void *value, size_t *size)
{
	if (!has(FAULT_CHATTER) || name != CL_PROGRAM_BUILD_LOG)
		return driver.clGetProgramBuildInfo(program, device, name, room, value, size);
	if (value)
		snprintf(value, room, "%s", chatty_log);
	if (size)
		*size = strlen(chatty_log) + 1;
	return CL_SUCCESS;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
			       size_t *param_value_size_ret)
{
	const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

	if (param_name != CL_LAYER_API_VERSION ||
	    (param_value && param_value_size < sizeof(version)))
		return CL_INVALID_VALUE;
	if (param_value)
		memcpy(param_value, &version, sizeof(version));
	if (param_value_size_ret)
		*param_value_size_ret = sizeof(version);
	return CL_SUCCESS;
}

static cl_int install(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
		      cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
	static cl_icd_dispatch layer;
	size_t bytes = num_entries * sizeof(void *) < sizeof(driver) ? num_entries * sizeof(void *)
								     : sizeof(driver);

	memcpy(&driver, target_dispatch, bytes);
	layer = driver;
	layer.clGetDeviceIDs = list_devices;
	layer.clGetPlatformInfo = platform_info;
	layer.clCreateCommandQueue = create_queue;
	layer.clEnqueueNDRangeKernel = launch;
	layer.clEnqueueBarrierWithWaitList = barrier;
	layer.clSetKernelArg = set_argument;
	layer.clBuildProgram = build;
	layer.clGetProgramBuildInfo = build_info;
	features_install(&layer);
	devices_install(&layer);
	amd_install(&layer);
	sharing_install(&layer);
	stamps_install(&layer);
	waits_install(&layer);
	kernel_fault_install(&layer);
	calls_install(&layer);
	*layer_dispatch_ret = &layer;
	*num_entries_ret = (cl_uint)(bytes / sizeof(void *));
	return CL_SUCCESS;
}

EXPORTED cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target,
					  cl_uint *own_count, const cl_icd_dispatch **own,
					  const cl_ulong *properties);

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
				 const cl_icd_dispatch **own, const cl_ulong *properties)
{
	read_faults();
	return install(count, target, own_count, own);
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
			    cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
	read_faults();
	return has(FAULT_OWN_ENTRY)
		       ? clInitLayerWithProperties(num_entries, target_dispatch, num_entries_ret,
						   layer_dispatch_ret, NULL)
		       : install(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
