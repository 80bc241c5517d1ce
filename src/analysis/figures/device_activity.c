/* Follows what runs on a device, command by command. */
#include "clgantt/analysis/figures/builder_parts.h"

#include "clgantt/analysis/figures/overlap.h"
#include "clgantt/analysis/order/blockers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct device_activity {
	struct device_facts device;
	struct overlap kernels, transfers;
	struct cover directions[DIRECTION_COUNT], kernels_and_transfers, all;
	struct histogram gaps, idles, idles_at_queue_change;
	struct idle_figures idle;
	struct queue_activity {
		struct cover cover, transfers;
		struct histogram gaps, transfer_gaps;
		bool follows_untimed[TRACKS];
	} * queues[LANES_MAX]; /* NULL until one is used */
	struct solo solo;
	struct kernel_stats kernel_stats;
	struct blockers blockers;
	struct span longest_gaps[GAPS_LISTED]; /* in order of time */
	unsigned gap_count, shortest_gap;
	double unit_busy_ns;
	double unused_ns;  /* kernel time in lanes that tiny work-groups leave idle */
	double lengths_ns; /* of whole kernels, also where only a part counts */
	uint64_t whole_kernels;
	bool units_unmeasured, groups_unknown, follows_untimed;
	uint16_t last_queue; /* of the command that ends last of those so far */

	/* The latest kernel: only the next one tells whether it ran alone. */
	struct command held;
	struct span held_span;
	bool held_began_alone;
};

struct device_activity *device_activity_new(const struct device_facts *device)
{
	struct device_activity *activity = memory_zeroed(1, sizeof(*activity));

	activity->device = *device;
	activity->blockers.device = activity->solo.device = &activity->device;
	activity->kernels.compute_units = device->compute_units;
	activity->kernels.kernel_stats = &activity->kernel_stats;
	return activity;
}

static struct queue_activity *queue_of(struct device_activity *activity, unsigned lane)
{
	if (!activity->queues[lane])
		activity->queues[lane] = memory_zeroed(1, sizeof(struct queue_activity));
	return activity->queues[lane];
}

static void release_held(struct device_activity *activity, int64_t next_start_ns)
{
	if (activity->kernels.cover.busy_ns)
		solo_add(&activity->solo, &activity->held, span_length(activity->held_span),
			 activity->held_began_alone && next_start_ns >= activity->held_span.end_ns);
}

/* Counts the gap before a command, if both its edges were measured. */
static void count_gap(struct histogram *gaps, bool *follows_untimed, const struct command *command,
		      int64_t gap_ns)
{
	bool untimed = command->flags & COMMAND_UNTIMED;

	if (gap_ns && !untimed && !*follows_untimed)
		histogram_add(gaps, gap_ns);
	*follows_untimed = untimed;
}

static void list_gap(struct device_activity *activity, struct span gap)
{
	struct span *gaps = activity->longest_gaps;

	if (activity->gap_count == GAPS_LISTED) {
		if (span_length(gap) <= span_length(gaps[activity->shortest_gap]))
			return;
		memmove(gaps + activity->shortest_gap, gaps + activity->shortest_gap + 1,
			(--activity->gap_count - activity->shortest_gap) * sizeof(gap));
	}
	gaps[activity->gap_count++] = gap;
	activity->shortest_gap = 0;
	for (unsigned i = 1; i < activity->gap_count; i++)
		if (span_length(gaps[i]) < span_length(gaps[activity->shortest_gap]))
			activity->shortest_gap = i;
}

static void add_kernel(struct device_activity *activity, const struct command *command,
		       struct span span)
{
	const struct cover *cover = &activity->kernels.cover;
	struct queue_activity *queue = queue_of(activity, command->queue);
	int64_t length_ns = span_length(command_span(command));

	overlap_advance(&activity->kernels, span.start_ns);
	blockers_add(&activity->blockers, command, span,
		     &(struct surroundings){&activity->kernels, &activity->transfers, &queue->cover,
					    &activity->all});
	if (span_length(span) > 0) {
		release_held(activity, span.start_ns);
		activity->held = *command;
		activity->held_span = span;
		activity->held_began_alone = !cover->count || cover->hull.end_ns <= span.start_ns;
	}

	int64_t gap_ns = overlap_add(&activity->kernels, span, command->groups, command->name);
	int64_t queue_gap_ns = cover_add(&queue->cover, span);

	kernel_stats_add(&activity->kernel_stats, command, span_length(span));
	if (gap_ns)
		list_gap(activity, (struct span){span.start_ns - gap_ns, span.start_ns});
	count_gap(&activity->gaps, &activity->follows_untimed, command, gap_ns);
	count_gap(&queue->gaps, &queue->follows_untimed[0], command, queue_gap_ns);
	if (!(command->flags & COMMAND_CUT_RUN)) {
		activity->lengths_ns += (double)length_ns;
		activity->whole_kernels++;
	}
	if (command->local_size && command->local_size < NARROWEST_UNIT_ITEMS)
		activity->unused_ns += (double)span_length(span) *
				       (1 - (double)command->local_size / NARROWEST_UNIT_ITEMS);
	activity->groups_unknown |= !command->groups;
	if (command->unit_busy_ns == NO_TIME)
		activity->units_unmeasured = true;
	else if (length_ns)
		activity->unit_busy_ns +=
			(double)command->unit_busy_ns * ratio(span_length(span), length_ns);
}

static void add_idle(struct device_activity *activity, const struct command *next, struct span idle)
{
	histogram_add(&activity->idles, span_length(idle));
	if (next->queue != activity->last_queue)
		histogram_add(&activity->idles_at_queue_change, span_length(idle));
	if (span_length(idle) > activity->idle.longest_ns) {
		activity->idle.longest_ns = span_length(idle);
		activity->idle.longest_at_ns = idle.start_ns - activity->all.hull.start_ns;
	}
}

static void add_to_copy_track(struct device_activity *activity, const struct command *command,
			      struct span span)
{
	struct queue_activity *queue = queue_of(activity, command->queue);

	count_gap(&queue->transfer_gaps, &queue->follows_untimed[1], command,
		  cover_add(&queue->transfers, span));
}

void device_activity_add(struct device_activity *activity, const struct command *command,
			 struct span span)
{
	if (command->kind == COMMAND_KERNEL)
		add_kernel(activity, command, span);
	else
		add_to_copy_track(activity, command, span);
	if (command->kind == COMMAND_TRANSFER) {
		overlap_add(&activity->transfers, span, 1, 0);
		cover_add(&activity->directions[command->direction], span);
	}
	if (command->kind != COMMAND_OTHER)
		cover_add(&activity->kernels_and_transfers, span);

	int64_t idle_ns = cover_add(&activity->all, span);

	if (idle_ns)
		add_idle(activity, command, (struct span){span.start_ns - idle_ns, span.start_ns});
	if (span.end_ns == activity->all.hull.end_ns)
		activity->last_queue = command->queue;
}

static struct estimate occupancy(const struct device_activity *activity)
{
	const struct overlap *kernels = &activity->kernels;
	double whole_ns = (double)span_length(kernels->cover.hull) * kernels->compute_units;
	double most_ns = (double)kernels->cover.busy_ns * kernels->compute_units;

	if (whole_ns <= 0 || (activity->units_unmeasured && activity->groups_unknown))
		return (struct estimate){NAN, BASIS_NONE};
	double used = 1 - activity->unused_ns / fmax(kernels->kernel_ns, 1);

	if (activity->units_unmeasured)
		return (struct estimate){used * kernels->unit_ns / whole_ns, BASIS_ESTIMATED};
	return (struct estimate){used * MIN(activity->unit_busy_ns, most_ns) / whole_ns,
				 BASIS_MEASURED};
}

static void finish_kernels(struct device_activity *activity, struct figures *figures)
{
	const struct overlap *kernels = &activity->kernels;
	const struct cover *cover = &kernels->cover;

	release_held(activity, INT64_MAX);

	struct estimate one_by_one = solo_finish(&activity->solo, cover->busy_ns);

	figures->concurrency = overlap_finish(&activity->kernels);
	figures->span_ns = cover->count ? span_length(cover->hull) : NO_TIME;
	figures->busy = ratio(cover->busy_ns, span_length(cover->hull));
	figures->occupancy = occupancy(activity);
	figures->speedup = (struct estimate){one_by_one.value * ratio(1, cover->busy_ns),
					     cover->busy_ns ? one_by_one.basis : BASIS_NONE};
	figures->wall_speedup = figures->speedup.value * figures->busy;
	figures->counts.mean_ns =
		activity->whole_kernels
			? (int64_t)(activity->lengths_ns / (double)activity->whole_kernels)
			: NO_TIME;
	for (int level = 1; level < LEVELS_MAX; level++)
		if (kernels->level_ns[level] > kernels->level_ns[figures->plateau])
			figures->plateau = level;
	figures->plateau_share = ratio(kernels->level_ns[figures->plateau], cover->busy_ns);
	kernel_stats_finish(&activity->kernel_stats, figures);
}

static void finish_gaps(struct device_activity *activity, struct figures *figures)
{
	int64_t long_ns = MAX((int64_t)(LONG_GAP_SHARE * (double)activity->idle.longest_ns), 1);
	int64_t longest_ns = 0;

	figures->long_gaps = memory_zeroed(activity->gap_count, sizeof(struct span));
	figures->gaps = histogram_percentiles(&activity->gaps);
	for (unsigned i = 0; i < activity->gap_count; i++)
		longest_ns = MAX(longest_ns, span_length(activity->longest_gaps[i]));
	for (const struct span *gap = activity->longest_gaps;
	     gap < activity->longest_gaps + activity->gap_count; gap++)
		if (span_length(*gap) >= (int64_t)(LONG_GAP_SHARE * (double)longest_ns))
			figures->long_gaps[figures->long_gap_count++] = *gap;
	figures->idle = activity->idle;
	figures->idle.long_ones = histogram_count_from(&activity->idles, long_ns);
	figures->idle.long_ones_at_queue_change =
		histogram_count_from(&activity->idles_at_queue_change, long_ns);
	histogram_free(&activity->gaps);
	histogram_free(&activity->idles);
	histogram_free(&activity->idles_at_queue_change);
}

static void finish_transfers(const struct device_activity *activity,
			     struct transfer_figures *transfers)
{
	int64_t own_ns = activity->transfers.cover.busy_ns;
	int64_t both_ns =
		own_ns + activity->kernels.cover.busy_ns - activity->kernels_and_transfers.busy_ns;

	transfers->busy = activity->transfers.cover.count
				  ? ratio(own_ns, span_length(activity->all.hull))
				  : (double)NAN;
	transfers->overlapped = ratio(both_ns, own_ns);
	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
		transfers->by_direction[direction].busy_ns =
			activity->directions[direction].busy_ns;
}

void device_activity_finish(struct device_activity *activity, struct figures *figures)
{
	uint64_t untimed = figures->blockers.by_blocker[BLOCKER_UNKNOWN];

	finish_kernels(activity, figures);
	finish_gaps(activity, figures);
	finish_transfers(activity, &figures->transfers);
	overlap_finish(&activity->transfers);
	figures->blockers = activity->blockers.figures;
	figures->blockers.by_blocker[BLOCKER_UNKNOWN] += untimed;
	for (unsigned i = 0; i < LANES_MAX; i++) {
		if (!figures->by_queue[i].commands && !activity->queues[i])
			continue;

		struct queue_activity *queue = queue_of(activity, i);

		figures->by_queue[i].busy =
			ratio(queue->cover.busy_ns, span_length(activity->kernels.cover.hull));
		figures->by_queue[i].gaps = histogram_percentiles(&queue->gaps);
		figures->by_queue[i].transfer_busy =
			ratio(queue->transfers.busy_ns, span_length(activity->all.hull));
		figures->by_queue[i].transfer_gaps = histogram_percentiles(&queue->transfer_gaps);
		histogram_free(&queue->gaps);
		histogram_free(&queue->transfer_gaps);
		free(queue);
	}
	free(activity);
}
