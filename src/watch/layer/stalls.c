/*
 * When nothing has moved for a while, follows each command in flight to what it waits for. The
 * program is stuck if it is blocked, and every such chain ends at a user event that is not set, or
 * at a command that was never flushed. A chain that ends at anything else may be running.
 */
#include "clgantt/watch/layer/pending_events.h"

#include <stdlib.h>

#define QUIET_NS (500 * MS)
/* A long kernel looks like one that waits, so added order is suspected only after this. */
#define HELD_NS (2 * SECOND)
/* A thread that has not asked for an event's status for this long is no longer polling it. */
#define POLLING_NS (2 * SECOND)

static struct stalls {
	pthread_mutex_t lock;
	struct blocked_call *blocked;
	cl_event polled;
	struct shared_link poll;
	int64_t polled_ns;
	atomic_bool moved;
	/* Of stalls_check, which one thread calls at a time. */
	int64_t quiet_since_ns;
	bool examined, examined_order, by_polling;
} stalls = {PTHREAD_MUTEX_INITIALIZER};

static void forget_stalls(void)
{
	stalls = (struct stalls){PTHREAD_MUTEX_INITIALIZER};
}

ON_FORK(forget_stalls)

static void withdraw(void)
{
	struct shared_memory *shared = connection_memory();

	if (shared && shared->stall.since_ns)
		shared->stall.since_ns = 0;
}

void stalls_note_progress(void)
{
	if (!stalls.moved)
		stalls.moved = true;
	withdraw();
}

void stalls_block(struct blocked_call *call)
{
	pthread_mutex_lock(&stalls.lock);
	call->next = stalls.blocked;
	stalls.blocked = call;
	pthread_mutex_unlock(&stalls.lock);
	stalls_note_progress();
}

void stalls_unblock(struct blocked_call *call)
{
	struct blocked_call **link = &stalls.blocked;

	pthread_mutex_lock(&stalls.lock);
	while (*link && *link != call)
		link = &(*link)->next;
	*link = *link ? call->next : NULL;
	pthread_mutex_unlock(&stalls.lock);
	stalls_note_progress();
}

void stalls_polled(cl_event event, struct shared_link link)
{
	pthread_mutex_lock(&stalls.lock);
	if (clock_now_ns() - stalls.polled_ns >= POLLING_NS)
		stalls_note_progress();
	stalls.polled = event;
	stalls.poll = link;
	stalls.polled_ns = clock_now_ns();
	pthread_mutex_unlock(&stalls.lock);
}

/* A command or a user event that is not done. */
struct waiter {
	const struct pending_entry *entry;
	uint64_t event;
	const struct pending_entry
		*before;           /* what it waits for by its place in its queue, if anything */
	const struct waiter *root; /* the end of its chain, once root_of has found it */
};

struct waiters {
	size_t count;
	struct waiter *each; /* by the address of the entry */
	struct waiter *by_event;
};

static int compare_entries(const void *a, const void *b)
{
	uintptr_t first = (uintptr_t)((const struct waiter *)a)->entry;
	uintptr_t second = (uintptr_t)((const struct waiter *)b)->entry;

	return (first > second) - (first < second);
}

static int compare_events(const void *a, const void *b)
{
	uint64_t first = ((const struct waiter *)a)->event;
	uint64_t second = ((const struct waiter *)b)->event;

	return (first > second) - (first < second);
}

static bool is_in_flight(const struct pending_entry *entry)
{
	return entry->state == ENTRY_IN_CALL || entry->state == ENTRY_ENQUEUED;
}

static void list_queue(const struct queue *queue, struct waiters *waiters)
{
	const struct pending_entry *last = NULL;
	const struct pending_entry *barrier = NULL;

	for (const struct pending_entry *entry = queue->first; entry; entry = entry->next) {
		const struct shared_record *record = &entry->report.record;
		bool is_user_event = record->kind == COMMAND_USER_EVENT;
		struct rule rule = shared_rule_of(record);

		if (!is_in_flight(entry))
			continue;
		waiters->each[waiters->count++] = (struct waiter){
			entry, is_user_event || entry->state == ENTRY_ENQUEUED ? record->event : 0,
			rule_follows_all(rule) ? last : barrier};
		last = entry;
		barrier = rule.holds_queue ? entry : barrier;
	}
}

/* False without memory. The caller frees `each`. */
static bool list_waiters(const struct queue *busy, struct waiters *waiters)
{
	size_t most = 0;

	for (const struct queue *queue = busy; queue; queue = queue->next_busy)
		for (const struct pending_entry *entry = queue->first; entry; entry = entry->next)
			most++;
	*waiters = (struct waiters){.each = calloc(2 * most + 1, sizeof(struct waiter))};
	if (!waiters->each)
		return false;
	for (const struct queue *queue = busy; queue; queue = queue->next_busy)
		list_queue(queue, waiters);
	waiters->by_event = waiters->each + most;
	for (size_t i = 0; i < waiters->count; i++)
		waiters->by_event[i] = waiters->each[i];
	qsort(waiters->each, waiters->count, sizeof(struct waiter), compare_entries);
	qsort(waiters->by_event, waiters->count, sizeof(struct waiter), compare_events);
	return true;
}

/* The first of the list that is not done, among those enqueued before a time. */
static const struct waiter *first_awaited(const struct waiters *waiters, struct event_list waits,
					  int64_t before_ns)
{
	for (cl_uint i = 0; waits.events && i < waits.count; i++) {
		const struct waiter *found =
			bsearch(&(struct waiter){.event = (uintptr_t)waits.events[i]},
				waiters->by_event, waiters->count, sizeof(*found), compare_events);

		if (found && found->event && found->entry->report.record.called_ns < before_ns)
			return found;
	}
	return NULL;
}

static const struct waiter *waiter_of(const struct waiters *waiters,
				      const struct pending_entry *entry)
{
	return bsearch(&(struct waiter){entry}, waiters->each, waiters->count,
		       sizeof(struct waiter), compare_entries);
}

/* NULL for a root. */
static const struct waiter *awaited_by(const struct waiters *waiters, const struct waiter *waiter)
{
	const struct report *report = &waiter->entry->report;
	const struct waiter *listed = NULL;

	if (report->record.kind != COMMAND_USER_EVENT)
		listed = first_awaited(
			waiters, (struct event_list){report->record.wait_count, report->waits},
			report->record.called_ns);
	return listed ? listed : waiter_of(waiters, waiter->before);
}

static bool cannot_start(const struct pending_entry *root)
{
	cl_int state = CL_RUNNING;

	if (root->report.record.kind == COMMAND_USER_EVENT)
		return true;
	if (root->state == ENTRY_ENQUEUED &&
	    root->queue->flushed_ns < root->report.record.called_ns)
		below.clGetEventInfo(root->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state),
				     &state, NULL);
	return state == CL_QUEUED;
}

static bool is_all_held(const struct waiters *waiters)
{
	for (size_t i = 0; i < waiters->count; i++)
		if (!awaited_by(waiters, &waiters->each[i]) &&
		    !cannot_start(waiters->each[i].entry))
			return false;
	return true;
}

/* Under the lock. What a blocked call waits for; `call` is then that call. */
static const struct waiter *find_blocked(const struct waiters *waiters, int64_t now_ns,
					 struct shared_link *call)
{
	const struct waiter *awaited = NULL;

	for (const struct blocked_call *blocked = stalls.blocked; blocked && !awaited;
	     blocked = blocked->next) {
		awaited = blocked->queue
				  ? waiter_of(waiters,
					      blocked->queue->first ? blocked->queue->last : NULL)
				  : first_awaited(waiters, blocked->waits, INT64_MAX);
		*call = blocked->link;
	}
	for (size_t i = 0; i < waiters->count && !awaited; i++) {
		const struct pending_entry *entry = waiters->each[i].entry;

		if (entry->state == ENTRY_IN_CALL && entry->report.record.kind < COMMAND_FLUSH) {
			awaited = awaited_by(waiters, &waiters->each[i]);
			*call = (struct shared_link){entry->call, entry->report.record.stack};
		}
	}
	stalls.by_polling = !awaited && now_ns - stalls.polled_ns < POLLING_NS;
	if (stalls.by_polling) {
		awaited = first_awaited(waiters, (struct event_list){1, &stalls.polled}, INT64_MAX);
		*call = stalls.poll;
	}
	return awaited;
}

static struct shared_link link_to(const struct waiter *waiter)
{
	const struct shared_record *record = &waiter->entry->report.record;

	return (struct shared_link){record->name, record->stack};
}

/* Of a long chain, it keeps both ends. */
static void publish(struct shared_stall *stall, const struct waiters *waiters,
		    struct shared_link call, const struct waiter *waiter, enum stall_root root)
{
	stall->root = root;
	stall->chain[0] = call;
	stall->length = 1;
	stall->skipped = 0;
	for (; waiter; waiter = awaited_by(waiters, waiter)) {
		if (stall->length == CHAIN_MAX) {
			for (int i = CHAIN_MAX / 2; i + 1 < CHAIN_MAX; i++)
				stall->chain[i] = stall->chain[i + 1];
			stall->length--;
			stall->skipped++;
		}
		stall->chain[stall->length++] = link_to(waiter);
	}
	stall->since_ns = stalls.quiet_since_ns;
	if (stalls.moved)
		withdraw();
}

/* The commands on the way learn their root too, so that no chain is walked twice. */
static const struct waiter *root_of(const struct waiters *waiters, const struct waiter *first)
{
	const struct waiter *root = first;

	for (const struct waiter *next = NULL; !root->root && (next = awaited_by(waiters, root));)
		root = waiter_of(waiters, next->entry);
	root = root->root ? root->root : root;
	for (const struct waiter *each = first; each && !each->root;) {
		const struct waiter *next = awaited_by(waiters, each);

		waiters->each[each - waiters->each].root = root;
		each = next ? waiter_of(waiters, next->entry) : NULL;
	}
	return root;
}

/* Whether a running kernel could see what a command, or the host after it, writes. */
static bool could_signal(const struct pending_entry *command, const struct report *kernel)
{
	const struct report *writer = &command->report;

	if (command->state == ENTRY_IN_CALL ||
	    (writer->record.flags | kernel->record.flags) & COMMAND_ACCESSES_UNKNOWN)
		return true;
	for (int i = 0; i < kernel->record.access_count; i++) {
		const struct access *used = &kernel->accesses[i];

		if (used->memory == MEMORY_SVM || used->memory == MEMORY_HOST_BUFFER)
			return true;
		for (int j = 0; j < writer->record.access_count; j++)
			if (writer->accesses[j].object == used->object &&
			    writer->accesses[j].mode != ACCESS_READ)
				return true;
	}
	return false;
}

/* The oldest command that can run is the one that added order makes all others wait for. */
static const struct waiter *find_running(const struct waiters *waiters)
{
	const struct waiter *oldest = NULL;

	for (const struct waiter *each = waiters->each; each < waiters->each + waiters->count;
	     each++)
		if (each->entry->state == ENTRY_ENQUEUED && !awaited_by(waiters, each) &&
		    (!oldest ||
		     each->entry->report.record.called_ns < oldest->entry->report.record.called_ns))
			oldest = each;
	return oldest && oldest->entry->report.record.kind == COMMAND_KERNEL ? oldest : NULL;
}

/* A kernel may spin until another command writes to memory, which added order prevents. */
static void examine_added_order(struct shared_stall *stall, const struct waiters *waiters)
{
	const struct waiter *running = find_running(waiters);

	for (size_t i = 0; running && i < waiters->count; i++) {
		const struct waiter *held = root_of(waiters, &waiters->each[i]);

		if (held != running && held->entry->report.record.flags & COMMAND_ADDED_WAIT &&
		    could_signal(waiters->each[i].entry, &running->entry->report)) {
			publish(stall, waiters, link_to(held), running, STALL_ADDED_ORDER);
			return;
		}
	}
}

static void examine_blocked(struct shared_stall *stall, const struct waiters *waiters,
			    int64_t now_ns)
{
	struct shared_link call = {0};

	if (!is_all_held(waiters))
		return;
	pthread_mutex_lock(&stalls.lock);

	const struct waiter *awaited = find_blocked(waiters, now_ns, &call);

	pthread_mutex_unlock(&stalls.lock);
	if (!awaited)
		return;

	const struct waiter *root = root_of(waiters, waiter_of(waiters, awaited->entry));

	publish(stall, waiters, call, awaited,
		root->entry->report.record.kind == COMMAND_USER_EVENT ? STALL_USER_EVENT
								      : STALL_UNFLUSHED);
}

static bool is_polled(int64_t now_ns)
{
	pthread_mutex_lock(&stalls.lock);

	bool polled = now_ns - stalls.polled_ns < POLLING_NS;

	pthread_mutex_unlock(&stalls.lock);
	return polled;
}

/* Until something moves the answer stays the same, so it is worked out once. */
void stalls_check(const struct queue *busy, int64_t now_ns)
{
	struct shared_memory *shared = connection_memory();
	struct waiters waiters;

	if (!shared)
		return;
	if (atomic_exchange(&stalls.moved, false) || (stalls.by_polling && !is_polled(now_ns))) {
		stalls.quiet_since_ns = now_ns;
		stalls.examined = stalls.examined_order = stalls.by_polling = false;
		withdraw();
	}

	int64_t quiet_ns = now_ns - stalls.quiet_since_ns;
	bool is_due = stalls.examined ? !stalls.examined_order && quiet_ns >= HELD_NS &&
						added_order_is_used() && !shared->stall.since_ns
				      : quiet_ns >= QUIET_NS;

	if (!is_due || !list_waiters(busy, &waiters))
		return;
	if (stalls.examined)
		examine_added_order(&shared->stall, &waiters);
	else
		examine_blocked(&shared->stall, &waiters, now_ns);
	stalls.examined_order = stalls.examined;
	stalls.examined = true;
	free(waiters.each);
}
