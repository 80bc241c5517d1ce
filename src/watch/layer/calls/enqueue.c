/* The steps before and after each enqueue, and the wrappers of kernels, markers and barriers. */
#include "clgantt/watch/layer/calls/calls.h"

#include <string.h>

/* The viewer counts what was enqueued and never reported as dropped. */
static void count_unreported(const struct queue *queue)
{
	struct shared_memory *shared = connection_memory();

	if (shared)
		shared->enqueued[queue->device]++;
}

static void count_unwatched(cl_command_queue handle)
{
	struct shared_memory *shared = connection_memory();

	if (shared && queues_find(handle))
		shared->unwatched++;
}

/*
 * The stack is captured here only if the call may never return, as where a kernel's fault ends the
 * process. Otherwise enqueue_end does it, so that the device gets its work sooner.
 */
struct pending_entry *enqueue_begin(cl_command_queue handle, enum command_kind kind,
				    const char *call, uint16_t name, bool blocking,
				    struct event_list waits)
{
	struct queue *queue = queues_watched(handle);

	if (!queue) {
		spread_stop(queues_find(handle));
		count_unwatched(handle);
		return NULL;
	}

	struct report report = queues_describe(
		queue, kind,
		name || kind == COMMAND_KERNEL ? name
					       : name_table_literal(call + strlen("clEnqueue")),
		waits);
	uint16_t call_name = name_table_literal(call);

	events_awaited(&report);
	report.record.state |= blocking ? SHARED_BLOCKING : 0;
	if (report.record.state & (SHARED_BLOCKING | SHARED_GATED) || queue->shares_host_memory)
		report.record.stack = stacks_capture(call_name);
	report.record.flags |= kind == COMMAND_OTHER ? COMMAND_ACCESSES_UNKNOWN : 0;

	struct order_state order = added_order_begin(kind);
	struct pending_entry *entry = pending_add(queue, &report);

	if (!entry) {
		spread_stop(queue);
		count_unreported(queue);
		added_order_cancel(&order);
		return NULL;
	}
	entry->order = order;
	gates_begin(entry, call);
	entry->call = call_name;
	uploads_before_enqueue(entry);
	queue->enqueued_ns = entry->report.record.called_ns;
	if (blocking) {
		queues_flushed(queue, entry->report.record.called_ns + 1);
		entry->blocking = connection_open_call(name_table_literal("blocking transfer"),
						       entry->report.record.called_ns);
	}
	return entry;
}

/* A command that may be spread needs its accesses before the driver's call. Notes that too. */
static bool enqueue_describes_first(struct pending_entry *entry)
{
	return entry && (entry->placement.described = entry->order.spreads);
}

bool enqueue_begin_transfer(struct pending_entry *entry, struct transfer transfer)
{
	if (transfer.changed.start < transfer.changed.end)
		uploads_give_up(transfer.changed);
	entry->report.record.amount = transfer.bytes;
	return entry->report.record.kind == COMMAND_TRANSFER &&
	       transfer.direction != DIRECTION_MAP && enqueue_describes_first(entry);
}

void enqueue_schedule(struct pending_entry *entry, cl_command_queue *handle, cl_uint *count,
		      const cl_event **waits, const cl_event *wanted)
{
	if (!entry)
		return;
	added_order_apply(entry, count, waits);
	spread_place(entry, handle, count, waits, wanted);
}

/*
 * The viewer works out when a marker or a barrier is done, so it needs an event only if it may be
 * part of a hang.
 */
static bool needs_event(const struct shared_record *record)
{
	if (record->kind <= COMMAND_OTHER)
		return !(record->flags & COMMAND_UNTIMED);
	return record->wait_count || record->state & SHARED_GATED;
}

cl_event *enqueue_event(struct pending_entry *entry, cl_event *wanted)
{
	if (!entry)
		return wanted;

	struct shared_record *record = &entry->report.record;
	bool is_work = record->kind <= COMMAND_OTHER;

	if (is_work && !timing_choose(entry, wanted || entry->placement.needs_event))
		record->flags |= COMMAND_UNTIMED;
	if (is_work ? entry->queue->awaits_others : record->wait_count)
		entry->queue->awaits_others = !is_work;
	if (entry->placement.has_stand_in)
		return &entry->event;
	return wanted || !needs_event(record) ? wanted : &entry->event;
}

static void count_enqueue(const struct shared_record *record, cl_int status)
{
	struct shared_memory *shared = connection_memory();

	if (shared && status == CL_SUCCESS) {
		shared->enqueued[record->device]++;
		shared->commands++;
		if (record->kind == COMMAND_KERNEL)
			shared->kernels++;
	}
}

/* Lists the event that the program gets. The layer needs its own reference to the command's. */
static void hand_over(struct pending_entry *entry, cl_event event, struct point *stood_for)
{
	struct shared_record *record = &entry->report.record;

	record->event = (uintptr_t)event;
	objects_add(&(struct object){
		event, OBJECT_EVENT, record->stack, .end = stood_for ? spread_end_event : NULL,
		.event = {entry->queue, record->called_ns, .known = record->state & SHARED_BLOCKING,
			  .gates = entry->gates,
			  .place =
				  rule_keeps_order(record->queue_mode) ? entry->placement.place : 0,
			  .point = stood_for}});
	if (!stood_for && needs_event(record) && below.clRetainEvent(event) == CL_SUCCESS)
		entry->event = event;
}

/* Once its state is stored, the entry belongs to whichever thread collects it. */
cl_int enqueue_end(struct pending_entry *entry, cl_int status, cl_event *wanted)
{
	if (!entry)
		return status;

	struct shared_record *record = &entry->report.record;
	bool blocking = record->state & SHARED_BLOCKING;
	/* A CPU's driver may hold an event's lock while it runs a callback that enqueues. */
	bool helps = !entry->queue->on_cpu;
	bool is_untimed = record->flags & COMMAND_UNTIMED;
	int64_t returned_ns = record->returned_ns = MAX(clock_now_ns(), record->called_ns);

	if (!record->stack)
		record->stack = stacks_capture(entry->call);
	uploads_after_enqueue(entry, status);
	if (status == CL_SUCCESS && record->kind == COMMAND_TRANSFER)
		fingerprints_take(entry);
	if (status == CL_SUCCESS)
		mappings_check(entry);
	gates_end(entry, status == CL_SUCCESS);

	struct point *stood_for = spread_end(entry, status == CL_SUCCESS, wanted);

	if (status == CL_SUCCESS && wanted && *wanted)
		hand_over(entry, *wanted, stood_for);
	added_order_end(entry, status == CL_SUCCESS);
	count_enqueue(record, status);
	flights_returned(entry, status == CL_SUCCESS);
	connection_close_call(entry->blocking);
	atomic_store_explicit(&entry->state,
			      status != CL_SUCCESS ? ENTRY_REFUSED
			      : entry->event       ? ENTRY_ENQUEUED
						   : ENTRY_COMPLETE,
			      memory_order_release);
	if (blocking)
		pending_collect();
	else if (helps)
		pending_help(returned_ns, is_untimed);
	return status;
}

/*
 * Where the driver chooses the local size, only the least number of groups is known. That is
 * reported, as an estimate, if it is enough to fill the device.
 */
static void measure_launch(struct pending_entry *entry, cl_uint dimensions, SIZES global,
			   SIZES local)
{
	struct shared_record *record = &entry->report.record;
	double groups = 1;
	double local_size = local ? 1 : 0;

	for (cl_uint i = 0; i < dimensions; i++) {
		size_t side = local ? MAX(local[i], 1) : 1;
		size_t along = global[i] / side + (global[i] % side > 0);

		groups *= (double)along;
		local_size *= (double)side;
	}
	if (!local && groups > 1) {
		groups /= (double)MAX(entry->queue->largest_group, 1);
		groups = groups >= entry->queue->compute_units ? groups : 0;
		record->flags |= groups > 0 ? COMMAND_GROUPS_ESTIMATED : 0;
	}
	record->amount = (uint32_t)MIN(groups, UINT32_MAX);
	record->local_size = (uint16_t)MIN(local_size, UINT16_MAX);
}

/* Since OpenCL 2.1, a launch without work-items is a marker. */
static bool has_items(cl_uint dimensions, SIZES global)
{
	for (cl_uint i = 0; global && i < dimensions; i++)
		if (!global[i])
			return false;
	return global;
}

static void note_shape(struct pending_entry *entry, cl_kernel kernel, struct launch_sizes sizes)
{
	struct shared_record *record = &entry->report.record;

	record->detail.shape = shapes_number(entry->queue, kernel, record->name, sizes);
}

static uint16_t fold(uint64_t hash)
{
	return (uint16_t)(hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48);
}

static struct item_range items_of(cl_uint dimensions, SIZES offset, SIZES global)
{
	return dimensions == 1 && offset ? (struct item_range){*offset, *global}
					 : (struct item_range){0};
}

/* A launch with more dimensions may be invalid, so its sizes are read only if it is accepted. */
enum { DIMENSIONS_MAX = 3 };

cl_int watch_clEnqueueNDRangeKernel(QUEUE, cl_kernel kernel, cl_uint dimensions, SIZES offset,
				    SIZES global, SIZES local, WAITS)
{
	struct pending_entry *entry =
		enqueue_begin(queue, COMMAND_KERNEL, "clEnqueueNDRangeKernel", kernel_name(kernel),
			      false, (struct event_list){count, waits});
	bool measures_first = entry && global && dimensions <= DIMENSIONS_MAX;

	if (measures_first)
		measure_launch(entry, dimensions, global, local);
	if (measures_first && has_items(dimensions, global) && enqueue_describes_first(entry))
		kernel_add_accesses(entry, kernel, items_of(dimensions, offset, global));
	if (measures_first && !trial_is_timed())
		entry->report.record.variant = fold(
			hash_bytes(kernel_values(kernel), global, dimensions * sizeof(*global)));
	enqueue_schedule(entry, &queue, &count, &waits, event);

	cl_event *asked = enqueue_event(entry, event);
	cl_int status = FORWARD(below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
							     global, local, count, waits, asked));
	bool launched = entry && status == CL_SUCCESS && has_items(dimensions, global);

	if (launched && !trial_is_timed())
		note_shape(entry, kernel, (struct launch_sizes){dimensions, global, local});
	if (launched && !entry->placement.described) {
		if (!measures_first)
			measure_launch(entry, dimensions, global, local);
		kernel_add_accesses(entry, kernel, items_of(dimensions, offset, global));
	}
	return enqueue_end(entry, status, event);
}

cl_int watch_clEnqueueTask(QUEUE, cl_kernel kernel, WAITS)
{
	struct pending_entry *entry =
		enqueue_begin(queue, COMMAND_KERNEL, "clEnqueueTask", kernel_name(kernel), false,
			      (struct event_list){count, waits});

	if (entry) {
		entry->report.record.amount = entry->report.record.local_size = 1;
		enqueue_describes_first(entry);
		kernel_add_accesses(entry, kernel, (struct item_range){0});
		entry->report.record.variant = fold(kernel_values(kernel));
	}
	enqueue_schedule(entry, &queue, &count, &waits, event);
	return enqueue_end(entry,
			   FORWARD(below.clEnqueueTask(queue, kernel, count, waits,
						       enqueue_event(entry, event))),
			   event);
}

#define OTHER(type, name, parameters, arguments, ...)                                              \
	type watch_##name parameters                                                               \
	{                                                                                          \
		__VA_ARGS__;                                                                       \
		ENQUEUE(below.name, arguments, COMMAND_OTHER, name, false, NO_TRANSFER, (void)0);  \
	}
OTHER_WORK(OTHER)

static struct pending_entry *begin_ordering(QUEUE, enum command_kind kind, const char *call,
					    struct event_list waits)
{
	struct pending_entry *entry = enqueue_begin(
		queue, kind, call,
		name_table_literal(kind == COMMAND_MARKER ? "marker" : "barrier"), false, waits);

	spread_pass(entry);
	return entry;
}

cl_int watch_clEnqueueMarkerWithWaitList(QUEUE, WAITS)
{
	struct pending_entry *entry =
		begin_ordering(queue, COMMAND_MARKER, "clEnqueueMarkerWithWaitList",
			       (struct event_list){count, waits});

	return enqueue_end(entry,
			   FORWARD(below.clEnqueueMarkerWithWaitList(queue, count, waits,
								     enqueue_event(entry, event))),
			   event);
}

cl_int watch_clEnqueueBarrierWithWaitList(QUEUE, WAITS)
{
	struct pending_entry *entry =
		begin_ordering(queue, COMMAND_BARRIER, "clEnqueueBarrierWithWaitList",
			       (struct event_list){count, waits});

	return enqueue_end(entry,
			   FORWARD(below.clEnqueueBarrierWithWaitList(queue, count, waits,
								      enqueue_event(entry, event))),
			   event);
}

cl_int watch_clEnqueueMarker(QUEUE, cl_event *event)
{
	struct pending_entry *entry =
		begin_ordering(queue, COMMAND_MARKER, "clEnqueueMarker", (struct event_list){0});

	return enqueue_end(entry, FORWARD(below.clEnqueueMarker(queue, event)), event);
}

cl_int watch_clEnqueueBarrier(QUEUE)
{
	struct pending_entry *entry =
		begin_ordering(queue, COMMAND_BARRIER, "clEnqueueBarrier", (struct event_list){0});

	return enqueue_end(entry, FORWARD(below.clEnqueueBarrier(queue)), NULL);
}

cl_int watch_clEnqueueWaitForEvents(QUEUE, cl_uint count, const cl_event *waits)
{
	struct pending_entry *entry =
		begin_ordering(queue, COMMAND_BARRIER, "clEnqueueWaitForEvents",
			       (struct event_list){count, waits});

	return enqueue_end(entry, FORWARD(below.clEnqueueWaitForEvents(queue, count, waits)), NULL);
}
