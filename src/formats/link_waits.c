/* Gives a file's commands their ids, and links each wait to the command that it names. */
#include "clgantt/formats/sort_commands.h"

#include "clgantt/trace/timestamps.h"

#include <inttypes.h>
#include <string.h>

void give_ids_by_time(struct loaded_trace *loaded, struct sort_key *keys)
{
	sort_keys_by_time(loaded->commands, keys, loaded->count);
	for (uint32_t i = 0; i < loaded->count; i++)
		loaded->commands[keys[i].from].id = i + 1;
	for (size_t i = 0; i < loaded->count; i++) {
		uint32_t waits = loaded->commands[i].waits;

		for (uint32_t k = 1; waits && k <= loaded->wait_lists[waits]; k++) {
			uint32_t *entry = &loaded->wait_lists[waits + k];

			*entry = *entry ? loaded->commands[*entry - 1].id : 0;
		}
	}
	loaded->has_ids = true;
}

/* NULL if no row has it. */
static const struct command *find_id(const struct loaded_trace *loaded, const struct sort_key *keys,
				     uint32_t id)
{
	size_t first = 0;

	for (size_t end = loaded->count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (keys[middle].time_ns < id)
			first = middle + 1;
		else
			end = middle;
	}
	return first < loaded->count && keys[first].time_ns == id
		       ? &loaded->commands[keys[first].from]
		       : NULL;
}

void note_missing_waits(struct loaded_trace *loaded, uint64_t missing)
{
	if (missing)
		loaded_trace_note(
			loaded,
			"%s: commands that wait for a row which is not in the file, or "
			"not on their timeline, so that why they waited is unknown: %" PRIu64,
			loaded->path, missing);
}

void number_runs(struct loaded_trace *loaded)
{
	bool in_run[TRACE_DEVICES_MAX] = {0};

	for (uint32_t i = 0, first = 0; i < loaded->segment_count; i++) {
		struct loaded_segment *entry = &loaded->segments[i];
		const struct loaded_segment *head = &loaded->segments[first];
		unsigned records = head->segment.records & entry->segment.records;

		if (!(loaded->one_run || records & RECORDS_SETUP) ||
		    entry->recording != head->recording || in_run[entry->device]) {
			first = i;
			memset(in_run, 0, sizeof(in_run));
		}
		in_run[entry->device] = true;
		entry->run = first;
	}
}

/* Whether it waits for a command of another device that is not analysed along with it. */
static bool waits_elsewhere(const struct loaded_trace *loaded, const struct command *command,
			    const struct command *awaited)
{
	const struct loaded_segment *own = loaded_trace_segment_of(loaded, command);
	const struct loaded_segment *other = loaded_trace_segment_of(loaded, awaited);

	return own->device != other->device && own->run != other->run;
}

/*
 * A wait for another device shows that the devices ran together, so they are joined. They stay
 * apart if a command starts before one that it waits for has ended: their clocks must differ.
 */
static void join_devices(struct loaded_trace *loaded, const struct sort_key *keys)
{
	bool linked = false;

	for (const struct command *command = loaded->commands;
	     command < loaded->commands + loaded->count; command++) {
		const uint32_t *list = command->waits ? &loaded->wait_lists[command->waits] : NULL;

		for (uint32_t i = 1; list && i <= list[0]; i++) {
			const struct command *awaited = find_id(loaded, keys, list[i]);

			if (!awaited || !waits_elsewhere(loaded, command, awaited))
				continue;
			if (!command_on_host(command) && command_stamped(command) &&
			    command_stamped(awaited) &&
			    command->start_ns + ANCHOR_ERROR_NS < awaited->end_ns) {
				loaded_trace_note(loaded,
						  "%s: a command starts before the end of one that "
						  "it waits for on another device, so their clocks "
						  "differ and each device is read apart",
						  loaded->path);
				return;
			}
			linked = true;
		}
	}
	if (!linked)
		return;
	loaded_trace_note(loaded,
			  "%s: commands wait for other devices, so all times are taken to come "
			  "from one clock",
			  loaded->path);
	loaded->one_run = true;
	number_runs(loaded);
}

bool check_ids(struct loaded_trace *loaded, struct sort_key *keys, struct error *error)
{
	uint64_t missing = 0;

	sort_keys_by_id(loaded->commands, keys, loaded->count);
	for (size_t i = 1; i < loaded->count; i++)
		if (keys[i].time_ns == keys[i - 1].time_ns)
			return error_input(error,
					   "two rows have the command_id %" PRId64 "; remove one",
					   keys[i].time_ns);
	if (!loaded->one_run && loaded->device_count > 1)
		join_devices(loaded, keys);
	for (struct command *command = loaded->commands; command < loaded->commands + loaded->count;
	     command++) {
		const uint32_t *list = command->waits ? &loaded->wait_lists[command->waits] : NULL;
		bool whole = true;

		for (uint32_t i = 1; list && i <= list[0]; i++) {
			const struct command *awaited = find_id(loaded, keys, list[i]);

			whole &= awaited && !waits_elsewhere(loaded, command, awaited);
		}
		missing += !whole;
		command->flags |= whole ? 0 : COMMAND_WAITS_UNKNOWN;
	}
	note_missing_waits(loaded, missing);
	return true;
}

uint64_t give_ids_by_row(struct loaded_trace *loaded, struct loaded_segment *entry)
{
	uint64_t missing = 0;

	for (uint32_t i = 0; i < entry->count; i++) {
		struct command *command = &loaded->commands[entry->first + i];
		uint32_t *list = command->waits ? &loaded->wait_lists[command->waits] : NULL;
		uint32_t distance = list ? list[1] : 0;

		command->id = (uint32_t)entry->first + i + 1;
		entry->segment.records |= command->kind == COMMAND_WAIT ? RECORDS_WAITS : 0;
		missing += distance > i;
		if (distance > i)
			command->flags |= COMMAND_WAITS_UNKNOWN;
		if (distance && distance <= i)
			list[1] = command->id - distance;
		else
			command->waits = 0;
	}
	/* A recording that was begun in mid-run waits for rows before its first. */
	return entry->segment.has_settings ? 0 : missing;
}
