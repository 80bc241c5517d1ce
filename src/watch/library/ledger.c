#include "clgantt/watch/library.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* On a CPU device, each waking takes a core from a kernel. */
#define NAP_NS MS
#define CPU_NAP_NS (10 * MS)
/* Asking for an event's status flushes its queue on some drivers, so that is left this long. */
#define STUCK_NS SECOND
#define HELPED_NS (20 * MS)

enum { EVENTS_KEPT = 16381, IDLE_NAPS = 100, UNORDERED_MISSES = 16 };

static struct ledger {
	pthread_mutex_t lock; /* never held during a call into the driver */
	pthread_mutex_t harvest_lock;
	pthread_cond_t wake;
	bool started, asleep;
	atomic_bool has_gpu;
	_Atomic int64_t helped_ns; /* when one of the program's threads last harvested */
	uint64_t count;
	struct entry *first, *last; /* not yet seen by a harvest */
	struct entry *spare;        /* for use again */
	struct {
		cl_event event;
		uint64_t number;
	} events[EVENTS_KEPT]; /* the program's latest, for reading its wait lists */

	/* Under the harvest's lock, as are the lists of the queues. */
	struct queue *busy;
	bool stopped;
} ledger = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

/* Releasing an event can run the program's callbacks, which may come back here. */
static _Thread_local bool harvesting;

static void append(struct entry **first, struct entry **last, struct entry *entry)
{
	entry->next = NULL;
	*(*first ? &(*last)->next : first) = entry;
	*last = entry;
}

static bool read_stamps(struct entry *entry)
{
	for (unsigned i = COUNT_OF(entry->command.stamps); i--;)
		if (below.clGetEventProfilingInfo(entry->event, CL_PROFILING_COMMAND_QUEUED + i,
						  sizeof(cl_ulong), &entry->command.stamps[i],
						  NULL) != CL_SUCCESS)
			return false;
	entry->command.flags |= WIRE_STAMPED;
	return true;
}

/* Times can be read only from a complete event, so trying tells both. */
static bool is_over(struct entry *entry, int64_t now_ns)
{
	struct wire_command *command = &entry->command;
	cl_int state = CL_COMPLETE;

	if (!entry->returned)
		return false;
	if (!entry->event || read_stamps(entry))
		return true;
	if (entry->queue->profiled && now_ns - command->returned_ns < STUCK_NS &&
	    command->returned_ns > entry->queue->finished_ns && !(command->flags & WIRE_BLOCKING))
		return false;
	below.clGetEventInfo(entry->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
			     NULL);
	command->flags |= state < CL_COMPLETE ? WIRE_FAILED : 0;
	if (state == CL_COMPLETE)
		read_stamps(entry);
	return state <= CL_COMPLETE;
}

struct crop {
	struct entry *first, *last;
};

static void harvest_queue(struct queue *queue, int64_t now_ns, struct crop *crop)
{
	int misses = queue->mode == QUEUE_OUT_OF_ORDER ? UNORDERED_MISSES : 1;
	struct entry *kept = NULL;

	for (struct entry **link = &queue->first, *entry = NULL; misses && (entry = *link);) {
		if (!is_over(entry, now_ns)) {
			kept = entry;
			link = &entry->next;
			misses--;
			continue;
		}
		*link = entry->next;
		queue->last = entry->next ? queue->last : kept;
		if (!entry->event) {
			free(entry);
			continue;
		}
		below.clReleaseEvent(entry->event);
		append(&crop->first, &crop->last, entry);
	}
}

static void deliver(const struct crop *crop)
{
	int64_t seen_ns = clock_now_ns();

	for (struct entry *entry = crop->first; entry; entry = entry->next)
		entry->command.seen_ns = seen_ns;
	link_push(crop->first);
}

static void take_new_entries(void)
{
	pthread_mutex_lock(&ledger.lock);

	struct entry *entry = ledger.first;

	ledger.first = NULL;
	pthread_mutex_unlock(&ledger.lock);
	for (struct entry *next = NULL; entry; entry = next) {
		struct queue *queue = entry->queue;

		next = entry->next;
		if (!queue->first) {
			queue->next_busy = ledger.busy;
			ledger.busy = queue;
		}
		append(&queue->first, &queue->last, entry);
	}
}

/* Returns whether any command is still in flight. */
static bool harvest_all(void)
{
	struct wire *wire = link_wire();
	int64_t now_ns = clock_now_ns();
	int64_t horizon_ns = WIRE_IDLE;
	struct crop crop = {0};

	take_new_entries();
	for (struct queue **link = &ledger.busy, *queue = NULL; (queue = *link);) {
		harvest_queue(queue, now_ns, &crop);
		if (queue->first) {
			horizon_ns = MIN(horizon_ns, queue->first->command.called_ns);
			link = &queue->next_busy;
		} else {
			*link = queue->next_busy;
		}
	}
	deliver(&crop);
	pthread_mutex_lock(&ledger.lock);
	if (crop.first) {
		crop.last->next = ledger.spare;
		ledger.spare = crop.first;
	}
	if (ledger.first)
		horizon_ns = MIN(horizon_ns, ledger.first->command.called_ns);
	if (wire)
		wire->horizon_ns = horizon_ns;
	pthread_mutex_unlock(&ledger.lock);
	return horizon_ns != WIRE_IDLE;
}

static bool harvest(bool last)
{
	if (harvesting)
		return true;
	harvesting = true;
	pthread_mutex_lock(&ledger.harvest_lock);

	bool busy = !ledger.stopped && harvest_all();

	ledger.stopped |= last;
	pthread_mutex_unlock(&ledger.harvest_lock);
	harvesting = false;
	return busy;
}

void ledger_harvest(void)
{
	atomic_store_explicit(&ledger.helped_ns, clock_now_ns(), memory_order_relaxed);
	harvest(false);
}

void ledger_stop(void)
{
	harvest(true);
}

/* For programs that never wait, and so that those which do find little left to read. */
static void *keep_harvesting(void *unused)
{
	for (uint64_t seen = 0, idle = 0;; clock_sleep(ledger.has_gpu ? NAP_NS : CPU_NAP_NS)) {
		/* Beside a thread that enqueues, it would fight for the driver's locks. */
		bool needed = link_is_waiting() || clock_now_ns() - ledger.helped_ns > HELPED_NS;
		bool busy = !needed || harvest(false);

		pthread_mutex_lock(&ledger.lock);
		idle = busy || seen != ledger.count ? 0 : idle + 1;
		seen = ledger.count;
		for (ledger.asleep = idle > IDLE_NAPS; ledger.asleep;)
			pthread_cond_wait(&ledger.wake, &ledger.lock);
		pthread_mutex_unlock(&ledger.lock);
	}
	return NULL;
}

/* A child of a fork has neither the thread nor any use for the parent's events. */
static void start_afresh(void)
{
	link_forget();
	queues_forget();
	ledger = (struct ledger){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
				 PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor)) static void heed_forks(void)
{
	pthread_atfork(NULL, NULL, start_afresh);
}

/* The exit handler is registered after the driver's own, and so runs while that is still there. */
static void start(void)
{
	pthread_t thread;
	sigset_t all;
	sigset_t before;

	ledger.started = true;
	library_pin((void (*)(void))below.clReleaseEvent);
	atexit(ledger_stop);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, keep_harvesting, NULL) == 0)
		pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static uint64_t later(uint64_t a, uint64_t b)
{
	return MAX(a & ~WIRE_USER_EVENT, b & ~WIRE_USER_EVENT) | ((a | b) & WIRE_USER_EVENT);
}

static uint64_t latest_of(cl_uint count, const cl_event *waits)
{
	uint64_t latest = 0;

	for (cl_uint i = 0; waits && i < count; i++)
		if (ledger.events[(uintptr_t)waits[i] % EVENTS_KEPT].event == waits[i])
			latest = later(latest,
				       ledger.events[(uintptr_t)waits[i] % EVENTS_KEPT].number);
	return latest;
}

static void keep_event(cl_event event, uint64_t number)
{
	ledger.events[(uintptr_t)event % EVENTS_KEPT].event = event;
	ledger.events[(uintptr_t)event % EVENTS_KEPT].number = number;
}

static struct wire_command describe(const struct queue *queue, enum command_kind kind,
				    const char *name)
{
	return (struct wire_command){.queue = queue->number,
				     .name = link_name(name),
				     .kind = (uint8_t)kind,
				     .queue_mode = queue->mode,
				     .device = (uint8_t)queue->device,
				     .flags = queue->forced ? WIRE_FORCED : 0};
}

struct entry *ledger_open(struct queue *queue, enum command_kind kind, const char *name,
			  cl_uint count, const cl_event *waits)
{
	struct wire *wire = link_wire();
	if (!queue || !wire)
		return NULL;

	struct wire_command command = describe(queue, kind, name);

	if (!ledger.has_gpu && !wire->devices[queue->device].cpu)
		ledger.has_gpu = true;
	pthread_mutex_lock(&ledger.lock);

	struct entry *entry = ledger.spare ? ledger.spare : malloc(sizeof(*entry));

	if (!entry) {
		pthread_mutex_unlock(&ledger.lock);
		return NULL;
	}
	ledger.spare = ledger.spare ? entry->next : NULL;
	*entry = (struct entry){command, queue};
	if (!ledger.started)
		start();
	if (ledger.asleep)
		pthread_cond_signal(&ledger.wake);
	ledger.asleep = false;
	entry->command.called_ns = clock_now_ns();
	entry->command.number = queue->latest = ++ledger.count;
	entry->command.awaited = later(latest_of(count, waits), queue->carried);
	queue->carried = 0;
	append(&ledger.first, &ledger.last, entry);
	if (wire->horizon_ns == WIRE_IDLE)
		wire->horizon_ns = entry->command.called_ns;
	pthread_mutex_unlock(&ledger.lock);
	return entry;
}

cl_event *ledger_event(struct entry *entry, cl_event *wanted)
{
	return wanted || !entry ? wanted : &entry->event;
}

cl_int ledger_close(struct entry *entry, cl_int status, const cl_event *wanted, bool blocking)
{
	struct wire *wire = link_wire();

	if (!entry)
		return status;
	entry->command.returned_ns = clock_now_ns();
	entry->command.flags |= blocking ? WIRE_BLOCKING : 0;
	if (status != CL_SUCCESS) {
		entry->event = NULL;
	} else if (wanted && *wanted && below.clRetainEvent(*wanted) == CL_SUCCESS) {
		entry->event = *wanted;
		pthread_mutex_lock(&ledger.lock);
		keep_event(*wanted, entry->command.number);
		pthread_mutex_unlock(&ledger.lock);
	}
	if (wire && status == CL_SUCCESS) {
		wire->enqueued[entry->command.device]++;
	} else if (wire) {
		wire->rejection = status;
		wire->rejected++;
	}
	if (blocking)
		link_end_wait(entry->command.device, entry->command.called_ns);
	atomic_store_explicit(&entry->returned, true, memory_order_release);
	if (blocking)
		ledger_harvest();
	return status;
}

void ledger_relay(struct queue *queue, cl_uint count, const cl_event *waits, const cl_event *event,
		  bool holds)
{
	pthread_mutex_lock(&ledger.lock);

	uint64_t awaited = queue ? latest_of(count, waits) : WIRE_USER_EVENT;

	if (queue && (holds || queue->mode == QUEUE_IN_ORDER))
		queue->carried = later(queue->carried, awaited);
	if (queue && (!count || queue->mode == QUEUE_IN_ORDER))
		awaited = later(awaited, queue->latest);
	if (event)
		keep_event(*event, awaited);
	pthread_mutex_unlock(&ledger.lock);
}

void ledger_tell(const struct queue *queue, enum command_kind kind, const char *name,
		 int64_t called_ns)
{
	struct wire *wire = link_wire();

	if (!queue || !wire)
		return;

	struct wire_command command = describe(queue, kind, name);

	command.called_ns = called_ns;
	command.returned_ns = command.seen_ns = clock_now_ns();
	if (kind == COMMAND_BARRIER)
		wire->enqueued[command.device]++;
	link_push(&(struct entry){command});
}
