/* Puts a kernel's blocker into the words that stand beside its bar in the demo. */
#include "clgantt/ui/demo/wait_note.h"

#include "clgantt/analysis/order/blockers.h"
#include "clgantt/base/text.h"
#include "clgantt/ui/demo/burst.h"

#include <string.h>

/* Of a longer run, only the kernels with a lower number are listed. */
enum { LISTED_BELOW = 32 };

static unsigned step_of(const struct history *excerpt, const struct mix *mix, unsigned number)
{
	const char *name = history_name_of(excerpt, burst_kernel(excerpt, number)->name);
	unsigned step = 0;

	while (step + 1 < mix->step_count && strcmp(mix->steps[step].name, name) != 0)
		step++;
	return step;
}

/* A bit for each kernel in its wait list, or in the round before its barrier. */
static unsigned all_awaited(const struct history *excerpt, const struct mix *mix, unsigned number)
{
	const struct command *kernel = burst_kernel(excerpt, number);
	unsigned after = mix->steps[step_of(excerpt, mix, number)].after;
	unsigned numbers = 0;

	for (unsigned earlier = 1; earlier < MIN(number, LISTED_BELOW); earlier++)
		if (kernel->readiness.blocker == BLOCKER_BARRIER
			    ? earlier + command_stream(kernel) < number
			    : after & 1U << step_of(excerpt, mix, earlier))
			numbers |= 1U << earlier;
	return numbers;
}

/* A single late enqueue has the same blocker as a wait, so a wait must precede every kernel. */
static bool host_waits_for_each(const struct history *excerpt)
{
	for (unsigned number = 2; number <= excerpt->end; number++)
		if (burst_kernel(excerpt, number)->readiness.blocker != BLOCKER_HOST_WAIT)
			return false;
	return true;
}

/* What OpenCL's rules, or the host, made it wait for. */
static struct wait_note note_order(const struct history *excerpt, const struct mix *mix,
				   unsigned number)
{
	const struct readiness *readiness = &burst_kernel(excerpt, number)->readiness;
	struct wait_note note = {0};
	uint64_t index = 0;
	char list[32];

	if (!history_index_of(excerpt, readiness->blocker_id, &index))
		return note;
	note.awaited = (unsigned)index + 1;
	burst_list(all_awaited(excerpt, mix, number), list, sizeof(list));
	if (readiness->blocker == BLOCKER_EVENT) {
		TEXT_SET(note.text, "waits for event%s %s", strchr(list, ' ') ? "s" : "", list);
		TEXT_SET(note.brief, "needs %s", list);
	} else if (readiness->blocker == BLOCKER_BARRIER) {
		TEXT_SET(note.brief, "the barrier");
		TEXT_SET(note.text, "barrier: waits for %s", list);
	} else if (readiness->blocker == BLOCKER_QUEUE) {
		TEXT_SET(note.text, "behind %u in the queue", note.awaited);
		TEXT_SET(note.brief, "behind %u", note.awaited);
		note.awaited = 0;
	} else if (history_at(excerpt, index)->flags & COMMAND_HELD_HOST) {
		TEXT_SET(note.text, "the driver holds the host for %u", note.awaited);
		note.awaited = 0;
	} else if (host_waits_for_each(excerpt)) {
		TEXT_SET(note.text, "the host waits for %u", note.awaited);
	} else {
		note.awaited = 0;
	}
	return note;
}

struct wait_note wait_note_of(const struct history *excerpt, const struct mix *mix, unsigned number)
{
	const struct command *kernel = burst_kernel(excerpt, number);
	struct span held = {kernel->readiness.ready_ns, command_span(kernel).start_ns};

	if (!command_timed(kernel) || held.start_ns == NO_TIME)
		return (struct wait_note){0};

	struct wait_note note = note_order(excerpt, mix, number);
	int64_t ordered_ns = held.start_ns - command_life(kernel).start_ns;
	enum blocker after_ready = blockers_after_ready(excerpt, history_current(excerpt), kernel);

	/* Describe whichever lasted longer: the wait until it was ready, or the wait after that. */
	if (after_ready == BLOCKER_COUNT || span_length(held) <= ordered_ns)
		return note;
	return after_ready == BLOCKER_DEVICE
		       ? (struct wait_note){"waits for a free unit", "no free unit", note.awaited}
		       : (struct wait_note){"ready, but not started", "ready, held", note.awaited};
}
