/* A queue of records, whose head waits for a flush or for its own SUBMIT. */
#include "clgantt/analysis/order/flush_wait.h"

#include "clgantt/analysis/thresholds.h"

#include <stdlib.h>

enum { HELD_MAX = 1 << 16 };

struct held_record {
	struct ordered ordered;
	bool undecided;
	struct readiness without_flush;
	uint64_t older; /* the next undecided one of its queue, plus 1 */
};

static struct held_record *held_at(const struct flush_wait *wait, uint64_t number)
{
	return &wait->held[number & (wait->capacity - 1)];
}

static void grow(struct flush_wait *wait)
{
	struct flush_wait old = *wait;

	wait->capacity = MAX(2 * old.capacity, 64);
	wait->held = memory_zeroed(wait->capacity, sizeof(struct held_record));
	for (uint64_t number = wait->first; number < wait->end; number++)
		*held_at(wait, number) = *held_at(&old, number);
	free(old.held);
}

/* Once the stream has passed a command's SUBMIT, no flush can come before that. */
static void release(struct flush_wait *wait, int64_t now_ns)
{
	for (; wait->first < wait->end; wait->first++) {
		const struct held_record *head = held_at(wait, wait->first);

		if (head->undecided && now_ns < head->ordered.command.readiness.ready_ns &&
		    wait->end - wait->first < HELD_MAX)
			return;
		wait->output(wait->context, &head->ordered);
		free((void *)head->ordered.edges.each);
		free((void *)head->ordered.accesses.each);
	}
}

void flush_wait_add(struct flush_wait *wait, const struct ordered *ordered,
		    struct unflushed *unflushed, struct readiness without_flush)
{
	if (!unflushed && wait->first == wait->end) {
		wait->output(wait->context, ordered);
		return;
	}
	if (wait->end - wait->first == wait->capacity)
		grow(wait);

	struct held_record *held = held_at(wait, wait->end++);

	*held = (struct held_record){*ordered, unflushed, without_flush,
				     unflushed ? unflushed->newest : 0};
	held->ordered.edges.each =
		memory_copy(ordered->edges.each, ordered->edges.count, sizeof(struct edge));
	held->ordered.accesses.each =
		memory_copy(ordered->accesses.each, ordered->accesses.count, sizeof(struct access));
	if (unflushed)
		unflushed->newest = wait->end;
	release(wait, command_placed(&ordered->command) ? command_life(&ordered->command).start_ns
							: INT64_MIN);
}

void flush_wait_flushed(struct flush_wait *wait, struct unflushed *unflushed,
			const struct command *call)
{
	for (; unflushed->newest > wait->first;
	     unflushed->newest = held_at(wait, unflushed->newest - 1)->older) {
		struct held_record *held = held_at(wait, unflushed->newest - 1);
		struct readiness *readiness = &held->ordered.command.readiness;

		held->undecided = false;
		if (call->start_ns - held->ordered.free_ns < LAUNCH_NS) {
			*readiness = held->without_flush;
		} else {
			readiness->ready_ns = MIN(readiness->ready_ns, call->start_ns);
			readiness->blocker_id = call->id;
		}
	}
}

void flush_wait_finish(struct flush_wait *wait)
{
	release(wait, INT64_MAX);
	free(wait->held);
}
