/* Writes each name of a call or a kernel into the shared memory once, and gives it a number. */
#include "clgantt/watch/layer/layer.h"

#include <string.h>

enum { NAME_PLACES = 2 * SHARED_NAMES, LITERAL_PLACES = 1021 };

static struct name_table {
	pthread_mutex_t lock; /* for adding; the rest is read without it */
	uint16_t name_count, kernel_name_count;
	/* A hash table of the names' numbers, with 0 in a free place. */
	_Atomic uint16_t names[NAME_PLACES];
	/* A cache of strings' addresses, each with its name's number in the low 16 bits. */
	_Atomic uint64_t literals[LITERAL_PLACES];
} table = {PTHREAD_MUTEX_INITIALIZER};

static void forget_names(void)
{
	table = (struct name_table){PTHREAD_MUTEX_INITIALIZER};
}

ON_FORK(forget_names)

/* The place that has the name, or is free for it. */
static _Atomic uint16_t *place_of(const struct shared_memory *shared, const char *name)
{
	uint32_t at = 0;

	for (size_t i = 0; i < SHARED_NAME_SIZE - 1 && name[i]; i++)
		at = at * 31 + (unsigned char)name[i];
	at %= NAME_PLACES;
	while (table.names[at] &&
	       strncmp(shared->names[table.names[at]], name, SHARED_NAME_SIZE - 1) != 0)
		at = (at + 1) % NAME_PLACES;
	return &table.names[at];
}

uint16_t name_table_number(const char *name, bool of_kernel)
{
	struct shared_memory *shared = connection_memory();
	uint16_t number = shared ? *place_of(shared, name) : 0;

	if (number || !shared)
		return number;
	pthread_mutex_lock(&table.lock);

	_Atomic uint16_t *place = place_of(shared, name);

	if (!*place && table.name_count + 1 < SHARED_NAMES &&
	    !(of_kernel && table.kernel_name_count == SHARED_KERNEL_NAMES)) {
		table.kernel_name_count += of_kernel;
		memcpy(shared->names[++table.name_count], name,
		       strnlen(name, SHARED_NAME_SIZE - 1));
		*place = table.name_count;
	}
	number = *place;
	pthread_mutex_unlock(&table.lock);
	if (!number)
		connection_note_full(FULL_NAMES);
	return number;
}

uint16_t name_table_literal(const char *name)
{
	uint64_t address = (uint64_t)(uintptr_t)name << 16;
	_Atomic uint64_t *place = &table.literals[(uintptr_t)name % LITERAL_PLACES];
	uint64_t known = *place;

	if (known - address > UINT16_MAX)
		*place = known = address | name_table_number(name, false);
	return (uint16_t)known;
}
