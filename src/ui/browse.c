#include "clgantt/ui/actions.h"

static bool shows_text(const struct monitor *monitor)
{
	return monitor->overlay == OVERLAY_HELP || monitor->overlay == OVERLAY_REFUSAL ||
	       monitor->view >= VIEW_KERNELS;
}

static void zoom_at(struct monitor *monitor, int direction, int column)
{
	viewport_zoom(&monitor->viewport, direction, column);
	monitor_hurry(monitor);
}

void browse_zoom(struct monitor *monitor, int direction)
{
	const struct viewport *viewport = &monitor->viewport;
	struct scale scale = viewport->scale;
	int64_t column = scale.columns / 2;

	if (viewport->selected)
		column = (command_span(history_at(&viewport->copy, viewport->selected - 1))
				  .start_ns -
			  scale.start_ns) /
			 scale.cell_ns;
	zoom_at(monitor, direction, (int)CLAMP(column, 0, scale.columns));
}

void browse_wheel(struct monitor *monitor, int direction, int x)
{
	int column = x - monitor->chart.lanes.x - monitor->chart.left;

	if (shows_text(monitor) || column < 0)
		browse_lane(monitor, direction);
	else
		zoom_at(monitor, direction, MIN(column, monitor->viewport.scale.columns));
}

void browse_fit(struct monitor *monitor, int unused)
{
	struct viewport *viewport = &monitor->viewport;
	struct scale *scale = &viewport->scale;
	const struct stretch *stretch =
		monitor->has_result ? history_stretch(monitor_history(monitor), viewport->segment)
				    : NULL;

	if (stretch) {
		int64_t cell_ns = scale_fit(monitor_history(monitor), stretch, scale->columns, 0);

		cell_ns = cell_ns ? cell_ns : scale->cell_ns;
		scale->start_ns += (scale->cell_ns - cell_ns) * (scale->columns / 2);
		scale->cell_ns = cell_ns;
	}
	viewport->zoomed = false;
	monitor_hurry(monitor);
}

void browse_pan(struct monitor *monitor, int direction)
{
	if (monitor->has_result)
		viewport_pan(&monitor->viewport, &monitor->session->history,
			     direction * MAX(monitor->viewport.scale.columns / 5, 1));
}

void browse_live(struct monitor *monitor, int unused)
{
	viewport_follow(&monitor->viewport);
	monitor_hurry(monitor);
}

void browse_freeze(struct monitor *monitor, int unused)
{
	if (monitor->viewport.still)
		browse_live(monitor, 0);
	else if (monitor->has_result)
		viewport_freeze(&monitor->viewport, &monitor->session->history);
}

void browse_command(struct monitor *monitor, int direction)
{
	struct viewport *viewport = &monitor->viewport;

	if (monitor->view != VIEW_CHART) {
		monitor_notify(monitor,
			       "Commands are selected in the Chart view; Tab leads there.");
		return;
	}
	if (!monitor->has_result || viewport->lane >= monitor->raster.row_count)
		return;
	viewport->has_lane = true;
	viewport_select(viewport, &monitor->session->history, &monitor->raster.rows[viewport->lane],
			direction);
}

void browse_lane(struct monitor *monitor, int step)
{
	struct viewport *viewport = &monitor->viewport;

	if (shows_text(monitor)) {
		/* A program's output is scrolled back from its end. */
		monitor->scroll = MAX(
			monitor->scroll +
				(monitor->view == VIEW_OUTPUT && !monitor->overlay ? -step : step),
			0);
		return;
	}
	viewport->lane = CLAMP(viewport->lane + step, 0, monitor->raster.row_count - 1);
	viewport->has_lane = true;
	if (viewport->selected && monitor->view == VIEW_CHART)
		browse_command(monitor, 0);
}

void browse_details(struct monitor *monitor, int unused)
{
	if (monitor->overlay) {
		monitor->overlay = OVERLAY_NONE;
		return;
	}
	if (!monitor->viewport.selected)
		browse_command(monitor, 0);
	if (monitor->viewport.selected)
		monitor->overlay = OVERLAY_DETAILS;
}

/* A second click on a command opens its details. */
void browse_click(struct monitor *monitor, int x, int y)
{
	const struct chart_layout *chart = &monitor->chart;
	struct viewport *viewport = &monitor->viewport;

	if (!monitor->has_result || monitor->view != VIEW_CHART || !box_holds(chart->lanes, x, y))
		return;

	int row = viewport->first_row + (y - chart->lanes.y) / chart->pitch;
	int column = x - chart->lanes.x - chart->left;

	if (row >= monitor->raster.row_count)
		return;

	bool on_bars = column >= 0 && column < monitor->raster.scale.columns;
	uint64_t owner = on_bars ? raster_cell(&monitor->raster, row, column)->owner : 0;

	viewport->lane = row;
	viewport->has_lane = true;
	if (owner && owner == viewport->selected)
		monitor->overlay = OVERLAY_DETAILS;
	if (owner)
		viewport_freeze(viewport, &monitor->session->history);
	viewport->selected = history_holds(&viewport->copy, owner - 1) ? owner : 0;
}
