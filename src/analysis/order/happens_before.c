/* Gives each of the latest records the set of all that it comes after. */
#include "clgantt/analysis/order/happens_before.h"

#include "clgantt/analysis/thresholds.h"

#include <stdlib.h>
#include <string.h>

struct happens_before *happens_before_new(void)
{
	struct happens_before *graph = memory_zeroed(1, sizeof(*graph));

	graph->now = graph->since_gap = WINDOW_RECORDS;
	graph->queues.value_size = sizeof(struct queue_node *);
	return graph;
}

void happens_before_free(struct happens_before *graph)
{
	for (size_t place = 0; place < graph->queues.capacity; place++) {
		struct queue_node **queue = id_map_at(&graph->queues, place);

		free(queue ? *queue : NULL);
	}
	for (int i = 0; i < WINDOW_RECORDS; i++)
		free(graph->nodes[i].accesses);
	id_map_clear(&graph->queues);
	free(graph);
}

struct node *happens_before_node(struct happens_before *graph, uint64_t number)
{
	struct node *node = &graph->nodes[number % WINDOW_RECORDS];

	return node->number == number && number >= MAX(window_start(graph->now), graph->since_gap)
		       ? node
		       : NULL;
}

struct node *happens_before_awaited(struct happens_before *graph, uint32_t id)
{
	uint32_t distance = graph->last_id - id;

	return distance < WINDOW_RECORDS ? happens_before_node(graph, graph->now - distance) : NULL;
}

int64_t happens_before_time(const struct command *command)
{
	return command->queued_ns != NO_TIME ? command->queued_ns : command->start_ns;
}

struct node *happens_before_returned(struct happens_before *graph, const struct command *next)
{
	struct node *earliest = NULL;

	FOR_EACH_RECORD (number, &graph->open_waits, graph->now) {
		struct node *wait = &graph->nodes[number % WINDOW_RECORDS];

		if (!next || next->thread == wait->command.thread ||
		    happens_before_time(next) == NO_TIME ||
		    wait->command.end_ns <= happens_before_time(next) +
						    (command_is_work(next) ? ORDER_SLACK_NS : 0))
			earliest = wait;
	}
	return earliest;
}

void happens_before_learn(struct happens_before *graph, struct node *wait)
{
	record_set_subtract(&graph->open, &wait->ancestry.records, graph->now);
	record_set_remove(&graph->open_waits, wait->number, graph->now);
}

struct record_set happens_before_open(struct happens_before *graph, struct node *node)
{
	struct record_set open = graph->open;

	record_set_intersect(&open, &node->ancestry.records, graph->now);
	return open;
}

static struct queue_node *queue_of(struct happens_before *graph, uint64_t key)
{
	struct queue_node **queue = id_map_add(&graph->queues, key);

	if (!*queue) {
		*queue = memory_zeroed(1, sizeof(**queue));
		(*queue)->all.gate_ns = (*queue)->barrier_gate_ns = NO_TIME;
	}
	return *queue;
}

static void inherit(const struct happens_before *graph, struct ancestry *ancestry,
		    struct ancestry *from)
{
	record_set_unite(&ancestry->records, &from->records, graph->now);
	ancestry->gate_ns = MAX(ancestry->gate_ns, from->gate_ns);
}

/* What is missing may have ordered anything before it, so none of that is compared any more. */
static void advance(struct happens_before *graph, const struct command *command)
{
	bool gap = (graph->last_id && command->id != graph->last_id + 1) ||
		   command->flags & (COMMAND_AFTER_GAP | COMMAND_WAITS_UNKNOWN);

	graph->last_id = command->id;
	graph->forgotten += record_set_renew(&graph->open, ++graph->now);
	if (gap) {
		graph->open = graph->open_waits = (struct record_set){0};
		graph->since_gap = graph->now + 1;
	}
}

static struct node *new_node(struct happens_before *graph, const struct device_trace *device,
			     const struct command *command, struct access_list accesses)
{
	struct node *node = &graph->nodes[graph->now % WINDOW_RECORDS];

	if (accesses.count > node->access_capacity) {
		node->accesses =
			memory_resize(node->accesses, accesses.count, sizeof(*node->accesses));
		node->access_capacity = accesses.count;
	}
	if (accesses.count)
		memcpy(node->accesses, accesses.each, accesses.count * sizeof(*node->accesses));
	node->access_count = accesses.count;
	node->number = graph->now;
	node->command = *command;
	node->name = history_name_of(&device->history, command->name);
	node->queue = command_on_host(command)
			      ? NULL
			      : queue_of(graph, queue_key(device->index, command->queue));
	node->known_ns = INT64_MAX;
	node->ancestry = (struct ancestry){
		{graph->now / 64}, command->kind == COMMAND_USER_EVENT ? command->end_ns : NO_TIME};
	record_set_add(&node->ancestry.records, graph->now);
	return node;
}

static void begin_wait(struct happens_before *graph, struct node *wait)
{
	struct record_set learnt = happens_before_open(graph, wait);

	FOR_EACH_RECORD (number, &learnt, graph->now) {
		struct node *node = &graph->nodes[number % WINDOW_RECORDS];

		node->known_ns = MIN(node->known_ns, wait->command.end_ns);
	}
	record_set_add(&graph->open_waits, graph->now);
}

static void follow_edges(struct happens_before *graph, struct node *node, struct edge_list edges)
{
	FOR_EACH_EDGE (edge, edges) {
		struct node *from = edge->from ? happens_before_awaited(graph, edge->from) : NULL;

		if (from)
			inherit(graph, &node->ancestry, &from->ancestry);
		else if (edge->reason == EDGE_IN_ORDER || edge->reason == EDGE_NO_LIST)
			inherit(graph, &node->ancestry, &queue_of(graph, edge->queue)->all);
		else if (edge->reason == EDGE_BARRIER)
			node->ancestry.gate_ns = node->queue->barrier_gate_ns;
	}
}

struct node *happens_before_add(struct happens_before *graph, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	bool learns = command->kind == COMMAND_WAIT || command->kind == COMMAND_QUERY;

	advance(graph, command);
	FOR_EACH_EDGE (edge, ordered->edges)
		if (edge->reason == EDGE_FLUSH)
			queue_of(graph, edge->queue)->flushed = graph->now;
	if (command_on_host(command) && !learns && command->kind != COMMAND_USER_EVENT)
		return NULL;

	struct node *node = new_node(graph, ordered->device, command, ordered->accesses);

	follow_edges(graph, node, ordered->edges);
	if (learns)
		begin_wait(graph, node);
	if (node->queue)
		inherit(graph, &node->queue->all, &node->ancestry);
	if (command->kind == COMMAND_BARRIER)
		node->queue->barrier_gate_ns = node->ancestry.gate_ns;
	if (node->queue && node->number >= graph->since_gap)
		record_set_add(&graph->open, graph->now);
	return happens_before_node(graph, graph->now);
}
