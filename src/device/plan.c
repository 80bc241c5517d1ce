#include "clgantt/device/plan.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/device/trial.h"

#include <stdlib.h>
#include <string.h>

#define TRANSFER_BYTES_MAX (256 * MIB)
#define MEMORY_BYTES_MAX (2048 * MIB)

static const struct step probe_step = {
	.name = "empty", .type = STEP_EMPTY, .groups = 1, .local_size = 1};

struct builder {
	struct plan *plan;
	const struct mix *mix;
	struct trial trial;
	struct job probe;
	enum solo_source solo;
	unsigned streams;
	int64_t depth, cycle; /* commands in flight per stream, and in one pass over the mix */
	double round_ns[STEPS_MAX];
};

static bool within_step(const struct builder *builder, const struct step *step, struct error *error)
{
	if (library_embedded(builder->mix->path))
		return false;
	return error_within(error, "%s:%u: [%s]", builder->mix->path, step->line, step->name);
}

/* NULL if there is no reason. */
static const char *why_no_witness(const struct plan *plan)
{
	const struct foreign_clock *clock = &plan->rig->timeline.witness;

	if (!plan->workload.settings.witness)
		return "off";
	if (plan->rig->device.clock == WITNESS_NONE)
		return "none: this driver offers kernels no known clock";
	for (unsigned i = 0; i < plan->workload.mix->step_count; i++)
		if (plan->workload.mix->steps[i].type == STEP_OWN)
			return "none: your own kernels run as written";
	return clock->tested && !clock->sound ? "none: the device's clock failed its self-test"
					      : NULL;
}

static bool set_clocks(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	struct workload bare = {.mix = builder->mix};

	return job_open(&builder->probe, plan->rig, &bare, &probe_step, !why_no_witness(plan),
			error) &&
	       job_allocate(&builder->probe, &plan->pool, builder->trial.queue, 1, error) &&
	       trial_set_clocks(&builder->trial, &builder->probe, error);
}

static bool open_jobs(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	int64_t passes = (builder->depth + builder->cycle - 1) / builder->cycle;

	for (unsigned i = 0; i < builder->mix->step_count; i++) {
		const struct step *step = &builder->mix->steps[i];

		if (!job_open(&plan->jobs[i], plan->rig, &plan->workload, step,
			      !why_no_witness(plan), error))
			return within_step(builder, step, error);
		plan->jobs[i].slots_per_stream =
			(unsigned)MIN(builder->depth, step->repeat * passes);
		plan->follows[i] = step->after;
	}
	return true;
}

static int64_t slot_bytes(const struct builder *builder, bool transfers)
{
	int64_t bytes = 0;

	for (const struct job *job = builder->plan->jobs;
	     job < builder->plan->jobs + builder->mix->step_count; job++)
		if (step_is_transfer(job->step) == transfers)
			bytes += MIN(job_slot_bytes(job), MEMORY_BYTES_MAX) *
				 job->slots_per_stream * builder->streams;
	return bytes;
}

/* Transfers shrink to fit; what kernels need cannot. */
static bool fit_memory(const struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	int64_t limit = MIN(plan->rig->device.memory_bytes / 2, MEMORY_BYTES_MAX);
	int64_t transfer_bytes = slot_bytes(builder, true);
	int64_t transfer_limit = CLAMP(limit / 2, 1, TRANSFER_BYTES_MAX);
	int64_t divisor = (transfer_bytes + transfer_limit - 1) / transfer_limit;

	for (unsigned i = 0; i < builder->mix->step_count; i++)
		if (plan->jobs[i].bytes)
			plan->jobs[i].bytes = MAX(plan->jobs[i].bytes / MAX(divisor, 1), 4);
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

/* The arguments that name the same buffer as `first`; none unless that is the first to name it. */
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

/* A stream's named buffer also keeps the stream's commands that use it in order. */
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
		growth = MAX(growth, plan->jobs[uses[i].step].growth);
		users |= argument->type == ARGUMENT_BUFFER ? 1U << uses[i].step : 0;
	}
	for (unsigned stream = 0; count && stream < builder->streams; stream++) {
		if ((!stream || users) &&
		    !pool_take(&plan->pool, builder->trial.queue, BLOCK_DEVICE,
			       argument->bytes * growth, &block, error))
			return false;
		for (const struct use *use = uses; use < uses + count; use++) {
			const struct job *job = &plan->jobs[use->step];

			plan->follows[use->step] |= users;
			for (unsigned i = 0; i < job->slots_per_stream; i++)
				job->slots[stream * job->slots_per_stream + i]
					.arguments[use->argument] = block.buffer;
		}
	}
	return true;
}

static bool allocate(const struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	const struct step *steps = builder->mix->steps;

	rig_report(plan->rig, "allocating buffers");
	for (unsigned i = 0; i < builder->mix->step_count; i++)
		if (!job_allocate(&plan->jobs[i], &plan->pool, builder->trial.queue,
				  builder->streams, error))
			return within_step(builder, &steps[i], error);
	for (const struct step *step = steps; step < steps + builder->mix->step_count; step++)
		for (unsigned i = 0; i < step->argument_count; i++)
			if (!share_buffer(builder, &step->arguments[i], error))
				return within_step(builder, step, error);
	return true;
}

static bool has_rounds(const struct step *step)
{
	return step->type == STEP_ALU || step->type == STEP_MEMORY || step->type == STEP_LOCAL;
}

/* A group gets the rounds that take its time alone, less a share that keeps within both limits. */
static bool set_rounds(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	double rounds[STEPS_MAX] = {0};
	double queued_ns = 0;
	double share = 1;

	for (unsigned i = 0; i < builder->mix->step_count; i++) {
		const struct job *job = &plan->jobs[i];
		double alone_ns = 0;

		if (!has_rounds(job->step))
			continue;
		if (!trial_pace(&builder->trial, job, 1, &alone_ns, error) ||
		    !trial_pace(&builder->trial, job, job->groups, &builder->round_ns[i], error))
			return within_step(builder, job->step, error);
		rounds[i] = (double)workload_time_ns(&plan->workload, job->step) / alone_ns;

		double launch_ns = rounds[i] * builder->round_ns[i];

		share = MIN(share, LAUNCH_LIMIT_NS / launch_ns);
		queued_ns +=
			launch_ns * ratio(builder->streams * builder->depth * job->step->repeat,
					  builder->cycle);
	}
	plan->segment.work_share = queued_ns > 0 ? MIN(share, QUEUED_LIMIT_NS / queued_ns) : share;
	for (unsigned i = 0; i < builder->mix->step_count; i++)
		plan->jobs[i].rounds = (uint32_t)CLAMP(rounds[i] * plan->segment.work_share + 0.5,
						       1, plan->rig->device.most_rounds);
	return true;
}

static bool time_jobs(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;

	for (unsigned i = 0; i < builder->mix->step_count; i++) {
		struct job *job = &plan->jobs[i];
		struct step_facts *facts = &plan->segment.steps[i];

		if (builder->solo == SOLO_FROM_PACE
			    ? !trial_guess(&builder->trial, job, builder->round_ns[i], error)
			    : !trial_solo(&builder->trial, job, builder->round_ns[i], error))
			return within_step(builder, job->step, error);
		if (!job_bind(job, error))
			return false;
		*facts = (struct step_facts){.groups = job->groups,
					     .local_size = job->local_size,
					     .bytes = job->bytes,
					     .solo_ns = job->solo_ns};
		TEXT_SET(facts->name, "%s", job->step->name);
	}
	return true;
}

/* The trials' queue goes first: on NVIDIA each queue that exists counts against the hardware's. */
static bool open_queues(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;
	const struct settings *settings = &plan->workload.settings;
	struct raw_times unused;

	clReleaseCommandQueue(plan->queues[--plan->queue_count]);
	while (plan->queue_count < (settings->mode == MODE_MULTI_QUEUE ? builder->streams : 1)) {
		builder->trial.queue = rig_queue(plan->rig, settings->mode == MODE_OUT_OF_ORDER,
						 settings->profiling, error);
		if (!builder->trial.queue)
			return false;
		plan->queues[plan->queue_count++] = builder->trial.queue;
		if (!trial_launch(&builder->trial, &builder->probe, 1, &unused, error))
			return false;
	}
	return true;
}

static void describe(struct plan *plan)
{
	struct segment *segment = &plan->segment;
	const struct timeline *timeline = &plan->rig->timeline;
	const char *why_none = why_no_witness(plan);

	segment->device = plan->rig->device.facts;
	segment->has_settings = true;
	segment->settings = plan->workload.settings;
	TEXT_SET(segment->settings.device, "%s", segment->device.id);
	segment->evidence = timeline->driver.used ? EVIDENCE_DRIVER : EVIDENCE_WALL;
	if (!why_none)
		segment->evidence = EVIDENCE_DEVICE;
	segment->stamp_fault = segment->settings.profiling ? timeline->stamp_fault : STAMPS_SOUND;
	segment->stamp_rate = timeline->stamp_rate;
	TEXT_SET(segment->witness, "%s",
		 why_none ? why_none : witness_clock_names[plan->rig->device.clock]);
	segment->step_count = plan->workload.mix->step_count;
}

static bool build(struct builder *builder, struct error *error)
{
	struct plan *plan = builder->plan;

	builder->trial.queue = rig_queue(plan->rig, false, builder->trial.profiling, error);
	if (!builder->trial.queue)
		return false;
	plan->queues[plan->queue_count++] = builder->trial.queue;
	return set_clocks(builder, error) && open_jobs(builder, error) &&
	       fit_memory(builder, error) && allocate(builder, error) &&
	       set_rounds(builder, error) && time_jobs(builder, error) &&
	       open_queues(builder, error);
}

struct plan *plan_new(struct rig *rig, const struct workload *workload, enum solo_source solo,
		      struct error *error)
{
	struct plan *plan = memory_zeroed(1, sizeof(*plan));
	struct builder builder = {
		.plan = plan,
		.mix = workload->mix,
		.solo = solo,
		.trial = {.rig = rig, .profiling = workload->settings.profiling},
		.streams = (unsigned)workload->settings.queues,
		.depth = workload_depth(workload),
		.cycle = mix_cycle(workload->mix),
	};

	plan->rig = rig;
	plan->workload = *workload;
	plan->pool.rig = rig;

	bool done = build(&builder, error);

	job_free(&builder.probe);
	if (!done) {
		plan_free(plan);
		return NULL;
	}
	plan->health = builder.trial.health;
	describe(plan);
	return plan;
}

void plan_free(struct plan *plan)
{
	struct error unused;

	if (!plan)
		return;
	if (!plan->queue_count && plan->pool.count) {
		plan->queues[0] = rig_queue(plan->rig, false, false, &unused);
		plan->queue_count = plan->queues[0] != NULL;
	}
	pool_free(&plan->pool, plan->queue_count ? plan->queues[0] : NULL);
	for (unsigned i = 0; i < STEPS_MAX; i++)
		job_free(&plan->jobs[i]);
	for (unsigned i = 0; i < plan->queue_count; i++)
		clReleaseCommandQueue(plan->queues[i]);
	free(plan);
}
