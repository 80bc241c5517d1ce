/* A discrete-event simulation, in which the tasks of a pool share it in proportion. */
#include "clgantt/analysis/replay/simulation.h"

#include "clgantt/base/heap.h"

#include <math.h>
#include <stdlib.h>

/* Times stop here, so that the sums of a file whose times are nonsense cannot overflow. */
#define NEVER_NS (INT64_MAX / 4)

struct task_link {
	uint32_t after, next;
	int64_t lag_ns;
};

struct pool_state {
	const struct pool *pool;
	struct pool_use use;
	struct heap waiting; /* by their turns */
	struct heap running; /* by the pool's progress at which they end */
};

struct run {
	struct simulation *simulation;
	struct pool_state *pools, *pools_end;
	struct heap arrivals; /* tasks that need a pool, by when they are ready */
	uint32_t *ended;      /* a stack of those whose links have yet to be followed */
	size_t ended_count, followed;
	int64_t now_ns, last_end_ns;
};

static double pool_speed(const struct pool *pool, const struct pool_use *use)
{
	int64_t wanted = use->width + use->host_width;

	return wanted > pool->capacity ? ratio(pool->capacity, wanted) : 1;
}

bool pool_has_room(const struct pool *pool, const struct pool_use *use)
{
	return use->width < pool->capacity &&
	       (!pool->most_at_once || use->count < pool->most_at_once);
}

void pool_pass(const struct pool *pool, struct pool_use *use, int64_t time_ns)
{
	use->progress_ns += (double)time_ns * pool_speed(pool, use);
}

void pool_count(struct pool_use *use, const struct demand *demand, int change)
{
	*(demand->on_host ? &use->host_width : &use->width) += change * (int64_t)demand->width;
	use->count += demand->on_host ? 0 : (unsigned)change;
}

uint32_t simulation_add(struct simulation *simulation, struct demand demand, int64_t measured_ns)
{
	size_t id = ++simulation->task_count;

	simulation->tasks =
		memory_room(simulation->tasks, id, &simulation->task_capacity, sizeof(struct task));
	demand.length_ns = CLAMP(demand.length_ns, 0, NEVER_NS);
	simulation->tasks[id] = (struct task){demand, measured_ns};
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
		simulation, (struct demand){0},
		MAX(simulation->tasks[first].measured_ns, simulation->tasks[second].measured_ns));

	simulation_link(simulation, first, join, 0);
	simulation_link(simulation, second, join, 0);
	return join;
}

static void end_task(struct run *run, uint32_t id, int64_t end_ns)
{
	run->simulation->tasks[id].end_ns = MIN(end_ns, NEVER_NS);
	run->last_end_ns = MAX(run->last_end_ns, MIN(end_ns, NEVER_NS));
	run->ended[run->ended_count++] = id;
}

/* The end of a task that needs no pool is known at once, even though it lies ahead. */
static void make_ready(struct run *run, uint32_t id)
{
	const struct task *task = &run->simulation->tasks[id];

	if (task->demand.pool == NO_POOL)
		end_task(run, id, task->start_ns + task->demand.length_ns);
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

static void start_task(struct run *run, struct pool_state *state, int64_t id)
{
	struct task *task = &run->simulation->tasks[id];

	task->start_ns = run->now_ns;
	pool_count(&state->use, &task->demand, 1);
	heap_push(&state->running, llround(state->use.progress_ns) + task->demand.length_ns, id);
}

static void start_tasks(struct run *run)
{
	struct timed next;

	while (heap_pop_due(&run->arrivals, run->now_ns, &next)) {
		const struct task *task = &run->simulation->tasks[next.value];
		const struct demand *demand = &task->demand;

		if (demand->on_host)
			start_task(run, &run->pools[demand->pool], next.value);
		else
			heap_push(&run->pools[demand->pool].waiting,
				  task->turn_ns ? task->turn_ns : next.time_ns, next.value);
	}
	for (struct pool_state *state = run->pools; state < run->pools_end; state++)
		while (state->waiting.count && pool_has_room(state->pool, &state->use) &&
		       heap_pop_due(&state->waiting, INT64_MAX, &next))
			start_task(run, state, next.value);
}

static int64_t next_end_ns(const struct run *run, const struct pool_state *state)
{
	double left_ns = ((double)state->running.items[0].time_ns - state->use.progress_ns) /
			 pool_speed(state->pool, &state->use);

	return MIN(run->now_ns + llround(CLAMP(left_ns, 0, (double)NEVER_NS)), NEVER_NS);
}

/* Moves on to the next arrival or end. False if there is none. */
static bool advance(struct run *run)
{
	int64_t next_ns = run->arrivals.count ? run->arrivals.items[0].time_ns : INT64_MAX;
	struct pool_state *ending = NULL;
	struct timed ended;

	for (struct pool_state *state = run->pools; state < run->pools_end; state++) {
		int64_t end_ns = state->running.count ? next_end_ns(run, state) : INT64_MAX;

		ending = end_ns < next_ns ? state : ending;
		next_ns = MIN(next_ns, end_ns);
	}
	if (next_ns == INT64_MAX)
		return false;
	for (struct pool_state *state = run->pools; state < run->pools_end; state++)
		if (state->running.count)
			pool_pass(state->pool, &state->use, next_ns - run->now_ns);
	run->now_ns = next_ns;
	if (ending && heap_pop_due(&ending->running, INT64_MAX, &ended)) {
		pool_count(&ending->use, &run->simulation->tasks[ended.value].demand, -1);
		end_task(run, (uint32_t)ended.value, next_ns);
	}
	return true;
}

int64_t simulation_run(struct simulation *simulation, const struct pool *pools, size_t pool_count)
{
	struct run run = {simulation, memory_zeroed(pool_count, sizeof(struct pool_state)),
			  .ended = memory_zeroed(simulation->task_count, sizeof(uint32_t))};

	run.pools_end = run.pools + pool_count;
	for (size_t i = 0; i < pool_count; i++)
		run.pools[i].pool = &pools[i];
	for (uint32_t id = 1; id <= simulation->task_count; id++)
		if (!simulation->tasks[id].unmet)
			make_ready(&run, id);
	do {
		follow_links(&run);
		start_tasks(&run);
	} while (advance(&run));
	for (size_t i = 0; i < pool_count; i++) {
		heap_free(&run.pools[i].waiting);
		heap_free(&run.pools[i].running);
	}
	heap_free(&run.arrivals);
	free(run.pools);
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
