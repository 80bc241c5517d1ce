/* Counts the host's calls, whichever device's history holds them. */
#include "clgantt/analysis/figures/run_figures.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

/* More names than OpenCL has calls come only from a made-up file. */
enum { ENTRIES_MAX = 512 };

struct call_entry {
	struct call_figures figures;
	/* The calls since a kernel. They are between kernels once another has come. */
	uint64_t after_kernel, recently_made, recent;
	int64_t recent_ns;
};

static void settle(struct call_entry *entry, uint64_t kernels)
{
	if (entry->after_kernel == kernels)
		return;
	if (entry->after_kernel) {
		entry->figures.made_between_kernels += entry->recently_made;
		entry->figures.between_kernels += entry->recent;
		entry->figures.between_kernels_ns += entry->recent_ns;
	}
	*entry = (struct call_entry){entry->figures, kernels};
}

static size_t place_of(struct call_stats *stats, const struct ordered *ordered)
{
	struct call_entry wanted = {.figures.kind = ordered->command.kind};
	size_t at = 0;

	text_clean(wanted.figures.name, sizeof(wanted.figures.name),
		   history_name_of(&ordered->device->history, ordered->command.name));
	while (at < stats->count &&
	       (stats->entries[at].figures.kind != wanted.figures.kind ||
		strcmp(stats->entries[at].figures.name, wanted.figures.name) != 0))
		at++;
	if (at == stats->count && at < ENTRIES_MAX) {
		stats->entries = memory_room(stats->entries, stats->count++, &stats->capacity,
					     sizeof(wanted));
		stats->entries[at] = wanted;
	}
	return at;
}

void call_stats_add(struct call_stats *stats, const struct ordered *ordered)
{
	const struct command *call = &ordered->command;

	stats->kernels += call->kind == COMMAND_KERNEL;
	if (!command_on_host(call) || !command_stamped(call) || call->flags & COMMAND_CUT_OUTSIDE)
		return;
	stats->by_name.value_size = sizeof(size_t);

	size_t *place =
		id_map_add(&stats->by_name, (uint64_t)ordered->device->index << 24 |
						    (uint64_t)call->kind << 16 | call->name);

	*place = *place ? *place : place_of(stats, ordered) + 1;
	if (*place > ENTRIES_MAX)
		return;

	struct call_entry *entry = &stats->entries[*place - 1];
	int64_t length_ns =
		MIN(call->end_ns - call->start_ns, INT64_MAX / 2 - entry->figures.total_ns);

	settle(entry, stats->kernels);
	entry->figures.count++;
	entry->recently_made++;
	entry->figures.total_ns += length_ns;
	if (ordered->held_host || (call->kind != COMMAND_WAIT && call->kind != COMMAND_QUERY)) {
		entry->recent++;
		entry->recent_ns += length_ns;
	}
}

static int longest_first(const void *a, const void *b)
{
	const struct call_figures *first = a;
	const struct call_figures *second = b;

	if (first->total_ns != second->total_ns)
		return first->total_ns < second->total_ns ? 1 : -1;
	return strcmp(first->name, second->name);
}

void call_stats_read(const struct call_stats *stats, struct call_list *list)
{
	struct call_figures *all = memory_zeroed(stats->count, sizeof(*all));

	for (size_t i = 0; i < stats->count; i++) {
		struct call_entry entry = stats->entries[i];

		settle(&entry, stats->kernels);
		all[i] = entry.figures;
	}
	qsort(all, stats->count, sizeof(*all), longest_first);
	list->count = (unsigned)MIN(stats->count, CALLS_LISTED);
	free(list->each);
	list->each = memory_resize(all, list->count, sizeof(*all));
}

void call_stats_clear(struct call_stats *stats)
{
	id_map_clear(&stats->by_name);
	free(stats->entries);
	*stats = (struct call_stats){0};
}
