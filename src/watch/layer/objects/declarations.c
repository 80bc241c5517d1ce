/* A hash table of the declarations of kernels' arguments. */
#include "clgantt/watch/layer/objects/declarations.h"

#include "clgantt/watch/layer/hashing.h"

#include <stdlib.h>
#include <string.h>

struct declared_argument {
	uint64_t key; /* 0 in a free place */
	struct declaration declaration;
};

uint64_t declarations_key(const char *kernel, size_t count, size_t index)
{
	uint64_t key = hash_word(hash_word(1, count << 1), index);

	while (*kernel)
		key = hash_word(key, (unsigned char)*kernel++);
	return MAX(key, 1);
}

static struct declared_argument *place_of(const struct declarations *all, uint64_t key)
{
	size_t at = key % all->capacity;

	while (all->table[at].key && all->table[at].key != key)
		at = (at + 1) % all->capacity;
	return &all->table[at];
}

static void grow(struct declarations *all)
{
	struct declarations larger = {false, all->count, 2 * all->capacity + 15,
				      .effects = all->effects};

	larger.table = calloc(larger.capacity, sizeof(*larger.table));
	for (size_t i = 0; larger.table && i < all->capacity; i++)
		if (all->table[i].key)
			*place_of(&larger, all->table[i].key) = all->table[i];
	declarations_forget(all);
	if (larger.table)
		*all = larger;
}

static void keep_agreed(struct declaration *kept, struct declaration other)
{
	uint8_t effects = kept->effects | other.effects;

	if ((kept->mode == ACCESS_WRITE && other.mode == ACCESS_MAY_WRITE) ||
	    (kept->mode == ACCESS_MAY_WRITE && other.mode == ACCESS_WRITE))
		kept->mode = other.mode = ACCESS_MAY_WRITE;
	if (kept->mode != other.mode || kept->is_memory != other.is_memory)
		*kept = UNDECLARED;
	else if (kept->element_bytes != other.element_bytes)
		kept->element_bytes = 0;
	kept->effects = effects;
}

void declarations_add(struct declarations *all, uint64_t key, struct declaration declaration)
{
	if (!all->unknown && 2 * all->count >= all->capacity)
		grow(all);
	if (all->unknown)
		return;

	struct declared_argument *place = place_of(all, key);

	if (place->key) {
		keep_agreed(&place->declaration, declaration);
	} else {
		*place = (struct declared_argument){key, declaration};
		all->count++;
	}
}

void declarations_merge(struct declarations *all, const struct declarations *more)
{
	if (more->unknown)
		declarations_forget(all);
	all->effects |= more->effects;
	for (size_t i = 0; i < more->capacity; i++)
		if (more->table[i].key)
			declarations_add(all, more->table[i].key, more->table[i].declaration);
}

struct declaration declarations_find(const struct declarations *all, uint64_t key)
{
	const struct declared_argument *place = all->capacity ? place_of(all, key) : NULL;

	return place && place->key ? place->declaration : UNDECLARED;
}

uint8_t declarations_effects(const struct declarations *all, const char *kernel, size_t count)
{
	struct declaration found = declarations_find(all, declarations_key(kernel, count, count));

	if (found.mode == ACCESS_UNDECLARED)
		return EFFECT_UNREAD;
	return found.effects & EFFECT_CALLS_OUT ? found.effects | all->effects : found.effects;
}

void declarations_forget(struct declarations *all)
{
	free(all->table); // NOLINT(clang-analyzer-unix.Malloc): it loses track of grow's new table
	all->table = NULL;
	all->count = all->capacity = 0;
	all->unknown = true;
}

uint8_t declarations_type_bytes(const char *name, size_t length)
{
	static const struct part {
		const char *text;
		uint8_t factor;
	} scalars[] = {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2},
		       {"half", 2}, {"int", 4},   {"uint", 4},  {"float", 4},
		       {"long", 8}, {"ulong", 8}, {"double", 8}},
	  widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};

	for (const struct part *scalar = scalars; scalar < scalars + COUNT_OF(scalars); scalar++) {
		size_t start = strlen(scalar->text);

		if (start > length || memcmp(name, scalar->text, start) != 0)
			continue;
		for (const struct part *width = widths; width < widths + COUNT_OF(widths); width++)
			if (start + strlen(width->text) == length &&
			    memcmp(name + start, width->text, length - start) == 0)
				return (uint8_t)(scalar->factor * width->factor);
	}
	return 0;
}
