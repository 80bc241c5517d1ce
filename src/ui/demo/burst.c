/* Copies a burst out of a history, and works out the order in which its kernels finished. */
#include "clgantt/ui/demo/burst.h"

#include "clgantt/base/text.h"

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

static struct span span_of(const struct history *history, struct index_range kernels)
{
	struct span span = {INT64_MAX, INT64_MIN};

	for (uint64_t index = kernels.first; index < kernels.end; index++) {
		const struct command *kernel = history_at(history, index);

		span = span_join(span, (struct span){command_life(kernel).start_ns,
						     command_span(kernel).end_ns});
	}
	return span;
}

/* Whatever else the machine does can only delay a burst, so the quickest is the least disturbed. */
unsigned burst_find_quickest(const struct history *history, unsigned size,
			     struct index_range *quickest)
{
	const struct segment_range *range = history_current(history);
	unsigned count = 0;

	for (uint64_t first = MAX(range->first, history->first); first + size <= range->end;
	     first++) {
		struct index_range burst = {first, first + size};

		if (history_at(history, first)->number % size != 1)
			continue;
		if (!count++ ||
		    span_length(span_of(history, burst)) < span_length(span_of(history, *quickest)))
			*quickest = burst;
	}
	return count;
}

struct span burst_span(const struct history *burst)
{
	return span_of(burst, (struct index_range){burst->first, burst->end});
}

int64_t burst_finish_ns(const struct history *burst, unsigned number)
{
	return command_span(burst_kernel(burst, number)).end_ns - burst_span(burst).start_ns;
}

int64_t burst_serial_ns(const struct history *burst)
{
	int64_t sum_ns = 0;

	for (unsigned number = 1; number <= burst->end; number++)
		sum_ns += burst_kernel(burst, number)->solo_ns;
	return sum_ns;
}

/* A tie is no overtaking. */
unsigned burst_place(const struct history *burst, unsigned number)
{
	int64_t own_ns = burst_finish_ns(burst, number);
	unsigned place = 1;

	for (unsigned other = 1; other <= burst->end; other++) {
		int64_t other_ns = burst_finish_ns(burst, other);

		place += other_ns < own_ns || (other_ns == own_ns && other < number);
	}
	return place;
}

unsigned burst_finisher(const struct history *burst, unsigned place)
{
	unsigned number = 1;

	while (number < burst->end && burst_place(burst, number) != place)
		number++;
	return number;
}

void burst_list(unsigned numbers, char *text, size_t size)
{
	const char *before = "";

	*text = '\0';
	for (unsigned number = 0; numbers; number++, numbers >>= 1)
		if (numbers & 1) {
			text_append(text, size, "%s%u", numbers == 1 && *before ? " and " : before,
				    number);
			before = ", ";
		}
}
