/* Keeps each queue's last barrier, and the queues of the latest records. */
#include "clgantt/analysis/order/edges.h"

#include "clgantt/base/id_map.h"

#include <stdlib.h>

/* An entry of a wait list that lies further back than this has no known queue. */
enum { RECENT_RECORDS = 1 << 13 };

struct queue_state {
	int64_t ended_ns; /* of its work so far, if it has any */
	uint32_t barrier_id;
	bool has_work;
};

struct edge_finder {
	struct id_map queues;
	struct recent_record {
		uint32_t id;
		uint16_t queue;
	} recent[RECENT_RECORDS];
	struct edge *edges;
	size_t count, capacity;
};

struct edge_finder *edges_new(void)
{
	struct edge_finder *finder = memory_zeroed(1, sizeof(*finder));

	finder->queues.value_size = sizeof(struct queue_state);
	return finder;
}

void edges_free(struct edge_finder *finder)
{
	id_map_clear(&finder->queues);
	free(finder->edges);
	free(finder);
}

static void add_edge(struct edge_finder *finder, struct edge edge)
{
	if (finder->count == finder->capacity)
		finder->edges =
			memory_room(finder->edges, finder->count, &finder->capacity, sizeof(edge));
	finder->edges[finder->count++] = edge;
}

static void add_list(struct edge_finder *finder, struct rule rule, uint16_t queue,
		     struct id_list waits)
{
	for (size_t i = 0; i < waits.count; i++) {
		const struct recent_record *entry = &finder->recent[waits.ids[i] % RECENT_RECORDS];
		uint16_t from = entry->id == waits.ids[i] ? entry->queue : NO_QUEUE;
		bool repeats = rule.from_queue == EDGE_IN_ORDER && from == queue;

		add_edge(finder,
			 (struct edge){waits.ids[i], from, repeats ? EDGE_REPEAT : EDGE_LIST});
		if (rule.flushes_list && from != NO_QUEUE)
			add_edge(finder, (struct edge){0, from, EDGE_FLUSH});
	}
}

struct edge_list edges_find(struct edge_finder *finder, unsigned device,
			    const struct command *command, struct id_list waits)
{
	bool on_host = command_on_host(command);
	uint16_t queue = !on_host ? (uint16_t)queue_key(device, command->queue)
			 : command->host_queue
				 ? (uint16_t)queue_key(device, command->host_queue - 1U)
				 : NO_QUEUE;
	struct queue_state *state = id_map_add(&finder->queues, queue);
	bool has_run = command_is_work(command) && command_placed(command);
	bool started_early =
		has_run && state->has_work && command_span(command).start_ns < state->ended_ns;
	struct rule rule = rule_of(command->kind, rule_assume_mode(command, started_early),
				   command->flags & COMMAND_HAS_WAIT_LIST);

	finder->count = 0;
	if (rule_follows_all(rule))
		add_edge(finder, (struct edge){0, queue,
					       (uint8_t)(queue == NO_QUEUE ? EDGE_ALL_WORK
									   : rule.from_queue)});
	else if (rule.from_queue == EDGE_BARRIER && state->barrier_id)
		add_edge(finder, (struct edge){state->barrier_id, queue, EDGE_BARRIER});
	if (rule.flushes_queue && queue != NO_QUEUE)
		add_edge(finder, (struct edge){0, queue, EDGE_FLUSH});
	add_list(finder, rule, queue, waits);

	finder->recent[command->id % RECENT_RECORDS] =
		(struct recent_record){command->id, on_host ? NO_QUEUE : queue};
	if (command->kind == COMMAND_BARRIER)
		state->barrier_id = command->id;
	if (has_run && (!state->has_work || command_life(command).end_ns > state->ended_ns))
		state->ended_ns = command_life(command).end_ns;
	state->has_work |= has_run;
	return (struct edge_list){finder->count, finder->edges};
}
