#include "clgantt/watch/backlog.h"

#include "clgantt/analysis/heap.h"

#include <stdlib.h>

enum { HELD_MAX = 1 << 18, PLACES = 1 << 16, PROCESS_STRIDE = 1021 };

/* What a process's number stands for. A newer one takes the place of an older. */
struct place {
	const struct session *session;
	uint32_t process;
	uint64_t number, value;
};

struct backlog {
	struct heap order; /* the value indexes `held` */
	struct held {
		struct arrival arrival;
		size_t next_free; /* plus 1 */
	} * held;
	size_t count, capacity, free;
	int64_t released_ns;
	uint64_t late;
	struct place lanes[PLACES], commands[PLACES];
};

struct backlog *backlog_new(void)
{
	return memory_zeroed(1, sizeof(struct backlog));
}

void backlog_free(struct backlog *backlog)
{
	heap_free(&backlog->order);
	free(backlog->held);
	free(backlog);
}

uint64_t backlog_late(const struct backlog *backlog)
{
	return backlog->late;
}

void backlog_add(struct backlog *backlog, int64_t enqueued_ns, const struct arrival *arrival)
{
	size_t index = backlog->free ? backlog->free - 1 : backlog->count;

	if (backlog->free)
		backlog->free = backlog->held[index].next_free;
	else
		backlog->held = memory_room(backlog->held, backlog->count++, &backlog->capacity,
					    sizeof(struct held));
	backlog->held[index].arrival = *arrival;
	backlog->late += command_is_work(&arrival->command) && enqueued_ns < backlog->released_ns;
	heap_push(&backlog->order, enqueued_ns, (int64_t)index);
}

static struct place *place_of(struct place *places, const struct arrival *arrival, uint64_t number)
{
	return &places[((uint64_t)arrival->process * PROCESS_STRIDE + number) % PLACES];
}

static bool holds(const struct place *place, const struct arrival *arrival, uint64_t number)
{
	return place->session == arrival->session && place->process == arrival->process &&
	       place->number == number;
}

/* Queues get their lanes in the order of their first commands; past the last, they share. */
static void pass_on(struct backlog *backlog, struct arrival *arrival)
{
	struct session *session = arrival->session;
	struct command *command = &arrival->command;
	struct place *lane = place_of(backlog->lanes, arrival, arrival->queue);
	const struct place *awaited = place_of(backlog->commands, arrival, arrival->awaited);

	if (!command_on_host(command) && !holds(lane, arrival, arrival->queue))
		*lane = (struct place){session, arrival->process, arrival->queue,
				       session->queues_met++ % HOST_LANE};
	command->queue = command_on_host(command) ? HOST_LANE : (uint16_t)lane->value;
	if (arrival->awaited && holds(awaited, arrival, arrival->awaited))
		command->waits_on = (uint32_t)MIN(session->added - awaited->value, UINT32_MAX);
	if (arrival->number)
		*place_of(backlog->commands, arrival, arrival->number) =
			(struct place){session, arrival->process, arrival->number, session->added};
	session_add(session, command);
}

void backlog_release(struct backlog *backlog, int64_t until_ns)
{
	struct timed due;

	while (heap_pop_due(&backlog->order, backlog->order.count > HELD_MAX ? INT64_MAX : until_ns,
			    &due)) {
		struct held *held = &backlog->held[due.value];

		host_line_follow(held->arrival.host, held->arrival.shifts, &held->arrival.command);
		pass_on(backlog, &held->arrival);
		if (command_is_work(&held->arrival.command))
			backlog->released_ns = MAX(backlog->released_ns, due.time_ns);
		held->next_free = backlog->free;
		backlog->free = (size_t)due.value + 1;
	}
}
