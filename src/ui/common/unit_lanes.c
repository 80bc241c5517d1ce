/* Draws which compute unit ran what. */
#include "clgantt/ui/common/chart_pane.h"

#include "clgantt/chart/gantt.h"

int unit_lanes_count(const struct view_context *context)
{
	const struct result *result = &context->measured.result;

	return context->device->history.unit_span_end &&
			       result->figures.occupancy.basis == BASIS_MEASURED
		       ? (int)MIN(result->segment.device.compute_units, UNITS_MAX)
		       : 0;
}

void unit_lanes_draw(struct area area, const struct chart_layout *layout,
		     const struct view_context *context)
{
	int units = unit_lanes_count(context);
	int per_row = (units + area.box.height - 1) / MAX(area.box.height, 1);
	struct raster raster;

	if (!units || !area.box.height)
		return;
	raster_of_units(&raster, context_history(context), (unsigned)units, (unsigned)per_row,
			context->viewport.scale);

	int pitch = layout_pitch(area.box.height, raster.row_count);
	struct gantt gantt = {context_history(context), &raster, 0, pitch == 1,
			      .colouring = context->viewport.colouring};

	for (int row = 0; row < raster.row_count; row++) {
		int first = raster.rows[row].queue;
		int middle = row * pitch + (layout_bar_height(pitch) - 1) / 2;

		area_text(layout_labels(area, layout), 0, middle, ROLE_DIM, "unit %d", first);
		gantt_row(layout_bars(area, layout, row * pitch, layout_bar_height(pitch)), &gantt,
			  row);
		if (per_row > 1)
			area_text(layout_margin(area, layout, middle), 1, 0, ROLE_DIM,
				  "units %d to %d", first, MIN(first + per_row, units) - 1);
	}
	raster_free(&raster);
}
