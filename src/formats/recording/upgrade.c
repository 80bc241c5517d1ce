/*
 * Up to release 0.2.0, the monitor's barriers and a lost user event were flags of the commands
 * behind them, and its waits and flushes were known only from its settings. Each becomes a row
 * without times, or a flag, as the worker records them today.
 */
#include "clgantt/formats/recording/upgrade.h"

#include <stdlib.h>

/* The places around a row of the file, in their order. */
enum slot { SLOT_USER_EVENT, SLOT_OWN, SLOT_MARKER, SLOT_WAIT, SLOT_COUNT };

struct upgrade {
	struct loaded_trace *loaded;
	uint64_t *places; /* of the new rows, as by place_of; in order, once all are known */
	size_t place_count, place_capacity;
	struct command *rows; /* the old and the new */
	size_t count;
};

static uint64_t place_of(uint32_t id, enum slot slot)
{
	return (uint64_t)id * SLOT_COUNT + slot;
}

static void add_place(struct upgrade *upgrade, uint32_t id, enum slot slot)
{
	upgrade->places = memory_room(upgrade->places, upgrade->place_count,
				      &upgrade->place_capacity, sizeof(*upgrade->places));
	upgrade->places[upgrade->place_count++] = place_of(id, slot);
}

static void find_places(struct upgrade *upgrade, const struct loaded_segment *entry)
{
	const struct loaded_trace *loaded = upgrade->loaded;
	const struct segment *segment = &entry->segment;
	struct command *first = loaded->commands + entry->first;
	bool lacks_waits = segment->has_settings && segment->settings.sync == SYNC_WAIT;

	for (uint64_t i = 0; lacks_waits && i < entry->count; i++)
		lacks_waits = first[i].kind != COMMAND_WAIT;
	for (struct command *command = first; command < first + entry->count; command++) {
		const uint32_t *list = command->waits ? &loaded->wait_lists[command->waits] : NULL;

		if (segment->has_settings && (lacks_waits || segment->settings.flush <= 1))
			command->flags |= COMMAND_FLUSHED;
		if (lacks_waits)
			add_place(upgrade, command->id, SLOT_WAIT);
		if (command->flags & OLD_AFTER_BARRIER && !list)
			command->flags ^= OLD_AFTER_BARRIER;
		if (command->flags & OLD_USER_EVENT)
			add_place(upgrade, command->id, SLOT_USER_EVENT);
		for (uint32_t i = 1; command->flags & OLD_AFTER_BARRIER && list && i <= list[0];
		     i++)
			add_place(upgrade, list[i], SLOT_MARKER);
	}
}

static int compare_places(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a;
	uint64_t second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* Many commands name the same end of a round. */
static void sort_places(struct upgrade *upgrade)
{
	size_t kept = 0;

	qsort(upgrade->places, upgrade->place_count, sizeof(uint64_t), compare_places);
	for (size_t i = 0; i < upgrade->place_count; i++)
		if (!kept || upgrade->places[i] != upgrade->places[kept - 1])
			upgrade->places[kept++] = upgrade->places[i];
	upgrade->place_count = kept;
}

/* The id of what comes to lie in a place: each new row before it moves it up by one. */
static uint32_t id_at(const struct upgrade *upgrade, uint32_t id, enum slot slot)
{
	size_t before = 0;

	for (size_t end = upgrade->place_count; before < end;) {
		size_t middle = before + (end - before) / 2;

		if (upgrade->places[middle] < place_of(id, slot))
			before = middle + 1;
		else
			end = middle;
	}
	return id + (uint32_t)before + (slot > SLOT_OWN);
}

/* NULL unless a new row belongs in that place. */
static struct command *add_row(struct upgrade *upgrade, const struct command *old, enum slot slot)
{
	static const struct {
		uint8_t kind;
		const char *name;
	} rows[SLOT_COUNT] = {[SLOT_USER_EVENT] = {COMMAND_USER_EVENT, "user event"},
			      [SLOT_MARKER] = {COMMAND_MARKER, "marker"},
			      [SLOT_WAIT] = {COMMAND_WAIT, "wait"}};

	if (!bsearch(&(uint64_t){place_of(old->id, slot)}, upgrade->places, upgrade->place_count,
		     sizeof(uint64_t), compare_places))
		return NULL;

	struct command *row = &upgrade->rows[upgrade->count++];
	int name = names_add(&upgrade->loaded->names, rows[slot].name);

	*row = command_blank();
	row->id = id_at(upgrade, old->id, slot);
	row->segment = old->segment;
	row->kind = rows[slot].kind;
	row->name = (uint16_t)MAX(name, 0);
	row->queue = slot == SLOT_MARKER ? old->queue : HOST_LANE;
	row->queue_mode = slot == SLOT_MARKER ? old->queue_mode : QUEUE_UNKNOWN;
	row->flags = slot == SLOT_MARKER ? COMMAND_ENDS_ROUND : 0;
	return row;
}

static void add_old_row(struct upgrade *upgrade, const struct command *old)
{
	struct loaded_trace *loaded = upgrade->loaded;
	const struct command *event = add_row(upgrade, old, SLOT_USER_EVENT);
	struct command *row = &upgrade->rows[upgrade->count++];
	enum slot listed = old->flags & OLD_AFTER_BARRIER ? SLOT_MARKER : SLOT_OWN;

	*row = *old;
	row->id = id_at(upgrade, old->id, SLOT_OWN);
	row->flags &= COMMAND_FLAG_END - 1;
	row->waits = 0;
	for (uint32_t i = 1; old->waits && i <= loaded->wait_lists[old->waits]; i++)
		loaded_trace_add_wait(loaded, row,
				      id_at(upgrade, loaded->wait_lists[old->waits + i], listed));
	if (event)
		loaded_trace_add_wait(loaded, row, event->id);
}

/* A marker lists the rows since the last marker, and that one. */
static void upgrade_segment(struct upgrade *upgrade, struct loaded_segment *entry)
{
	struct loaded_trace *loaded = upgrade->loaded;
	size_t first = upgrade->count;
	size_t round = first;

	for (uint64_t i = 0; i < entry->count; i++) {
		const struct command *old = &loaded->commands[entry->first + i];

		add_old_row(upgrade, old);

		struct command *marker = add_row(upgrade, old, SLOT_MARKER);

		for (; marker && &upgrade->rows[round] != marker; round++)
			if (!command_on_host(&upgrade->rows[round]))
				loaded_trace_add_wait(loaded, marker, upgrade->rows[round].id);

		struct command *wait = add_row(upgrade, old, SLOT_WAIT);

		if (wait)
			loaded_trace_add_wait(loaded, wait, id_at(upgrade, old->id, SLOT_OWN));
	}
	entry->first = first;
	entry->count = upgrade->count - first;
}

void upgrade_trace(struct loaded_trace *loaded)
{
	struct loaded_segment *end = loaded->segments + loaded->segment_count;
	struct upgrade upgrade = {loaded};

	for (const struct loaded_segment *entry = loaded->segments; entry < end; entry++)
		find_places(&upgrade, entry);
	if (!upgrade.place_count)
		return;
	sort_places(&upgrade);
	loaded->capacity = loaded->count + upgrade.place_count;
	upgrade.rows = memory_resize(NULL, loaded->capacity, sizeof(struct command));
	/* The segments' rows lie device by device, and must stay so. */
	for (unsigned device = 0; device < loaded->device_count; device++)
		for (struct loaded_segment *entry = loaded->segments; entry < end; entry++)
			if (entry->device == device)
				upgrade_segment(&upgrade, entry);
	free(loaded->commands);
	free(upgrade.places);
	loaded->commands = upgrade.rows;
	loaded->count = upgrade.count;
}
