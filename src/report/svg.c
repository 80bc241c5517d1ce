/* Exports a trace as an SVG picture. */
#include "clgantt/report/exports.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"
#include "clgantt/report/time_bar.h"

#include <math.h>
#include <stdlib.h>

/* In pixels. The raster has two columns to each. */
enum {
	WIDTH = 1280,
	MARGIN = 32,
	LEFT = 148,
	CHART_WIDTH = WIDTH - LEFT - MARGIN,
	COLUMNS = 2 * CHART_WIDTH
};
enum {
	LINE = 24,
	GRAPH_HEIGHT = 44,
	LETTER_WIDTH = 8,
	LINE_LETTERS = 140,
	ROWS_MAX = 256,
	PANELS_MAX = 32
};

#define INK "#1c2128"
#define FAINT "#636c76"
#define HATCHING                                                                                   \
	"<pattern id=\"untimed\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">"        \
	"<path d=\"M0 6L6 0\" stroke=\"" FAINT "\"/></pattern>\n"

/*
 * Okabe and Ito's, which stay distinct in the common kinds of colour blindness; dark enough for
 * white text.
 */
static const char *const colours[KERNEL_ROLES] = {"#0072b2", "#d55e00", "#009e73", "#b0568b",
						  "#b77e00", "#2b8fc7", "#6e7781", "#7a5dc7"};

struct panel {
	FILE *stream;
	const struct history *history;
	const struct result *result;
	struct raster raster;
	int y, pitch;
};

static const char *colour_of(const struct panel *panel, uint16_t name)
{
	return colours[gantt_kernel_role(panel->history, name) - ROLE_KERNEL];
}

/* At most `columns` wide. */
static void print_escaped(FILE *stream, const char *text, int columns)
{
	while (*text && columns > 0) {
		wchar_t letter = text_next(&text);

		columns -= wcwidth(letter);
		if (letter < 0x80 && !wcschr(L"<>&\"'", letter))
			fputc((int)letter, stream);
		else
			fprintf(stream, "&#%u;", (unsigned)letter);
	}
}

static void print_text(FILE *stream, double x, int y, const char *attributes, const char *text,
		       int columns)
{
	fprintf(stream, "<text x=\"%.1f\" y=\"%d\" %s>", x, y, attributes);
	print_escaped(stream, text, columns);
	fputs("</text>\n", stream);
}

static void print_paragraph(struct panel *panel, const char *attributes, const char *text)
{
	while (*text) {
		const char *line = text;
		char cut[1024];

		TEXT_SET(cut, "%.*s", (int)text_wrap(line, LINE_LETTERS, &text), line);
		print_text(panel->stream, MARGIN, panel->y += LINE, attributes, cut, LINE_LETTERS);
	}
}

static void print_time_bar(struct panel *panel)
{
	const struct run_time *time = &panel->result->run.time;
	double x = LEFT;
	int label_x = LEFT;

	if (time->total_ns <= 0)
		return;
	print_text(panel->stream, MARGIN, panel->y += LINE + 8, "", units_time(time->total_ns).text,
		   10);
	for (int i = 0; i < TIME_LABEL_COUNT; i++) {
		double share = ratio(time_label_ns(&time_labels[i], time), time->total_ns);
		struct label label =
			units_label("%s %s", time_labels[i].name, units_percent(share).text);

		if (share < 0.005)
			continue;
		fprintf(panel->stream,
			"<path d=\"M%.1f %dh%.1fv18H%.1fzM%d %dh12v12h-12z\" fill=\"%s\"/>\n", x,
			panel->y - 14, share * CHART_WIDTH, x, label_x, panel->y + LINE - 11,
			time_labels[i].fill);
		print_text(panel->stream, label_x + 18, panel->y + LINE, "", label.text, 24);
		x += share * CHART_WIDTH;
		label_x += 32 + LETTER_WIDTH * text_width(label.text);
	}
	panel->y += LINE;
}

static void print_heading(struct panel *panel)
{
	const struct result *result = panel->result;
	const struct device_facts *device = &result->segment.device;
	char text[1024];

	TEXT_SET(text, "%s", *device->name ? device->name : "OpenCL kernels");
	if (result->segment.has_settings)
		TEXT_APPEND(text, " · %s · groups %s", mode_names[result->segment.settings.mode],
			    readout_shape(&result->segment).text);
	print_text(panel->stream, MARGIN, panel->y += 2 * LINE,
		   "font-size=\"22\" font-weight=\"bold\"", text, 90);
	print_time_bar(panel);
	panel->y += 4;
	diagnosis_sentence(&result->diagnosis, text, sizeof(text));
	print_paragraph(panel, "font-size=\"16\"", text);
	TEXT_SET(text, "By the %s", readout_evidence(result->figures.evidence));
	for (enum readout_id id = 0; id < READOUT_COUNT; id++)
		if (*readout_read(id, &result->figures).value.text != '-')
			TEXT_APPEND(text, " · %s %s", readouts[id].name,
				    readout_read(id, &result->figures).value.text);
	print_paragraph(panel, "fill=\"" FAINT "\"", result->figures.evidence ? text : "");
	readout_timing(&result->figures, text, sizeof(text));
	if (*text)
		TEXT_APPEND(text, ". Hatched: commands that were left untimed.");
	print_paragraph(panel, "fill=\"" FAINT "\"", text);
	panel->y += LINE + LINE / 2;
}

static void print_ruler(const struct panel *panel, int height)
{
	int64_t window_ns = span_length(scale_window(panel->raster.scale));
	int64_t step_ns = scale_step(window_ns / 12, 1);

	for (int64_t time_ns = 0; time_ns < window_ns; time_ns += step_ns) {
		double x = LEFT + CHART_WIDTH * ratio(time_ns, window_ns);

		fprintf(panel->stream, "<path d=\"M%.1f %dv%d\" stroke=\"#e1e5ea\"/>\n", x,
			panel->y - 6, height + 6);
		print_text(panel->stream, x, panel->y - 10,
			   "fill=\"" FAINT "\" text-anchor=\"middle\"",
			   time_ns ? units_time(time_ns).text : "0", 12);
	}
}

/* What a cell shows. Neighbours that show the same make one rectangle. */
struct patch {
	uint64_t bar; /* its command, plus 1; 0 for short commands, or an early START */
	uint16_t name;
	int tenths; /* of full colour; 0 for nothing */
	bool untimed;
};

static struct patch patch_of(const struct cell *cell)
{
	if (cell->bars > 0 && cell->bars >= cell->density)
		return (struct patch){cell->owner, cell->origin.name,
				      cell->kind == COMMAND_KERNEL ? 10 : 6};
	if (cell->untimed)
		return (struct patch){.untimed = true};
	if (cell->short_count)
		return (struct patch){0, cell->origin.name,
				      CLAMP((int)lroundf(10 * cell->density), 4, 10)};
	return (struct patch){0, cell->early_origin.name, cell->started_early ? 2 : 0};
}

static void print_hatching(FILE *stream, int start, int end, int y, int height)
{
	fprintf(stream,
		"<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"url(#untimed)\"/>\n",
		LEFT + start / 2.0, y, (end - start) / 2.0, height);
}

static int bar_height(const struct panel *panel)
{
	return panel->pitch - MAX(panel->pitch / 4, 1);
}

static void print_patch(const struct panel *panel, struct patch patch, int start, int end, int y)
{
	const char *name = history_name_of(panel->history, patch.name);
	int height = bar_height(panel);
	double x = LEFT + start / 2.0;
	double width = (end - start) / 2.0;

	fprintf(panel->stream,
		"<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\" "
		"opacity=\"%.1f\"/>\n",
		x, y, patch.bar && width >= 3 ? width - 1 : width, height,
		colour_of(panel, patch.name), patch.tenths / 10.0);
	/* An outline marks a command that `watch` made to run alone. */
	if (patch.bar && history_at(panel->history, patch.bar - 1)->flags & COMMAND_RUNS_ALONE)
		fprintf(panel->stream,
			"<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"none\" "
			"stroke=\"#000\" stroke-dasharray=\"3\">"
			"<title>made to run alone</title></rect>\n",
			x, y, width, height);
	if (patch.bar && height >= 14 && width >= 8 + LETTER_WIDTH * MIN(text_width(name), 6))
		print_text(panel->stream, x + 4, y + height / 2 + 4,
			   "fill=\"#fff\" font-size=\"12\"", name, (int)(width - 8) / LETTER_WIDTH);
}

static void print_row(const struct panel *panel, int row, int y)
{
	const struct cell *cells = raster_cell(&panel->raster, row, 0);

	if (panel->raster.rows[row].first && (panel->pitch >= 12 || row % 4 == 0))
		print_text(panel->stream, LEFT - 8, y + panel->pitch * 3 / 8 + 5,
			   "text-anchor=\"end\"", gantt_queue_title(&panel->raster.rows[row]).text,
			   18);
	for (int start = 0, end = 0; start < COLUMNS; start = end) {
		struct patch patch = patch_of(&cells[start]);
		struct patch next = patch;

		while (next.bar == patch.bar && next.name == patch.name &&
		       next.tenths == patch.tenths && next.untimed == patch.untimed &&
		       ++end < COLUMNS)
			next = patch_of(&cells[end]);
		if (patch.untimed)
			print_hatching(panel->stream, start, end, y, bar_height(panel));
		else if (patch.tenths)
			print_patch(panel, patch, start, end, y);
	}
}

static void print_at_once(const struct panel *panel, int bottom)
{
	double top = MAX(panel->result->figures.concurrency.peak, 2);
	double last = -1;

	if (panel->result->figures.concurrency.peak < 0)
		return;
	print_text(panel->stream, MARGIN, bottom - 20, "fill=\"" FAINT "\"", "running", 10);
	print_text(panel->stream, MARGIN, bottom - 2, "fill=\"" FAINT "\"",
		   units_label("top = %.0f kernels", top).text, 18);
	fprintf(panel->stream, "<path fill=\"#9aa7b5\" d=\"M%d %d", LEFT, bottom);
	for (int x = 0; x < COLUMNS; x++) {
		double height =
			raster_has_untimed(&panel->raster, x)
				? 0
				: round(GRAPH_HEIGHT * fmin(panel->raster.at_once[x] / top, 1));

		if (height != last)
			fprintf(panel->stream, "H%.1fV%.0f", LEFT + x / 2.0, bottom - height);
		last = height;
	}
	fprintf(panel->stream, "H%dV%dz\"/>\n", LEFT + CHART_WIDTH, bottom);
	for (int start = 0, end = 0; start < COLUMNS; start = ++end) {
		while (end < COLUMNS && raster_has_untimed(&panel->raster, end))
			end++;
		if (end > start)
			print_hatching(panel->stream, start, end, bottom - GRAPH_HEIGHT,
				       GRAPH_HEIGHT);
	}
}

static void print_legend(const struct panel *panel)
{
	const struct figures *figures = &panel->result->figures;
	int x = LEFT;

	for (unsigned i = 0; i < MIN(figures->kernel_names, KERNEL_ROLES) && x < WIDTH / 2; i++) {
		const char *name = history_name_of(panel->history, figures->by_kernel[i].name);

		fprintf(panel->stream,
			"<rect x=\"%d\" y=\"%d\" width=\"12\" height=\"12\" fill=\"%s\"/>\n", x,
			panel->y - 11, colour_of(panel, figures->by_kernel[i].name));
		print_text(panel->stream, x + 18, panel->y, "", name, 24);
		x += 40 + LETTER_WIDTH * MIN(text_width(name), 24);
	}
	if (figures->stamps.early_starts)
		print_text(panel->stream, WIDTH - MARGIN, panel->y,
			   "fill=\"" FAINT "\" text-anchor=\"end\"",
			   "pale: started by the driver's word, but not yet running", 60);
}

static void print_panel(struct panel *panel)
{
	const struct segment_range *range =
		history_segment(panel->history, panel->result->segment.number);
	struct span span = range->span;

	print_heading(panel);
	raster_of_queues(&panel->raster, panel->history, range,
			 (struct scale){span.start_ns, span_length(span) / COLUMNS + 1, COLUMNS},
			 NULL);

	int rows = MIN(panel->raster.row_count, ROWS_MAX);

	panel->pitch = CLAMP(440 / MAX(rows, 1), 4, 48);

	int height = rows * panel->pitch + GRAPH_HEIGHT + 8;

	print_ruler(panel, height);
	for (int row = 0; row < rows; row++)
		print_row(panel, row, panel->y + row * panel->pitch);
	print_at_once(panel, panel->y + height);
	panel->y += height + LINE + 4;
	print_legend(panel);
	if (panel->raster.row_count > rows)
		print_paragraph(
			panel, "",
			units_label("%d of %d rows are shown", rows, panel->raster.row_count).text);
	raster_free(&panel->raster);
}

void export_svg(const struct analysis *analysis, FILE *stream)
{
	size_t count = analysis->result_count;
	char *body = NULL;
	size_t size = 0;
	struct panel panel = {memory_stream(&body, &size)};

	for (size_t i = 0; i < MIN(count, PANELS_MAX); i++) {
		const struct result *result = analysis->results[i];

		panel.result = result;
		panel.history = &panel.result->device->history;
		print_panel(&panel);
	}
	if (count > PANELS_MAX)
		print_paragraph(&panel, "",
				units_label("%zu more are not shown", count - PANELS_MAX).text);
	fclose(panel.stream);
	fprintf(stream,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 "
		"0 %d %d\" "
		"font-family=\"sans-serif\" font-size=\"14\" fill=\"" INK
		"\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n" HATCHING
		"%s</svg>\n",
		WIDTH, panel.y + LINE, WIDTH, panel.y + LINE, body);
	free(body);
}
