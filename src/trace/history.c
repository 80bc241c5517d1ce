/* A ring of the latest commands, and the search for a window of time in it. */
#include "clgantt/trace/history.h"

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

static void free_range(struct segment_range *range)
{
	free(range->rows);
	free(range->out_of_order);
	free(range);
}

void history_free(struct history *history)
{
	for (unsigned i = 0; i < history->segment_count; i++)
		free_range(history->segments[i]);
	if (!history->borrowed)
		free(history->commands);
	free(history->segments);
	free(history->unit_spans);
	names_free(&history->names);
	*history = (struct history){0};
}

static struct segment_range *copy_range(const struct segment_range *range)
{
	struct segment_range *copy = memory_copy(range, 1, sizeof(*range));

	copy->rows = memory_copy(range->rows, range->queues, sizeof(*range->rows));
	copy->out_of_order = memory_copy(range->out_of_order, range->queues, sizeof(bool));
	return copy;
}

void history_copy(struct history *copy, const struct history *history, uint64_t most, bool whole)
{
	uint64_t count = MIN(history->end - history->first, most);

	*copy = (struct history){
		.commands = memory_zeroed(count + 1, sizeof(struct command)),
		.capacity = count + 1,
		.first = history->end - count,
		.end = history->end,
		.unit_spans =
			memory_copy(history->unit_spans,
				    whole ? MIN(history->unit_span_end, HISTORY_UNIT_SPANS) : 0,
				    sizeof(struct unit_span)),
		.unit_span_end = whole ? history->unit_span_end : 0,
		.segments =
			memory_zeroed(history->segment_count + 1, sizeof(struct segment_range *)),
		.open = history->open,
		.enqueues_far_ahead = history->enqueues_far_ahead,
	};
	names_copy(&copy->names, &history->names);
	memcpy(copy->name_places, history->name_places, sizeof(copy->name_places));
	memcpy(copy->names_placed, history->names_placed, sizeof(copy->names_placed));
	for (uint64_t index = copy->first; index < copy->end; index++)
		copy->commands[index % copy->capacity] = *history_at(history, index);
	for (unsigned i = 0; i < history->segment_count; i++)
		if (whole || i + 1 == history->segment_count)
			copy->segments[copy->segment_count++] = copy_range(history->segments[i]);
}

void history_keep_last_mode(struct history *copy)
{
	struct segment_range *range = history_current(copy);
	uint64_t oldest = MAX(range->first, copy->first);

	for (unsigned queue = 0; queue < range->queues; queue++)
		memset(range->rows[queue], 0, sizeof(range->rows[queue]));
	for (range->first = range->end; range->first > oldest; range->first--) {
		const struct command *command = history_at(copy, range->first - 1);
		uint16_t *rows = &range->rows[command->queue][command_track(command)];

		if (command_is_work(command) && program_mode_of(command) != range->mode)
			break;
		*rows = MAX(*rows, (uint16_t)(command->row + 1));
	}
}

void history_close(struct history *history)
{
	struct segment_range *range = history_current(history);

	if (range)
		range->horizon_ns = range->span.end_ns;
}

void history_open(struct history *history, const struct segment *segment)
{
	struct segment_range *range = memory_zeroed(1, sizeof(*range));

	history_close(history);
	history->segments = memory_room(history->segments, history->segment_count,
					&history->segment_capacity, sizeof(struct segment_range *));
	if (history->segment_count == HISTORY_SEGMENTS && !history->borrowed) {
		history->first = MAX(history->first, history->segments[0]->end);
		free_range(history->segments[0]);
		history->segment_count--;
		for (unsigned i = 0; i < history->segment_count; i++)
			history->segments[i] = history->segments[i + 1];
	}
	range->segment = *segment;
	range->first = history->end;
	range->end = history->end;
	history->segments[history->segment_count++] = range;
}

static void extend_spans(struct segment_range *range, const struct command *command)
{
	struct span span = command_span(command);
	struct span life = command_life(command);
	bool is_work = command_is_work(command);

	if (range->first == range->end) {
		range->with_host = span;
		range->horizon_ns = life.start_ns;
	}
	range->with_host = span_join(range->with_host, span);
	range->horizon_ns = MAX(range->horizon_ns, life.start_ns);
	if (!range->has_work)
		range->span = is_work ? span : range->with_host;
	else if (is_work)
		range->span = span_join(range->span, span);
	range->has_work |= is_work;
	/*
	 * Measure a life up to the horizon, so that history_find also finds commands that came a
	 * little out of order. Skip the long set-up calls before any work: they would widen every
	 * search.
	 */
	if (range->has_work)
		range->longest_life_ns = MAX(range->longest_life_ns,
					     MAX(life.end_ns, range->horizon_ns) - life.start_ns);
}

static void add_queues(struct segment_range *range, unsigned queues)
{
	size_t added = queues - range->queues;

	range->rows = memory_resize(range->rows, queues, sizeof(*range->rows));
	range->out_of_order = memory_resize(range->out_of_order, queues, sizeof(bool));
	memset(range->rows + range->queues, 0, added * sizeof(*range->rows));
	memset(range->out_of_order + range->queues, 0, added * sizeof(bool));
	range->queues = queues;
}

static void place_name(struct history *history, const struct command *command)
{
	unsigned track = command_track(command);
	int place = history->names_placed[track]++ % PLACES_IN_TURN + 1;

	history->name_places[command->name] = (int8_t)(track ? -place : place);
}

void history_add(struct history *history, const struct command *command)
{
	struct segment_range *range = history_current(history);

	if (command->queue >= range->queues)
		add_queues(range, command->queue + 1U);

	uint16_t *rows = &range->rows[command->queue][command_track(command)];

	if (command_is_work(command) && program_mode_of(command) != range->mode) {
		range->mode = program_mode_of(command);
		range->mode_since_ns = range->has_work ? command_span(command).start_ns : 0;
	}
	range->has_hidden_queues |= command->flags & COMMAND_SPREAD && command->stream > 1;
	if (command_is_work(command) && !history->name_places[command->name])
		place_name(history, command);
	extend_spans(range, command);
	range->out_of_order[command->queue] = command->queue_mode == QUEUE_OUT_OF_ORDER;
	*rows = MAX(*rows, (uint16_t)(command->row + 1));
	history->commands[history->end++ % history->capacity] = *command;
	range->end = history->end;
	if (history->end - history->first > history->capacity)
		history->first++;
}

bool history_index_of(const struct history *history, uint32_t id, uint64_t *index)
{
	uint64_t end = history->end;

	for (*index = history->first; *index < end;) {
		uint64_t middle = *index + (end - *index) / 2;

		if (id_precedes(history_at(history, middle)->id, id))
			*index = middle + 1;
		else
			end = middle;
	}
	return *index < history->end && history_at(history, *index)->id == id;
}

void history_annotate(const struct history *history, uint64_t index, struct readiness readiness)
{
	if (history_holds(history, index))
		history->commands[index % history->capacity].readiness = readiness;
}

void history_add_unit_span(struct history *history, const struct unit_span *span)
{
	history->unit_spans[history->unit_span_end++ % HISTORY_UNIT_SPANS] = *span;
}

uint16_t history_name(struct history *history, const char *name)
{
	/* The last place is kept for all the names that do not fit. */
	if (history->names.count + 1 == NAMES_MAX)
		names_add(&history->names, "others");

	int number = names_add(&history->names, name);

	return (uint16_t)(number < 0 ? NAMES_MAX - 1 : number);
}

struct span history_span(const struct history *history)
{
	struct span whole = {INT64_MAX, INT64_MIN};

	for (unsigned i = 0; i < history->segment_count; i++) {
		const struct segment_range *range = history->segments[i];

		if (range->first < range->end)
			whole = span_join(whole, range->with_host);
	}
	for (unsigned i = 0; history->open.now_ns && i < history->open.count; i++)
		whole = span_join(whole, history->open.each[i].span);
	return whole.start_ns <= whole.end_ns ? whole : (struct span){0, 0};
}

const struct segment_range *history_segment(const struct history *history, uint32_t segment)
{
	for (unsigned first = 0, end = history->segment_count; first < end;) {
		unsigned middle = first + (end - first) / 2;
		const struct segment_range *range = history->segments[middle];

		if (range->segment.number == segment)
			return range;
		if (range->segment.number < segment)
			first = middle + 1;
		else
			end = middle;
	}
	return NULL;
}

struct span history_complete(const struct history *history, const struct segment_range *range)
{
	struct span complete = {range->span.start_ns, history_present(history, range)};

	if (history->first >= range->end)
		complete.start_ns = complete.end_ns;
	else if (history->first > range->first && history->enqueues_far_ahead)
		complete.start_ns = command_span(history_at(history, history->first)).end_ns;
	else if (history->first > range->first)
		complete.start_ns = command_life(history_at(history, history->first)).start_ns +
				    range->longest_life_ns;
	complete.start_ns = MIN(complete.start_ns, complete.end_ns);
	return complete;
}

/* The first command of the range whose life begins at or after a time. */
static uint64_t search(const struct history *history, struct index_range indices, int64_t time_ns)
{
	while (indices.first < indices.end) {
		uint64_t middle = indices.first + (indices.end - indices.first) / 2;

		if (command_life(history_at(history, middle)).start_ns < time_ns)
			indices.first = middle + 1;
		else
			indices.end = middle;
	}
	return indices.first;
}

struct index_range history_find(const struct history *history, const struct segment_range *range,
				struct span window)
{
	struct index_range indices = {CLAMP(history->first, range->first, range->end), range->end};

	if (range->has_work && window.start_ns > range->span.start_ns)
		indices.first =
			search(history, indices, window.start_ns - 2 * range->longest_life_ns);
	indices.end = search(history, indices, window.end_ns + range->longest_life_ns + 1);
	return indices;
}
