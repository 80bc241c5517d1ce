/* Each finding: when it is raised, its words, and its advice. */
#include "clgantt/analysis/symptoms.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <inttypes.h>
#include <string.h>

static bool gainless(enum verdict verdict)
{
	return verdict == VERDICT_SERIAL || verdict == VERDICT_NO_GAIN;
}

static const char *likely(const struct figures *figures)
{
	return timed(figures) ? "" : "likely ";
}

static bool wrong_results(const struct observation *seen, enum verdict verdict,
			  struct finding *finding)
{
	const struct health *health = seen->health;

	TEXT_SET(finding->cause, "the device gives WRONG RESULTS");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " sampled results differ from the host's. The first: %s.",
		 health->mismatches, health->checked, health->mismatch);
	return health->mismatches > 0;
}

static bool bad_timestamps(const struct observation *seen, enum verdict verdict,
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
	uint64_t disordered = figures->signs.out_of_sequence;

	if (!figures->invalid) {
		TEXT_SET(finding->cause, "the driver's timestamps are out of order");
		TEXT_SET(finding->text,
			 "QUEUED, SUBMIT and START are out of order in %" PRIu64 " of %" PRIu64
			 " commands, whose latencies are left out.",
			 disordered, figures->commands);
		return disordered > 0 && 100 * disordered >= figures->commands;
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
	return true;
}

static bool batched_timestamps(const struct observation *seen, enum verdict verdict,
			       struct finding *finding)
{
	const struct batch *batch = &seen->figures->batch;

	TEXT_SET(finding->cause, "the driver gives %d commands one END", batch->size);
	TEXT_SET(finding->text,
		 "Commands on one queue share an END in batches of %d, so the driver's times "
		 "cannot tell how long each took or whether they overlapped.",
		 batch->size);
	return batch->method == BATCH_SHARED_END;
}

static bool profiling_serialises(const struct observation *seen, enum verdict verdict,
				 struct finding *finding)
{
	TEXT_SET(finding->cause, "with profiling on, this driver serialises them");
	TEXT_SET(finding->text,
		 "By the wall clock the speed-up is %s with profiling off and %s with it on.",
		 units_factor(symptom_wall_speedup(seen, false)).text,
		 units_factor(symptom_wall_speedup(seen, true)).text);
	return symptom_profiling_costs_the_gain(seen);
}

static bool host_wait(const struct observation *seen, enum verdict verdict, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct signs *signs = &figures->signs;

	if (!symptom_host_waits(seen))
		return false;
	if (symptom_feeds_queues_in_turn(figures) && !symptom_waits_after_each(figures)) {
		TEXT_SET(finding->cause,
			 "the host lets each queue finish before it feeds the next");
		TEXT_SET(finding->text,
			 "At %" PRIu64 " of %" PRIu64
			 " changes of queue, the next kernel was enqueued only after all earlier "
			 "work had ended.",
			 signs->dry_turns, signs->turns);
		if (most(signs->after_call, signs->after_idle))
			TEXT_APPEND(finding->text, " The host waited in %s.", signs->call_text);
		return true;
	}

	struct label idle = units_percent(ratio(signs->host_wait_ns, figures->span_ns));

	if (most(signs->after_call, signs->after_idle)) {
		/* The call after the last launch kept no other waiting. */
		bool each = signs->after_call + 1 == figures->kernels &&
			    figures->waits >= figures->kernels;

		TEXT_SET(finding->cause, "%s follows %s", signs->call_text,
			 symptom_waits_after_each(figures) ? "each launch"
							   : "them, and the device runs dry");
		TEXT_SET(finding->text,
			 "%s followed %s of %" PRIu64
			 " launches, and left the device idle for %s of the span.",
			 signs->call_text,
			 each ? "each" : units_label("%" PRIu64, signs->after_call).text,
			 figures->kernels, idle.text);
		return true;
	}
	TEXT_SET(finding->cause, symptom_waits_after_each(figures)
					 ? "the host waits for each before it enqueues the next"
					 : "the device runs dry while the host waits");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " kernels were enqueued only after all earlier work had ended, %s later on "
		 "average. The device had nothing to do for %s of the span.",
		 signs->after_idle, figures->kernels,
		 units_time(signs->host_wait_ns / (int64_t)signs->after_idle).text, idle.text);
	return true;
}

static bool late_flush(const struct observation *seen, enum verdict verdict,
		       struct finding *finding)
{
	const struct figures *figures = seen->figures;

	TEXT_SET(finding->cause, "the device idles while queued commands wait for a flush");
	TEXT_SET(finding->text,
		 "For %s of the span the device was idle while its next command was queued but not "
		 "yet submitted.",
		 units_percent(ratio(figures->signs.unsubmitted_ns, figures->span_ns)).text);
	return symptom_flushes_late(figures);
}

static bool launch_bound(const struct observation *seen, enum verdict verdict,
			 struct finding *finding)
{
	const struct figures *figures = seen->figures;

	TEXT_SET(finding->cause, "they are so short that launching sets the pace");
	TEXT_SET(finding->text, "Kernels take %s each and finish at %s",
		 units_time(figures->signs.mean_ns).text,
		 units_rate(figures->launches_per_second).text);
	if (timed(figures))
		TEXT_APPEND(finding->text, "; one is running for %s of the span",
			    units_percent(figures->busy).text);
	TEXT_APPEND(finding->text, ".");
	return tiny(figures) && figures->kernels >= 8 && !symptom_host_waits(seen) &&
	       (figures->busy < 0.8 || figures->signs.mean_ns < 10 * US || !timed(figures));
}

static bool in_order_queue(const struct observation *seen, enum verdict verdict,
			   struct finding *finding)
{
	TEXT_SET(finding->cause, "all %s on one in-order queue",
		 seen->figures->queues == 1 ? "work is" : "kernels are");
	TEXT_SET(finding->text,
		 "All %" PRIu64
		 " kernels are on one in-order queue, where each waits for the one before.",
		 seen->figures->kernels);
	return symptom_one_in_order_queue(seen->figures) && verdict != VERDICT_CONCURRENT;
}

static bool dependency(const struct observation *seen, enum verdict verdict,
		       struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct signs *signs = &figures->signs;
	bool barriers = most(signs->after_barrier, figures->kernels);
	bool chained = timed(figures) ? most(signs->forced, figures->kernels)
				      : most(signs->dependent, figures->kernels) &&
						set_to(seen, OPTION_QUEUES, 1);

	if (symptom_is_gated(figures)) {
		TEXT_SET(finding->cause, "they wait for user events that the host sets later");
		TEXT_SET(finding->text,
			 "For %s of the span the device was idle while its next command had a user "
			 "event in its wait list.",
			 units_percent(ratio(signs->gated_ns, figures->span_ns)).text);
		return true;
	}
	TEXT_SET(finding->cause, barriers ? "barriers make each round wait for its slowest kernel"
					  : "wait lists tie each to the one before");
	TEXT_SET(finding->text, "%" PRIu64 " of %" PRIu64 " kernels wait %s.",
		 barriers ? signs->after_barrier : MAX(signs->dependent, signs->forced),
		 figures->kernels,
		 barriers ? "behind a barrier for all earlier work"
			  : "for an earlier command's event, through a wait list");
	return !symptom_one_in_order_queue(figures) &&
	       (barriers || (chained && verdict == VERDICT_SERIAL));
}

static void describe_small_ones(const struct observation *seen, const char *where,
				struct finding *finding)
{
	TEXT_SET(finding->text,
		 "Independent kernels, each small enough for half of the %u compute units, were "
		 "waiting %s, yet %sran one by one (speed-up %s).",
		 seen->segment->device.compute_units, where, likely(seen->figures),
		 units_factor(seen->figures->wall_speedup).text);
}

static bool out_of_order_ignored(const struct observation *seen, enum verdict verdict,
				 struct finding *finding)
{
	const struct figures *figures = seen->figures;

	TEXT_SET(finding->cause, "the driver accepted the out-of-order flag and %signored it",
		 likely(figures));
	describe_small_ones(seen, "on an out-of-order queue", finding);
	return figures->signs.on_out_of_order == figures->kernels &&
	       symptom_runs_small_ones_serially(seen, verdict);
}

static bool driver_serialises(const struct observation *seen, enum verdict verdict,
			      struct finding *finding)
{
	const struct figures *figures = seen->figures;

	TEXT_SET(finding->cause, "the driver %sserialises even separate queues", likely(figures));
	describe_small_ones(seen, units_label("on %u queues", figures->queues).text, finding);
	return figures->queues > 1 && symptom_runs_small_ones_serially(seen, verdict);
}

static bool saturated(const struct observation *seen, enum verdict verdict, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	unsigned units = seen->segment->device.compute_units;

	if (verdict == VERDICT_UNVERIFIED && most(figures->signs.overfull, figures->kernels) &&
	    !tiny(figures)) {
		TEXT_SET(finding->cause, "one kernel likely fills all %u compute units already",
			 units);
		TEXT_SET(finding->text,
			 "Work-groups per kernel: %" PRIu32
			 "; compute units: %u. With so many, one kernel fills the device, and the "
			 "overlap likely brings no gain.",
			 figures->signs.most_groups, units);
		return true;
	}
	if (units == 1)
		TEXT_SET(finding->cause, "the device has only one compute unit");
	else
		TEXT_SET(finding->cause, "one kernel already fills all %u compute units", units);
	TEXT_SET(
		finding->text,
		"Work-groups per kernel: %" PRIu32
		"; compute units: %u. One kernel fills the device, and company brings no gain "
		"(speed-up %s).",
		figures->signs.most_groups, units,
		units_factor(timed(figures) ? figures->speedup.value : figures->wall_speedup).text);
	return gainless(verdict) && most(figures->signs.large, figures->kernels) &&
	       (verdict == VERDICT_NO_GAIN || symptom_had_company(seen));
}

static bool queue_limit(const struct observation *seen, enum verdict verdict,
			struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct signs *signs = &figures->signs;
	const struct device_facts *device = &seen->segment->device;
	int peak = figures->concurrency.peak;
	/* Such as by launching that many and then waiting for them. */
	bool host_sets_it = symptom_host_waits(seen) ||
			    most(signs->after_idle * (uint64_t)peak, figures->kernels);

	TEXT_SET(finding->cause, "the driver runs no more than %d of the %u queues at once", peak,
		 figures->queues);
	TEXT_SET(finding->text,
		 "Concurrency stops at %d, although %u queues had work waiting and the device has "
		 "%u compute units. The likely cause is the number of hardware queues%s.",
		 peak, figures->queues, device->compute_units,
		 strstr(device->name, "NVIDIA") ? ", which CUDA_DEVICE_MAX_CONNECTIONS sets" : "");
	return verdict > VERDICT_SERIAL && peak >= 2 && (unsigned)peak < figures->queues &&
	       signs->most_groups &&
	       (uint64_t)(peak + 1) * signs->most_groups <= device->compute_units &&
	       signs->plateau == peak && signs->plateau_share >= 0.5 && symptom_had_company(seen) &&
	       !symptom_transfers_matter(figures) && !host_sets_it;
}

static bool idle_gaps(const struct observation *seen, enum verdict verdict, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct signs *signs = &figures->signs;
	double idle = MIN(ratio(signs->idle_ns, figures->span_ns), 1 - figures->busy);

	if (!(idle >= 0.25) || tiny(figures) || signs->untimed_transfers ||
	    symptom_host_waits(seen) || symptom_flushes_late(figures) ||
	    symptom_is_gated(figures) || seen->health->dropped || figures->invalid)
		return false;
	TEXT_SET(finding->cause, "the device is idle for %s of the time", units_percent(idle).text);
	TEXT_SET(finding->text,
		 "The device is idle for %s of the span; the longest gap is %s, %s in. ",
		 units_percent(idle).text, units_time(signs->longest_idle_ns).text,
		 units_time(signs->longest_idle_at_ns).text);
	if (signs->long_idles == signs->long_idles_at_queue_change)
		TEXT_APPEND(finding->text,
			    "The %" PRIu64 " long ones all fall at a change of queue.",
			    signs->long_idles);
	else
		TEXT_APPEND(finding->text,
			    "Of the %" PRIu64 " long ones, %" PRIu64 " fall at a change of queue.",
			    signs->long_idles, signs->long_idles_at_queue_change);
	if (!signs->with_queued || !signs->with_submit)
		TEXT_APPEND(finding->text, " The columns queued_ns and submit_ns would tell why.");
	return true;
}

static bool other_load(const struct observation *seen, enum verdict verdict,
		       struct finding *finding)
{
	TEXT_SET(finding->cause, "other programs are taking %.1f of this CPU's cores",
		 seen->health->other_load);
	TEXT_SET(finding->text,
		 "Other programs took %.1f cores from this CPU device and left none spare, so the "
		 "speed-up says little about the driver.",
		 seen->health->other_load);
	return seen->health->other_load > 0;
}

static bool out_of_order_unsupported(const struct observation *seen, enum verdict verdict,
				     struct finding *finding)
{
	TEXT_SET(finding->cause, "the driver refuses out-of-order queues");
	TEXT_SET(finding->text, "The driver refuses CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE.");
	return seen->segment->device.refuses_out_of_order && verdict != VERDICT_CONCURRENT;
}

static bool early_start_stamps(const struct observation *seen, enum verdict verdict,
			       struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct signs *signs = &figures->signs;

	TEXT_SET(finding->cause, "the driver stamps START before a kernel begins");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " kernels began well after their START, by up to %s. The driver's times show %s "
		 "at once; the device's own clock shows %s.",
		 signs->early_starts, figures->kernels, units_time(signs->longest_lead_ns).text,
		 units_real(figures->driver_concurrency.mean).text,
		 units_real(figures->concurrency.mean).text);
	return signs->early_starts > 0 && 4 * signs->early_starts >= figures->kernels;
}

const struct finding_kind finding_kinds[FINDING_COUNT] = {
	[FINDING_WRONG_RESULTS] = {"wrong-results", WEIGHT_ALARM, REMEDY_NONE, wrong_results,
				   "Do not trust this device: undo any overclocking, check its "
				   "cooling and memory, and try another driver version."},
	[FINDING_BAD_TIMESTAMPS] = {"bad-timestamps", WEIGHT_ALARM, REMEDY_DEVICE, bad_timestamps,
				    "Do not rely on clGetEventProfilingInfo here. Time many "
				    "launches by the host's clock, up to a clFinish."},
	[FINDING_BATCHED_TIMESTAMPS] = {"batched-timestamps", WEIGHT_ALARM, REMEDY_PROFILING,
					batched_timestamps,
					"Call clFlush after each command whose own time you need, "
					"or compare whole runs by the host's clock."},
	[FINDING_PROFILING_SERIALISES] = {"profiling-serialises", WEIGHT_CAUSE, REMEDY_PROFILING,
					  profiling_serialises,
					  "Leave CL_QUEUE_PROFILING_ENABLE off in production, and "
					  "judge overlap by the host's clock."},
	[FINDING_HOST_WAIT] = {"host-wait", WEIGHT_CAUSE, REMEDY_SYNC, host_wait,
			       "Take clFinish, clWaitForEvents and blocking reads out of the loop: "
			       "enqueue ahead, call clFlush, and wait once at the end."},
	[FINDING_LATE_FLUSH] = {"late-flush", WEIGHT_CAUSE, REMEDY_FLUSH, late_flush,
				"Call clFlush on every queue as soon as it has work, and before "
				"the host turns to something else."},
	[FINDING_LAUNCH_BOUND] = {"launch-bound", WEIGHT_CAUSE, REMEDY_MIX, launch_bound,
				  "Do more per launch: merge kernels, or give each a larger range. "
				  "Ask for events only where you need them."},
	[FINDING_IN_ORDER_QUEUE] =
		{"in-order-queue", WEIGHT_CAUSE, REMEDY_OUT_OF_ORDER, in_order_queue,
		 "Give independent work a queue each, or create the queue with "
		 "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and state dependencies as wait lists."},
	[FINDING_DEPENDENCY] = {"dependency", WEIGHT_CAUSE, REMEDY_SYNC, dependency,
				"Let each command wait only for the events whose results it reads, "
				"and drop the barriers that this makes needless."},
	[FINDING_OUT_OF_ORDER_IGNORED] =
		{"out-of-order-ignored", WEIGHT_CAUSE, REMEDY_MULTI_QUEUE, out_of_order_ignored,
		 "The flag permits overlap and does not promise it. Use one in-order queue for "
		 "each independent stream of work."},
	[FINDING_DRIVER_SERIALISES] = {"driver-serialises", WEIGHT_CAUSE, REMEDY_PROFILING,
				       driver_serialises,
				       "Check that the kernels share no writable buffer. If they "
				       "do not, merge them into one launch with more work-groups."},
	[FINDING_SATURATED] = {"saturated", WEIGHT_CAUSE, REMEDY_FEWER_GROUPS, saturated,
			       "Nothing is lost: the device is full. More queues help only smaller "
			       "kernels, kernels bound by different resources, or transfers."},
	[FINDING_QUEUE_LIMIT] =
		{"queue-limit", WEIGHT_CAUSE, REMEDY_FEWER_QUEUES, queue_limit,
		 "Use fewer queues, or raise the limit in the environment: "
		 "CUDA_DEVICE_MAX_CONNECTIONS=32 on NVIDIA, GPU_MAX_HW_QUEUES on AMD."},
	[FINDING_IDLE_GAPS] = {"idle-gaps", WEIGHT_CAUSE, REMEDY_NONE, idle_gaps,
			       "Look at what the host does in the gaps. Enqueue on all queues and "
			       "flush each before waiting for any."},
	[FINDING_OTHER_LOAD] = {"other-load", WEIGHT_CAUSE, REMEDY_MORE_GROUPS, other_load,
				"Measure again on an idle machine, or on cores of its own."},
	[FINDING_OUT_OF_ORDER_UNSUPPORTED] =
		{"out-of-order-unsupported", WEIGHT_NOTE, REMEDY_MULTI_QUEUE,
		 out_of_order_unsupported,
		 "Check CL_DEVICE_QUEUE_PROPERTIES before asking for the flag, and fall back on "
		 "several in-order queues."},
	[FINDING_EARLY_START_STAMPS] =
		{"early-start-stamps", WEIGHT_NOTE, REMEDY_NONE, early_start_stamps,
		 "Do not take overlapping START to END spans as proof of concurrency. Compare the "
		 "wall time of the same work on one queue."},
};
