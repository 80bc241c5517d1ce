/* Stores a file's lists of accesses. */
#include "clgantt/trace/access.h"

#include <stdlib.h>

uint32_t access_lists_add(struct access_lists *lists, struct access_list list)
{
	for (size_t i = 0; i < list.count; i++) {
		lists->accesses = memory_room(lists->accesses, lists->access_count,
					      &lists->access_capacity, sizeof(*lists->accesses));
		lists->accesses[lists->access_count++] = list.each[i];
	}
	lists->ends =
		memory_room(lists->ends, lists->count, &lists->capacity, sizeof(*lists->ends));
	lists->ends[lists->count++] = lists->access_count;
	return (uint32_t)lists->count;
}

struct access_list access_lists_find(const struct access_lists *lists, uint32_t number)
{
	if (!number)
		return NO_ACCESSES;

	size_t first = number > 1 ? lists->ends[number - 2] : 0;

	return (struct access_list){lists->ends[number - 1] - first, lists->accesses + first};
}

void access_lists_free(struct access_lists *lists)
{
	free(lists->accesses);
	free(lists->ends);
	*lists = (struct access_lists){0};
}
