/* Prints a sweep for people: what its runs share, the table, the plots, and the advice. */
#include "clgantt/report/sweep_report.h"

#include "clgantt/report/readouts.h"

#include <stdlib.h>

enum { GAP = 2, VALUE_WIDTH_MOST = 32, DIAGNOSIS_WIDTH = 21, PART_ROWS = SWEEP_VALUES_MAX + 64 };

enum figure { SPEEDUP, AT_ONCE, LAUNCHES, KERNEL_TIME, BUSY, OCCUPANCY, FIGURE_COUNT };

/* The last ones are left out where the page is narrow. */
static const char *const headings[FIGURE_COUNT] = {"speed-up", "at once", "launches",
						   "kernel ",  "busy",    "occupancy"};

struct printer {
	const struct page *page;
	const struct sweep_table *table;
	struct canvas canvas;
	int widths[OPTION_COUNT];
	int width; /* of the table, which many swept settings make wider than the page */
	enum figure figure_count;
};

static struct area begin_part(struct printer *printer, int width)
{
	return canvas_reset(&printer->canvas, width, PART_ROWS);
}

static void end_part(const struct printer *printer, int rows)
{
	canvas_print(&printer->canvas, rows, printer->page->theme, printer->page->stream);
}

static void print_heading(struct printer *printer, const struct analysis *analysis)
{
	const struct sweep_table *table = printer->table;
	struct area area = begin_part(printer, printer->page->width);
	unsigned differing = sweep_options(table->sweep);
	struct segment first = {0};
	char line[2 * PATH_SIZE] = "";

	for (const struct sweep_row *row = table->rows; row < table->rows + table->row_count;
	     row++) {
		if (!row->has_result)
			continue;

		const struct segment segment = analysis->results[row->result]->segment;

		first = first.number ? first : segment;
		differing |= settings_difference(&first.settings, &segment.settings);
	}

	int x = area_text(area, 0, 0, ROLE_TITLE, "Sweep of %u combinations", table->row_count);

	if (*first.device.name && !(differing & OPTION_BIT(OPTION_DEVICE)))
		area_text(area, x, 0, ROLE_DIM, " · %s · %u CU", first.device.name,
			  first.device.compute_units);
	settings_describe(&first.settings, first.has_settings ? ~differing : 0, line, sizeof(line));
	end_part(printer, area_paragraph(area, 0, 1, ROLE_DIM, line) + 1);
}

static void lay_out(struct printer *printer)
{
	const struct sweep_table *table = printer->table;
	int used = DIAGNOSIS_WIDTH;

	for (const enum option_id *id = table->ids; id < table->ids + table->id_count; id++) {
		const struct sweep_axis *axis = &table->sweep->axes[*id];
		int *width = &printer->widths[*id];

		*width = text_width(option_specs[*id].name);
		for (unsigned i = 0; i < axis->count; i++)
			*width = CLAMP(text_width(sweep_axis_value(axis, i)), *width,
				       VALUE_WIDTH_MOST);
		used += *width + GAP;
	}
	for (; printer->figure_count < FIGURE_COUNT; printer->figure_count++) {
		int width = text_width(headings[printer->figure_count]) + GAP;

		if (printer->figure_count > LAUNCHES && used + width > printer->page->width)
			break;
		used += width;
	}
	printer->width = MAX(used, printer->page->width);
}

/* Of a text that is too long the end is kept, since that is where paths differ. */
static int draw_value(struct area area, int x, unsigned look, const char *text, int width,
		      bool right)
{
	bool cut = text_width(text) > width;

	while (cut && text_width(text) >= width)
		text_next(&text);
	area_text(area, x + (right ? width - text_width(text) : 0), 0, look, "%s%s", cut ? "…" : "",
		  text);
	return x + width + GAP;
}

static struct label figure_of(const struct sweep_row *row, enum figure figure)
{
	const struct label labels[FIGURE_COUNT] = {
		units_factor(row->speedup),
		units_real(row->at_once),
		units_rate(row->launches_per_second),
		units_label("%s%s", units_time(row->kernel_ns).text, row->shortened ? "*" : " "),
		units_percent(row->busy),
		units_percent(row->occupancy)};

	return labels[figure];
}

static int draw_diagnosis(struct area area, int x, const struct sweep_row *row)
{
	const struct sweep_outcome *outcome = row->outcome;
	enum role role = row->verdict == VERDICT_CONCURRENT ? ROLE_GOOD : ROLE_TEXT;
	char caveats[128];
	char text[sizeof(outcome->reason) + 256] = "";

	if (outcome->status != SWEEP_MEASURED) {
		TEXT_SET(text, "%s%s%s", sweep_status_names[outcome->status],
			 *outcome->reason ? ": " : "", outcome->reason);
		role = ROLE_BAD;
	} else if (!row->has_result) {
		TEXT_SET(text, "none of its commands is in the trace");
	}
	if (row->has_result && (!row->finding || row->loses || row->verdict == VERDICT_UNVERIFIED))
		text_list(text, sizeof(text), verdict_word(row->verdict, row->loses));
	if (row->finding) {
		text_list(text, sizeof(text), row->finding->kind->id);
		role = readout_finding_role(row->finding->kind);
	}
	readout_caveats(&(struct segment){0}, row->dropped, row->invalid, caveats, sizeof(caveats));
	if (*caveats)
		text_list(text, sizeof(text), caveats);
	return area_paragraph(area, x, 0, role, text);
}

/* Without a row, the headings. */
static void print_row(struct printer *printer, const struct sweep_row *row)
{
	const struct sweep_table *table = printer->table;
	struct area area = begin_part(printer, printer->width);
	int x = 0;

	for (const enum option_id *id = table->ids; id < table->ids + table->id_count; id++)
		x = draw_value(area, x, row ? ROLE_TEXT : ROLE_DIM,
			       row ? sweep_value(table->sweep, (unsigned)(row - table->rows), *id)
				   : option_specs[*id].name,
			       printer->widths[*id], sweep_is_scale(*id));
	for (enum figure figure = 0; (!row || row->has_result) && figure < printer->figure_count;
	     figure++) {
		enum role role = figure == SPEEDUP ? ROLE_ACCENT : ROLE_TEXT;

		x += text_width(headings[figure]) + GAP;
		area_text_before(area, x - GAP, 0, row ? role : ROLE_DIM,
				 row ? figure_of(row, figure).text : headings[figure]);
	}
	end_part(printer, row ? draw_diagnosis(area, x, row)
			      : area_paragraph(area, x, 0, ROLE_DIM, "diagnosis"));
}

static void print_table(struct printer *printer)
{
	const struct sweep_table *table = printer->table;
	bool shortened = false;

	lay_out(printer);
	print_row(printer, NULL);
	for (const struct sweep_row *row = table->rows; row < table->rows + table->row_count;
	     row++) {
		shortened |= row->shortened;
		if (row->outcome->status != SWEEP_NOT_RUN)
			print_row(printer, row);
	}

	struct area area = begin_part(printer, printer->page->width);
	int y = area_paragraph(area, 0, 1, ROLE_DIM,
			       "The speed-up is over running the same kernels one by one, with the "
			       "gaps counted.");

	if (printer->figure_count > KERNEL_TIME)
		y = area_paragraph(area, 0, y, ROLE_DIM,
				   shortened
					   ? "\"kernel\" is their mean length; * with work-groups "
					     "shortened to keep launches brief."
					   : "\"kernel\" is their mean length.");
	if (table->finished < table->row_count)
		area_text(area, 0, y++, ROLE_WARN, "The sweep stopped after %u of %u combinations.",
			  table->finished, table->row_count);
	end_part(printer, y);
}

static void print_plots(struct printer *printer)
{
	const struct sweep_table *table = printer->table;
	const struct sweep_curve *curves[PLOT_CURVES_MAX];
	bool bars = !sweep_is_scale(table->against);
	/* Curves that differ only in the setting before the last belong together. */
	unsigned family =
		table->id_count > 1 ? table->sweep->axes[table->ids[table->id_count - 2]].count : 1;
	unsigned most = PLOT_CURVES_MAX - (family < PLOT_CURVES_MAX ? PLOT_CURVES_MAX % family : 0);
	unsigned count = 0;

	for (unsigned i = 0; i < table->curve_count; i++) {
		if (table->curves[i].measured)
			curves[count++] = &table->curves[i];
		if (!count || (!bars && (i + 1) % most && i + 1 < table->curve_count))
			continue;

		struct area area = area_part(begin_part(printer, printer->page->width), 0, 1,
					     printer->page->width, PART_ROWS);

		end_part(printer, 1 + (bars ? sweep_plot_bars(area, table, curves[0])
					    : sweep_plot_curves(area, table, curves, count)));
		count = 0;
	}
}

/* Once for each finding that the table names. */
static void print_advice(struct printer *printer)
{
	const struct sweep_table *table = printer->table;
	struct area area = begin_part(printer, printer->page->width);
	bool given[FINDINGS_MAX] = {0};
	int y = 0;

	for (const struct sweep_row *row = table->rows; row < table->rows + table->row_count;
	     row++) {
		if (!row->finding || given[row->finding->number])
			continue;
		given[row->finding->number] = true;
		y += !y;
		area_text(area, 0, y, readout_finding_role(row->finding->kind), "%s",
			  row->finding->kind->id);
		y = area_paragraph(area, 2, y + 1, ROLE_TEXT, row->finding->advice);
	}
	end_part(printer, y);
}

/* Prints segments that are not part of the sweep, as when another recording was appended. */
static void print_other_segments(const struct printer *printer, const struct analysis *analysis)
{
	const struct sweep_table *table = printer->table;
	bool *in_table = memory_zeroed(analysis->result_count, sizeof(*in_table));

	for (const struct sweep_row *row = table->rows; row < table->rows + table->row_count; row++)
		if (row->has_result)
			in_table[row->result] = true;
	for (size_t i = 0; i < analysis->result_count; i++)
		if (!in_table[i]) {
			fputc('\n', printer->page->stream);
			report_text_part(analysis, i, i + 1, printer->page);
		}
	free(in_table);
}

void sweep_report_text(const struct analysis *analysis, const struct page *page)
{
	struct sweep_table table;
	struct printer printer = {page, &table, {.ascii = page->ascii, .plain = !page->theme}};

	sweep_table_make(&table, analysis);
	print_heading(&printer, analysis);
	print_table(&printer);
	print_plots(&printer);
	print_advice(&printer);
	print_other_segments(&printer, analysis);
	canvas_free(&printer.canvas);
	sweep_table_free(&table);
}
