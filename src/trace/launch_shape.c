/* Numbers the shapes of launches, and puts them into words. */
#include "clgantt/trace/launch_shape.h"

#include "clgantt/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* 0 for an impossible shape. */
static uint64_t hash_of(const struct launch_shape *shape)
{
	int64_t numbers[sizeof(*shape) / sizeof(int64_t)];
	size_t first_memory = offsetof(struct launch_shape, local_bytes) / sizeof(int64_t);
	uint64_t hash = 0;

	memcpy(numbers, shape, sizeof(numbers));
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		if (numbers[i] < (i < first_memory ? 0 : -1) || numbers[i] > SHAPE_NUMBER_MAX)
			return 0;
		hash = (hash ^ (uint64_t)numbers[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return shape->dimensions && shape->dimensions <= SHAPE_DIMENSIONS ? hash / 2 + 1 : 0;
}

uint16_t launch_shapes_add(struct launch_shapes *shapes, const struct launch_shape *shape)
{
	uint64_t hash = hash_of(shape);
	const uint16_t *known = id_map_find(&shapes->numbers, hash);

	if (known || !hash || shapes->count == LAUNCH_SHAPES_MAX)
		return known ? *known : 0;
	shapes->numbers.value_size = sizeof(uint16_t);
	shapes->each = memory_room(shapes->each, shapes->count, &shapes->capacity, sizeof(*shape));
	shapes->each[shapes->count++] = *shape;
	return *(uint16_t *)id_map_add(&shapes->numbers, hash) = (uint16_t)shapes->count;
}

const struct launch_shape *launch_shapes_find(const struct launch_shapes *shapes, unsigned number)
{
	return shapes && number && number <= shapes->count ? &shapes->each[number - 1] : NULL;
}

void launch_shapes_free(struct launch_shapes *shapes)
{
	id_map_clear(&shapes->numbers);
	free(shapes->each);
	*shapes = (struct launch_shapes){0};
}

struct label launch_shape_text(const struct launch_shape *shape, const int64_t *sizes)
{
	struct label label = {""};

	if (sizes == shape->local && !*sizes)
		return units_label("auto");
	for (int i = 0; i < shape->dimensions; i++)
		TEXT_APPEND(label.text, "%s%" PRId64, i ? "×" : "", sizes[i]);
	return label;
}

double launch_shape_items(const struct launch_shape *shape)
{
	double items = 1;

	for (int i = 0; i < shape->dimensions; i++)
		items *= (double)shape->global[i];
	return items;
}
