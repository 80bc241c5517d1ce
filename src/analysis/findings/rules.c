/* The rule of each finding. */
#include "clgantt/analysis/findings/rules.h"

#define NOT_RAISED ((struct ruling){0})

static bool most(uint64_t part, uint64_t whole)
{
	return part > 0 && 2 * part >= whole;
}

static bool is_set_to(const struct observation *seen, enum option_id id, int64_t value)
{
	return seen->segment->has_settings &&
	       settings_number(&seen->segment->settings, id) == value;
}

static bool are_tiny(const struct observation *seen)
{
	int64_t mean_ns = seen->figures->counts.mean_ns;

	return mean_ns != NO_TIME && mean_ns < TINY_KERNEL_NS;
}

static bool fill_the_device(const struct observation *seen)
{
	return seen->figures->counts.filling_share >= FILLING_SHARE;
}

bool is_incomplete(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return seen->health->late || (double)(seen->health->dropped + figures->invalid) >
					     LOST_SHARE_MOST * (double)figures->commands;
}

/* `cost` is a share of the working time. */
static bool matters(const struct observation *seen, double cost)
{
	const struct run_time *time = &seen->run->time;

	return cost >= COST_LEAST &&
	       cost * ratio(time->working_ns, time->total_ns) >= COST_OF_WHOLE_LEAST;
}

/* A table may hold just the two kernels that its author asks about; a whole program must repeat. */
static bool repeats(const struct observation *seen, uint64_t count)
{
	return count >= REPEATS_LEAST ||
	       (count && !records(seen, RECORDS_SETUP) && count + 1 >= seen->figures->kernels);
}

/* Lost time that comes again and again, and would matter even without its longest piece. */
static struct ruling repeated_loss(const struct observation *seen, int64_t lost_ns,
				   const struct loss *pieces, int variant)
{
	int64_t longest_ns = pieces->count >= REPEATS_LEAST ? pieces->longest_ns : 0;
	double without_longest =
		ratio(lost_ns - longest_ns, seen->run->time.working_ns - longest_ns);
	double cost = share_of_working(seen, lost_ns);

	return (struct ruling){!is_incomplete(seen) && repeats(seen, pieces->count) &&
				       without_longest >= COST_LEAST && matters(seen, cost),
			       cost, variant};
}

static struct ruling repeated_idling(const struct observation *seen, enum idle_cause cause,
				     int variant)
{
	const struct loss *loss = &seen->run->time.idle[cause];

	return repeated_loss(seen, loss->ns, loss, variant);
}

/* Time between the first kernel and the last that went to one part. */
static struct ruling lost_to(const struct observation *seen, enum time_part part, int variant)
{
	double cost = share_of_working(seen, seen->run->time.between_kernels_ns[part]);

	return (struct ruling){!is_incomplete(seen) && matters(seen, cost), cost, variant};
}

/* Kernel time that a blocker kept from running beside other kernels. */
static struct ruling lost_overlap(const struct observation *seen, enum blocker blocker, int variant)
{
	const struct figures *figures = seen->figures;
	double cost =
		fmin(figures->blockers.lost_overlap_ns[blocker] * ratio(1, figures->span_ns), 1);

	return (struct ruling){is_timed(seen) && figures->span_ns > 0 && !is_incomplete(seen) &&
				       matters(seen, cost),
			       cost, variant};
}

/* The share that would be saved if all the kernels ran at once. */
static double most_overlap_gain(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return (is_timed(seen) ? figures->busy : 1) * (1 - 1 / (double)figures->kernels);
}

struct ruling rule_wrong_results(const struct observation *seen)
{
	return (struct ruling){seen->health->mismatches > 0};
}

struct ruling rule_bad_timestamps(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	uint64_t disordered = figures->stamps.out_of_sequence;

	if (figures->invalid)
		return (struct ruling){true, 0, STAMPS_UNUSABLE};
	return (struct ruling){disordered && (double)disordered >=
						     DISORDER_SHARE * (double)figures->commands,
			       0, STAMPS_OUT_OF_SEQUENCE};
}

struct ruling rule_batched_timestamps(const struct observation *seen)
{
	return (struct ruling){seen->figures->batch.method == BATCH_SHARED_END};
}

double wall_speedup_with(const struct observation *seen, bool profiling)
{
	return is_set_to(seen, OPTION_PROFILING, profiling) ? seen->figures->wall_speedup
							    : seen->twin_wall_speedup;
}

struct ruling rule_profiling_serialises(const struct observation *seen)
{
	double on = wall_speedup_with(seen, true);
	double off = wall_speedup_with(seen, false);

	return (struct ruling){on < GAIN_LEAST && off >= GAIN_LEAST &&
				       off >= PROFILING_COST_FACTOR * on && !are_tiny(seen),
			       1};
}

/* A library may build many programs, each once, as it first needs them. That is no fault. */
struct ruling rule_rebuilds(const struct observation *seen)
{
	struct ruling same = repeated_idling(seen, IDLE_REBUILD, REBUILDS_SAME_CODE);
	uint64_t builds = seen->run->time.idle[IDLE_BUILD].count;
	/* Another tool's trace does not say which builds were of the same code. */
	uint64_t least = records(seen, RECORDS_SETUP) ? VARIANT_BUILDS_LEAST : REPEATS_LEAST;

	if (same.holds || builds < least ||
	    builds < (uint64_t)VARIANT_BUILDS_PER_NAME * seen->figures->kernel_names)
		return same;
	return repeated_idling(seen, IDLE_BUILD, REBUILDS_OTHER_CODE);
}

struct ruling rule_allocations(const struct observation *seen)
{
	return repeated_idling(seen, IDLE_SETUP, 0);
}

struct ruling rule_host_bound(const struct observation *seen)
{
	return records(seen, RECORDS_WAITS) ? repeated_idling(seen, IDLE_HOST, 0) : NOT_RAISED;
}

/* A wait costs idle time. It also keeps kernels apart, which matters if they leave room. */
struct ruling rule_host_wait(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	uint64_t after_wait = figures->blockers.by_root[BLOCKER_HOST_WAIT];
	struct ruling idles = repeated_idling(seen, IDLE_HOST_WAIT, HOST_WAIT_IDLES);
	struct ruling apart = lost_overlap(seen, BLOCKER_HOST_WAIT, HOST_WAIT_BETWEEN_QUEUES);
	bool serial = seen->verdict == VERDICT_SERIAL;

	if (!is_timed(seen))
		return (struct ruling){is_set_to(seen, OPTION_SYNC, SYNC_WAIT) &&
					       figures->kernels > 1,
				       1, HOST_WAIT_SERIALISES};
	/* The idle time is the whole run's, and may be due to waits for another device. */
	if (figures->kernels == 1)
		return NOT_RAISED;
	if (serial && apart.holds && apart.cost > idles.cost) {
		apart.variant =
			most(after_wait, figures->kernels) ? HOST_WAIT_SERIALISES : apart.variant;
		return apart;
	}
	if (idles.holds)
		return idles;
	/* On one in-order queue, dropping the waits gains no overlap, so only idle time counts. */
	return (struct ruling){
		serial && !fill_the_device(seen) && !is_incomplete(seen) &&
			repeats(seen, after_wait) &&
			(double)after_wait >= AFTER_WAIT_SHARE * (double)figures->kernels &&
			matters(seen, most_overlap_gain(seen)) && figures->queues == 1,
		fmax(idles.cost, 0), HOST_WAIT_SERIALISES};
}

struct ruling rule_late_flush(const struct observation *seen)
{
	return lost_to(seen, TIME_UNFLUSHED, 0);
}

/* Without recorded waits, the host's part of launching cannot be told from its own code. */
struct ruling rule_launch_bound(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	const struct run_time *time = &seen->run->time;
	int64_t lost_ns = time->between_kernels_ns[TIME_LAUNCH] + time->idle[IDLE_BRIEF].ns;

	if (!are_tiny(seen) || figures->kernels < TINY_KERNELS_LEAST)
		return NOT_RAISED;
	if (!is_timed(seen))
		return (struct ruling){true, 1};
	if (!records(seen, RECORDS_WAITS))
		lost_ns += time->idle[IDLE_HOST].ns + time->between_kernels_ns[TIME_UNKNOWN];
	if (figures->counts.mean_ns < EMPTY_KERNEL_NS)
		lost_ns += time->parts[TIME_KERNELS].ns;
	return (struct ruling){matters(seen, share_of_working(seen, lost_ns)),
			       share_of_working(seen, lost_ns)};
}

struct ruling rule_pageable_memory(const struct observation *seen)
{
	const struct transfer_figures *transfers = &seen->figures->transfers;
	double lost_ns = fmax(transfers->pageable.total_ns * (1 - transfers->overlapped),
			      transfers->pageable_enqueue_ns);
	double cost = fmin(lost_ns * share_of_working(seen, 1), 1);

	return (struct ruling){transfers->pageable.count >= REPEATS_LEAST &&
				       seen->run->time.working_ns > 0 && matters(seen, cost),
			       cost};
}

enum direction busiest_direction(const struct figures *figures)
{
	const struct transfer_sum *sums = figures->transfers.by_direction;
	enum direction busiest = 0;

	for (enum direction direction = 1; direction < DIRECTION_COUNT; direction++)
		busiest = sums[direction].busy_ns > sums[busiest].busy_ns ? direction : busiest;
	return busiest;
}

int64_t kernels_busy_ns(const struct observation *seen)
{
	return is_timed(seen) ? (int64_t)(seen->figures->busy * (double)seen->figures->span_ns) : 0;
}

/* Each direction may have an engine of its own, so only the busiest one is a limit. */
struct ruling rule_transfer_bound(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	const struct transfer_sum *busiest =
		&figures->transfers.by_direction[busiest_direction(figures)];
	double cost = share_of_working(seen, seen->run->time.parts[TIME_TRANSFERS].ns);
	bool comparable = (is_timed(seen) || !figures->kernels) && !is_incomplete(seen);

	return (struct ruling){comparable && busiest->count >= REPEATS_LEAST &&
				       busiest->busy_ns > kernels_busy_ns(seen) &&
				       busiest->total_ns >=
					       (double)busiest->count * TINY_KERNEL_NS &&
				       matters(seen, cost),
			       cost};
}

/* On a CPU a copy needs a core too, so it gains nothing beside kernels that take them all. */
struct ruling rule_copies_not_overlapped(const struct observation *seen)
{
	const struct run_time *time = &seen->run->time;
	const struct figures *figures = seen->figures;
	int64_t exposed_ns = time->between_kernels_ns[TIME_TRANSFERS];
	double beside_ns = (double)time->parts[TIME_TRANSFERS].ns * figures->transfers.overlapped /
			   (1 - figures->transfers.overlapped);
	double alone =
		figures->busy * (1 - fmin(beside_ns * ratio(1, time->parts[TIME_KERNELS].ns), 1));
	struct ruling ruling = repeated_loss(seen, exposed_ns, &time->parts[TIME_TRANSFERS], 0);

	if (!is_timed(seen) || !figures->transfers.count ||
	    figures->transfers.overlapped >= HIDDEN_SHARE || figures->kernels < REPEATS_LEAST ||
	    (seen->segment->device.cpu && fill_the_device(seen)))
		return NOT_RAISED;
	ruling.cost = fmin(ruling.cost, alone);
	ruling.holds = ruling.holds && matters(seen, ruling.cost);
	return ruling;
}

static bool are_on_one_in_order_queue(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	bool one_queue =
		figures->queues == 1 || (is_timed(seen) && !figures->blockers.queue_changes);

	return one_queue && figures->kernels > 1 && figures->counts.on_in_order == figures->kernels;
}

struct ruling rule_in_order_queue(const struct observation *seen)
{
	if (!are_on_one_in_order_queue(seen) || seen->verdict == VERDICT_CONCURRENT ||
	    fill_the_device(seen) || !repeats(seen, seen->figures->kernels - 1))
		return NOT_RAISED;
	return (struct ruling){matters(seen, most_overlap_gain(seen)), most_overlap_gain(seen)};
}

/* Without times, only a single stream whose kernels have wait lists is known to be one chain. */
static bool is_one_untimed_chain(const struct observation *seen)
{
	return !is_timed(seen) &&
	       most(seen->figures->counts.with_wait_list, seen->figures->kernels) &&
	       is_set_to(seen, OPTION_QUEUES, 1);
}

/* Chains that run side by side are how dependencies are meant to be used. */
struct ruling rule_dependency(const struct observation *seen)
{
	struct ruling user_event = lost_to(seen, TIME_USER_EVENT, DEPENDENCY_USER_EVENT);
	struct ruling barrier = lost_overlap(seen, BLOCKER_BARRIER, DEPENDENCY_BARRIER);
	struct ruling list = lost_overlap(seen, BLOCKER_EVENT, DEPENDENCY_WAIT_LIST);

	if (user_event.holds)
		return user_event;
	if (are_on_one_in_order_queue(seen))
		return NOT_RAISED;
	if (!is_timed(seen) && is_set_to(seen, OPTION_SYNC, SYNC_BARRIER))
		return (struct ruling){true, COST_LEAST, DEPENDENCY_BARRIER};
	if (is_one_untimed_chain(seen))
		return (struct ruling){seen->verdict == VERDICT_SERIAL, 1, DEPENDENCY_WAIT_LIST};
	list.holds = list.holds && seen->figures->concurrency.mean < MOSTLY_SERIAL;
	return barrier.holds && (!list.holds || barrier.cost >= list.cost) ? barrier : list;
}

/* Kernels that were free to overlap, as far as can be told without their times. */
static bool were_free_untimed(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return !is_timed(seen) && figures->kernels > 1 &&
	       (figures->queues > 1 || figures->counts.on_out_of_order) &&
	       !is_one_untimed_chain(seen) && !is_set_to(seen, OPTION_SYNC, SYNC_WAIT);
}

/* Small kernels were ready, there was room, and still they ran one by one. */
static struct ruling driver_holds_back(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	const struct kernel_counts *counts = &figures->counts;
	struct ruling ruling = lost_overlap(seen, BLOCKER_DRIVER, 0);
	bool waited = figures->blockers.by_blocker[BLOCKER_DRIVER] ||
		      (double)counts->held_host >= HABIT_SHARE * (double)figures->kernels;

	if (seen->verdict != VERDICT_SERIAL || !most(counts->small, figures->kernels) ||
	    are_tiny(seen) || rule_profiling_serialises(seen).holds ||
	    (seen->segment->device.cpu && figures->span_ns < WAKING_NS))
		return NOT_RAISED;
	/* If a CPU driver ever ran two together, the others only waited for a free core. */
	if (seen->segment->device.cpu && is_timed(seen) && figures->concurrency.peak > 1)
		return NOT_RAISED;
	/* Without times, a CPU that is busy elsewhere looks the same. */
	if (!is_timed(seen))
		return (struct ruling){were_free_untimed(seen) && seen->health->other_load <= 0, 1};
	ruling.holds = ruling.holds && waited;
	return ruling;
}

struct ruling rule_out_of_order_ignored(const struct observation *seen)
{
	return seen->figures->counts.on_out_of_order == seen->figures->kernels
		       ? driver_holds_back(seen)
		       : NOT_RAISED;
}

struct ruling rule_driver_serialises(const struct observation *seen)
{
	bool several = is_timed(seen) ? seen->figures->blockers.queue_changes > 0
				      : seen->figures->queues > 1;

	return several ? driver_holds_back(seen) : NOT_RAISED;
}

/* It costs nothing: it says why there is no overlap to be had. */
struct ruling rule_saturated(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	if (figures->kernels < 2 || are_tiny(seen))
		return NOT_RAISED;
	if (seen->verdict == VERDICT_UNVERIFIED)
		return (struct ruling){most(figures->counts.overfull, figures->kernels), 0,
				       SATURATED_LIKELY};

	bool tried = seen->verdict == VERDICT_NO_GAIN || were_free_untimed(seen) ||
		     lost_overlap(seen, BLOCKER_DEVICE, 0).holds;

	return (struct ruling){
		seen->verdict != VERDICT_UNKNOWN && seen->verdict != VERDICT_CONCURRENT &&
			(tried ? most(figures->counts.large, figures->kernels) ||
					 fill_the_device(seen)
			       : (fill_the_device(seen) && matters(seen, most_overlap_gain(seen)))),
		0, tried ? SATURATED_MEASURED : SATURATED_LIKELY};
}

struct ruling rule_queue_limit(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	int peak = figures->concurrency.peak;
	struct ruling ruling = lost_overlap(seen, BLOCKER_DRIVER, 0);

	ruling.holds = ruling.holds && seen->verdict > VERDICT_SERIAL && peak >= 2 &&
		       (unsigned)peak < figures->queues && figures->counts.most_groups &&
		       (uint64_t)(peak + 1) * figures->counts.most_groups <=
			       seen->segment->device.compute_units &&
		       figures->plateau == peak && figures->plateau_share >= PLATEAU_SHARE &&
		       !(figures->transfers.busy >= COST_LEAST);
	return ruling;
}

/* The rest: idle time with work that was ready, or with too little known to tell why. */
struct ruling rule_idle_gaps(const struct observation *seen)
{
	const struct run_time *time = &seen->run->time;
	struct ruling ready = repeated_loss(seen, time->between_kernels_ns[TIME_LAUNCH],
					    &time->parts[TIME_LAUNCH], IDLE_AFTER_READY);
	struct ruling unknown = lost_to(seen, TIME_UNKNOWN, IDLE_UNEXPLAINED);
	struct ruling ruling = unknown.cost > ready.cost ? unknown : ready;

	ruling.holds = ruling.holds && ruling.cost >= UNEXPLAINED_IDLE_LEAST && is_timed(seen) &&
		       !are_tiny(seen) && !seen->figures->stamps.untimed_transfers &&
		       !repeated_idling(seen, IDLE_HOST_WAIT, 0).holds;
	return ruling;
}

/* Of a watched program, only a speed-up that was measured and found wanting is in doubt. */
struct ruling rule_other_load(const struct observation *seen)
{
	return (struct ruling){seen->health->other_load > 0 &&
			       (seen->segment->has_settings || seen->verdict == VERDICT_NO_GAIN)};
}

struct ruling rule_out_of_order_unsupported(const struct observation *seen)
{
	return (struct ruling){seen->segment->device.refuses_out_of_order &&
			       seen->verdict != VERDICT_CONCURRENT};
}

struct ruling rule_early_start_stamps(const struct observation *seen)
{
	uint64_t early = seen->figures->stamps.early_starts;

	return (struct ruling){early &&
			       (double)early >= EARLY_START_SHARE * (double)seen->figures->kernels};
}

struct ruling rule_stuck(const struct observation *seen)
{
	return (struct ruling){seen->run->program.stall.length > 0};
}

struct ruling rule_race(const struct observation *seen)
{
	return (struct ruling){seen->run->hazards.races.by_strength[RACE_CERTAIN].count > 0};
}

struct ruling rule_possible_race(const struct observation *seen)
{
	return (struct ruling){seen->run->hazards.races.by_strength[RACE_POSSIBLE].count > 0};
}

struct ruling rule_missing_flush(const struct observation *seen)
{
	return (struct ruling){seen->run->hazards.missing_flush.count > 0};
}

struct ruling rule_leak(const struct observation *seen)
{
	return (struct ruling){seen->run->program.leak_count > 0};
}

bool is_chain(const struct observation *seen)
{
	const struct independence_figures *figures = &seen->run->hazards.independence;

	return figures->neighbour_count && (double)figures->dependent_neighbours >=
						   CHAIN_SHARE * (double)figures->neighbour_count;
}

/* It matters only where waits of that kind cost time. Its variant is an enum link_kind. */
struct ruling rule_needless_dependency(const struct observation *seen)
{
	struct ruling dependency = rule_dependency(seen);
	struct ruling ruling = dependency.holds && dependency.variant != DEPENDENCY_USER_EVENT
				       ? dependency
				       : NOT_RAISED;
	const struct independent_pair *needless = seen->run->hazards.independence.needless;

	ruling.variant = dependency.variant == DEPENDENCY_BARRIER ? LINK_BARRIER : LINK_WAIT_LIST;
	if (ruling.holds && needless[ruling.variant].count >= REPEATS_LEAST)
		return ruling;
	ruling = rule_host_wait(seen);
	return (struct ruling){ruling.holds && needless[LINK_HOST_WAIT].count >= REPEATS_LEAST,
			       ruling.cost, LINK_HOST_WAIT};
}
