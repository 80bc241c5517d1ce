/* Joins a source to the views: it passes on what the source yields, and the passing of time. */
#include "clgantt/ui/monitor.h"

#include "clgantt/base/text.h"

#include <stdlib.h>

#define MOTION_NS (100 * MS)

bool monitor_set_theme(struct monitor *monitor, const char *name, struct error *error)
{
	struct theme theme;

	TEXT_SET(monitor->theme_tried, "%s", name);
	if (!theme_load(name, &theme, error))
		return false;
	monitor->theme = theme;
	TEXT_SET(monitor->theme_name, "%s", name);
	return true;
}

void monitor_next_theme(struct monitor *monitor, int direction)
{
	struct name_list themes;
	struct error error;

	config_file_list(CONFIG_THEME, &themes);
	if (monitor_set_theme(monitor,
			      config_file_next_name(&themes, monitor->theme_tried, direction),
			      &error))
		context_notify(&monitor->context, "Theme: %s.", monitor->theme_name);
	else
		context_notify(&monitor->context, "%s.", error.text);
}

void monitor_show_view(struct monitor *monitor, enum view_id view)
{
	monitor->view = view;
	if (views[view]->open)
		views[view]->open(monitor->view_states[view], &monitor->context);
}

static void show_device(struct monitor *monitor, const struct device_trace *device)
{
	struct view_context *context = &monitor->context;

	file_browser_close(&monitor->browser, context);
	viewport_free(&context->viewport);
	context->device = device;
	context->follows_row = false;
	context->measured.valid = false;
	if (context->place == IN_FILE)
		file_browser_open(&monitor->browser, context);
}

void monitor_move_to_device(struct monitor *monitor, const struct device_trace *device)
{
	struct view_context *context = &monitor->context;
	struct viewport *viewport = &context->viewport;
	struct scale scale = viewport->scale;
	bool zoomed = viewport->zoomed;
	bool frozen = viewport->frozen;
	bool shares_axis = context_range_of(context, device);

	if (device == context->device)
		return;
	show_device(monitor, device);
	monitor_tick(monitor, context->now_ns);
	if (frozen)
		viewport_freeze(viewport, &device->history);
	if (shares_axis && context_range_of(context, device)) {
		viewport->scale = scale;
		viewport->zoomed = zoomed;
	}
}

void monitor_grant_device(struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	struct viewport *viewport = &context->viewport;
	struct wanted_device wanted = context->wanted;

	context->wanted = (struct wanted_device){0};
	if (!wanted.device)
		return;
	monitor_move_to_device(monitor, wanted.device);
	viewport->selected = 0;
	if (wanted.selected)
		viewport_freeze(viewport, &wanted.device->history);
	if (viewport->frozen && history_holds(&viewport->copy, wanted.selected - 1))
		(wanted.reveals ? viewport_reveal : viewport_choose)(viewport, wanted.selected - 1);
}

/* Goes over to browsing once the source has ended, if it has left anything to browse. */
static void follow_source(struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	const struct trace *trace = &context->source->trace;

	if (!context->device && trace->device_count)
		context->device = trace->devices[0];
	if (context->source->state != SOURCE_ENDED || !context->device ||
	    context->viewport.complete)
		return;
	context->place = IN_FILE;
	file_browser_open(&monitor->browser, context);
	if (trace->note_count)
		context_notify(context, "%s.", trace->notes[0]);
}

static enum place place_of(const struct source *source, bool demo)
{
	if (source->ops->change)
		return demo ? IN_DEMO : IN_LIVE;
	return source->state == SOURCE_ENDED ? IN_FILE : IN_WATCH;
}

struct monitor *monitor_new(struct source *source, bool demo, const char *theme,
			    struct error *error)
{
	struct monitor *monitor = memory_zeroed(1, sizeof(*monitor));
	enum place place = place_of(source, demo);

	if (!monitor_set_theme(monitor, theme, error)) {
		free(monitor);
		return NULL;
	}
	monitor->context.source = source;
	monitor->context.place = place;
	setting_keys_start(&monitor->setting_keys, source->request.workload.settings.mix);
	for (enum view_id view = 0; view < VIEW_COUNT; view++)
		if (views[view]->places & place &&
		    (!views[view]->suits || views[view]->suits(source)))
			monitor->view_states[view] =
				memory_zeroed(1, MAX(views[view]->state_size, 1));
	follow_source(monitor);
	monitor_show_view(monitor, demo ? VIEW_DEMO : VIEW_CHART);
	return monitor;
}

void monitor_free(struct monitor *monitor)
{
	for (enum view_id view = 0; view < VIEW_COUNT; view++) {
		if (monitor->view_states[view] && views[view]->free)
			views[view]->free(monitor->view_states[view]);
		free(monitor->view_states[view]);
	}
	file_browser_close(&monitor->browser, &monitor->context);
	viewport_free(&monitor->context.viewport);
	result_free(&monitor->context.measured.result);
	figures_free(&monitor->context.measured.window_figures);
	live_figures_free(&monitor->live);
	predictor_free(&monitor->predictor);
	free(monitor);
}

void monitor_resize(struct monitor *monitor, int width, int height)
{
	monitor->width = width;
	monitor->height = height;
	monitor->context.viewport.scale.columns =
		layout_chart(layout_screen(width, height, 0).body, 0, 0).columns;
	monitor->garbled = true;
	context_hurry(&monitor->context);
}

bool monitor_poll(struct monitor *monitor, struct error *error)
{
	struct view_context *context = &monitor->context;
	struct source *source = context->source;
	const struct view *view = views[monitor->view];
	const struct error *refusal = &source->request.refusal;
	enum source_state before = source->state;
	struct error recording;

	if (!source_poll(source, error))
		return false;
	context->stale |=
		source->state != before ||
		(source->has_printed && (monitor->view == VIEW_OUTPUT || !context->measured.valid));
	if (source->request.refused &&
	    !(view->refused &&
	      view->refused(monitor->view_states[monitor->view], context, refusal)))
		context_refuse(context, refusal);
	follow_source(monitor);
	monitor->quit |= source->state == SOURCE_ENDED &&
			 (context->popup == POPUP_QUIT || monitor->quit_at_end);
	if (source->recorder &&
	    (source->state == SOURCE_ENDED || recorder_has_failed(source->recorder)) &&
	    !source_stop_recording(source, &recording))
		context_alarm(context, &recording);
	return true;
}

void monitor_tick(struct monitor *monitor, int64_t now_ns)
{
	struct view_context *context = &monitor->context;
	const struct segment_range *range = context_latest(context);
	struct viewport *viewport = &context->viewport;
	bool scrolling = range && !viewport->frozen && viewport_scrolls(viewport) &&
			 range->segment.number == viewport->segment;

	context->now_ns = now_ns;
	context_follow_others(context);
	if (context->place == IN_FILE)
		file_browser_tick(&monitor->browser, context);
	else
		live_figures_tick(&monitor->live, context);
	predictor_tick(&monitor->predictor, context);
	for (enum view_id view = 0; view < VIEW_COUNT; view++)
		if (monitor->view_states[view] && views[view]->tick)
			views[view]->tick(monitor->view_states[view], context);
	context->stale |= now_ns - monitor->drawn_ns >=
			  (scrolling || context_is_changing(context) ? MOTION_NS : SECOND);
	if (scrolling && context->stale)
		viewport_renew(viewport, &context->device->history, range);
}

bool monitor_offer(struct monitor *monitor, enum action_id action, int argument)
{
	const struct view *view = views[monitor->view];

	return view->key &&
	       view->key(monitor->view_states[monitor->view], &monitor->context, action, argument);
}

struct button *monitor_add_button(struct monitor *monitor, struct area area, int start, int end,
				  int key)
{
	struct button *button = &monitor->buttons[MIN(monitor->button_count, BUTTONS_MAX - 1)];

	monitor->button_count = MIN(monitor->button_count + 1, BUTTONS_MAX);
	*button = (struct button){area_part(area, start, 0, end - start, 1).box, key, VIEW_COUNT};
	return button;
}
