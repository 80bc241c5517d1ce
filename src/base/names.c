/* A hash table that gives each distinct name a small number. */
#include "clgantt/base/names.h"

#include "clgantt/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 2 * NAMES_MAX, HASH_BYTES = 9 };

static uint32_t hash(const char *text)
{
	uint32_t value = 2166136261U;

	for (; *text; text++)
		value = (value ^ (unsigned char)*text) * 16777619U;
	return value;
}

static void append(struct names *names, const char *text)
{
	names->texts = memory_room(names->texts, names->count, &names->capacity, sizeof(char *));
	names->texts[names->count++] = memory_copy(text, strlen(text) + 1, 1);
}

/* The text's place in the hash table, or the free one that it would take. */
static uint32_t slot_of(const struct names *names, const char *text)
{
	uint32_t at = hash(text) % SLOTS;

	while (names->slots[at] && strcmp(names->texts[names->slots[at] - 1], text) != 0)
		at = (at + 1) % SLOTS;
	return at;
}

int names_find(const struct names *names, const char *text)
{
	return names->slots ? names->slots[slot_of(names, text)] - 1 : -1;
}

int names_add(struct names *names, const char *text)
{
	char cut[NAME_BYTES_MAX + 1];

	if (strlen(text) > NAME_BYTES_MAX) {
		text_clean(cut, sizeof(cut) - HASH_BYTES, text);
		TEXT_APPEND(cut, "~%08" PRIx32, hash(text));
		text = cut;
	}
	if (!names->slots)
		names->slots = memory_zeroed(SLOTS, sizeof(*names->slots));

	uint32_t at = slot_of(names, text);

	if (names->slots[at])
		return names->slots[at] - 1;
	if (names->count == NAMES_MAX)
		return -1;
	append(names, text);
	names->slots[at] = (uint16_t)names->count;
	return (int)names->count - 1;
}

void names_copy(struct names *copy, const struct names *names)
{
	*copy = (struct names){0};
	for (size_t i = 0; i < names->count; i++)
		append(copy, names->texts[i]);
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->texts[i]);
	free(names->texts);
	free(names->slots);
	*names = (struct names){0};
}
