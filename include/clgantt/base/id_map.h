/*
 * A hash table from 64-bit keys to values of one size. Zeroed but for `value_size`, it is empty.
 * Adding to it moves the values.
 */
#ifndef CLGANTT_BASE_ID_MAP_H
#define CLGANTT_BASE_ID_MAP_H

#include "clgantt/base/common.h"

struct id_map {
	size_t value_size;
	size_t count, capacity;
	uint64_t *keys; /* each plus 1; 0 in a free place */
	char *values;
	uint64_t last_key; /* that was given to id_map_add */
	void *last_value;
};

/* NULL if the key is not there. */
void *id_map_find(const struct id_map *map, uint64_t key);
/* What id_map_add does for any other key than the last. */
void *id_map_look_up(struct id_map *map, uint64_t key);

/* The key's value, which is zeroed if it is new. */
static inline void *id_map_add(struct id_map *map, uint64_t key)
{
	return map->last_key == key && map->last_value ? map->last_value : id_map_look_up(map, key);
}

/* The value in one of its `capacity` places, or NULL. */
void *id_map_at(const struct id_map *map, size_t place);
/* If the next key would make the table grow, first removes the values that are not to be kept. */
void id_map_prune(struct id_map *map, bool (*keep)(const void *value, const void *context),
		  const void *context);
/* Leaves it empty. */
void id_map_clear(struct id_map *map);

/* A key for a text. `seed` may be the key of the texts that come before it. */
uint64_t id_map_hash(uint64_t seed, const char *text);

#endif
