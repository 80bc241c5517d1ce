/* Makes the plan, and orders it by the closure of a graph of its commands and the host's steps. */
#include "order_plan.h"

/* Node i is step i's command or event; node HOST + i is the host's return from step i. */
enum { HOST = PLAN_STEPS, NODES = 2 * PLAN_STEPS };

static uint64_t bit(int index)
{
	return UINT64_C(1) << index;
}

static int pick(uint64_t *seed, int limit)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int)((*seed >> 33) % (uint64_t)limit);
}

static bool is_enqueued(const struct plan_step *step)
{
	return step->call <= PLAN_BARRIER;
}

static uint64_t predecessors(const struct order_plan *plan, int index, bool all_in_order)
{
	const struct plan_step *step = &plan->steps[index];
	bool whole_queue = step->call == PLAN_FINISH || all_in_order ||
			   !plan->out_of_order[step->queue] ||
			   (step->call >= PLAN_MARKER && !step->wait_count);
	uint64_t found = 0;

	for (int i = 0; i < step->wait_count; i++)
		found |= bit(step->waits[i]);
	for (int i = 0; i < index && (is_enqueued(step) || step->call == PLAN_FINISH); i++)
		if (is_enqueued(&plan->steps[i]) && plan->steps[i].queue == step->queue &&
		    (whole_queue || plan->steps[i].call == PLAN_BARRIER))
			found |= bit(i);
	return found;
}

static void close_over(uint64_t edges[NODES])
{
	for (int through = 0; through < NODES; through++)
		for (int node = 0; node < NODES; node++)
			if (edges[node] & bit(through))
				edges[node] |= edges[through];
}

/* A step that waits for the event cannot have ended before it was set. */
static void follow_host(uint64_t edges[NODES], int event, int step)
{
	while (edges[HOST + step] & bit(event))
		step--;
	edges[event] |= bit(HOST + step);
	close_over(edges);
}

void order_plan_order(const struct order_plan *plan, const int *set_by_step,
		      uint64_t before[PLAN_STEPS])
{
	uint64_t edges[NODES] = {0};

	for (int i = 0; i < PLAN_STEPS; i++) {
		const struct plan_step *step = &plan->steps[i];
		uint64_t host = i ? bit(HOST + i - 1) : 0;

		edges[HOST + i] |= host | (step->blocking ? bit(i) : 0);
		if (step->call == PLAN_SET)
			edges[step->waits[0]] = host;
		else if (step->call == PLAN_USER_EVENT)
			edges[i] = bit(NODES - 1);
		else if (step->call <= PLAN_CALLBACK_EVENT)
			edges[i] = host | predecessors(plan, i, false);
		if (step->call > PLAN_SET || (step->call == PLAN_CALLBACK_EVENT && set_by_step))
			edges[HOST + i] |= predecessors(plan, i, false);
	}
	close_over(edges);
	for (int i = 0; set_by_step && i < PLAN_STEPS; i++)
		if (plan->steps[i].call == PLAN_CALLBACK_EVENT)
			follow_host(edges, i, set_by_step[i]);
	for (int i = 0; i < PLAN_STEPS; i++)
		before[i] = edges[i] & (bit(PLAN_STEPS) - 1);
}

/* Whether a step would never end, on a driver that runs every queue in order. */
static bool is_held(const struct order_plan *plan, int index, uint64_t unset)
{
	for (int i = 0; i <= index; i++)
		if (plan->steps[i].call != PLAN_SET && predecessors(plan, i, true) & unset)
			unset |= bit(i);
	return unset & bit(index);
}

static struct plan_range pick_range(uint64_t *seed, int area, int count)
{
	return (struct plan_range){area, pick(seed, 5 - count), count, area >= PLAN_SVM_AREA};
}

/* A pointer gives a kernel all from there to the end. */
static struct plan_range pick_argument(uint64_t *seed, int area)
{
	int first = 2 * pick(seed, 2);

	if (area == PLAN_USM_AREA || (area == PLAN_SVM_AREA && pick(seed, 2)))
		return (struct plan_range){area, first, 4 - first, true};
	return pick(seed, 2) ? (struct plan_range){area, 0, 4}
			     : (struct plan_range){area, first, 2};
}

static void pick_arguments(uint64_t *seed, struct plan_step *step)
{
	int areas = pick(seed, 2) ? PLAN_BUFFERS : PLAN_AREAS;
	int area = pick(seed, areas);

	step->from = pick_argument(seed, area);
	step->to = pick_argument(seed, (area + 1 + pick(seed, areas - 1)) % areas);
}

static void pick_memory(uint64_t *seed, struct plan_step *step)
{
	int buffer = pick(seed, PLAN_BUFFERS);
	int other = (buffer + 1 + pick(seed, PLAN_BUFFERS - 1)) % PLAN_BUFFERS;
	int host = PLAN_BUFFERS + pick(seed, PLAN_HOST_AREAS);
	int count = 1 << pick(seed, 3);
	int shared = PLAN_SVM_AREA + pick(seed, 2);

	if (step->call == PLAN_KERNEL || step->call == PLAN_CANCELLED) {
		pick_arguments(seed, step);
	} else if (step->call == PLAN_POINTER_COPY) {
		bool uploads = pick(seed, 2);

		step->from = pick_range(seed, uploads ? host : shared, count);
		step->to = pick_range(seed, uploads ? shared : host, count);
	} else if (step->call == PLAN_POINTER_FILL) {
		step->to = pick_range(seed, shared, count);
	} else if (step->call == PLAN_MAP) {
		step->from = pick_range(seed, pick(seed, 3) ? buffer : PLAN_SVM_AREA, count);
		if (pick(seed, 2))
			step->to = step->from;
	} else if (step->call == PLAN_READ_RECT) {
		step->from = (struct plan_range){buffer, pick(seed, 2), 2};
		step->to = pick_range(seed, host, 2);
	} else if (step->call <= PLAN_FILL) {
		if (step->call != PLAN_FILL)
			step->from =
				pick_range(seed, step->call == PLAN_WRITE ? host : buffer, count);
		step->to = pick_range(seed, step->call == PLAN_READ ? host : other, count);
	}
}

/* An earlier step whose call is from `first` to `last`; -1 if a few tries find none. */
static int pick_step(uint64_t *seed, const struct order_plan *plan, int index, enum plan_call first,
		     enum plan_call last)
{
	for (int tries = 0; index && tries < 8; tries++) {
		int step = index - 1 - pick(seed, pick(seed, 2) && index > 4 ? 4 : index);

		if (plan->steps[step].call >= first && plan->steps[step].call <= last)
			return step;
	}
	return -1;
}

static void pick_waits(uint64_t *seed, struct order_plan *plan, int index)
{
	struct plan_step *step = &plan->steps[index];
	bool several = is_enqueued(step) || step->call == PLAN_WAIT;
	int wanted = is_enqueued(step) ? pick(seed, 3)
		     : step->call == PLAN_WAIT
			     ? 1 + pick(seed, 2)
			     : step->call != PLAN_USER_EVENT && step->call != PLAN_FINISH &&
				       step->call != PLAN_CANCELLED;

	for (int i = 0; i < wanted; i++) {
		int awaited =
			step->call == PLAN_SET
				? pick_step(seed, plan, index, PLAN_USER_EVENT, PLAN_USER_EVENT)
				: pick_step(seed, plan, index, PLAN_KERNEL,
					    several ? PLAN_CALLBACK_EVENT : PLAN_BARRIER);

		if (awaited >= 0 && (!step->wait_count || step->waits[0] != awaited))
			step->waits[step->wait_count++] = awaited;
	}
	if (wanted && !step->wait_count && !is_enqueued(step))
		step->call = PLAN_NOTHING;
}

/* An area has one mapping at a time, so a second map becomes its unmap, as does any unmap. */
static void pair_maps(struct order_plan *plan, int index, int mapped_by[PLAN_AREAS])
{
	struct plan_step *step = &plan->steps[index];
	int area = step->from.area;

	if (step->call != PLAN_MAP && step->call != PLAN_UNMAP)
		return;
	while (step->call == PLAN_UNMAP && area < PLAN_SVM_AREA && !mapped_by[area])
		area++;
	if (mapped_by[area]) {
		int map = mapped_by[area] - 1;

		*step = (struct plan_step){PLAN_UNMAP, step->queue, false,
					   1,          {map},       .to = plan->steps[map].to};
		mapped_by[area] = 0;
	} else if (step->call == PLAN_MAP) {
		mapped_by[area] = index + 1;
	} else {
		step->call = PLAN_MARKER;
	}
}

struct order_plan order_plan_make(uint64_t seed)
{
	struct order_plan plan = {{false}};
	uint64_t unset = 0;
	int mapped_by[PLAN_AREAS] = {0}; /* a step, plus 1 */

	seed *= UINT64_C(0x9e3779b97f4a7c15);
	for (int i = 0; i < PLAN_QUEUES; i++)
		plan.out_of_order[i] = pick(&seed, 2);

	/* From hardly any work, which is mostly free of races, to much. */
	int work_share = 2 + pick(&seed, 6);

	for (int i = 0; i < PLAN_STEPS; i++) {
		struct plan_step *step = &plan.steps[i];

		step->call = (enum plan_call)(
			pick(&seed, 10) >= work_share
				? PLAN_MARKER + pick(&seed, PLAN_NOTHING - PLAN_MARKER)
				: (pick(&seed, 3) > 0) * pick(&seed, PLAN_MARKER));
		step->queue = pick(&seed, PLAN_QUEUES);
		pick_memory(&seed, step);
		pick_waits(&seed, &plan, i);
		pair_maps(&plan, i, mapped_by);

		bool held = is_held(&plan, i, unset);

		step->blocking = (step->call == PLAN_READ || step->call == PLAN_WRITE ||
				  step->call == PLAN_MAP) &&
				 !held && !pick(&seed, 3);
		if (step->call == PLAN_SET ? !(unset & bit(step->waits[0]))
					   : held && step->call > PLAN_USER_EVENT)
			*step = (struct plan_step){PLAN_NOTHING};
		if (step->call == PLAN_USER_EVENT)
			unset |= bit(i);
		if (step->call == PLAN_SET)
			unset &= ~bit(step->waits[0]);
	}
	return plan;
}

/* A bit for each quarter of each area. */
static unsigned quarters(const struct plan_step *step, bool written)
{
	struct plan_range range = written ? step->to : step->from;
	unsigned own = step->call == PLAN_READ_RECT && !written ? 5 : (1U << range.count) - 1;

	if (step->call == PLAN_CANCELLED)
		return 0;
	return own << (4 * range.area + range.first);
}

/* A kernel that is given a pointer may stop before the other's part begins. */
static bool may_keep_apart(struct plan_range a, struct plan_range b)
{
	return (a.is_pointer || b.is_pointer) && a.first != b.first;
}

static enum plan_conflict conflict_between(const struct plan_step *a, bool a_writes,
					   const struct plan_step *b, bool b_writes)
{
	unsigned first = quarters(a, a_writes);
	unsigned second = quarters(b, b_writes);
	unsigned given = a->call == PLAN_KERNEL ? first : b->call == PLAN_KERNEL ? second : 0;

	if (!(first & second) || (!a_writes && !b_writes))
		return PLAN_NO_CONFLICT;
	if (a->call == PLAN_KERNEL && b->call == PLAN_KERNEL)
		return (a_writes && b_writes) || may_keep_apart(a_writes ? a->to : a->from,
								b_writes ? b->to : b->from)
			       ? PLAN_POSSIBLE_RACE
			       : PLAN_RACE;
	return (first & second & given) == given ? PLAN_RACE : PLAN_POSSIBLE_RACE;
}

enum plan_conflict order_plan_conflict(const struct plan_step *a, const struct plan_step *b)
{
	enum plan_conflict worst = PLAN_NO_CONFLICT;

	for (int sides = 0; sides < 4; sides++) {
		enum plan_conflict conflict = conflict_between(a, sides & 1, b, sides & 2);

		worst = conflict > worst ? conflict : worst;
	}
	return worst;
}
