/* Open addressing, in a table that is never more than half full. */
#include "clgantt/base/id_map.h"

#include <stdlib.h>
#include <string.h>

enum { CAPACITY_LEAST = 64 };

static size_t place_of(const struct id_map *map, uint64_t key)
{
	size_t place = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);

	while (map->keys[place] != key + 1 && map->keys[place])
		place = (place + 1) & (map->capacity - 1);
	return place;
}

void *id_map_at(const struct id_map *map, size_t place)
{
	return map->keys[place] ? map->values + place * map->value_size : NULL;
}

void *id_map_find(const struct id_map *map, uint64_t key)
{
	return map->count ? id_map_at(map, place_of(map, key)) : NULL;
}

static void *insert(struct id_map *map, uint64_t key)
{
	size_t place = place_of(map, key);
	void *value = map->values + place * map->value_size;

	if (map->keys[place])
		return value;
	map->count++;
	map->keys[place] = key + 1;
	return memset(value, 0, map->value_size);
}

/* Moves the values to a table that they fill by at most a quarter. */
static void rebuild(struct id_map *map, bool (*keep)(const void *value, const void *context),
		    const void *context)
{
	struct id_map old = *map;
	size_t kept = 0;

	for (size_t place = 0; place < old.capacity; place++) {
		if (keep && old.keys[place] && !keep(id_map_at(&old, place), context))
			old.keys[place] = 0;
		kept += old.keys[place] != 0;
	}
	*map = (struct id_map){old.value_size, 0, CAPACITY_LEAST};
	while (map->capacity < 4 * kept)
		map->capacity *= 2;
	map->keys = memory_zeroed(map->capacity, sizeof(*map->keys));
	map->values = memory_resize(NULL, map->capacity, map->value_size);
	for (size_t place = 0; place < old.capacity; place++)
		if (old.keys[place])
			memcpy(insert(map, old.keys[place] - 1),
			       old.values + place * old.value_size, old.value_size);
	id_map_clear(&old);
}

void id_map_prune(struct id_map *map, bool (*keep)(const void *value, const void *context),
		  const void *context)
{
	if (2 * map->count >= map->capacity)
		rebuild(map, keep, context);
}

void *id_map_look_up(struct id_map *map, uint64_t key)
{
	id_map_prune(map, NULL, NULL);
	map->last_key = key;
	return map->last_value = insert(map, key);
}

void id_map_clear(struct id_map *map)
{
	free(map->keys);
	free(map->values);
	*map = (struct id_map){map->value_size};
}

uint64_t id_map_hash(uint64_t seed, const char *text)
{
	uint64_t hash = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return MIN(hash, UINT64_MAX - 1);
}
