/* Shares the rows among a scene's listing and runs, and heads each run with its figures. */
#include "clgantt/ui/demo/pages.h"

#include "clgantt/report/readouts.h"
#include "clgantt/ui/common/view.h"
#include "clgantt/ui/demo/burst.h"
#include "clgantt/ui/demo/run_chart.h"

/* The listing leaves the runs their headings, their ruler and this many rows. */
enum { CHART_ROWS_LEAST = 4 };
/* A rate shows only over several batches of launches. */
enum { RATE_LAUNCHES = 256 };
enum { FIGURES_LEFT = 25, LABELS_NEED_WIDTH = 50, LANE_PITCH_MAX = 4 };

/* A run's part of the page. */
struct panel {
	bool charted;
	struct run_chart chart;
	int lanes;
	int height; /* without its heading */
};

/* As long as the work takes one by one, so that the axis need not grow as runs are added. */
int64_t scene_page_axis_ns(const struct scene_result *measured)
{
	int64_t axis_ns = 0;

	for (unsigned run = 0; run < measured->run_count; run++) {
		const struct history *burst = &measured->runs[run].snapshot.history;

		if (!measured->runs[run].bursts || (run && run >= measured->measured))
			continue;
		axis_ns = MAX(axis_ns, span_length(burst_span(burst)) + 1);
		axis_ns = MAX(axis_ns, run ? 0 : burst_serial_ns(burst));
	}
	return axis_ns;
}

int64_t scene_page_cell_ns(const struct scene_result *measured, int columns)
{
	int64_t cell_ns = (scene_page_axis_ns(measured) + columns - 1) / columns;

	if (scene_has_bursts(measured->scene))
		return scale_round(cell_ns);
	for (unsigned run = 0; run < measured->run_count; run++) {
		const struct history *history = &measured->runs[run].snapshot.history;
		double rate = measured->runs[run].snapshot.result.figures.launches_per_second;

		if (!measured->runs[run].snapshot.taken)
			continue;
		cell_ns = MAX(cell_ns, scale_fit(history, history_current(history), columns, 0));
		if (measured->scene->metric == BY_RATE && rate > 0)
			cell_ns = MAX(cell_ns, scale_round((int64_t)((double)SECOND / rate *
								     RATE_LAUNCHES / columns)));
	}
	return cell_ns;
}

/* Each of these leaves out what does not fit whole, and returns the column after it. */
static int draw_figure(struct area area, int x, const char *name, unsigned look, const char *value)
{
	if (x + text_width(name) + text_width(value) + 3 > area.box.width)
		return area.box.width;
	x = area_text(area, x, 0, ROLE_DIM, *name ? " %s" : "%s", name);
	return area_text(area, x, 0, look, " %s ", value);
}

static int draw_order(struct area area, int x, const struct run_chart *chart, bool finishing)
{
	const struct history *burst = &chart->run->snapshot.history;
	int end = draw_figure(area, x, finishing ? "finished" : "enqueued", ROLE_DIM, "_ _ _ _");

	for (unsigned place = 1; end < area.box.width && place <= BURST_KERNELS; place++) {
		unsigned number = finishing ? burst_finisher(burst, place) : place;

		if (!finishing || burst_finish_ns(burst, number) <= chart->shown_ns)
			area_text(area, end - 2 * (BURST_KERNELS + 1 - (int)place), 0,
				  gantt_command_role(&chart->run->snapshot.history,
						     burst_kernel(burst, number),
						     chart->colouring) |
					  LOOK_BOLD,
				  "%u", number);
	}
	return end;
}

static int draw_burst_figures(struct area area, int x, const struct run_chart *chart)
{
	const struct run_result *run = chart->run;

	x = draw_order(area, draw_order(area, x, chart, false), chart, true);
	if (chart->shown_ns < INT64_MAX)
		return x;
	x = draw_figure(area, x, "took", ROLE_ACCENT,
			units_time(span_length(burst_span(&run->snapshot.history))).text);
	return draw_figure(area, x, "quickest of", ROLE_DIM,
			   units_label("%u bursts", run->bursts).text);
}

static int draw_readouts(struct area area, int x, const struct result *result)
{
	static const enum readout_id shown[] = {READOUT_SPEEDUP, READOUT_AT_ONCE,
						READOUT_RATE,    READOUT_OCCUPANCY,
						READOUT_GAPS,    READOUT_LATENCY};

	for (size_t i = 0; i < COUNT_OF(shown); i++)
		x = draw_figure(area, x, readouts[shown[i]].name,
				i ? ROLE_ACCENT
				  : readout_verdict_role(&result->diagnosis) | LOOK_BOLD,
				readout_read(shown[i], &result->figures).value.text);
	return x;
}

static void draw_heading(struct area area, const struct scene_result *measured, unsigned run,
			 const struct panel *panel)
{
	const struct run_result *own = &measured->runs[run];

	area_rule(area, 0, L'─', L'─');

	int x = area_text(area, 1, 0, ROLE_ACCENT | LOOK_REVERSE, " %c ", run_letter(run));

	x = area_text(area, x, 0, ROLE_ACCENT, " %s ", scene_run_label(measured, run).text);
	x = MAX(x, area.box.width > 2 * FIGURES_LEFT ? FIGURES_LEFT + 1 : 0);
	if (*own->refusal && run < measured->shown)
		area_text(area, x, 0, ROLE_WARN, " %s ", own->refusal);
	else if (!panel->charted)
		area_text(area, x, 0, ROLE_DIM,
			  run == measured->measured ? " measuring " : " next ");
	else if (panel->chart.run->bursts)
		x = draw_burst_figures(area, x, &panel->chart);
	else
		x = draw_readouts(area, x, &own->snapshot.result);
	if (panel->charted && run == measured->measured)
		draw_figure(area, x, "", ROLE_DIM, "measuring");
}

/* A burst that is yet to be replayed has its kernels lined up already: those of the first run. */
static struct panel panel_of(const struct scene_result *measured, unsigned run, int left,
			     struct scale scale, enum colouring colouring)
{
	const struct run_result *own = &measured->runs[run];
	bool awaited = scene_has_bursts(measured->scene) && run >= measured->shown;
	const struct run_result *drawn = awaited && !own->snapshot.taken ? measured->runs : own;
	struct panel panel = {drawn->snapshot.taken && (awaited || !*own->refusal)};

	if (!panel.charted)
		return panel;
	panel.chart = run_chart_of(drawn, left, scale, colouring);
	panel.lanes = run_chart_lane_count(&panel.chart);
	if (awaited)
		panel.chart.shown_ns = run == measured->shown ? measured->replayed_ns : 0;
	return panel;
}

/*
 * Shares the rows evenly, but the last run, which the scene is about, first gets what it needs: a
 * row for each kernel of a burst, or for each lane of a steady run.
 */
static void share_rows(struct panel *panels, int count, int rows)
{
	int left = 0;

	for (int i = 0; i < count; i++)
		left += panels[i].charted;
	for (int i = count - 1; i >= 0; i--) {
		struct panel *panel = &panels[i];

		if (!panel->charted)
			continue;

		int needed = panel->chart.run->bursts ? BURST_KERNELS : panel->lanes;
		int even = (rows + left - 1) / left;

		left--;
		panel->height = needed <= rows - left ? MAX(even, needed) : even;
		rows -= panel->height;
	}
}

/* A steady run gives up to half of its rows to the lanes, if the kernels' rows get enough. */
static void draw_chart(struct area area, const struct panel *panel)
{
	int height = area.box.height;
	int pitch = CLAMP(height / 2 / MAX(panel->lanes, 1), 1, LANE_PITCH_MAX);
	int lanes = panel->chart.run->bursts ? 0 : panel->lanes * pitch - (pitch > 2);
	int rows = height - lanes - (lanes > 0);

	if (rows < BURST_KERNELS) {
		run_chart_draw_lanes(area, &panel->chart);
		return;
	}
	if (lanes) {
		int kernels = (int)(panel->chart.kernels.end - panel->chart.kernels.first);
		/* What cannot be shared evenly among the kernels goes to the lanes. */
		int spare = kernels && kernels < rows ? rows % kernels : 0;

		lanes += spare;
		rows -= spare;
		run_chart_draw_lanes(area_part(area, 0, 0, area.box.width, lanes), &panel->chart);
		area_text(area, 1, lanes, ROLE_DIM,
			  "The same kernels, in the order of enqueueing:");
	}
	run_chart_draw_rows(area_part(area, 0, height - rows, area.box.width, rows), &panel->chart);
}

static void draw_ruler(struct area area, int left, struct scale scale, bool places)
{
	gantt_ruler(area_part(area, left, 0, scale.columns, 1), scale);
	if (places)
		area_text(area, left + scale.columns + 1, 0, ROLE_DIM, "finished");
}

/* Until a kernel has been measured, each run has only its heading and its starting line. */
static void draw_start(struct area area, int left, const struct scene_result *measured,
		       const struct view_context *context)
{
	int count = (int)scene_runs_in_sight(measured);

	for (int run = 0; run < count; run++) {
		int top = run * area.box.height / count;
		struct area part = area_part(area, 0, top, area.box.width,
					     (run + 1) * area.box.height / count - top);

		area_fill(area_part(part, left, 1, 1, part.box.height), ROLE_FRAME, L'┊');
		if ((unsigned)run == measured->measured)
			progress_draw(part, context);
		draw_heading(area_part(part, 0, 0, area.box.width, 1), measured, (unsigned)run,
			     &(struct panel){0});
	}
}

void scene_page_draw(struct area area, const struct scene_result *measured,
		     const struct view_context *context)
{
	const struct viewport *viewport = &context->viewport;
	int width = area.box.width;
	int count = (int)scene_runs_in_sight(measured);
	int left = width >= LABELS_NEED_WIDTH ? RUN_CHART_LEFT : 0;
	bool places = left && scene_has_bursts(measured->scene);
	struct scale scale = {.columns = MAX(width - left - (places ? RUN_CHART_RIGHT : 1), 1)};
	int y = listing_draw(
		area_part(area, 0, 0, width, area.box.height - count - 1 - CHART_ROWS_LEAST),
		measured);
	struct panel panels[RUNS_MAX];

	scale.cell_ns = scene_page_cell_ns(measured, scale.columns);
	if (!scale.cell_ns && !scene_is_over(measured)) {
		draw_start(area_part(area, 0, y, width, area.box.height), left, measured, context);
		return;
	}
	scale.cell_ns = MAX(viewport->zoomed ? viewport->scale.cell_ns : scale.cell_ns, 1);
	for (int run = 0; run < count; run++)
		panels[run] = panel_of(measured, (unsigned)run, left, scale, viewport->colouring);
	share_rows(panels, count, MAX(area.box.height - y - count - 1, 0));
	for (int run = 0; run < count; run++) {
		draw_heading(area_part(area, 0, y++, width, 1), measured, (unsigned)run,
			     &panels[run]);
		if (panels[run].height)
			draw_chart(area_part(area, 0, y, width, panels[run].height), &panels[run]);
		y += panels[run].height;
	}
	if (y == area.box.height - 1)
		draw_ruler(area_part(area, 0, y, width, 1), left, scale, places);
}
