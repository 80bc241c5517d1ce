#include "clgantt/trace/history.h"

#include "clgantt/base/text.h"

#include <stdlib.h>
#include <string.h>

void history_init(struct history *history, uint64_t capacity)
{
	*history = (struct history){
		.commands = memory_zeroed(capacity, sizeof(struct command)),
		.capacity = capacity,
		.unit_spans = memory_zeroed(HISTORY_UNIT_SPANS, sizeof(struct unit_span)),
	};
}

void history_free(struct history *history)
{
	for (unsigned i = 0; i < history->stretch_count; i++)
		free(history->stretches[i]);
	if (!history->borrowed)
		free(history->commands);
	free(history->stretches);
	free(history->unit_spans);
	names_free(&history->names);
	*history = (struct history){0};
}

static void *duplicate(const void *items, size_t count, size_t size)
{
	void *copy = memory_zeroed(MAX(count, 1), size);

	return count ? memcpy(copy, items, count * size) : copy;
}

void history_copy(struct history *copy, const struct history *history, uint64_t most, bool whole)
{
	uint64_t count = MIN(history->end - history->first, most);

	*copy = (struct history){
		.commands = memory_zeroed(count + 1, sizeof(struct command)),
		.capacity = count + 1,
		.first = history->end - count,
		.end = history->end,
		.unit_spans = duplicate(history->unit_spans,
					whole ? MIN(history->unit_span_end, HISTORY_UNIT_SPANS) : 0,
					sizeof(struct unit_span)),
		.unit_span_end = whole ? history->unit_span_end : 0,
		.stretches = memory_zeroed(history->stretch_count + 1, sizeof(struct stretch *)),
		.wait = history->wait,
		.eager = history->eager,
	};
	names_copy(&copy->names, &history->names);
	for (uint64_t index = copy->first; index < copy->end; index++)
		copy->commands[index % copy->capacity] = *history_at(history, index);
	for (unsigned i = 0; i < history->stretch_count; i++)
		if (whole || i + 1 == history->stretch_count)
			copy->stretches[copy->stretch_count++] =
				duplicate(history->stretches[i], 1, sizeof(struct stretch));
}

void history_close(struct history *history)
{
	struct stretch *stretch = history_current(history);

	if (stretch)
		stretch->horizon_ns = stretch->span.end_ns;
}

void history_open(struct history *history, const struct segment *segment)
{
	struct stretch *stretch = memory_zeroed(1, sizeof(*stretch));

	history_close(history);
	history->stretches = memory_room(history->stretches, history->stretch_count,
					 &history->stretch_capacity, sizeof(struct stretch *));
	if (history->stretch_count == HISTORY_STRETCHES && !history->borrowed) {
		history->first = MAX(history->first, history->stretches[0]->end);
		free(history->stretches[0]);
		history->stretch_count--;
		for (unsigned i = 0; i < history->stretch_count; i++)
			history->stretches[i] = history->stretches[i + 1];
	}
	stretch->segment = *segment;
	stretch->first = history->end;
	stretch->end = history->end;
	history->stretches[history->stretch_count++] = stretch;
}

void history_add(struct history *history, const struct command *command)
{
	struct stretch *stretch = history_current(history);
	struct span span = command_span(command);
	struct span life = command_life(command);
	uint16_t *rows = &stretch->rows[command->queue][command_track(command)];

	if (stretch->first == stretch->end) {
		stretch->span = span;
		stretch->horizon_ns = life.start_ns;
	}
	stretch->span.start_ns = MIN(stretch->span.start_ns, span.start_ns);
	stretch->span.end_ns = MAX(stretch->span.end_ns, span.end_ns);
	stretch->horizon_ns = MAX(stretch->horizon_ns, life.start_ns);
	/*
	 * Measured from the horizon, so that history_find holds if lives begin a little out of
	 * order.
	 */
	stretch->longest_life_ns = MAX(stretch->longest_life_ns,
				       MAX(life.end_ns, stretch->horizon_ns) - life.start_ns);
	stretch->queues = MAX(stretch->queues, command->queue + 1U);
	stretch->out_of_order[command->queue] = command->queue_mode == QUEUE_OUT_OF_ORDER;
	*rows = MAX(*rows, (uint16_t)(command->row + 1));

	history->commands[history->end++ % history->capacity] = *command;
	stretch->end = history->end;
	if (history->end - history->first > history->capacity)
		history->first++;
}

void history_add_unit_span(struct history *history, const struct unit_span *span)
{
	history->unit_spans[history->unit_span_end++ % HISTORY_UNIT_SPANS] = *span;
}

uint16_t history_name(struct history *history, const char *name)
{
	int number =
		names_add(&history->names, history->names.count + 1 < NAMES_MAX ? name : "others");

	return (uint16_t)(number < 0 ? NAMES_MAX - 1 : number);
}

struct span history_span(const struct history *history)
{
	struct span whole = {INT64_MAX, INT64_MIN};

	for (unsigned i = 0; i < history->stretch_count; i++) {
		const struct stretch *stretch = history->stretches[i];

		if (stretch->first < stretch->end)
			whole = (struct span){MIN(whole.start_ns, stretch->span.start_ns),
					      MAX(whole.end_ns, stretch->span.end_ns)};
	}
	return whole.start_ns <= whole.end_ns ? whole : (struct span){0, 0};
}

const struct stretch *history_stretch(const struct history *history, uint32_t segment)
{
	for (unsigned i = history->stretch_count; i--;)
		if (history->stretches[i]->segment.number == segment)
			return history->stretches[i];
	return NULL;
}

struct span history_complete(const struct history *history, const struct stretch *stretch)
{
	struct span complete = {stretch->span.start_ns, history_present(history, stretch)};

	if (history->first >= stretch->end)
		complete.start_ns = complete.end_ns;
	else if (history->first > stretch->first && history->eager)
		complete.start_ns = command_span(history_at(history, history->first)).end_ns;
	else if (history->first > stretch->first)
		complete.start_ns = command_life(history_at(history, history->first)).start_ns +
				    stretch->longest_life_ns;
	complete.start_ns = MIN(complete.start_ns, complete.end_ns);
	return complete;
}

/* The first command of the range whose life begins at or after a time. */
static uint64_t search(const struct history *history, struct index_range range, int64_t time_ns)
{
	while (range.first < range.end) {
		uint64_t middle = range.first + (range.end - range.first) / 2;

		if (command_life(history_at(history, middle)).start_ns < time_ns)
			range.first = middle + 1;
		else
			range.end = middle;
	}
	return range.first;
}

struct index_range history_find(const struct history *history, const struct stretch *stretch,
				struct span window)
{
	struct index_range range = {CLAMP(history->first, stretch->first, stretch->end),
				    stretch->end};

	range.first = search(history, range, window.start_ns - 2 * stretch->longest_life_ns);
	range.end = search(history, range, window.end_ns + stretch->longest_life_ns + 1);
	return range;
}
