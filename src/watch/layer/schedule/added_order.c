/*
 * A command that is to run alone waits for all that are in flight, and those after it wait for it.
 * The events for that go to the driver, but not into the record. A command never waits for one that
 * may need the program to do something first (gates.c), so this cannot cause a deadlock; where a
 * wait is left out, that is counted. The lists of tails belong to the thread that has the turn.
 */
#include "clgantt/watch/layer/pending_events.h"

#include <stdlib.h>
#include <string.h>

#define POLL_NS (50 * US)

enum { TAILS_FEWEST = 16, TAILS_MOST = 1 << 14 };

/* A command in flight, for which a later one may have to wait. */
struct tail {
	cl_event event; /* a reference of its own */
	uint64_t number;
	struct gates gates;
	cl_context context;
	uint32_t queue;
	int device;
};

/* The program's own events, and after them the layer's, each with a reference. */
struct wait_list {
	cl_uint own_count, count;
	cl_event events[];
};

static struct added_order {
	struct patient_lock turn; /* held while the driver takes a command that has added order */
	atomic_bool used;
	struct queue *_Atomic queues; /* that have had a command */
	struct tails alone;           /* of commands that run alone; each queue has its others */
	uint64_t last_number;
} added = {{PTHREAD_MUTEX_INITIALIZER}};

static void forget_order(void)
{
	added = (struct added_order){{PTHREAD_MUTEX_INITIALIZER}};
}

ON_FORK(forget_order)

void added_order_abandon(void)
{
	if (!added.used || !patient_lock_take(&added.turn))
		return;
	added.alone.count = 0;
	for (struct queue *queue = added.queues; queue; queue = queue->next_listed) {
		queue->tails.count = 0;
		queue->needs_flush = false;
	}
	patient_lock_give_back(&added.turn);
}

bool added_order_is_used(void)
{
	return added.used;
}

struct order_state added_order_begin(enum command_kind kind)
{
	const struct shared_memory *shared = connection_memory();
	uint8_t asked = shared && kind <= COMMAND_OTHER ? shared->order : 0;
	struct order_state state = {asked & ORDER_ONE_AT_A_TIME};

	if (asked && !added.used)
		added.used = true;
	if (asked & ORDER_SPREAD)
		return (struct order_state){.spreads = true};
	if (!state.request && kind == COMMAND_KERNEL)
		state.request = asked & ORDER_SAMPLES;
	if (!state.request)
		return state;
	state.waited = !patient_lock_try(&added.turn);
	state.has_turn = !state.waited || patient_lock_take(&added.turn);
	return state;
}

void added_order_cancel(struct order_state *state)
{
	if (state->has_turn)
		patient_lock_give_back(&added.turn);
	state->has_turn = false;
}

static void count_unordered(void)
{
	struct shared_memory *shared = connection_memory();

	if (shared)
		shared->unordered++;
}

/* One that has failed is over too, and would pass its error on to whatever waited for it. */
static bool is_over(const struct tail *tail)
{
	cl_int state = CL_COMPLETE;

	below.clGetEventInfo(tail->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
			     NULL);
	return state <= CL_COMPLETE;
}

typedef bool tail_test(const struct tail *tail, void *context);

static void drop_tails(struct tails *tails, tail_test *is_needless, void *context)
{
	size_t kept = 0;

	for (size_t i = 0; i < tails->count; i++)
		if (is_needless(&tails->each[i], context))
			below.clReleaseEvent(tails->each[i].event);
		else
			tails->each[kept++] = tails->each[i];
	tails->count = kept;
}

static bool has_ended(const struct tail *tail, void *unused)
{
	return is_over(tail);
}

/* False without room. */
static bool add_tail(struct tails *tails, const struct pending_entry *entry)
{
	bool full = tails->count == tails->capacity;

	/* At its largest, a list is searched only now and then. */
	if (full && (tails->capacity < TAILS_MOST || is_over(tails->each)))
		drop_tails(tails, has_ended, NULL);
	if (full && 2 * tails->count >= tails->capacity && tails->capacity < TAILS_MOST) {
		size_t capacity = MAX(2 * tails->capacity, TAILS_FEWEST);
		struct tail *each = realloc(tails->each, capacity * sizeof(*each));

		if (each) {
			tails->each = each;
			tails->capacity = capacity;
		}
	}
	if (tails->count == tails->capacity || below.clRetainEvent(entry->event) != CL_SUCCESS)
		return false;
	tails->each[tails->count++] =
		(struct tail){entry->event,          ++added.last_number,  entry->gates,
			      entry->queue->context, entry->queue->number, entry->queue->device};
	return true;
}

/* An awaited command must have been flushed, and so must all that it waits for in turn. */
static void flush_others(const struct queue *own)
{
	for (struct queue *queue = added.queues; queue; queue = queue->next_listed)
		if (queue != own && atomic_exchange(&queue->needs_flush, false))
			below.clFlush(queue->handle);
}

/* A command that is being given its waits. */
struct ordering {
	struct pending_entry *entry;
	struct event_list own;
	bool flushed, missed;
};

/* A wait list cannot name an event of another context, so the host waits in its place. */
static bool wait_on_host(const struct tail *tail)
{
	int64_t until_ns = clock_now_ns() + LOCK_PATIENCE_NS;

	while (!is_over(tail)) {
		if (clock_now_ns() > until_ns)
			return false;
		clock_sleep(POLL_NS);
	}
	return true;
}

static bool add_wait(struct ordering *ordering, cl_event event)
{
	struct wait_list *list = ordering->entry->longer_waits;
	cl_uint count = list ? list->count : ordering->own.count;
	struct wait_list *longer = realloc(list, sizeof(*list) + (count + 1) * sizeof(cl_event));

	if (!longer)
		return false;
	ordering->entry->longer_waits = longer;
	if (!list) {
		*longer = (struct wait_list){count, count};
		if (count)
			memcpy(longer->events, ordering->own.events, count * sizeof(cl_event));
	}
	if (below.clRetainEvent(event) != CL_SUCCESS)
		return false;
	longer->events[longer->count++] = event;
	return true;
}

static bool follows_anyway(const struct ordering *ordering, const struct tail *tail)
{
	const struct queue *queue = ordering->entry->queue;

	for (cl_uint i = 0; i < ordering->own.count; i++)
		if (ordering->own.events[i] == tail->event)
			return true;
	return rule_keeps_order(queue->mode) &&
	       (tail->queue == queue->number || tail->number == queue->awaited_tail);
}

static bool is_in_the_way(const struct pending_entry *entry, const struct tail *tail)
{
	return entry->order.request == ORDER_ONE_AT_A_TIME || tail->device == entry->queue->device;
}

/* Makes the command wait for a tail. True if the tail can be dropped from its list. */
static bool wait_for(const struct tail *tail, void *context)
{
	struct ordering *ordering = context;
	struct pending_entry *entry = ordering->entry;
	bool same_context = tail->context == entry->queue->context;

	if (!is_in_the_way(entry, tail) || follows_anyway(ordering, tail))
		return false;
	if (is_over(tail))
		return true;
	if (!gates_allow_wait(tail->gates, same_context ? entry->gates : (struct gates){0},
			      tail->queue == entry->queue->number)) {
		ordering->missed = true;
		return false;
	}
	if (!ordering->flushed)
		flush_others(entry->queue);
	ordering->flushed = true;
	entry->report.record.flags |= COMMAND_ADDED_WAIT;
	ordering->missed |= same_context ? !add_wait(ordering, tail->event) : !wait_on_host(tail);
	return !same_context;
}

void added_order_apply(struct pending_entry *entry, cl_uint *count, const cl_event **waits)
{
	/* The driver is to refuse a list without a count, or a count without a list. */
	if (!entry || !entry->order.request || !*count != !*waits)
		return;

	struct shared_record *record = &entry->report.record;
	struct ordering ordering = {entry, {*count, *waits}, .missed = !entry->order.has_turn};

	if (entry->order.request == ORDER_ONE_AT_A_TIME)
		record->flags |=
			COMMAND_ONE_AT_A_TIME | (entry->order.waited ? COMMAND_ADDED_WAIT : 0);
	else if (entry->order.has_turn && samples_choose(record))
		record->flags |= COMMAND_SAMPLE;
	if (entry->order.has_turn)
		drop_tails(&added.alone, wait_for, &ordering);
	for (struct queue *queue = added.queues;
	     queue && entry->order.has_turn && record->flags & COMMAND_RUNS_ALONE;
	     queue = queue->next_listed)
		drop_tails(&queue->tails, wait_for, &ordering);
	if (ordering.missed ||
	    (record->flags & COMMAND_RUNS_ALONE && gates_are_opaque(entry->gates)))
		count_unordered();
	if (entry->longer_waits && entry->longer_waits->count) {
		*count = entry->longer_waits->count;
		*waits = entry->longer_waits->events;
	}
	/*
	 * Other threads wait for the call only if the command is to run alone, and not if one of
	 * them may have to set the user event that it will block on.
	 */
	if (!(record->flags & COMMAND_RUNS_ALONE) ||
	    (record->state & SHARED_BLOCKING && gates_now(entry->gates).possible))
		added_order_cancel(&entry->order);
}

/* Whether the command can replace the tail: it follows it, and needs the same user events. */
static bool is_covered(const struct tail *tail, void *context)
{
	const struct pending_entry *entry = context;
	const struct wait_list *list = entry->longer_waits;
	const struct report *report = &entry->report;
	struct ordering ordering = {
		context, list ? (struct event_list){list->count, list->events}
			      : (struct event_list){report->record.wait_count, report->waits}};

	return is_in_the_way(entry, tail) && follows_anyway(&ordering, tail) &&
	       gates_now(tail->gates).possible == gates_now(entry->gates).possible;
}

static void become_tail(struct pending_entry *entry)
{
	struct queue *own = entry->queue;
	const struct wait_list *list = entry->longer_waits;
	bool alone = entry->report.record.flags & COMMAND_RUNS_ALONE;

	for (size_t i = 0; list && list->count && i < added.alone.count; i++)
		if (added.alone.each[i].event == list->events[list->count - 1])
			own->awaited_tail = added.alone.each[i].number;
	if (gates_are_opaque(entry->gates))
		return;
	if (alone)
		drop_tails(&added.alone, is_covered, entry);
	for (struct queue *queue = added.queues; alone && queue; queue = queue->next_listed)
		drop_tails(&queue->tails, is_covered, entry);
	if (!alone && rule_keeps_order(own->mode))
		drop_tails(&own->tails, is_covered, entry);
	if (!add_tail(alone ? &added.alone : &own->tails, entry) && alone)
		count_unordered();
}

/* Queues are listed even while no order is added, since that can begin at any moment. */
static void note_unflushed(struct queue *queue)
{
	atomic_store_explicit(&queue->needs_flush, true, memory_order_release);
	if (queue->listed || atomic_exchange(&queue->listed, true))
		return;
	queue->next_listed = added.queues;
	while (!atomic_compare_exchange_weak(&added.queues, &queue->next_listed, queue))
		;
}

void added_order_end(struct pending_entry *entry, bool enqueued)
{
	struct wait_list *list = entry->longer_waits;

	if (enqueued)
		note_unflushed(entry->queue);
	if (enqueued && entry->event && entry->order.request &&
	    (entry->order.has_turn || (entry->order.has_turn = patient_lock_take(&added.turn))))
		become_tail(entry);
	added_order_cancel(&entry->order);
	for (cl_uint i = list ? list->own_count : 0; list && i < list->count; i++)
		below.clReleaseEvent(list->events[i]);
	free(list);
}

/*
 * The release flushes the queue, and may end it: taking the turn waits for a flush that is under
 * way. An event that is kept would keep its context alive.
 */
void added_order_release_queue(struct queue *queue)
{
	if (!queue)
		return;
	queue->needs_flush = false;
	if (!added.used || !patient_lock_take(&added.turn))
		return;
	drop_tails(&queue->tails, has_ended, NULL);
	drop_tails(&added.alone, has_ended, NULL);
	patient_lock_give_back(&added.turn);
}
