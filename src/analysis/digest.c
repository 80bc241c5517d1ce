#include "clgantt/analysis/digest.h"

#include <stdlib.h>
#include <string.h>

static bool share_a_row(const struct command *a, const struct command *b)
{
	return a->queue == b->queue && a->row == b->row && a->kind == b->kind;
}

static void make(struct digest *digest, const struct history *history, uint64_t first)
{
	struct digest_entry entries[DIGEST_COMMANDS];
	const struct command *longest[DIGEST_COMMANDS];
	unsigned count = 0;

	for (unsigned place = 0; place < DIGEST_COMMANDS; place++) {
		const struct command *command = history_at(history, first + place);
		struct span span = command_span(command);
		unsigned at = 0;

		while (at < count && !share_a_row(longest[at], command))
			at++;
		if (at == count) {
			entries[count] =
				(struct digest_entry){span, 0, span.start_ns, 0, (uint16_t)place};
			longest[count++] = command;
		}

		struct digest_entry *entry = &entries[at];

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
		entries[at].kind = longest[at]->kind;
		entries[at].untimed = !command_timed(longest[at]);
	}
	digest->count = count;
	digest->entries = memcpy(memory_resize(digest->entries, count, sizeof(*entries)), entries,
				 count * sizeof(*entries));
}

const struct digest *digests_get(struct digests *digests, const struct history *history,
				 uint64_t block)
{
	size_t needed = history->capacity / DIGEST_COMMANDS + 2;

	if (digests->capacity < needed) {
		digests_free(digests);
		*digests = (struct digests){memory_zeroed(needed, sizeof(struct digest)), needed};
	}

	struct digest *digest = &digests->blocks[block % digests->capacity];

	if (digest->block != block + 1)
		make(digest, history, block * DIGEST_COMMANDS);
	digest->block = block + 1;
	return digest;
}

void digests_free(struct digests *digests)
{
	for (size_t i = 0; i < digests->capacity; i++)
		free(digests->blocks[i].entries);
	free(digests->blocks);
	*digests = (struct digests){0};
}
