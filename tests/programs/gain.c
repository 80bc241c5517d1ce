/* Three rounds are enough for the median to leave out the first, in which the driver warms up. */
#include "gain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 3 };

static int ascending(const void *a, const void *b)
{
	const int64_t *first = a;
	const int64_t *second = b;

	return (*first > *second) - (*first < *second);
}

static int64_t median(int64_t *times_ns)
{
	qsort(times_ns, ROUNDS, sizeof(*times_ns), ascending);
	return times_ns[ROUNDS / 2];
}

void gain_print(timed_loop *loop, long work)
{
	int64_t uncured_ns[ROUNDS];
	int64_t cured_ns[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		uncured_ns[i] = loop(false);
		cured_ns[i] = loop(true);
	}
	printf("{\"work\": %ld, \"uncured_ns\": %" PRId64 ", \"cured_ns\": %" PRId64 "}\n", work,
	       median(uncured_ns), median(cured_ns));
}
