/* Keeps the lists of a program's leaks and misuses. */
#include "clgantt/trace/ownership.h"

#include <string.h>

const char *const object_names[] = {
	"events",   "memory objects", "kernels",         "queues",          "programs",
	"contexts", "mappings",       "SVM allocations", "USM allocations", NULL};

const char *const misuse_names[] = {"source-changed",     "source-freed",  "mapped-for-reading",
				    "mapped-for-writing", "shared-kernel", NULL};

const char *const upload_outcome_names[] = {"checked", "skipped", "unchecked", NULL};

static unsigned place_of_leak(const struct ownership *ownership, struct leak leak)
{
	unsigned at = 0;

	while (at < ownership->leak_count &&
	       (ownership->leaks[at].site != leak.site || ownership->leaks[at].kind != leak.kind))
		at++;
	return at;
}

void ownership_add_leak(struct ownership *ownership, struct leak leak)
{
	if (place_of_leak(ownership, leak) == ownership->leak_count &&
	    ownership->leak_count >= LEAKS_LISTED)
		leak.site = 0;

	unsigned at = place_of_leak(ownership, leak);

	if (at < ownership->leak_count)
		leak.live += ownership->leaks[at].live;
	else
		ownership->leak_count++;
	for (; at && ownership->leaks[at - 1].live < leak.live; at--)
		ownership->leaks[at] = ownership->leaks[at - 1];
	ownership->leaks[at] = leak;
}

/* The entry that it belongs to, or else the end of the list. */
static struct misuse *place_of_misuse(struct misuses *misuses, const struct misuse *misuse)
{
	struct misuse *at = misuses->each;

	while (at < misuses->each + misuses->count &&
	       (at->kind != misuse->kind || at->sites[0] != misuse->sites[0] ||
		at->sites[1] != misuse->sites[1] || strcmp(at->name, misuse->name) != 0))
		at++;
	return at;
}

void misuses_add(struct misuses *misuses, const struct misuse *misuse)
{
	const struct misuse *end = misuses->each + misuses->count;
	struct misuse own = *misuse;

	if (place_of_misuse(misuses, &own) == end && misuses->count >= MISUSES_LISTED)
		own = (struct misuse){own.kind, .count = own.count, .amount = own.amount};

	struct misuse *place = place_of_misuse(misuses, &own);

	if (place == end)
		misuses->each[misuses->count++] = own;
	else
		place->count += own.count;
}
