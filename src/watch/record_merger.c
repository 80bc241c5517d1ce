/* Restores the order of the calls, and makes each record a command. */
#include "clgantt/watch/record_merger.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/id_map.h"
#include "clgantt/base/text.h"
#include "clgantt/trace/rule.h"
#include "clgantt/trace/timestamps.h"
#include "clgantt/watch/watched_process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct device {
	struct shared_device facts;
	struct device_trace *trace; /* NULL until it has a command */
	struct driver_clock clock;
	struct health health;
	struct solo_samples samples;
	unsigned queue_count;
	/* When the last user event was set that any of a queue's commands, or its barrier, follows.
	 */
	struct queue_gates {
		int64_t all_ns, barrier_ns;
	} gates[LANES_MAX];
	uint16_t names[NAMES_MAX]; /* the history's number for each name, plus 1 */
};

/* The record that an event stands for. */
struct event {
	uint32_t id;
	int64_t end_ns, gate_ns;
};

/* Another thread may use and release a handle's earlier event during the enqueue that reuses it. */
struct handle {
	struct event earlier, latest;
	int64_t returned_ns; /* when the program got the latest */
};

struct record_merger {
	struct trace *trace;
	struct reorder_buffer reorder;
	struct names names;
	unsigned device_count;
	struct device *devices[TRACE_DEVICES_MAX];
	struct device *current; /* of the latest command; it gets the calls that name no device */
	/* By a process's own numbers. */
	struct id_map lanes, threads, handles;
	uint32_t last_id;
	int64_t released_ns; /* the call of the latest work that was passed on */
	bool in_gap;
	int64_t gap_until_ns;
};

struct record_merger *merger_new(struct trace *trace)
{
	struct record_merger *merger = memory_zeroed(1, sizeof(*merger));

	merger->trace = trace;
	merger->lanes.value_size = merger->threads.value_size = sizeof(uint16_t);
	merger->handles.value_size = sizeof(struct handle);
	merger_name(merger, "others");
	return merger;
}

#define COPY_TEXT(to, from) shared_text_copy(to, sizeof(to), from, sizeof(from))

uint8_t merger_device(struct record_merger *merger, const struct shared_device *facts)
{
	unsigned index = 0;

	while (index < merger->device_count &&
	       memcmp(&merger->devices[index]->facts, facts, sizeof(*facts)) != 0)
		index++;
	if (index == TRACE_DEVICES_MAX)
		return NO_DEVICE;
	if (index == merger->device_count) {
		merger->devices[merger->device_count++] = memory_zeroed(1, sizeof(struct device));
		merger->devices[index]->facts = *facts;
	}
	return (uint8_t)index;
}

uint16_t merger_name(struct record_merger *merger, const char *name)
{
	int number = names_add(&merger->names, name);

	return (uint16_t)MAX(number, 0);
}

/* A device on which a queue is only made, or a program only built, gets no segment. */
static void open_device(struct record_merger *merger, struct device *device)
{
	const struct shared_device *shared = &device->facts;
	struct trace *trace = merger->trace;

	if (device->trace)
		return;

	struct segment segment = {
		.number = trace->device_count + 1,
		.device = {.compute_units = MIN(shared->compute_units, COMPUTE_UNITS_MAX),
			   .cpu = shared->cpu},
		.records = RECORDS_WAIT_LISTS | RECORDS_WAITS | RECORDS_SETUP | RECORDS_ACCESSES,
		.evidence = EVIDENCE_DRIVER,
		.witness = "none: your own kernels run as written"};
	struct device_facts *facts = &segment.device;

	if (*shared->name)
		TEXT_SET(facts->id, "%u:%u", shared->place[0], shared->place[1]);
	if (shared->place[2])
		TEXT_APPEND(facts->id, "/%u", shared->place[2] - 1U);
	COPY_TEXT(facts->name, shared->name);
	COPY_TEXT(facts->platform, shared->platform);
	COPY_TEXT(facts->vendor, shared->vendor);
	COPY_TEXT(facts->driver, shared->driver);
	/* Processes that each see other devices may give them the same number. */
	for (unsigned i = 0; i < trace->device_count; i++) {
		const struct segment_range *other = history_current(&trace->devices[i]->history);

		if (other && strcmp(other->segment.device.id, facts->id) == 0)
			TEXT_APPEND(facts->id, ".%u", segment.number);
	}
	device->health.segment = segment.number;
	device->trace = trace_add_device(trace, HISTORY_COMMANDS);
	device->trace->history.enqueues_far_ahead = true;
	device_trace_open(device->trace, &segment);
	merger->current = merger->current ? merger->current : device;
}

static uint16_t name_in(const struct record_merger *merger, struct device *device, uint16_t name)
{
	if (!device->names[name])
		device->names[name] = (uint16_t)(history_name(&device->trace->history,
							      merger->names.texts[name]) +
						 1);
	return (uint16_t)(device->names[name] - 1);
}

static struct host_times host_times_of(const struct shared_record *record)
{
	return (struct host_times){record->called_ns, record->returned_ns, record->seen_ns,
				   (record->state & SHARED_GATED) ? record->called_ns : 0};
}

void merger_note_gap(struct record_merger *merger, int64_t until_ns)
{
	merger->in_gap = true;
	merger->gap_until_ns = MAX(merger->gap_until_ns, until_ns);
}

void merger_add(struct record_merger *merger, const struct arrival *arrival)
{
	const struct shared_record *record = &arrival->record;
	struct host_times host = host_times_of(record);

	reorder_buffer_add(&merger->reorder, arrival);
	if (record->kind >= COMMAND_FLUSH)
		return;

	struct device *device = merger->devices[record->device];

	if (!device->trace)
		open_device(merger, device);
	if (record->state & SHARED_STAMPED && !host.gate_ns && record->kind <= COMMAND_OTHER)
		driver_clock_learn(&device->clock, record->stamps, &host);
	if (record->called_ns < merger->released_ns) {
		merger_note_gap(merger, merger->released_ns);
		device->health.late++;
		device_trace_note_health(device->trace, &device->health);
	}
	if (record->state & SHARED_UNPROFILED)
		trace_caveat(
			merger->trace,
			"the driver gives no profiling to a queue with the properties that the "
			"program asked for, so its commands are counted and checked, but not "
			"timed");
	if (record->state & SHARED_FORCED && record->queue_mode == QUEUE_OUT_OF_ORDER &&
	    !device->facts.cpu &&
	    memmem(device->facts.vendor, sizeof(device->facts.vendor), "Intel", strlen("Intel")))
		trace_caveat(merger->trace,
			     "watching turns profiling on, which serialises an out-of-order queue "
			     "on Intel's GPUs: these kernels may overlap when not watched");
}

void merger_count_lost(struct record_merger *merger, uint8_t device, uint64_t lost)
{
	struct device *own = merger->devices[device];

	open_device(merger, own);
	own->health.dropped += lost;
	device_trace_note_health(own->trace, &own->health);
}

void merger_add_cost(struct record_merger *merger, uint8_t device, uint64_t host_ns,
		     uint64_t device_ns)
{
	struct device *own = merger->devices[device];

	if (!own->trace || !(host_ns | device_ns))
		return;
	own->health.watching_host_ns += host_ns;
	own->health.watching_device_ns += device_ns;
	device_trace_note_health(own->trace, &own->health);
}

static bool is_used_cpu(const struct device *device)
{
	return device->trace && device->facts.cpu;
}

bool merger_has_cpu(const struct record_merger *merger)
{
	for (unsigned i = 0; i < merger->device_count; i++)
		if (is_used_cpu(merger->devices[i]))
			return true;
	return false;
}

void merger_note_load(struct record_merger *merger, double other_cores)
{
	for (unsigned i = 0; i < merger->device_count; i++) {
		struct device *device = merger->devices[i];

		if (!is_used_cpu(device) || device->health.other_load == other_cores)
			continue;
		device->health.other_load = other_cores;
		device_trace_note_health(device->trace, &device->health);
	}
}

void merger_show_open_call(struct record_merger *merger, uint16_t name, int64_t since_ns)
{
	for (unsigned i = 0; i < merger->device_count; i++) {
		struct device *device = merger->devices[i];

		if (device->trace)
			device->trace->history.wait =
				since_ns && device == merger->current
					? (struct open_wait){true, name_in(merger, device, name),
							     since_ns}
					: (struct open_wait){0};
	}
}

/* Addresses leave their top 16 bits free for the process. */
static uint64_t key_of(const struct arrival *arrival, uint64_t number)
{
	return (uint64_t)(arrival->process % UINT16_MAX) << 48 |
	       (number & ((UINT64_C(1) << 48) - 1));
}

/* Queues get their lanes in the order in which they were made; past the last, they share. */
static uint16_t lane_of(struct record_merger *merger, const struct arrival *arrival)
{
	uint16_t *lane = id_map_add(&merger->lanes, key_of(arrival, arrival->record.queue));

	if (!*lane)
		*lane = (uint16_t)(merger->devices[arrival->record.device]->queue_count++ %
					   HOST_LANE +
				   1);
	return (uint16_t)(*lane - 1);
}

static uint16_t thread_of(struct record_merger *merger, const struct arrival *arrival)
{
	uint16_t *thread = id_map_add(&merger->threads, key_of(arrival, arrival->record.thread));

	return *thread ? *thread
		       : (*thread = (uint16_t)((merger->threads.count - 1) % UINT16_MAX + 1));
}

/* NULL if the handle is not known. */
static const struct event *event_of(const struct record_merger *merger,
				    const struct arrival *arrival, uint64_t number)
{
	const struct handle *handle = id_map_find(&merger->handles, key_of(arrival, number));

	if (!handle)
		return NULL;
	return handle->earlier.id && arrival->record.called_ns < handle->returned_ns
		       ? &handle->earlier
		       : &handle->latest;
}

/* A user event's record returns when the event is set, and its handle is in use before that. */
static void note_event(struct record_merger *merger, const struct arrival *arrival,
		       struct event event)
{
	const struct shared_record *record = &arrival->record;
	struct handle *handle = id_map_add(&merger->handles, key_of(arrival, record->event));

	handle->earlier = handle->latest;
	handle->latest = event;
	handle->returned_ns =
		record->kind == COMMAND_USER_EVENT ? record->called_ns : record->returned_ns;
}

/* Fills in the ids and returns their number. `last` gets the latest times of those events. */
static size_t resolve_waits(const struct record_merger *merger, const struct arrival *arrival,
			    struct command *command, uint32_t *ids, struct event *last)
{
	size_t count = 0;

	for (unsigned i = 0; i < arrival->record.wait_count; i++) {
		const struct event *event =
			event_of(merger, arrival,
				 i ? arrival->more_waits[i - 1] : arrival->record.first_wait);

		if (event) {
			ids[count++] = event->id;
			last->end_ns = MAX(last->end_ns, event->end_ns);
			last->gate_ns = MAX(last->gate_ns, event->gate_ns);
		} else {
			command->flags |= COMMAND_WAITS_UNKNOWN;
		}
	}
	return count;
}

static void place_work(struct device *device, const struct shared_record *record,
		       struct command *command, struct event awaited)
{
	struct host_times host = host_times_of(record);
	int64_t free_ns = awaited.end_ns;

	host.gate_ns = host.gate_ns ? MAX(host.gate_ns, awaited.gate_ns) : 0;

	if (rule_keeps_order(record->queue_mode))
		free_ns = MAX(free_ns, device->clock.queue_busy_until_ns[command->queue]);
	if (!(record->state & SHARED_STAMPED &&
	      driver_clock_place(&device->clock, record->stamps, &host, command)) &&
	    !(record->state & (SHARED_FAILED | SHARED_UNPROFILED)))
		command->flags |= COMMAND_BAD_STAMPS;
	/* NVIDIA stamps QUEUED after any wait inside the call, and after a user event. */
	if (command->queued_ns == NO_TIME ||
	    (host.gate_ns && command->queued_ns > record->returned_ns) ||
	    (command->kind == COMMAND_KERNEL &&
	     command->queued_ns - record->called_ns >= SLOW_ENQUEUE_NS))
		command->queued_ns = record->called_ns;
	command->seen_ns = MAX(record->seen_ns, command->end_ns);
	if (record->state & SHARED_BLOCKING || !command_stamped(command))
		return;
	command->enqueue_ns =
		(uint32_t)CLAMP(record->returned_ns - command->queued_ns, 0, UINT32_MAX);
	if (command->end_ns <= record->returned_ns)
		command->flags |= COMMAND_HELD_HOST;
	/* PoCL gives a command buffer the times of an empty command at its end. */
	if (record->state & SHARED_BATCH && command->end_ns - command->start_ns < LAUNCH_NS) {
		command->start_ns = MIN(MAX(free_ns, command->queued_ns), command->start_ns);
		command->submit_ns = NO_TIME;
	}
}

static void place_enqueue(const struct shared_record *record, struct command *command)
{
	command->queued_ns = record->called_ns;
	if (!(record->state & SHARED_BLOCKING))
		command->enqueue_ns =
			(uint32_t)MIN(record->returned_ns - record->called_ns, UINT32_MAX);
}

/* A blocking transfer is a wait on the host too. */
static void add_wait(struct record_merger *merger, struct device *device,
		     const struct shared_record *record, const struct command *transfer)
{
	struct command wait = command_blank();
	char name[SHARED_NAME_SIZE];

	TEXT_SET(name, "clEnqueue%s (blocking)", merger->names.texts[record->name]);
	wait.id = merger->last_id = id_after(merger->last_id);
	wait.kind = COMMAND_WAIT;
	wait.name = history_name(&device->trace->history, name);
	wait.segment = transfer->segment;
	wait.thread = transfer->thread;
	wait.site = transfer->site;
	wait.queue = HOST_LANE;
	wait.host_queue = (uint16_t)(transfer->queue + 1);
	wait.start_ns = MIN(transfer->queued_ns, record->returned_ns);
	wait.end_ns = record->returned_ns;
	device_trace_add(device->trace, &wait, (struct id_list){1, &transfer->id});
}

/* All but its times and its wait list. Returns the device whose history it goes to. */
static struct device *describe(struct record_merger *merger, const struct arrival *arrival,
			       struct command *command)
{
	const struct shared_record *record = &arrival->record;
	struct device *own = record->device == NO_DEVICE ? NULL : merger->devices[record->device];
	struct device *device = own && own->trace ? own : merger->current;
	uint16_t lane = own ? lane_of(merger, arrival) : 0;

	command->id = merger->last_id = id_after(merger->last_id);
	command->kind = record->kind;
	command->segment = device->health.segment;
	command->name = name_in(merger, device, record->name);
	command->thread = thread_of(merger, arrival);
	command->site = record->stack;
	command->flags = record->flags &
			 (COMMAND_WAITS_UNKNOWN | COMMAND_GROUPS_ESTIMATED | COMMAND_PAGEABLE |
			  COMMAND_REPEATED | COMMAND_ACCESSES_UNKNOWN | COMMAND_IN_CALLBACK |
			  COMMAND_RUNS_ALONE | COMMAND_ADDED_WAIT | COMMAND_UNTIMED);
	command->flags |= merger->in_gap ? COMMAND_AFTER_GAP : 0;
	merger->in_gap = merger->in_gap && record->called_ns <= merger->gap_until_ns;
	if (command_on_host(command)) {
		command->queue = HOST_LANE;
		command->host_queue = device == own ? (uint16_t)(lane + 1) : 0;
		return device;
	}
	command->queue = lane;
	command->queue_mode = record->queue_mode;
	if (command->kind == COMMAND_KERNEL) {
		command->groups = (uint32_t)record->amount;
		command->local_size = record->local_size;
	} else if (command->kind == COMMAND_TRANSFER) {
		command->bytes = (int64_t)MIN(record->amount, INT64_MAX);
		command->direction = record->direction;
	}
	return merger->current = device;
}

/* What comes after a command that waits for a user event waits for that too. */
static void follow_gates(struct device *device, const struct command *command, struct rule rule,
			 struct event *last)
{
	if (command_on_host(command))
		return;

	struct queue_gates *gates = &device->gates[command->queue];

	last->gate_ns =
		MAX(last->gate_ns, rule_follows_all(rule) ? gates->all_ns : gates->barrier_ns);
	gates->all_ns = MAX(gates->all_ns, last->gate_ns);
	gates->barrier_ns = rule.holds_queue ? last->gate_ns : gates->barrier_ns;
}

static void pass_on(struct record_merger *merger, const struct arrival *arrival)
{
	const struct shared_record *record = &arrival->record;
	struct command command = command_blank();
	struct device *device = describe(merger, arrival, &command);
	uint32_t ids[SHARED_WAITS_MAX];
	struct event last = {.end_ns = NO_TIME};
	size_t count = resolve_waits(merger, arrival, &command, ids, &last);

	follow_gates(device, &command, shared_rule_of(record), &last);

	if (command_is_work(&command)) {
		if (command.flags & COMMAND_UNTIMED)
			place_enqueue(record, &command);
		else
			place_work(device, record, &command, last);
		if (command.kind == COMMAND_KERNEL)
			solo_samples_add(&device->samples,
					 &history_current(&device->trace->history)->segment.device,
					 &command, record->variant);
		merger->released_ns = MAX(merger->released_ns, record->called_ns);
	} else {
		bool is_user_event = command.kind == COMMAND_USER_EVENT;

		command.queued_ns = is_user_event ? record->called_ns : NO_TIME;
		command.start_ns = is_user_event ? record->returned_ns : record->called_ns;
		command.end_ns = record->returned_ns;
		last.gate_ns = is_user_event ? command.end_ns : last.gate_ns;
	}
	if (record->event)
		note_event(merger, arrival,
			   (struct event){command.id, command.end_ns, last.gate_ns});
	device_trace_add_with_accesses(
		device->trace, &command, (struct id_list){count, ids},
		(struct access_list){record->access_count, arrival->accesses});
	if (record->state & SHARED_BLOCKING && command_is_work(&command))
		add_wait(merger, device, record, &command);
}

void merger_begin(struct record_merger *merger)
{
	if (!merger->device_count)
		merger_device(merger, &(struct shared_device){0});
	if (!merger->current)
		open_device(merger, merger->devices[0]);
}

/* Calls on the host wait for the first command, whose device they are shown with. */
bool merger_release(struct record_merger *merger, int64_t until_ns)
{
	enum { BATCH = SHARED_SLOTS / 32 };

	if (!merger->current && until_ns != INT64_MAX)
		until_ns = INT64_MIN;
	for (int i = 0; i < BATCH; i++) {
		const struct arrival *arrival = reorder_buffer_take(&merger->reorder, until_ns);

		if (!arrival)
			return false;
		merger_begin(merger);
		pass_on(merger, arrival);
	}
	return true;
}

bool merger_has_room(const struct record_merger *merger)
{
	return merger->reorder.order.count + SHARED_SLOTS <= ARRIVALS_HELD_MAX;
}

void merger_close(struct record_merger *merger)
{
	uint64_t late = 0;

	while (merger_release(merger, INT64_MAX))
		;
	merger_show_open_call(merger, 0, 0);
	for (unsigned i = 0; i < merger->device_count; i++) {
		late += merger->devices[i]->health.late;
		solo_samples_clear(&merger->devices[i]->samples);
		free(merger->devices[i]);
	}
	if (late)
		trace_caveat(merger->trace,
			     "commands that finished long after later ones, so that their overlap "
			     "is understated and no cause of lost time is named: %" PRIu64,
			     late);
	trace_close(merger->trace);
	reorder_buffer_free(&merger->reorder);
	names_free(&merger->names);
	id_map_clear(&merger->lanes);
	id_map_clear(&merger->threads);
	id_map_clear(&merger->handles);
	free(merger);
}
