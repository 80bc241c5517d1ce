/*
 * A command that waits for a user event may never end, and the program may set that event only
 * after a later command has run. So each user event that is waited for gets a bit until it is set,
 * and commands inherit bits through their wait lists and queues. All is under the objects' lock.
 */
#include "clgantt/watch/layer/pending_events.h"

#include <string.h>

/*
 * The last bit is shared by commands whose waits cannot be told, and by user events that find no
 * free bit. It stays set for as long as any of those is pending.
 */
enum { GATE_COUNT = 64, OPAQUE_GATE = GATE_COUNT - 1 };
#define BIT(gate) (UINT64_C(1) << (gate))

static struct gate_table {
	_Atomic uint64_t closed;
	uint64_t age;                   /* rises whenever a bit is given out */
	uint64_t closed_at[GATE_COUNT]; /* an older command's bit meant an earlier user event */
	uint64_t opaque_count;
	atomic_bool failed; /* after an error, OpenCL does not say which commands will still run */
} table;

static void forget_gates(void)
{
	table = (struct gate_table){0};
}

ON_FORK(forget_gates)

static struct gates close_gate(int gate)
{
	if (!(table.closed & BIT(gate)))
		table.closed_at[gate] = ++table.age;
	table.closed |= BIT(gate);
	table.opaque_count += gate == OPAQUE_GATE;
	return (struct gates){BIT(gate), BIT(gate), table.age};
}

static void open_gate(int gate)
{
	if (gate != OPAQUE_GATE || !--table.opaque_count)
		table.closed &= ~BIT(gate);
}

void gates_close(struct event_facts *user)
{
	if (!user->gates.promised)
		user->gates = close_gate(__builtin_ctzll(~table.closed | BIT(OPAQUE_GATE)));
}

void gates_open(const struct event_facts *user, cl_int state)
{
	if (state != CL_COMPLETE)
		table.failed = true;
	if (user->gates.promised)
		open_gate(__builtin_ctzll(user->gates.promised));
}

static struct gates renew(struct gates gates)
{
	uint64_t valid = table.closed;

	for (uint64_t rest = gates.possible & valid; rest; rest &= rest - 1)
		if (table.closed_at[__builtin_ctzll(rest)] > gates.age)
			valid &= ~BIT(__builtin_ctzll(rest));
	return (struct gates){gates.promised & valid, gates.possible & valid, table.age};
}

static void inherit(struct gates *gates, struct gates from, bool promised)
{
	*gates = renew(*gates);
	from = renew(from);
	gates->promised |= promised ? from.promised : 0;
	gates->possible |= from.possible;
}

/* These run the program's own code, or wait for a signal from outside. */
static bool is_opaque(const struct shared_record *record, const char *call)
{
	return record->flags & COMMAND_WAITS_UNKNOWN ||
	       (record->kind == COMMAND_OTHER &&
		(strstr(call, "NativeKernel") || strstr(call, "SVMFree") ||
		 strstr(call, "WaitSemaphores")));
}

/* The queue gets them before the call, since another thread's command may follow at once. */
void gates_begin(struct pending_entry *entry, const char *call)
{
	const struct report *report = &entry->report;
	struct queue *queue = entry->queue;

	entry->opaque = is_opaque(&report->record, call);
	if (!table.closed && !entry->opaque)
		return;
	objects_lock();
	if (entry->opaque)
		entry->gates = close_gate(OPAQUE_GATE);
	for (cl_uint i = 0; i < report->record.wait_count; i++) {
		const struct object *awaited = objects_find(report->waits[i], OBJECT_EVENT);

		if (awaited)
			inherit(&entry->gates, awaited->event.gates, true);
	}
	inherit(&entry->gates, queue->barrier_gates, true);
	inherit(&entry->gates, queue->gates, rule_follows_all(shared_rule_of(&report->record)));
	entry->queue_gates = queue->gates;
	inherit(&queue->gates, entry->gates, true);
	objects_unlock();
}

void gates_end(struct pending_entry *entry, bool enqueued)
{
	struct queue *queue = entry->queue;

	if (!table.closed)
		return;
	objects_lock();
	inherit(&entry->gates, queue->gates, false);
	if (!enqueued)
		queue->gates.promised &= entry->queue_gates.promised;
	else if (shared_rule_of(&entry->report.record).holds_queue)
		inherit(&queue->barrier_gates, entry->gates, true);
	objects_unlock();
}

/* Without an event, it is not known when a command is really over. */
void gates_finish(const struct pending_entry *entry)
{
	if (!entry->opaque || (!entry->event && entry->state != ENTRY_REFUSED))
		return;
	objects_lock();
	open_gate(OPAQUE_GATE);
	objects_unlock();
}

struct gates gates_now(struct gates gates)
{
	if (!gates.possible)
		return gates;
	objects_lock();
	gates = renew(gates);
	objects_unlock();
	return gates;
}

/* Within one queue, a driver that keeps it in order holds the waiter back in any case. */
bool gates_allow_wait(struct gates awaited, struct gates waiter, bool same_queue)
{
	bool allowed = !table.failed;

	if (!awaited.possible)
		return allowed;
	objects_lock();
	awaited = renew(awaited);
	waiter = renew(waiter);
	objects_unlock();
	return allowed && !((same_queue ? awaited.promised : awaited.possible) &
			    ~(waiter.promised & ~BIT(OPAQUE_GATE)));
}

bool gates_are_opaque(struct gates gates)
{
	return gates_now(gates).promised & BIT(OPAQUE_GATE);
}
