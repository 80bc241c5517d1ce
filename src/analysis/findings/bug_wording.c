/* The words of races, hangs, leaks and needless waits, with the calls that they name. */
#include "clgantt/analysis/findings/bug_wording.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <inttypes.h>
#include <string.h>

const char missing_flush_advice[] =
	"Call clFlush on that queue after the enqueue, and before anything waits for its "
	"event from another queue, a callback or a polling loop.";

void finding_add_site(struct finding *finding, uint16_t site, uint64_t count, const char *label)
{
	if (!site || finding->site_count == FINDING_SITES_MAX)
		return;

	struct finding_site *own = &finding->sites[finding->site_count++];

	*own = (struct finding_site){site, count};
	text_clean(own->label, sizeof(own->label), label);
}

/* Such as " at solver.c:41 in step"; empty if it is not known. */
static struct site_text at_site(const struct observation *seen, uint16_t number)
{
	const struct call_site *site = call_sites_find(seen->run->sites, number);
	struct site_text text = {""};

	if (site && *call_site_place(site).text)
		TEXT_SET(text.text, " %s %.100s", *site->file ? "at" : "from",
			 call_site_place(site).text);
	return text;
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

const char *another_if_alike(const struct independent_pair *pair)
{
	return strcmp(pair->names[0], pair->names[1]) == 0 ? "another " : "";
}

static struct label times(uint64_t count)
{
	return count == 1 ? units_label("once") : units_label("%" PRIu64 " times", count);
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

void words_stuck(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct stall *stall = &seen->run->program.stall;
	const struct stall_link *root = &stall->chain[stall->length - 1];
	bool unset = stall->root == STALL_USER_EVENT;

	if (stall->root == STALL_ADDED_ORDER) {
		describe_added_order(stall, finding);
		return;
	}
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

static void describe_pair(const struct observation *seen, const struct race_pair *pair,
			  struct finding *finding)
{
	static const char *const verbs[] = {"reads", "writes", "may write", "may write"};
	static const char *const memories[] = {"host memory", "a buffer", "a buffer", "an image",
					       "shared virtual memory"};
	const struct race_side *first = &pair->sides[0];
	const struct race_side *second = &pair->sides[1];

	TEXT_SET(finding->text, "%.60s on q%u %s %s of %s", first->name, first->queue,
		 verbs[first->mode], units_bytes((int64_t)pair->bytes).text,
		 memories[pair->memory]);
	if (*at_site(seen, pair->memory_site).text)
		TEXT_APPEND(finding->text, " (made%s)", at_site(seen, pair->memory_site).text);
	TEXT_APPEND(finding->text,
		    " that %.60s on q%u %s, and nothing orders the two. That happened %s.",
		    second->name, second->queue, verbs[second->mode], times(pair->count).text);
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

void words_race(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct race_list *list = &seen->run->hazards.races.by_strength[RACE_CERTAIN];
	const struct race_side *sides = list->pairs->sides;

	TEXT_SET(finding->cause, "%.50s and %.50s RACE, so results may be wrong", sides[0].name,
		 sides[1].name);
	describe_pair(seen, list->pairs, finding);
	TEXT_APPEND(finding->text, " Add the event of %.60s to the wait list of %.60s%s.",
		    sides[0].name, sides[1].name, at_later_side(seen, sides).text);
	list_pairs(list, finding);
}

void words_possible_race(const struct observation *seen, struct ruling ruling,
			 struct finding *finding)
{
	const struct race_list *list = &seen->run->hazards.races.by_strength[RACE_POSSIBLE];
	const struct race_side *sides = list->pairs->sides;

	TEXT_SET(finding->cause, "%.50s and %.50s may race", sides[0].name, sides[1].name);
	describe_pair(seen, list->pairs, finding);
	TEXT_APPEND(finding->text, " %s",
		    sides[0].mode == ACCESS_UNDECLARED || sides[1].mode == ACCESS_UNDECLARED
			    ? "Whether a kernel only reads its argument is not known: build with "
			      "-cl-kernel-arg-info."
			    : "Which bytes a kernel really uses cannot be seen, so it may be "
			      "harmless.");
	list_pairs(list, finding);
}

void words_missing_flush(const struct observation *seen, struct ruling ruling,
			 struct finding *finding)
{
	const struct missing_flush *missing = &seen->run->hazards.missing_flush;

	TEXT_SET(finding->cause, "a wait depends on a queue that was never flushed");
	TEXT_SET(finding->text,
		 "%s depends on %.60s, on q%u, and nothing had flushed that queue. This driver ran "
		 "it all the same; on another, the wait may never end. That happened %s.",
		 missing->wait_name, missing->name, missing->queue, times(missing->count).text);
	finding_add_site(finding, missing->site, missing->count, "flush after");
	finding_add_site(finding, missing->wait_site, missing->count, "the wait");
}

void words_leak(const struct observation *seen, struct ruling ruling, struct finding *finding)
{
	const struct program_state *state = &seen->run->program;
	uint64_t live[OBJECT_KIND_COUNT] = {0};
	char list[200] = "";

	for (const struct leak *leak = state->leaks; leak < state->leaks + state->leak_count;
	     leak++) {
		live[leak->kind] += leak->live;
		finding_add_site(finding, leak->site, leak->live, object_names[leak->kind]);
	}
	for (enum object_kind kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		if (live[kind])
			TEXT_APPEND(list, "%s%" PRIu64 " %s", *list ? ", " : "", live[kind],
				    object_names[kind]);
	TEXT_SET(finding->cause, "the program leaks %s", object_names[state->leaks->kind]);
	TEXT_SET(finding->text, "%s were never released, and their number grew with the work done.",
		 list);
}

void words_needless_dependency(const struct observation *seen, struct ruling ruling,
			       struct finding *finding)
{
	static const char *const links[] = {"wait list", "barrier", "blocking call"};
	const struct independent_pair *pair =
		&seen->run->hazards.independence.needless[ruling.variant];

	TEXT_SET(finding->cause, "a %s orders kernels that share no written memory",
		 links[ruling.variant]);
	TEXT_SET(finding->text,
		 "%s, the %s%s made a kernel wait for others with which it shares no written "
		 "memory, such as %.60s for %s%.60s.",
		 times(pair->count).text, links[ruling.variant], at_site(seen, pair->site).text,
		 pair->names[1], another_if_alike(pair), pair->names[0]);
	if (ruling.variant == LINK_HOST_WAIT)
		TEXT_APPEND(finding->text, " It brought the host no data either.");
	finding_add_site(finding, pair->site, pair->count, "");
}
