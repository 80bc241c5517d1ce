/* The wrappers of calls that hold the host: flushes, waits and set-up. */
#include "clgantt/watch/layer/calls/calls.h"

/* The first clGetPlatformIDs enters as a preload, installs the layer, and so enters again. */
static _Thread_local bool in_setup;

static struct open_call *open_call_of(const struct shared_record *record)
{
	struct open_call *place = connection_open_call(record->name, record->called_ns);

	if (!place)
		return NULL;
	place->stack = record->stack;
	place->thread = record->thread;
	place->queue = record->queue;
	place->device = record->device;
	place->kind = record->kind;
	return place;
}

struct host_call host_call_begin(const struct queue *queue, enum command_kind kind,
				 const char *name, struct event_list waits)
{
	bool sets_up = kind == COMMAND_SETUP || kind == COMMAND_BUILD;

	if ((sets_up && in_setup) || !connection_memory() ||
	    (kind == COMMAND_SETUP && trial_is_timed()))
		return (struct host_call){0};
	in_setup |= sets_up;

	struct host_call call = {queues_describe(queue, kind, name_table_literal(name), waits),
				 .reported = true};

	events_awaited(&call.report);
	/* No finding names a flush, and programs make many. */
	if (kind != COMMAND_FLUSH)
		call.report.record.stack = stacks_capture(call.report.record.name);
	call.report.record.called_ns = clock_now_ns();
	if (kind != COMMAND_FLUSH)
		call.place = open_call_of(&call.report.record);
	return call;
}

void host_call_end(struct host_call *call)
{
	struct shared_record *record = &call->report.record;

	if (!record->called_ns)
		return;
	if (record->kind == COMMAND_SETUP || record->kind == COMMAND_BUILD)
		in_setup = false;
	record->returned_ns = record->seen_ns = clock_now_ns();
	if (call->reported)
		connection_push(&call->report);
	if (call->place)
		call->place->kind = 0;
	connection_close_call(call->place);
}

struct host_call host_call_begin_setup(const char *name)
{
	return host_call_begin(NULL, COMMAND_SETUP, name, (struct event_list){0});
}

#define SET_UP(type, name, parameters, arguments, ...)                                             \
	SETUP_WRAPPER(type, name, parameters, arguments, (void)0)
SETUP(SET_UP)

/* A call that fails has neither flushed nor waited. */
static cl_int end_if_done(struct host_call *call, cl_int status)
{
	call->reported = call->reported && (status == CL_SUCCESS ||
					    status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	host_call_end(call);
	return status;
}

/* Releasing a queue also flushes it. */
cl_int watch_clReleaseCommandQueue(QUEUE)
{
	struct host_call call =
		host_call_begin(queues_find(queue) ? queues_watched(queue) : NULL, COMMAND_SETUP,
				"clReleaseCommandQueue", (struct event_list){0});
	struct queue *known = queues_find(queue);

	/* Most drivers wait for the queue's commands here, and programs rely on that. */
	uploads_learnt_of_queue(known, call.report.record.called_ns, false);
	if (objects_release(queue, OBJECT_QUEUE) && known) {
		pending_release_queue(known);
		spread_release(known);
	}
	spread_flush(known);
	added_order_release_queue(known);
	queues_flushed(known, call.report.record.called_ns);
	return end_if_done(&call, below.clReleaseCommandQueue(queue));
}

/* A released queue's callbacks may come late, and its events would keep the context until then. */
cl_int watch_clReleaseContext(cl_context context)
{
	struct host_call call = host_call_begin_setup("clReleaseContext");

	pending_collect();
	objects_release(context, OBJECT_CONTEXT);

	cl_int status = below.clReleaseContext(context);

	host_call_end(&call);
	return status;
}

cl_int watch_clFlush(QUEUE)
{
	struct host_call call = host_call_begin(queues_watched(queue), COMMAND_FLUSH, "clFlush",
						(struct event_list){0});
	struct queue *known = queues_find(queue);

	if (!queues_flushed(known, call.report.record.called_ns))
		cost_skip_call();
	spread_flush(known);
	return end_if_done(&call, FORWARD(below.clFlush(queue)));
}

static struct shared_link link_of(const struct host_call *call)
{
	return (struct shared_link){call->report.record.name, call->report.record.stack};
}

struct wait {
	struct host_call call;
	struct blocked_call blocked;
};

/* A thread that is cancelled in a wait must leave no pointer to its stack behind. */
static void abandon(void *wait)
{
	struct wait *own = wait;

	stalls_unblock(&own->blocked);
	own->call.reported = false;
	host_call_end(&own->call);
}

/* Waits for the queue, or without one for the events. */
static cl_int block(struct wait *wait, const cl_command_queue *queue)
{
	struct event_list waits = wait->blocked.waits;
	volatile cl_int status = CL_SUCCESS;

	stalls_block(&wait->blocked);
	pending_wake();
	pthread_cleanup_push(abandon, wait);
	status = FORWARD(queue ? below.clFinish(*queue)
			       : below.clWaitForEvents(waits.count, waits.events));
	pthread_cleanup_pop(false);
	end_if_done(&wait->call, status);
	if (status == CL_SUCCESS)
		failures_note_good_wait(wait->call.report.record.called_ns);
	stalls_unblock(&wait->blocked);
	return status;
}

/* Each wait collects at once, since a program may end with _exit right after its last one. */
cl_int watch_clFinish(QUEUE)
{
	struct queue *watched = queues_watched(queue);
	struct wait wait = {
		host_call_begin(watched, COMMAND_WAIT, "clFinish", (struct event_list){0})};
	int64_t called_ns = wait.call.report.record.called_ns;

	wait.blocked = (struct blocked_call){link_of(&wait.call), .queue = watched};
	queues_flushed(watched, called_ns);
	if (watched)
		watched->flights.awaited_ns = called_ns;

	uint64_t place = spread_join(queues_find(queue));
	cl_int status = block(&wait, &queue);

	uploads_learnt_of_queue(watched, called_ns, status == CL_SUCCESS);
	if (watched)
		watched->flights.awaited_ns = 0;
	if (status == CL_SUCCESS)
		spread_learnt(watched, place);
	if (watched && status == CL_SUCCESS)
		watched->finished_ns = called_ns;
	pending_collect();
	return status;
}

cl_int watch_clWaitForEvents(cl_uint count, const cl_event *waits)
{
	struct event_list list = {count, waits};
	struct wait wait = {host_call_begin(NULL, COMMAND_WAIT, "clWaitForEvents", list)};

	wait.blocked = (struct blocked_call){link_of(&wait.call), list};
	events_flushed(list, wait.call.report.record.called_ns);
	flights_await(list);

	cl_int status = block(&wait, NULL);

	for (cl_uint i = 0; waits && i < count; i++)
		uploads_learnt_of_event(waits[i], status == CL_SUCCESS);
	flights_awaited(list, status);
	if (status == CL_SUCCESS)
		events_known(list);

	pending_collect();
	return status;
}
