#include "clgantt/trace/draft.h"

#include "clgantt/base/text.h"
#include "clgantt/trace/chrome.h"
#include "clgantt/trace/table.h"

#include <inttypes.h>
#include <stdlib.h>

void draft_note(struct draft *draft, const char *format, ...)
{
	if (draft->note_count == DRAFT_NOTES_MAX)
		return;
	TEXT_VFORMAT(draft->notes[draft->note_count], sizeof(draft->notes[0]), format);
	draft->note_count++;
}

bool draft_time(struct draft *draft, uint64_t value, int64_t *time_ns, struct error *error)
{
	if (!draft->has_origin)
		draft->origin = value;
	draft->has_origin = true;
	*time_ns = (int64_t)(value - draft->origin);
	if (*time_ns > -DRAFT_SPAN_MAX && *time_ns < DRAFT_SPAN_MAX)
		return true;
	return error_input(error,
			   "the time %" PRIu64
			   " is more than two years from the first one, %" PRIu64
			   "; times must come from one clock, in one unit",
			   value, draft->origin);
}

bool draft_add(struct draft *draft, struct command *command, const char *name, const char *queue,
	       struct error *error)
{
	int name_number = names_add(&draft->names, name);
	int queue_number = command_on_host(command) ? HOST_LANE : names_add(&draft->queues, queue);

	if (draft->count == DRAFT_ROWS_MAX)
		return error_input(error, "there are more than the limit of %d commands",
				   DRAFT_ROWS_MAX);
	if (name_number < 0)
		return error_input(error, "there are more than the limit of %d different names",
				   NAMES_MAX);
	if (draft->queues.count > HOST_LANE)
		return error_input(error, "there are more than the limit of %d queues", HOST_LANE);
	command->name = (uint16_t)name_number;
	command->queue = (uint16_t)queue_number;
	draft->commands =
		memory_room(draft->commands, draft->count, &draft->capacity, sizeof(*command));
	draft->commands[draft->count++] = *command;
	return true;
}

struct part *draft_add_part(struct draft *draft, const struct part *model, struct error *error)
{
	struct part part = {0};

	if (draft->part_count == PARTS_MAX) {
		error_input(error, "there are more than the limit of %d stretches of settings",
			    PARTS_MAX);
		return NULL;
	}
	if (model)
		part.segment.device = model->segment.device;
	draft->parts =
		memory_room(draft->parts, draft->part_count, &draft->part_capacity, sizeof(part));
	draft->parts[draft->part_count] = part;
	return &draft->parts[draft->part_count++];
}

bool draft_read(struct draft *draft, FILE *file, struct supplement supplement, struct error *error)
{
	struct source *source = source_open(file, draft->path);
	bool done = source_start(source, error) &&
		    (chrome_recognises(source) ? chrome_read(source, draft, error)
					       : table_read(source, draft, error));

	free(source);
	return done &&
	       (draft_finish(draft, supplement, error) || error_within(error, "%s", draft->path));
}

void draft_free(struct draft *draft)
{
	free(draft->commands);
	free(draft->parts);
	names_free(&draft->names);
	names_free(&draft->queues);
}
