/* Hands out lanes, and takes back the idle one that has gone unused for longest. */
#include "clgantt/watch/lanes.h"

enum { SHARED_LANE = HOST_LANE - 1 };

static bool is_shared(const struct lanes *lanes, unsigned lane)
{
	return lanes->crowded && lane == SHARED_LANE;
}

/* A lane that has had no command goes first, since nothing is lost with it. */
static bool goes_before(const struct lane_use *a, const struct lane_use *b)
{
	return !a->last_id != !b->last_id ? !a->last_id : a->used_ns < b->used_ns;
}

/* NULL if none is idle. */
static struct lane_use *take_back(struct lanes *lanes, int64_t called_ns)
{
	struct lane_use *oldest = NULL;

	for (unsigned i = 0; i < lanes->count; i++)
		if (lanes->each[i].idle_ns <= called_ns && !is_shared(lanes, i) &&
		    (!oldest || goes_before(&lanes->each[i], oldest)))
			oldest = &lanes->each[i];
	if (oldest) {
		*(uint16_t *)id_map_add(&lanes->by_queue, oldest->queue) = 0;
		lanes->reused |= oldest->last_id != 0;
	}
	return oldest;
}

int lanes_find(const struct lanes *lanes, uint64_t queue)
{
	const uint16_t *number = id_map_find(&lanes->by_queue, queue);

	return number ? *number - 1 : -1;
}

uint16_t lanes_take(struct lanes *lanes, uint64_t queue, int64_t called_ns)
{
	int number = lanes_find(lanes, queue);

	if (number < 0) {
		struct lane_use *lane = lanes->count < HOST_LANE ? &lanes->each[lanes->count++]
								 : take_back(lanes, called_ns);

		if (lane)
			*lane = (struct lane_use){queue};
		lanes->crowded |= !lane;
		number = lane ? (int)(lane - lanes->each) : SHARED_LANE;
		lanes->by_queue.value_size = sizeof(uint16_t);
		*(uint16_t *)id_map_add(&lanes->by_queue, queue) = (uint16_t)(number + 1);
	}
	lanes->each[number].used_ns = called_ns;
	return (uint16_t)number;
}

static void add_command(struct lanes *lanes, struct command *command)
{
	struct lane_use *lane = &lanes->each[command->queue];

	lane->idle_ns = INT64_MAX;
	lane->last_id = command->id;
	lane->keeps_order = command->queue_mode == QUEUE_IN_ORDER;
	if (is_shared(lanes, command->queue))
		command->flags |= COMMAND_WAITS_UNKNOWN | COMMAND_ACCESSES_UNKNOWN;
}

static void add_wait(struct lanes *lanes, const struct command *wait, struct id_list waits)
{
	bool has_list = waits.count || wait->flags & COMMAND_WAITS_UNKNOWN;

	for (struct lane_use *lane = lanes->each; lane < lanes->each + lanes->count; lane++) {
		bool is_over = !has_list && lane - lanes->each + 1 == wait->host_queue;

		for (size_t i = 0; lane->idle_ns == INT64_MAX && i < waits.count && !is_over; i++)
			is_over = lane->keeps_order && lane->last_id == waits.ids[i];
		if (is_over)
			lane->idle_ns = MIN(lane->idle_ns, wait->end_ns);
	}
}

void lanes_add(struct lanes *lanes, struct command *command, struct id_list waits)
{
	if (!command_on_host(command))
		add_command(lanes, command);
	else if (command->kind == COMMAND_WAIT || command->kind == COMMAND_QUERY)
		add_wait(lanes, command, waits);
}

void lanes_close(struct lanes *lanes, struct trace *trace)
{
	if (lanes->crowded)
		trace_missing(
			trace,
			"a device had %zu queues, and more than %d with work that the host had "
			"not waited for; the rest share q%d, whose order and races are not known",
			lanes->by_queue.count, HOST_LANE, SHARED_LANE);
	else if (lanes->reused)
		trace_caveat(trace,
			     "a device had %zu queues; past %d, each took over the lane of an idle "
			     "one, and the count and the figures of queues are those of the lanes",
			     lanes->by_queue.count, HOST_LANE);
	id_map_clear(&lanes->by_queue);
}
