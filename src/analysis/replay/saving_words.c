/* The words of each change, assumption and payoff, and of a prediction that is missing. */
#include "clgantt/analysis/replay/saving.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A difference of this share of the run is a column or two of a chart. */
#define UNSEEN_SHARE 0.02

struct phrase {
	unsigned bit;
	const char *text;
};

static const struct phrase changes[] = {
	{CHANGE_QUEUES, "commands that share no written memory get separate queues"},
	{CHANGE_LISTS, "wait lists and barriers keep only the order that shared memory needs"},
	{CHANGE_COPIES, "transfers get queues of their own"},
	{CHANGE_WAITS, "the host flushes in place of each wait between kernels"},
	{CHANGE_FLUSH, "each command is flushed as it is enqueued"},
	{CHANGE_REBUILDS, "the same code is built only once"},
	{CHANGE_VERSIONS, "nothing is built between kernels"},
	{CHANGE_ALLOCATIONS, "objects are made once, and need not be filled again"},
	{CHANGE_PINNED, "transfers use pinned memory"},
	{CHANGE_QUEUE_LIMIT, "the driver's limit on queues is lifted"},
};

static const struct phrase assumptions[] = {
	{ASSUME_RESULTS_CAN_WAIT,
	 "the host does not need what it reads back in order to enqueue the next kernel"},
	{ASSUME_SECOND_BUFFERS,
	 "a second set of buffers is filled or read while the first is in use"},
	{ASSUME_SEPARATE_QUEUES,
	 "separate queues replace the out-of-order one, which this driver runs in order"},
	{ASSUME_READY_BUFFERS, "a buffer's first use does not hold the host (on NVIDIA it can, "
			       "until earlier kernels have ended)"},
	{ASSUME_NO_COMPETITION,
	 "at best, what runs together does not compete for the device's cores, caches or memory"},
	{ASSUME_ONLY_READ,
	 "at best, a command whose use of memory is not known writes nothing that others use"},
	{ASSUME_OWN_ELEMENTS, "at best, a launch with a global offset uses only its own elements"},
	{ASSUME_INDEPENDENT,
	 "at best, no commands share memory (this trace does not say; clgantt watch does)"},
	{ASSUME_NO_QUEUE_LIMIT,
	 "at best, the driver runs any number of queues at once (--device-facts would tell)"},
	{ASSUME_HOST_WAITED, "at best, the host was waiting whenever it enqueued only after all "
			     "earlier work had ended"},
	{ASSUME_INSTANT_COPIES,
	 "at best, transfers from pinned memory take no time (--device-facts gives their rate)"},
	{ASSUME_EARLY_USER_EVENTS,
	 "at best, user events can be set before anything waits for them"},
};

/* To two digits, since a prediction is good for no more. A bound is rounded up. */
static struct label rough_time(int64_t time_ns, bool is_bound)
{
	int64_t step_ns = 1;

	while (time_ns / step_ns >= 100)
		step_ns *= 10;
	time_ns = (time_ns + (is_bound ? step_ns - 1 : step_ns / 2)) / step_ns * step_ns;

	int64_t unit_ns = time_ns >= SECOND ? SECOND : time_ns >= MS ? MS : US;
	const char *unit = unit_ns == SECOND ? "s" : unit_ns == MS ? "ms" : "us";

	if (time_ns < US || time_ns >= 100 * SECOND)
		return units_time(time_ns);
	if (time_ns >= 10 * unit_ns)
		return units_label("%" PRId64 "%s", time_ns / unit_ns, unit);
	return units_label("%" PRId64 ".%" PRId64 "%s", time_ns / unit_ns,
			   10 * time_ns / unit_ns % 10, unit);
}

struct saving_text saving_describe(const struct saving *saving, const struct prediction *prediction)
{
	static const char *const payoffs[] = {
		[PAYOFF_WITH_OTHER_CURES] = "can save time only together with the other cures",
		[PAYOFF_WITHOUT_WAITS] =
			"can save time only if blocking calls and needless wait lists go too",
		[NO_PAYOFF_FULL_DEVICE] = "saves nothing: the device runs no more at once",
		[NO_PAYOFF_CHAIN] =
			"saves nothing: as declared, each command needs an earlier one's memory",
		[NO_PAYOFF_OTHER_PACE] = "saves nothing: something else sets the pace"};
	bool is_bound = saving->basis == SAVING_UPPER_BOUND;
	struct saving_text words = {""};

	if (saving->payoff != PAYOFF_ALONE)
		TEXT_SET(words.text, "%s", payoffs[saving->payoff]);
	else if (saving->basis)
		TEXT_SET(words.text, "saves %s %s of %s", is_bound ? "at most" : "about",
			 rough_time(saving->ns, is_bound).text,
			 rough_time(prediction->total_ns, false).text);
	return words;
}

struct saving_text prediction_describe_drawn(const struct prediction *prediction,
					     double length_share)
{
	const struct saving *saving = &prediction->together;
	int64_t drawn_ns = llround(fmax(1 - length_share, 0) * (double)prediction->total_ns);
	struct saving_text words = {""};

	if ((double)llabs(saving->ns - drawn_ns) <= UNSEEN_SHARE * (double)prediction->total_ns) {
		TEXT_SET(words.text, "curing the findings %s",
			 saving_describe(saving, prediction).text);
	} else {
		TEXT_SET(words.text, "as drawn, the cures save %s of %s",
			 rough_time(drawn_ns, false).text,
			 rough_time(prediction->total_ns, false).text);
		if (saving->basis == SAVING_UPPER_BOUND && saving->ns > drawn_ns)
			TEXT_APPEND(words.text, "; at most %s", rough_time(saving->ns, true).text);
	}
	if (saving->may_be_loss)
		TEXT_APPEND(words.text, ", and maybe nothing");
	return words;
}

/* `try` gives kernels and transfers queues of their own, and makes no other change. */
const char *saving_doubt(unsigned cure)
{
	if (cure & (CHANGE_QUEUES | CHANGE_COPIES))
		return "It may be nothing, or a loss: measure with clgantt try -- PROGRAM";
	return "It may be nothing, or a loss: measure with clgantt diff";
}

const char *saving_main_assumption(unsigned cure, const struct prediction *prediction)
{
	/* Those that could make results wrong come first. */
	static const struct {
		unsigned assumption, cures;
		const char *text;
	} conditions[] = {
		{ASSUME_INDEPENDENT, CHANGES_OF_ORDER, "the commands share no written memory"},
		{ASSUME_ONLY_READ, CHANGES_OF_ORDER,
		 "the commands that could not be checked share no written memory"},
		{ASSUME_OWN_ELEMENTS, CHANGES_OF_ORDER,
		 "each launch with an offset keeps to its own elements"},
		{ASSUME_RESULTS_CAN_WAIT, CHANGE_WAITS,
		 "the next launch does not depend on what the host reads back"},
		{ASSUME_SECOND_BUFFERS, CHANGE_COPIES, "there is room for a second set of buffers"},
		{ASSUME_HOST_WAITED, CHANGE_WAITS, "the host was waiting, and not working"},
		{ASSUME_EARLY_USER_EVENTS, CHANGE_USER_EVENTS, "the events can be set sooner"}};

	for (size_t i = 0; i < COUNT_OF(conditions); i++)
		if (prediction->assumptions & conditions[i].assumption &&
		    cure & conditions[i].cures)
			return conditions[i].text;
	return NULL;
}

const char *saving_advice(const struct saving *saving)
{
	if (saving->payoff == NO_PAYOFF_CHAIN)
		return "Leave it as it is: while these commands share written memory, running them "
		       "together would give wrong results. That changes only if separate pieces of "
		       "work get buffers of their own, and pointers that are only read are const.";
	return "Leave it as it is: with this cured, the run would take as long.";
}

struct saving_text prediction_why_not(const struct prediction *prediction)
{
	static const char *const reasons[] = {
		[PREDICTION_NOT_TRIED] = "",
		[PREDICTION_MADE] = "",
		[PREDICTION_OWN_WORKLOAD] =
			"clgantt's own workloads can be run with other settings",
		[PREDICTION_SPREAD] = "the commands were spread over hidden queues",
		[PREDICTION_NO_TIMES] = "the commands' times are not known",
		[PREDICTION_NO_ENQUEUES] = "the trace does not say when commands were enqueued",
		[PREDICTION_INCOMPLETE] = "commands are missing",
		[PREDICTION_SLOWED] = "watching changed the program's pace",
		[PREDICTION_POOR_REPLAY] = "the simulation does not reproduce this run"};
	struct saving_text words = {""};

	TEXT_SET(words.text, "%s", reasons[prediction->status]);
	if (prediction->status == PREDICTION_POOR_REPLAY && prediction->replay_ns)
		TEXT_APPEND(words.text, " (%s in place of %s)",
			    units_time(prediction->replay_ns).text,
			    units_time(prediction->total_ns).text);
	return words;
}

static void list_phrases(struct assumption_list *list, const struct phrase *phrases, size_t count,
			 unsigned bits)
{
	for (size_t i = 0; i < count; i++)
		if (bits & phrases[i].bit)
			text_format(list->each[list->count++], ASSUMPTION_SIZE, "%s",
				    phrases[i].text);
}

/* Empty if the changes do not depend on it. */
static struct saving_text describe_fact(const struct prediction *prediction, enum fact_id id)
{
	double value = prediction->model.facts[id].value;
	bool reorders = prediction->changes & (CHANGES_OF_ORDER | CHANGE_QUEUE_LIMIT);
	struct saving_text words = {""};

	if (id == FACT_AT_ONCE && reorders && !(prediction->changes & CHANGE_QUEUE_LIMIT))
		TEXT_SET(words.text, "at most %.0f kernel%s at once", value, value > 1 ? "s" : "");
	else if (id == FACT_OUT_OF_ORDER && prediction->assumptions & ASSUME_SEPARATE_QUEUES)
		TEXT_SET(words.text, "out-of-order queues that run in order");
	else if (id == FACT_COPY_ENGINES && prediction->changes & CHANGE_COPIES)
		TEXT_SET(words.text, "%s beside kernels", value < 1 ? "no transfers" : "transfers");
	else if (id == FACT_LAUNCH_NS && reorders)
		TEXT_SET(words.text, "launches that take %s",
			 rough_time(llround(value), false).text);
	else if (id >= FACT_UPLOAD_RATE && prediction->changes & CHANGE_PINNED)
		TEXT_SET(words.text, "pinned %s at %s",
			 id == FACT_UPLOAD_RATE ? "uploads" : "downloads",
			 units_bandwidth(value).text);
	return words;
}

static void list_facts(const struct prediction *prediction, struct assumption_list *list)
{
	static const char *const sources[] = {[FROM_DRIVERS] = "what is known of its driver",
					      [FROM_CHECK] = "your check",
					      [FROM_TRACE] = "the trace"};

	for (enum fact_source source = FROM_TRACE; source > FROM_NOWHERE; source--) {
		char facts[ASSUMPTION_SIZE] = "";

		for (enum fact_id id = 0; id < FACT_COUNT; id++)
			if (prediction->model.facts[id].source == source &&
			    *describe_fact(prediction, id).text)
				text_list(facts, sizeof(facts), describe_fact(prediction, id).text);
		if (*facts)
			text_format(list->each[list->count++], ASSUMPTION_SIZE,
				    "the device, from %s: %s", sources[source], facts);
	}
}

void prediction_list_assumptions(const struct prediction *prediction, struct assumption_list *list)
{
	list->count = 0;
	if (prediction->status != PREDICTION_MADE)
		return;
	list_phrases(list, changes, COUNT_OF(changes), prediction->changes);
	list_phrases(list, assumptions, COUNT_OF(assumptions), prediction->assumptions);
	list_facts(prediction, list);
	if (prediction->replayed_records < prediction->records)
		text_format(list->each[list->count++], ASSUMPTION_SIZE,
			    "the %" PRIu64
			    " records that were replayed, spread over the run, stand for "
			    "all %" PRIu64,
			    prediction->replayed_records, prediction->records);
}
