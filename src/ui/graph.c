/* Draws the speed-up over the last minute, or the kernels running over a whole file. */
#include "clgantt/ui/screen.h"

#include "clgantt/chart/gantt.h"

#include <math.h>

enum { AXIS_WIDTH = 5 };

/* While a run is young the graph spans less, down to this. */
#define SPAN_LEAST_NS (15 * SECOND)

/* Whether these columns of a border hold nothing but its line. */
static bool is_bare(struct area border, int x, int width)
{
	const struct canvas *canvas = border.canvas;
	const struct glyph *row = &canvas->glyphs[(size_t)border.box.y * (size_t)canvas->width];

	if (x < 0 || x + width > border.box.width)
		return false;
	for (int column = x; column < x + width; column++)
		if (row[border.box.x + column].look != ROLE_FRAME)
			return false;
	return true;
}

/* Draws the label after its mark, or else before it with an arrow. False if neither fits whole. */
static bool label_mark(struct area border, int column, const char *label)
{
	int width = text_width(label);
	int x = is_bare(border, column + 1, width) ? column + 1 : column - width - 1;

	if (x < column && !is_bare(border, x, width + 1))
		return false;
	area_text(border, x, 0, ROLE_TEXT, x < column ? "%s→" : "%s", label);
	return true;
}

/* -1 if it is off the graph. */
static int column_of(const struct speedup_mark *mark, struct scale scale)
{
	if (mark->time_ns < scale.start_ns)
		return -1;
	return (int)MIN((mark->time_ns - scale.start_ns) / scale.cell_ns, scale.columns - 1);
}

/* Labels go on the border below the graph, or else on the one above; the latest choose first. */
static void draw_marks(struct area graph, struct area above, struct area below,
		       const struct speedup_log *speedups, struct scale scale)
{
	for (unsigned i = 0; i < speedups->mark_count; i++) {
		int column = column_of(&speedups->marks[i], scale);

		area_put(below, column, 0, ROLE_DIM, L'┴');
		for (int y = 0; y < graph.box.height; y++)
			area_put(graph, column, y, ROLE_DIM, L'│');
	}
	for (unsigned i = speedups->mark_count; i--;) {
		const char *label = speedups->marks[i].label;
		int column = column_of(&speedups->marks[i], scale);

		if (column >= 0 && !label_mark(below, column, label) && is_bare(above, column, 1) &&
		    label_mark(above, column, label))
			area_put(above, column, 0, ROLE_DIM, L'┬');
	}
}

/* Joins the lines between the tiles to the rule below them. */
static void join_tiles(struct area area)
{
	const struct canvas *canvas = area.canvas;
	const struct glyph *above =
		&canvas->glyphs[(size_t)(area.box.y - 1) * (size_t)canvas->width];

	for (int x = 1; x < area.box.width - 1; x++)
		if (above[x].look == ROLE_FRAME)
			area_put(area, x, 0, ROLE_FRAME, L'┴');
}

/* Returns the number that the graph's top stands for. */
static int graph_devices(struct area graph, struct file_browser *browser,
			 struct view_context *context, struct scale scale)
{
	const struct trace *trace = &context->source->trace;
	const struct raster *rasters[TRACE_DEVICES_MAX];
	bool all = context_shows_all(context);

	if (browser->overview_count != (all ? context_devices(context) : 1) ||
	    browser->overviews->scale.columns != scale.columns) {
		file_browser_forget_overview(browser);
		raster_of_queues(&browser->overviews[browser->overview_count++],
				 &context->device->history, NULL, scale,
				 &context->viewport.summaries);
		for (unsigned i = 0; all && i < trace->device_count; i++) {
			const struct device_trace *other = trace->devices[i];

			if (other != context->device && context_range_of(context, other))
				raster_of_queues(&browser->overviews[browser->overview_count++],
						 &other->history, context_range_of(context, other),
						 scale, NULL);
		}
	}
	for (unsigned i = 0; i < browser->overview_count; i++)
		rasters[i] = &browser->overviews[i];
	return gantt_at_once_of(graph, rasters, browser->overview_count);
}

/* The kernels running over the whole trace, with the part that the chart shows picked out. */
static void draw_overview(struct area area, struct area graph, struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	struct span whole = context_span(context);
	struct span window = scale_window(context->viewport.scale);
	struct scale scale = {whole.start_ns, span_length(whole) / graph.box.width + 1,
			      graph.box.width};

	area_text(area, 1, 0, ROLE_DIM, " kernels running, over all %s; figures above are of %s ",
		  units_time(span_length(whole)).text,
		  context->measured.window != WINDOW_IS_WHOLE ? "the visible range"
							      : "the whole segment");
	if (context->measured.result.figures.concurrency.peak > 0)
		area_text_before(
			area, AXIS_WIDTH, 1, ROLE_DIM,
			units_label("%d", graph_devices(graph, &monitor->browser, context, scale))
				.text);

	struct area border =
		area_part(area, 1 + AXIS_WIDTH, area.box.height - 1, graph.box.width, 1);
	int first = (int)CLAMP((window.start_ns - scale.start_ns) / scale.cell_ns, 0,
			       scale.columns - 1);
	int end = (int)CLAMP((window.end_ns - scale.start_ns) / scale.cell_ns + 1, first + 1,
			     scale.columns);
	struct label from =
		units_label(" from %s ", units_time(MAX(window.start_ns - whole.start_ns, 0)).text);

	area_fill(area_part(border, first, 0, end - first, 1), ROLE_KEY, L'■');
	if (end + text_width(from.text) <= scale.columns)
		area_text(border, end, 0, ROLE_DIM, "%s", from.text);
	else if (first >= text_width(from.text))
		area_text_before(border, first, 0, ROLE_DIM, from.text);
}

/* The log has only the kernels that have ended. */
static int open_kernels_at(const struct history *history, int64_t time_ns)
{
	int count = 0;

	for (const struct open_bar *bar = history->open.each;
	     bar < history->open.each + history->open.count; bar++)
		count += bar->kind == COMMAND_KERNEL && bar->state == OPEN_RUNNING &&
			 span_holds(bar->span, time_ns);
	return count;
}

static void draw_last_minute(struct area area, struct area graph,
			     const struct view_context *context)
{
	const struct device_trace *device = context->device;
	const struct history *history = device ? &device->history : NULL;
	bool has_commands = history && history->first < history->end;
	bool has_solo_times =
		!history || !history->segment_count || history_current(history)->segment.step_count;
	int64_t end_ns =
		has_commands ? command_life(history_at(history, history->end - 1)).start_ns : 0;
	int64_t span_ns = SPAN_LEAST_NS;
	double top = 2;

	if (has_commands)
		end_ns = MAX(end_ns, history_now(history, history_current(history)));
	while (has_commands &&
	       span_ns < MIN(end_ns - history_span(history).start_ns, SPEEDUP_SPAN_NS))
		span_ns *= 2;
	/* Where kernels were not timed alone, the graph can show only how many were running. */
	area_text(area, 1, 0, ROLE_DIM, " %s%s, last %d s ",
		  has_solo_times ? "overall speed-up" : "kernels running",
		  context_devices(context) > 1 ? " on this device" : "", (int)(span_ns / SECOND));
	if (!has_commands)
		return;

	const struct speedup_log *speedups = &device->speedups;
	struct scale scale = {.columns = graph.box.width, .cell_ns = span_ns / graph.box.width};

	scale.start_ns = (end_ns / scale.cell_ns - scale.columns) * scale.cell_ns;
	for (int pass = 0; pass < 2; pass++)
		for (int x = 0; x < scale.columns; x++) {
			int64_t left_ns = scale.start_ns + x * scale.cell_ns;
			double value = speedup_log_value(
				speedups, (struct span){left_ns, left_ns + MAX(scale.cell_ns,
									       SPEEDUP_BIN_NS)});

			value = fmax(value, open_kernels_at(history, left_ns));
			top = fmax(top, ceil(value - 0.15));
			if (pass)
				gantt_column(graph, x, value / top,
					     value >= GAIN_LEAST && has_solo_times ? ROLE_GOOD
										   : ROLE_METER);
		}
	area_text_before(area, AXIS_WIDTH, 1, ROLE_DIM,
			 units_label("%.0f%s", top, has_solo_times ? "×" : "").text);
	if (graph.box.height > 1)
		area_text_before(area, AXIS_WIDTH, graph.box.height, ROLE_DIM, "0");
	draw_marks(graph, area_part(area, 1 + AXIS_WIDTH, 0, graph.box.width, 1),
		   area_part(area, 1 + AXIS_WIDTH, area.box.height - 1, graph.box.width, 1),
		   speedups, scale);
}

void graph_draw(struct area area, struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	struct area graph = area_part(area, 1 + AXIS_WIDTH, 1, area.box.width - 2 - AXIS_WIDTH,
				      area.box.height - 2);

	if (!graph.box.height)
		return;
	area_rule(area, 0, L'├', L'┤');
	join_tiles(area);
	if (context->place == IN_FILE)
		draw_overview(area, graph, monitor);
	else
		draw_last_minute(area, graph, context);
}
