/* Turns a key into a change of settings. */
#include "clgantt/ui/setting_keys.h"

#include "clgantt/base/text.h"

#include <inttypes.h>
#include <string.h>

enum { FLUSH_FACTOR = 4, FLUSH_MOST = 64 };

static void set(struct view_context *context, enum option_id id, int64_t value)
{
	const struct option_spec *spec = &option_specs[id];
	struct settings change = {0};

	/* A count's word stands for 0. */
	if (spec->type == TYPE_COUNT &&
	    (value < (spec->words ? 0 : spec->low) || value > spec->high)) {
		context_notify(context, "The range of %s is %" PRId64 " to %" PRId64 ".",
			       spec->name, spec->low, spec->high);
		return;
	}
	settings_set_number(&change, id, value);
	context_change(context, &change);
}

static void set_text(struct view_context *context, enum option_id id, const char *text)
{
	struct settings change = {0};
	struct error unused;

	settings_parse(&change, id, text, &unused);
	context_change(context, &change);
}

static void next_mode(struct view_context *context, int direction)
{
	const struct segment *segment = context_segment(context);
	int64_t mode = (context->source->request.workload.settings.mode + MODE_COUNT + direction) %
		       MODE_COUNT;

	if (mode == MODE_OUT_OF_ORDER && segment && segment->device.refuses_out_of_order) {
		context_notify(context, "Skipped out-of-order: this driver refuses such queues.");
		mode += direction;
	}
	set(context, OPTION_MODE, mode);
}

static void scale_groups(struct view_context *context, int direction)
{
	const struct mix *mix = context->source->request.workload.mix;
	int64_t groups = 1;

	for (unsigned i = 0; i < mix->step_count; i++)
		groups = MAX(groups,
			     workload_groups(&context->source->request.workload, &mix->steps[i]));
	set(context, OPTION_GROUPS, direction > 0 ? 2 * groups : groups / 2);
}

/* If the monitor was started with the user's own file, that file is part of the cycle. */
static void next_mix(struct setting_keys *keys, struct view_context *context, int direction)
{
	struct name_list mixes;

	config_file_list(CONFIG_MIX, &mixes);

	const char *next = config_file_next_name(&mixes, keys->mix_name, direction);
	bool wraps = strcmp(keys->mix_name, mixes.names[direction > 0 ? mixes.count - 1 : 0]) == 0;

	if (wraps && config_file_is_path(keys->first_mix))
		next = keys->first_mix;
	TEXT_SET(keys->mix_name, "%s", next);
	set_text(context, OPTION_MIX, next);
	if (strcmp(context->source->request.workload.settings.mix, next) == 0 &&
	    *context->source->request.workload.mix->about)
		context_notify(context, "Mix %s: %s.", next,
			       context->source->request.workload.mix->about);
}

static void next_flush(struct view_context *context)
{
	int64_t flush = 1;

	while (flush <= context->source->request.workload.settings.flush)
		flush *= FLUSH_FACTOR;
	set(context, OPTION_FLUSH, flush > FLUSH_MOST ? 1 : flush);
}

static void next_device(struct setting_keys *keys, struct view_context *context, int direction)
{
	const struct device_list *list = context->source->request.devices;
	struct error error;
	const struct device_info *current =
		list ? discovery_choose(list, context->source->request.workload.settings.device,
					&error)
		     : NULL;

	if (!current)
		return;
	if (list->count == 1) {
		context_notify(context, "There is no other OpenCL device.");
		return;
	}
	/* Continue from the device last asked for, so that one which refuses can be passed. */
	unsigned index =
		keys->device_asked ? keys->device_asked - 1 : (unsigned)(current - list->devices);

	keys->device_asked = (index + list->count + (unsigned)direction) % list->count + 1;
	set_text(context, OPTION_DEVICE, list->devices[keys->device_asked - 1].facts.id);
}

static int64_t next_number(const struct option_spec *spec, int64_t value, int direction)
{
	int64_t words = 0;

	if (spec->type == TYPE_SWITCH)
		return !value;
	if (spec->type == TYPE_COUNT)
		return value + direction;
	if (spec->type == TYPE_TIME)
		return CLAMP(scale_step(value, direction), spec->low, spec->high);
	do
		words++;
	while (spec->words[words]);
	return (value + words + direction) % words;
}

void setting_keys_step(struct setting_keys *keys, struct view_context *context, enum option_id id,
		       int direction)
{
	if (id == OPTION_DEVICE)
		next_device(keys, context, direction);
	else if (id == OPTION_MIX)
		next_mix(keys, context, direction);
	else if (id == OPTION_MODE)
		next_mode(context, direction);
	else
		set(context, id,
		    next_number(&option_specs[id],
				settings_number(&context->source->request.workload.settings, id),
				direction));
}

void setting_keys_start(struct setting_keys *keys, const char *first_mix)
{
	TEXT_SET(keys->mix_name, "%s", first_mix);
	TEXT_SET(keys->first_mix, "%s", first_mix);
}

void setting_keys_choose(struct setting_keys *keys, struct view_context *context,
			 const struct settings *change)
{
	const struct settings *asked = &context->source->request.workload.settings;

	context_change(context, change);
	if (change->given & OPTION_BIT(OPTION_MIX))
		setting_keys_start(keys, asked->mix);
	if (change->given & OPTION_BIT(OPTION_DEVICE))
		keys->device_asked = 0;
}

void setting_keys_press(struct setting_keys *keys, struct view_context *context,
			enum action_id action, int argument)
{
	switch (action) {
	case ACTION_MODE:
		next_mode(context, 1);
		break;
	case ACTION_PICK_MODE:
		set(context, OPTION_MODE, argument);
		break;
	case ACTION_GROUPS:
		scale_groups(context, argument);
		break;
	case ACTION_QUEUES:
		setting_keys_step(keys, context, OPTION_QUEUES, argument);
		break;
	case ACTION_MIX:
		next_mix(keys, context, 1);
		break;
	case ACTION_FLUSH:
		next_flush(context);
		break;
	case ACTION_SYNC:
		setting_keys_step(keys, context, OPTION_SYNC, 1);
		break;
	case ACTION_PROFILING:
		setting_keys_step(keys, context, OPTION_PROFILING, 1);
		break;
	default:
		next_device(keys, context, 1);
	}
}
