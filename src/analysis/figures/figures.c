/* Counts commands, and passes them to the device activity in the order of their starts. */
#include "clgantt/analysis/figures/figures.h"
#include "clgantt/analysis/figures/builder_parts.h"
#include "clgantt/analysis/figures/overlap.h"
#include "clgantt/analysis/order/blockers.h"

#include <math.h>
#include <stdlib.h>

const char *const evidence_names[] = {NULL, "wall", "driver", "device"};
const char *const blocker_names[] = {"unknown", "queue",     "event", "barrier", "user_event",
				     "flush",   "host_wait", "host",  "device",  "driver"};
const char *const basis_names[] = {NULL, "measured", "estimated", "solo", "upper-bound"};
const char *const batch_method_names[] = {"none", "shared-end", "clustered-submit"};

struct waiting {
	struct command command;
	bool passed;
};

struct figures_builder {
	struct device_facts device;
	struct span range;
	struct figures figures;
	uint64_t timed_kernels, witnessed_kernels;
	double weight, filling_weight; /* for filling_share */
	struct histogram to_submit, to_start;
	struct batcher batcher;
	bool is_fenced[LANES_MAX]; /* a barrier for all earlier work follows its last kernel */
	bool follows_untimed[LANES_MAX];

	/* The host's view of the kernels. */
	struct span wall;
	uint64_t seen;
	double seen_solo_ns;

	/* Commands wait here until no later one can start before them. */
	struct waiting *waiting;
	uint64_t oldest, added, capacity;
	struct heap by_start;        /* the value is the command's number */
	struct heap by_driver_start; /* the value is the end */
	int64_t passed_ns, driver_passed_ns;
	struct device_activity *activity;

	struct overlap driver;
	bool has_only_driver_times; /* so `driver` would repeat what `activity` finds */
};

struct figures_builder *figures_begin(const struct segment *segment, struct span range)
{
	struct figures_builder *builder = memory_zeroed(1, sizeof(*builder));

	builder->device = segment->device;
	builder->has_only_driver_times = segment->evidence == EVIDENCE_DRIVER;
	builder->range = range;
	builder->figures.by_queue = memory_zeroed(LANES_MAX, sizeof(struct queue_figures));
	builder->wall = (struct span){INT64_MAX, INT64_MIN};
	builder->passed_ns = range.start_ns;
	builder->driver_passed_ns = range.start_ns;
	builder->activity = device_activity_new(&segment->device);
	return builder;
}

static void count_stamps(struct figures_builder *builder, const struct command *command)
{
	struct stamp_counts *stamps = &builder->figures.stamps;
	bool queued = command->queued_ns != NO_TIME;
	bool submitted = command->submit_ns != NO_TIME;
	bool is_latency = !command->readiness.is_compiled_first;
	int64_t ready_ns = submitted ? command->submit_ns : command->queued_ns;

	stamps->with_submit += submitted;
	stamps->out_of_sequence += ready_ns < command->queued_ns || command->start_ns < ready_ns;
	if (command->kind != COMMAND_KERNEL || command->flags & COMMAND_CUT)
		return;
	if (is_latency && queued && command->submit_ns >= command->queued_ns)
		histogram_add(&builder->to_submit, command->submit_ns - command->queued_ns);
	if (is_latency && submitted && command->start_ns >= command->submit_ns)
		histogram_add(&builder->to_start, command->start_ns - command->submit_ns);
	if (command_witnessed(command)) {
		int64_t lead_ns = command->ran_start_ns - command->start_ns;

		stamps->early_starts +=
			lead_ns > EARLY_START_NS &&
			(double)lead_ns >
				EARLY_START_SHARE * (double)span_length(command_span(command));
		stamps->longest_lead_ns = MAX(stamps->longest_lead_ns, lead_ns);
	}
}

/*
 * Whether the call that enqueued it waited in the driver: for earlier work, or for the kernel
 * itself. A CPU's driver may run every kernel that way.
 */
static bool has_slow_enqueue(const struct figures_builder *builder, const struct command *kernel)
{
	return kernel->enqueue_ns >= SLOW_ENQUEUE_NS &&
	       ((kernel->submit_ns != NO_TIME &&
		 kernel->submit_ns - SLOW_ENQUEUE_NS >= kernel->queued_ns) ||
		(kernel->flags & COMMAND_HELD_HOST && !builder->device.cpu));
}

static void count_kernel(struct figures_builder *builder, const struct command *command)
{
	struct kernel_counts *counts = &builder->figures.counts;
	unsigned units = builder->device.compute_units;
	double weight = command_timed(command) ? (double)span_length(command_span(command)) : 1;
	bool sized = command->groups && units;

	builder->figures.kernels++;
	builder->figures.by_queue[command->queue].kernels++;
	builder->timed_kernels += command_timed(command);
	builder->witnessed_kernels += command_witnessed(command);
	counts->on_in_order += command->queue_mode == QUEUE_IN_ORDER;
	counts->on_out_of_order += command->queue_mode == QUEUE_OUT_OF_ORDER;
	counts->with_wait_list += (command->flags & COMMAND_HAS_WAIT_LIST) != 0;
	counts->after_host_wait += command->readiness.blocker == BLOCKER_HOST_WAIT;
	counts->after_barrier += command->readiness.follows_barrier;
	counts->fenced += builder->is_fenced[command->queue];
	builder->is_fenced[command->queue] = false;
	counts->held_host += (command->flags & COMMAND_HELD_HOST) != 0;
	counts->slow_enqueues += has_slow_enqueue(builder, command);
	counts->small += sized && command->groups <= units / 2;
	counts->large += sized && command->groups >= units;

	counts->fewest_groups = builder->figures.kernels == 1
					? command->groups
					: MIN(counts->fewest_groups, command->groups);
	builder->weight += weight;
	builder->filling_weight += kernel_fills(&builder->device, command) ? weight : 0;
	counts->overfull += sized && command->groups / OVERFULL_FACTOR >= units;
	if (command->groups > counts->most_groups) {
		counts->most_groups = command->groups;
		counts->most_groups_estimated = command->flags & COMMAND_GROUPS_ESTIMATED;
	}
	if (!command_timed(command))
		builder->figures.blockers.by_blocker[BLOCKER_UNKNOWN]++;
	if (command->seen_ns == NO_TIME)
		return;
	builder->seen++;
	builder->seen_solo_ns +=
		command->solo_ns == NO_TIME ? (double)NAN : (double)command->solo_ns;
	builder->wall = span_join(builder->wall,
				  (struct span){command_life(command).start_ns, command->seen_ns});
}

static void add_to_sum(struct transfer_sum *sum, const struct command *transfer)
{
	sum->count++;
	sum->bytes += transfer->bytes == NO_TIME ? (double)NAN : (double)transfer->bytes;
	sum->total_ns +=
		command_timed(transfer) ? (double)span_length(command_span(transfer)) : (double)NAN;
}

static void count_transfer(struct figures *figures, const struct command *transfer)
{
	figures->transfers.count++;
	figures->stamps.untimed_transfers += !command_timed(transfer);
	add_to_sum(&figures->transfers.by_direction[transfer->direction], transfer);
	if (transfer->flags & COMMAND_PAGEABLE && transfer->bytes >= PAGEABLE_BYTES_LEAST) {
		add_to_sum(&figures->transfers.pageable, transfer);
		figures->transfers.pageable_enqueue_ns += transfer->enqueue_ns;
	}
}

/* Counts work whose order `watch --verify` or `watch -m` may have changed. */
static void count_added_order(struct added_figures *added, const struct command *command,
			      struct span range)
{
	struct span span = span_clip(command_span(command), range);
	/* Without times, each weighs the same. */
	double length_ns = command_timed(command) ? (double)MAX(span_length(span), 0) : 1;

	added->work_ns += length_ns;
	added->kernel_ns += command->kind == COMMAND_KERNEL ? length_ns : 0;
	added->waits += (command->flags & COMMAND_ADDED_WAIT) != 0;
	added->not_spread += (command->flags & COMMAND_NOT_SPREAD) != 0;
	if (command->flags & COMMAND_SPREAD) {
		added->spread++;
		added->moved += command->stream > 1 || command->queue_mode == QUEUE_OUT_OF_ORDER;
		added->streams = MAX(added->streams, command->stream);
	}
	if (command->flags & COMMAND_SAMPLE) {
		added->samples++;
		added->sample_ns += length_ns;
	}
	if (command->flags & COMMAND_ONE_AT_A_TIME) {
		added->one_at_a_time++;
		added->one_at_a_time_ns += length_ns;
	}
}

static double without_samples(double factor, double whole_ns, double sample_ns)
{
	return (factor * whole_ns - sample_ns) / (whole_ns - sample_ns);
}

/* Takes the samples of `watch --verify` out of the concurrency and the speed-up. */
static void discount_samples(struct figures *figures)
{
	double sample_ns = figures->added.sample_ns;
	double busy_ns = figures->busy * (double)figures->span_ns;

	if (!figures->added.waits || !figures->added.samples ||
	    !(busy_ns - sample_ns > UNSAMPLED_LEAST * busy_ns))
		return;
	figures->concurrency.mean =
		fmin(without_samples(figures->concurrency.mean, busy_ns, sample_ns),
		     figures->concurrency.peak);
	figures->speedup.value = fmin(without_samples(figures->speedup.value, busy_ns, sample_ns),
				      figures->concurrency.mean);
	figures->wall_speedup = figures->speedup.value * (busy_ns - sample_ns) /
				((double)figures->span_ns - sample_ns);
}

/* A command counts in the range in which it ends. */
static void count_command(struct figures_builder *builder, const struct command *command)
{
	struct figures *figures = &builder->figures;

	figures->flushes += command->kind == COMMAND_FLUSH;
	figures->waits += command->kind == COMMAND_WAIT;
	if (command_on_host(command))
		return;
	figures->commands++;
	if (!figures->by_queue[command->queue].commands++)
		figures->queues++;
	if (command->kind == COMMAND_BARRIER && !(command->flags & COMMAND_HAS_WAIT_LIST))
		builder->is_fenced[command->queue] = figures->by_queue[command->queue].kernels;
	if (!command_is_work(command))
		return;

	bool untimed = command->flags & COMMAND_UNTIMED;

	figures->timing.work++;
	figures->timing.timed += command_measured(command);
	figures->timing.untimed += untimed;
	figures->invalid +=
		!untimed && (!command_placed(command) || command->flags & COMMAND_BAD_STAMPS);
	figures->stamps.with_queued += command->queued_ns != NO_TIME;
	if (command->kind == COMMAND_KERNEL)
		count_kernel(builder, command);
	else if (command->kind == COMMAND_TRANSFER)
		count_transfer(figures, command);
	if (command_stamped(command) && !untimed) {
		count_stamps(builder, command);
		/* Only timed neighbours can show a batch. */
		if (!(command->flags & COMMAND_CUT_RUN) &&
		    !builder->follows_untimed[command->queue])
			batcher_add(&builder->batcher, command);
	}
	builder->follows_untimed[command->queue] = untimed;
}

static struct waiting *waiting_at(const struct figures_builder *builder, uint64_t number)
{
	return &builder->waiting[number & (builder->capacity - 1)];
}

static void make_room(struct figures_builder *builder)
{
	while (builder->oldest < builder->added && waiting_at(builder, builder->oldest)->passed)
		builder->oldest++;
	if (builder->added - builder->oldest < builder->capacity)
		return;

	uint64_t capacity = MAX(2 * builder->capacity, 64);
	struct waiting *grown = memory_zeroed(capacity, sizeof(*grown));

	for (uint64_t number = builder->oldest; number < builder->added; number++)
		grown[number & (capacity - 1)] = *waiting_at(builder, number);
	free(builder->waiting);
	builder->waiting = grown;
	builder->capacity = capacity;
}

/* The part of a span that is in the range and not before what has been passed on already. */
static struct span not_yet_passed(const struct figures_builder *builder, struct span span,
				  int64_t *passed_ns)
{
	*passed_ns = MAX(*passed_ns, span.start_ns);
	return (struct span){*passed_ns, MAX(*passed_ns, MIN(span.end_ns, builder->range.end_ns))};
}

static void pass_on_until(struct figures_builder *builder, int64_t until_ns)
{
	struct timed due;

	while (heap_pop_due(&builder->by_start, until_ns, &due)) {
		struct waiting *waiting = waiting_at(builder, (uint64_t)due.value);

		device_activity_add(builder->activity, &waiting->command,
				    not_yet_passed(builder, command_span(&waiting->command),
						   &builder->passed_ns));
		waiting->passed = true;
	}
	while (heap_pop_due(&builder->by_driver_start, until_ns, &due))
		overlap_add(&builder->driver,
			    not_yet_passed(builder, (struct span){due.time_ns, due.value},
					   &builder->driver_passed_ns),
			    0, 0);
}

static bool in_range(const struct figures_builder *builder, struct span span)
{
	return span_overlaps(span, builder->range) || span_holds(builder->range, span.start_ns);
}

static void hold(struct figures_builder *builder, const struct command *command)
{
	struct span driver_span = {command->start_ns, command->end_ns};
	bool wanted = command_is_work(command) && command_timed(command) &&
		      in_range(builder, command_span(command));

	make_room(builder);
	*waiting_at(builder, builder->added) = (struct waiting){*command, !wanted};
	if (wanted)
		heap_push(&builder->by_start, command_span(command).start_ns,
			  (int64_t)builder->added);
	if (!builder->has_only_driver_times && command->kind == COMMAND_KERNEL &&
	    command_stamped(command) && in_range(builder, driver_span))
		heap_push(&builder->by_driver_start, command->start_ns, command->end_ns);
	builder->added++;
}

void figures_add(struct figures_builder *builder, const struct command *command)
{
	bool placed = command_placed(command);

	bool counts = !placed || span_holds(builder->range, command_span(command).end_ns - 1);

	if (!placed && !command_is_work(command))
		return;
	if (counts && !(command->flags & COMMAND_CUT_OUTSIDE))
		count_command(builder, command);
	if (command_is_work(command) && (!placed || in_range(builder, command_span(command))))
		count_added_order(&builder->figures.added, command, builder->range);
	hold(builder, command);
	if (placed)
		pass_on_until(builder, command_life(command).start_ns - ORDER_SLACK_NS);
}

/* Leaves only what the host saw, since the kernels' own times are not known. */
static void fall_back_on_wall(const struct figures_builder *builder, struct figures *figures,
			      int64_t wall_ns)
{
	struct percentiles none = {0, NO_TIME, NO_TIME, NO_TIME};

	figures->busy = NAN;
	figures->concurrency = (struct concurrency){NAN, -1};
	figures->occupancy = (struct estimate){NAN, BASIS_NONE};
	figures->speedup = (struct estimate){NAN, BASIS_NONE};
	figures->wall_speedup = builder->seen_solo_ns * ratio(1, wall_ns);
	figures->gaps = none;
	figures->counts.mean_ns = NO_TIME;
	figures->kernel_names = 0;
	figures->long_gap_count = 0;
	for (unsigned i = 0; i < LANES_MAX; i++) {
		figures->by_queue[i].busy = NAN;
		figures->by_queue[i].gaps = none;
	}
	if (!builder->seen)
		return;
	figures->evidence = EVIDENCE_WALL;
	figures->span_ns = wall_ns;
	if (!isnan(builder->seen_solo_ns))
		figures->counts.mean_ns = (int64_t)(builder->seen_solo_ns / (double)builder->seen);
}

static void weigh_evidence(const struct figures_builder *builder, struct figures *figures)
{
	bool bounded = builder->range.end_ns != ALL_TIME.end_ns;
	int64_t wall_ns = builder->seen ? span_length(bounded ? builder->range : builder->wall) : 0;

	/* The host never sees an untimed kernel complete. */
	figures->launches_per_second =
		builder->seen && !figures->timing.untimed
			? ratio((int64_t)builder->seen, wall_ns) * SECOND
			: ratio((int64_t)builder->timed_kernels, figures->span_ns) * SECOND;
	if (builder->timed_kernels)
		figures->evidence = builder->witnessed_kernels == builder->timed_kernels
					    ? EVIDENCE_DEVICE
					    : EVIDENCE_DRIVER;
	if (!builder->timed_kernels ||
	    (figures->evidence == EVIDENCE_DRIVER && figures->batch.method == BATCH_SHARED_END))
		fall_back_on_wall(builder, figures, wall_ns);
}

/* The builder's table has a place for every lane. */
static void keep_used_queues(struct figures *figures)
{
	struct queue_figures *all = figures->by_queue;

	for (unsigned lane = 0; lane < LANES_MAX; lane++)
		if (all[lane].commands || all[lane].transfer_busy > 0) {
			all[figures->lanes] = all[lane];
			all[figures->lanes++].lane = lane;
		}
	figures->by_queue = memory_copy(all, figures->lanes, sizeof(*all));
	free(all);
}

void figures_finish(struct figures_builder *builder, struct figures *figures)
{
	pass_on_until(builder, INT64_MAX);
	figures_free(figures);
	*figures = builder->figures;
	device_activity_finish(builder->activity, figures);
	figures->driver_concurrency = builder->has_only_driver_times
					      ? figures->concurrency
					      : overlap_finish(&builder->driver);
	figures->to_submit = histogram_percentiles(&builder->to_submit);
	figures->to_start = histogram_percentiles(&builder->to_start);
	figures->counts.filling_share =
		builder->weight > 0 ? builder->filling_weight / builder->weight : 0;
	figures->batch = batcher_finish(&builder->batcher);
	weigh_evidence(builder, figures);
	discount_samples(figures);

	keep_used_queues(figures);
	histogram_free(&builder->to_submit);
	histogram_free(&builder->to_start);
	heap_free(&builder->by_start);
	heap_free(&builder->by_driver_start);
	free(builder->waiting);
	free(builder);
}

void figures_copy(struct figures *to, const struct figures *from)
{
	figures_free(to);
	*to = *from;
	to->long_gaps = memory_copy(from->long_gaps, from->long_gap_count, sizeof(struct span));
	to->by_queue = memory_copy(from->by_queue, from->lanes, sizeof(*to->by_queue));
	to->by_kernel = memory_copy(from->by_kernel, MIN(from->kernel_names, KERNELS_LISTED),
				    sizeof(*to->by_kernel));
}

void figures_free(struct figures *figures)
{
	free(figures->by_queue);
	free(figures->by_kernel);
	free(figures->long_gaps);
	*figures = (struct figures){0};
}
