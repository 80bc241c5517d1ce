/* The wrappers of user events, status queries and callbacks. */
#include "clgantt/watch/layer/calls/calls.h"

#include <stdlib.h>

/* A thread that asks this often, and enqueues nothing in between, is waiting. */
enum { POLLS_OF_A_WAIT = 2 };

/* pending_events.c keeps user events that are waited for as if they were on this queue. */
static struct queue user_events = {.mode = QUEUE_OUT_OF_ORDER};
static atomic_uint awaited_unset;

struct callback {
	event_callback *function;
	void *data;
	cl_event event;
	int64_t registered_ns;
	cl_int awaited, state;
	bool retained;
	bool is_of_stand_in; /* which stays listed, since the callback may ask for its times */
};

static _Thread_local const struct callback *running_callback;
static _Thread_local bool is_program_thread;

static void forget_events(void)
{
	user_events = (struct queue){.mode = QUEUE_OUT_OF_ORDER};
	awaited_unset = 0;
}

ON_FORK(forget_events)

/* Under the objects' lock. Its record must come before that of anything that waits for it. */
static void list_user_event(struct object *user)
{
	if (!user->event.unset || user->event.entry)
		return;
	gates_close(&user->event);

	struct report report =
		queues_describe(NULL, COMMAND_USER_EVENT,
				name_table_literal("clSetUserEventStatus"), (struct event_list){0});

	report.record.event = (uintptr_t)user->handle;
	report.record.stack = user->stack;
	user->event.entry = pending_add(&user_events, &report);
	user->lingers = user->event.entry;
	awaited_unset += user->lingers;
}

void events_awaited(struct report *report)
{
	is_program_thread |= !running_callback;
	if (report->record.wait_count) {
		objects_lock();
		for (cl_uint i = 0; i < report->record.wait_count; i++) {
			struct object *awaited = objects_find(report->waits[i], OBJECT_EVENT);

			if (awaited)
				list_user_event(awaited);
			else
				report->record.flags |= COMMAND_WAITS_UNKNOWN;
		}
		objects_unlock();
	}
	report->record.state |= awaited_unset ? SHARED_GATED : 0;
}

void events_flushed(struct event_list waits, int64_t called_ns)
{
	objects_lock();
	for (cl_uint i = 0; waits.events && i < waits.count; i++) {
		const struct object *awaited = objects_find(waits.events[i], OBJECT_EVENT);

		if (awaited)
			queues_flushed(awaited->event.queue, called_ns);
	}
	objects_unlock();
}

void events_known(struct event_list waits)
{
	objects_lock();
	for (cl_uint i = 0; i < waits.count; i++) {
		struct object *awaited = objects_find(waits.events[i], OBJECT_EVENT);

		if (awaited) {
			awaited->event.known = true;
			spread_learnt(awaited->event.queue, awaited->event.place);
		}
	}
	objects_unlock();
}

static void end_user_event(struct object *user, bool unlisted)
{
	if (unlisted && user->event.entry) {
		user->event.entry->state = ENTRY_REFUSED;
		awaited_unset--;
	}
}

cl_event watch_clCreateUserEvent(cl_context context, STATUS)
{
	cl_event event = below.clCreateUserEvent(context, status);

	objects_add(&(struct object){event, OBJECT_EVENT,
				     stacks_capture(name_table_literal("clCreateUserEvent")),
				     .end = end_user_event, .event.unset = true});
	return event;
}

static void report_set(struct pending_entry *entry, cl_int state, uint16_t stack)
{
	struct shared_record *record = &entry->report.record;

	record->returned_ns = MAX(clock_now_ns(), record->called_ns);
	record->thread = connection_thread();
	record->stack = stack;
	record->amount = state < CL_COMPLETE;
	/* A wait list can name only earlier records. */
	if (running_callback && running_callback->awaited == CL_COMPLETE &&
	    running_callback->registered_ns < record->called_ns) {
		entry->one_wait = running_callback->event;
		entry->report.waits = &entry->one_wait;
		record->wait_count = 1;
	}
	entry->state = ENTRY_COMPLETE;
	awaited_unset--;
	stalls_note_progress();
}

/* Noted first, since commands may start before the driver returns. */
cl_int watch_clSetUserEventStatus(cl_event event, cl_int state)
{
	uint16_t stack = stacks_capture(name_table_literal("clSetUserEventStatus"));

	objects_lock();

	struct object *user = objects_find(event, OBJECT_EVENT);

	if (user && user->event.unset && state <= CL_COMPLETE) {
		list_user_event(user);
		if (user->event.entry)
			report_set(user->event.entry, state, stack);
		gates_open(&user->event, state);
		user->event = (struct event_facts){.known = true};
		user->lingers = false;
	}
	objects_unlock();
	return below.clSetUserEventStatus(event, state);
}

/* `since_ns` is 0 unless the host had been waiting for this. */
static void report_learnt(cl_event event, const char *how, int64_t since_ns, uint16_t flags)
{
	struct report report = queues_describe(NULL, COMMAND_QUERY, name_table_literal(how),
					       (struct event_list){1, &event});

	report.record.flags |= flags;
	report.record.stack = flags & COMMAND_IN_CALLBACK ? 0 : stacks_capture(report.record.name);
	report.record.returned_ns = report.record.seen_ns = clock_now_ns();
	report.record.called_ns = since_ns ? since_ns : report.record.returned_ns;
	connection_push(&report);
}

/* Returns the facts as they were before this query. */
static struct event_facts count_poll(struct event_facts *event, cl_int state, uint64_t commands)
{
	if (!event->polls || event->polled_commands != commands) {
		event->polls = 0;
		event->polled_ns = clock_now_ns();
		event->polled_commands = commands;
	}
	event->known |= event->queue && event->queue->finished_ns > event->called_ns;

	struct event_facts before = *event;

	event->polls = MIN(event->polls + 1, POLLS_OF_A_WAIT);
	event->known |= state <= CL_COMPLETE;
	event->started |= state == CL_RUNNING;
	return before;
}

void events_note_status(cl_event event, cl_int state, const char *call)
{
	const struct shared_memory *shared = connection_memory();
	struct event_facts before = {.known = true};

	if (state <= CL_RUNNING)
		uploads_learnt_of_event(event, state == CL_COMPLETE);
	objects_lock();

	struct object *object = objects_find(event, OBJECT_EVENT);

	if (object && shared)
		before = count_poll(&object->event, state, shared->commands);
	objects_unlock();

	bool waits = before.polls == POLLS_OF_A_WAIT;

	if (!before.known && !before.started && state == CL_RUNNING)
		notice_started(event, call);
	if (!before.known && state <= CL_COMPLETE) {
		report_learnt(event, call, waits ? before.polled_ns : 0, 0);
		/* As after a wait: the program may go on to count references, or to _exit. */
		if (!running_callback)
			pending_collect();
	} else if (!before.known && waits) {
		stalls_polled(event,
			      (struct shared_link){name_table_literal(call),
						   stacks_capture(name_table_literal(call))});
	}
}

cl_int watch_clGetEventInfo(cl_event event, QUERY)
{
	cl_event real = name == CL_EVENT_COMMAND_TYPE ? spread_stood_for(event) : NULL;
	cl_int status = below.clGetEventInfo(real ? real : event, name, room, value, size);

	if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value)
		events_note_status(event, *(const cl_int *)value, "clGetEventInfo");
	return status;
}

static void run_callback(void *data)
{
	struct callback callback = *(struct callback *)data;
	const struct callback *outer = running_callback;

	free(data);
	uploads_learnt_of_event(callback.event, callback.state == CL_COMPLETE);
	if (callback.awaited == CL_COMPLETE)
		report_learnt(callback.event, "event callback", 0, COMMAND_IN_CALLBACK);
	if (callback.awaited == CL_RUNNING)
		notice_started(callback.event, "event callback");
	running_callback = &callback;
	callback.function(callback.event, callback.state, callback.data);
	running_callback = outer;
	if (callback.is_of_stand_in)
		objects_release(callback.event, OBJECT_EVENT);
	if (callback.retained)
		below.clReleaseEvent(callback.event);
}

static void CL_CALLBACK call_back(cl_event event, cl_int state, void *data)
{
	struct callback *callback = data;

	callback->state = state;
	callback->retained = added_order_is_used() && !is_program_thread && !running_callback &&
			     below.clRetainEvent(event) == CL_SUCCESS;
	if (callback->retained)
		callback_thread_run(run_callback, callback);
	else
		run_callback(callback);
}

cl_int watch_clSetEventCallback(cl_event event, cl_int state, event_callback *callback, void *data)
{
	struct callback *own =
		(state != CL_SUBMITTED || added_order_is_used()) && callback && connection_memory()
			? malloc(sizeof(*own))
			: NULL;

	is_program_thread |= !running_callback;
	if (!own)
		return below.clSetEventCallback(event, state, callback, data);
	*own = (struct callback){callback,       data,  event,
				 clock_now_ns(), state, .is_of_stand_in = spread_stood_for(event)};
	if (own->is_of_stand_in)
		objects_retain(event, OBJECT_EVENT);

	cl_int status = FORWARD(below.clSetEventCallback(event, state, call_back, own));

	if (status != CL_SUCCESS && own->is_of_stand_in)
		objects_release(event, OBJECT_EVENT);
	if (status != CL_SUCCESS)
		free(own);
	return status;
}
