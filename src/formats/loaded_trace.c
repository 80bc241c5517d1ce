/* Collects the rows of a file, within the limits. */
#include "clgantt/formats/loaded_trace.h"

#include "clgantt/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In a row with times this large, 0 means that the driver gave no time. */
#define FAR_FROM_ZERO (1000 * (uint64_t)SECOND)

void loaded_trace_note(struct loaded_trace *loaded, const char *format, ...)
{
	if (loaded->note_count == NOTES_MAX)
		return;
	TEXT_VFORMAT(loaded->notes[loaded->note_count], sizeof(loaded->notes[0]), format);
	for (unsigned i = 0; i < loaded->note_count; i++)
		if (strcmp(loaded->notes[i], loaded->notes[loaded->note_count]) == 0)
			return;
	loaded->note_count++;
}

bool loaded_trace_zero_is_missing(uint64_t start, uint64_t end)
{
	return MAX(start, end) >= FAR_FROM_ZERO || (!start && !end);
}

bool loaded_trace_time(struct loaded_trace *loaded, uint64_t value, int64_t *time_ns,
		       struct error *error)
{
	if (!loaded->has_origin)
		loaded->origin = value;
	loaded->has_origin = true;
	*time_ns = (int64_t)(value - loaded->origin);
	if (*time_ns > -LOADED_SPAN_MAX && *time_ns < LOADED_SPAN_MAX)
		return true;
	return error_input(error,
			   "the time %" PRIu64
			   " is more than two years from the first one, %" PRIu64
			   "; times must come from one clock, in one unit",
			   value, loaded->origin);
}

int loaded_trace_unit(struct loaded_trace *loaded, int stated)
{
	int unit = stated >= 0 ? stated : MAX(loaded->given_unit, 0);

	loaded->reading.units |= 1U << unit;
	loaded->reading.unit_assumed |= stated < 0 && loaded->given_unit < 0;
	return unit;
}

bool loaded_trace_append(struct loaded_trace *loaded, const struct command *command,
			 struct error *error)
{
	if (loaded->count == LOADED_ROWS_MAX)
		return error_past_limit(error, LOADED_ROWS_MAX, "commands");
	loaded->commands =
		memory_room(loaded->commands, loaded->count, &loaded->capacity, sizeof(*command));
	loaded->commands[loaded->count++] = *command;
	return true;
}

bool loaded_trace_add(struct loaded_trace *loaded, struct command *command, const char *name,
		      const char *queue, struct error *error)
{
	int name_number = names_add(&loaded->names, name);
	bool names_queue = !command_on_host(command) || (*queue && loaded->has_ids);
	int queue_number = names_queue ? names_add(&loaded->queues, queue) : 0;

	if (name_number < 0)
		return error_past_limit(error, NAMES_MAX, "different names");
	if (loaded->queues.count > HOST_LANE)
		return error_past_limit(error, HOST_LANE, "queues");
	command->name = (uint16_t)name_number;
	command->queue = command_on_host(command) ? HOST_LANE : (uint16_t)queue_number;
	if (command_on_host(command))
		command->host_queue = names_queue ? (uint16_t)(queue_number + 1) : 0;
	return loaded_trace_append(loaded, command, error);
}

struct loaded_segment *loaded_trace_add_segment(struct loaded_trace *loaded,
						const struct loaded_segment *model,
						struct error *error)
{
	struct loaded_segment entry = {.segment.number = (uint32_t)loaded->segment_count + 1};

	if (loaded->segment_count == LOADED_SEGMENTS_MAX) {
		error_past_limit(error, LOADED_SEGMENTS_MAX, "segments");
		return NULL;
	}
	if (model)
		entry.segment.device = model->segment.device;
	/* A segment is large, so the table grows no further than the limit. */
	if (loaded->segment_count == loaded->segment_capacity) {
		loaded->segment_capacity = MIN(2 * loaded->segment_count + 1, LOADED_SEGMENTS_MAX);
		loaded->segments =
			memory_resize(loaded->segments, loaded->segment_capacity, sizeof(entry));
	}
	loaded->segments[loaded->segment_count] = entry;
	return &loaded->segments[loaded->segment_count++];
}

void loaded_trace_spare_first_segment(struct loaded_trace *loaded)
{
	for (size_t i = 0; i < loaded->count; i++)
		if (loaded->commands[i].segment == 1)
			return;
	if (loaded->segment_count > 1)
		loaded->segments[0].segment.device = loaded->segments[1].segment.device;
}

static void append_to_lists(struct loaded_trace *loaded, uint32_t value)
{
	loaded->wait_lists = memory_room(loaded->wait_lists, loaded->wait_count,
					 &loaded->wait_capacity, sizeof(value));
	loaded->wait_lists[loaded->wait_count++] = value;
}

void loaded_trace_add_wait(struct loaded_trace *loaded, struct command *command, uint32_t id)
{
	/* Place 0 stands for no list. */
	if (!loaded->wait_count)
		append_to_lists(loaded, 0);
	if (!command->waits) {
		command->waits = (uint32_t)loaded->wait_count;
		append_to_lists(loaded, 0);
	}
	append_to_lists(loaded, id);
	loaded->wait_lists[command->waits]++;
}

void loaded_trace_free(struct loaded_trace *loaded)
{
	free(loaded->commands);
	free(loaded->wait_lists);
	free(loaded->segments);
	free(loaded->sweep.log);
	id_map_clear(&loaded->program.lists_by_cell);
	id_map_clear(&loaded->program.frames);
	id_map_clear(&loaded->program.stacks);
	names_free(&loaded->names);
	names_free(&loaded->queues);
}
