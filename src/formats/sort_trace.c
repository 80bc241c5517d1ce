/* Numbers a file's devices and queues, and puts its commands in order, segment by segment. */
#include "clgantt/formats/loaded_trace.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/sort_commands.h"
#include "clgantt/trace/rule.h"
#include "clgantt/trace/timestamps.h"

#include <stdlib.h>
#include <string.h>

static bool number_devices(struct loaded_trace *loaded, struct error *error)
{
	const struct device_facts *devices[TRACE_DEVICES_MAX];

	for (struct loaded_segment *entry = loaded->segments;
	     entry < loaded->segments + loaded->segment_count; entry++) {
		while (entry->device < loaded->device_count &&
		       !device_facts_same(devices[entry->device], &entry->segment.device))
			entry->device++;
		if (entry->device == TRACE_DEVICES_MAX)
			return error_past_limit(error, TRACE_DEVICES_MAX, "devices");
		devices[entry->device] = &entry->segment.device;
		loaded->device_count = MAX(loaded->device_count, entry->device + 1);
	}
	return true;
}

/*
 * Queues keep the file's own numbers if all have one that fits; else they are numbered in order of
 * name.
 */
static void number_queues(const struct names *queues, uint16_t numbers[LANES_MAX])
{
	bool own = true;

	for (size_t i = 0; i < queues->count; i++) {
		const char *text = queues->texts[i];
		size_t digits = strspn(text, "0123456789");

		numbers[i] = (uint16_t)strtoul(text, NULL, 10);
		own &= digits && digits <= 4 && !text[digits] && numbers[i] < HOST_LANE &&
		       (*text != '0' || digits == 1);
	}
	for (size_t i = 0; !own && i < queues->count; i++) {
		numbers[i] = 0;
		for (size_t other = 0; other < queues->count; other++)
			numbers[i] = (uint16_t)(numbers[i] + (strverscmp(queues->texts[other],
									 queues->texts[i]) < 0));
	}
	numbers[HOST_LANE] = HOST_LANE;
}

static void gather_segments(struct loaded_trace *loaded)
{
	uint64_t first = 0;

	if (loaded->segment_count == 1) {
		loaded->segments->count = loaded->count;
		return;
	}
	for (size_t i = 0; i < loaded->count; i++)
		loaded_trace_segment_of(loaded, &loaded->commands[i])->count++;
	for (unsigned device = 0; device < loaded->device_count; device++)
		for (struct loaded_segment *entry = loaded->segments;
		     entry < loaded->segments + loaded->segment_count; entry++)
			if (entry->device == device) {
				entry->first = first;
				first += entry->count;
				entry->count = 0;
			}

	uint32_t *places = memory_zeroed(loaded->count, sizeof(*places));

	for (uint32_t i = 0; i < loaded->count; i++) {
		struct loaded_segment *entry =
			loaded_trace_segment_of(loaded, &loaded->commands[i]);

		places[i] = (uint32_t)(entry->first + entry->count++);
	}
	sort_to_places(loaded->commands, places, loaded->count);
	free(places);
}

static void undo_invented_overlaps(struct command *commands, size_t count)
{
	struct command *last[LANES_MAX] = {0};

	for (struct command *command = commands; command < commands + count; command++) {
		const struct command *before = last[command->queue];

		if (!rule_keeps_order(command->queue_mode) || !command_stamped(command))
			continue;
		if (before && command->start_ns < before->end_ns &&
		    before->end_ns - command->start_ns <= ANCHOR_ERROR_NS) {
			command->end_ns += before->end_ns - command->start_ns;
			command->start_ns = before->end_ns;
		}
		last[command->queue] = command;
	}
}

/* Gives a segment's commands their final queue numbers, and the groups that the user supplied. */
static void complete_commands(struct loaded_segment *entry, struct command *commands,
			      const uint16_t queues[LANES_MAX], uint32_t groups)
{
	bool witnessed = false;

	for (struct command *command = commands; command < commands + entry->count; command++) {
		witnessed |= command_witnessed(command);
		command->queue = queues[command->queue];
		if (command_on_host(command) && command->host_queue)
			command->host_queue = (uint16_t)(queues[command->host_queue - 1] + 1);
		if (!command->groups && command->kind == COMMAND_KERNEL)
			command->groups = groups;
	}
	entry->segment.evidence = witnessed ? EVIDENCE_NONE : EVIDENCE_DRIVER;
}

bool sort_trace(struct loaded_trace *loaded, struct supplement supplement, struct error *error)
{
	uint16_t queues[LANES_MAX];
	uint64_t missing = 0;

	if (!loaded->count)
		return error_input(error, "it holds no commands");
	if (!number_devices(loaded, error))
		return false;

	struct sort_key *keys = memory_zeroed(loaded->count, sizeof(*keys));

	if (loaded->needs_ids)
		give_ids_by_time(loaded, keys);
	number_runs(loaded);
	number_queues(&loaded->queues, queues);
	gather_segments(loaded);
	for (struct loaded_segment *entry = loaded->segments;
	     entry < loaded->segments + loaded->segment_count; entry++) {
		struct command *commands = loaded->commands + entry->first;
		struct device_facts *device = &entry->segment.device;

		entry->health.segment = entry->segment.number;
		device->compute_units =
			supplement.compute_units ? supplement.compute_units : device->compute_units;
		complete_commands(entry, commands, queues, supplement.groups);

		enum stamp_fault fault = timestamps_judge(commands, entry->count);

		if (entry->segment.stamp_fault == STAMPS_SOUND)
			entry->segment.stamp_fault = fault;
		if (loaded->has_ids) {
			sort_by_id(commands, keys, entry->count);
		} else {
			sort_by_time(commands, keys, entry->count, loaded->wait_lists);
			missing += give_ids_by_row(loaded, entry);
		}
		if (loaded->loosely_anchored)
			undo_invented_overlaps(commands, entry->count);
	}
	note_missing_waits(loaded, missing);

	bool done = !loaded->has_ids || check_ids(loaded, keys, error);

	free(keys);
	return done;
}
