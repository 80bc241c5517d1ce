/* Gives each record its id, lane, thread, wait list and times, and adds it to the trace. */
#include "clgantt/watch/command_maker.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/text.h"
#include "clgantt/trace/rule.h"

/* The record that an event stands for. */
struct event {
	uint32_t id;
	int64_t end_ns, gate_ns;
	/*
	 * It failed, or follows an event that did. Its own status does not tell, since Intel's CPU
	 * runtime calls a cancelled command complete.
	 */
	bool never_ran;
};

/* Another thread may use and release a handle's earlier event during the enqueue that reuses it. */
struct handle {
	struct event earlier, latest;
	int64_t returned_ns; /* when the program got the latest */
};

void maker_start(struct command_maker *maker)
{
	maker->threads.value_size = sizeof(uint16_t);
	maker->handles.value_size = sizeof(struct handle);
}

void maker_free(struct command_maker *maker)
{
	names_free(&maker->names);
	id_map_clear(&maker->threads);
	id_map_clear(&maker->handles);
}

uint16_t maker_name(const struct command_maker *maker, struct merged_device *device, uint16_t name)
{
	if (!device->names[name])
		device->names[name] =
			(uint16_t)(history_name(&device->trace->history, maker->names.texts[name]) +
				   1);
	return (uint16_t)(device->names[name] - 1);
}

static uint16_t lane_of(struct merged_device *device, const struct arrival *arrival)
{
	return lanes_take(&device->lanes, process_key(arrival->process, arrival->record.queue),
			  arrival->record.called_ns);
}

static uint16_t thread_of(struct command_maker *maker, const struct arrival *arrival)
{
	uint16_t *thread =
		id_map_add(&maker->threads, process_key(arrival->process, arrival->record.thread));

	return *thread ? *thread
		       : (*thread = (uint16_t)((maker->threads.count - 1) % UINT16_MAX + 1));
}

/* NULL if the handle is not known. */
static const struct event *event_of(const struct command_maker *maker,
				    const struct arrival *arrival, uint64_t number)
{
	const struct handle *handle =
		id_map_find(&maker->handles, process_key(arrival->process, number));

	if (!handle)
		return NULL;
	return handle->earlier.id && arrival->record.called_ns < handle->returned_ns
		       ? &handle->earlier
		       : &handle->latest;
}

/* A user event's `returned_ns` is when it was set, but its handle is in use from the call on. */
static void note_event(struct command_maker *maker, const struct arrival *arrival,
		       struct event event)
{
	const struct shared_record *record = &arrival->record;
	struct handle *handle =
		id_map_add(&maker->handles, process_key(arrival->process, record->event));

	handle->earlier = handle->latest;
	handle->latest = event;
	handle->returned_ns =
		record->kind == COMMAND_USER_EVENT ? record->called_ns : record->returned_ns;
}

/* Fills in the ids and returns their number. `last` gets the latest times of those events. */
static size_t resolve_waits(const struct command_maker *maker, const struct arrival *arrival,
			    struct command *command, uint32_t *ids, struct event *last)
{
	size_t count = 0;

	for (unsigned i = 0; i < arrival->record.wait_count; i++) {
		const struct event *event =
			event_of(maker, arrival,
				 i ? arrival->more_waits[i - 1] : arrival->record.first_wait);

		if (event) {
			ids[count++] = event->id;
			last->end_ns = MAX(last->end_ns, event->end_ns);
			last->gate_ns = MAX(last->gate_ns, event->gate_ns);
			last->never_ran |= event->never_ran;
		} else {
			command->flags |= COMMAND_WAITS_UNKNOWN;
		}
	}
	return count;
}

/* NVIDIA's driver gives no times for this command, which has no work for the device. */
static bool is_untimed_free(const struct merged_device *device, const struct shared_record *record,
			    const struct command *command)
{
	return command->kind == COMMAND_OTHER &&
	       !(record->state & (SHARED_STAMPED | SHARED_UNPROFILED | SHARED_FAILED)) &&
	       strncmp(history_name_of(&device->trace->history, command->name), "SVMFree",
		       strlen("SVMFree")) == 0;
}

static void place_work(struct merged_device *device, const struct shared_record *record,
		       struct command *command, struct event awaited)
{
	struct host_times host = maker_host_times(record);
	int64_t free_ns = awaited.end_ns;

	host.gate_ns = host.gate_ns ? MAX(host.gate_ns, awaited.gate_ns) : 0;

	if (rule_keeps_order(record->queue_mode))
		free_ns = MAX(free_ns, device->clock.queue_busy_until_ns[command->queue]);
	if (is_untimed_free(device, record, command) && !awaited.never_ran) {
		command->queued_ns = record->called_ns;
		command->start_ns = command->end_ns = MAX(free_ns, record->returned_ns);
		command->seen_ns = MAX(record->seen_ns, command->end_ns);
		return;
	}
	if (!(record->state & SHARED_STAMPED &&
	      driver_clock_place(&device->clock, record->stamps, &host, command)) &&
	    !awaited.never_ran && !(record->state & SHARED_UNPROFILED))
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

static void place_unfinished(const struct arrival *arrival, struct command *command)
{
	command->queued_ns = arrival->record.called_ns;
	command->start_ns = arrival->unfinished_since_ns;
	command->end_ns = command->seen_ns = arrival->record.seen_ns;
}

/* A blocking transfer is a wait on the host too. */
static void add_wait(struct command_maker *maker, struct merged_device *device,
		     const struct shared_record *record, const struct command *transfer)
{
	struct command wait = command_blank();
	char name[SHARED_NAME_SIZE];

	TEXT_SET(name, "clEnqueue%s (blocking)", maker->names.texts[record->name]);
	wait.id = maker->last_id = id_after(maker->last_id);
	wait.kind = COMMAND_WAIT;
	wait.name = history_name(&device->trace->history, name);
	wait.segment = transfer->segment;
	wait.thread = transfer->thread;
	wait.site = transfer->site;
	wait.stack = transfer->stack;
	wait.queue = HOST_LANE;
	wait.host_queue = (uint16_t)(transfer->queue + 1);
	wait.start_ns = MIN(transfer->queued_ns, record->returned_ns);
	wait.end_ns = record->returned_ns;
	lanes_add(&device->lanes, &wait, (struct id_list){1, &transfer->id});
	device_trace_add(device->trace, &wait, (struct id_list){1, &transfer->id});
}

/* Fills in all but its times and wait list. Returns the device whose history it goes to. */
static struct merged_device *describe(struct command_maker *maker, const struct arrival *arrival,
				      struct command *command)
{
	const struct shared_record *record = &arrival->record;
	struct merged_device *own =
		record->device == NO_DEVICE ? NULL : maker->devices[record->device];
	struct merged_device *device = own && own->trace ? own : maker->current;
	uint16_t lane = own ? lane_of(own, arrival) : 0;

	command->id = maker->last_id = id_after(maker->last_id);
	command->kind = record->kind;
	command->segment = device->health.segment;
	command->name = maker_name(maker, device, record->name);
	command->thread = thread_of(maker, arrival);
	command->site = record->stack;
	command->stack = arrival->stack;
	command->detail = record->detail;
	if (command->kind == COMMAND_SETUP && record->amount)
		command->bytes = (int64_t)MIN(record->amount - 1, INT64_MAX - 1);
	command->flags = record->flags &
			 (COMMAND_WAITS_UNKNOWN | COMMAND_GROUPS_ESTIMATED | COMMAND_PAGEABLE |
			  COMMAND_REPEATED | COMMAND_ACCESSES_UNKNOWN | COMMAND_IN_CALLBACK |
			  COMMAND_RUNS_ALONE | COMMAND_ADDED_WAIT | COMMAND_UNTIMED);
	if (record->kind == COMMAND_BUILD && record->variant)
		command->flags |= COMMAND_OTHER_OPTIONS;
	command->variant = record->kind == COMMAND_KERNEL ? MAX(record->variant, 1) : 0;
	command->flags |= maker->in_gap ? COMMAND_AFTER_GAP : 0;
	maker->in_gap = maker->in_gap && record->called_ns <= maker->gap_until_ns;
	if (command_on_host(command)) {
		command->queue = HOST_LANE;
		command->host_queue = device == own ? (uint16_t)(lane + 1) : 0;
		return device;
	}
	command->queue = lane;
	command->queue_mode = record->queue_mode;
	if (record->stream) {
		bool is_spread = record->stream <= STREAMS_MAX;

		command->flags |= is_spread ? COMMAND_SPREAD : COMMAND_NOT_SPREAD;
		command->stream = is_spread ? record->stream : 0;
	}
	if (command->kind == COMMAND_KERNEL) {
		command->groups = (uint32_t)record->amount;
		command->local_size = record->local_size;
	} else if (command->kind == COMMAND_TRANSFER) {
		command->bytes = (int64_t)MIN(record->amount, INT64_MAX);
		command->direction = record->direction;
	}
	return maker->current = device;
}

/* What comes after a command that waits for a user event waits for that too. */
static void follow_gates(struct merged_device *device, const struct command *command,
			 struct rule rule, struct event *last)
{
	if (command_on_host(command))
		return;

	struct queue_gates *gates = &device->gates[command->queue];

	last->gate_ns =
		MAX(last->gate_ns, rule_follows_all(rule) ? gates->all_ns : gates->barrier_ns);
	gates->all_ns = MAX(gates->all_ns, last->gate_ns);
	gates->barrier_ns = rule.holds_queue ? last->gate_ns : gates->barrier_ns;
}

void maker_add(struct command_maker *maker, const struct arrival *arrival)
{
	const struct shared_record *record = &arrival->record;
	struct command command = command_blank();
	struct merged_device *device = describe(maker, arrival, &command);
	uint32_t ids[SHARED_WAITS_MAX];
	struct event last = {.end_ns = NO_TIME, .never_ran = record->state & SHARED_FAILED};
	size_t count = resolve_waits(maker, arrival, &command, ids, &last);

	follow_gates(device, &command, shared_rule_of(record), &last);

	maker->called_ns = MAX(maker->called_ns, record->called_ns);
	command.flags |= arrival->unfinished_since_ns ? COMMAND_CUT_RUN : 0;
	if (command_is_work(&command)) {
		if (arrival->unfinished_since_ns)
			place_unfinished(arrival, &command);
		else if (command.flags & COMMAND_UNTIMED)
			place_enqueue(record, &command);
		else
			place_work(device, record, &command, last);
		if (command.kind == COMMAND_KERNEL)
			solo_samples_add(&device->samples,
					 &history_current(&device->trace->history)->segment.device,
					 &command, record->variant);
		maker->released_ns = MAX(maker->released_ns, record->called_ns);
	} else {
		bool is_user_event = command.kind == COMMAND_USER_EVENT;

		command.queued_ns = is_user_event ? record->called_ns : NO_TIME;
		command.start_ns = is_user_event ? record->returned_ns : record->called_ns;
		command.end_ns = record->returned_ns;
		last.gate_ns = is_user_event ? command.end_ns : last.gate_ns;
		last.never_ran = is_user_event ? record->amount : last.never_ran;
	}
	if (record->event)
		note_event(
			maker, arrival,
			(struct event){command.id, command.end_ns, last.gate_ns, last.never_ran});
	lanes_add(&device->lanes, &command, (struct id_list){count, ids});
	device_trace_add_with_accesses(
		device->trace, &command, (struct id_list){count, ids},
		last.never_ran ? NO_ACCESSES
			       : (struct access_list){record->access_count, arrival->accesses});
	if (record->state & SHARED_BLOCKING && command_is_work(&command))
		add_wait(maker, device, record, &command);
}

/* -1 until the record of the queue's making has been passed on, which settles its lane. */
static int known_lane(const struct command_maker *maker, const struct arrival *arrival)
{
	return lanes_find(&maker->devices[arrival->record.device]->lanes,
			  process_key(arrival->process, arrival->record.queue));
}

void maker_note_held(const struct command_maker *maker, const struct arrival *arrival)
{
	const struct shared_record *record = &arrival->record;
	int lane = known_lane(maker, arrival);

	if (lane >= 0)
		maker->devices[record->device]
			->held_until_ns[lane][record->kind != COMMAND_KERNEL] = record->seen_ns;
}

static void add_open_bar(const struct merged_device *device, struct open_bar bar)
{
	struct open_bars *open = &device->trace->history.open;

	if (open->count < OPEN_BARS_MAX)
		open->each[open->count++] = bar;
}

void maker_show_open(struct command_maker *maker, const struct arrival *arrival)
{
	const struct shared_record *record = &arrival->record;
	bool on_host = record->kind >= COMMAND_FLUSH;
	struct merged_device *device = on_host ? maker->current : maker->devices[record->device];
	int lane = on_host ? HOST_LANE : known_lane(maker, arrival);
	int64_t since_ns = arrival->unfinished_since_ns;

	if (lane >= 0)
		add_open_bar(device, (struct open_bar){{since_ns ? since_ns : record->called_ns,
							record->seen_ns},
						       (uint16_t)lane,
						       maker_name(maker, device, record->name),
						       record->kind,
						       since_ns ? OPEN_RUNNING : OPEN_WAITING});
}

void maker_show_held(const struct command_maker *maker, const struct merged_device *device)
{
	for (unsigned lane = 0; lane < device->lanes.count; lane++)
		for (int track = 0; track < TRACKS; track++)
			if (device->held_until_ns[lane][track] > maker->called_ns)
				add_open_bar(device,
					     (struct open_bar){{maker->called_ns,
								device->held_until_ns[lane][track]},
							       (uint16_t)lane,
							       .kind = track ? COMMAND_TRANSFER
									     : COMMAND_KERNEL,
							       .state = OPEN_HELD});
}
