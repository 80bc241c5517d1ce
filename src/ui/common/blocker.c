/* Looks up the record that the selected command waited for. */
#include "clgantt/ui/common/view_context.h"

#include "clgantt/analysis/order/blockers.h"

static const struct command *selected(const struct view_context *context)
{
	return history_at(context_history(context), context->viewport.selected - 1);
}

struct selected_blocker blocker_by_order(const struct view_context *context)
{
	const struct history *shown = context_history(context);
	const struct command *command = selected(context);
	const struct readiness *readiness = &command->readiness;
	struct selected_blocker found = {readiness->blocker, NO_TIME, NULL, context->device};

	if (readiness->ready_ns != NO_TIME)
		found.waited_ns = readiness->ready_ns - command_life(command).start_ns;
	if (!readiness->blocker_id)
		return found;
	if (history_index_of(shown, readiness->blocker_id, &found.index))
		found.record = history_at(shown, found.index);
	else if (trace_find(&context->source->trace, readiness->blocker_id, &found.device) &&
		 found.device != context->device &&
		 history_index_of(&found.device->history, readiness->blocker_id, &found.index))
		found.record = history_at(&found.device->history, found.index);
	return found;
}

struct selected_blocker blocker_last(const struct view_context *context)
{
	const struct history *history = context_history(context);
	const struct command *command = selected(context);
	const struct segment_range *range = history_segment(history, command->segment);
	struct selected_blocker found = blocker_by_order(context);
	struct span wait = {command->readiness.ready_ns, command_span(command).start_ns};

	found.after_ready = range ? blockers_after_ready(history, range, command) : BLOCKER_COUNT;
	if (found.after_ready == BLOCKER_COUNT || command->flags & COMMAND_UNTIMED)
		return found;

	struct index_range near = history_find(history, range, wait);
	int64_t latest_ns = wait.start_ns + 1;

	for (uint64_t index = near.first; index < near.end; index++) {
		const struct command *other = history_at(history, index);
		int64_t end_ns = command_span(other).end_ns;

		if (command_is_work(other) && end_ns >= latest_ns && end_ns <= wait.end_ns) {
			found = (struct selected_blocker){
				found.after_ready, span_length(wait), other, context->device, index,
				found.after_ready};
			latest_ns = end_ns;
		}
	}
	return found;
}
