/* The words of each finding: its evidence with the numbers, and a clause for the summary. */
#include "clgantt/analysis/findings/wording.h"

#include "clgantt/analysis/findings/bug_wording.h"
#include "clgantt/analysis/findings/rules.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <inttypes.h>
#include <string.h>

static const char *likely_unless(bool known)
{
	return known ? "" : "likely ";
}

/* Such as "480ms (48% of the working time)". */
struct amount {
	char text[80];
};

static struct amount amount_of(const struct observation *seen, int64_t time_ns)
{
	struct amount amount = {""};

	TEXT_SET(amount.text, "%s (%s of the working time)", units_time(time_ns).text,
		 units_percent(share_of_working(seen, time_ns)).text);
	return amount;
}

/* Of the calls of these kinds between kernels, the one that took longest, apart from `except`. */
static const struct call_figures *longest_call(const struct observation *seen,
					       enum command_kind first, enum command_kind last,
					       const struct call_figures *except)
{
	const struct call_list *calls = &seen->run->calls;
	const struct call_figures *longest = NULL;

	for (size_t i = 0; i < calls->count; i++) {
		const struct call_figures *call = &calls->each[i];

		if (call != except && call->kind >= first && call->kind <= last &&
		    call->between_kernels &&
		    (!longest || call->between_kernels_ns > longest->between_kernels_ns))
			longest = call;
	}
	return longest;
}

void words_wrong_results(const struct observation *seen, struct ruling ruling,
			 struct finding *finding)
{
	const struct health *health = seen->health;

	TEXT_SET(finding->cause, "the device gives WRONG RESULTS");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " sampled results differ from the host's. The first: %s.",
		 health->mismatches, health->checked, health->mismatch);
}

void words_bad_timestamps(const struct observation *seen, struct ruling ruling,
			  struct finding *finding)
{
	static const char *const faults[] = {
		[STAMPS_SOUND] = "are missing or impossible",
		[STAMPS_MISSING] = "are missing",
		[STAMPS_CONSTANT] = "are the same for every command",
		[STAMPS_REVERSED] = "end before they start",
		[STAMPS_WRONG_RATE] = "run at another rate than the host's clock",
	};
	const struct figures *figures = seen->figures;
	enum stamp_fault fault = seen->segment->stamp_fault;

	if (ruling.variant == STAMPS_OUT_OF_SEQUENCE) {
		TEXT_SET(finding->cause, "the driver's timestamps are out of order");
		TEXT_SET(finding->text,
			 "QUEUED, SUBMIT and START are out of order in %" PRIu64 " of %" PRIu64
			 " commands, whose latencies are left out.",
			 figures->stamps.out_of_sequence, figures->commands);
		return;
	}
	TEXT_SET(finding->cause, "%s driver's timestamps are unusable",
		 figures->invalid == figures->commands ? "the" : "some of the");
	TEXT_SET(finding->text,
		 "The driver's timestamps of %" PRIu64 " of %" PRIu64
		 " commands are unusable and left out: they %s",
		 figures->invalid, figures->commands, faults[fault]);
	if (fault == STAMPS_WRONG_RATE)
		TEXT_APPEND(finding->text, " (%.3g times it)", seen->segment->stamp_rate);
	TEXT_APPEND(finding->text, ".");
}

void words_batched_timestamps(const struct observation *seen, struct ruling ruling,
			      struct finding *finding)
{
	int size = seen->figures->batch.size;

	TEXT_SET(finding->cause, "the driver gives %d commands one END", size);
	TEXT_SET(finding->text,
		 "Commands on one queue share an END in batches of %d, so the driver's times "
		 "cannot tell how long each took or whether they overlapped.",
		 size);
}

void words_profiling_serialises(const struct observation *seen, struct ruling ruling,
				struct finding *finding)
{
	TEXT_SET(finding->cause, "with profiling on, this driver serialises them");
	TEXT_SET(finding->text,
		 "By the wall clock the speed-up is %s with profiling off and %s with it on.",
		 units_factor(wall_speedup_with(seen, false)).text,
		 units_factor(wall_speedup_with(seen, true)).text);
}

void words_rebuilds(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	bool same = ruling.variant == REBUILDS_SAME_CODE;
	const struct loss *loss = &seen->run->time.idle[same ? IDLE_REBUILD : IDLE_BUILD];
	const struct call_figures *call = longest_call(seen, COMMAND_BUILD, COMMAND_BUILD, NULL);

	TEXT_SET(finding->cause, "the device idles while the program is built again and again");
	TEXT_SET(finding->text,
		 "%" PRIu64
		 " times between kernels, %s built %s. The device idled meanwhile for %s.",
		 loss->count, call ? call->name : "the host",
		 same                           ? "code and options that it had built before"
		 : records(seen, RECORDS_SETUP) ? "another version of the same few kernels"
						: "what is likely the same few kernels again",
		 amount_of(seen, loss->ns).text);
	if (!same && records(seen, RECORDS_SETUP))
		finding->advice = "If the versions differ only in constants, pass those as kernel "
				  "arguments and build once.";
}

void words_allocations(const struct observation *seen, struct ruling ruling,
		       struct finding *finding)
{
	const struct call_figures *call = longest_call(seen, COMMAND_SETUP, COMMAND_SETUP, NULL);

	TEXT_SET(finding->cause, "the device idles while the host calls %s again and again",
		 call ? call->name : "set-up functions");
	TEXT_SET(finding->text,
		 "Between kernels, the device idled for %s while the host made and released OpenCL "
		 "objects.",
		 amount_of(seen, seen->run->time.idle[IDLE_SETUP].ns).text);
	if (call)
		TEXT_APPEND(finding->text, " %" PRIu64 " calls of %s took %s.",
			    call->between_kernels, call->name,
			    units_time(call->between_kernels_ns).text);
}

void words_host_bound(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct loss *loss = &seen->run->time.idle[IDLE_HOST];
	const char *likely = likely_unless(records(seen, RECORDS_SETUP));

	TEXT_SET(finding->cause, "the device idles while the host is %sin its own code", likely);
	TEXT_SET(finding->text,
		 "The device idled for %s while the host was %sin its own code: before %" PRIu64
		 " of %" PRIu64
		 " kernels, for %s on average. No blocking call accounts for that time.",
		 amount_of(seen, loss->ns).text, likely, loss->count, seen->figures->kernels,
		 units_time(loss->ns / (int64_t)loss->count).text);
}

/* Returns the call that held the host for longest; NULL where calls are not recorded. */
static const struct call_figures *name_the_waits(const struct observation *seen,
						 struct finding *finding)
{
	const struct call_figures *call = longest_call(seen, COMMAND_WAIT, COMMAND_QUERY, NULL);
	const struct call_figures *second = longest_call(seen, COMMAND_WAIT, COMMAND_QUERY, call);
	const struct loss *idle = &seen->run->time.parts[TIME_HOST];
	uint64_t kernels = seen->figures->kernels;

	if (!call && !is_timed(seen))
		TEXT_SET(finding->text,
			 "The host waits for each kernel before it enqueues the next.");
	else if (!call)
		TEXT_SET(finding->text,
			 "%" PRIu64 " of %" PRIu64 " kernels were enqueued only after all earlier "
			 "work had ended, %s later on average%s.",
			 seen->figures->blockers.by_root[BLOCKER_HOST_WAIT], kernels,
			 units_time(idle->ns / (int64_t)MAX(idle->count, 1)).text,
			 seen->segment->has_settings ? ""
						     : ": the host likely waited for it, or else "
						       "was busy with its own work");
	else if (call->made_between_kernels + 1 == kernels && call->count >= kernels)
		TEXT_SET(finding->text, "%s followed each of %" PRIu64 " launches.", call->name,
			 kernels);
	else
		TEXT_SET(finding->text,
			 "%s held the host %" PRIu64 " times in the course of %" PRIu64
			 " launches.",
			 call->name, call->between_kernels, kernels);
	if (second && second->between_kernels >= REPEATS_LEAST)
		TEXT_APPEND(finding->text, " %s did so %" PRIu64 " times.", second->name,
			    second->between_kernels);
	return call;
}

void words_host_wait(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct wait_figures *blockers = &seen->figures->blockers;
	const struct call_figures *call = name_the_waits(seen, finding);
	int64_t idle_ns = seen->run->time.idle[IDLE_HOST_WAIT].ns;
	const char *likely = likely_unless(call || seen->segment->has_settings);
	bool each = 2 * blockers->by_root[BLOCKER_HOST_WAIT] >= seen->figures->kernels ||
		    !is_timed(seen);

	if (call && each && call->made_between_kernels + 1 >= seen->figures->kernels)
		TEXT_SET(finding->cause, "%s follows each launch", call->name);
	else if (call)
		TEXT_SET(finding->cause, "the host waits in %s before it enqueues more",
			 call->name);
	else
		TEXT_SET(finding->cause,
			 each ? "the host %swaits for each before it enqueues the next"
			      : "the device runs dry while the host %swaits",
			 likely);
	if (ruling.variant == HOST_WAIT_BETWEEN_QUEUES && blockers->queue_changes_after_wait)
		TEXT_APPEND(finding->text,
			    " At %" PRIu64 " of %" PRIu64
			    " changes of queue, the next kernel was enqueued only after that.",
			    blockers->queue_changes_after_wait, blockers->queue_changes);
	if (ruling.variant != HOST_WAIT_IDLES && !is_chain(seen))
		TEXT_APPEND(finding->text,
			    " That keeps the kernels from overlapping, on any number of queues.");
	if (is_timed(seen) && share_of_working(seen, idle_ns) >= COST_OF_WHOLE_LEAST)
		TEXT_APPEND(finding->text, " It left the device idle for %s.",
			    amount_of(seen, idle_ns).text);
	if (!call && !seen->segment->has_settings)
		finding->advice = "If the host calls clFinish, clWaitForEvents or a blocking read "
				  "in the loop, take that out: enqueue ahead, call clFlush, and "
				  "wait once at the end. clgantt watch shows whether it does.";
}

void words_late_flush(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const char *likely =
		likely_unless(records(seen, RECORDS_WAITS) || seen->segment->has_settings);

	TEXT_SET(finding->cause, "the device idles while queued commands %swait for a flush",
		 likely);
	TEXT_SET(finding->text,
		 "The device idled for %s while a command was queued but not yet submitted, %sfor "
		 "want of a flush.",
		 amount_of(seen, seen->run->time.between_kernels_ns[TIME_UNFLUSHED]).text, likely);
}

void words_launch_bound(const struct observation *seen, struct ruling ruling,
			struct finding *finding)
{
	const struct figures *figures = seen->figures;

	TEXT_SET(finding->cause, "they are so short that launching sets the pace");
	TEXT_SET(finding->text, "Kernels take %s each and finish at %s",
		 units_time(figures->counts.mean_ns).text,
		 units_rate(figures->launches_per_second).text);
	if (is_timed(seen))
		TEXT_APPEND(finding->text, "; one is running for %s of the span",
			    units_percent(figures->busy).text);
	TEXT_APPEND(finding->text, ".");
}

void words_pageable_memory(const struct observation *seen, struct ruling ruling,
			   struct finding *finding)
{
	const struct transfer_figures *transfers = &seen->figures->transfers;
	const struct transfer_sum *pageable = &transfers->pageable;

	TEXT_SET(finding->cause, "transfers from ordinary host memory are slow");
	TEXT_SET(finding->text,
		 "%" PRIu64 " transfers of %s on average used ordinary host memory, which the "
		 "driver must first copy to pinned memory. They ran at %s",
		 pageable->count,
		 units_bytes((int64_t)fmin(pageable->bytes / (double)pageable->count, 9e18)).text,
		 units_bandwidth(pageable->bytes / pageable->total_ns).text);
	if (transfers->pageable_enqueue_ns > 0)
		TEXT_APPEND(finding->text, ", and their enqueue calls held the host for %s",
			    units_time((int64_t)transfers->pageable_enqueue_ns).text);
	TEXT_APPEND(finding->text, ".");
}

void words_transfer_bound(const struct observation *seen, struct ruling ruling,
			  struct finding *finding)
{
	static const char *const names[] = {"Transfers", "Transfers to the device",
					    "Transfers to the host",
					    "Copies and fills on the device", "Maps and unmaps"};
	const struct figures *figures = seen->figures;
	enum direction direction = busiest_direction(figures);
	const struct transfer_sum *sum = &figures->transfers.by_direction[direction];

	TEXT_SET(finding->cause, "transfers set the pace");
	TEXT_SET(finding->text, "%s ran for %s", names[direction], units_time(sum->busy_ns).text);
	if (direction != DIRECTION_MAP && sum->bytes > 0)
		TEXT_APPEND(finding->text, ", at %s",
			    units_bandwidth(sum->bytes / sum->total_ns).text);
	if (is_timed(seen))
		TEXT_APPEND(finding->text,
			    ", and kernels for only %s. However they are overlapped, these "
			    "transfers set the pace",
			    units_time(kernels_busy_ns(seen)).text);
	TEXT_APPEND(finding->text, ".");
}

void words_copies_not_overlapped(const struct observation *seen, struct ruling ruling,
				 struct finding *finding)
{
	TEXT_SET(finding->cause, "kernels and transfers take turns");
	TEXT_SET(finding->text,
		 "Between kernels, transfers ran with no kernel beside them for %s. Up to %s of "
		 "that could be hidden behind kernels.",
		 amount_of(seen, seen->run->time.between_kernels_ns[TIME_TRANSFERS]).text,
		 units_time((int64_t)(ruling.cost * (double)seen->run->time.working_ns)).text);
}

void words_in_order_queue(const struct observation *seen, struct ruling ruling,
			  struct finding *finding)
{
	const struct independence_figures *figures = &seen->run->hazards.independence;
	const struct independent_pair *apart = &figures->neighbours;

	TEXT_SET(finding->cause, "all %s on one in-order queue",
		 seen->figures->queues == 1 ? "work is" : "kernels are");
	TEXT_SET(finding->text,
		 "All %" PRIu64
		 " kernels are on one in-order queue, where each waits for the one before.",
		 seen->figures->kernels);
	if (is_chain(seen)) {
		TEXT_APPEND(finding->text,
			    " They must: %" PRIu64
			    " of them share written memory with the one before.",
			    figures->dependent_neighbours);
		finding->advice =
			"More queues or an out-of-order queue alone would give wrong results. If "
			"separate pieces of work only take turns in the same buffers, give each "
			"its own buffers first, and then its own queue.";
	} else if (apart->count) {
		TEXT_APPEND(finding->text,
			    " %" PRIu64 " of them share no written memory with the one before, "
			    "such as %.60s after %s%.60s.",
			    apart->count, apart->names[1], another_if_alike(apart),
			    apart->names[0]);
		finding->advice = "Give each set of kernels that share buffers a queue of its own. "
				  "Then watch again: an order that was needed shows as a race.";
	}
}

void words_dependency(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	bool barriers = ruling.variant == DEPENDENCY_BARRIER;

	if (ruling.variant == DEPENDENCY_USER_EVENT) {
		TEXT_SET(finding->cause, "they wait for user events that the host sets later");
		TEXT_SET(
			finding->text,
			"The device idled for %s while its next command %swaited for a user event.",
			amount_of(seen, seen->run->time.between_kernels_ns[TIME_USER_EVENT]).text,
			likely_unless(records(seen, RECORDS_WAIT_LISTS)));
		finding->advice = "Call clSetUserEventStatus as soon as what the event stands for "
				  "is ready, and let only the commands that need it wait for it.";
		return;
	}
	TEXT_SET(finding->cause, barriers ? "barriers make each round wait for its slowest kernel"
					  : "wait lists tie each to the one before");
	TEXT_SET(finding->text, "%" PRIu64 " of %" PRIu64 " kernels wait %s.",
		 is_timed(seen)
			 ? figures->blockers.by_root[barriers ? BLOCKER_BARRIER : BLOCKER_EVENT]
			 : figures->counts.with_wait_list,
		 figures->kernels,
		 barriers ? "behind a barrier for all earlier work"
			  : "for an earlier command's event, through a wait list");
}

static const char *likely_the_driver(const struct observation *seen)
{
	return likely_unless(is_timed(seen) && records(seen, RECORDS_WAIT_LISTS));
}

static void describe_small_ones(const struct observation *seen, const char *where,
				struct finding *finding)
{
	TEXT_SET(finding->text,
		 "Kernels that were %sready to run, each small enough for half of the %u compute "
		 "units, were waiting %s, yet ran one by one (speed-up %s).",
		 likely_the_driver(seen), seen->segment->device.compute_units, where,
		 units_factor(seen->figures->wall_speedup).text);
}

void words_out_of_order_ignored(const struct observation *seen, struct ruling ruling,
				struct finding *finding)
{
	TEXT_SET(finding->cause, "the driver accepted the out-of-order flag and %signored it",
		 likely_the_driver(seen));
	describe_small_ones(seen, "on an out-of-order queue", finding);
}

void words_driver_serialises(const struct observation *seen, struct ruling ruling,
			     struct finding *finding)
{
	TEXT_SET(finding->cause, "the driver %sserialises even separate queues",
		 likely_the_driver(seen));
	describe_small_ones(seen, units_label("on %u queues", seen->figures->queues).text, finding);
	if (2 * seen->figures->counts.slow_enqueues < seen->figures->kernels)
		return;
	TEXT_APPEND(finding->text,
		    " The driver held %" PRIu64 " of them inside the call that enqueued them.",
		    seen->figures->counts.slow_enqueues);
	finding->advice = "A launch may wait for an idle device when it is the first to use a "
			  "buffer, as NVIDIA's does for one made with CL_MEM_COPY_HOST_PTR. Fill "
			  "each buffer with clEnqueueWriteBuffer before the kernels begin.";
}

void words_saturated(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	unsigned units = seen->segment->device.compute_units;
	bool measured = ruling.variant == SATURATED_MEASURED;

	if (units == 1)
		TEXT_SET(finding->cause, "the device has only one compute unit");
	else
		TEXT_SET(finding->cause, "one kernel %sfills all %u compute units%s",
			 measured ? "already " : "likely ", units, measured ? "" : " already");
	TEXT_SET(finding->text, "Work-groups per kernel: %s%" PRIu32 "%s; compute units: %u. ",
		 figures->counts.most_groups_estimated                         ? "at least "
		 : figures->counts.fewest_groups < figures->counts.most_groups ? "up to "
									       : "",
		 figures->counts.most_groups,
		 figures->counts.most_groups_estimated
			 ? " (an estimate: the driver chose their size)"
			 : "",
		 units);
	if (measured)
		TEXT_APPEND(finding->text,
			    "One kernel fills the device, and running others beside it brings no "
			    "gain (speed-up %s).",
			    units_factor(is_timed(seen) ? figures->speedup.value
							: figures->wall_speedup)
				    .text);
	else
		TEXT_APPEND(finding->text, "With so many, one kernel fills the device, and overlap "
					   "likely brings no gain.");
}

void words_queue_limit(const struct observation *seen, struct ruling ruling,
		       struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct device_facts *device = &seen->segment->device;
	int peak = figures->concurrency.peak;

	TEXT_SET(finding->cause, "the driver runs no more than %d of the %u queues at once", peak,
		 figures->queues);
	TEXT_SET(finding->text,
		 "Concurrency stops at %d, although %u queues had work waiting and the device has "
		 "%u compute units. The likely cause is the number of hardware queues%s.",
		 peak, figures->queues, device->compute_units,
		 strstr(device->name, "NVIDIA") ? ", which CUDA_DEVICE_MAX_CONNECTIONS sets" : "");
}

void words_idle_gaps(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct idle_figures *idle = &figures->idle;
	const struct run_time *time = &seen->run->time;

	TEXT_SET(finding->cause, "the device is idle for %s of the time",
		 units_percent(ruling.cost).text);
	if (ruling.variant == IDLE_AFTER_READY && records(seen, RECORDS_WAIT_LISTS)) {
		TEXT_SET(finding->text,
			 "The device idled for %s although work was ready to run. The longest such "
			 "wait was %s.",
			 amount_of(seen, time->between_kernels_ns[TIME_LAUNCH]).text,
			 units_time(time->parts[TIME_LAUNCH].longest_ns).text);
		finding->advice = "The delay lies in the driver, or another program is using the "
				  "device. Do more in each launch, and compare with the latency "
				  "that clgantt check measures.";
		return;
	}
	TEXT_SET(finding->text,
		 "The device is idle for %s of the working time; the longest gap is %s, %s after "
		 "the first command began.",
		 units_percent(ruling.cost).text, units_time(idle->longest_ns).text,
		 units_time(idle->longest_at_ns).text);
	if (figures->queues < 2)
		finding->advice = "Look at what the host does in the gaps.";
	else if (idle->long_ones == idle->long_ones_at_queue_change)
		TEXT_APPEND(finding->text,
			    " The %" PRIu64 " long ones all fall at a change of queue.",
			    idle->long_ones);
	else
		TEXT_APPEND(finding->text,
			    " Of the %" PRIu64 " long ones, %" PRIu64 " fall at a change of queue.",
			    idle->long_ones, idle->long_ones_at_queue_change);
	if (!figures->stamps.with_queued || !figures->stamps.with_submit)
		TEXT_APPEND(finding->text, " The %s times of the commands would tell why.",
			    figures->stamps.with_queued ? "SUBMIT" : "QUEUED and SUBMIT");
}

void words_other_load(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	TEXT_SET(finding->cause, "other programs are taking %.1f of this CPU's cores",
		 seen->health->other_load);
	TEXT_SET(finding->text,
		 "Other programs took %.1f cores from this CPU device and left none spare, so the "
		 "speed-up says little about the driver.",
		 seen->health->other_load);
}

void words_out_of_order_unsupported(const struct observation *seen, struct ruling ruling,
				    struct finding *finding)
{
	TEXT_SET(finding->cause, "the driver refuses out-of-order queues");
	TEXT_SET(finding->text, "The driver refuses CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE.");
}

void words_early_start_stamps(const struct observation *seen, struct ruling ruling,
			      struct finding *finding)
{
	const struct figures *figures = seen->figures;

	TEXT_SET(finding->cause, "the driver stamps START before a kernel begins");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " kernels began well after their START, by up to %s. The driver's times show %s "
		 "at once; the device's own clock shows %s.",
		 figures->stamps.early_starts, figures->kernels,
		 units_time(figures->stamps.longest_lead_ns).text,
		 units_real(figures->driver_concurrency.mean).text,
		 units_real(figures->concurrency.mean).text);
}
