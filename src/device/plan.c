/* Builds a plan: tests the clocks, prepares and calibrates each step, and creates the queues. */
#include "clgantt/device/plan.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/device/calibration.h"
#include "clgantt/device/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TRANSFER_BYTES_MAX (256 * MIB)
#define MEMORY_BYTES_MAX (2048 * MIB)
/* Work in flight that cannot be shortened to QUEUED_LIMIT_NS is still accepted up to this. */
#define QUEUED_MOST_NS (2 * SECOND)

/* The steps of its clock that a kernel must last for the witness to time it. */
enum { WITNESS_STEPS_LEAST = 4 };

static const struct step empty_step = {
	.name = "empty", .type = STEP_EMPTY, .groups = 1, .local_size = 1};

struct builder {
	struct plan *plan;
	const struct mix *mix;
	struct calibration calibration;
	struct prepared_step empty_kernel;
	enum solo_method solo;
	unsigned streams;
	int64_t depth, pass_length; /* commands in flight per stream, and in one pass of the mix */
	double iteration_ns[STEPS_MAX];
	bool witness;
};

static bool within_step(const struct builder *builder, const struct step *step, struct error *error)
{
	if (config_file_embedded(builder->mix->path))
		return false;
	return error_within(error, "%s:%u: [%s]", builder->mix->path, step->line, step->name);
}

/* How many of the commands in flight are this step's, on average. */
static double in_flight(const struct builder *builder, const struct step *step)
{
	return ratio(builder->streams * builder->depth * step->repeat, builder->pass_length);
}

/* Before any is timed. Kernels may yet be shortened to share QUEUED_LIMIT_NS among them. */
static int64_t shortest_kernel_ns(const struct builder *builder)
{
	int64_t time_ns = QUEUED_LIMIT_NS / (builder->streams * builder->depth);

	for (const struct step *step = builder->mix->steps;
	     step < builder->mix->steps + builder->mix->step_count; step++)
		if (!step_is_transfer(step))
			time_ns = MIN(time_ns,
				      step_has_iterations(step)
					      ? workload_time_ns(&builder->plan->workload, step)
					      : 0);
	return time_ns;
}

/* From what is known so far. NULL if nothing speaks against the witness. */
static const char *why_no_witness(const struct builder *builder)
{
	const struct device_context *context = builder->plan->context;
	const struct foreign_clock *clock = &context->timeline.witness;

	if (!builder->plan->workload.settings.witness)
		return "off";
	if (!context->device.has_64_bit_integers)
		return "none: this device has no 64-bit integers";
	if (context->device.clock == WITNESS_NONE)
		return "none: this driver offers kernels no known clock";
	for (unsigned i = 0; i < builder->mix->step_count; i++)
		if (builder->mix->steps[i].type == STEP_USER)
			return "none: your own kernels run as written";
	if (context->witness_unbuildable)
		return "none: the driver cannot build a kernel that reads its clock";
	if (clock->tested && !clock->sound)
		return "none: the device's clock failed its self-test";
	if (shortest_kernel_ns(builder) < WITNESS_STEPS_LEAST * clock->resolution_ns)
		return "none: the device's clock is too coarse for kernels this short";
	return NULL;
}

/* Building the witness and testing its clock can each rule it out, so it is asked after both. */
static bool set_clocks(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	struct workload bare = {.mix = builder->mix};

	if ((!why_no_witness(builder) && !device_context_build_witness(plan->context, error)) ||
	    !prepared_step_open(&builder->empty_kernel, plan->context, &bare, &empty_step,
				!why_no_witness(builder), error) ||
	    !prepared_step_allocate(&builder->empty_kernel, &plan->memory,
				    builder->calibration.queue, 1, error) ||
	    !calibration_set_clocks(&builder->calibration, &builder->empty_kernel, error))
		return false;
	builder->witness = !why_no_witness(builder);
	plan->context->timeline.witness.used = builder->witness;
	return true;
}

static bool open_steps(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	int64_t passes = (builder->depth + builder->pass_length - 1) / builder->pass_length;

	for (unsigned i = 0; i < builder->mix->step_count; i++) {
		const struct step *step = &builder->mix->steps[i];

		if (!prepared_step_open(&plan->prepared[i], plan->context, &plan->workload, step,
					builder->witness, error))
			return within_step(builder, step, error);
		plan->prepared[i].slots_per_stream =
			(unsigned)MIN(builder->depth, step->repeat * passes);
		plan->follows[i] = step->after;
	}
	return true;
}

static int64_t slot_bytes(const struct builder *builder, bool transfers)
{
	int64_t bytes = 0;

	for (const struct prepared_step *prepared = builder->plan->prepared;
	     prepared < builder->plan->prepared + builder->mix->step_count; prepared++)
		if (step_is_transfer(prepared->step) == transfers)
			bytes += MIN(prepared_step_slot_bytes(prepared), MEMORY_BYTES_MAX) *
				 prepared->slots_per_stream * builder->streams;
	return bytes;
}

/* Shrinks transfers to fit the device's memory. It fails if the kernels' buffers do not fit. */
static bool fit_memory(const struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	int64_t limit = MIN(plan->context->device.memory_bytes / 2, MEMORY_BYTES_MAX);
	int64_t transfer_bytes = slot_bytes(builder, true);
	int64_t transfer_limit = CLAMP(limit / 2, 1, TRANSFER_BYTES_MAX);
	int64_t divisor = (transfer_bytes + transfer_limit - 1) / transfer_limit;

	for (unsigned i = 0; i < builder->mix->step_count; i++)
		if (plan->prepared[i].bytes)
			plan->prepared[i].bytes = MAX(plan->prepared[i].bytes / MAX(divisor, 1), 4);
	if (slot_bytes(builder, false) >= limit)
		return error_input(error,
				   "the commands in flight would need more than %s of private "
				   "buffers; use fewer queues or work-groups, or less depth",
				   units_bytes(limit).text);
	return true;
}

struct use {
	unsigned step, argument;
};

/*
 * Lists every argument that names the same buffer as `first`. Returns 0 if an earlier argument
 * names it too, so that each buffer is handled once.
 */
static unsigned find_uses(const struct mix *mix, const struct argument *first, struct use *uses)
{
	unsigned count = 0;

	for (unsigned step = 0; *first->name && step < mix->step_count; step++)
		for (unsigned i = 0; i < mix->steps[step].argument_count; i++) {
			const struct argument *argument = &mix->steps[step].arguments[i];

			if (strcmp(argument->name, first->name) != 0)
				continue;
			if (!count && argument != first)
				return 0;
			uses[count++] = (struct use){step, i};
		}
	return count;
}

/*
 * Allocates a named buffer: one for all streams if it is `shared`, else one for each. In the second
 * case, the steps that use it also wait for each other.
 */
static bool share_buffer(const struct builder *builder, const struct argument *argument,
			 struct error *error)
{
	struct plan *plan = builder->plan;
	struct use uses[STEPS_MAX * ARGUMENTS_MAX];
	unsigned count = find_uses(builder->mix, argument, uses);
	struct block block = {0};
	int64_t growth = 1;
	unsigned users = 0;

	for (unsigned i = 0; i < count; i++) {
		growth = MAX(growth, plan->prepared[uses[i].step].growth);
		users |= argument->type == ARGUMENT_BUFFER ? 1U << uses[i].step : 0;
	}
	for (unsigned stream = 0; count && stream < builder->streams; stream++) {
		if ((!stream || users) &&
		    !plan_memory_allocate(&plan->memory, builder->calibration.queue, BLOCK_DEVICE,
					  argument->bytes * growth, &block, error))
			return false;
		for (const struct use *use = uses; use < uses + count; use++) {
			const struct prepared_step *prepared = &plan->prepared[use->step];

			plan->follows[use->step] |= users;
			for (unsigned i = 0; i < prepared->slots_per_stream; i++)
				prepared->slots[stream * prepared->slots_per_stream + i]
					.arguments[use->argument] = block.buffer;
		}
	}
	return true;
}

static bool allocate(const struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	const struct step *steps = builder->mix->steps;

	device_context_progress(plan->context, "allocating buffers");
	for (unsigned i = 0; i < builder->mix->step_count; i++)
		if (!prepared_step_allocate(&plan->prepared[i], &plan->memory,
					    builder->calibration.queue, builder->streams, error))
			return within_step(builder, &steps[i], error);
	for (const struct step *step = steps; step < steps + builder->mix->step_count; step++)
		for (unsigned i = 0; i < step->argument_count; i++)
			if (!share_buffer(builder, &step->arguments[i], error))
				return within_step(builder, step, error);
	return true;
}

static bool check_launch_limit(struct builder *builder, struct error *error)
{
	for (unsigned i = 0; i < builder->mix->step_count; i++)
		if (!calibration_check_limit(&builder->calibration, &builder->plan->prepared[i],
					     error))
			return within_step(builder, &builder->mix->steps[i], error);
	return true;
}

/*
 * Gives each kernel the iterations with which one work-group, running alone, takes the time asked
 * for. All are then scaled down together, if need be, to stay within LAUNCH_LIMIT_NS and
 * QUEUED_LIMIT_NS.
 */
static bool set_iterations(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	double iterations[STEPS_MAX] = {0};
	double queued_ns = 0;
	double share = 1;

	for (unsigned i = 0; i < builder->mix->step_count; i++) {
		const struct prepared_step *prepared = &plan->prepared[i];
		double alone_ns = 0;

		if (!step_has_iterations(prepared->step))
			continue;
		if (!calibration_iteration_time(&builder->calibration, prepared, 1, &alone_ns,
						error) ||
		    !calibration_iteration_time(&builder->calibration, prepared, prepared->groups,
						&builder->iteration_ns[i], error))
			return within_step(builder, prepared->step, error);
		iterations[i] =
			(double)workload_time_ns(&plan->workload, prepared->step) / alone_ns;

		double launch_ns = iterations[i] * builder->iteration_ns[i];

		share = MIN(share, LAUNCH_LIMIT_NS / launch_ns);
		queued_ns += launch_ns * in_flight(builder, prepared->step);
	}
	plan->segment.work_share = queued_ns > 0 ? MIN(share, QUEUED_LIMIT_NS / queued_ns) : share;
	for (unsigned i = 0; i < builder->mix->step_count; i++)
		plan->prepared[i].iterations =
			(uint32_t)CLAMP(iterations[i] * plan->segment.work_share + 0.5, 1,
					plan->context->device.max_iterations);
	return true;
}

static bool time_steps(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;

	for (unsigned i = 0; i < builder->mix->step_count; i++) {
		struct prepared_step *prepared = &plan->prepared[i];
		struct step_facts *facts = &plan->segment.steps[i];

		if (builder->solo == SOLO_ESTIMATED
			    ? !calibration_estimate_solo(&builder->calibration, prepared,
							 builder->iteration_ns[i], error)
			    : !calibration_measure_solo(&builder->calibration, prepared,
							builder->iteration_ns[i], error))
			return within_step(builder, prepared->step, error);
		if (!launch_set_shared_arguments(prepared, error))
			return false;
		*facts = (struct step_facts){.groups = prepared->groups,
					     .local_size = prepared->local_size,
					     .bytes = prepared->bytes,
					     .solo_ns = prepared->solo_ns};
		TEXT_SET(facts->name, "%s", prepared->step->name);
	}
	return true;
}

/* A run cannot stop, nor its settings change, until the commands in flight have ended. */
static bool check_queued_limit(const struct builder *builder, struct error *error)
{
	double queued_ns = 0;

	for (const struct prepared_step *prepared = builder->plan->prepared;
	     prepared < builder->plan->prepared + builder->mix->step_count; prepared++)
		if (prepared->kernel && prepared->step->type != STEP_USER &&
		    prepared->iterations == 1)
			queued_ns += (double)prepared->solo_ns * in_flight(builder, prepared->step);
	return builder->solo == SOLO_ESTIMATED || queued_ns <= QUEUED_MOST_NS ||
	       error_input(error,
			   "the %" PRId64
			   " commands in flight would take %s with the shortest work, "
			   "and the limit is %s; use fewer queues or work-groups, or less depth",
			   builder->streams * builder->depth, units_time((int64_t)queued_ns).text,
			   units_time(QUEUED_MOST_NS).text);
}

/* Releases the calibration queue first: on NVIDIA, even an idle queue takes up a hardware queue. */
static bool open_queues(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	const struct settings *settings = &plan->workload.settings;
	struct raw_times unused;

	clReleaseCommandQueue(plan->queues[--plan->queue_count]);
	while (plan->queue_count < (settings->mode == MODE_MULTI_QUEUE ? builder->streams : 1)) {
		builder->calibration.queue =
			device_context_new_queue(plan->context, settings->mode == MODE_OUT_OF_ORDER,
						 settings->profiling, error);
		if (!builder->calibration.queue)
			return false;
		plan->queues[plan->queue_count++] = builder->calibration.queue;
		if (!calibration_launch(&builder->calibration, &builder->empty_kernel, 1, &unused,
					error))
			return false;
	}
	return true;
}

static void describe(const struct builder *builder)
{
	struct plan *plan = builder->plan;
	struct segment *segment = &plan->segment;
	const struct timeline *timeline = &plan->context->timeline;
	const char *why_none = why_no_witness(builder);

	segment->device = plan->context->device.facts;
	segment->has_settings = true;
	segment->settings = plan->workload.settings;
	TEXT_SET(segment->settings.device, "%s", segment->device.id);
	segment->evidence = timeline->driver.used ? EVIDENCE_DRIVER : EVIDENCE_WALL;
	if (!why_none)
		segment->evidence = EVIDENCE_DEVICE;
	segment->stamp_fault = segment->settings.profiling ? timeline->stamp_fault : STAMPS_SOUND;
	segment->stamp_rate = timeline->stamp_rate;
	TEXT_SET(segment->witness, "%s",
		 why_none ? why_none : witness_clock_names[plan->context->device.clock]);
	segment->records = RECORDS_WAIT_LISTS;
	segment->step_count = plan->workload.mix->step_count;
	for (unsigned i = 0; i < segment->step_count; i++)
		if (plan->workload.mix->steps[i].type == STEP_USER)
			text_list(segment->unchecked, sizeof(segment->unchecked),
				  segment->steps[i].name);
}

static bool build(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;

	builder->calibration.queue = device_context_new_queue(
		plan->context, false, builder->calibration.profiling, error);
	if (!builder->calibration.queue)
		return false;
	plan->queues[plan->queue_count++] = builder->calibration.queue;
	return set_clocks(builder, error) && open_steps(builder, error) &&
	       fit_memory(builder, error) && allocate(builder, error) &&
	       check_launch_limit(builder, error) && set_iterations(builder, error) &&
	       time_steps(builder, error) && check_queued_limit(builder, error) &&
	       open_queues(builder, error);
}

struct plan *plan_new(struct device_context *context, const struct workload *workload,
		      enum solo_method solo, struct error *error)
{
	struct plan *plan = memory_zeroed(1, sizeof(*plan));
	struct builder builder = {
		.plan = plan,
		.mix = workload->mix,
		.solo = solo,
		.calibration = {.context = context, .profiling = workload->settings.profiling},
		.streams = (unsigned)workload->settings.queues,
		.depth = workload_depth(workload),
		.pass_length = mix_pass_length(workload->mix),
	};

	plan->context = context;
	plan->workload = *workload;
	plan->memory.context = context;

	bool done = build(&builder, error);

	prepared_step_free(&builder.empty_kernel);
	if (!done) {
		plan_free(plan);
		return NULL;
	}
	plan->health = builder.calibration.health;
	/* The samples so far include the empty kernel's, which say nothing about the mix. */
	plan->health.checked = plan->health.mismatches ? plan->health.checked : 0;
	describe(&builder);
	return plan;
}

void plan_free(struct plan *plan)
{
	struct error unused;

	if (!plan)
		return;
	if (!plan->queue_count && plan->memory.count) {
		plan->queues[0] = device_context_new_queue(plan->context, false, false, &unused);
		plan->queue_count = plan->queues[0] != NULL;
	}
	plan_memory_free(&plan->memory, plan->queue_count ? plan->queues[0] : NULL);
	for (unsigned i = 0; i < STEPS_MAX; i++)
		prepared_step_free(&plan->prepared[i]);
	for (unsigned i = 0; i < plan->queue_count; i++)
		clReleaseCommandQueue(plan->queues[i]);
	free(plan);
}
