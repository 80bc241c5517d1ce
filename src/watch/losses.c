/* Reads each process's counts of what it could not report, and words the notes. */
#include "clgantt/watch/losses.h"

#include <inttypes.h>

void losses_count(struct losses *losses, struct watched_process *process, bool is_last)
{
	int64_t dropped_until_ns = process->shared->dropped_until_ns;

	if (dropped_until_ns != process->dropped_until_ns)
		merger_note_gap(process->viewer->merger, dropped_until_ns);
	process->dropped_until_ns = dropped_until_ns;
	process->dropped_calls = MIN(process->shared->dropped_calls, UINT32_MAX);
	for (unsigned i = 0; i < SHARED_DEVICES; i++) {
		struct device_use *use = &process->uses[i];
		uint64_t dropped = MIN(process->shared->dropped[i], UINT32_MAX);
		uint64_t enqueued =
			MIN(process->shared->enqueued[i], use->received + dropped + UINT32_MAX);
		uint64_t unfinished =
			is_last ? enqueued - MIN(enqueued, use->received + dropped) : 0;

		if (dropped + unfinished <= use->dropped || process_device(process, i) == NO_DEVICE)
			continue;
		losses->unfinished += unfinished;
		merger_count_lost(process->viewer->merger, use->device,
				  dropped + unfinished - use->dropped);
		use->dropped = dropped;
		losses->has_commands = true;
	}
}

void losses_end_process(struct losses *losses, const struct watched_process *process)
{
	const struct shared_memory *shared = process->shared;
	uint16_t unknown = shared->unknown_call;
	char name[SHARED_NAME_SIZE];

	losses->unwatched += MIN(shared->unwatched, UINT32_MAX);
	losses->unordered += MIN(shared->unordered, UINT32_MAX);
	losses->dropped_calls += process->dropped_calls;
	if (!unknown || unknown >= SHARED_NAMES)
		return;
	process_name(process, unknown, name, sizeof(name));
	trace_missing(process->viewer->trace,
		      "the program fetched %s; any commands enqueued through that are missing",
		      name);
}

static void note_count(struct trace *trace, uint64_t count, const char *what)
{
	if (count)
		trace_caveat(trace, "%s: %" PRIu64, what, count);
}

void losses_note(const struct losses *losses, struct trace *trace)
{
	note_count(trace, losses->unfinished,
		   "commands not seen to finish before the end, and counted as dropped");
	if (losses->dropped_calls)
		trace_missing(trace,
			      "calls on the host that came faster than clgantt could read them, "
			      "and are left out: %" PRIu64,
			      losses->dropped_calls);
	note_count(trace, losses->unordered,
		   "commands that may not have run alone, as keeping them apart could have hung "
		   "the program (user events, native kernels or threads in blocking calls)");
	if (losses->refused)
		trace_missing(
			trace,
			"records from the program that made no sense, and are left out: %" PRIu64,
			losses->refused);
	if (losses->unwatched)
		trace_missing(trace,
			      "commands that are left out, because only %d devices and sub-devices "
			      "are watched: %" PRIu64,
			      SHARED_DEVICES, losses->unwatched);
}
