/* Gives each command a place in the shared table of flights, and frees it once it is over. */
#include "clgantt/watch/layer/failures.h"
#include "clgantt/watch/layer/trial_calls.h"

/* Place 0 stands for none. The next are kept for running commands that a backlog left unlisted. */
enum { RESERVED_PLACES = 128 };

struct chain {
	uint32_t first, last;
};

static struct flights {
	struct shared_memory *shared; /* it stays mapped even if the viewer goes */
	uint32_t free;
	/* Under the collection's lock. */
	struct chain freed;
	struct queue *_Atomic untimed;
	int64_t moved_ns;
} flights;

/* The next place in the free list, or in a queue's untimed work. */
static uint32_t next_places[SHARED_FLIGHTS];

static void forget_flights(void)
{
	flights = (struct flights){0};
}

ON_FORK(forget_flights)

static void fill(struct shared_flight *flight, const struct shared_record *record)
{
	flight->amount = record->amount;
	flight->queue = record->queue;
	flight->name = record->name;
	flight->stack = record->stack;
	flight->thread = record->thread;
	flight->local_size = record->local_size;
	flight->kind = record->kind;
	flight->device = record->device;
	flight->queue_mode = record->queue_mode;
	flight->has_waits = record->wait_count > 0;
	flight->blocking = (record->state & SHARED_BLOCKING) != 0;
	flight->reported = false;
	atomic_store_explicit(&flight->state, FLIGHT_UNKNOWN, memory_order_relaxed);
	atomic_store_explicit(&flight->called_ns, record->called_ns, memory_order_release);
}

void flights_add(struct shared_memory *shared, struct pending_entry *entry)
{
	uint32_t place = flights.free ? flights.free : MAX(shared->flight_end, RESERVED_PLACES);

	if (entry->report.record.kind >= COMMAND_FLUSH)
		return;
	flights.shared = shared;
	if (place >= SHARED_FLIGHTS || trial_is_timed()) {
		shared->unlisted_flights++;
		return;
	}
	if (flights.free)
		flights.free = next_places[place];
	else
		shared->flight_end = place + 1;
	entry->flight = &shared->flights[place];
	entry->flight->in_call = true;
	fill(entry->flight, &entry->report.record);
}

void flights_returned(const struct pending_entry *entry, bool enqueued)
{
	const struct shared_record *record = &entry->report.record;
	struct shared_flight *flight = entry->flight;

	if (enqueued && record->kind == COMMAND_KERNEL)
		failures_note_launch(record);
	if (!flight)
		return;
	flight->amount = record->amount;
	flight->local_size = record->local_size;
	flight->stack = record->stack;
	flight->in_call = false;
	if (!enqueued)
		flight->called_ns = 0;
}

struct shared_flight *flights_place_of(struct pending_entry *entry)
{
	for (uint32_t place = 1;
	     !entry->flight && entry->state != ENTRY_IN_CALL && place < RESERVED_PLACES; place++)
		if (!flights.shared->flights[place].called_ns) {
			entry->flight = &flights.shared->flights[place];
			fill(entry->flight, &entry->report.record);
			flights.shared->unlisted_flights--;
		}
	return entry->flight;
}

static void append(uint32_t *first, uint32_t *last, uint32_t place)
{
	next_places[place] = 0;
	*(*first ? &next_places[*last] : first) = place;
	*last = place;
}

static void unlist(uint32_t place)
{
	atomic_store_explicit(&flights.shared->flights[place].called_ns, 0, memory_order_release);
	if (place >= RESERVED_PLACES)
		append(&flights.freed.first, &flights.freed.last, place);
}

void flights_recycle(void)
{
	if (!flights.freed.first)
		return;
	next_places[flights.freed.last] = flights.free;
	flights.free = flights.freed.first;
	flights.freed.first = 0;
}

static void confirm_before(struct queue *queue, int64_t before_ns)
{
	for (uint32_t place = 0; (place = queue->flights.first) &&
				 flights.shared->flights[place].called_ns < before_ns;) {
		queue->flights.first = next_places[place];
		unlist(place);
	}
}

void flights_confirm_queue(struct queue *queue)
{
	confirm_before(queue, INT64_MAX);
}

static void keep_untimed(struct queue *queue, uint32_t place)
{
	flights.shared->flights[place].reported = true;
	append(&queue->flights.first, &queue->flights.last, place);
	if (queue->flights.listed)
		return;
	queue->flights.listed = true;
	queue->flights.next_listed = flights.untimed;
	flights.untimed = queue;
}

void flights_finish(struct pending_entry *entry, int64_t now_ns)
{
	const struct shared_record *record = &entry->report.record;
	struct queue *queue = entry->queue;
	uint32_t place = entry->flight ? (uint32_t)(entry->flight - flights.shared->flights) : 0;
	bool enqueued = entry->state != ENTRY_REFUSED;
	bool has_ended = enqueued && (entry->event || record->state & SHARED_BLOCKING);

	if (has_ended || record->kind == COMMAND_USER_EVENT)
		flights.moved_ns = queue->flights.moved_ns = now_ns;
	if (record->kind >= COMMAND_FLUSH)
		return;
	if (has_ended && record->state & SHARED_BLOCKING)
		failures_note_good_wait(record->called_ns);
	if (has_ended)
		flights_confirm_queue(queue);
	if (!place)
		flights.shared->unlisted_flights--;
	else if (enqueued && !has_ended && record->flags & COMMAND_UNTIMED)
		keep_untimed(queue, place);
	else
		unlist(place);
}

void flights_confirm(void)
{
	struct queue *kept = NULL;

	if (!flights.untimed)
		return;
	for (struct queue *queue = flights.untimed, *next = NULL; queue; queue = next) {
		next = queue->flights.next_listed;
		confirm_before(queue, queue->released ? INT64_MAX
						      : MAX(queue->finished_ns,
							    queue->flights.confirmed_ns));
		if ((queue->flights.listed = queue->flights.first)) {
			queue->flights.next_listed = kept;
			kept = queue;
		}
	}
	flights.untimed = kept;
}

struct queue *flights_untimed_queues(void)
{
	return flights.untimed;
}

bool flights_have_untimed(void)
{
	return flights.untimed;
}

struct shared_flight *flights_next_untimed(const struct queue *queue,
					   const struct shared_flight *flight)
{
	uint32_t place =
		flight ? next_places[flight - flights.shared->flights] : queue->flights.first;

	return place ? &flights.shared->flights[place] : NULL;
}

int64_t flights_moved_ns(void)
{
	return flights.moved_ns;
}

/* The layer holds no event of a marker, so only the program's wait for one tells of its end. */
static void note_wait(struct event_list waits, bool is_blocked, bool has_succeeded)
{
	objects_lock();
	for (cl_uint i = 0; waits.events && i < waits.count; i++) {
		const struct object *awaited = objects_find(waits.events[i], OBJECT_EVENT);
		struct queue *queue = awaited ? awaited->event.queue : NULL;

		/* With several events, it cannot be told which of them holds the host. */
		if (queue && waits.count == 1)
			queue->flights.awaited_ns = is_blocked ? awaited->event.called_ns : 0;
		if (queue && has_succeeded &&
		    awaited->event.called_ns > queue->flights.confirmed_ns)
			queue->flights.confirmed_ns = awaited->event.called_ns;
	}
	objects_unlock();
}

void flights_await(struct event_list waits)
{
	note_wait(waits, true, false);
}

void flights_awaited(struct event_list waits, cl_int status)
{
	note_wait(waits, false, status == CL_SUCCESS);
}
