/* Follows the links from each task that ends. Only tasks of a pool need to be taken in order. */
#include "clgantt/analysis/replay/simulation.h"

#include "clgantt/base/heap.h"

#include <stdlib.h>

/* Times stop here, so that the sums of a file whose times are nonsense cannot overflow. */
#define NEVER_NS (INT64_MAX / 4)

struct task_link {
	uint32_t after, next;
	int64_t lag_ns;
};

struct run {
	struct simulation *simulation;
	struct heap arrivals; /* tasks of a pool, by when they are ready */
	uint32_t *ended;      /* a stack of those whose links have yet to be followed */
	size_t ended_count, followed;
	int64_t last_end_ns;
};

uint32_t simulation_add(struct simulation *simulation, int64_t length_ns, int64_t measured_ns)
{
	size_t id = ++simulation->task_count;

	simulation->tasks =
		memory_room(simulation->tasks, id, &simulation->task_capacity, sizeof(struct task));
	simulation->tasks[id] = (struct task){CLAMP(length_ns, 0, NEVER_NS), measured_ns};
	return (uint32_t)id;
}

void simulation_link(struct simulation *simulation, uint32_t before, uint32_t after, int64_t lag_ns)
{
	if (before == NO_TASK)
		return;

	size_t id = ++simulation->link_count;

	simulation->links = memory_room(simulation->links, id, &simulation->link_capacity,
					sizeof(struct task_link));
	simulation->links[id] = (struct task_link){after, simulation->tasks[before].first_link,
						   CLAMP(lag_ns, 0, NEVER_NS)};
	simulation->tasks[before].first_link = (uint32_t)id;
	simulation->tasks[after].unmet++;
}

uint32_t simulation_join(struct simulation *simulation, uint32_t first, uint32_t second)
{
	if (first == NO_TASK || second == NO_TASK || first == second)
		return MAX(first, second);

	uint32_t join = simulation_add(
		simulation, 0,
		MAX(simulation->tasks[first].measured_ns, simulation->tasks[second].measured_ns));

	simulation_link(simulation, first, join, 0);
	simulation_link(simulation, second, join, 0);
	return join;
}

static void run_task(struct run *run, uint32_t id)
{
	struct task *task = &run->simulation->tasks[id];

	task->end_ns = MIN(task->start_ns + task->length_ns, NEVER_NS);
	run->last_end_ns = MAX(run->last_end_ns, task->end_ns);
	run->ended[run->ended_count++] = id;
}

static void make_ready(struct run *run, uint32_t id)
{
	const struct task *task = &run->simulation->tasks[id];

	if (task->pool == NO_POOL)
		run_task(run, id);
	else
		heap_push(&run->arrivals, task->start_ns, id);
}

static void follow_links(struct run *run)
{
	struct task *tasks = run->simulation->tasks;
	const struct task_link *links = run->simulation->links;

	for (; run->ended_count; run->followed++) {
		const struct task *ended = &tasks[run->ended[--run->ended_count]];

		for (uint32_t link = ended->first_link; link; link = links[link].next) {
			struct task *next = &tasks[links[link].after];

			next->start_ns = MAX(next->start_ns,
					     MIN(ended->end_ns + links[link].lag_ns, NEVER_NS));
			if (!--next->unmet)
				make_ready(run, links[link].after);
		}
	}
}

/* `ends` has the end of the latest task in each of the pool's places. */
static void take_turn(struct run *run, uint32_t id, struct heap *ends)
{
	struct task *task = &run->simulation->tasks[id];

	if (ends->count >= task->at_once) {
		int64_t free_ns = heap_pop(ends).time_ns;

		task->start_ns = MAX(task->start_ns, free_ns);
	}
	run_task(run, id);
	heap_push(ends, task->end_ns, id);
}

int64_t simulation_run(struct simulation *simulation, size_t pool_count)
{
	struct run run = {simulation,
			  .ended = memory_zeroed(simulation->task_count, sizeof(uint32_t))};
	struct heap *pools = memory_zeroed(pool_count + 1, sizeof(*pools));

	for (uint32_t id = 1; id <= simulation->task_count; id++)
		if (!simulation->tasks[id].unmet)
			make_ready(&run, id);
	for (follow_links(&run); run.arrivals.count; follow_links(&run)) {
		uint32_t id = (uint32_t)heap_pop(&run.arrivals).value;

		take_turn(&run, id, &pools[simulation->tasks[id].pool]);
	}
	for (size_t i = 1; i <= pool_count; i++)
		heap_free(&pools[i]);
	heap_free(&run.arrivals);
	free(pools);
	free(run.ended);
	return run.followed == simulation->task_count ? run.last_end_ns : NO_TIME;
}

void simulation_reset(struct simulation *simulation)
{
	simulation->task_count = simulation->link_count = 0;
}

void simulation_free(struct simulation *simulation)
{
	free(simulation->tasks);
	free(simulation->links);
	*simulation = (struct simulation){0};
}
