/* A search tree of ranges of addresses, no two of which overlap. */
#include "clgantt/watch/layer/ownership/misuses.h"

#include <search.h>
#include <stdlib.h>

/* Ranges that overlap are equal. */
static int compare_ranges(const void *a, const void *b)
{
	const struct address_range *first = a;
	const struct address_range *second = b;

	return (first->start >= second->end) - (second->start >= first->end);
}

static struct address_range *find_overlapping(const struct address_set *set,
					      struct address_range range)
{
	struct address_range *const *found = tfind(&range, &set->tree, compare_ranges);

	return found ? *found : NULL;
}

bool address_set_overlaps(const struct address_set *set, struct address_range range)
{
	return find_overlapping(set, range);
}

bool address_set_add(struct address_set *set, struct address_range range)
{
	struct address_range *old = find_overlapping(set, range);

	if (range.start >= range.end || (old && old->start <= range.start && old->end >= range.end))
		return true;

	struct address_range *own = malloc(sizeof(*own));

	if (!own)
		return false;
	for (; old; old = find_overlapping(set, range)) {
		range = (struct address_range){MIN(range.start, old->start),
					       MAX(range.end, old->end)};
		tdelete(old, &set->tree, compare_ranges);
		free(old);
	}
	*own = range;
	if (tsearch(own, &set->tree, compare_ranges))
		return true; // NOLINT(clang-analyzer-unix.Malloc): the tree holds it
	free(own);
	return false;
}
