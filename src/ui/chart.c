#include "clgantt/report/gantt.h"
#include "clgantt/ui/parts.h"

static struct area band(struct area area, struct box box)
{
	return (struct area){area.canvas, box};
}

static struct area bars_of(struct area area, const struct chart_layout *layout, int y, int height)
{
	return area_part(area, layout->left, y, layout->columns, height);
}

static struct area labels_of(struct area area, const struct chart_layout *layout)
{
	return area_part(area, 1, 0, layout->left - 1, area.box.height);
}

static struct area margin_of(struct area area, const struct chart_layout *layout, int y)
{
	return area_part(area, layout->left + layout->columns, y, GANTT_FIGURES_WIDTH, 1);
}

/* The units whose stays the picture's kernels have recorded. */
static int traced_units(const struct monitor *monitor)
{
	const struct result *result = &monitor->result;

	return monitor->catalogue && result->figures.occupancy.basis == BASIS_MEASURED
		       ? (int)MIN(result->segment.device.compute_units, UNITS_MAX)
		       : 0;
}

static void draw_units(struct area area, const struct chart_layout *layout,
		       const struct monitor *monitor)
{
	int units = traced_units(monitor);
	int per_row = (units + area.box.height - 1) / MAX(area.box.height, 1);
	struct raster raster;

	if (!units || !area.box.height)
		return;
	raster_of_units(&raster, monitor_history(monitor), (unsigned)units, (unsigned)per_row,
			monitor->viewport.scale);

	int pitch = layout_pitch(area.box.height, raster.row_count);
	struct gantt gantt = {monitor_history(monitor), &raster, 0, pitch == 1};

	for (int row = 0; row < raster.row_count; row++) {
		int first = raster.rows[row].queue;
		int middle = row * pitch + (layout_bar_height(pitch) - 1) / 2;

		area_text(labels_of(area, layout), 0, middle, ROLE_DIM, "cu%d", first);
		gantt_row(bars_of(area, layout, row * pitch, layout_bar_height(pitch)), &gantt,
			  row);
		if (per_row > 1)
			area_text(margin_of(area, layout, middle), 1, 0, ROLE_DIM, "to cu%d",
				  MIN(first + per_row, units) - 1);
	}
	raster_free(&raster);
}

static void draw_lanes(struct area area, const struct chart_layout *layout,
		       const struct monitor *monitor)
{
	const struct viewport *viewport = &monitor->viewport;
	const struct raster *raster = &monitor->raster;
	struct gantt gantt = {monitor_history(monitor), raster, viewport->selected,
			      layout->pitch == 1};
	int height = layout_bar_height(layout->pitch);
	int last = viewport->first_row + layout->rows_shown - 1;

	for (int row = viewport->first_row; row <= last; row++) {
		const struct raster_row *lane = &raster->rows[row];
		const struct queue_figures *queue =
			&monitor_figures(monitor)->by_queue[lane->queue];
		int y = (row - viewport->first_row) * layout->pitch;
		int middle = y + (height - 1) / 2;
		bool chosen = viewport->has_lane && row == viewport->lane;

		area_text(labels_of(area, layout), 0, middle, lane->first ? ROLE_ACCENT : ROLE_DIM,
			  "%s", gantt_row_label(lane).text);
		gantt_row(bars_of(area, layout, y, height), &gantt, row);
		if (lane->first && queue->commands)
			gantt_queue_figures(margin_of(area, layout, middle), queue);
		if (chosen && layout->left)
			area_put(area, 0, middle, ROLE_KEY, L'▶');
	}
}

static void draw_at_once(struct area area, const struct chart_layout *layout,
			 const struct monitor *monitor)
{
	int bottom = area.box.height - 1;

	area_text(labels_of(area, layout), 0, bottom, ROLE_DIM, "running");
	if (monitor->result.figures.concurrency.peak < 0) {
		area_text(bars_of(area, layout, MAX(bottom, 0), 1), 0, 0, ROLE_DIM,
			  "the number running at once is not known");
		return;
	}

	int top = gantt_at_once(bars_of(area, layout, 0, area.box.height), &monitor->raster);

	area_text(margin_of(area, layout, MAX(bottom, 0)), 2, 0, ROLE_DIM, "0 to %d", top);
}

/* Keeps the chosen lane in sight, and says how many are not. */
static void scroll_lanes(struct area ruler, struct monitor *monitor)
{
	struct viewport *viewport = &monitor->viewport;
	int rows = monitor->raster.row_count;
	int shown = monitor->chart.rows_shown;

	for (int row = 0; viewport->seeks_selected && viewport->selected && row < rows; row++)
		if (raster_row_holds(&monitor->raster.rows[row],
				     history_at(&viewport->copy, viewport->selected - 1))) {
			viewport->lane = row;
			viewport->has_lane = true;
		}
	viewport->seeks_selected = false;
	viewport->lane = CLAMP(viewport->lane, 0, rows - 1);
	viewport->first_row =
		CLAMP(viewport->first_row, viewport->lane - shown + 1, viewport->lane);
	viewport->first_row = CLAMP(viewport->first_row, 0, rows - shown);

	int below = rows - shown - viewport->first_row;
	int x = viewport->first_row ? area_text(ruler, 0, 0, ROLE_KEY, "▲%d ", viewport->first_row)
				    : 0;

	if (below)
		area_text(ruler, x, 0, ROLE_KEY, "▼%d", below);
}

void chart_draw(struct area area, struct monitor *monitor)
{
	const struct chart_layout *layout = &monitor->chart;

	raster_free(&monitor->raster);
	viewport_raster(&monitor->viewport, &monitor->session->history, &monitor->raster);
	monitor->chart = layout_chart(area.box, monitor->raster.row_count, traced_units(monitor));

	struct area ruler = band(area, layout->ruler);

	scroll_lanes(labels_of(ruler, layout), monitor);
	gantt_ruler(bars_of(ruler, layout, 0, 1), monitor->viewport.scale);
	gantt_queue_figures(margin_of(ruler, layout, 0), NULL);
	draw_lanes(band(area, layout->lanes), layout, monitor);
	draw_units(band(area, layout->units), layout, monitor);
	draw_at_once(band(area, layout->at_once), layout, monitor);
}

void chart_draw_units(struct area area, const struct monitor *monitor)
{
	struct chart_layout layout = layout_chart(area.box, 0, 0);
	const struct segment *segment = &monitor->result.segment;
	char why[256] = "This device's clock cannot tell the compute units apart.";

	if (segment->evidence != EVIDENCE_DEVICE)
		TEXT_SET(why,
			 "Only the witness can tell which compute unit ran what, and the witness "
			 "is %s.",
			 segment->witness);
	if (!traced_units(monitor)) {
		area_paragraph(area, 1, 1, ROLE_DIM, why);
		return;
	}
	gantt_ruler(bars_of(area, &layout, 0, 1), monitor->viewport.scale);
	if (monitor->result.health.dropped_unit_spans)
		area_text(margin_of(area, &layout, 0), 1, 0, ROLE_WARN, "incomplete");
	draw_units(area_part(area, 0, 1, area.box.width, area.box.height - 1), &layout, monitor);
}
