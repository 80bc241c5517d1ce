/* Sorts an array of commands in place, by time or by id, with little spare memory. */
#include "clgantt/formats/sort_commands.h"

#include <stdlib.h>
#include <string.h>

enum { CACHED_COMMANDS = 8192, CACHE_LINE_BYTES = 64 };

static void swap(struct command *commands, uint32_t *places, size_t a, size_t b)
{
	struct command command = commands[a];
	uint32_t place = places[a];

	commands[a] = commands[b];
	places[a] = places[b];
	commands[b] = command;
	places[b] = place;
}

void sort_to_places(struct command *commands, uint32_t *places, size_t count)
{
	size_t *filled = memory_zeroed(count / CACHED_COMMANDS + 1, sizeof(*filled));

	for (size_t first = 0; first < count; first += CACHED_COMMANDS) {
		size_t end = MIN(first + CACHED_COMMANDS, count);

		for (size_t at = 0; (at = first + filled[first / CACHED_COMMANDS]) < end;) {
			size_t block = places[at] / CACHED_COMMANDS;
			size_t to = block * CACHED_COMMANDS + filled[block]++;
			const char *later = (const char *)&commands[MIN(to + 2, count - 1)];

			for (size_t byte = 0; byte < sizeof(*commands); byte += CACHE_LINE_BYTES)
				__builtin_prefetch(later + byte);
			__builtin_prefetch(&places[MIN(to + 2, count - 1)]);
			swap(commands, places, at, to);
		}
		for (size_t at = first; at < end; at++)
			while (places[at] != at)
				swap(commands, places, at, places[at]);
	}
	free(filled);
}

static bool comes_first(struct sort_key a, struct sort_key b, const struct command *commands)
{
	return a.time_ns != b.time_ns ? a.time_ns < b.time_ns
				      : command_span(&commands[a.from]).start_ns <
						command_span(&commands[b.from]).start_ns;
}

/*
 * A stable merge sort. Unlike qsort, it needs spare room for only half of the keys, and passes over
 * those that are in order already, as each queue's rows mostly are.
 */
static void merge_sort(struct sort_key *keys, size_t count, const struct command *commands)
{
	struct sort_key *spare = memory_resize(NULL, count / 2, sizeof(*keys));

	for (size_t width = 1; width < count; width *= 2)
		for (size_t middle = width; middle < count; middle += 2 * width) {
			size_t left = middle;
			size_t right = MIN(width, count - middle);

			if (!comes_first(keys[middle], keys[middle - 1], commands))
				continue;
			memcpy(spare, keys + middle, right * sizeof(*keys));
			for (size_t to = middle + right; right;)
				keys[--to] = left > middle - width &&
							     comes_first(spare[right - 1],
									 keys[left - 1], commands)
						     ? keys[--left]
						     : spare[--right];
		}
	free(spare);
}

/* Corrects each distance in rows for the rows' new places. */
static void move_distances(const struct command *commands, const uint32_t *places, size_t count,
			   uint32_t *wait_lists)
{
	for (uint32_t i = 0; i < count; i++) {
		uint32_t *distance = &wait_lists[commands[i].waits + 1];

		if (commands[i].waits && *distance <= i)
			*distance = places[i] - MIN(places[i - *distance], places[i]);
	}
}

/* The caller frees it. */
static uint32_t *places_of(const struct sort_key *sorted, size_t count)
{
	uint32_t *places = memory_zeroed(count, sizeof(*places));

	for (uint32_t i = 0; i < count; i++)
		places[sorted[i].from] = i;
	return places;
}

void sort_keys_by_time(struct command *commands, struct sort_key *keys, size_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		keys[i] = (struct sort_key){i ? keys[i - 1].time_ns : INT64_MIN, i};
		if (command_placed(&commands[i]))
			keys[i].time_ns = command_life(&commands[i]).start_ns;
	}
	merge_sort(keys, count, commands);
}

void sort_by_time(struct command *commands, struct sort_key *keys, size_t count,
		  uint32_t *wait_lists)
{
	int64_t time_ns = INT64_MIN;
	bool sorted = true;

	for (size_t i = 0; sorted && i < count; i++)
		if (command_placed(&commands[i])) {
			sorted = command_life(&commands[i]).start_ns > time_ns;
			time_ns = command_life(&commands[i]).start_ns;
		}
	if (sorted)
		return;
	sort_keys_by_time(commands, keys, count);

	uint32_t *places = places_of(keys, count);

	if (wait_lists)
		move_distances(commands, places, count, wait_lists);
	sort_to_places(commands, places, count);
	free(places);
}

bool sort_keys_by_id(const struct command *commands, struct sort_key *keys, size_t count)
{
	bool sorted = true;

	for (uint32_t i = 0; i < count; i++) {
		keys[i] = (struct sort_key){commands[i].id, i};
		sorted &= !i || commands[i - 1].id <= commands[i].id;
	}
	if (!sorted)
		merge_sort(keys, count, commands);
	return sorted;
}

void sort_by_id(struct command *commands, struct sort_key *keys, size_t count)
{
	if (sort_keys_by_id(commands, keys, count))
		return;

	uint32_t *places = places_of(keys, count);

	sort_to_places(commands, places, count);
	free(places);
}
