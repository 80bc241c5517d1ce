/* Writes each lane's figures, on the right of the bars. */
#include "clgantt/chart/gantt.h"

#include <math.h>

struct label gantt_estimate(const struct figures *figures, struct label value)
{
	return figures->timing.untimed && *value.text != '-' ? units_label("~%s", value.text)
							     : value;
}

void gantt_figures(struct area margin, unsigned look, const char *busy, const char *second)
{
	area_text_before(margin, 5, 0, look, busy);
	area_text_before(margin, GANTT_FIGURES_WIDTH - 1, 0, ROLE_DIM, second);
}

void gantt_figure_headings(struct area margin)
{
	gantt_figures(margin, ROLE_DIM, "busy", "median gap");
}

void gantt_row_figures(struct area margin, const struct raster_row *row,
		       const struct figures *figures)
{
	unsigned at = 0;

	while (at < figures->lanes && figures->by_queue[at].lane != row->queue)
		at++;
	if (row->sub_lane || at == figures->lanes)
		return;

	const struct queue_figures *queue = &figures->by_queue[at];
	const struct percentiles *gaps = row->kind ? &queue->transfer_gaps : &queue->gaps;
	double busy = row->kind ? queue->transfer_busy : queue->busy;

	/* A track of nothing but markers and barriers has no work to measure. */
	if (!(row->kind ? busy > 0 : queue->commands > 0))
		return;
	gantt_figures(margin, ROLE_TEXT, gantt_estimate(figures, units_percent(busy)).text,
		      gaps->count || isnan(busy) || figures->timing.untimed
			      ? units_time(gaps->p50_ns).text
			      : "none");
}
