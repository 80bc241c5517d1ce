/* Adds spans to a set, merging those that touch. */
#include "clgantt/trace/span.h"

#include <string.h>

int64_t span_set_add(struct span_set *set, struct span span)
{
	struct span *spans = set->spans;
	struct span merged = span;
	int64_t fresh_ns = span_length(span);
	unsigned after = set->count;

	while (after && spans[after - 1].start_ns > span.end_ns)
		after--;

	unsigned at = after;

	for (; at && spans[at - 1].end_ns >= span.start_ns; at--) {
		fresh_ns -= span_length(span_clip(span, spans[at - 1]));
		merged = span_join(merged, spans[at - 1]);
	}
	if (after < set->count)
		memmove(spans + at + 1, spans + after, (set->count - after) * sizeof(*spans));
	spans[at] = merged;
	set->count = set->count + 1 - (after - at);

	if (set->count > SPAN_SET_SIZE) {
		set->count = SPAN_SET_SIZE / 2;
		int64_t floor_ns = spans[set->count].end_ns;

		set->floor_ns = set->forgetful ? MAX(set->floor_ns, floor_ns) : floor_ns;
		set->forgetful = true;
		memmove(spans, spans + set->count + 1, set->count * sizeof(*spans));
	}
	return fresh_ns;
}

bool span_set_is_free(const struct span_set *set, struct span span)
{
	if (set->forgetful && span.start_ns < set->floor_ns)
		return false;
	for (unsigned at = set->count; at && set->spans[at - 1].end_ns > span.start_ns; at--)
		if (span_overlaps(set->spans[at - 1], span))
			return false;
	return true;
}
