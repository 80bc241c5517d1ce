#include "clgantt/analysis/roster.h"

#include <stdlib.h>
#include <string.h>

struct roster_entry {
	struct histogram lengths;
	double total_ns, shared_ns;
	uint16_t name;
};

static struct roster_entry *entry_of(struct roster *roster, uint16_t name)
{
	if (name >= roster->count) {
		size_t count = 2 * (size_t)name + 4;

		roster->entries =
			memory_resize(roster->entries, count, sizeof(struct roster_entry));
		memset(roster->entries + roster->count, 0,
		       (count - roster->count) * sizeof(struct roster_entry));
		roster->count = count;
	}
	return &roster->entries[name];
}

void roster_add(struct roster *roster, uint16_t name, int64_t length_ns)
{
	struct roster_entry *entry = entry_of(roster, name);

	histogram_add(&entry->lengths, length_ns);
	entry->total_ns += (double)length_ns;
	entry->name = name;
}

void roster_credit(struct roster *roster, uint16_t name, int64_t shared_ns)
{
	entry_of(roster, name)->shared_ns += (double)shared_ns;
}

static int longest_first(const void *a, const void *b)
{
	const struct roster_entry *first = a;
	const struct roster_entry *second = b;

	if (first->total_ns != second->total_ns)
		return first->total_ns < second->total_ns ? 1 : -1;
	return first->name - second->name;
}

void roster_finish(struct roster *roster, struct figures *figures)
{
	if (roster->count)
		qsort(roster->entries, roster->count, sizeof(struct roster_entry), longest_first);
	for (size_t i = 0; i < roster->count; i++) {
		struct roster_entry *entry = &roster->entries[i];

		if (entry->lengths.count && figures->kernel_names++ < KERNELS_LISTED)
			figures->by_kernel[figures->kernel_names - 1] = (struct kernel_figures){
				entry->name, histogram_percentiles(&entry->lengths),
				(int64_t)MIN(entry->total_ns, 9e18),
				(int64_t)MIN(entry->shared_ns, 9e18)};
		histogram_free(&entry->lengths);
	}
	free(roster->entries);
	*roster = (struct roster){0};
}
