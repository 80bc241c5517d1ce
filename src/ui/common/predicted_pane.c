/* Draws a replay's lanes, under a heading that says that they were not measured. */
#include "clgantt/ui/common/chart_pane.h"

#include "clgantt/analysis/replay/saving.h"

/* A heading and a ruler stand above the lanes. */
enum { HEADING_ROWS = 2 };

static void describe(const struct predicted_run *predicted, bool same, char *text, size_t size)
{
	const struct prediction *prediction = predicted->prediction;

	if (!prediction)
		text_format(text, size, "replaying the run");
	else if (prediction->status == PREDICTION_NOT_TRIED)
		text_format(text, size, "none: only a trace's last run is kept for replaying");
	else if (prediction->status != PREDICTION_MADE)
		text_format(text, size, "none: %s", prediction_why_not(prediction).text);
	else if (!predicted->chart)
		text_format(text, size, "none: no cure that can be replayed would save time");
	else
		text_format(
			text, size, "%s%s",
			prediction_describe_drawn(prediction, predicted->chart->length_share).text,
			same ? "" : "; the nearest part that was replayed");
}

static bool is_best_case(const struct predicted_run *predicted)
{
	return predicted->chart && predicted->prediction->together.basis == SAVING_UPPER_BOUND;
}

static void draw_heading(struct area area, const struct predicted_run *predicted, bool same)
{
	char text[256];

	describe(predicted, same, text, sizeof(text));
	area_rule(area, 0, L'─', L'─');

	int x = area_text(area, 1, 0, ROLE_WARN | LOOK_BOLD, " %s, not measured: ",
			  is_best_case(predicted) ? "BEST CASE" : "PREDICTION");

	area_text(area, x, 0, ROLE_TEXT, "%s ", text);
}

static void draw_lanes(struct area area, const struct view_context *context,
		       const struct raster *raster)
{
	struct chart_layout layout = layout_chart(area.box, raster->row_count, 0);
	struct area lanes = area_part(area, 0, 1, area.box.width, area.box.height - 1);
	int pitch = layout_pitch(lanes.box.height, raster->row_count);
	int shown = MIN(raster->row_count, lanes.box.height / pitch);
	int height = layout_bar_height(pitch);
	struct gantt gantt = {context_history(context), raster, .packed = pitch == 1,
			      .colouring = context->viewport.colouring};

	if (shown < raster->row_count)
		area_text(layout_labels(area, &layout), 0, 0, ROLE_DIM, "+%d rows",
			  raster->row_count - shown);
	else
		area_text(layout_labels(area, &layout), 0, 0, ROLE_WARN, "%s",
			  is_best_case(&context->predicted) ? "at best" : "would be");
	gantt_ruler_from(layout_bars(area, &layout, 0, 1), raster->scale,
			 context_origin_ns(context));
	gantt_labels(layout_labels(lanes, &layout), raster,
		     (struct gantt_rows){0, shown, pitch, height}, ROLE_WARN);
	for (int row = 0; row < shown; row++) {
		gantt_row(layout_bars(lanes, &layout, row * pitch, height), &gantt, row);
		area_text(layout_margin(lanes, &layout, row * pitch + (height - 1) / 2), 2, 0,
			  ROLE_WARN, "predicted");
	}
}

/* Each chart gets rows in proportion to its lanes, and the measured one at least a third. */
static int predicted_height(int height, int measured_rows, int rows)
{
	if (!rows)
		return MIN(height, 1);

	int share = (height - 2 * HEADING_ROWS) * rows / (rows + MAX(measured_rows, 1));

	return MIN(HEADING_ROWS + MAX(share, 1), 2 * height / 3);
}

void predicted_pane_paint(struct chart_pane *measured, struct view_context *context,
			  struct area area)
{
	const struct predicted_chart *chart = context->predicted.chart;
	struct scale scale = context->viewport.scale;
	struct raster raster = {0};
	bool same = true;

	if (chart) {
		const struct history *history = &chart->trace.devices[0]->history;

		scale.start_ns = predicted_chart_align(chart, scale_window(scale), &same);
		raster_of_queues(&raster, history, history_current(history), scale, NULL);
	}

	int width = area.box.width;
	int top = area.box.height -
		  predicted_height(area.box.height, measured->raster.row_count, raster.row_count);

	chart_pane_paint(measured, context, area_part(area, 0, 0, width, top));
	draw_heading(area_part(area, 0, top, width, 1), &context->predicted, same);
	if (raster.row_count && top + 1 < area.box.height)
		draw_lanes(area_part(area, 0, top + 1, width, area.box.height), context, &raster);
	raster_free(&raster);
}
