/*
 * Chooses which commands get an event, and adds up what those cost. An event can cost more than a
 * short kernel. So each command earns a twentieth of the time that it stands for, and pays for an
 * event out of that. While the balance is positive all are timed; after that only a sample.
 */
#include "clgantt/watch/layer/pending_events.h"

#include "clgantt/trace/estimator.h"
#include "clgantt/trace/timestamps.h"

/* What a profiled event costs the host's call, and the device. A GPU's figures are NVIDIA's. */
static const struct event_cost {
	int64_t host_ns, device_ns;
} gpu_cost = {8300, 3900}, cpu_cost = {500, 500};

/* The balance is in parts of an event. A burst of up to BURST_MOST commands is timed whole. */
enum { EVENT_PARTS = 256, EARNED_PARTS = 20, BURST_MOST = 256, DEBT_MOST = 256 };
/*
 * A shape is timed twice at first, and then at random intervals, which no loop can keep step with.
 * Those grow to several times their length as its samples come to MANY_SAMPLES.
 */
enum { FIRST_SAMPLES = 2, INTERVAL_LEAST = 16, INTERVAL_SPREAD = 32 };
enum { MANY_SAMPLES = 384, SAMPLES_PER_GROWTH = 128 };
enum { SHAPES = 1 << 12 };

/* Threads share all of this without a lock: a lost update only moves a sample. */
#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static struct {
	_Atomic int64_t spent; /* BURST_MOST events less the balance */
	_Atomic int64_t called_ns;
	struct shape {
		_Atomic uint64_t key;
		_Atomic int64_t length_ns; /* of its last timed command; 0 until one has ended */
		_Atomic int samples, countdown;
	} shapes[SHAPES];
} timing;

static const struct event_cost *cost_of(const struct shared_memory *shared,
					const struct shared_record *record)
{
	return shared->devices[record->device].cpu ? &cpu_cost : &gpu_cost;
}

static uint64_t key_of(const struct shared_record *record)
{
	return shape_key(record->device, record->name, record->amount) + 1;
}

/* NULL if all of its places hold other shapes, and then it is always timed. */
static struct shape *shape_of(const struct shared_record *record)
{
	enum { TRIES = 8 };
	uint64_t key = key_of(record);
	size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 40;

	for (size_t tries = 0; tries < TRIES; tries++) {
		struct shape *shape = &timing.shapes[(at + tries) % SHAPES];

		if (!LOAD(shape->key))
			STORE(shape->key, key);
		if (LOAD(shape->key) == key)
			return shape;
	}
	return NULL;
}

/* Returns whether timing every command is affordable. */
static bool earn_and_pay(const struct event_cost *cost, int64_t called_ns, int64_t length_ns)
{
	int64_t interval_ns = CLAMP(called_ns - LOAD(timing.called_ns), 0, SECOND);
	int64_t earned =
		MAX(interval_ns * EVENT_PARTS / (EARNED_PARTS * cost->host_ns),
		    MIN(length_ns, SECOND) * EVENT_PARTS / (EARNED_PARTS * cost->device_ns));
	int64_t spent = CLAMP(LOAD(timing.spent) + EVENT_PARTS - earned, 0,
			      (BURST_MOST + DEBT_MOST) * EVENT_PARTS);

	STORE(timing.called_ns, called_ns);
	STORE(timing.spent, spent);
	return spent <= BURST_MOST * EVENT_PARTS || earned >= EVENT_PARTS;
}

/*
 * A command's times can be estimated only between its neighbours in an in-order queue. Hangs and
 * added order need events too.
 */
static bool can_go_untimed(const struct pending_entry *entry)
{
	const struct shared_record *record = &entry->report.record;

	return record->kind < COMMAND_OTHER && rule_keeps_order(record->queue_mode) &&
	       entry->queue->profiled && !record->wait_count && !entry->queue->awaits_others &&
	       !(record->state & SHARED_GATED) && !entry->order.request;
}

bool timing_choose(struct pending_entry *entry, bool has_event)
{
	struct shared_memory *shared = connection_memory();
	const struct shared_record *record = &entry->report.record;
	struct shape *shape = shared && !shared->times_all ? shape_of(record) : NULL;
	int64_t length_ns = shape ? LOAD(shape->length_ns) : 0;
	bool timed = !length_ns ||
		     earn_and_pay(cost_of(shared, record), record->called_ns, length_ns) ||
		     has_event || !can_go_untimed(entry) || LOAD(shape->samples) < FIRST_SAMPLES ||
		     LOAD(shape->countdown) <= 0;

	if (shape && timed)
		STORE(shape->countdown,
		      (1 + LOAD(shape->samples) / SAMPLES_PER_GROWTH) *
			      (INTERVAL_LEAST +
			       (int)(hash_word(1, (uint64_t)record->called_ns) % INTERVAL_SPREAD)));
	else if (shape)
		STORE(shape->countdown, LOAD(shape->countdown) - 1);
	return timed;
}

/* Hosts differ in speed, so this is a share of the call itself, unless that waited for more. */
static int64_t host_cost_of_event(const struct event_cost *usual,
				  const struct shared_record *record)
{
	enum { PERCENT_OF_CALL = 60, SLOWEST_HOST_FACTOR = 2 };
	int64_t share_ns = (record->returned_ns - record->called_ns) * PERCENT_OF_CALL / 100;

	return record->state & SHARED_BLOCKING || share_ns > SLOWEST_HOST_FACTOR * usual->host_ns
		       ? usual->host_ns
		       : share_ns;
}

void timing_learn(const struct shared_record *record)
{
	struct shared_memory *shared = connection_memory();
	struct shape *shape = shape_of(record);

	if (shape) {
		STORE(shape->length_ns,
		      MAX((int64_t)(record->stamps[STAMP_END] - record->stamps[STAMP_START]), 1));
		STORE(shape->samples, MIN(LOAD(shape->samples) + 1, MANY_SAMPLES));
	}
	/* A program that asks for profiled events pays for those alone too. */
	if (!shared || (record->event && !(record->state & SHARED_FORCED)))
		return;
	cost_add(host_cost_of_event(cost_of(shared, record), record));
	shared->watching_device_ns[record->device] += (uint64_t)cost_of(shared, record)->device_ns;
}
