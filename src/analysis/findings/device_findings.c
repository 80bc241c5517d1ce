/* Findings on how several devices share a program's work. */
#include "clgantt/analysis/findings/rules.h"

/* Devices take turns if they overlap for less than this share of what they could. */
#define TOGETHER_LITTLE 0.15
/* From this share on they work together. The cost fades between the two. */
#define TOGETHER_MUCH 0.4

static const struct {
	unsigned cure;
	const char *advice;
} cures[TURN_CAUSE_COUNT] = {
	[TURN_HOST_WAIT] =
		{CHANGE_WAITS,
		 "Enqueue every device's work, and flush each queue, before you wait for any of "
		 "them. Make their transfers non-blocking, with host memory of their own, or give "
		 "each device a thread. Keep a wait whose results the next device needs."},
	[TURN_IN_CALL] = {0, "Give each device a thread of its own, or enqueue last for the device "
			     "whose driver runs commands inside the call."},
	[TURN_WAIT_LIST] =
		{CHANGE_LISTS,
		 "Let a command wait for another device only if they share written memory. Where "
		 "they do, cut the work into pieces with buffers of their own, so that one device "
		 "starts the next piece while the other finishes this one."},
	[TURN_NO_FLUSH] = {CHANGE_FLUSH,
			   "Call clFlush on every device's queue before you wait for any of them."},
};

/* With no device ever waiting for another, the work would still take the busiest one's time. */
static int64_t busiest_ns(const struct device_shares *shares, int64_t *sum_ns)
{
	int64_t most_ns = 0;

	*sum_ns = 0;
	for (unsigned i = 0; i < TRACE_DEVICES_MAX; i++) {
		most_ns = MAX(most_ns, shares->each[i].busy_ns);
		*sum_ns += shares->each[i].busy_ns;
	}
	return most_ns;
}

static void describe_call(const struct observation *seen, const struct turn_call *call,
			  struct finding *finding)
{
	const char *name = history_name_of(call->history, call->name);

	TEXT_APPEND(finding->text, " A device stood idle %s ", how_often(call->count).text);
	if (call->cause == TURN_HOST_WAIT) {
		TEXT_SET(finding->cause,
			 "the devices take turns, as the host waits for each in %.60s", name);
		TEXT_APPEND(finding->text, "while the host waited for another in %.60s%s.", name,
			    at_site(seen, call->site).text);
	} else if (call->cause == TURN_IN_CALL) {
		TEXT_SET(finding->cause, "the devices take turns, as enqueueing holds the host");
		TEXT_APPEND(finding->text,
			    "while another ran %.60s inside the call that enqueued it%s.", name,
			    at_site(seen, call->site).text);
	} else if (call->cause == TURN_WAIT_LIST) {
		TEXT_SET(finding->cause,
			 "the devices take turns, as wait lists tie one to another");
		TEXT_APPEND(finding->text,
			    "while its next command, such as %.60s, waited for another device "
			    "through the wait list%s.",
			    name, at_site(seen, call->site).text);
	} else {
		TEXT_SET(finding->cause, "the devices take turns, as their queues are not flushed");
		TEXT_APPEND(finding->text,
			    "while its next command, such as %.60s%s, waited for a flush.", name,
			    at_site(seen, call->site).text);
	}
}

static bool find_turns(const struct observation *seen, struct finding *finding)
{
	const struct device_shares *shares = &seen->run->devices;
	const struct turn_call *lead = shares->calls;
	int64_t sum_ns = 0;
	int64_t most_ns = busiest_ns(shares, &sum_ns);
	int64_t lost_ns = MIN(shares->busy_ns - most_ns, shares->explained_ns);

	if (shares->working < 2 || !shares->timed || lost_ns <= 0 ||
	    !finding_claim(seen, finding,
			   share_of_working(seen, lost_ns) *
				   fade(ratio(sum_ns - shares->busy_ns, sum_ns - most_ns),
					TOGETHER_LITTLE, TOGETHER_MUCH)))
		return false;
	TEXT_SET(finding->text,
		 "The %u devices work for %s%s, and at the same time for %s of that.",
		 shares->working, shares->estimated ? "about " : "",
		 units_time(shares->busy_ns).text,
		 shares->together_ns
			 ? units_percent(ratio(shares->together_ns, shares->busy_ns)).text
			 : "none");
	describe_call(seen, lead, finding);
	finding->cure = cures[lead->cause].cure;
	finding->advice = cures[lead->cause].advice;
	for (const struct turn_call *call = lead; call < lead + TURN_CALLS_LISTED; call++)
		if ((double)call->idle_ns >= SITE_SHARE_LEAST * (double)lead->idle_ns)
			finding_add_site(finding, call->site, call->count, "");
	return true;
}

const struct finding_kind device_findings[] = {
	{"devices-take-turns", WEIGHT_CAUSE, find_turns,
	 .flags = NEEDS_TIMES | NEEDS_ALL_COMMANDS | SPANS_DEVICES, .cure = CHANGE_WAITS,
	 .sign = "Several devices have work, but hardly ever at the same time: a blocking call, a "
		 "wait list or a missing flush keeps each idle while another works.",
	 .advice = "Enqueue every device's work, and flush each queue, before you wait for any of "
		   "them. Where one device needs another's results, cut the work into pieces, so "
		   "that each has a different piece at any time."},
	{0}};
