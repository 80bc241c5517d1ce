/*
 * The wrappers that make and query queues. They turn profiling on, and hide that from the program.
 */
#include "clgantt/watch/layer/calls/calls.h"

#include <string.h>

static atomic_bool any_forced;

static cl_command_queue queue_of_event(cl_event event)
{
	cl_command_queue handle = NULL;

	below.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &handle,
			     NULL);
	return handle;
}

/* What a program asks of a new queue. Without a `maker`, it uses clCreateCommandQueue. */
struct queue_request {
	cl_context context;
	cl_device_id device;
	cl_command_queue_properties flags;
	queue_maker *maker;
	const cl_queue_properties *list;
	size_t count;    /* of the list's entries before its end */
	size_t flags_at; /* the place of CL_QUEUE_PROPERTIES in the list, or else its end */
};

static cl_command_queue make_as_asked(const struct queue_request *asked, STATUS)
{
	return asked->maker ? asked->maker(asked->context, asked->device, asked->list, status)
			    : below.clCreateCommandQueue(asked->context, asked->device,
							 asked->flags, status);
}

static cl_command_queue make_with_profiling(struct queue_request request, STATUS)
{
	cl_queue_properties list[PROPERTIES_MAX + 2] = {0};

	if (request.count)
		memcpy(list, request.list, request.count * sizeof(*list));
	list[request.flags_at] = CL_QUEUE_PROPERTIES;
	list[request.flags_at + 1] = request.flags |= CL_QUEUE_PROFILING_ENABLE;
	request.list = list;
	return make_as_asked(&request, status);
}

static bool can_add_profiling(const struct queue_request *asked)
{
	cl_command_queue_properties offered = 0;

	return connection_memory() && !trial_is_timed() && asked->device &&
	       asked->count < PROPERTIES_MAX &&
	       !(asked->flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) &&
	       below.clGetDeviceInfo(asked->device, CL_DEVICE_QUEUE_PROPERTIES, sizeof(offered),
				     &offered, NULL) == CL_SUCCESS &&
	       offered & CL_QUEUE_PROFILING_ENABLE;
}

static cl_command_queue_properties flags_of(cl_command_queue handle)
{
	cl_command_queue_properties flags = 0;

	below.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof(flags), &flags, NULL);
	return flags;
}

/*
 * Profiling can change a driver's answer: ROCm refuses the out-of-order flag alone, and beside
 * another flag grants an in-order queue. So a request with any property is first tried as it is,
 * and the profiled queue is used only if it comes out the same. `forced` says whether it is used.
 */
static cl_command_queue make_queue(const struct queue_request *asked, STATUS, bool *forced)
{
	cl_command_queue_properties granted = 0;
	cl_command_queue handle = NULL;

	if (!can_add_profiling(asked))
		return make_as_asked(asked, status);
	if (asked->flags || asked->count > (asked->flags_at < asked->count ? 2 : 0)) {
		if (!(handle = make_as_asked(asked, status)))
			return NULL;
		granted = flags_of(handle);
		below.clReleaseCommandQueue(handle);
	}
	handle = make_with_profiling(*asked, status);
	if ((*forced = handle && flags_of(handle) == (granted | CL_QUEUE_PROFILING_ENABLE)))
		return handle;
	if (handle)
		below.clReleaseCommandQueue(handle);
	return make_as_asked(asked, status);
}

static cl_command_queue create_queue(const char *name, const struct queue_request *asked, STATUS)
{
	struct host_call call = host_call_begin_setup(name);
	bool forced = false;
	cl_command_queue handle = make_queue(asked, status, &forced);
	struct queue *queue = queues_add(handle);

	objects_add(&(struct object){handle, OBJECT_QUEUE, call.report.record.stack});
	/* The program may rely only on the order that it asked for, whatever the driver gave it. */
	if (queue)
		queue->mode = (asked->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
				      ? QUEUE_OUT_OF_ORDER
				      : QUEUE_IN_ORDER;
	if (queue && forced)
		any_forced = queue->forced = true;
	if (queue && forced && asked->list) {
		queue->maker = asked->maker;
		memcpy(queue->asked, asked->list, (asked->count + 1) * sizeof(*asked->list));
	}
	if (queue && queue->device >= 0) {
		call.report.record.queue = queue->number;
		call.report.record.device = (uint8_t)queue->device;
	}
	host_call_end(&call);
	return handle;
}

cl_command_queue watch_clCreateCommandQueue(cl_context context, cl_device_id device,
					    cl_command_queue_properties properties, STATUS)
{
	return create_queue("clCreateCommandQueue",
			    &(struct queue_request){context, device, properties}, status);
}

cl_command_queue make_profiled_queue(queue_maker *make, const char *name, cl_context context,
				     cl_device_id device, const cl_queue_properties *properties,
				     cl_int *status)
{
	struct queue_request asked = {context, device, 0, make, properties};

	while (properties && properties[asked.count])
		asked.count += 2;
	while (asked.flags_at < asked.count && properties[asked.flags_at] != CL_QUEUE_PROPERTIES)
		asked.flags_at += 2;
	if (asked.flags_at < asked.count)
		asked.flags = properties[asked.flags_at + 1];
	return create_queue(name, &asked, status);
}

cl_command_queue watch_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
							  const cl_queue_properties *properties,
							  STATUS)
{
	return make_profiled_queue(below.clCreateCommandQueueWithProperties,
				   "clCreateCommandQueueWithProperties", context, device,
				   properties, status);
}

/* From OpenCL 1.0. If the program turns profiling off, it stays on and is hidden instead. */
cl_int watch_clSetCommandQueueProperty(QUEUE, cl_command_queue_properties properties,
				       cl_bool enable, cl_command_queue_properties *before)
{
	const cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
	struct queue *known = queues_find(queue);
	bool hides = known && known->profiled && !enable;

	spread_stop(known);

	cl_int status = below.clSetCommandQueueProperty(
		queue, hides ? properties & ~profiling : properties, enable, before);

	if (!known || status != CL_SUCCESS)
		return status;
	if (before && known->forced)
		*before &= ~profiling;
	if (properties & profiling) {
		any_forced = true;
		known->forced = hides;
	}
	if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		known->mode = enable ? QUEUE_OUT_OF_ORDER : QUEUE_IN_ORDER;
	return status;
}

static const struct queue *find_forced(cl_command_queue handle)
{
	const struct queue *queue = queues_find(handle);

	return queue && queue->forced ? queue : NULL;
}

/* Drivers differ in how they echo the list, so this queries a queue made with the program's. */
static cl_int query_properties_array(const struct queue *forced, size_t room, void *value,
				     size_t *size)
{
	cl_context context = NULL;
	cl_device_id device = NULL;
	cl_int status = CL_SUCCESS;

	below.clGetCommandQueueInfo(forced->handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &context,
				    NULL);
	below.clGetCommandQueueInfo(forced->handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
				    NULL);

	cl_command_queue twin = forced->maker(context, device, forced->asked, &status);

	if (!twin)
		return status;
	status = below.clGetCommandQueueInfo(twin, CL_QUEUE_PROPERTIES_ARRAY, room, value, size);
	below.clReleaseCommandQueue(twin);
	return status;
}

static cl_int answer_empty_list(size_t *size)
{
	if (size)
		*size = 0;
	return CL_SUCCESS;
}

cl_int watch_clGetCommandQueueInfo(QUEUE, QUERY)
{
	const struct queue *forced = find_forced(queue);
	size_t bytes = 0;

	if (forced && name == CL_QUEUE_PROPERTIES_ARRAY &&
	    below.clGetCommandQueueInfo(queue, name, 0, NULL, &bytes) == CL_SUCCESS)
		return forced->maker ? query_properties_array(forced, room, value, size)
				     : answer_empty_list(size);

	cl_int status = FORWARD(below.clGetCommandQueueInfo(queue, name, room, value, size));

	if (forced && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value)
		*(cl_command_queue_properties *)value &=
			~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
	return status;
}

cl_int watch_clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room,
				     void *value, size_t *size)
{
	if (any_forced && event && find_forced(queue_of_event(event)))
		return CL_PROFILING_INFO_NOT_AVAILABLE;

	cl_int status = below.clGetEventProfilingInfo(event, name, room, value, size);
	cl_event real = status == CL_SUCCESS ? spread_stood_for(event) : NULL;

	if (real)
		status = below.clGetEventProfilingInfo(real, name, room, value, size);
	/* Only a complete command has a START or an END, so the host learns that it is done. */
	if (status == CL_SUCCESS && name >= CL_PROFILING_COMMAND_START &&
	    name <= CL_PROFILING_COMMAND_COMPLETE && value && *(const cl_ulong *)value)
		events_note_status(event, CL_COMPLETE, "clGetEventProfilingInfo");
	return status;
}
