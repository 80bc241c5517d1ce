/* Compares the commands after each wait list, barrier or blocking call with those before it. */
#include "clgantt/analysis/bugs/independence.h"

#include "clgantt/analysis/bugs/wait_purposes.h"

#include <stdlib.h>

/* A link that waits for more commands than this is taken to be needed. */
enum { AWAITED_MAX = 64 };

/* One use of a wait list, a barrier or a blocking call. It lasts until the next of its kind. */
struct link {
	enum link_kind kind;
	uint16_t site;
	uint64_t number;        /* of its record */
	bool followed, counted; /* by work; by a kernel */
	unsigned count;
	uint64_t awaited[AWAITED_MAX]; /* work, the latest first */
};

struct call_uses {
	enum link_kind kind;
	bool needed;
	struct independent_pair pair;
};

struct independence {
	struct happens_before *graph;
	struct id_map uses;     /* by kind and site */
	struct id_map barriers; /* each queue's link, by the address of its queue_node */
	struct link host_wait;
	uint64_t last_kernel;
	struct independence_figures figures;
};

struct independence *independence_new(struct happens_before *graph)
{
	struct independence *independence = memory_zeroed(1, sizeof(*independence));

	independence->graph = graph;
	independence->uses.value_size = sizeof(struct call_uses);
	independence->barriers.value_size = sizeof(struct link);
	return independence;
}

void independence_free(struct independence *independence)
{
	id_map_clear(&independence->uses);
	id_map_clear(&independence->barriers);
	free(independence);
}

static struct call_uses *uses_of(struct independence *independence, const struct link *link)
{
	struct call_uses *uses =
		id_map_add(&independence->uses, (uint64_t)link->kind << 16 | link->site);

	uses->kind = link->kind;
	uses->pair.site = link->site;
	return uses;
}

/* The accesses of a map or an unmap leave out the mapped addresses, which a transfer may use. */
static bool may_use_mapping(const struct node *transfer, const struct node *map)
{
	for (size_t i = 0; map->direction == DIRECTION_MAP && i < transfer->access_count; i++)
		if (transfer->accesses[i].memory == MEMORY_HOST)
			return true;
	return false;
}

static bool may_share(const struct node *a, const struct node *b)
{
	return (a->flags | b->flags) & COMMAND_ACCESSES_UNKNOWN || may_use_mapping(a, b) ||
	       may_use_mapping(b, a) || accesses_conflict(node_accesses(a), node_accesses(b));
}

static bool shares_written_memory(const struct node *a, const struct node *b)
{
	for (size_t i = 0; i < a->access_count; i++)
		for (size_t j = 0; j < b->access_count; j++)
			if (access_conflict_is_shown(&a->accesses[i], &b->accesses[j]))
				return true;
	return false;
}

/* The host may have waited for such a command in order to use its memory. */
static bool concerns_host(const struct node *node)
{
	for (size_t i = 0; i < node->access_count; i++)
		if (node->accesses[i].memory != MEMORY_BUFFER &&
		    node->accesses[i].memory != MEMORY_IMAGE)
			return true;
	return node->direction == DIRECTION_MAP || node->flags & COMMAND_ACCESSES_UNKNOWN;
}

static void add_awaited(struct independence *independence, struct link *link,
			const struct node *node)
{
	if (!node->is_work)
		return;
	if (link->count == AWAITED_MAX || (link->kind == LINK_HOST_WAIT && concerns_host(node)))
		uses_of(independence, link)->needed = true;
	else
		link->awaited[link->count++] = node->number;
}

/* The open commands that `node` comes after, back to the record `since`. */
static void await_ancestors(struct independence *independence, struct link *link, struct node *node,
			    uint64_t since)
{
	struct happens_before *graph = independence->graph;
	struct record_set open = happens_before_open(graph, node);

	FOR_EACH_RECORD (number, &open, graph->now) {
		if (number <= since || uses_of(independence, link)->needed)
			return;
		add_awaited(independence, link, &graph->nodes[number % WINDOW_RECORDS]);
	}
}

static void compare_with_awaited(struct independence *independence, struct link *link,
				 const struct node *node)
{
	struct call_uses *uses = link->count ? uses_of(independence, link) : NULL;

	link->followed = true;
	for (unsigned i = 0; uses && i < link->count && !uses->needed; i++) {
		const struct node *before =
			happens_before_node(independence->graph, link->awaited[i]);

		uses->needed = before && may_share(before, node);
		if (!before || link->counted || before->kind != COMMAND_KERNEL ||
		    node->kind != COMMAND_KERNEL)
			continue;
		link->counted = true;
		if (!uses->pair.count++) {
			uses->pair.names[0] = before->name;
			uses->pair.names[1] = node->name;
		}
	}
}

/* An entry that is a transfer is left out, since the same list may well need that. */
static void check_wait_list(struct independence *independence, const struct node *kernel,
			    struct edge_list edges)
{
	struct link link = {LINK_WAIT_LIST, kernel->site};

	FOR_EACH_EDGE (edge, edges) {
		struct node *awaited = happens_before_awaited(independence->graph, edge->from);

		if (edge->reason != EDGE_LIST || !awaited || !awaited->queue)
			continue;
		if (awaited->kind == COMMAND_KERNEL)
			add_awaited(independence, &link, awaited);
		else if (!awaited->is_work)
			await_ancestors(independence, &link, awaited, 0);
	}
	compare_with_awaited(independence, &link, kernel);
}

/* A transfer in between may carry the first one's results to the second, also through the host. */
static void compare_neighbours(struct independence *independence, const struct node *kernel)
{
	struct independence_figures *figures = &independence->figures;
	const struct node *before =
		happens_before_node(independence->graph, independence->last_kernel);

	independence->last_kernel = kernel->number;
	if (!before)
		return;
	figures->neighbour_count++;
	if (shares_written_memory(before, kernel)) {
		figures->dependent_neighbours++;
		return;
	}
	if (may_share(before, kernel)) {
		figures->unknown_neighbours++;
		return;
	}
	if (node_reaches_host(before) && before->known_ns != INT64_MAX)
		return;
	for (uint64_t number = before->number + 1; number < kernel->number; number++) {
		const struct node *after = happens_before_node(independence->graph, number);

		if (after && may_share(before, after))
			return;
	}
	if (!figures->neighbours.count++)
		figures->neighbours =
			(struct independent_pair){1, {before->name, kernel->name}, kernel->site};
}

void independence_add(struct independence *independence, struct node *node, struct edge_list edges)
{
	bool has_list = node->flags & COMMAND_HAS_WAIT_LIST;

	if (node->kind == COMMAND_BARRIER && (has_list || edges_begin_with(edges, EDGE_NO_LIST))) {
		struct link *barrier = id_map_add(&independence->barriers, (uintptr_t)node->queue);
		uint64_t since = barrier->followed ? barrier->number : 0;

		*barrier = (struct link){LINK_BARRIER, node->site, node->number};
		await_ancestors(independence, barrier, node, has_list ? 0 : since);
	}
	if (!node->is_work)
		return;

	struct link *barrier = id_map_find(&independence->barriers, (uintptr_t)node->queue);

	if (barrier)
		compare_with_awaited(independence, barrier, node);
	compare_with_awaited(independence, &independence->host_wait, node);
	if (node->kind == COMMAND_KERNEL) {
		if (has_list)
			check_wait_list(independence, node, edges);
		compare_neighbours(independence, node);
	}
}

/* Waits in a row, as for each of several queues, are one link. */
void independence_add_wait(struct independence *independence, struct node *wait)
{
	struct link *link = &independence->host_wait;

	if (wait->kind != COMMAND_WAIT)
		return;
	if (link->followed || !link->count)
		*link = (struct link){LINK_HOST_WAIT, wait->site};
	await_ancestors(independence, link, wait, 0);
}

void independence_read(const struct independence *independence,
		       struct independence_figures *figures)
{
	*figures = independence->figures;
	for (size_t place = 0; place < independence->uses.capacity; place++) {
		const struct call_uses *uses = id_map_at(&independence->uses, place);

		if (uses && !uses->needed && uses->pair.count > figures->needless[uses->kind].count)
			figures->needless[uses->kind] = uses->pair;
	}
}
