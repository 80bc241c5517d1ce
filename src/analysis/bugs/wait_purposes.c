/* Looks at the commands that each wait is for, and at the work that follows it. */
#include "clgantt/analysis/bugs/wait_purposes.h"

static bool is_visible(const struct access *access)
{
	return access->memory == MEMORY_HOST || access->memory == MEMORY_HOST_BUFFER ||
	       access->memory == MEMORY_SVM;
}

bool node_reaches_host(const struct node *node)
{
	for (size_t i = 0; i < node->access_count; i++)
		if (is_visible(&node->accesses[i]) && node->accesses[i].mode != ACCESS_READ)
			return true;
	return node->flags & COMMAND_ACCESSES_UNKNOWN ||
	       (node->kind == COMMAND_TRANSFER && node->direction == DIRECTION_MAP);
}

static bool brings_value(const struct node *node, uint64_t value_bytes)
{
	bool is_map = node->direction == DIRECTION_MAP;

	for (size_t i = 0; i < node->access_count; i++) {
		const struct access *access = &node->accesses[i];

		if (access->width * access->rows * access->slices <= value_bytes &&
		    (is_map ? access->mode == ACCESS_READ
			    : is_visible(access) && access->mode == ACCESS_WRITE))
			return true;
	}
	return false;
}

static unsigned purposes_of(const struct node *node, uint64_t value_bytes)
{
	unsigned purposes = node_reaches_host(node) ? 1U << PURPOSE_RESULTS : 0;

	if (brings_value(node, value_bytes))
		purposes |= 1U << PURPOSE_VALUE;
	for (size_t i = 0; i < node->access_count; i++)
		if (is_visible(&node->accesses[i]) && node->accesses[i].mode == ACCESS_READ)
			purposes |= 1U << PURPOSE_SOURCE;
	return purposes;
}

void wait_purposes_add_wait(struct wait_purposes *purposes, struct happens_before *graph,
			    struct node *wait)
{
	struct record_set open = happens_before_open(graph, wait);
	uint64_t value_bytes =
		CLAMP(purposes->data_bytes / PARTIAL_PARTS, VALUE_BYTES, PARTIAL_BYTES);
	unsigned listed = 0;

	purposes->has_waited = true;
	purposes->followers_left = PURPOSES_COMPARED;
	FOR_EACH_RECORD (number, &open, graph->now) {
		const struct node *node = &graph->nodes[number % WINDOW_RECORDS];

		if (!node->is_work)
			continue;
		purposes->purposes |= purposes_of(node, value_bytes);
		if (listed++ < PURPOSES_COMPARED)
			purposes->awaited[purposes->next++ % PURPOSES_COMPARED] = number;
	}
}

static void find_order(struct wait_purposes *purposes, struct happens_before *graph,
		       struct node *work)
{
	struct purpose_figures *figures = &purposes->figures;

	for (unsigned i = 0; i < PURPOSES_COMPARED; i++) {
		uint64_t number = purposes->awaited[i];
		const struct node *before = number ? happens_before_node(graph, number) : NULL;

		if (!before ||
		    record_set_before(work->ancestors, number + 1, graph->now) == number ||
		    !accesses_conflict(node_accesses(before), node_accesses(work)))
			continue;
		if (!*figures->ordered) {
			figures->ordered[0] = before->name;
			figures->ordered[1] = work->name;
		}
		purposes->purposes |= 1U << PURPOSE_ORDER;
		return;
	}
}

/* Counts what the waits before a kernel were for, and begins anew. */
static void count_waits(struct wait_purposes *purposes)
{
	purposes->figures.waits++;
	for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
		purposes->figures.by_purpose[purpose] += purposes->purposes >> purpose & 1;
	purposes->has_waited = false;
	purposes->purposes = 0;
	purposes->data_bytes = 0;
}

void wait_purposes_add_work(struct wait_purposes *purposes, struct happens_before *graph,
			    struct node *work)
{
	if (purposes->followers_left && !(purposes->purposes & 1U << PURPOSE_ORDER)) {
		purposes->followers_left--;
		find_order(purposes, graph, work);
	}
	if (work->kind != COMMAND_KERNEL)
		return;
	if (purposes->has_waited)
		count_waits(purposes);
	for (size_t i = 0; i < work->access_count; i++)
		purposes->data_bytes = MAX(purposes->data_bytes, work->accesses[i].width);
}
