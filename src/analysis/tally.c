#include "clgantt/analysis/batch.h"
#include "clgantt/analysis/figures.h"
#include "clgantt/analysis/overlap.h"
#include "clgantt/analysis/sweep.h"
#include "clgantt/analysis/waits.h"

#include <math.h>
#include <stdlib.h>

const char *const evidence_names[] = {NULL, "wall", "driver", "device"};
const char *const basis_names[] = {NULL, "measured", "estimated", "solo", "upper-bound"};
const char *const batch_method_names[] = {"none", "shared-end", "clustered-submit"};

/* A START this far ahead of the kernel's own clock is more than the cost of launching. */
#define EARLY_START_NS (100 * US)

/* Some drivers stamp START a little before QUEUED; commands are held this much longer for it. */
#define ORDER_SLACK_NS MS

enum { OVERFULL_FACTOR = 16 };

struct tally {
	unsigned compute_units;
	struct span range;
	struct figures figures;
	uint64_t timed_kernels, witnessed_kernels;
	struct histogram to_submit, to_start;
	struct batcher batcher;
	struct waits waits;

	/* The host's view of the kernels. */
	struct span wall;
	uint64_t seen;
	double seen_solo_ns;

	/* Commands wait here until no later one can start before them. */
	struct waiting {
		struct command command;
		bool swept;
	} * waiting;
	uint64_t oldest, added, capacity;
	struct heap by_start;        /* the value is the command's number */
	struct heap by_driver_start; /* the value is the end */
	int64_t swept_ns, driver_swept_ns;
	struct sweep *sweep;
	struct overlap driver;
};

struct tally *tally_new(unsigned compute_units, struct span range)
{
	struct tally *tally = memory_zeroed(1, sizeof(*tally));

	tally->compute_units = compute_units;
	tally->range = range;

	tally->wall = (struct span){INT64_MAX, INT64_MIN};
	tally->swept_ns = range.start_ns;
	tally->driver_swept_ns = range.start_ns;
	tally->sweep = sweep_new(compute_units);
	return tally;
}

static void count_stamps(struct tally *tally, const struct command *command)
{
	struct signs *signs = &tally->figures.signs;
	bool queued = command->queued_ns != NO_TIME;
	bool submitted = command->submit_ns != NO_TIME;
	int64_t ready_ns = submitted ? command->submit_ns : command->queued_ns;

	signs->with_submit += submitted;
	signs->out_of_sequence += ready_ns < command->queued_ns || command->start_ns < ready_ns;
	if (command->kind != COMMAND_KERNEL)
		return;
	if (queued && command->submit_ns >= command->queued_ns)
		histogram_add(&tally->to_submit, command->submit_ns - command->queued_ns);
	if (submitted && command->start_ns >= command->submit_ns)
		histogram_add(&tally->to_start, command->start_ns - command->submit_ns);
	if (command_witnessed(command)) {
		int64_t lead_ns = command->ran_start_ns - command->start_ns;

		signs->early_starts +=
			lead_ns > MAX(EARLY_START_NS, span_length(command_span(command)) / 4);
		signs->longest_lead_ns = MAX(signs->longest_lead_ns, lead_ns);
	}
}

static void count_kernel(struct tally *tally, const struct command *command)
{
	struct signs *signs = &tally->figures.signs;
	bool sized = command->groups && tally->compute_units;

	tally->figures.kernels++;
	tally->figures.by_queue[command->queue].kernels++;
	tally->timed_kernels += command_timed(command);
	tally->witnessed_kernels += command_witnessed(command);
	signs->on_in_order += command->queue_mode == QUEUE_IN_ORDER;
	signs->on_out_of_order += command->queue_mode == QUEUE_OUT_OF_ORDER;
	signs->small += sized && command->groups <= tally->compute_units / 2;
	signs->large += sized && command->groups >= tally->compute_units;
	signs->overfull += sized && command->groups / OVERFULL_FACTOR >= tally->compute_units;
	signs->most_groups = MAX(signs->most_groups, command->groups);
	signs->dependent += command->waits_on > 0;
	signs->after_barrier += (command->flags & COMMAND_AFTER_BARRIER) != 0;
	if (command->seen_ns == NO_TIME)
		return;
	tally->seen++;
	tally->seen_solo_ns += command->solo_ns == NO_TIME ? (double)NAN : (double)command->solo_ns;
	tally->wall.start_ns = MIN(tally->wall.start_ns, command_life(command).start_ns);
	tally->wall.end_ns = MAX(tally->wall.end_ns, command->seen_ns);
}

/* A command counts in the range in which it ends. */
static void count(struct tally *tally, const struct command *command)
{
	struct figures *figures = &tally->figures;

	figures->flushes += command->kind == COMMAND_FLUSH;
	figures->waits += command->kind == COMMAND_WAIT;
	if (command_on_host(command))
		return;
	figures->commands++;
	if (!figures->by_queue[command->queue].commands++)
		figures->queues++;
	if (!command_is_work(command))
		return;
	figures->invalid += !command_placed(command) || command->flags & COMMAND_BAD_STAMPS;
	figures->signs.with_queued += command->queued_ns != NO_TIME;
	figures->signs.held_host += (command->flags & COMMAND_HELD_HOST) != 0;
	if (command->kind == COMMAND_KERNEL) {
		count_kernel(tally, command);
	} else {
		figures->transfers.count++;
		figures->signs.untimed_transfers += !command_timed(command);
	}
	if (command_stamped(command)) {
		count_stamps(tally, command);
		batcher_add(&tally->batcher, command);
	}
}

static struct waiting *waiting_at(const struct tally *tally, uint64_t number)
{
	return &tally->waiting[number & (tally->capacity - 1)];
}

static void make_room(struct tally *tally)
{
	while (tally->oldest < tally->added && waiting_at(tally, tally->oldest)->swept)
		tally->oldest++;
	if (tally->added - tally->oldest < tally->capacity)
		return;

	uint64_t capacity = MAX(2 * tally->capacity, 64);
	struct waiting *grown = memory_zeroed(capacity, sizeof(*grown));

	for (uint64_t number = tally->oldest; number < tally->added; number++)
		grown[number & (capacity - 1)] = *waiting_at(tally, number);
	free(tally->waiting);
	tally->waiting = grown;
	tally->capacity = capacity;
}

/* The part of a span that is in the range and not behind the sweep, which moves up to it. */
static struct span unswept(const struct tally *tally, struct span span, int64_t *swept_ns)
{
	*swept_ns = MAX(*swept_ns, span.start_ns);
	return (struct span){*swept_ns, MAX(*swept_ns, MIN(span.end_ns, tally->range.end_ns))};
}

static void sweep_until(struct tally *tally, int64_t until_ns)
{
	struct timed due;

	while (heap_pop_due(&tally->by_start, until_ns, &due)) {
		struct waiting *waiting = waiting_at(tally, (uint64_t)due.value);

		sweep_add(tally->sweep, &waiting->command, (uint64_t)due.value,
			  unswept(tally, command_span(&waiting->command), &tally->swept_ns));
		waiting->swept = true;
	}
	while (heap_pop_due(&tally->by_driver_start, until_ns, &due))
		overlap_add(&tally->driver,
			    unswept(tally, (struct span){due.time_ns, due.value},
				    &tally->driver_swept_ns),
			    0, 0);
}

static bool in_range(const struct tally *tally, struct span span)
{
	return span_overlaps(span, tally->range) || span_holds(tally->range, span.start_ns);
}

static void hold(struct tally *tally, const struct command *command)
{
	struct span driver_span = {command->start_ns, command->end_ns};
	bool wanted = command_is_work(command) && command_timed(command) &&
		      in_range(tally, command_span(command));

	make_room(tally);
	*waiting_at(tally, tally->added) = (struct waiting){*command, !wanted};
	if (wanted)
		heap_push(&tally->by_start, command_span(command).start_ns, (int64_t)tally->added);
	if (command->kind == COMMAND_KERNEL && command_stamped(command) &&
	    in_range(tally, driver_span))
		heap_push(&tally->by_driver_start, command->start_ns, command->end_ns);
	tally->added++;
}

void tally_add(struct tally *tally, const struct command *command)
{
	bool placed = command_placed(command);

	bool counts = !placed || span_holds(tally->range, command_span(command).end_ns - 1);

	if (counts)
		count(tally, command);
	hold(tally, command);
	if (!placed)
		return;
	waits_add(&tally->waits, command, counts, tally->range.start_ns, &tally->figures.signs);
	sweep_until(tally, command_life(command).start_ns - ORDER_SLACK_NS);
}

/* Leaves only what the host saw, since the kernels' own times are not known. */
static void fall_back_on_wall(const struct tally *tally, struct figures *figures, int64_t wall_ns)
{
	struct percentiles none = {0, NO_TIME, NO_TIME, NO_TIME};

	figures->busy = NAN;
	figures->concurrency = (struct concurrency){NAN, -1};
	figures->occupancy = (struct estimate){NAN, BASIS_NONE};
	figures->speedup = (struct estimate){NAN, BASIS_NONE};
	figures->wall_speedup = tally->seen_solo_ns * ratio(1, wall_ns);
	figures->gaps = none;
	figures->signs.mean_ns = NO_TIME;
	figures->kernel_names = 0;
	figures->long_gap_count = 0;
	for (unsigned i = 0; i < LANES_MAX; i++) {
		figures->by_queue[i].busy = NAN;
		figures->by_queue[i].gaps = none;
	}
	if (!tally->seen)
		return;
	figures->evidence = EVIDENCE_WALL;
	figures->span_ns = wall_ns;
	if (!isnan(tally->seen_solo_ns))
		figures->signs.mean_ns = (int64_t)(tally->seen_solo_ns / (double)tally->seen);
}

static void weigh_evidence(const struct tally *tally, struct figures *figures)
{
	bool bounded = tally->range.end_ns != ALL_TIME.end_ns;
	int64_t wall_ns = tally->seen ? span_length(bounded ? tally->range : tally->wall) : 0;

	figures->launches_per_second =
		tally->seen ? ratio((int64_t)tally->seen, wall_ns) * SECOND
			    : ratio((int64_t)tally->timed_kernels, figures->span_ns) * SECOND;
	if (tally->timed_kernels)
		figures->evidence = tally->witnessed_kernels == tally->timed_kernels
					    ? EVIDENCE_DEVICE
					    : EVIDENCE_DRIVER;
	if (!tally->timed_kernels ||
	    (figures->evidence == EVIDENCE_DRIVER && figures->batch.method == BATCH_SHARED_END))
		fall_back_on_wall(tally, figures, wall_ns);
}

void tally_finish(struct tally *tally, struct figures *figures)
{
	sweep_until(tally, INT64_MAX);
	*figures = tally->figures;
	sweep_finish(tally->sweep, figures);
	figures->driver_concurrency = overlap_finish(&tally->driver);
	figures->to_submit = histogram_percentiles(&tally->to_submit);
	figures->to_start = histogram_percentiles(&tally->to_start);
	figures->batch = batcher_finish(&tally->batcher);
	weigh_evidence(tally, figures);

	histogram_free(&tally->to_submit);
	histogram_free(&tally->to_start);
	heap_free(&tally->by_start);
	heap_free(&tally->by_driver_start);
	free(tally->waiting);
	free(tally);
}
