/* The faults in timestamps, and the batches that some of them come from. */
#include "faults.h"

#include <string.h>

/* A batch that stays short is sent off once it has been asked about this often. */
enum { KEPT = 4096, IDLE_POLLS = 10, FIRST_ZEROED = 200 };

static struct launch {
	cl_command_queue queue;
	cl_event event;
	cl_event last; /* of its batch; NULL while that is open */
	long place;    /* in its batch, from 1 */
	long number;
} launches[KEPT];
static long launch_count, idle_polls;

static struct launch *back(long steps)
{
	return steps <= launch_count && steps <= KEPT ? &launches[(launch_count - steps) % KEPT]
						      : NULL;
}

static struct launch *find(cl_command_queue queue, cl_event event)
{
	for (long steps = 1; back(steps); steps++)
		if (back(steps)->queue == queue || back(steps)->event == event)
			return back(steps);
	return NULL;
}

static void close_batch(cl_command_queue queue)
{
	cl_event last = find(queue, NULL)->event;

	for (long steps = 1; back(steps) && !(back(steps)->queue == queue && back(steps)->last);
	     steps++)
		if (back(steps)->queue == queue)
			back(steps)->last = last;
}

void stamps_note_kernel(cl_command_queue queue, cl_event event)
{
	if (!has(FAULT_BATCH) && !has(FAULT_ZERO_STAMPS))
		return;

	const struct launch *before = find(queue, NULL);
	long place = before && !before->last ? before->place + 1 : 1;
	struct launch *launch = &launches[launch_count++ % KEPT];

	if (launch->event)
		driver.clReleaseEvent(launch->event);
	driver.clRetainEvent(event);
	*launch = (struct launch){queue, event, NULL, place, launch_count};
	idle_polls = 0;
	if (place >= faults[FAULT_BATCH])
		close_batch(queue);
}

static cl_int event_info(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
	const struct launch *launch =
		name == CL_EVENT_COMMAND_EXECUTION_STATUS ? find(NULL, event) : NULL;
	cl_int status = driver.clGetEventInfo(launch && launch->last ? launch->last : event, name,
					      room, value, size);
	cl_int *state = value;

	if (!launch || launch->last || *state != CL_COMPLETE)
		return status;
	if (++idle_polls > IDLE_POLLS)
		close_batch(launch->queue);
	*state = CL_RUNNING;
	return status;
}

static cl_int await(cl_uint count, const cl_event *events)
{
	for (cl_uint i = 0; i < count; i++) {
		const struct launch *launch = find(NULL, events[i]);

		if (launch && !launch->last)
			close_batch(launch->queue);
		if (launch)
			driver.clWaitForEvents(1, &launch->last);
	}
	return driver.clWaitForEvents(count, events);
}

static cl_profiling_info stamp_to_read(cl_profiling_info name)
{
	if (has(FAULT_EARLY_START) && name != CL_PROFILING_COMMAND_END)
		return CL_PROFILING_COMMAND_QUEUED;
	if (has(FAULT_REVERSED) && name >= CL_PROFILING_COMMAND_START)
		return CL_PROFILING_COMMAND_START + CL_PROFILING_COMMAND_END - name;
	return name;
}

/* As on NVIDIA, it happens only to commands that cannot be submitted yet. */
static cl_int keep_or_repeat(cl_event event, cl_int status, cl_profiling_info name, cl_ulong *ticks)
{
	static _Atomic cl_ulong last[4];
	_Atomic cl_ulong *kept = &last[(name - CL_PROFILING_COMMAND_QUEUED) % 4];
	cl_int state = CL_COMPLETE;

	driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
			      NULL);
	if (status == CL_SUCCESS)
		*kept = *ticks;
	else if (state == CL_QUEUED)
		*ticks = *kept;
	return state == CL_QUEUED ? CL_SUCCESS : status;
}

static cl_int stamp(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *size)
{
	const struct launch *launch = find(NULL, event);
	cl_event shared = launch && name == CL_PROFILING_COMMAND_END ? launch->last : NULL;
	cl_int status = driver.clGetEventProfilingInfo(shared ? shared : event, stamp_to_read(name),
						       room, value, size);
	cl_ulong *ticks = value;
	cl_command_type type = 0;

	if (has(FAULT_UNTIMED_FREE))
		driver.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, NULL);
	if (type == CL_COMMAND_SVM_FREE)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	if (ticks && has(FAULT_STALE_STAMPS))
		return keep_or_repeat(event, status, name, ticks);
	if (status != CL_SUCCESS || !ticks)
		return status;
	if (has(FAULT_RATE))
		*ticks /= (cl_ulong)faults[FAULT_RATE];
	if (has(FAULT_CONSTANT))
		*ticks = name - CL_PROFILING_COMMAND_QUEUED;
	if (has(FAULT_ZERO_STAMPS) && launch && launch->number > FIRST_ZEROED &&
	    launch->number % faults[FAULT_ZERO_STAMPS] == 0)
		*ticks = 0;
	return CL_SUCCESS;
}

void stamps_install(cl_icd_dispatch *layer)
{
	layer->clGetEventInfo = event_info;
	layer->clWaitForEvents = await;
	layer->clGetEventProfilingInfo = stamp;
}
