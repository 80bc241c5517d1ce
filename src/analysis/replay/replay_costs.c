/* Gives each step its engine, its lengths, and its delays in starting. */
#include "clgantt/analysis/replay/replay_costs.h"

#include "clgantt/analysis/thresholds.h"
#include "clgantt/base/heap.h"
#include "clgantt/base/histogram.h"

#include <math.h>
#include <stdlib.h>

/* Added to a step's number for its start, so that at equal times ends are taken first. */
#define STARTS (INT64_C(1) << 32)

/* An engine, as the real run used it. */
struct engine_history {
	unsigned running;
	int64_t now_ns, last_end_ns;
	double share_ns; /* of the engine's time, for a command that had run from the beginning */
};

/* Of one device: a launch on an idle device, a start after another command, and an enqueue. */
enum usual_id { USUAL_LAUNCH, USUAL_GAP, USUAL_ENQUEUE, USUAL_COUNT };

struct cost_meter {
	struct section *section;
	struct engine_history *histories;
	struct heap moments;
	struct histogram (*usual)[USUAL_COUNT];
};

/* One large transfer takes all the bandwidth in its direction. */
unsigned engine_at_once(const struct section *section, const struct replay_step *step)
{
	if (step->engine == ENGINE_COMPUTE)
		return (unsigned)section->models[step->device].facts[FACT_AT_ONCE].value;
	return step->engine != ENGINE_NONE;
}

static enum engine engine_of(const struct device_model *model, const struct command *command)
{
	if (command->kind != COMMAND_TRANSFER || model->cpu ||
	    command->direction == DIRECTION_ON_DEVICE)
		return ENGINE_COMPUTE;
	if (command->bytes < PAGEABLE_BYTES_LEAST)
		return ENGINE_NONE;
	return command->direction == DIRECTION_TO_DEVICE ? ENGINE_UPLOAD
	       : command->direction == DIRECTION_TO_HOST ? ENGINE_DOWNLOAD
							 : ENGINE_NONE;
}

static void prepare_step(struct cost_meter *cost_meter, uint32_t number)
{
	const struct section *section = cost_meter->section;
	struct replay_step *step = &section->steps[number];

	step->during_ns = span_length(step->call);
	if (step_is_wait(step) && step->cleared_ns != NO_TIME &&
	    (step->cleared_ns > step->call.start_ns || step_is_callback(step))) {
		step->during_ns = 0;
		step->after_wait_ns = step->call.end_ns - step->cleared_ns;
	}
	if (!command_is_work(step->command))
		return;
	step->engine = (uint8_t)engine_of(&section->models[step->device], step->command);
	if (!step->enqueue_blocker)
		histogram_add(&cost_meter->usual[step->device][USUAL_ENQUEUE], step->during_ns);
	heap_push(&cost_meter->moments, command_span(step->command).start_ns, STARTS + number);
}

/*
 * Finds the delay from when a command could start until it did. That is the driver's cost, unless
 * other work ended meanwhile or ran throughout a long delay: then it may have waited for room.
 */
static void measure_delay(struct cost_meter *cost_meter, struct replay_step *step,
			  const struct engine_history *history)
{
	const struct section *section = cost_meter->section;
	int64_t start_ns = command_span(step->command).start_ns;
	int64_t ready_ns = MAX(MAX(step->cleared_ns, step->call.start_ns), section->first_work_ns);

	if (step_waited_for_flush(step))
		ready_ns = MAX(ready_ns, MIN(step->command->submit_ns, start_ns));

	int64_t delay_ns = MAX(start_ns - ready_ns, 0);
	bool by_call = step_follows_call(step);
	bool is_first = step_is_first(section, step) || step->command->readiness.is_compiled_first;

	step->after_call_ns = step->after_wait_ns = NO_TIME;
	if (history->last_end_ns > ready_ns ||
	    (history->running && !is_first && delay_ns > WAKING_NS)) {
		step->crowded_ns = delay_ns;
		return;
	}
	*(by_call ? &step->after_call_ns : &step->after_wait_ns) = delay_ns;
	/* A driver may compile a kernel at its first launch, whenever that comes. */
	if (is_first && delay_ns >= LAUNCH_NS)
		step->after_call_ns = step->after_wait_ns = delay_ns;
	else if (step->command->kind == COMMAND_KERNEL)
		histogram_add(&cost_meter->usual[step->device][by_call ? USUAL_LAUNCH : USUAL_GAP],
			      delay_ns);
}

/* Where a driver shows more commands at once than their engine can run, they share its time. */
static void take_moment(struct cost_meter *cost_meter, struct timed moment)
{
	struct replay_step *step = &cost_meter->section->steps[moment.value % STARTS];
	struct engine_history *history = &cost_meter->histories[step_engine(step)];

	if (history->running)
		history->share_ns +=
			ratio(moment.time_ns - history->now_ns,
			      MAX(history->running, engine_at_once(cost_meter->section, step)));
	history->now_ns = moment.time_ns;
	if (moment.value >= STARTS) {
		heap_push(&cost_meter->moments, command_span(step->command).end_ns,
			  moment.value - STARTS);
		measure_delay(cost_meter, step, history);
		step->engine_ns = -llround(history->share_ns);
		history->running++;
	} else {
		step->engine_ns += llround(history->share_ns);
		history->last_end_ns = moment.time_ns;
		history->running--;
	}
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
		step->during_ns = MIN(step->during_ns, usual_ns[USUAL_ENQUEUE]);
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
	size_t engines = (size_t)section->device_count * ENGINE_COUNT;
	struct cost_meter cost_meter = {
		section, memory_zeroed(engines, sizeof(struct engine_history)),
		.usual = memory_zeroed(section->device_count, sizeof(*cost_meter.usual))};
	int64_t launch_ns = NO_TIME;
	struct timed moment;

	for (size_t i = 0; i < engines; i++)
		cost_meter.histories[i].last_end_ns = section->origin_ns;
	for (uint32_t number = 1; number <= section->count; number++)
		prepare_step(&cost_meter, number);
	while (heap_pop_due(&cost_meter.moments, INT64_MAX, &moment))
		take_moment(&cost_meter, moment);
	for (unsigned each = 0; each < section->device_count; each++) {
		int64_t shown_ns = fill_in_device(&cost_meter, each);

		launch_ns = each == device ? shown_ns : launch_ns;
	}
	heap_free(&cost_meter.moments);
	free(cost_meter.histories);
	for (unsigned each = 0; each < section->device_count; each++)
		for (enum usual_id id = 0; id < USUAL_COUNT; id++)
			histogram_free(&cost_meter.usual[each][id]);
	free(cost_meter.usual);
	return launch_ns;
}
