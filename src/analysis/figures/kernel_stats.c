/* Keeps a histogram of lengths for each kernel name, and the time of each of its sizes. */
#include "clgantt/analysis/figures/kernel_stats.h"

#include <stdlib.h>

/* Past this many, further sizes count only for their kernel. */
enum { SHAPES_MAX = 1 << 16 };

struct shape_entry {
	uint16_t name;
	struct kernel_shape shape;
};

struct kernel_entry {
	struct histogram lengths;
	uint64_t count;
	double total_ns, shared_ns, same_local_ns, no_more_groups_ns;
	struct kernel_shape weightiest;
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

static void add_shape(struct id_map *shapes, const struct command *kernel, int64_t length_ns)
{
	uint16_t number = kernel->detail.shape;
	uint64_t sizes = number ? number : (uint64_t)kernel->groups << 16 | kernel->local_size;
	uint64_t key = (sizes << 16 | kernel->name) % (UINT64_C(1) << 62) * 2 + !number;

	shapes->value_size = sizeof(struct shape_entry);

	struct shape_entry *entry =
		shapes->count < SHAPES_MAX ? id_map_add(shapes, key) : id_map_find(shapes, key);

	if (!entry)
		return;
	if (!entry->shape.count++)
		*entry = (struct shape_entry){
			kernel->name, {number, kernel->local_size, .groups = kernel->groups, 1}};
	/* The latest site is the loop's, where the first may be a warm-up's. */
	entry->shape.site = kernel->site;
	entry->shape.total_ns += (double)length_ns;
}

/* The order of the table must not decide between equals. */
static bool outweighs(const struct kernel_shape *a, const struct kernel_shape *b)
{
	if (!b->count || a->total_ns != b->total_ns)
		return !b->count || a->total_ns > b->total_ns;
	return a->groups != b->groups ? a->groups > b->groups : a->local_size > b->local_size;
}

static void weigh_shapes(struct kernel_stats *kernel_stats)
{
	const struct id_map *shapes = &kernel_stats->shapes;

	for (size_t place = 0; place < shapes->capacity; place++) {
		const struct shape_entry *own = id_map_at(shapes, place);

		if (own && outweighs(&own->shape, &entry_of(kernel_stats, own->name)->weightiest))
			entry_of(kernel_stats, own->name)->weightiest = own->shape;
	}
	for (size_t place = 0; place < shapes->capacity; place++) {
		const struct shape_entry *own = id_map_at(shapes, place);

		if (!own)
			continue;

		struct kernel_entry *entry = entry_of(kernel_stats, own->name);
		const struct kernel_shape *shape = &own->shape;

		if (shape->local_size == entry->weightiest.local_size)
			entry->same_local_ns += shape->total_ns;
		if (shape->groups ? shape->groups <= entry->weightiest.groups
				  : shape->number == entry->weightiest.number)
			entry->no_more_groups_ns += shape->total_ns;
	}
	id_map_clear(&kernel_stats->shapes);
}

void kernel_stats_add(struct kernel_stats *kernel_stats, const struct command *kernel,
		      int64_t length_ns)
{
	struct kernel_entry *entry = entry_of(kernel_stats, kernel->name);

	entry->count++;
	if (command_measured(kernel))
		histogram_add(&entry->lengths, length_ns);
	entry->total_ns += (double)length_ns;
	add_shape(&kernel_stats->shapes, kernel, length_ns);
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
	double all_ns = 0;

	weigh_shapes(kernel_stats);
	for (size_t i = 0; i < kernel_stats->count; i++)
		all_ns += kernel_stats->entries[i].total_ns;
	if (kernel_stats->count)
		qsort(kernel_stats->entries, kernel_stats->count, sizeof(struct kernel_entry),
		      longest_first);
	figures->by_kernel = memory_zeroed(MIN(kernel_stats->count, KERNELS_LISTED),
					   sizeof(struct kernel_figures));
	for (size_t i = 0; i < kernel_stats->count; i++) {
		struct kernel_entry *entry = &kernel_stats->entries[i];

		if (entry->count && figures->kernel_names++ < KERNELS_LISTED)
			figures->by_kernel[figures->kernel_names - 1] =
				(struct kernel_figures){entry->name,
							entry->count,
							histogram_percentiles(&entry->lengths),
							(int64_t)MIN(entry->total_ns, 9e18),
							(int64_t)MIN(entry->shared_ns, 9e18),
							entry->total_ns / all_ns,
							entry->weightiest,
							entry->same_local_ns,
							entry->no_more_groups_ns};
		histogram_free(&entry->lengths);
	}
	id_map_clear(&kernel_stats->places);
	free(kernel_stats->entries);
	*kernel_stats = (struct kernel_stats){0};
}
