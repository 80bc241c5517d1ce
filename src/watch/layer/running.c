/*
 * Marks the flights that are running. A command is ready once nothing that it follows is in flight.
 * A CPU's driver says when it then starts. A GPU's need not, so there the oldest that is ready
 * counts as running unless another is. Only queues that have stood still for a while are examined.
 */
#include "clgantt/watch/layer/pending_events.h"

#include <string.h>

#define STILL_NS (50 * MS)

/* The checks take at most one part in CHECK_PARTS of the time. */
enum { CHECK_PARTS = 50, UNORDERED_EXAMINED = 32 };

/* Only the layer's thread uses these. */
static int64_t due_ns;
static struct device_state {
	bool has_running;
	struct pending_entry *oldest_ready;
} devices[SHARED_DEVICES];

bool running_is_due(int64_t now_ns)
{
	return now_ns >= due_ns;
}

static bool is_pending(const struct queue *busy, cl_event event, int64_t before_ns)
{
	for (const struct queue *queue = busy; queue; queue = queue->next_busy)
		for (const struct pending_entry *entry = queue->first;
		     entry && entry->report.record.called_ns < before_ns; entry = entry->next)
			if ((entry->state == ENTRY_ENQUEUED ||
			     entry->report.record.kind == COMMAND_USER_EVENT) &&
			    entry->report.record.event == (uintptr_t)event)
				return true;
	return false;
}

static bool awaits_nothing(const struct queue *busy, const struct report *report)
{
	for (unsigned i = 0; i < report->record.wait_count; i++)
		if (is_pending(busy, report->waits[i], report->record.called_ns))
			return false;
	return !(report->record.flags & (COMMAND_WAITS_UNKNOWN | COMMAND_ADDED_WAIT));
}

static void mark(struct shared_flight *flight, enum flight_state state, int64_t started_ns)
{
	if (!flight || flight->state >= state)
		return;
	flight->started_ns = started_ns;
	flight->state = (uint8_t)state;
}

/*
 * Marks the flights of which one must be running: the queue's untimed commands before this time,
 * and `next`, which may be NULL. The start is taken to be the latest of their enqueues.
 */
static void mark_one_of(const struct queue *queue, int64_t before_ns, struct shared_flight *next)
{
	int64_t started_ns = MAX(queue->flights.moved_ns, next ? next->called_ns : 0);
	struct shared_flight *first = flights_next_untimed(queue, NULL);
	unsigned count = next != NULL;

	for (const struct shared_flight *each = first; each && each->called_ns < before_ns;
	     each = flights_next_untimed(queue, each), count++)
		started_ns = MAX(started_ns, each->called_ns);

	enum flight_state state = count > 1 ? FLIGHT_MAY_RUN : FLIGHT_RUNNING;

	for (struct shared_flight *each = first; each && each->called_ns < before_ns;
	     each = flights_next_untimed(queue, each))
		mark(each, state, started_ns);
	mark(next, state, started_ns);
}

static void mark_running(struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;
	bool follows_queue_alone = rule_keeps_order(record->queue_mode) && !record->wait_count &&
				   !(record->flags & COMMAND_ADDED_WAIT);
	struct shared_flight *flight =
		record->kind <= COMMAND_OTHER ? flights_place_of(entry) : NULL;

	if (entry->queue->flights.first)
		mark_one_of(entry->queue, record->called_ns, flight);
	else
		mark(flight, FLIGHT_RUNNING,
		     MAX(record->called_ns, follows_queue_alone ? entry->queue->flights.moved_ns
								: flights_moved_ns()));
}

/* For an entry that waits for no timed command of its queue. */
static void examine(const struct queue *busy, struct pending_entry *entry, bool on_cpu,
		    int64_t now_ns)
{
	const struct shared_record *record = &entry->report.record;
	struct device_state *device = &devices[record->device];
	struct queue *queue = entry->queue;
	bool in_call = entry->state == ENTRY_IN_CALL;
	bool is_work = record->kind <= COMMAND_OTHER;
	cl_int status = in_call ? CL_QUEUED : status_unless_early(entry, now_ns);
	bool is_submitted = status == CL_RUNNING || status == CL_SUBMITTED ||
			    (status == CL_QUEUED && queue->flushed_ns > record->called_ns);

	if (on_cpu && is_work && status == CL_RUNNING) {
		flights_confirm_queue(queue);
		mark_running(entry);
		device->has_running = true;
	} else if (!(is_submitted || (in_call && on_cpu)) ||
		   !awaits_nothing(busy, &entry->report)) {
		return;
	} else if (status == CL_RUNNING || queue->flights.first) {
		/* On a CPU it has not started, so what holds it must be the untimed work. */
		if (on_cpu && entry->queue->flights.first &&
		    (!in_call || record->state & SHARED_BLOCKING))
			mark_one_of(queue, record->called_ns, NULL);
		else
			mark_running(entry);
		device->has_running |= is_work || queue->flights.first;
	} else if (is_work && (in_call || !on_cpu) &&
		   (!device->oldest_ready ||
		    record->called_ns < device->oldest_ready->report.record.called_ns)) {
		device->oldest_ready = entry;
	}
}

static void examine_queue(const struct queue *busy, const struct queue *queue,
			  const struct shared_memory *shared, int64_t now_ns)
{
	int examined = 0;

	for (struct pending_entry *entry = queue->first; entry && examined++ < UNORDERED_EXAMINED;
	     entry = entry->next) {
		const struct shared_record *record = &entry->report.record;
		struct rule rule = shared_rule_of(record);

		if (record->kind >= COMMAND_FLUSH || now_ns - record->called_ns < STILL_NS)
			return;
		if (entry->state <= ENTRY_ENQUEUED &&
		    (entry == queue->first || !rule_follows_all(rule)))
			examine(busy, entry, shared->devices[record->device].cpu, now_ns);
		if (rule.holds_queue)
			return;
	}
}

void running_check(struct queue *busy, int64_t now_ns)
{
	struct shared_memory *shared = connection_memory();

	if (!shared)
		return;
	shared->flights_checked_ns = now_ns;
	if (!running_is_due(now_ns))
		return;

	int64_t began_ns = clock_now_ns();

	memset(devices, 0, sizeof(devices));
	for (const struct queue *queue = busy; queue; queue = queue->next_busy)
		if (!rule_keeps_order(queue->mode) || now_ns - queue->flights.moved_ns >= STILL_NS)
			examine_queue(busy, queue, shared, now_ns);
	for (const struct queue *queue = flights_untimed_queues(); queue;
	     queue = queue->flights.next_listed) {
		int64_t awaited_ns = queue->flights.awaited_ns;

		if (awaited_ns && !queue->first &&
		    now_ns - MAX(awaited_ns, queue->flights.moved_ns) >= STILL_NS)
			mark_one_of(queue, awaited_ns, NULL);
	}
	for (const struct device_state *device = devices; device < devices + SHARED_DEVICES;
	     device++)
		if (device->oldest_ready && !device->has_running)
			mark_running(device->oldest_ready);
	due_ns = now_ns + MAX(STILL_NS, CHECK_PARTS * (clock_now_ns() - began_ns));
}
