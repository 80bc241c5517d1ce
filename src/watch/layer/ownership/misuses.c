/* Counts each different misuse in the shared memory. */
#include "clgantt/watch/layer/ownership/misuses.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void forget_lock(void)
{
	pthread_mutex_init(&lock, NULL);
}

ON_FORK(forget_lock)

static unsigned place_of(const struct shared_memory *shared, struct shared_misuse misuse)
{
	unsigned at = 0;

	for (const struct shared_misuse *own = shared->misuses;
	     at < shared->misuse_count &&
	     (own->kind != misuse.kind || own->name != misuse.name ||
	      own->stacks[0] != misuse.stacks[0] || own->stacks[1] != misuse.stacks[1]);
	     own++)
		at++;
	return at;
}

void misuse_report(struct shared_misuse misuse)
{
	struct shared_memory *shared = connection_memory();

	if (!shared)
		return;
	pthread_mutex_lock(&lock);

	unsigned at = place_of(shared, misuse);

	if (at == shared->misuse_count && at >= SHARED_MISUSES) {
		misuse = (struct shared_misuse){.kind = misuse.kind, .amount = misuse.amount};
		at = place_of(shared, misuse);
	}
	if (at == shared->misuse_count) {
		misuse.count = 1;
		shared->misuses[at] = misuse;
		shared->misuse_count++;
	} else {
		shared->misuses[at].count++;
	}
	pthread_mutex_unlock(&lock);
}

uint16_t misuse_stack_of(struct pending_entry *entry)
{
	struct shared_record *record = &entry->report.record;

	return record->stack ? record->stack : (record->stack = stacks_capture(entry->call));
}
