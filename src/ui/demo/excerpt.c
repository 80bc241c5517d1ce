/* Finds the commands of a window, and copies them. */
#include "clgantt/ui/demo/burst.h"

void excerpt_make(struct history *excerpt, const struct history *history,
		  struct index_range commands, enum excerpt_form form)
{
	uint64_t capacity = commands.end - commands.first + 1;

	*excerpt = (struct history){.commands = memory_zeroed(capacity, sizeof(struct command)),
				    .capacity = capacity};
	names_copy(&excerpt->names, &history->names);
	history_open(excerpt, &history_current(history)->segment);
	for (uint64_t index = commands.first; index < commands.end; index++) {
		struct command command = *history_at(history, index);

		command.number = (uint32_t)excerpt->end + 1;
		if (form != EXCERPT_EXACT && command_witnessed(&command))
			command.start_ns = command.end_ns = NO_TIME;
		if (form == EXCERPT_IN_ROWS) {
			command.stream = (uint8_t)(command_stream(&command) + 1);
			command.queue = 0;
			command.row = (uint16_t)excerpt->end;
		}
		history_add(excerpt, &command);
	}
	history_close(excerpt);
}

struct index_range excerpt_find(const struct history *history, struct span window)
{
	struct index_range near = history_find(history, history_current(history), window);
	struct index_range found = {near.end, near.end};

	for (uint64_t index = near.first; index < near.end; index++) {
		struct span span = command_span(history_at(history, index));

		if (span_overlaps(span, window) || span_holds(window, span.start_ns))
			found = (struct index_range){MIN(found.first, index), index + 1};
	}
	return found;
}
