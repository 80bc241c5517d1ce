/* Findings that the device idles between kernels, because of the host or the cost of launching. */
#include "clgantt/analysis/findings/rules.h"

/* Builds of differing code count as rebuilds from so many in all, and for each kernel name. */
enum { VARIANT_BUILDS_LEAST = 16, VARIANT_BUILDS_PER_NAME = 4 };
/* Up to this length a kernel's own START to END is the cost of launching; from twice it, not. */
#define EMPTY_KERNEL_NS (10 * US)
/* The host's code between two calls is a cause by itself if it takes this long each time. */
#define LONG_CODE_NS (10 * MS)
/* Fewer short kernels than this are not worth merging. */
enum { SHORT_KERNELS_LEAST = 8 };
/* Idle time with no known cause has no cure to offer, so this share of it does not count. */
#define UNEXPLAINED_IDLE_ALLOWED 0.15

/* Whether the loop goes on building after its warm-up, in half of its iterations or more. */
static bool builds_in_loop(const struct observation *seen)
{
	const struct iterations *loop = &seen->run->iterations;

	return loop->time.idle[IDLE_BUILD].count >= MAX(REPEATS_LEAST, loop->divided / 2);
}

/* A library may build many programs, each once, as it first needs them. That is no fault. */
static bool find_rebuilds(const struct observation *seen, struct finding *finding)
{
	const struct iterations *loop = &seen->run->iterations;
	uint64_t builds = seen->run->time.idle[IDLE_BUILD].count;
	/* Another tool's trace does not say which builds were of the same code. */
	uint64_t least = records(seen, RECORDS_SETUP) ? VARIANT_BUILDS_LEAST : REPEATS_LEAST;
	bool by_options = seen->run->time.option_builds >= MAX(REPEATS_LEAST, (builds + 1) / 2);
	bool has_versions = by_options || builds_in_loop(seen) ||
			    builds >= MAX(least, (uint64_t)VARIANT_BUILDS_PER_NAME *
							 seen->figures->kernel_names);
	double of_same = cost_of_idling(seen, IDLE_REBUILD);
	double of_all = fmax(of_same, has_versions ? cost_of_idling(seen, IDLE_BUILD) : 0);
	bool same = 2 * of_same >= of_all;
	const struct loss *loss = &seen->run->time.idle[same ? IDLE_REBUILD : IDLE_BUILD];
	const struct call_figures *call = longest_call(seen, COMMAND_BUILD, COMMAND_BUILD, NULL);
	/* A driver that compiles at the first launch does so again after each build. */
	double of_launches =
		builds_in_loop(seen)
			? ratio(loop->time.parts[TIME_FIRST_LAUNCH].ns, loop->time.total_ns) *
				  fmin(share_of_working(seen, span_length(loop->steady)), 1)
			: 0;

	if (!finding_claim(seen, finding, of_all + of_launches))
		return false;
	finding->cure = same ? CHANGE_REBUILDS : CHANGE_VERSIONS;
	TEXT_SET(finding->cause, "the device idles while the program is built again and again");
	TEXT_SET(finding->text,
		 "%" PRIu64
		 " times between kernels, %s built %s. The device idled meanwhile for %s.",
		 loss->count, call ? call->name : "the host",
		 same                           ? "code and options that it had built before"
		 : by_options                   ? "the same code with other options"
		 : records(seen, RECORDS_SETUP) ? "another version of the same few kernels"
						: "what is likely the same few kernels again",
		 amount_of(seen, loss->ns).text);
	if (of_launches >= COST_OF_WHOLE_LEAST)
		TEXT_APPEND(finding->text,
			    " The driver's compiling at the next launches took another %s.",
			    units_percent(of_launches).text);
	if (same || !records(seen, RECORDS_SETUP))
		return true;
	finding->action = "build once, and pass what varies as kernel arguments";
	finding->advice = "If the versions differ only in constants, pass those as kernel "
			  "arguments and build once.";
	return true;
}

static bool find_allocations(const struct observation *seen, struct finding *finding)
{
	const struct call_figures *call = longest_call(seen, COMMAND_SETUP, COMMAND_SETUP, NULL);

	if (!finding_claim(seen, finding, cost_of_idling(seen, IDLE_SETUP)))
		return false;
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
	return true;
}

/* A wait may be what leaves the device idle meanwhile, but such code is worth speeding up too. */
static bool find_long_host_code(const struct observation *seen, struct finding *finding)
{
	const struct host_code_row *code = seen->run->by_site.code;

	if (!seen->run->by_site.code_count || code->count < REPEATS_LEAST || is_incomplete(seen) ||
	    code->idle_ns / (int64_t)code->count < LONG_CODE_NS ||
	    !finding_claim(
		    seen, finding,
		    fmin(share_of_working(seen, code->idle_ns),
			 cost_of_idling(seen, IDLE_HOST_WAIT) +
				 share_of_working(seen, seen->run->time.idle[IDLE_HOST].ns))))
		return false;
	TEXT_SET(finding->cause, "the device idles while the host is in its own code");
	TEXT_SET(finding->text,
		 "%" PRIu64 " times, the device had no work while the host was in its "
		 "own code, for %s on average.%s",
		 code->count, units_time(code->idle_ns / (int64_t)code->count).text,
		 describe_host_code(seen).text);
	finding->action = "make the host's own code quicker";
	finding->advice =
		"Make the host's own code between those calls quicker: profile it, spread "
		"it over threads, or move it into a kernel. Or enqueue the next work "
		"before it, if that does not need its results.";
	return true;
}

static bool find_host_bound(const struct observation *seen, struct finding *finding)
{
	const struct loss *loss = &seen->run->time.idle[IDLE_HOST];
	const char *likely = likely_unless(records(seen, RECORDS_SETUP));

	if (!records(seen, RECORDS_WAITS))
		return false;
	if (!finding_claim(seen, finding,
			   cost_of_idling(seen, IDLE_HOST) -
				   cost_of_small_calls(seen, SMALL_KERNEL_MAKING)))
		return find_long_host_code(seen, finding);
	TEXT_SET(finding->cause, "the device idles while the host is %sin its own code", likely);
	TEXT_SET(finding->text,
		 "The device idled for %s while the host was %sin its own code: before %" PRIu64
		 " of %" PRIu64
		 " kernels, for %s on average. No blocking call accounts for that time.",
		 amount_of(seen, loss->ns).text, likely, loss->count, seen->run->time.kernels,
		 units_time(loss->ns / (int64_t)loss->count).text);
	TEXT_APPEND(finding->text, "%s", describe_host_code(seen).text);
	return true;
}

static bool find_late_flush(const struct observation *seen, struct finding *finding)
{
	const char *likely =
		likely_unless(records(seen, RECORDS_WAITS) || seen->segment->has_settings);

	if (!finding_claim(seen, finding, cost_of_part(seen, TIME_UNFLUSHED)))
		return false;
	TEXT_SET(finding->cause, "the device idles while queued commands %swait for a flush",
		 likely);
	TEXT_SET(finding->text,
		 "The device idled for %s while a command was queued but not yet submitted, %sfor "
		 "want of a flush.",
		 amount_of(seen, seen->run->time.between_kernels_ns[TIME_UNFLUSHED]).text, likely);
	return true;
}

/* As much of some idle time as the calls that launch the kernels could have taken. */
static double launch_calls_ns(const struct observation *seen, int64_t idle_ns)
{
	return fmin((double)idle_ns, (double)seen->figures->kernels * LAUNCH_NS);
}

static bool find_launch_bound(const struct observation *seen, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct run_time *time = &seen->run->time;
	double lost_ns =
		(double)(time->between_kernels_ns[TIME_LAUNCH] + time->idle[IDLE_BRIEF].ns) +
		(double)time->parts[TIME_KERNELS].ns *
			fade((double)figures->counts.mean_ns, EMPTY_KERNEL_NS, 2 * EMPTY_KERNEL_NS);

	/* Without recorded waits, the host's part of launching cannot be told from its own code. */
	if (!records(seen, RECORDS_WAITS))
		lost_ns += launch_calls_ns(seen, time->idle[IDLE_HOST].ns +
							 time->between_kernels_ns[TIME_UNKNOWN]);
	finding->cost =
		shortness(seen) * (is_timed(seen) ? lost_ns * share_of_working(seen, 1) : 1);
	finding->cost -= cost_of_small_calls(seen, SMALL_KINDS);
	if (figures->kernels < SHORT_KERNELS_LEAST ||
	    !(is_timed(seen) ? matters(seen, finding->cost) : finding->cost >= COST_LEAST))
		return false;
	TEXT_SET(finding->cause, "they are so short that launching sets the pace");
	TEXT_SET(finding->text, "Kernels take %s each and finish at %s",
		 units_time(figures->counts.mean_ns).text,
		 units_rate(figures->launches_per_second).text);
	if (is_timed(seen))
		TEXT_APPEND(finding->text, "; one is running for %s of the span",
			    units_percent(figures->busy).text);
	TEXT_APPEND(finding->text, ".");
	return true;
}

static void describe_gaps(const struct observation *seen, double idle_share,
			  struct finding *finding)
{
	const struct figures *figures = seen->figures;
	const struct idle_figures *idle = &figures->idle;

	TEXT_SET(finding->text,
		 "The device is idle for %s of the working time; the longest gap is %s, %s after "
		 "the first command began.",
		 units_percent(idle_share).text, units_time(idle->longest_ns).text,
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

/*
 * Idle time with work that was ready, or with too little known to tell why. Its cost is what
 * launch-bound and host-wait leave of that time.
 */
static bool find_idle_gaps(const struct observation *seen, struct finding *finding)
{
	const struct run_time *time = &seen->run->time;
	int64_t ready_ns = time->between_kernels_ns[TIME_LAUNCH];
	int64_t unknown_ns = time->between_kernels_ns[TIME_UNKNOWN];
	double ready = (1 - shortness(seen)) *
		       cost_if_repeated(seen, ready_ns - time->idle[IDLE_HOST_WAIT].ns,
					&time->parts[TIME_LAUNCH]);
	double unknown =
		((double)unknown_ns - shortness(seen) * launch_calls_ns(seen, unknown_ns)) *
		share_of_working(seen, 1);
	double idle_share = share_of_working(seen, unknown > ready ? unknown_ns : ready_ns);

	finding->cost = fmax(ready, unknown) - UNEXPLAINED_IDLE_ALLOWED;
	if (seen->figures->stamps.untimed_transfers || finding->cost < COST_LEAST ||
	    !matters(seen, idle_share))
		return false;
	TEXT_SET(finding->cause, "the device is idle for %s of the time",
		 units_percent(idle_share).text);
	if (unknown > ready || !records(seen, RECORDS_WAIT_LISTS)) {
		describe_gaps(seen, idle_share, finding);
		return true;
	}
	TEXT_SET(finding->text,
		 "The device idled for %s although work was ready to run. The longest such wait "
		 "was %s.",
		 amount_of(seen, ready_ns).text,
		 units_time(time->parts[TIME_LAUNCH].longest_ns).text);
	finding->action = "do more in each launch";
	finding->advice =
		"The delay lies in the driver, or another program is using the device. Do more in "
		"each launch, and compare with the latency that clgantt check measures.";
	return true;
}

const struct finding_kind host_findings[] = {
	{"rebuilds", WEIGHT_CAUSE, find_rebuilds,
	 .flags = BLAMES_COMPILING | RESTS_ON_CALLS | NOT_ABOUT_OVERLAP, .roles = {SITES_OF_BUILDS},
	 .lost_in = 1 << TIME_BUILD | 1 << TIME_REBUILD | 1 << TIME_FIRST_LAUNCH,
	 .sign = "Between kernels, the device idles while the same code and options are built "
		 "again; or the same code with other options, at least 3 times; or differing code, "
		 "at least 16 times and 4 for each kernel name, or in half of the loop's "
		 "iterations.",
	 .advice = "Build each program once, before the loop, and keep its cl_program and its "
		   "kernels."},
	{"allocations", WEIGHT_CAUSE, find_allocations, .flags = RESTS_ON_CALLS | NOT_ABOUT_OVERLAP,
	 .cure = CHANGE_ALLOCATIONS, .roles = {SITES_OF_SETUP}, .lost_in = 1 << TIME_SETUP,
	 .sign = "Between kernels, the device idles while contexts, queues or memory objects are "
		 "made and released.",
	 .advice = "Make contexts, queues and buffers once, before the loop, and use them again: "
		   "write new data into the old buffer."},
	{"host-bound", WEIGHT_CAUSE, find_host_bound, .roles = {SITES_AFTER_HOST},
	 .lost_in = 1 << TIME_HOST,
	 .sign = "Between kernels, the device idles while the host is in its own code, and no "
		 "blocking call accounts for that.",
	 .advice = "Make the host's own code between launches quicker: profile it, spread it over "
		   "threads, or move it into a kernel. Changing queues or waits will not help."},
	{"late-flush", WEIGHT_CAUSE, find_late_flush, .cure = CHANGE_FLUSH, .remedy = REMEDY_FLUSH,
	 .roles = {SITES_OF_UNFLUSHED}, .lost_in = 1 << TIME_UNFLUSHED,
	 .sign = "The device idles with its next command queued but not submitted.",
	 .advice = "Call clFlush on every queue as soon as it has work, and before the host turns "
		   "to something else.",
	 .example = "clgantt --flush 64"},
	{"launch-bound", WEIGHT_CAUSE, find_launch_bound, .remedy = REMEDY_MIX,
	 .roles = {SITES_OF_KERNELS},
	 .sign = "Eight or more kernels are so short that launching sets the pace. Up to a mean of "
		 "50 us all of the launches' time counts, and from 100 us none of it.",
	 .advice = "Do more per launch: merge kernels, or give each a larger range. Ask for events "
		   "only where you need them.",
	 .example = "clgantt -x storm"},
	{"idle-gaps", WEIGHT_CAUSE, find_idle_gaps, .flags = NEEDS_TIMES | NEEDS_ALL_COMMANDS,
	 .roles = {SITES_OF_KERNELS},
	 .sign = "For a quarter of the working time the device idles with work ready, or for a "
		 "reason that the trace cannot tell.",
	 .advice = "Look at what the host does in the gaps. Enqueue on all queues and flush each "
		   "before waiting for any."},
	{0}};
