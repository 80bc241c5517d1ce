/* Turns the leading finding into the key that would show it cured. */
#include "clgantt/ui/screen.h"

#include "clgantt/ui/keys.h"

static enum remedy remedy_for(const struct view_context *context)
{
	const struct result *result = &context->measured.result;
	const struct settings *settings = &result->segment.settings;
	const struct finding *lead = diagnosis_lead(&result->diagnosis);
	enum remedy remedy = lead ? lead->kind->remedy : REMEDY_MORE_GROUPS;
	bool one_device =
		!context->source->request.devices || context->source->request.devices->count < 2;

	if (settings->queues == 1 &&
	    (!lead || remedy == REMEDY_STREAMS_OR_SYNC || settings->mode == MODE_MULTI_QUEUE))
		return REMEDY_MORE_QUEUES;
	if (remedy == REMEDY_STREAMS_OR_SYNC)
		remedy = REMEDY_SYNC;
	if (remedy == REMEDY_OUT_OF_ORDER && result->segment.device.refuses_out_of_order)
		return REMEDY_MULTI_QUEUE;
	if (remedy == REMEDY_SYNC && settings->sync == SYNC_NONE)
		return REMEDY_MIX;
	if ((remedy == REMEDY_FEWER_GROUPS && result->figures.counts.most_groups == 1) ||
	    (remedy == REMEDY_PROFILING && !settings->profiling))
		remedy = REMEDY_DEVICE;
	if (remedy == REMEDY_MORE_GROUPS && result->diagnosis.verdict != VERDICT_CONCURRENT)
		return REMEDY_MIX;
	return remedy == REMEDY_DEVICE && one_device ? REMEDY_NONE : remedy;
}

void hint_write(const struct monitor *monitor, char *text, size_t size)
{
	const struct view_context *context = &monitor->context;
	static const struct {
		enum action_id action;
		int binding;
		const char *purpose;
	} hints[REMEDY_COUNT] = {
		[REMEDY_OUT_OF_ORDER] = {ACTION_MODE, 0, "for the next queue mode"},
		[REMEDY_MULTI_QUEUE] = {ACTION_PICK_MODE, MODE_MULTI_QUEUE, "for separate queues"},
		[REMEDY_FEWER_GROUPS] = {ACTION_GROUPS, 1, "for fewer work-groups"},
		[REMEDY_MORE_GROUPS] = {ACTION_GROUPS, 0,
					"to add work-groups until the gain is gone"},
		[REMEDY_FEWER_QUEUES] = {ACTION_QUEUES, 1, "for fewer queues"},
		[REMEDY_MORE_QUEUES] = {ACTION_QUEUES, 0, "for more streams of work"},
		[REMEDY_SYNC] = {ACTION_SYNC, 0, "for another sync pattern"},
		[REMEDY_FLUSH] = {ACTION_FLUSH, 0, "for another flush interval"},
		[REMEDY_MIX] = {ACTION_MIX, 0, "for another mix"},
		[REMEDY_PROFILING] = {ACTION_PROFILING, 0, "to try without profiling"},
		[REMEDY_DEVICE] = {ACTION_DEVICE, 0, "for another device"},
	};
	enum remedy remedy = context_can_change(context) ? remedy_for(context) : REMEDY_NONE;

	*text = '\0';
	if (!context_can_change(context) && monitor->view != VIEW_FINDINGS &&
	    diagnosis_first_fault(&context->measured.result.diagnosis))
		text_format(text, size, "Press Tab until Findings for the cure.");
	if (remedy != REMEDY_NONE)
		text_format(text, size, "Press %c %s.",
			    actions[hints[remedy].action].bindings[hints[remedy].binding].key,
			    hints[remedy].purpose);
}
