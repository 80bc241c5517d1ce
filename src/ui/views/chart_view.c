/* The Chart view: a lane for each queue, and panels in the rows that the lanes do not need. */
#include "clgantt/ui/common/chart_pane.h"
#include "clgantt/ui/common/panels.h"

/* The panels may leave this many of their rows empty, so that the chart does not jump about. */
enum { SLACK = 2 };

struct chart {
	struct chart_pane pane; /* first, so that the pane's operations can take a struct chart */
	int spare;              /* the rows that the chart did not need, when it was last drawn */
	int panel_rows;         /* how many of those the panels got */
};

static void draw(void *state, struct view_context *context, struct area area)
{
	struct chart *chart = state;
	const struct raster *raster = &chart->pane.raster;
	int width = area.box.width;
	int height = area.box.height;

	chart_pane_renew(&chart->pane, context);
	if (context->predicted.shown) {
		predicted_pane_paint(&chart->pane, context, area);
		return;
	}

	int spare =
		height - layout_chart_needs(height, raster->row_count, unit_lanes_count(context));
	int wanted = panels_height(area_part(area, 0, 0, width, spare), context, raster);

	if (spare != chart->spare || wanted > chart->panel_rows ||
	    wanted < chart->panel_rows - SLACK)
		chart->panel_rows = wanted;
	chart->spare = spare;
	chart_pane_paint(&chart->pane, context,
			 area_part(area, 0, 0, width, height - chart->panel_rows));
	panels_draw(area_part(area, 0, height - chart->panel_rows, width, height), context, raster);
}

const struct view chart_view = {"Chart",
				BROWSING,
				sizeof(struct chart),
				.draw = draw,
				.key = chart_pane_key,
				.click = chart_pane_click,
				.free = chart_pane_free};
