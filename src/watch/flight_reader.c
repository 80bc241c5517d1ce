/* Copies a process's commands in flight and its open calls, and groups them by name and place. */
#include "clgantt/watch/outcome_reader.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/watch/viewer_socket.h"

#include <stdlib.h>
#include <string.h>

/* A command or a call, checked. Its names, device and stack are still the process's numbers. */
struct item {
	struct shared_record record;
	enum flight_state state;
	int64_t since_ns; /* 0 unless it runs, or may */
	bool in_call, reported;
};

/* All that one process has in flight. */
struct item_list {
	const struct viewer *viewer;
	struct watched_process *process;
	int64_t now_ns;
	bool has_running, has_hung_up;
	struct item *items;
	size_t count, capacity;
};

static void add_item(struct item_list *list, const struct item *item)
{
	const struct shared_record *record = &item->record;

	if (record->called_ns < list->viewer->opened_ns || record->called_ns > record->seen_ns ||
	    record->seen_ns > list->now_ns || record->name >= SHARED_NAMES ||
	    record->queue_mode > QUEUE_OUT_OF_ORDER || item->state >= FLIGHT_STATE_COUNT)
		return;
	list->items = memory_room(list->items, list->count, &list->capacity, sizeof(*item));
	list->items[list->count++] = *item;
}

/* The time of a running command ends at the layer's last look, which a stopped process delays. */
static void read_command(struct item_list *list, const struct shared_flight *flight)
{
	int64_t called_ns = flight->called_ns;
	struct item item = {{called_ns, called_ns, list->now_ns, .amount = flight->amount,
			     .queue = flight->queue, .thread = flight->thread,
			     .local_size = flight->local_size, .name = flight->name,
			     .stack = flight->stack, .kind = flight->kind,
			     .queue_mode = flight->queue_mode, .device = flight->device},
			    flight->state,
			    .in_call = flight->in_call,
			    .reported = flight->reported};
	struct shared_record *record = &item.record;

	record->flags = COMMAND_ACCESSES_UNKNOWN | (flight->has_waits ? COMMAND_WAITS_UNKNOWN : 0);
	record->state = flight->blocking && item.in_call ? SHARED_BLOCKING : 0;
	if (item.state >= FLIGHT_MAY_RUN) {
		int64_t started_ns = flight->started_ns;
		int64_t checked_ns = list->process->shared->flights_checked_ns;

		item.since_ns = MAX(started_ns, called_ns);
		record->seen_ns = MAX(MIN(checked_ns, list->now_ns), item.since_ns);
	}
	if (item.in_call)
		record->returned_ns = record->seen_ns;
	if (flight->called_ns != called_ns || record->kind >= COMMAND_FLUSH ||
	    record->device >= SHARED_DEVICES || (item.since_ns && record->kind > COMMAND_OTHER))
		return;
	list->has_running |= item.since_ns != 0;
	add_item(list, &item);
}

static void read_call(struct item_list *list, const struct open_call *call)
{
	int64_t since_ns = call->since_ns;
	struct item item = {{since_ns, list->now_ns, list->now_ns, .queue = call->queue,
			     .thread = call->thread, .name = call->name, .stack = call->stack,
			     .kind = call->kind, .device = call->device},
			    FLIGHT_RUNNING,
			    since_ns};
	struct shared_record *record = &item.record;

	if (record->device >= SHARED_DEVICES || !record->queue)
		record->device = NO_DEVICE;
	if (record->kind == COMMAND_WAIT && record->device == NO_DEVICE)
		record->flags = COMMAND_WAITS_UNKNOWN;
	if (record->kind > COMMAND_FLUSH && record->kind < COMMAND_USER_EVENT)
		add_item(list, &item);
}

static int earliest_first(const void *first, const void *second)
{
	int64_t a = ((const struct item *)first)->record.called_ns;
	int64_t b = ((const struct item *)second)->record.called_ns;

	return (a > b) - (a < b);
}

/* Marks what follows a running command on an in-order queue, and a clFinish of any such queue. */
static void find_those_behind(const struct item_list *list)
{
	struct id_map held_queues = {.value_size = sizeof(bool)};

	for (struct item *item = list->items; item < list->items + list->count; item++) {
		const struct shared_record *record = &item->record;
		bool is_command = record->kind < COMMAND_FLUSH;

		if (is_command && item->since_ns)
			*(bool *)id_map_add(&held_queues, record->queue + UINT64_C(1)) = true;
		else if (id_map_find(&held_queues, record->queue + UINT64_C(1)) &&
			 (is_command ? rule_keeps_order(record->queue_mode)
				     : record->kind == COMMAND_WAIT))
			item->state = FLIGHT_BEHIND;
	}
	id_map_clear(&held_queues);
}

/* False if the viewer has no room for its device. */
static bool translate(const struct item_list *list, const struct item *item,
		      struct arrival *arrival)
{
	struct watched_process *process = list->process;
	struct shared_record *record = &arrival->record;

	*arrival = (struct arrival){item->record, process->number,
				    .unfinished_since_ns = item->since_ns};
	process_renumber(process, arrival);
	return record->device == NO_DEVICE ||
	       (record->device = process_device(process, record->device)) != NO_DEVICE;
}

/* Returns whether it is the first of its group. */
static bool add_flight(const struct item_list *list, const struct item *item,
		       const struct arrival *arrival, struct outcome *outcome)
{
	const struct shared_record *record = &arrival->record;
	struct flight flight = {"", record->stack, record->kind, item->state, list->has_hung_up, 1};
	struct flight *own = outcome->flights;

	process_name(list->process, item->record.name, flight.name, sizeof(flight.name));
	/* A launch of a kernel that does not exist gets no further than its call. */
	if (item->in_call && record->kind == COMMAND_KERNEL && !item->record.name) {
		flight.kind = COMMAND_SETUP;
		TEXT_SET(flight.name, "the launch of an unknown kernel");
	}
	if (item->since_ns)
		flight.running_ns = record->seen_ns - item->since_ns;
	if (flight_runs(&flight))
		flight.like_ns = merger_longest_ns(list->viewer->merger, record);
	while (own < outcome->flights + outcome->flight_count &&
	       !(own->site == flight.site && own->state == flight.state &&
		 own->stopped == flight.stopped && strcmp(own->name, flight.name) == 0))
		own++;
	if (own < outcome->flights + outcome->flight_count) {
		flight.count += own->count;
		*own = flight.running_ns > own->running_ns ? flight : *own;
		own->count = flight.count;
		return false;
	}
	if (outcome->flight_count == FLIGHTS_MAX) {
		outcome->more_flights += flight_is_command(&flight);
		return false;
	}
	outcome->flights[outcome->flight_count++] = flight;
	return true;
}

/*
 * At a process's end, makes a record of a running command or of an open call. If another thread
 * called exit(), an open call is left out, unless some command was still running.
 */
static void add_record(const struct item_list *list, const struct item *item,
		       struct arrival *arrival)
{
	struct watched_process *process = list->process;
	struct shared_record *record = &arrival->record;
	bool is_call = record->kind >= COMMAND_FLUSH;
	bool is_running = !is_call && item->state == FLIGHT_RUNNING && !item->reported;

	if (!is_running && process->shared->exited && !list->has_running)
		return;
	if (!is_running && record->state & SHARED_BLOCKING) {
		*record = (struct shared_record){
			record->called_ns,
			record->seen_ns,
			record->seen_ns,
			.queue = record->queue,
			.thread = record->thread,
			.name = merger_name(list->viewer->merger, "blocking transfer"),
			.stack = record->stack,
			.kind = COMMAND_WAIT,
			.device = record->device};
		arrival->unfinished_since_ns = record->called_ns;
	} else if (!is_running && !is_call) {
		return;
	}
	if (is_running && !item->in_call)
		process->uses[item->record.device].received++;
	merger_add(list->viewer->merger, arrival);
}

/* It is not known which of a queue's untimed commands runs, so they share one bar. */
static void show(const struct item_list *list, const struct item *item, struct arrival arrival,
		 bool is_first, uint32_t *shown_queue)
{
	struct record_merger *merger = list->viewer->merger;
	struct shared_record *record = &arrival.record;

	if (item->state == FLIGHT_MAY_RUN && *shown_queue != record->queue) {
		*shown_queue = record->queue;
		record->name = merger_name(merger, "one of the untimed");
		merger_show_open(merger, &arrival);
	} else if (item->state == FLIGHT_RUNNING || record->kind >= COMMAND_FLUSH ||
		   (item->state == FLIGHT_BEHIND && is_first)) {
		merger_show_open(merger, &arrival);
	}
	if (!(record->state & SHARED_BLOCKING))
		return;
	record->kind = COMMAND_WAIT;
	record->name = merger_name(merger, "blocking transfer");
	record->seen_ns = list->now_ns;
	arrival.unfinished_since_ns = record->called_ns;
	merger_show_open(merger, &arrival);
}

/* What runs or blocks is added first, so that a full table of flights leaves out only others. */
static void report(const struct item_list *list, bool is_last, struct outcome *outcome)
{
	uint32_t shown_queue = 0;

	for (int pass = 0; pass < 2; pass++)
		for (const struct item *item = list->items; item < list->items + list->count;
		     item++) {
			bool is_urgent = item->since_ns || item->record.state & SHARED_BLOCKING;
			struct arrival arrival;

			if (is_urgent == pass || !translate(list, item, &arrival))
				continue;

			bool is_first = add_flight(list, item, &arrival, outcome);

			if (is_last)
				add_record(list, item, &arrival);
			else
				show(list, item, arrival, is_first, &shown_queue);
		}
}

void flight_reader_read(struct watched_process *process, bool is_last, struct outcome *outcome)
{
	const struct shared_memory *shared = process->shared;
	struct item_list list = {process->viewer, process, clock_now_ns(),
				 .has_hung_up =
					 is_last && viewer_socket_has_hung_up(process->socket)};
	uint32_t end = shared->flight_end;
	uint64_t unlisted = shared->unlisted_flights;

	for (uint32_t i = 0; i < MIN(end, SHARED_FLIGHTS); i++)
		if (shared->flights[i].called_ns &&
		    (is_last || shared->flights[i].state || shared->flights[i].blocking))
			read_command(&list, &shared->flights[i]);
	/* While the program runs, waiting commands are read only if some command is seen to run. */
	for (uint32_t i = 0; !is_last && list.has_running && i < MIN(end, SHARED_FLIGHTS); i++)
		if (shared->flights[i].called_ns && !shared->flights[i].state &&
		    !shared->flights[i].blocking)
			read_command(&list, &shared->flights[i]);
	for (int i = 0; i < SHARED_OPEN_CALLS; i++)
		if (shared->open_calls[i].since_ns)
			read_call(&list, &shared->open_calls[i]);
	if (list.count)
		qsort(list.items, list.count, sizeof(*list.items), earliest_first);
	find_those_behind(&list);
	report(&list, is_last, outcome);
	outcome->more_flights += is_last || list.has_running ? MIN(unlisted, UINT32_MAX) : 0;
	free(list.items);
}
