/* An object's bytes live from its making until it is released and its last command has ended. */
#include "clgantt/analysis/figures/memory_use.h"

/* No object is larger, so sums cannot overflow. */
#define OBJECT_BYTES_MAX (INT64_C(1) << 42)
#define LIVE_BYTES_MAX (INT64_C(1) << 61)

struct storage {
	int64_t bytes, used_until_ns;
	uint32_t objects; /* that lie in it, and that the program has not released */
	uint16_t site;
};

static bool is_owned(const void *storage, const void *unused)
{
	return ((const struct storage *)storage)->objects;
}

static void make(struct live_memory *memory, const struct command *call)
{
	struct memory_figures *figures = &memory->figures;

	memory->objects.value_size = sizeof(struct storage);
	id_map_prune(&memory->objects, is_owned, NULL);

	struct storage *storage = id_map_add(&memory->objects, call->detail.storage);

	memory->has_made = true;
	if (storage->objects++)
		return;
	*storage = (struct storage){MIN(call->bytes, OBJECT_BYTES_MAX), NO_TIME, 1, call->site};
	if (memory->owned_bytes + memory->held_bytes > LIVE_BYTES_MAX)
		storage->bytes = 0;
	memory->owned_bytes += storage->bytes;
	figures->peak_owned_bytes = MAX(figures->peak_owned_bytes, memory->owned_bytes);
	figures->peak_bytes = MAX(figures->peak_bytes, memory->owned_bytes + memory->held_bytes);
}

static void release(struct live_memory *memory, const struct command *call)
{
	struct storage *storage = id_map_find(&memory->objects, call->detail.storage);

	memory->has_unknown |= !storage;
	if (!storage || !storage->objects || --storage->objects)
		return;
	memory->owned_bytes -= storage->bytes;
	/* Some drivers wait for the commands inside the call. */
	if (storage->used_until_ns <= call->end_ns)
		return;
	heap_push(&memory->freeing, storage->used_until_ns, storage->bytes);
	memory->held_bytes += storage->bytes;
	if (memory->held_bytes > memory->figures.held.bytes)
		memory->figures.held = (struct held_memory){memory->held_bytes,
							    memory->freeing.count, storage->site};
}

static void use(struct live_memory *memory, const struct ordered *ordered)
{
	int64_t end_ns = command_span(&ordered->command).end_ns;

	for (size_t i = 0; i < ordered->accesses.count; i++) {
		const struct access *access = &ordered->accesses.each[i];
		struct storage *storage = id_map_find(&memory->objects, access->object);

		if (storage)
			storage->used_until_ns = MAX(storage->used_until_ns, end_ns);
		else
			memory->has_unknown |=
				access->memory == MEMORY_BUFFER || access->memory == MEMORY_IMAGE;
	}
}

void live_memory_add(struct live_memory *memory, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;

	if (command_is_work(command))
		use(memory, ordered);
	memory->has_unknown |= (command->flags & COMMAND_AFTER_GAP) != 0;
	if (command->kind != COMMAND_SETUP || !command->detail.storage)
		return;
	for (struct timed freed; heap_pop_due(&memory->freeing, command->end_ns, &freed);)
		memory->held_bytes -= freed.value;
	if (command->bytes == NO_TIME)
		release(memory, command);
	else
		make(memory, command);
}

struct memory_figures live_memory_read(const struct live_memory *memory)
{
	struct memory_figures figures = memory->figures;

	figures.known = memory->has_made && !memory->has_unknown;
	return figures;
}

void live_memory_clear(struct live_memory *memory)
{
	id_map_clear(&memory->objects);
	heap_free(&memory->freeing);
	*memory = (struct live_memory){0};
}
