/* Holds each command's event until it is complete, then reads its times and reports it. */
#include "clgantt/watch/layer/pending_events.h"

#include "clgantt/watch/layer/failures.h"

#include <stdlib.h>
#include <string.h>

/* The layer's thread leaves collecting to the program's own threads while they do it this often. */
#define HELPED_NS (20 * MS)
enum { HELP_INTERVAL = 32 };

/* An exit gives up on the layer's thread after so many sleeps of 1 ms in which that did nothing. */
enum { EXIT_SLEEPS = 250 };

/*
 * A scan of an out-of-order queue stops at UNORDERED_MISSES unfinished commands. A full scan is due
 * after FULL_SCAN_PARTS times the time that the last one spent on unfinished commands. Since a scan
 * may be descheduled, it is also due after FULL_SCAN_PARTS new commands for each unfinished one.
 */
enum { UNORDERED_MISSES = 16, FULL_SCAN_PARTS = 20 };

static struct pending_events {
	pthread_mutex_t lock; /* never held during a call into the driver */
	struct patient_lock collect_lock;
	atomic_bool started;
	atomic_bool exiting, stopped; /* then the layer's thread leaves the driver alone */
	atomic_uint examined;         /* rises while a collection makes progress */
	_Atomic int64_t helped_ns;    /* when one of the program's threads last collected */

	int64_t last_called_ns;
	struct pending_entry *first, *last; /* not yet seen by collect_all */
	struct pending_entry *spare;        /* for use again */

	/* Under collect_lock, as are the lists of the queues. */
	struct queue *busy;
	int64_t collected_ns; /* when the current collection began */
} pending = {PTHREAD_MUTEX_INITIALIZER, {PTHREAD_MUTEX_INITIALIZER}};

/* A signal handler or a callback may come back here during a collection. */
static _Thread_local bool collecting;

static void append(struct pending_entry **first, struct pending_entry **last,
		   struct pending_entry *entry)
{
	entry->next = NULL;
	*(*first ? &(*last)->next : first) = entry;
	*last = entry;
}

/* False if a query fails, or if END, which is read first, is 0. */
static bool read_stamps(struct pending_entry *entry)
{
	struct shared_record *record = &entry->report.record;

	for (unsigned i = COUNT_OF(record->stamps); i--;)
		if (below.clGetEventProfilingInfo(entry->event, CL_PROFILING_COMMAND_QUEUED + i,
						  sizeof(cl_ulong), &record->stamps[i],
						  NULL) != CL_SUCCESS ||
		    !record->stamps[COUNT_OF(record->stamps) - 1])
			return false;
	record->state |= SHARED_STAMPED;
	return true;
}

/*
 * Times can be read only from a complete event, so reading them also tests for completion. But for
 * a command behind a user event NVIDIA returns success, with zeros or an earlier command's times.
 */
static bool is_over(struct pending_entry *entry, int64_t now_ns)
{
	struct shared_record *record = &entry->report.record;

	if (entry->state != ENTRY_ENQUEUED)
		return entry->state == ENTRY_REFUSED || entry->state == ENTRY_COMPLETE;

	bool timed = entry->queue->profiled && read_stamps(entry);

	if (timed && !(record->state & SHARED_GATED))
		return true;
	record->state &= (uint8_t)~SHARED_STAMPED;
	if (!timed && !status_may_be_asked(entry, now_ns))
		return false;

	cl_int state = status_ask(entry);

	if (state == CL_COMPLETE && entry->queue->profiled && read_stamps(entry) &&
	    failures_was_cancelled(record))
		state = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	if (state < CL_COMPLETE) {
		record->state = (record->state & (uint8_t)~SHARED_STAMPED) | SHARED_FAILED;
		failures_add_command(entry, state);
	}
	return state <= CL_COMPLETE;
}

struct finished {
	struct pending_entry *first, *last;
};

static void collect_queue(struct queue *queue, int64_t now_ns, struct finished *finished)
{
	bool unordered = !rule_keeps_order(queue->mode);
	bool whole = unordered &&
		     (now_ns >= queue->next_full_scan_ns || queue->commands_until_full_scan <= 0);
	int64_t began_ns = whole ? clock_now_ns() : 0;
	int64_t misses = whole ? INT64_MAX : unordered ? UNORDERED_MISSES : 1;
	int64_t asked = 0;
	int64_t unfinished = 0;
	struct pending_entry *kept = NULL;

	for (struct pending_entry **link = &queue->first, *entry = NULL;
	     misses && (entry = *link);) {
		asked++;
		atomic_store_explicit(&pending.examined, pending.examined + 1,
				      memory_order_relaxed);
		if (!is_over(entry, now_ns)) {
			unfinished++;
			kept = entry;
			link = &entry->next;
			misses--;
			continue;
		}
		*link = entry->next;
		queue->last = entry->next ? queue->last : kept;
		if (entry->state == ENTRY_ENQUEUED && !(entry->report.record.state & SHARED_FAILED))
			below.clReleaseEvent(entry->event);
		flights_finish(entry, pending.collected_ns);
		append(&finished->first, &finished->last, entry);
	}
	if (!whole)
		return;
	queue->commands_until_full_scan = unfinished * FULL_SCAN_PARTS;
	queue->next_full_scan_ns = began_ns + (clock_now_ns() - began_ns) / MAX(asked, 1) *
						      queue->commands_until_full_scan;
}

static void deliver(const struct finished *finished)
{
	int64_t seen_ns = clock_now_ns();
	struct report *first = NULL;
	struct report **link = &first;

	for (struct pending_entry *entry = finished->first; entry; entry = entry->next)
		if (entry->state != ENTRY_REFUSED) {
			entry->report.record.seen_ns = seen_ns;
			*link = &entry->report;
			link = &entry->report.next;
		}
	connection_push(first);
	for (struct pending_entry *entry = finished->first; entry; entry = entry->next) {
		if (entry->report.record.state & SHARED_STAMPED)
			timing_learn(&entry->report.record);
		gates_finish(entry);
		free(entry->many_waits);
		if (entry->report.accesses != entry->few_accesses)
			free(entry->report.accesses);
	}
	if (finished->first)
		stalls_note_progress();
}

static void take_new_entries(void)
{
	pthread_mutex_lock(&pending.lock);

	struct pending_entry *entry = pending.first;

	pending.first = NULL;
	pthread_mutex_unlock(&pending.lock);
	for (struct pending_entry *next = NULL; entry; entry = next) {
		struct queue *queue = entry->queue;

		next = entry->next;
		if (!queue->first) {
			queue->next_busy = pending.busy;
			pending.busy = queue;
		}
		append(&queue->first, &queue->last, entry);
		queue->commands_until_full_scan--;
	}
}

/* Returns whether any command is still in flight. */
static bool collect_all(int64_t now_ns, struct finished *finished)
{
	struct shared_memory *shared = connection_memory();
	int64_t horizon_ns = HORIZON_NONE;

	pending.collected_ns = now_ns == INT64_MAX ? clock_now_ns() : now_ns;
	take_new_entries();
	for (struct queue **link = &pending.busy, *queue = NULL; (queue = *link);) {
		collect_queue(queue, now_ns, finished);
		if (queue->first) {
			horizon_ns = MIN(horizon_ns, queue->first->report.record.called_ns);
			link = &queue->next_busy;
		} else {
			*link = queue->next_busy;
		}
	}
	flights_confirm();
	deliver(finished);
	pthread_mutex_lock(&pending.lock);
	flights_recycle();
	if (pending.first)
		horizon_ns = MIN(horizon_ns, pending.first->report.record.called_ns);
	if (shared)
		shared->horizon_ns = horizon_ns;
	pthread_mutex_unlock(&pending.lock);
	return horizon_ns != HORIZON_NONE;
}

static bool begin_collecting(void)
{
	if (collecting)
		return false;
	collecting = true;
	return collecting = patient_lock_take(&pending.collect_lock);
}

/*
 * PoCL runs no callback for a command that fails, so the layer's may be the last reference to such
 * an event. Releasing that runs the program's destructor callbacks, which the lock must not cover.
 */
static void end_collecting(const struct finished *finished)
{
	patient_lock_give_back(&pending.collect_lock);
	collecting = false;
	if (!finished->first)
		return;
	for (const struct pending_entry *entry = finished->first; entry; entry = entry->next)
		if (entry->report.record.state & SHARED_FAILED)
			below.clReleaseEvent(entry->event);
	pthread_mutex_lock(&pending.lock);
	finished->last->next = pending.spare;
	pending.spare = finished->first;
	pthread_mutex_unlock(&pending.lock);
}

/* Returns whether any command had finished. */
static bool collect(int64_t now_ns)
{
	struct finished finished = {0};

	if (!pending.started || !begin_collecting())
		return false;
	collect_all(now_ns, &finished);
	end_collecting(&finished);
	return finished.first;
}

void pending_collect(void)
{
	int64_t now_ns = clock_now_ns();

	atomic_store_explicit(&pending.helped_ns, now_ns, memory_order_relaxed);
	if (collect(now_ns))
		cost_add_spent(clock_now_ns() - now_ns);
}

/*
 * A collection on the layer's thread would fight for the driver's locks with the thread that
 * launches: on an H100 that made a loop of short kernels 25% slower.
 * Times are four times as cheap to read there after a wait, so timed commands are left for longer.
 */
void pending_help(int64_t now_ns, bool was_untimed)
{
	static _Thread_local unsigned untimed;

	if ((was_untimed ? ++untimed % HELP_INTERVAL == 0
			 : now_ns - pending.helped_ns > HELPED_NS / 2) &&
	    !pending.collect_lock.owner)
		pending_collect();
}

/* At a time of INT64_MAX, status_may_be_asked holds for every command. */
void pending_collect_last(void)
{
	if (!pending.exiting)
		collect(INT64_MAX);
}

static void CL_CALLBACK collect_at_end(cl_event event, cl_int state, void *unused)
{
	collect(clock_now_ns());
}

/*
 * An event keeps its queue and its context alive. That changes nothing while the program holds the
 * queue. From then on each event is released in its own callback, before the driver lets go of it,
 * so that the context is destroyed when and where it would be alone.
 */
void pending_release_queue(struct queue *queue)
{
	struct finished finished = {0};

	queue->released = true;
	if (!pending.started || !begin_collecting())
		return;
	queue->commands_until_full_scan = 0;
	collect_all(clock_now_ns(), &finished);

	const struct pending_entry *last = NULL;

	for (const struct pending_entry *entry = queue->first; entry; entry = entry->next)
		last = entry->state == ENTRY_ENQUEUED ? entry : last;
	for (const struct pending_entry *entry = queue->first; entry; entry = entry->next)
		if (entry->state == ENTRY_ENQUEUED && below.clSetEventCallback &&
		    (entry == last || !rule_keeps_order(queue->mode) || queue->spread))
			below.clSetEventCallback(entry->event, CL_COMPLETE, collect_at_end, NULL);
	end_collecting(&finished);
	/* The callback of a command that has ended meanwhile ran at once, and could do nothing. */
	if (last)
		pending_collect();
}

void pending_abandon(void)
{
	struct finished finished = {0};

	added_order_abandon();
	if (!pending.started || !begin_collecting())
		return;
	take_new_entries();
	for (const struct queue *queue = pending.busy; queue; queue = queue->next_busy)
		for (struct pending_entry *entry = queue->first; entry; entry = entry->next)
			if (entry->state == ENTRY_ENQUEUED)
				entry->state = ENTRY_REFUSED;
	collect_all(INT64_MAX, &finished);
	end_collecting(&finished);
}

/*
 * On the layer's thread, which would fight for the driver's locks with a thread that enqueues.
 * Returns whether there may be more to do.
 */
static bool collect_unless_helped(void)
{
	bool last = pending.exiting;
	int64_t now_ns = clock_now_ns();
	struct finished finished = {0};
	bool is_blocked = connection_has_open_call();

	if (!(last || is_blocked || now_ns - pending.helped_ns > HELPED_NS ||
	      running_is_due(now_ns)) ||
	    !begin_collecting())
		return true;

	bool busy = !pending.stopped && collect_all(last ? INT64_MAX : now_ns, &finished);

	if (last)
		pending.stopped = true;
	if (!pending.stopped) {
		running_check(pending.busy, now_ns);
		stalls_check(pending.busy, now_ns);
	}
	end_collecting(&finished);
	return busy || (is_blocked && !pending.stopped && flights_have_untimed());
}

void pending_wake(void)
{
	if (flights_have_untimed())
		collector_wake(collect_unless_helped, false);
}

static bool stop_if_idle(const struct shared_memory *shared)
{
	if (!patient_lock_try(&pending.collect_lock))
		return false;
	if (shared->horizon_ns == HORIZON_NONE)
		pending.stopped = true;
	patient_lock_give_back(&pending.collect_lock);
	return pending.stopped;
}

/*
 * A signal handler may call exit() while its thread holds a lock of the driver's or the layer's,
 * so the last collection is left to the layer's thread, and is waited for only while it advances.
 */
static void stop_at_exit(void)
{
	struct shared_memory *shared = pending.started ? connection_memory() : NULL;
	unsigned examined = 0;

	if (shared && !collector_is_awake())
		pending_collect_last();
	pending.exiting = true;
	if (shared)
		shared->exited = true;
	for (int sleeps = 0; shared && !collecting && collector_is_awake() && !pending.stopped &&
			     !stop_if_idle(shared) && sleeps < EXIT_SLEEPS;
	     examined = pending.examined) {
		clock_sleep(MS);
		sleeps = examined == pending.examined ? sleeps + 1 : 0;
	}
	pending.stopped = true;
}

static void forget_pending(void)
{
	pending = (struct pending_events){PTHREAD_MUTEX_INITIALIZER, {PTHREAD_MUTEX_INITIALIZER}};
}

ON_FORK(forget_pending)

/* The exit handler is registered after the driver's own, and so runs while that is still there. */
static void start(void)
{
	if (!atomic_exchange(&pending.started, true))
		atexit(stop_at_exit);
}

/* Under the lock. No two commands get the same time, so that the viewer can sort them by it. */
static void list_entry(struct pending_entry *entry, struct shared_memory *shared)
{
	int64_t now_ns = clock_now_ns();

	entry->report.record.called_ns = pending.last_called_ns =
		MAX(now_ns, pending.last_called_ns + 1);
	append(&pending.first, &pending.last, entry);
	if (shared->horizon_ns == HORIZON_NONE)
		shared->horizon_ns = entry->report.record.called_ns;
}

struct pending_entry *pending_add(struct queue *queue, const struct report *report)
{
	struct shared_memory *shared = connection_memory();
	size_t count = report->record.wait_count;
	cl_event *many_waits = count > 1 ? malloc(count * sizeof(cl_event)) : NULL;

	if (!shared || (count > 1 && !many_waits)) {
		free(many_waits);
		return NULL;
	}
	if (!pending.started)
		start();
	pthread_mutex_lock(&pending.lock);

	struct pending_entry *entry = pending.spare ? pending.spare : malloc(sizeof(*entry));

	if (entry) {
		pending.spare = pending.spare ? entry->next : NULL;
		memset(entry, 0, offsetof(struct pending_entry, few_accesses));
		entry->report = *report;
		entry->queue = queue;
		entry->many_waits = many_waits;
		entry->report.accesses = entry->few_accesses;
		if (count)
			entry->report.waits = memcpy(many_waits ? many_waits : &entry->one_wait,
						     report->waits, count * sizeof(cl_event));
		list_entry(entry, shared);
		flights_add(shared, entry);
	}
	pthread_mutex_unlock(&pending.lock);
	if (!entry)
		free(many_waits);
	stalls_note_progress();
	collector_wake(collect_unless_helped, report->record.device != NO_DEVICE &&
						      !shared->devices[report->record.device].cpu);
	return entry;
}

void pending_add_access(struct pending_entry *entry, struct access access, enum access_mode mode)
{
	struct report *report = &entry->report;
	uint8_t *count = &report->record.access_count;
	bool known = access.memory != MEMORY_KIND_COUNT;

	if (known && !access.width)
		return;
	if (*count == FEW_ACCESSES && report->accesses == entry->few_accesses) {
		struct access *many = malloc(ACCESSES_MAX * sizeof(access));

		if (many) {
			memcpy(many, entry->few_accesses, sizeof(entry->few_accesses));
			report->accesses = many;
		}
	}
	access.mode = (uint8_t)mode;
	if (known &&
	    *count < (report->accesses == entry->few_accesses ? FEW_ACCESSES : ACCESSES_MAX))
		report->accesses[(*count)++] = access;
	else
		report->record.flags |= COMMAND_ACCESSES_UNKNOWN;
}
