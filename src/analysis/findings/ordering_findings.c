/* Findings that the program asked for the order: with blocking calls, one queue or wait lists. */
#include "clgantt/analysis/findings/rules.h"

/* From this mean concurrency on, kernels overlap as dependent chains are meant to. */
#define MOSTLY_SERIAL 1.25
/* Blocking calls keep one queue's kernels apart if one comes before this share of them. */
#define AFTER_WAIT_SHARE 0.25

/* Whether most waits between kernels bring the host a value, which the next launch may need. */
static bool is_steered_by_host(const struct observation *seen)
{
	const struct purpose_figures *figures = &seen->run->hazards.purposes;

	return 2 * figures->by_purpose[PURPOSE_VALUE] > figures->waits;
}

static bool do_waits_serve(const struct observation *seen, enum wait_purpose purpose)
{
	const struct purpose_figures *figures = &seen->run->hazards.purposes;

	return figures->by_purpose[purpose] >= MIN(figures->waits, REPEATS_LEAST) && figures->waits;
}

/* "another " where both have one name, for "such as blur after another blur". */
static const char *another_if_alike(const struct independent_pair *pair)
{
	return strcmp(pair->names[0], pair->names[1]) == 0 ? "another " : "";
}

/* 1 if kernels run one at a time, falling to 0 as they overlap. */
static double seriality(const struct observation *seen)
{
	return fade(seen->figures->concurrency.mean, OVERLAP_LEAST, MOSTLY_SERIAL);
}

/* On one in-order queue, dropping the waits gains no overlap, but more queues need it first. */
static bool waits_serialise_one_queue(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	uint64_t after_wait = figures->blockers.by_root[BLOCKER_HOST_WAIT];

	return seen->verdict == VERDICT_SERIAL && figures->queues == 1 &&
	       !kernels_fill_device(seen) &&
	       !(are_waits_guessed(seen->segment) && shortness(seen) >= 1) &&
	       !is_incomplete(seen) && repeats(seen, after_wait) &&
	       (double)after_wait >= AFTER_WAIT_SHARE * (double)figures->kernels &&
	       matters(seen, cost_of_no_overlap(seen));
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

#define STILL_WAIT                                                                                 \
	" Still wait for a read's event before the host uses its data, and for a write's before "  \
	"it changes or frees the source."

static const char steered_advice[] =
	"Keep these waits if the host uses the value for the next launch, or to decide whether "
	"there is one. To need fewer, leave the value in a buffer that the next kernel reads, test "
	"for the end only every few rounds, or run an independent job on another queue "
	"meanwhile." STILL_WAIT;

/* Says what the waits are for, and lets the advice keep that. */
static void describe_purposes(const struct observation *seen, struct finding *finding)
{
	const struct purpose_figures *figures = &seen->run->hazards.purposes;

	if (is_steered_by_host(seen)) {
		TEXT_APPEND(
			finding->text,
			" %" PRIu64
			" launches came after the host had read a value, on which they may depend.",
			figures->by_purpose[PURPOSE_VALUE]);
		finding->action = "read values back less often, or leave them on the device";
		finding->advice = steered_advice;
		finding->cure = 0;
	} else if (do_waits_serve(seen, PURPOSE_ORDER)) {
		TEXT_APPEND(finding->text,
			    " Only a wait orders %.40s before %.40s, which share written memory.",
			    figures->ordered[0], figures->ordered[1]);
		finding->action = "replace these waits with wait lists";
		finding->advice = "These waits order commands that need it. Before you take one "
				  "out, put its commands' events in the wait lists of those that "
				  "use the same memory, and flush their queue." STILL_WAIT;
	} else if (do_waits_serve(seen, PURPOSE_RESULTS)) {
		finding->action = "enqueue ahead, and wait only for data that the host needs";
		finding->advice = "Keep any wait whose data the host needs for the next launch. "
				  "For the rest, enqueue ahead with non-blocking transfers, each "
				  "with host memory of its own, and call clFlush." STILL_WAIT;
	} else if (do_waits_serve(seen, PURPOSE_SOURCE)) {
		finding->action = "enqueue ahead, with non-blocking writes";
		finding->advice =
			"Enqueue ahead with non-blocking writes, call clFlush, and wait once at "
			"the end. Still wait for a write's event before the host changes or frees "
			"its source, or give each write a source of its own.";
	}
}

static void describe_host_wait(const struct observation *seen, bool keeps_apart,
			       bool between_queues, struct finding *finding)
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
	if (between_queues && blockers->queue_changes_after_wait)
		TEXT_APPEND(finding->text,
			    " At %" PRIu64 " of %" PRIu64
			    " changes of queue, the next kernel was enqueued only after that.",
			    blockers->queue_changes_after_wait, blockers->queue_changes);
	if (keeps_apart && !kernels_are_chain(seen))
		TEXT_APPEND(finding->text,
			    " That keeps the kernels from overlapping, on any number of queues.");
	if (is_timed(seen) && share_of_working(seen, idle_ns) >= COST_OF_WHOLE_LEAST)
		TEXT_APPEND(finding->text, " It left the device idle for %s.%s",
			    amount_of(seen, idle_ns).text, describe_host_code(seen).text);
	if (call && each && strcmp(call->name, "clFinish") == 0 && kernels_are_chain(seen))
		finding->advice =
			"Take clFinish out of the loop: enqueue ahead, and call clFlush. If it is "
			"there to keep the host from running ahead, wait for the event of the "
			"launch before the last instead. The host must still wait for a read "
			"before "
			"it uses the data, and for a write before it changes or frees the source.";
	if (call && call->kind == COMMAND_QUERY) {
		finding->action = "enqueue ahead, without waiting to hear that a command is done";
		finding->advice =
			"Enqueue the next work before the callback or the status query says that "
			"the last is done, and call clFlush." STILL_WAIT;
	}
	if (!call && !seen->segment->has_settings)
		finding->advice = "If the host calls clFinish, clWaitForEvents or a blocking read "
				  "in the loop, take that out: enqueue ahead, call clFlush, and "
				  "wait once at the end, and for any transfer whose host memory is "
				  "about to be used. clgantt watch shows whether it does.";
	describe_purposes(seen, finding);
}

/* A wait costs idle time. It also keeps kernels apart, which matters if they leave room. */
static bool find_host_wait(const struct observation *seen, struct finding *finding)
{
	const struct figures *figures = seen->figures;
	double idle = is_timed(seen) ? cost_of_idling(seen, IDLE_HOST_WAIT) : 0;
	double apart = is_timed(seen) ? cost_of_blocker(seen, BLOCKER_HOST_WAIT) * seriality(seen)
				      : waits_for_each_kernel(seen);

	/* Where most of that goes to many small transfers, their cure is to be merged. */
	if (2 * cost_of_small_calls(seen, SMALL_TRANSFER) > fmax(idle, apart))
		return false;
	/* A wait that is only a guess may be no more than the launch after a short kernel. */
	if (are_waits_guessed(seen->segment))
		apart *= 1 - shortness(seen);

	bool costs =
		finding_claim(seen, finding, fmax(idle, apart)) || (!is_timed(seen) && apart > 0);

	/* With one kernel, the idle time is due to waits for another device. */
	if (figures->kernels < 2 || !(costs || (is_timed(seen) && waits_serialise_one_queue(seen))))
		return false;
	if (!costs)
		finding->cost =
			fmax(share_of_working(seen, seen->run->time.idle[IDLE_HOST_WAIT].ns), 0);
	describe_host_wait(
		seen, !costs || apart > idle,
		costs && apart > idle &&
			!is_most(figures->blockers.by_root[BLOCKER_HOST_WAIT], figures->kernels),
		finding);
	return true;
}

static bool are_on_one_in_order_queue(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	bool one_queue =
		figures->queues == 1 || (is_timed(seen) && !figures->blockers.queue_changes);

	return one_queue && figures->kernels > 1 && figures->counts.on_in_order == figures->kernels;
}

static bool find_in_order_queue(const struct observation *seen, struct finding *finding)
{
	const struct independence_figures *figures = &seen->run->hazards.independence;
	const struct independent_pair *apart = &figures->neighbours;

	if (!are_on_one_in_order_queue(seen) || seen->verdict == VERDICT_CONCURRENT ||
	    kernels_fill_device(seen) || !repeats(seen, seen->figures->kernels - 1) ||
	    !finding_claim(seen, finding, cost_of_no_overlap(seen)))
		return false;

	const char *ever =
		seen->run->time.kernels < seen->run->whole_time.kernels ? " since the start" : "";

	TEXT_SET(finding->cause, "all %s on one in-order queue",
		 seen->figures->queues == 1 ? "work is" : "kernels are");
	TEXT_SET(finding->text,
		 "All %" PRIu64
		 " kernels are on one in-order queue, where each waits for the one before.",
		 seen->figures->kernels);
	if (kernels_are_chain(seen)) {
		TEXT_APPEND(finding->text,
			    " They must: %" PRIu64
			    " of them%s share written memory with the one before.",
			    figures->dependent_neighbours, ever);
		finding->action =
			"give separate pieces of work their own buffers, and then their own queues";
		finding->advice =
			"More queues or an out-of-order queue alone would give wrong results. If "
			"separate pieces of work only take turns in the same buffers, give each "
			"its own buffers first, and then its own queue.";
	} else if (is_steered_by_host(seen) &&
		   2 * seen->run->hazards.purposes.waits > figures->neighbour_count) {
		TEXT_APPEND(finding->cause, ", with reads of values between launches");
		TEXT_APPEND(finding->text,
			    " They may have to: the host reads a value between them.");
		finding->action = "read values back less often, or leave them on the device";
		finding->advice = steered_advice;
		finding->cure = 0;
	} else if (2 * figures->unknown_neighbours > figures->neighbour_count) {
		TEXT_APPEND(finding->text,
			    " Whether they must is not known: %" PRIu64
			    " of them%s may share memory or output with the one before in a way "
			    "that cannot be seen.",
			    figures->unknown_neighbours, ever);
		finding->action = "";
		finding->advice = "Keep this order unless you know from the source that some "
				  "kernels share nothing. Only those may have a queue each.";
	} else if (apart->count) {
		TEXT_APPEND(finding->text,
			    " %" PRIu64 " of them%s share no written memory with the one before, "
			    "such as %.60s after %s%.60s.",
			    apart->count, ever, apart->names[1], another_if_alike(apart),
			    apart->names[0]);
		finding->advice = "Give each set of kernels that share buffers a queue of its own. "
				  "Then watch again: an order that was needed shows as a race.";
	}
	return true;
}

/*
 * A barrier between two kernels keeps them apart as an in-order queue does, even if the host
 * enqueued the second one so late that the barrier was not what it waited for last.
 */
static double cost_of_fences(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	if (!is_timed(seen) || figures->counts.fenced < REPEATS_LEAST ||
	    figures->counts.on_in_order || kernels_fill_device(seen))
		return 0;
	return cost_of_no_overlap(seen) * (double)figures->counts.fenced /
	       (double)figures->kernels * seriality(seen);
}

/* Of user events, barriers and wait lists, the costliest; BLOCKER_UNKNOWN if none matters. */
static enum blocker costliest_dependency(const struct observation *seen, double *cost)
{
	bool could_overlap = !are_on_one_in_order_queue(seen);
	double user_events = cost_of_part(seen, TIME_USER_EVENT);
	double barriers = fmax(cost_of_blocker(seen, BLOCKER_BARRIER), cost_of_fences(seen));
	double lists = cost_of_blocker(seen, BLOCKER_EVENT) * seriality(seen);

	*cost = fmax(user_events, could_overlap ? barriers + lists : 0);
	if (matters(seen, *cost))
		return user_events >= *cost ? BLOCKER_USER_EVENT
		       : barriers >= lists  ? BLOCKER_BARRIER
					    : BLOCKER_EVENT;
	if (!could_overlap || is_timed(seen))
		return BLOCKER_UNKNOWN;
	*cost = seen->figures->counts.after_barrier ? COST_LEAST : 1;
	if (seen->figures->counts.after_barrier)
		return BLOCKER_BARRIER;
	return is_one_untimed_chain(seen) && seen->verdict == VERDICT_SERIAL ? BLOCKER_EVENT
									     : BLOCKER_UNKNOWN;
}

static bool find_dependency(const struct observation *seen, struct finding *finding)
{
	enum blocker blocker = costliest_dependency(seen, &finding->cost);
	const struct figures *figures = seen->figures;
	bool barriers = blocker == BLOCKER_BARRIER;
	uint64_t waiting = is_timed(seen) ? figures->blockers.by_root[blocker]
					  : figures->counts.with_wait_list;

	if (blocker == BLOCKER_UNKNOWN)
		return false;
	if (blocker == BLOCKER_USER_EVENT) {
		TEXT_SET(finding->cause, "they wait for user events that the host sets later");
		TEXT_SET(
			finding->text,
			"The device idled for %s while its next command %swaited for a user event.",
			amount_of(seen, seen->run->time.between_kernels_ns[TIME_USER_EVENT]).text,
			likely_unless(records(seen, RECORDS_WAIT_LISTS)));
		finding->advice = "Call clSetUserEventStatus as soon as what the event stands for "
				  "is ready, and let only the commands that need it wait for it.";
		finding->cure = CHANGE_USER_EVENTS;
		return true;
	}
	TEXT_SET(finding->cause, barriers ? "barriers make each round wait for its slowest kernel"
					  : "wait lists tie each to the one before");
	if (barriers && is_timed(seen) && !matters(seen, cost_of_blocker(seen, blocker)))
		waiting = MAX(waiting, figures->counts.fenced);
	TEXT_SET(finding->text, "%" PRIu64 " of %" PRIu64 " kernels wait %s.", waiting,
		 figures->kernels,
		 barriers ? "behind a barrier for all earlier work"
			  : "for an earlier command's event, through a wait list");
	return true;
}

/* A needless link matters only where links of its kind cost time. */
static bool find_needless_dependency(const struct observation *seen, struct finding *finding)
{
	static const char *const links[] = {"wait list", "barrier", "blocking call"};
	const struct independent_pair *needless = seen->run->hazards.independence.needless;
	enum blocker blocker = costliest_dependency(seen, &finding->cost);
	enum link_kind link = blocker == BLOCKER_BARRIER ? LINK_BARRIER : LINK_WAIT_LIST;
	bool holds = (blocker == BLOCKER_BARRIER || blocker == BLOCKER_EVENT) &&
		     needless[link].count >= REPEATS_LEAST;
	struct finding wait = {0};

	if (needless[LINK_HOST_WAIT].count >= REPEATS_LEAST && find_host_wait(seen, &wait) &&
	    (!holds || wait.cost > finding->cost)) {
		link = LINK_HOST_WAIT;
		finding->cost = wait.cost;
		finding->cure = CHANGE_WAITS;
	} else if (!holds) {
		return false;
	}

	const struct independent_pair *pair = &needless[link];

	TEXT_SET(finding->cause, "a %s orders kernels that share no written memory", links[link]);
	TEXT_SET(finding->text,
		 "%s, the %s%s made a kernel wait for others with which it shares no written "
		 "memory, such as %.60s for %s%.60s.",
		 how_often(pair->count).text, links[link], at_site(seen, pair->site).text,
		 pair->names[1], another_if_alike(pair), pair->names[0]);
	if (link == LINK_HOST_WAIT)
		TEXT_APPEND(finding->text, " It brought the host no data either.");
	finding_add_site(finding, pair->site, pair->count, "");
	return true;
}

const struct finding_kind ordering_findings[] = {
	{"host-wait", WEIGHT_CAUSE, find_host_wait, .cure = CHANGE_WAITS, .remedy = REMEDY_SYNC,
	 .roles = {SITES_OF_WAITS},
	 .sign = "A blocking call, a status query or a callback holds back the next enqueue, and "
		 "so leaves the device idle or keeps kernels apart. Where such calls are not "
		 "recorded, the sign is an enqueue after all earlier work had ended.",
	 .advice = "Take clFinish, clWaitForEvents and blocking reads out of the loop: enqueue "
		   "ahead, call clFlush, and wait once at the end. The host must still wait for a "
		   "read's event before it uses the data, and for a write's before it changes or "
		   "frees the source.",
	 .example = "clgantt --sync wait"},
	{"in-order-queue", WEIGHT_CAUSE, find_in_order_queue, .flags = RESTS_ON_CALLS,
	 .cure = CHANGE_QUEUES, .remedy = REMEDY_OUT_OF_ORDER,
	 .roles = {SITES_OF_QUEUES, SITES_OF_KERNELS},
	 .sign = "All kernels are on one in-order queue, and do not fill the device.",
	 .action = "give independent kernels a queue each",
	 .advice = "If some of the kernels do not need each other's results, give those a queue "
		   "each, or create the queue with CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and "
		   "state dependencies as wait lists.",
	 .example = "clgantt -m in-order"},
	{"dependency", WEIGHT_CAUSE, find_dependency, .cure = CHANGE_LISTS,
	 .remedy = REMEDY_STREAMS_OR_SYNC, .roles = {SITES_OF_DEPENDENCIES},
	 .sign = "Barriers or wait lists keep kernels apart, or user events keep the device idle.",
	 .action = "let each command wait only for those whose memory it shares",
	 .advice = "Let each command wait only for those that write what it reads, or that read or "
		   "write what it writes. Then drop the barriers that this makes needless.",
	 .example = "clgantt -x uneven -q 2 --sync barrier"},
	{"needless-dependency", WEIGHT_CAUSE, find_needless_dependency, .flags = NEEDS_ACCESSES,
	 .cure = CHANGE_LISTS,
	 .sign = "The wait list, barrier or blocking call behind a dependency or a host-wait "
		 "orders only kernels that share no written memory.",
	 .action = "drop the order between kernels that share no written memory",
	 .advice = "In its place, let each kernel wait only for the last command that used its own "
		   "buffers; an in-order queue for each set of buffers does that by itself. Then "
		   "watch again: an order that was needed shows as a race."},
	{0}};
