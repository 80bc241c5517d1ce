/*
 * Small helpers that every module uses. Allocation never returns NULL: it is for the program's
 * own bounded structures, and aborts if even those do not fit.
 */
#ifndef CLGANTT_BASE_COMMON_H
#define CLGANTT_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define CLGANTT_VERSION "0.3.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define MIB INT64_C(1048576)

/* A time or a duration that is not known. Unknown real numbers are NAN. */
#define NO_TIME INT64_MIN

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

/* The array, grown if need be so that it has room for one more than `count` items. */
void *memory_room(void *array, size_t count, size_t *capacity, size_t size)
	__attribute__((returns_nonnull));

/* As open_memstream(3). */
FILE *memory_stream(char **text, size_t *size) __attribute__((returns_nonnull));

/* part / whole, or NAN unless whole is positive. */
double ratio(int64_t part, int64_t whole);

#endif
