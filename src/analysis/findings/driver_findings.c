/* Findings that kernels were free to overlap, and the driver or the device did not let them. */
#include "clgantt/analysis/findings/rules.h"

/* Profiling is blamed if the speed-up without it is this many times that with it. */
#define PROFILING_COST_FACTOR 1.25
/* A driver runs kernels inside the enqueue call if it did so for this share of them. */
#define HABIT_SHARE 0.75
/* Concurrency has a limit if it stays at its peak for this share of the busy time. */
#define PLATEAU_SHARE 0.5

/* The wall speed-up with profiling on or off, from this segment or its twin. */
static double wall_speedup_with(const struct observation *seen, bool profiling)
{
	return is_set_to(seen, OPTION_PROFILING, profiling) ? seen->figures->wall_speedup
							    : seen->twin_wall_speedup;
}

static bool gains_only_without_profiling(const struct observation *seen)
{
	double on = wall_speedup_with(seen, true);
	double off = wall_speedup_with(seen, false);
	bool is_profiled = is_set_to(seen, OPTION_PROFILING, true);
	/* Kernels that are seen to run one by one can still gain a little from shorter gaps. */
	bool serial = on < GAIN_LEAST || (is_profiled && seen->verdict == VERDICT_SERIAL);
	bool witnessed_overlap = is_profiled && seen->figures->evidence == EVIDENCE_DEVICE &&
				 seen->figures->concurrency.mean >= OVERLAP_LEAST;

	return serial && !witnessed_overlap && off >= GAIN_LEAST &&
	       off >= PROFILING_COST_FACTOR * on;
}

/* Short kernels gain from having no profiling even if none overlap. */
static bool find_profiling_serialises(const struct observation *seen, struct finding *finding)
{
	finding->cost = 1 - shortness(seen);
	if (!gains_only_without_profiling(seen) || finding->cost < COST_LEAST)
		return false;
	TEXT_SET(finding->cause, "with profiling on, this driver serialises kernels");
	TEXT_SET(finding->text,
		 "By the wall clock the speed-up is %s with profiling off and %s with it on.",
		 units_factor(wall_speedup_with(seen, false)).text,
		 units_factor(wall_speedup_with(seen, true)).text);
	return true;
}

/* Kernels that were free to overlap, as far as can be told without their times. */
static bool were_free_untimed(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return !is_timed(seen) && figures->kernels > 1 &&
	       (figures->queues > 1 || figures->counts.on_out_of_order) &&
	       !is_one_untimed_chain(seen) && !waits_for_each_kernel(seen);
}

/* Small kernels were ready, there was room, and still they ran one by one. */
static bool driver_holds_back(const struct observation *seen, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	bool cpu = seen->segment->device.cpu;
	bool waited = figures->blockers.by_blocker[BLOCKER_DRIVER] ||
		      (double)figures->counts.held_host >= HABIT_SHARE * (double)figures->kernels;

	if (seen->verdict != VERDICT_SERIAL || !is_most(figures->counts.small, figures->kernels) ||
	    gains_only_without_profiling(seen) || (cpu && figures->span_ns < WAKING_NS))
		return false;
	/* Short kernels may each end before the driver can launch the next. */
	finding->cost = (1 - shortness(seen)) *
			(is_timed(seen) ? cost_of_blocker(seen, BLOCKER_DRIVER) : 1);
	/* Without times, a CPU that is busy elsewhere looks the same. */
	if (!is_timed(seen))
		return were_free_untimed(seen) && seen->health->other_load <= 0 &&
		       finding->cost >= COST_LEAST;
	/* If a CPU driver ever ran two together, the others only waited for a free core. */
	return waited && !(cpu && figures->concurrency.peak > 1) && matters(seen, finding->cost);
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

static bool find_out_of_order_ignored(const struct observation *seen, struct finding *finding)
{
	if (seen->figures->counts.on_out_of_order != seen->figures->kernels ||
	    !driver_holds_back(seen, finding))
		return false;
	TEXT_SET(finding->cause, "the driver accepted the out-of-order flag and %signored it",
		 likely_the_driver(seen));
	describe_small_ones(seen, "on an out-of-order queue", finding);
	return true;
}

static void teach_no_out_of_order(const struct figures *figures, struct device_model *model)
{
	model->facts[FACT_OUT_OF_ORDER] = (struct fact){0, FROM_TRACE};
}

static bool find_driver_serialises(const struct observation *seen, struct finding *finding)
{
	bool several = is_timed(seen) ? seen->figures->blockers.queue_changes > 0
				      : seen->figures->queues > 1;

	if (!several || !driver_holds_back(seen, finding))
		return false;
	TEXT_SET(finding->cause, "the driver %sserialises even separate queues",
		 likely_the_driver(seen));
	describe_small_ones(seen, units_label("on %u queues", seen->figures->queues).text, finding);
	if (2 * seen->figures->counts.slow_enqueues < seen->figures->kernels)
		return true;
	TEXT_APPEND(finding->text,
		    " The driver held %" PRIu64 " of them inside the call that enqueued them.",
		    seen->figures->counts.slow_enqueues);
	TEXT_SET(finding->cause, "the driver holds kernels inside the calls that enqueue them");
	finding->action = "leave printf out, and fill buffers with clEnqueueWriteBuffer";
	finding->advice =
		"NVIDIA's driver holds the launch of a kernel that prints, or that is the first to "
		"use a buffer made with CL_MEM_COPY_HOST_PTR. Leave printf out, and fill each "
		"buffer with clEnqueueWriteBuffer before the kernels begin.";
	return true;
}

static void teach_one_at_once(const struct figures *figures, struct device_model *model)
{
	model->facts[FACT_AT_ONCE] = (struct fact){1, FROM_TRACE};
}

static bool is_saturated(const struct observation *seen, bool measured)
{
	const struct figures *figures = seen->figures;

	if (figures->kernels < 2 || shortness(seen) >= 1 || seen->verdict == VERDICT_UNKNOWN ||
	    seen->verdict == VERDICT_CONCURRENT)
		return false;
	if (seen->verdict == VERDICT_UNVERIFIED)
		return is_most(figures->counts.overfull, figures->kernels);
	if (measured)
		return is_most(figures->counts.large, figures->kernels) ||
		       kernels_fill_device(seen);
	return kernels_fill_device(seen) && matters(seen, cost_of_no_overlap(seen));
}

static bool find_saturated(const struct observation *seen, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	unsigned units = seen->segment->device.compute_units;
	bool measured = seen->verdict != VERDICT_UNVERIFIED &&
			(seen->verdict == VERDICT_NO_GAIN || were_free_untimed(seen) ||
			 matters(seen, cost_of_blocker(seen, BLOCKER_DEVICE)));

	if (!is_saturated(seen, measured))
		return false;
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
			    "One kernel fills the device, and running others beside it brings %s "
			    "(speed-up %s).",
			    seen->loses ? "a loss" : "no gain",
			    units_factor(is_timed(seen) ? figures->speedup.value
							: figures->wall_speedup)
				    .text);
	else
		TEXT_APPEND(finding->text, "With so many, one kernel fills the device, and overlap "
					   "likely brings no gain.");
	if (seen->loses)
		finding->advice = "Run these kernels one after another, on one in-order queue. "
				  "Together they likely push each other's data out of the cache.";
	if (!measured && !seen->segment->has_settings)
		finding->advice = "More queues seldom gain much for such kernels, but only a run "
				  "can tell: clgantt try -- PROGRAM.";
	return true;
}

static bool find_queue_limit(const struct observation *seen, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct device_facts *device = &seen->segment->device;
	int peak = figures->concurrency.peak;
	bool has_room = (unsigned)peak < figures->queues && figures->counts.most_groups &&
			(uint64_t)(peak + 1) * figures->counts.most_groups <= device->compute_units;

	if (seen->verdict <= VERDICT_SERIAL || peak < 2 || !has_room || figures->plateau != peak ||
	    figures->plateau_share < PLATEAU_SHARE || figures->transfers.busy >= COST_LEAST ||
	    !finding_claim(seen, finding, cost_of_blocker(seen, BLOCKER_DRIVER)))
		return false;
	TEXT_SET(finding->cause, "the driver runs no more than %d of the %u queues at once", peak,
		 figures->queues);
	TEXT_SET(finding->text,
		 "Concurrency stops at %d, although %u queues had work waiting and the device has "
		 "%u compute units. The likely cause is the number of hardware queues%s.",
		 peak, figures->queues, device->compute_units,
		 strstr(device->name, "NVIDIA") ? ", which CUDA_DEVICE_MAX_CONNECTIONS sets" : "");
	return true;
}

static void teach_peak_at_once(const struct figures *figures, struct device_model *model)
{
	model->facts[FACT_AT_ONCE] = (struct fact){figures->concurrency.peak, FROM_TRACE};
}

/* For a watched program, other load matters only if it may be why no gain was measured. */
static bool find_other_load(const struct observation *seen, struct finding *finding)
{
	TEXT_SET(finding->cause, "other programs are taking %.1f of this CPU's cores",
		 seen->health->other_load);
	TEXT_SET(finding->text,
		 "Other programs took %.1f cores from this CPU device and left none spare, so the "
		 "speed-up says little about the driver.",
		 seen->health->other_load);
	return seen->health->other_load > 0 &&
	       (seen->segment->has_settings || seen->verdict == VERDICT_NO_GAIN);
}

static bool find_out_of_order_unsupported(const struct observation *seen, struct finding *finding)
{
	TEXT_SET(finding->cause, "the driver refuses out-of-order queues");
	TEXT_SET(finding->text, "The driver refuses CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE.");
	return seen->segment->device.refuses_out_of_order && seen->verdict != VERDICT_CONCURRENT;
}

const struct finding_kind driver_findings[] = {
	{"profiling-serialises", WEIGHT_CAUSE, find_profiling_serialises,
	 .remedy = REMEDY_PROFILING, .roles = {SITES_OF_QUEUES},
	 .sign = "The wall clock shows a gain with profiling off, and none with it on.",
	 .action = "leave profiling off in production",
	 .advice = "Leave CL_QUEUE_PROFILING_ENABLE off in production, and judge overlap by the "
		   "host's clock.",
	 .example = "in the monitor, the key p"},
	{"out-of-order-ignored", WEIGHT_CAUSE, find_out_of_order_ignored, .flags = MAY_BE_PROFILING,
	 .cure = CHANGE_QUEUES, .teach = teach_no_out_of_order, .remedy = REMEDY_MULTI_QUEUE,
	 .roles = {SITES_OF_QUEUES},
	 .sign = "The out-of-order flag is accepted, yet small kernels that are ready run one by "
		 "one.",
	 .action = "use an in-order queue for each independent stream of work",
	 .advice = "The flag permits overlap and does not promise it. Use one in-order queue for "
		   "each independent stream of work.",
	 .example = "clgantt -m out-of-order"},
	{"driver-serialises", WEIGHT_CAUSE, find_driver_serialises, .flags = MAY_BE_PROFILING,
	 .teach = teach_one_at_once, .remedy = REMEDY_PROFILING, .roles = {SITES_OF_KERNELS},
	 .sign = "Small kernels that are ready on separate queues run one by one.",
	 .action = "merge independent kernels into one launch",
	 .advice = "Check that the kernels share no writable buffer. If they do not, merge them "
		   "into one launch with more work-groups.",
	 .example = "clgantt -x alu"},
	{"saturated", WEIGHT_CAUSE, find_saturated, .flags = NEEDS_NO_CURE,
	 .remedy = REMEDY_FEWER_GROUPS, .roles = {SITES_OF_KERNELS},
	 .sign = "A kernel has a work-group for each compute unit, and others beside it bring no "
		 "gain; or, as \"likely\", it fills the device and no gain is proven. It costs "
		 "nothing, and says why there is no overlap to be had.",
	 .advice = "More queues would not run these kernels sooner. They help only smaller "
		   "kernels, kernels bound by different resources, or transfers.",
	 .example = "in the monitor, the key +"},
	{"queue-limit", WEIGHT_CAUSE, find_queue_limit, .cure = CHANGE_QUEUE_LIMIT,
	 .teach = teach_peak_at_once, .remedy = REMEDY_FEWER_QUEUES, .roles = {SITES_OF_QUEUES},
	 .sign = "Concurrency stops at a fixed number below those of the queues and the compute "
		 "units.",
	 .action = "use fewer queues, or raise the driver's limit",
	 .advice = "Use fewer queues, or raise the limit in the environment: "
		   "CUDA_DEVICE_MAX_CONNECTIONS=32 on NVIDIA, GPU_MAX_HW_QUEUES on AMD.",
	 .example = "clgantt -x alu -q 32"},
	{"other-load", WEIGHT_CAUSE, find_other_load, .remedy = REMEDY_MORE_GROUPS,
	 .sign = "Other programs took cores from a CPU device. This can be told only of a run that "
		 "lasts at least 250 ms.",
	 .advice = "Measure again on an idle machine, or on cores of its own."},
	{"out-of-order-unsupported", WEIGHT_NOTE, find_out_of_order_unsupported,
	 .remedy = REMEDY_MULTI_QUEUE, .sign = "The driver refuses the out-of-order flag.",
	 .advice = "Check CL_DEVICE_QUEUE_PROPERTIES before asking for the flag, and fall back on "
		   "several in-order queues.",
	 .example = "clgantt -m out-of-order"},
	{0}};
