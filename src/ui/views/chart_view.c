/* The Chart view: a lane for each queue, and panels in the rows that the lanes do not need. */
#include "clgantt/ui/common/chart_pane.h"
#include "clgantt/ui/common/devices_pane.h"
#include "clgantt/ui/common/panels.h"

/* The panels may leave this many of their rows empty, so that the chart does not jump about. */
enum { SLACK = 2 };

struct chart {
	struct chart_pane pane;
	struct devices_pane devices; /* in its place, for a run on several devices */
	int spare;      /* the rows that the chart did not need, when it was last drawn */
	int panel_rows; /* how many of those the panels got */
};

/* Draws the panels under a chart that needs so many rows, and returns the area that is left. */
static struct area draw_panels(struct chart *chart, const struct view_context *context,
			       struct area area, const struct raster *raster, int needed)
{
	int width = area.box.width;
	int height = area.box.height;
	int spare = height - needed;
	int wanted = panels_height(area_part(area, 0, 0, width, spare), context, raster);

	if (spare != chart->spare || wanted > chart->panel_rows ||
	    wanted < chart->panel_rows - SLACK)
		chart->panel_rows = wanted;
	chart->spare = spare;
	panels_draw(area_part(area, 0, height - chart->panel_rows, width, height), context, raster);
	return area_part(area, 0, 0, width, height - chart->panel_rows);
}

static void draw(void *state, struct view_context *context, struct area area)
{
	struct chart *chart = state;
	int height = area.box.height;

	if (context_shows_all(context)) {
		const struct raster *own = devices_pane_renew(&chart->devices, context);
		int needed = layout_chart_needs(height, devices_pane_rows(&chart->devices), 0);

		devices_pane_paint(&chart->devices, context,
				   draw_panels(chart, context, area, own, needed));
		return;
	}
	chart_pane_renew(&chart->pane, context);
	if (context->predicted.shown) {
		predicted_pane_paint(&chart->pane, context, area);
		return;
	}

	const struct raster *raster = &chart->pane.raster;
	int needed = layout_chart_needs(height, raster->row_count, unit_lanes_count(context));

	chart_pane_paint(&chart->pane, context, draw_panels(chart, context, area, raster, needed));
}

static bool key(void *state, struct view_context *context, enum action_id action, int argument)
{
	struct chart *chart = state;

	return context_shows_all(context)
		       ? devices_pane_key(&chart->devices, context, action, argument)
		       : chart_pane_key(&chart->pane, context, action, argument);
}

static void click(void *state, struct view_context *context, int x, int y)
{
	struct chart *chart = state;

	if (context_shows_all(context))
		devices_pane_click(&chart->devices, context, x, y);
	else
		chart_pane_click(&chart->pane, context, x, y);
}

static void release(void *state)
{
	struct chart *chart = state;

	chart_pane_free(&chart->pane);
	devices_pane_free(&chart->devices);
}

const struct view chart_view = {"Chart",    BROWSING,       sizeof(struct chart), .draw = draw,
				.key = key, .click = click, .free = release};
