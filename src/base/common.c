/* Allocation that aborts on failure, and a division that is safe from zero. */
#include "clgantt/base/common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
	if (!memory) {
		fputs("clgantt: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, MAX(count, 1), size));
}

void *memory_copy(const void *memory, size_t count, size_t size)
{
	void *copy = memory_resize(NULL, count, size);

	return count ? memcpy(copy, memory, count * size) : copy;
}

void *memory_room(void *array, size_t count, size_t *capacity, size_t size)
{
	if (count < *capacity)
		return array;
	*capacity = MAX(2 * count, 8);
	return memory_resize(array, *capacity, size);
}

FILE *memory_stream(char **text, size_t *size)
{
	return checked(open_memstream(text, size));
}

double ratio(int64_t part, int64_t whole)
{
	return whole > 0 ? (double)part / (double)whole : (double)NAN;
}
