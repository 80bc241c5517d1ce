/* Keeps what is known of each of the program's queues. */
#include "clgantt/watch/layer/trial_calls.h"

#include <stdlib.h>

enum { BUCKETS = 251 };

static struct queue *_Atomic buckets[BUCKETS];
static atomic_uint queue_count;

struct queue *queues_find(cl_command_queue handle)
{
	struct queue *queue = buckets[(uintptr_t)handle % BUCKETS];

	while (queue && queue->handle != handle)
		queue = queue->chained;
	return queue;
}

void queues_visit(void (*visit)(struct queue *queue))
{
	for (int i = 0; i < BUCKETS; i++)
		for (struct queue *queue = buckets[i]; queue; queue = queue->chained)
			visit(queue);
}

static void forget_queues(void)
{
	for (int i = 0; i < BUCKETS; i++)
		buckets[i] = NULL;
}

ON_FORK(forget_queues)

struct queue *queues_add(cl_command_queue handle)
{
	struct queue *_Atomic *bucket = &buckets[(uintptr_t)handle % BUCKETS];
	struct queue *known = queues_find(handle);
	cl_command_queue_properties properties = 0;
	cl_device_id device = NULL;
	cl_bool unified = CL_TRUE;
	cl_device_type type = CL_DEVICE_TYPE_CPU;

	if (!handle || below.clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id),
						   &device, NULL) != CL_SUCCESS)
		return NULL;

	struct queue *queue = known ? known : calloc(1, sizeof(*queue));

	if (!queue)
		return NULL;
	below.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof(properties), &properties,
				    NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(queue->compute_units),
			      &queue->compute_units, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(queue->largest_group),
			      &queue->largest_group, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(unified), &unified,
			      NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &queue->platform,
			      NULL);
	below.clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &queue->context,
				    NULL);
	queue->gates = queue->barrier_gates = (struct gates){0};
	queue->awaited_tail = 0;
	queue->spread = NULL;
	queue->handle = handle;
	queue->device = devices_add(device);
	queue->number = ++queue_count;
	queue->shares_host_memory = unified;
	queue->on_cpu = type & CL_DEVICE_TYPE_CPU;
	queue->mode = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ? QUEUE_OUT_OF_ORDER
									    : QUEUE_IN_ORDER;
	queue->profiled = properties & CL_QUEUE_PROFILING_ENABLE;
	queue->forced = false;
	queue->released = false;
	queue->maker = NULL;
	for (bool listed = known; !listed;)
		listed = atomic_compare_exchange_weak(bucket, &queue->chained, queue);
	return queue;
}

struct queue *queues_watched(cl_command_queue handle)
{
	struct queue *queue = queues_find(handle);

	queue = queue ? queue : queues_add(handle);
	return queue && queue->device >= 0 && connection_memory() ? queue : NULL;
}

bool queues_flushed(struct queue *queue, int64_t called_ns)
{
	if (!queue || queue->flushed_ns > queue->enqueued_ns)
		return false;
	queue->flushed_ns = called_ns;
	stalls_note_progress();
	return true;
}

struct report queues_describe(const struct queue *queue, enum command_kind kind, uint16_t name,
			      struct event_list waits)
{
	struct report report = {
		{.wait_count = (uint16_t)(waits.events ? MIN(waits.count, SHARED_WAITS_MAX) : 0),
		 .thread = connection_thread(),
		 .name = name,
		 .flags = waits.count > SHARED_WAITS_MAX ? COMMAND_WAITS_UNKNOWN : 0,
		 .kind = (uint8_t)kind,
		 .device = NO_DEVICE},
		waits.events};

	if (waits.events && waits.count > SHARED_WAITS_MAX)
		connection_note_full(FULL_WAITS);
	if (queue) {
		report.record.queue = queue->number;
		report.record.queue_mode = queue->mode;
		report.record.device = (uint8_t)queue->device;
		report.record.state = (queue->forced ? SHARED_FORCED : 0) |
				      (queue->profiled ? 0 : SHARED_UNPROFILED);
	}
	trial_begin_call(queue, &report);
	return report;
}
