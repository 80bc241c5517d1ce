/* Finds the slices that only group others. */
#include "clgantt/formats/chrome/chrome_groups.h"

#include <stdlib.h>

struct bar {
	struct span span;
	uint32_t index;
	uint16_t track;
};

static int outer_first(const void *a, const void *b)
{
	const struct bar *first = a;
	const struct bar *second = b;

	if (first->track != second->track)
		return first->track - second->track;
	if (first->span.start_ns != second->span.start_ns)
		return first->span.start_ns < second->span.start_ns ? -1 : 1;
	return (first->span.end_ns < second->span.end_ns) -
	       (first->span.end_ns > second->span.end_ns);
}

/* Where slices cross, the track shows kernels that overlap, and so may those that enclose others.
 */
static uint64_t mark_track(struct chrome_slices *slices, const struct bar *first,
			   const struct bar *end)
{
	uint64_t groups = 0;

	for (const struct bar *bar = first; bar + 1 < end; bar++)
		if (bar[1].span.start_ns + US < bar->span.end_ns &&
		    bar[1].span.end_ns > bar->span.end_ns + US)
			return 0;
	for (const struct bar *bar = first; bar + 1 < end; bar++)
		if (bar[1].span.end_ns <= bar->span.end_ns &&
		    span_length(bar[1].span) < span_length(bar->span)) {
			slices->each[bar->index].is_group = true;
			groups++;
		}
	return groups;
}

/* A tracer that gives its commands ids or categories, or names its queues' modes, writes no groups.
 */
uint64_t chrome_groups_mark(struct chrome_slices *slices)
{
	struct bar *bars = NULL;
	size_t capacity = 0;
	size_t count = 0;
	uint64_t groups = 0;

	for (uint32_t i = 0; i < slices->loaded->count; i++) {
		const struct command *command = &slices->loaded->commands[i];
		const struct chrome_track *track = &slices->tracks.each[slices->each[i].track];

		if (!track->on_device || track->queue_mode ||
		    track->signs & (SIGN_DEVICE_CATEGORY | SIGN_COMMAND_ID | SIGN_STAGES) ||
		    !command_stamped(command) || command->start_ns == command->end_ns)
			continue;
		bars = memory_room(bars, count, &capacity, sizeof(*bars));
		bars[count++] = (struct bar){command_span(command), i, slices->each[i].track};
	}
	if (count)
		qsort(bars, count, sizeof(*bars), outer_first);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && bars[end].track == bars[first].track)
			end++;
		groups += mark_track(slices, bars + first, bars + end);
	}
	free(bars);
	return groups;
}
