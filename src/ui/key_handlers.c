/* Moves about in the trace, and among the views and popups. */
#include "clgantt/ui/keys.h"

#include "clgantt/base/text.h"
#include "clgantt/ui/common/table_page.h"

#include <time.h>
#include <unistd.h>

void handle_setting(struct monitor *monitor, enum action_id action, int argument)
{
	setting_keys_press(&monitor->setting_keys, &monitor->context, action, argument);
}

void handle_zoom(struct monitor *monitor, enum action_id action, int direction)
{
	struct view_context *context = &monitor->context;
	const struct viewport *viewport = &context->viewport;
	struct scale scale = viewport->scale;
	int64_t column = scale.columns / 2;

	if (viewport->selected)
		column = (command_span(history_at(&viewport->copy, viewport->selected - 1))
				  .start_ns -
			  scale.start_ns) /
			 scale.cell_ns;
	viewport_zoom(&context->viewport, direction, (int)CLAMP(column, 0, scale.columns));
	context_hurry(context);
}

void handle_fit(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;
	struct viewport *viewport = &context->viewport;
	struct scale *scale = &viewport->scale;
	const struct segment_range *range =
		context->measured.valid
			? history_segment(context_history(context), viewport->segment)
			: NULL;

	if (range) {
		int64_t cell_ns = scale_fit(context_history(context), range, scale->columns, 0);

		cell_ns = cell_ns ? cell_ns : scale->cell_ns;
		scale->start_ns += (scale->cell_ns - cell_ns) * (scale->columns / 2);
		scale->cell_ns = cell_ns;
	}
	viewport->zoomed = false;
	context_hurry(context);
}

void handle_pan(struct monitor *monitor, enum action_id action, int direction)
{
	struct view_context *context = &monitor->context;

	if (context->measured.valid)
		viewport_pan(&context->viewport, &context->device->history,
			     direction * MAX(context->viewport.scale.columns / 5, 1));
}

void handle_live(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	viewport_follow(&context->viewport);
	context_hurry(context);
}

void handle_freeze(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	if (context->viewport.frozen)
		handle_live(monitor, action, 0);
	else if (context->measured.valid)
		viewport_freeze(&context->viewport, &context->device->history);
}

void handle_prediction(struct monitor *monitor, enum action_id action, int unused)
{
	struct predicted_run *predicted = &monitor->context.predicted;

	predicted->shown = !predicted->shown || monitor->view != VIEW_CHART;
	monitor_show_view(monitor, VIEW_CHART);
}

void handle_colouring(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;
	bool by_stream = context->viewport.colouring == COLOUR_BY_KERNEL;

	context->viewport.colouring = by_stream ? COLOUR_BY_STREAM : COLOUR_BY_KERNEL;
	context_notify(context, "Bars take their colour from their %s.",
		       !by_stream                    ? "kernel"
		       : context_can_change(context) ? "stream"
						     : "queue");
}

void handle_theme(struct monitor *monitor, enum action_id action, int unused)
{
	monitor_next_theme(monitor, 1);
}

void handle_menu(struct monitor *monitor, enum action_id action, int argument)
{
	struct settings_menu *menu = &monitor->menu;

	switch (action) {
	case ACTION_SETTINGS:
		monitor->context.popup = POPUP_NONE;
		menu->open = true;
		break;
	case ACTION_MENU_ROW:
		settings_menu_move(menu, argument);
		break;
	case ACTION_MENU_STEP:
		settings_menu_step(monitor, argument);
		break;
	case ACTION_MENU_ENTER:
		settings_menu_enter(monitor);
		break;
	case ACTION_MENU_SAVE:
		settings_menu_save(monitor);
		break;
	default:
		menu->open = menu->typing;
		menu->typing = false;
	}
}

/* The Modes view handles this key itself, so this runs only in another view. */
void handle_try_modes(struct monitor *monitor, enum action_id action, int unused)
{
	monitor->context.popup = POPUP_NONE;
	monitor_show_view(monitor,
			  monitor->context.place == IN_WATCH ? VIEW_PROGRAM_MODES : VIEW_MODES);
	monitor_offer(monitor, action, 0);
}

void handle_redraw(struct monitor *monitor, enum action_id action, int unused)
{
	monitor->garbled = true;
}

static void name_a_new_file(char *path, size_t size)
{
	char stem[64];
	struct tm local;

	strftime(stem, sizeof(stem), "clgantt-%Y%m%d-%H%M%S",
		 localtime_r(&(time_t){time(NULL)}, &local));
	text_format(path, size, "%s.csv", stem);
	for (int number = 2; access(path, F_OK) == 0; number++)
		text_format(path, size, "%s-%d.csv", stem, number);
}

void handle_program_mode(struct monitor *monitor, enum action_id action, int unused)
{
	static const char *const changes[PROGRAM_MODE_COUNT] = {
		[PROGRAM_AS_WRITTEN] = "run as written",
		[PROGRAM_IN_ORDER] = "run one at a time",
		[PROGRAM_MULTI_QUEUE] = "are spread over hidden queues"};
	struct view_context *context = &monitor->context;
	struct source *source = context->source;
	enum program_mode mode = (order_mode(source->order) + 1) % PROGRAM_MODE_COUNT;

	if (source->state == SOURCE_ENDED) {
		context_notify(context, "The program has ended; clgantt try runs it in each mode.");
		return;
	}
	source->order = order_with_mode(source->order, mode);
	context_notify(context, "Commands enqueued from now on %s; m goes on to %s.", changes[mode],
		       program_mode_names[(mode + 1) % PROGRAM_MODE_COUNT]);
}

void handle_record(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;
	bool starting = !context->source->recorder;
	char path[PATH_SIZE];
	struct error error;

	if (starting)
		name_a_new_file(path, sizeof(path));
	else
		TEXT_SET(path, "%s", recorder_path(context->source->recorder));
	if (starting ? !source_start_recording(context->source, path, false, &error)
		     : !source_stop_recording(context->source, &error))
		context_alarm(context, &error);
	else
		context_notify(context,
			       starting ? "Recording to %s; r stops it."
					: "Recorded. To open it: clgantt view %s",
			       path);
}

/* Reached only from a view that has no commands to select. */
void handle_command(struct monitor *monitor, enum action_id action, int direction)
{
	context_notify(&monitor->context,
		       "Commands are selected in the Chart view; Tab leads there.");
}

void handle_details(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	if (context->popup) {
		context->popup = POPUP_NONE;
		return;
	}
	if (!context->viewport.selected && !monitor_offer(monitor, ACTION_COMMAND, 0))
		handle_command(monitor, ACTION_COMMAND, 0);
	if (context->viewport.selected)
		context->popup = POPUP_DETAILS;
}

void handle_blocker(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	if (!context->viewport.selected) {
		context_notify(context, "Select a command first, with , or . or a click.");
		return;
	}

	struct selected_blocker blocker = blocker_last(context);

	if (!blocker.record) {
		context_notify(
			context,
			blocker.blocker == BLOCKER_HOST
				? "It waited for nothing but the host, which enqueued it then."
				: "What it waited for has no place in the chart.");
		return;
	}
	context->wanted = (struct wanted_device){blocker.device, blocker.index + 1, true};
	monitor_show_view(monitor, VIEW_CHART);
}

void handle_search(struct monitor *monitor, enum action_id action, int unused)
{
	monitor->search.asking = true;
	monitor->context.follows_row = false;
	*monitor->search.name = '\0';
}

void handle_match(struct monitor *monitor, enum action_id action, int direction)
{
	struct view_context *context = &monitor->context;

	if (context->follows_row)
		context->wants_chart = table_page_follow(context, direction);
	else if (context->place == IN_FILE)
		context->wants_chart = search_next_match(&monitor->search, context, direction);
	else
		context_notify(context, "Press Enter on a row of the Kernels or Sites view first.");
}

/* Reached only from a view that has no table. */
void handle_sort(struct monitor *monitor, enum action_id action, int direction)
{
	context_notify(&monitor->context, "The Kernels and Sites views sort; Tab leads there.");
}

void handle_gap(struct monitor *monitor, enum action_id action, int direction)
{
	if (search_next_gap(&monitor->search, &monitor->context, direction))
		monitor_show_view(monitor, VIEW_CHART);
}

void handle_iteration(struct monitor *monitor, enum action_id action, int direction)
{
	if (iteration_step(&monitor->context, direction))
		monitor_show_view(monitor, VIEW_CHART);
}

void handle_whole(struct monitor *monitor, enum action_id action, int unused)
{
	file_browser_show_whole(&monitor->context);
}

void handle_segment(struct monitor *monitor, enum action_id action, int direction)
{
	file_browser_next_segment(&monitor->browser, &monitor->context, direction);
}

void handle_device(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;
	const struct trace *trace = &context->source->trace;

	if (trace->device_count < 2) {
		context_notify(context, "There is no other device in this trace.");
		return;
	}

	unsigned next = (context->device->index + 1) % trace->device_count;

	if (context_shows_all(context)) {
		context->narrowed = true;
	} else {
		monitor_move_to_device(monitor, trace->devices[next]);
		context->narrowed = next > 0 && context_devices(context) > 1;
	}
}

void handle_view(struct monitor *monitor, enum action_id action, int step)
{
	int view = (int)monitor->view;

	do
		view = (view + VIEW_COUNT + step) % VIEW_COUNT;
	while (!monitor->view_states[view]);
	monitor->context.popup = POPUP_NONE;
	monitor_show_view(monitor, (enum view_id)view);
}

void handle_close(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	if (context->popup)
		context->popup = POPUP_NONE;
	else if (context->viewport.selected)
		context->viewport.selected = 0;
	else if (monitor->view != VIEW_CHART && monitor->view_states[VIEW_CHART])
		monitor_show_view(monitor, VIEW_CHART);
	else
		handle_live(monitor, action, 0);
}

void handle_help(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	context->popup = context->popup == POPUP_HELP ? POPUP_NONE : POPUP_HELP;
	monitor->popup_page.scroll = 0;
}

void handle_quit(struct monitor *monitor, enum action_id action, int unused)
{
	struct view_context *context = &monitor->context;

	if (context->source->ops->stop && context->source->state != SOURCE_ENDED)
		context->popup = POPUP_QUIT;
	else
		monitor->quit = true;
}
