/* Gives each step its demands on the device and the host, and its delays in starting. */
#include "clgantt/analysis/replay/replay_costs.h"

#include "clgantt/analysis/replay/saving.h"
#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/histogram.h"

#include <math.h>
#include <stdlib.h>

/* What may be running for a step. At equal times, ends are taken before starts. */
enum part { PART_WORK, PART_BEFORE, PART_DURING, PART_COUNT };
enum { STARTS = PART_COUNT };

/* A pool, as the real run used it. */
struct pool_history {
	struct pool_use use;
	int64_t now_ns;
	int64_t filled_ns;     /* when it last became full */
	int64_t room_since_ns; /* when it last ceased to be full */
	int64_t last_end_ns;   /* of the device's work */
};

/* Of one device: a launch on an idle device, a start after another command, and an enqueue. */
enum usual_id { USUAL_LAUNCH, USUAL_GAP, USUAL_ENQUEUE, USUAL_COUNT };

struct cost_meter {
	struct section *section;
	struct pool *pools;
	struct pool_history *histories;
	struct heap moments;
	struct histogram (*usual)[USUAL_COUNT];
};

static uint16_t pool_of(unsigned device, enum engine engine)
{
	return (uint16_t)(1 + device * ENGINE_COUNT + engine);
}

static uint32_t capacity_of(const struct device_model *model)
{
	return (model_knows(model, FACT_UNITS) ? (uint32_t)model->facts[FACT_UNITS].value
					       : COMPUTE_UNITS_MAX) *
	       BUSY_UNIT_WORK_ITEMS;
}

struct pool *section_pools(const struct section *section, unsigned changes)
{
	struct pool *pools = memory_zeroed(section_pool_count(section), sizeof(*pools));

	for (unsigned device = 0; device < section->device_count; device++) {
		const struct device_model *model = &section->models[device];

		pools[pool_of(device, ENGINE_COMPUTE)] = (struct pool){
			capacity_of(model), (changes & CHANGE_QUEUE_LIMIT)
						    ? 0
						    : (unsigned)model->facts[FACT_AT_ONCE].value};
		pools[pool_of(device, ENGINE_UPLOAD)] = (struct pool){1};
		pools[pool_of(device, ENGINE_DOWNLOAD)] = (struct pool){1};
	}
	for (size_t i = 0; changes & CHANGE_ENDLESS_DEVICE && i < section_pool_count(section); i++)
		pools[i] = (struct pool){INT64_MAX};
	return pools;
}

/* A CPU runs one work-group on a core. A GPU's unit runs several, unless they are large. */
static uint32_t kernel_width(const struct device_model *model, const struct command *kernel)
{
	uint64_t group_width =
		model->cpu || !kernel->local_size
			? BUSY_UNIT_WORK_ITEMS
			: CLAMP(kernel->local_size, WARP_WORK_ITEMS, BUSY_UNIT_WORK_ITEMS);

	return (uint32_t)MIN(MAX(kernel->groups, 1) * group_width, capacity_of(model));
}

static struct demand demand_of(const struct device_model *model, const struct replay_step *step)
{
	const struct command *command = step->command;
	struct demand demand = {span_length(command_span(command)), capacity_of(model),
				pool_of(step->device, ENGINE_COMPUTE)};
	bool has_two_engines =
		!model_knows(model, FACT_COPY_ENGINES) || model->facts[FACT_COPY_ENGINES].value > 1;

	if (command->kind == COMMAND_KERNEL)
		demand.width = kernel_width(model, command);
	if (command->kind != COMMAND_TRANSFER || model_denies(model, FACT_COPY_ENGINES))
		return demand;
	if (model->cpu)
		demand.width = BUSY_UNIT_WORK_ITEMS;
	else if (command->direction != DIRECTION_ON_DEVICE)
		demand = (struct demand){
			demand.length_ns, 1,
			pool_of(step->device,
				has_two_engines && command->direction != DIRECTION_TO_DEVICE
					? ENGINE_DOWNLOAD
					: ENGINE_UPLOAD)};
	return demand;
}

/* Where the device is the CPU, the host's own work takes one of its cores. */
static struct demand host_demand(const struct section *section, int64_t length_ns)
{
	for (unsigned device = 0; length_ns >= LAUNCH_NS && device < section->device_count;
	     device++)
		if (section->models[device].cpu)
			return (struct demand){length_ns, BUSY_UNIT_WORK_ITEMS,
					       pool_of(device, ENGINE_COMPUTE), true};
	return (struct demand){MAX(length_ns, 0)};
}

static struct demand *part_of(struct replay_step *step, enum part part)
{
	return part == PART_WORK     ? &step->work
	       : part == PART_BEFORE ? &step->before
				     : &step->during;
}

static void expect(struct cost_meter *cost_meter, uint32_t number, enum part part, int64_t start_ns)
{
	const struct demand *demand = part_of(&cost_meter->section->steps[number], part);

	if (demand->pool != NO_POOL)
		heap_push(&cost_meter->moments, start_ns, (int64_t)(STARTS + part) << 32 | number);
}

static void describe(struct cost_meter *cost_meter, uint32_t number)
{
	const struct section *section = cost_meter->section;
	struct replay_step *step = &section->steps[number];
	const struct command *command = step->command;
	int64_t call_ns = span_length(step->call);

	step->before = host_demand(section, step->call.start_ns - step->free_ns);
	step->during = (struct demand){call_ns};
	if (command->kind == COMMAND_USER_EVENT)
		step->before.pool = NO_POOL;
	if (command->kind == COMMAND_BUILD || command->kind == COMMAND_SETUP)
		step->during = host_demand(section, call_ns);
	if (step_is_wait(step) && step->cleared_ns != NO_TIME &&
	    (step->cleared_ns > step->call.start_ns || step_is_callback(step))) {
		step->during.length_ns = 0;
		step->after_wait_ns = step->call.end_ns - step->cleared_ns;
	}
	if (command_is_work(command))
		step->work = demand_of(&section->models[step->device], step);
	if (command_is_work(command) && !step->enqueue_blocker)
		histogram_add(&cost_meter->usual[step->device][USUAL_ENQUEUE], call_ns);
	expect(cost_meter, number, PART_BEFORE, step->free_ns);
	expect(cost_meter, number, PART_DURING, step->call.start_ns);
	expect(cost_meter, number, PART_WORK, command_span(command).start_ns);
}

/*
 * Finds the delay from when a command could start until it did. That is the driver's cost, and is
 * replayed as it was. But a long wait beside other work is the simulation's to explain.
 */
static void measure_delay(struct cost_meter *cost_meter, struct replay_step *step,
			  const struct pool_history *history)
{
	const struct section *section = cost_meter->section;
	int64_t start_ns = command_span(step->command).start_ns;
	int64_t ready_ns = MAX(MAX(step->cleared_ns, step->call.start_ns), section->first_work_ns);

	if (step_waited_for_flush(step))
		ready_ns = MAX(ready_ns, MIN(step->command->submit_ns, start_ns));

	bool had_room = pool_has_room(&cost_meter->pools[step->work.pool], &history->use);
	int64_t delay_ns = MAX(start_ns - MAX(ready_ns, history->room_since_ns), 0);
	int64_t idle_ns = history->use.count ? 0 : start_ns - history->last_end_ns;

	if (!step_is_first(section, step))
		delay_ns = MIN(delay_ns, MAX(idle_ns, WAKING_NS));
	step->after_call_ns = step->after_wait_ns = NO_TIME;
	if (!had_room)
		return;
	if (history->room_since_ns > ready_ns) {
		step->work.length_ns += delay_ns;
		/* Of commands that were ready together, the driver took the others first. */
		if (history->filled_ns > ready_ns && history->filled_ns - ready_ns < PROMPT_NS &&
		    step->cleared_ns == ready_ns)
			step->after_wait_ns = history->filled_ns - ready_ns + 1;
		return;
	}

	bool by_call = step->cleared_ns <= step->call.start_ns || step_waited_for_flush(step);

	*(by_call ? &step->after_call_ns : &step->after_wait_ns) = delay_ns;
	/* A driver may compile a kernel at its first launch, whenever that comes. */
	if (step_is_first(section, step) && delay_ns >= LAUNCH_NS)
		step->after_call_ns = step->after_wait_ns = delay_ns;
	else if (step->command->kind == COMMAND_KERNEL)
		histogram_add(&cost_meter->usual[step->device][by_call ? USUAL_LAUNCH : USUAL_GAP],
			      delay_ns);
}

/* A demand's length becomes the progress that its pool made between its start and its end. */
static void take_moment(struct cost_meter *cost_meter, struct timed moment)
{
	uint32_t number = (uint32_t)moment.value;
	bool starts = moment.value >> 32 >= STARTS;
	enum part part = (enum part)((moment.value >> 32) % PART_COUNT);
	struct replay_step *step = &cost_meter->section->steps[number];
	struct demand *demand = part_of(step, part);
	const struct pool *pool = &cost_meter->pools[demand->pool];
	struct pool_history *history = &cost_meter->histories[demand->pool];
	bool had_room = pool_has_room(pool, &history->use);

	pool_pass(pool, &history->use, moment.time_ns - history->now_ns);
	history->now_ns = moment.time_ns;
	if (starts) {
		heap_push(&cost_meter->moments, moment.time_ns + demand->length_ns,
			  (int64_t)part << 32 | number);
		demand->length_ns = -llround(history->use.progress_ns);
	} else {
		demand->length_ns += llround(history->use.progress_ns);
	}
	if (starts && part == PART_WORK)
		measure_delay(cost_meter, step, history);
	pool_count(&history->use, demand, starts ? 1 : -1);
	if (!starts && part == PART_WORK)
		history->last_end_ns = moment.time_ns;
	if (had_room && !pool_has_room(pool, &history->use))
		history->filled_ns = moment.time_ns;
	if (!had_room && pool_has_room(pool, &history->use))
		history->room_since_ns = moment.time_ns;
}

/* What the run did not show of a command is taken to be as usual, but no more than fits the run. */
static void fill_in(struct replay_step *step, const int64_t usual_ns[USUAL_COUNT])
{
	int64_t start_ns = command_span(step->command).start_ns;

	if (step->after_call_ns == NO_TIME)
		step->after_call_ns = MIN(usual_ns[USUAL_LAUNCH], start_ns - step->call.start_ns);
	if (step->after_wait_ns == NO_TIME)
		step->after_wait_ns =
			step->cleared_ns == NO_TIME
				? usual_ns[USUAL_GAP]
				: MIN(usual_ns[USUAL_GAP], start_ns - step->cleared_ns);
	if (step->enqueue_blocker)
		step->during.length_ns = MIN(step->during.length_ns, usual_ns[USUAL_ENQUEUE]);
}

/* Returns the launch cost if the run shows it. */
static int64_t fill_in_device(struct cost_meter *cost_meter, unsigned device)
{
	struct section *section = cost_meter->section;
	int64_t shown_ns[USUAL_COUNT];

	for (enum usual_id id = 0; id < USUAL_COUNT; id++)
		shown_ns[id] = histogram_percentiles(&cost_meter->usual[device][id]).p50_ns;

	int64_t launch_ns = shown_ns[USUAL_LAUNCH] != NO_TIME
				    ? shown_ns[USUAL_LAUNCH]
				    : (int64_t)section->models[device].facts[FACT_LAUNCH_NS].value;
	const int64_t usual_ns[USUAL_COUNT] = {launch_ns,
					       shown_ns[USUAL_GAP] != NO_TIME
						       ? shown_ns[USUAL_GAP]
						       : MIN(launch_ns, BACK_TO_BACK_NS),
					       MAX(shown_ns[USUAL_ENQUEUE], 0)};

	for (struct replay_step *step = section->steps + 1; step <= section->steps + section->count;
	     step++)
		if (step->device == device && command_is_work(step->command))
			fill_in(step, usual_ns);
	return MAX(shown_ns[USUAL_LAUNCH], shown_ns[USUAL_GAP]);
}

int64_t replay_costs_measure(struct section *section, unsigned device)
{
	size_t pools = section_pool_count(section);
	struct cost_meter cost_meter = {
		section, section_pools(section, 0),
		memory_zeroed(pools, sizeof(struct pool_history)),
		.usual = memory_zeroed(section->device_count, sizeof(*cost_meter.usual))};
	int64_t launch_ns = NO_TIME;
	struct timed moment;

	for (size_t i = 0; i < pools; i++)
		cost_meter.histories[i].now_ns = cost_meter.histories[i].room_since_ns =
			cost_meter.histories[i].last_end_ns = section->origin_ns;
	for (uint32_t number = 1; number <= section->count; number++)
		describe(&cost_meter, number);
	while (heap_pop_due(&cost_meter.moments, INT64_MAX, &moment))
		take_moment(&cost_meter, moment);
	for (unsigned each = 0; each < section->device_count; each++) {
		int64_t shown_ns = fill_in_device(&cost_meter, each);

		launch_ns = each == device ? shown_ns : launch_ns;
	}
	heap_free(&cost_meter.moments);
	free(cost_meter.pools);
	free(cost_meter.histories);
	for (unsigned each = 0; each < section->device_count; each++)
		for (enum usual_id id = 0; id < USUAL_COUNT; id++)
			histogram_free(&cost_meter.usual[each][id]);
	free(cost_meter.usual);
	return launch_ns;
}
