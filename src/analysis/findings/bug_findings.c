/* Findings that the program or the device is wrong: wrong results, hangs and races. */
#include "clgantt/analysis/findings/rules.h"

static const char missing_flush_advice[] =
	"Call clFlush on that queue after the enqueue, and before anything waits for its "
	"event from another queue, a callback or a polling loop.";

static bool find_wrong_results(const struct observation *seen, struct finding *finding)
{
	const struct health *health = seen->health;

	if (!health->mismatches)
		return false;
	TEXT_SET(finding->cause, "the device gives WRONG RESULTS");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " sampled results differ from the host's. The first: %s.",
		 health->mismatches, health->checked, health->mismatch);
	return true;
}

void describe_added_order(const struct stall *stall, struct finding *finding)
{
	const struct stall_link *held = stall->chain;
	const struct stall_link *running = &stall->chain[stall->length - 1];

	TEXT_SET(finding->cause, "%.40s is STUCK behind %.40s, by the order that clgantt added",
		 held->name, running->name);
	TEXT_SET(
		finding->text,
		"%.40s has waited %s for %.40s to end, only because clgantt was asked to keep them "
		"apart. If %.40s is waiting for a write to memory, it will never end.",
		held->name, units_time(stall->lasted_ns).text, running->name, running->name);
	finding_add_site(finding, held->site, 1, held->name);
	finding_add_site(finding, running->site, 1, running->name);
	finding->advice = "Watch this program without --verify and -m in-order. OpenCL does not "
			  "promise that two kernels run at once, so it may hang on other devices.";
}

static void describe_stall(const struct stall *stall, struct finding *finding)
{
	const struct stall_link *root = &stall->chain[stall->length - 1];
	bool unset = stall->root == STALL_USER_EVENT;

	TEXT_SET(finding->cause, "%s is STUCK behind %s", stall->chain->name,
		 unset ? "a user event that nothing has set" : "a queue that was never flushed");
	TEXT_SET(finding->text,
		 "%s has been blocked for %s, with nothing left that can run. It waits for ",
		 stall->chain->name, units_time(stall->lasted_ns).text);
	finding_add_site(finding, stall->chain->site, 1, "blocked");
	for (const struct stall_link *link = stall->chain + 1; link < root; link++) {
		TEXT_APPEND(finding->text, "%.40s, which waits for ", link->name);
		if (stall->skipped && link + 2 == root)
			TEXT_APPEND(finding->text, "%" PRIu64 " more commands, which wait for ",
				    stall->skipped);
		finding_add_site(finding, link->site, 1, link->name);
	}
	if (unset)
		TEXT_APPEND(finding->text, "a user event that nothing has set.");
	else
		TEXT_APPEND(finding->text, "%s, whose queue was never flushed.", root->name);
	finding_add_site(finding, root->site, 1, unset ? "the user event" : root->name);
	if (!unset)
		finding->advice = missing_flush_advice;
}

static bool find_stuck(const struct observation *seen, struct finding *finding)
{
	const struct stall *stall = &seen->run->stall;

	if (stall->length)
		(stall->root == STALL_ADDED_ORDER ? describe_added_order : describe_stall)(stall,
											   finding);
	return stall->length;
}

/* Where both sides of a race are enqueued by one helper, it is the helper's caller that differs. */
static struct site_text at_later_side(const struct observation *seen, const struct race_side *sides)
{
	const struct call_site *later = call_sites_find(seen->run->sites, sides[1].site);
	struct site_text text = at_site(seen, sides[1].site);

	if (later && *later->caller && strcmp(text.text, at_site(seen, sides[0].site).text) == 0)
		TEXT_APPEND(text.text, ", called at %.100s", later->caller);
	return text;
}

static void describe_pair(const struct observation *seen, const struct race_pair *pair,
			  struct finding *finding)
{
	static const char *const verbs[] = {"reads", "writes", "may write", "may write"};
	static const char *const memories[] = {"host memory", "a buffer",
					       "a buffer",    "an image",
					       "SVM or USM",  "program-scope variables",
					       "output"};
	const struct race_side *first = &pair->sides[0];
	const struct race_side *second = &pair->sides[1];

	TEXT_SET(finding->text, "%.60s on q%u %s ", first->name, first->queue, verbs[first->mode]);
	if (pair->memory < MEMORY_VARIABLES)
		TEXT_APPEND(finding->text, "%s of ", units_bytes((int64_t)pair->bytes).text);
	TEXT_APPEND(finding->text, "%s", memories[pair->memory]);
	if (*at_site(seen, pair->memory_site).text)
		TEXT_APPEND(finding->text, " (made%s)", at_site(seen, pair->memory_site).text);
	TEXT_APPEND(finding->text,
		    " that %.60s on q%u %s, and nothing orders the two. That happened %s.",
		    second->name, second->queue, verbs[second->mode], how_often(pair->count).text);
}

static void list_pairs(const struct race_list *list, struct finding *finding)
{
	enum { LISTED = FINDING_SITES_MAX / 2 };

	for (unsigned i = 0; i < MIN(list->count, LISTED); i++)
		for (int side = 0; side < 2; side++) {
			char label[sizeof(finding->sites->label)];

			TEXT_SET(label, "%s%.60s", side ? "against " : "",
				 list->pairs[i].sides[side].name);
			finding_add_site(finding, list->pairs[i].sides[side].site,
					 list->pairs[i].count, label);
		}
	if (list->count > 1)
		TEXT_APPEND(finding->text, " In all, %s%u pairs of calls are like this%s.",
			    list->more ? "over " : "", list->count,
			    list->count > LISTED ? "; --json lists them" : "");
}

static bool find_race(const struct observation *seen, struct finding *finding)
{
	const struct race_list *list = &seen->run->hazards.races.by_strength[RACE_CERTAIN];

	if (!list->count)
		return false;

	const struct race_side *sides = list->pairs->sides;

	TEXT_SET(finding->cause, "%.50s and %.50s RACE, so results may be wrong", sides[0].name,
		 sides[1].name);
	describe_pair(seen, list->pairs, finding);
	TEXT_APPEND(finding->text, " Add the event of %.60s to the wait list of %.60s%s.",
		    sides[0].name, sides[1].name, at_later_side(seen, sides).text);
	if (sides[0].kind != COMMAND_TRANSFER && sides[1].kind != COMMAND_TRANSFER &&
	    list->pairs->memory != MEMORY_SVM)
		TEXT_APPEND(
			finding->text,
			" Even if they keep to different parts of one memory object, OpenCL leaves "
			"the result undefined; sub-buffers that do not overlap are safe.");
	list_pairs(list, finding);
	return true;
}

/* Why the race is only a possible one. */
static const char *doubt_about(const struct race_pair *pair)
{
	const struct race_side *sides = pair->sides;

	if (sides[0].mode == ACCESS_UNDECLARED || sides[1].mode == ACCESS_UNDECLARED)
		return "Whether a kernel only reads its argument is not known: build with "
		       "-cl-kernel-arg-info.";
	if (pair->memory == MEMORY_VARIABLES)
		return "They may be different variables, which would be harmless.";
	if (sides[0].mode != ACCESS_WRITE && sides[1].mode != ACCESS_WRITE)
		return "No write was seen, so it may be harmless: an argument that is not const "
		       "may be only read.";
	return "Which bytes a kernel really uses cannot be seen, so it may be harmless.";
}

static bool find_possible_race(const struct observation *seen, struct finding *finding)
{
	const struct race_list *list = &seen->run->hazards.races.by_strength[RACE_POSSIBLE];

	if (!list->count)
		return false;

	const struct race_side *sides = list->pairs->sides;

	TEXT_SET(finding->cause, "%.50s and %.50s may race", sides[0].name, sides[1].name);
	describe_pair(seen, list->pairs, finding);
	TEXT_APPEND(finding->text, " %s", doubt_about(list->pairs));
	list_pairs(list, finding);
	return true;
}

static bool find_missing_flush(const struct observation *seen, struct finding *finding)
{
	const struct missing_flush *missing = &seen->run->hazards.missing_flush;

	if (!missing->count)
		return false;
	TEXT_SET(finding->cause, "a wait depends on a queue that was never flushed");
	TEXT_SET(finding->text,
		 "%s depends on %.60s, on q%u, and nothing had flushed that queue. This driver ran "
		 "it all the same; on another, the wait may never end. That happened %s.",
		 missing->wait_name, missing->name, missing->queue, how_often(missing->count).text);
	finding_add_site(finding, missing->site, missing->count, "flush after");
	finding_add_site(finding, missing->wait_site, missing->count, "the wait");
	return true;
}

const struct finding_kind bug_findings[] = {
	{"wrong-results", WEIGHT_ALARM, find_wrong_results, .flags = IS_URGENT | HIDES_VERDICT,
	 .sign = "A sampled result differs from the host's.",
	 .advice = "Do not trust this device: undo any overclocking, check its cooling and memory, "
		   "and try another driver version.",
	 .example = "clgantt check"},
	{"stuck", WEIGHT_ALARM, find_stuck,
	 .flags = IS_URGENT | HIDES_VERDICT | IS_ONE_CASE | NEEDS_WATCH,
	 .prediction = PREDICTION_INCOMPLETE,
	 .sign = "The program is blocked or polling, nothing has moved for half a second, and all "
		 "that is in flight waits for a user event that is not set, or for a queue that "
		 "was never flushed. Or order that was added on request has for 2 s held a command "
		 "behind a kernel that could be waiting for what it writes. It is withdrawn if the "
		 "program goes on; a long kernel alone is no hang.",
	 .advice =
		 "Call clSetUserEventStatus before the wait, or from another thread or a callback. "
		 "On an error path, set the event to a negative status, so that its commands end."},
	{"race", WEIGHT_ALARM, find_race, .flags = IS_URGENT | NEEDS_ACCESSES,
	 .sign = "Nothing orders two transfers of the same bytes; a kernel and a transfer of all "
		 "that it was given; or a kernel that writes and one that declares that it "
		 "reads. One write must be sure: a transfer, a write-only object, a kernel's only "
		 "writable argument, or an assignment in its source.",
	 .advice = "Order each pair with an event, or put both commands on one in-order queue. If "
		   "a kernel only reads that memory, declare its argument const."},
	{"missing-flush", WEIGHT_WARNING, find_missing_flush, .flags = NEEDS_WATCH,
	 .sign = "A blocking call or a polling loop depends, perhaps through another queue or a "
		 "callback, on a command whose queue nothing flushed. It ended here, which the "
		 "specification does not promise.",
	 .advice = missing_flush_advice},
	{"possible-race", WEIGHT_WARNING, find_possible_race, .flags = NEEDS_ACCESSES,
	 .sign = "As race, where no write is sure or the bytes cannot be known: two kernels that "
		 "both may write, a transfer of a part of a kernel's buffer, program-scope "
		 "variables, or an argument whose declaration is not known.",
	 .advice = "If they do use the same bytes, order them with an event. If not, declare what "
		   "is only read as const, give each its own sub-buffer, or name the kernel in a "
		   "file for --suppress."},
	{0}};
