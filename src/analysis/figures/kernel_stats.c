/* Keeps a histogram of lengths for each kernel name. */
#include "clgantt/analysis/figures/overlap.h"

#include <stdlib.h>

struct kernel_entry {
	struct histogram lengths;
	uint64_t count;
	double total_ns, shared_ns;
	uint16_t name;
};

static struct kernel_entry *entry_of(struct kernel_stats *kernel_stats, uint16_t name)
{
	kernel_stats->places.value_size = sizeof(size_t);

	size_t *place = id_map_add(&kernel_stats->places, name);

	if (!*place) {
		kernel_stats->entries =
			memory_room(kernel_stats->entries, kernel_stats->count,
				    &kernel_stats->capacity, sizeof(struct kernel_entry));
		kernel_stats->entries[kernel_stats->count++] = (struct kernel_entry){.name = name};
		*place = kernel_stats->count;
	}
	return &kernel_stats->entries[*place - 1];
}

void kernel_stats_add(struct kernel_stats *kernel_stats, const struct command *kernel,
		      int64_t length_ns)
{
	struct kernel_entry *entry = entry_of(kernel_stats, kernel->name);

	entry->count++;
	if (command_measured(kernel))
		histogram_add(&entry->lengths, length_ns);
	entry->total_ns += (double)length_ns;
}

void kernel_stats_credit(struct kernel_stats *kernel_stats, uint16_t name, int64_t shared_ns)
{
	entry_of(kernel_stats, name)->shared_ns += (double)shared_ns;
}

static int longest_first(const void *a, const void *b)
{
	const struct kernel_entry *first = a;
	const struct kernel_entry *second = b;

	if (first->total_ns != second->total_ns)
		return first->total_ns < second->total_ns ? 1 : -1;
	return first->name - second->name;
}

void kernel_stats_finish(struct kernel_stats *kernel_stats, struct figures *figures)
{
	if (kernel_stats->count)
		qsort(kernel_stats->entries, kernel_stats->count, sizeof(struct kernel_entry),
		      longest_first);
	figures->by_kernel = memory_zeroed(MIN(kernel_stats->count, KERNELS_LISTED),
					   sizeof(struct kernel_figures));
	for (size_t i = 0; i < kernel_stats->count; i++) {
		struct kernel_entry *entry = &kernel_stats->entries[i];

		if (entry->count && figures->kernel_names++ < KERNELS_LISTED)
			figures->by_kernel[figures->kernel_names - 1] = (struct kernel_figures){
				entry->name, entry->count, histogram_percentiles(&entry->lengths),
				(int64_t)MIN(entry->total_ns, 9e18),
				(int64_t)MIN(entry->shared_ns, 9e18)};
		histogram_free(&entry->lengths);
	}
	id_map_clear(&kernel_stats->places);
	free(kernel_stats->entries);
	*kernel_stats = (struct kernel_stats){0};
}
