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

struct node *happens_before_returned(struct happens_before *graph, const struct command *next)
{
	struct node *earliest = NULL;

	FOR_EACH_RECORD (number, &graph->open_waits, graph->now) {
		struct node *wait = &graph->nodes[number % WINDOW_RECORDS];

		if (!next || (!wait->queue && next->thread == wait->thread) ||
		    happens_before_time(next) == NO_TIME ||
		    wait->tells_ns <= happens_before_time(next) +
					      (command_is_work(next) ? ORDER_SLACK_NS : 0))
			earliest = wait;
	}
	return earliest;
}

void happens_before_learn(struct happens_before *graph, struct node *wait)
{
	record_set_subtract(&graph->open, wait->ancestors, graph->now);
	record_set_remove(&graph->open_waits, wait->number, graph->now);
}

struct record_set happens_before_ancestors(struct happens_before *graph, const struct node *node)
{
	struct record_set ancestors = *node->ancestors;

	record_set_cut_word(&ancestors, node->number, graph->now);
	return ancestors;
}

struct record_set happens_before_open(struct happens_before *graph, struct node *node)
{
	struct record_set open = graph->open;
	struct record_set ancestors = happens_before_ancestors(graph, node);

	record_set_intersect(&open, &ancestors, graph->now);
	return open;
}

static struct queue_node *queue_of(struct happens_before *graph, uint64_t key)
{
	struct queue_node **queue = id_map_add(&graph->queues, key);

	if (!*queue) {
		*queue = memory_zeroed(1, sizeof(**queue));
		(*queue)->gate_ns = (*queue)->barrier_gate_ns = NO_TIME;
	}
	return *queue;
}

/* Missing records may have ordered any earlier ones, so after a gap those are forgotten. */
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
		node->access_capacity = (uint32_t)accesses.count;
	}
	if (accesses.count)
		memcpy(node->accesses, accesses.each, accesses.count * sizeof(*node->accesses));
	node->access_count = (uint32_t)accesses.count;
	node->number = graph->now;
	node->called_ns = happens_before_time(command);
	node->start_ns = command->start_ns;
	node->end_ns = command->end_ns;
	node->flags = command->flags;
	node->site = command->site;
	node->lane = command->queue;
	node->thread = command->thread;
	node->kind = command->kind;
	node->direction = command->direction;
	node->is_work = command_is_work(command);
	node->name = history_name_of(&device->history, command->name);
	node->queue = command_on_host(command)
			      ? NULL
			      : queue_of(graph, queue_key(device->index, command->queue));
	node->known_ns = INT64_MAX;
	node->gate_ns = command->kind == COMMAND_USER_EVENT ? command->end_ns : NO_TIME;
	return node;
}

static void begin_wait(struct happens_before *graph, struct node *wait, int64_t tells_ns)
{
	struct record_set learnt = happens_before_open(graph, wait);

	wait->tells_ns = tells_ns;
	FOR_EACH_RECORD (number, &learnt, graph->now) {
		struct node *node = &graph->nodes[number % WINDOW_RECORDS];

		node->known_ns = MIN(node->known_ns, tells_ns);
	}
	record_set_add(&graph->open_waits, graph->now);
}

static void follow_edges(struct happens_before *graph, struct node *node, struct edge_list edges)
{
	bool follows_queue = false;

	node->ancestors = &graph->sets[graph->now % WINDOW_RECORDS];
	*node->ancestors = (struct record_set){graph->now / 64};
	FOR_EACH_EDGE (edge, edges) {
		struct node *from = edge->from ? happens_before_awaited(graph, edge->from) : NULL;

		if (from) {
			struct record_set ancestors = happens_before_ancestors(graph, from);

			record_set_unite(node->ancestors, &ancestors, graph->now);
			node->gate_ns = MAX(node->gate_ns, from->gate_ns);
		} else if (edge->reason == EDGE_IN_ORDER || edge->reason == EDGE_NO_LIST) {
			struct queue_node *queue = queue_of(graph, edge->queue);

			record_set_unite(node->ancestors, &queue->all, graph->now);
			node->gate_ns = MAX(node->gate_ns, queue->gate_ns);
			follows_queue = true;
		} else if (edge->reason == EDGE_BARRIER) {
			node->gate_ns = node->queue->barrier_gate_ns;
		}
	}
	if (node->queue) {
		record_set_unite(&node->queue->all, node->ancestors, graph->now);
		node->queue->gate_ns = MAX(node->queue->gate_ns, node->gate_ns);
		node->queue->same_as_all = follows_queue ? node->number : 0;
	}
}

/*
 * Most commands follow only their in-order queue, so they can share the set of the one before.
 * They do so within a word of the window, since its records leave together.
 */
static bool share_ancestors(struct happens_before *graph, struct node *node, struct edge_list edges)
{
	if (!node->queue || node->queue->same_as_all / 64 != graph->now / 64 ||
	    !edges_begin_with(edges, EDGE_IN_ORDER))
		return false;
	FOR_EACH_EDGE (edge, edges)
		if (edge->reason == EDGE_LIST)
			return false;
	node->ancestors = &graph->sets[node->queue->same_as_all % WINDOW_RECORDS];
	node->gate_ns = node->queue->gate_ns;
	return true;
}

/* One whose accesses are unknown may have used the memory. */
static bool has_used(const struct node *node, const struct access *memory)
{
	for (size_t i = 0; i < node->access_count; i++)
		if (node->accesses[i].memory == memory->memory &&
		    access_covers(memory, &node->accesses[i]))
			return true;
	return node->flags & COMMAND_ACCESSES_UNKNOWN;
}

/* Its ancestors become the commands that it shows to have ended. */
static void follow_notice(struct happens_before *graph, struct node *notice, struct edge_list edges)
{
	FOR_EACH_EDGE (edge, edges) {
		const struct node *started = happens_before_awaited(graph, edge->from);

		if (started)
			record_set_remove(notice->ancestors, started->number, graph->now);
	}
	if (notice->flags & COMMAND_HAS_WAIT_LIST)
		return;

	struct record_set left = graph->open;

	FOR_EACH_RECORD (number, &left, graph->now) {
		const struct node *node = &graph->nodes[number % WINDOW_RECORDS];

		if (notice->access_count && !has_used(node, notice->accesses))
			continue;

		struct record_set ended = happens_before_ancestors(graph, node);

		record_set_unite(notice->ancestors, &ended, graph->now);
		record_set_subtract(&left, &ended, graph->now);
	}
}

/* These run a function of the program's, which then knows that all before them has ended. */
static bool calls_host(const struct node *node)
{
	return node->kind == COMMAND_OTHER &&
	       (strcmp(node->name, "NativeKernel") == 0 ||
		strncmp(node->name, "SVMFree", strlen("SVMFree")) == 0);
}

struct node *happens_before_add(struct happens_before *graph, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	bool learns = command->kind == COMMAND_WAIT || command->kind == COMMAND_QUERY ||
		      command->kind == COMMAND_NOTICE;

	advance(graph, command);
	FOR_EACH_EDGE (edge, ordered->edges)
		if (edge->reason == EDGE_FLUSH)
			queue_of(graph, edge->queue)->flushed = graph->now;
	if (command_on_host(command) && !learns && command->kind != COMMAND_USER_EVENT)
		return NULL;

	struct node *node = new_node(graph, ordered->device, command, ordered->accesses);

	if (!share_ancestors(graph, node, ordered->edges))
		follow_edges(graph, node, ordered->edges);
	record_set_add(node->ancestors, graph->now);
	if (command->kind == COMMAND_NOTICE)
		follow_notice(graph, node, ordered->edges);
	if (learns)
		begin_wait(graph, node, node->end_ns);
	else if (calls_host(node))
		begin_wait(graph, node,
			   command_measured(command) ? node->start_ns : node->called_ns);
	if (node->queue)
		record_set_add(&node->queue->all, graph->now);
	if (node->queue && command->kind == COMMAND_BARRIER)
		node->queue->barrier_gate_ns = node->gate_ns;
	if (node->queue && node->number >= graph->since_gap)
		record_set_add(&graph->open, graph->now);
	return happens_before_node(graph, graph->now);
}
