/* Sums up blocks of commands, row by row. */
#include "clgantt/chart/raster.h"

#include <stdlib.h>
#include <string.h>

static bool share_a_summary(const struct command *a, const struct command *b)
{
	return a->queue == b->queue && a->row == b->row && a->kind == b->kind &&
	       !((a->flags ^ b->flags) & COMMAND_UNTIMED);
}

static void make(struct block_summary *summary, const struct history *history, uint64_t first)
{
	struct row_summary entries[BLOCK_COMMANDS];
	const struct command *longest[BLOCK_COMMANDS];
	unsigned count = 0;

	for (unsigned place = 0; place < BLOCK_COMMANDS; place++) {
		const struct command *command = history_at(history, first + place);
		struct span span = command_span(command);
		unsigned at = 0;

		while (at < count && !share_a_summary(longest[at], command))
			at++;
		if (at == count) {
			entries[count] =
				(struct row_summary){span, 0, span.start_ns, 0, (uint16_t)place};
			longest[count++] = command;
		}

		struct row_summary *entry = &entries[at];

		entry->hull = (struct span){MIN(entry->hull.start_ns, span.start_ns),
					    MAX(entry->hull.end_ns, span.end_ns)};
		entry->busy_ns += span_length(span);
		entry->queued_ns = MIN(entry->queued_ns, command_life(command).start_ns);
		entry->count++;
		if (span_length(span) > span_length(command_span(longest[at]))) {
			entry->longest = (uint16_t)place;
			longest[at] = command;
		}
	}
	for (unsigned at = 0; at < count; at++) {
		entries[at].queue = longest[at]->queue;
		entries[at].row = longest[at]->row;
		entries[at].name = longest[at]->name;
		entries[at].stream = command_stream(longest[at]);
		entries[at].kind = longest[at]->kind;
		entries[at].only_seen = !command_timed(longest[at]);
		entries[at].untimed = longest[at]->flags & COMMAND_UNTIMED;
	}
	summary->count = count;
	summary->entries = memcpy(memory_resize(summary->entries, count, sizeof(*entries)), entries,
				  count * sizeof(*entries));
}

const struct block_summary *block_summaries_get(struct block_summaries *summaries,
						const struct history *history, uint64_t block)
{
	size_t needed = history->capacity / BLOCK_COMMANDS + 2;

	if (summaries->capacity < needed) {
		block_summaries_free(summaries);
		*summaries = (struct block_summaries){
			memory_zeroed(needed, sizeof(struct block_summary)), needed};
	}

	struct block_summary *summary = &summaries->blocks[block % summaries->capacity];

	if (summary->block != block + 1)
		make(summary, history, block * BLOCK_COMMANDS);
	summary->block = block + 1;
	return summary;
}

void block_summaries_free(struct block_summaries *summaries)
{
	for (size_t i = 0; i < summaries->capacity; i++)
		free(summaries->blocks[i].entries);
	free(summaries->blocks);
	*summaries = (struct block_summaries){0};
}
