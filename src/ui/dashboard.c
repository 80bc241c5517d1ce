#include "clgantt/report/gantt.h"
#include "clgantt/ui/parts.h"

#include <math.h>
#include <string.h>

enum { STRIP_AXIS_WIDTH = 5 };

static void draw_tile(struct area area, const struct monitor *monitor, enum readout_id id,
		      int padding)
{
	struct reading_out out = {.value = units_label("-")};
	unsigned look = ROLE_ACCENT;

	if (monitor->has_result)
		out = readout_read(id, monitor_figures(monitor));
	if (monitor->has_result && id == READOUT_SPEEDUP)
		look = readout_verdict_role(&monitor->result.diagnosis) | LOOK_BOLD;
	area_put(area, area_text(area, 0, 0, ROLE_DIM, "%*s%s", padding, "", readouts[id].name), 0,
		 ROLE_DIM, L' ');
	area_text(area, padding, 1,
		  monitor_is_changing(monitor) || monitor->review.tally ? ROLE_DIM : look, "%s",
		  out.value.text);
	area_text(area, padding, 2, ROLE_DIM, "%s", out.detail.text);
}

void dashboard_draw_tiles(struct area area, const struct monitor *monitor)
{
	int spare = area.box.width - 1;
	int count = 0;

	while (count < READOUT_COUNT && spare > readouts[count].width)
		spare -= readouts[count++].width + 1;
	area_rule(area, 0, L'├', L'┤');
	for (int i = 0, x = 0; i < count; i++) {
		int width = readouts[i].width + (spare + count - 1 - i) / count;

		for (int y = 0; i && y < area.box.height; y++)
			area_put(area, x, y, ROLE_FRAME, y ? L'│' : L'┬');
		draw_tile(area_part(area, x + 1, 0, width, area.box.height), monitor,
			  (enum readout_id)i, spare >= count);
		x += width + 1;
	}
}

/* A label follows its mark, cut to the room before the next; the first may stand before its own. */
static void draw_marks(struct area graph, struct area border, const struct strip *strip,
		       struct scale scale)
{
	int columns[STRIP_MARKS + 1] = {0};
	bool first = true;

	for (unsigned i = 0; i < strip->mark_count; i++)
		columns[i] = strip->marks[i].time_ns < scale.start_ns
				     ? -1
				     : (int)MIN((strip->marks[i].time_ns - scale.start_ns) /
							scale.cell_ns,
						scale.columns - 1);
	columns[strip->mark_count] = scale.columns;
	for (unsigned i = 0; i < strip->mark_count; i++) {
		const char *label = strip->marks[i].label;
		const char *value = strchr(label, ' ');
		int column = columns[i];
		int room = columns[i + 1] - column - 1;

		if (column < 0)
			continue;
		area_fill(area_part(graph, column, 0, 1, graph.box.height), ROLE_DIM, L'│');
		area_put(border, column, 0, ROLE_DIM, L'┴');
		if (room < text_width(label) && first && column > text_width(label))
			area_text_before(border, column, 0, ROLE_TEXT,
					 units_label("%s→", label).text);
		else if (room >= 2)
			area_text(area_part(border, column + 1, 0, room, 1), 0, 0, ROLE_TEXT, "%s",
				  room < text_width(label) && value ? value + 1 : label);
		first = false;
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

/* The kernels running over the whole trace, with the part that the chart shows picked out. */
static void draw_overview(struct area area, struct area graph, struct monitor *monitor)
{
	const struct history *history = &monitor->session->history;
	struct raster *overview = &monitor->review.overview;
	struct span whole = history_span(history);
	struct span window = scale_window(monitor->viewport.scale);
	struct scale scale = {whole.start_ns, span_length(whole) / graph.box.width + 1,
			      graph.box.width};

	if (overview->scale.columns != scale.columns) {
		raster_free(overview);
		raster_of_queues(overview, history, NULL, scale, &monitor->viewport.digests);
	}
	area_text(area, 1, 0, ROLE_DIM, " running, over all %s; figures above are of %s ",
		  units_time(span_length(whole)).text,
		  monitor->review.has_figures || monitor->review.tally ? "the visible range"
								       : "the whole stretch");
	if (monitor->result.figures.concurrency.peak > 0)
		area_text_before(area, STRIP_AXIS_WIDTH, 1, ROLE_DIM,
				 units_label("%d", gantt_at_once(graph, overview)).text);

	struct area border =
		area_part(area, 1 + STRIP_AXIS_WIDTH, area.box.height - 1, graph.box.width, 1);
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

static void draw_last_minute(struct area area, struct area graph, const struct session *session)
{
	struct scale scale = {.columns = graph.box.width,
			      .cell_ns = STRIP_SPAN_NS / graph.box.width};
	double top = 2;

	/* Without a time alone for each kernel, a launch counts as it ran. */
	area_text(area, 1, 0, ROLE_DIM, " %s, last 60 s ",
		  session && session->history.eager ? "running" : "speed-up");
	if (!session || session->history.first == session->history.end)
		return;

	const struct strip *strip = &session->strip;

	int64_t end_ns =
		command_life(history_at(&session->history, session->history.end - 1)).start_ns;

	scale.start_ns = (end_ns / scale.cell_ns - scale.columns) * scale.cell_ns;
	for (int pass = 0; pass < 2; pass++)
		for (int x = 0; x < scale.columns; x++) {
			int64_t left_ns = scale.start_ns + x * scale.cell_ns;
			double value = strip_value(
				strip,
				(struct span){left_ns, left_ns + MAX(scale.cell_ns, STRIP_BIN_NS)});

			top = fmax(top, ceil(value - 0.15));
			if (pass)
				gantt_column(graph, x, value / top,
					     value >= GAIN_LEAST && !session->history.eager
						     ? ROLE_GOOD
						     : ROLE_METER);
		}
	area_text_before(area, STRIP_AXIS_WIDTH, 1, ROLE_DIM,
			 units_label("%.0f%s", top, session->history.eager ? "" : "×").text);
	draw_marks(graph,
		   area_part(area, 1 + STRIP_AXIS_WIDTH, area.box.height - 1, graph.box.width, 1),
		   strip, scale);
}

void dashboard_draw_strip(struct area area, struct monitor *monitor)
{
	struct area graph = area_part(area, 1 + STRIP_AXIS_WIDTH, 1,
				      area.box.width - 2 - STRIP_AXIS_WIDTH, area.box.height - 2);

	if (!graph.box.height)
		return;
	area_rule(area, 0, L'├', L'┤');
	join_tiles(area);
	if (monitor->place == IN_FILE)
		draw_overview(area, graph, monitor);
	else
		draw_last_minute(area, graph, monitor->session);
}
