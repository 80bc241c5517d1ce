/* Keeps the process's stopwatch in a run of `try`, and publishes its reading. */
#include "clgantt/watch/layer/stopwatch.h"
#include "clgantt/watch/layer/trial_calls.h"

static struct process_time {
	pthread_mutex_t lock;
	struct stopwatch watch;
	uint64_t number; /* of its place in the memory, plus 1 */
} process = {PTHREAD_MUTEX_INITIALIZER};

static void forget_process(void)
{
	process = (struct process_time){PTHREAD_MUTEX_INITIALIZER};
}

ON_FORK(forget_process)

/* Under the process's lock. */
static void await_events(struct event_list waits)
{
	if (!waits.count || !waits.events)
		return;
	objects_lock();
	for (cl_uint i = 0; i < waits.count; i++) {
		const struct object *awaited = objects_find(waits.events[i], OBJECT_EVENT);
		const struct queue *queue = awaited ? awaited->event.queue : NULL;

		if (queue && rule_keeps_order(queue->mode) &&
		    awaited->event.called_ns >= queue->enqueued_ns)
			stopwatch_await_queue(&process.watch, queue->number);
	}
	objects_unlock();
}

/* Under the process's lock. */
static void publish_reading(struct trial_memory *memory)
{
	if (!process.number)
		process.number = ++memory->process_count;
	if (process.number <= TRIAL_PROCESSES)
		memory->processes[process.number - 1] = process.watch.reading;
	memory->awaited_commands = memory->commands;
	if (memory->stop_after && memory->awaited_commands >= memory->stop_after)
		memory->stopped = true;
}

void trial_end_wait(const struct queue *queue, struct event_list waits)
{
	struct trial_memory *memory = trial_memory();

	if (!memory || memory->stopped)
		return;
	if (!memory->is_timed)
		checksums_take();
	pthread_mutex_lock(&process.lock);
	if (queue)
		stopwatch_await_queue(&process.watch, queue->number);
	await_events(waits);
	stopwatch_end_wait(&process.watch, clock_now_ns());
	if (process.watch.reading.length_ns)
		publish_reading(memory);
	pthread_mutex_unlock(&process.lock);
}

void trial_end_blocking(const struct queue *queue)
{
	trial_end_wait(queue && rule_keeps_order(queue->mode) ? queue : NULL,
		       (struct event_list){0});
}

void trial_end_enqueue(const struct pending_entry *entry, cl_int status, const cl_event *event)
{
	if (!entry || status != CL_SUCCESS || !trial_memory())
		return;

	const struct shared_record *record = &entry->report.record;

	checksums_note_transfer(entry, event ? *event : NULL);
	/* A blocking write may return once its data is copied, while earlier commands still run. */
	if (record->state & SHARED_BLOCKING)
		trial_end_blocking(record->direction == DIRECTION_TO_DEVICE ? NULL : entry->queue);
}

static void begin_enqueue(const struct queue *queue, struct shared_record *record,
			  struct event_list waits)
{
	struct trial_memory *memory = trial_memory();
	const struct shared_memory *shared = connection_memory();

	/*
	 * A timed run needs events only for `-m in-order`, where each command waits for the last
	 * one's, and for COMMAND_OTHER, whose end gates.c must see.
	 */
	if (memory->is_timed && record->kind < COMMAND_OTHER && shared &&
	    !(shared->order & ORDER_ONE_AT_A_TIME))
		record->flags |= COMMAND_UNTIMED;
	memory->commands++;
	pthread_mutex_lock(&process.lock);
	await_events(waits);
	stopwatch_enqueue(&process.watch, queue->number, record->kind, clock_now_ns());
	if (process.watch.has_kernel && !memory->has_kernel)
		memory->has_kernel = true;
	pthread_mutex_unlock(&process.lock);
}

void trial_begin_call(const struct queue *queue, struct report *report)
{
	if (!trial_memory())
		return;

	struct shared_record *record = &report->record;
	struct event_list waits = {record->wait_count, report->waits};

	if (queue && record->kind < COMMAND_FLUSH) {
		begin_enqueue(queue, record, waits);
	} else if (record->kind == COMMAND_QUERY) {
		trial_end_wait(NULL, waits);
	} else if (record->kind == COMMAND_BUILD) {
		pthread_mutex_lock(&process.lock);
		stopwatch_begin_build(&process.watch, clock_now_ns());
		pthread_mutex_unlock(&process.lock);
	}
}
