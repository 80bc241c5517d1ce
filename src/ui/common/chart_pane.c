/* Draws the chart, and chooses lanes and commands in it. */
#include "clgantt/ui/common/chart_pane.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/ui/common/view_context.h"

static struct area band(struct area area, struct box box)
{
	return (struct area){area.canvas, box};
}

static void draw_lanes(struct area area, const struct chart_pane *pane,
		       const struct view_context *context)
{
	const struct chart_layout *layout = &pane->layout;
	const struct viewport *viewport = &context->viewport;
	const struct raster *raster = &pane->raster;
	struct gantt gantt = {context_history(context), raster, viewport->selected,
			      layout->pitch == 1, .colouring = viewport->colouring};
	int height = layout_bar_height(layout->pitch);
	int last = pane->first_row + layout->rows_shown - 1;
	struct selected_blocker blocker =
		viewport->selected ? blocker_last(context) : (struct selected_blocker){0};

	gantt.blocker = blocker.record && blocker.device == context->device ? blocker.index + 1 : 0;

	gantt_labels(
		layout_labels(area, layout), raster,
		(struct gantt_rows){pane->first_row, layout->rows_shown, layout->pitch, height},
		ROLE_ACCENT);
	for (int row = pane->first_row; row <= last; row++) {
		int y = (row - pane->first_row) * layout->pitch;
		int middle = y + (height - 1) / 2;

		gantt_row(layout_bars(area, layout, y, height), &gantt, row);
		gantt_row_figures(layout_margin(area, layout, middle), &raster->rows[row],
				  context_figures(context));
		if (pane->has_lane && row == pane->lane && layout->left)
			area_put(area, 0, middle, ROLE_KEY, L'▶');
	}
}

static void draw_at_once(struct area area, const struct chart_pane *pane,
			 const struct view_context *context)
{
	const struct chart_layout *layout = &pane->layout;
	int bottom = area.box.height - 1;

	area_text(layout_labels(area, layout), 0, bottom, ROLE_DIM, "running");
	if (context->measured.result.figures.concurrency.peak < 0) {
		area_text(layout_bars(area, layout, MAX(bottom, 0), 1), 0, 0, ROLE_DIM,
			  "the number running at once is not known");
		return;
	}

	int top = gantt_at_once(layout_bars(area, layout, 0, area.box.height), &pane->raster);

	gantt_at_once_scale(layout_margin(area, layout, 0), top);
}

void chart_scroll_marks(struct area area, int above, int below)
{
	int x = above ? area_text(area, 0, 0, ROLE_KEY, "▲%d ", above) : 0;

	if (below)
		area_text(area, x, 0, ROLE_KEY, "▼%d", below);
	else if (!x)
		area_text(area, 0, 0, ROLE_DIM, "elapsed");
}

/* Keeps the chosen lane in sight, and says how many are not. */
static void scroll_lanes(struct area ruler, struct chart_pane *pane, struct view_context *context)
{
	int rows = pane->raster.row_count;
	int shown = pane->layout.rows_shown;
	int row = viewport_row_to_reveal(&context->viewport, &pane->raster);

	for (int at = rows; context->viewport.reveals_work && at--;)
		if (!raster_row_is_empty(&pane->raster, at))
			pane->lane = pane->first_row = at - (at && !pane->raster.rows[at].first);
	context->viewport.reveals_work = false;
	pane->has_lane |= row >= 0;
	pane->lane = CLAMP(row < 0 ? pane->lane : row, 0, rows - 1);
	pane->first_row = CLAMP(pane->first_row, pane->lane - shown + 1, pane->lane);
	pane->first_row = CLAMP(pane->first_row, 0, rows - shown);
	chart_scroll_marks(ruler, pane->first_row, rows - shown - pane->first_row);
}

void chart_pane_renew(struct chart_pane *pane, struct view_context *context)
{
	raster_free(&pane->raster);
	viewport_raster(&context->viewport, &context->device->history, &pane->raster);
}

void chart_pane_paint(struct chart_pane *pane, struct view_context *context, struct area area)
{
	const struct chart_layout *layout = &pane->layout;

	pane->layout = layout_chart(area.box, pane->raster.row_count, unit_lanes_count(context));

	struct area ruler = band(area, layout->ruler);

	scroll_lanes(layout_labels(ruler, layout), pane, context);
	gantt_ruler_from(layout_bars(ruler, layout, 0, 1), context->viewport.scale,
			 context_origin_ns(context));
	gantt_figure_headings(layout_margin(ruler, layout, 0));
	draw_lanes(band(area, layout->lanes), pane, context);
	unit_lanes_draw(band(area, layout->units), layout, context);
	draw_at_once(band(area, layout->at_once), pane, context);
}

/* A second click on a command opens its details. */
void chart_pane_click(void *state, struct view_context *context, int x, int y)
{
	struct chart_pane *pane = state;
	const struct chart_layout *chart = &pane->layout;
	struct viewport *viewport = &context->viewport;

	if (!context->measured.valid || !box_holds(chart->lanes, x, y))
		return;

	int row = pane->first_row + (y - chart->lanes.y) / chart->pitch;
	int column = x - chart->lanes.x - chart->left;

	if (row >= pane->raster.row_count)
		return;

	bool on_bars = column >= 0 && column < pane->raster.scale.columns;
	uint64_t owner = on_bars ? raster_cell(&pane->raster, row, column)->owner : 0;

	pane->lane = row;
	pane->has_lane = true;
	if (owner && owner == viewport->selected)
		context->popup = POPUP_DETAILS;
	if (owner)
		viewport_freeze(viewport, &context->device->history);
	viewport->selected = history_holds(&viewport->copy, owner - 1) ? owner : 0;
}

static void select_command(struct chart_pane *pane, struct view_context *context, int direction)
{
	if (!context->measured.valid || pane->lane >= pane->raster.row_count)
		return;
	pane->has_lane = true;
	viewport_select(&context->viewport, &context->device->history,
			&pane->raster.rows[pane->lane], direction);
}

bool chart_pane_key(void *state, struct view_context *context, enum action_id action, int argument)
{
	struct chart_pane *pane = state;

	if (action == ACTION_COMMAND)
		select_command(pane, context, argument);
	if (action == ACTION_LANE) {
		pane->lane = CLAMP(pane->lane + argument, 0, pane->raster.row_count - 1);
		pane->has_lane = true;
		if (context->viewport.selected)
			select_command(pane, context, 0);
	}
	return action == ACTION_COMMAND || action == ACTION_LANE;
}

void chart_pane_free(void *state)
{
	raster_free(&((struct chart_pane *)state)->raster);
}
