/* Draws a sweep's speed-ups, and marks where the gain ends. */
#include "clgantt/report/sweep_report.h"

#include "clgantt/base/units.h"

#include <math.h>

/* The axis of speed-ups has a label on every second row. */
enum { ROWS_MOST = 12, ROWS_PER_TICK = 2, AXIS_COLUMN = 6, SPACING_MOST = 12, BAR_MOST = 60 };

static const wchar_t markers[PLOT_CURVES_MAX] = {L'●', L'○', L'◆', L'×'};

struct plot {
	struct area area;
	const struct sweep_table *table;
	unsigned curve_count;
	double tick;    /* the speed-up from one label to the next */
	double spacing; /* the columns from one value to the next */
	int top, bottom;
};

static double plotted(const struct sweep_row *row)
{
	return row->outcome->status == SWEEP_MEASURED ? row->speedup : (double)NAN;
}

/* All plots of a sweep share one scale, which always shows that 1 is no gain. */
static double highest(const struct sweep_table *table)
{
	double most = GAIN_CLEAR;

	for (unsigned i = 0; i < table->row_count; i++)
		if (isfinite(plotted(&table->rows[i])))
			most = fmax(most, plotted(&table->rows[i]));
	return most;
}

static int column_of(const struct plot *plot, unsigned point)
{
	return AXIS_COLUMN + 3 + (int)lround(point * plot->spacing);
}

/* Curves stand side by side at each value where there is room, so that none hides another. */
static int marker_column(const struct plot *plot, unsigned place, unsigned point)
{
	bool room = plot->spacing > plot->curve_count;

	return column_of(plot, point) + (room ? (int)place - (int)(plot->curve_count - 1) / 2 : 0);
}

static int row_of(const struct plot *plot, double speedup)
{
	return plot->bottom - (int)lround(fmax(speedup, 0) / plot->tick * ROWS_PER_TICK);
}

static void draw_axes(const struct plot *plot)
{
	const struct sweep_table *table = plot->table;
	int right = column_of(plot, table->curve_length - 1) + 3;
	int free_from = 0;

	area_text(plot->area, 0, 0, ROLE_DIM, "speed-up");
	for (int y = plot->top; y <= plot->bottom; y++) {
		int rows = plot->bottom - y;

		area_put(plot->area, AXIS_COLUMN, y, ROLE_FRAME,
			 rows % ROWS_PER_TICK ? L'│' : L'┤');
		if (rows % ROWS_PER_TICK == 0)
			area_text_before(
				plot->area, AXIS_COLUMN, y, ROLE_DIM,
				units_label("%g× ", plot->tick * rows / ROWS_PER_TICK).text);
	}
	for (int x = AXIS_COLUMN; x < right; x++)
		area_put(plot->area, x, plot->bottom, ROLE_FRAME, x == AXIS_COLUMN ? L'╰' : L'─');
	for (unsigned point = 0; point < table->curve_length; point++) {
		const char *value = sweep_axis_value(&table->sweep->axes[table->against], point);
		int x = column_of(plot, point) - text_width(value) / 2;

		area_put(plot->area, column_of(plot, point), plot->bottom, ROLE_FRAME, L'┬');
		if (x >= free_from && x + text_width(value) <= plot->area.box.width)
			free_from =
				area_text(plot->area, x, plot->bottom + 1, ROLE_DIM, "%s", value) +
				1;
	}
	area_text_before(plot->area, right, plot->bottom + 2, ROLE_DIM,
			 option_specs[table->against].name);
}

static int marked_point(const struct sweep_curve *curve)
{
	return curve->gain.ends != NO_POINT ? curve->gain.ends : curve->gain.levels;
}

/* A line from a row of its own above the plot down to the axis. */
static void draw_mark_line(const struct plot *plot, const struct sweep_curve *curve, unsigned place,
			   int y)
{
	while (++y < plot->bottom)
		area_put(plot->area, marker_column(plot, place, (unsigned)marked_point(curve)), y,
			 ROLE_KERNEL + place, L'┊');
}

static void draw_mark_label(const struct plot *plot, const struct sweep_curve *curve,
			    unsigned place, int y)
{
	const char *words = curve->gain.ends != NO_POINT ? "gain ends" : "gain stops growing";
	int x = marker_column(plot, place, (unsigned)marked_point(curve));
	struct label label = units_label("%lc %s", (wint_t)markers[place], words);

	area_put(plot->area, x, y, ROLE_KERNEL + place, L'▼');
	if (x + 2 + text_width(label.text) <= plot->area.box.width)
		area_text(plot->area, x + 2, y, ROLE_KERNEL + place, "%s", label.text);
	else
		area_text_before(plot->area, x - 1, y, ROLE_KERNEL + place, label.text);
}

/* Dots join neighbouring points only, so that a value that was refused leaves a gap. */
static void draw_dots(const struct plot *plot, const struct sweep_curve *curve, unsigned place)
{
	const struct sweep_row *rows = &plot->table->rows[curve->first];

	for (unsigned point = 1; point < plot->table->curve_length; point++) {
		double from = plotted(&rows[point - 1]);
		double rise = plotted(&rows[point]) - from;
		int left = marker_column(plot, place, point - 1);
		int width = marker_column(plot, place, point) - left;

		for (int x = 1; isfinite(rise) && x < width; x++)
			area_put(plot->area, left + x, row_of(plot, from + rise * x / width),
				 ROLE_KERNEL + place, L'·');
	}
}

static void draw_markers(const struct plot *plot, const struct sweep_curve *curve, unsigned place)
{
	for (unsigned point = 0; point < plot->table->curve_length; point++) {
		double speedup = plotted(&plot->table->rows[curve->first + point]);

		if (isfinite(speedup))
			area_put(plot->area, marker_column(plot, place, point),
				 row_of(plot, speedup), (ROLE_KERNEL + place) | LOOK_BOLD,
				 markers[place]);
	}
}

static int draw_summary(struct area area, int x, int y, const struct sweep_curve *curve)
{
	char text[sizeof(curve->name) + sizeof(curve->summary) + 2];

	TEXT_SET(text, "%s%s%s", curve->name, *curve->name ? ": " : "", curve->summary);
	return area_paragraph(area, x, y, ROLE_TEXT, text);
}

int sweep_plot_curves(struct area area, const struct sweep_table *table,
		      const struct sweep_curve *const *curves, unsigned count)
{
	double room = area.box.width - AXIS_COLUMN - 7;
	double most = highest(table);
	struct plot plot = {area, table, count, 0.25,
			    fmin(room / MAX(table->curve_length - 1, 1), SPACING_MOST)};
	int mark_rows[PLOT_CURVES_MAX] = {0};

	while (most / plot.tick * ROWS_PER_TICK > ROWS_MOST + 0.5)
		plot.tick *= 2;
	plot.top = 1;
	for (unsigned i = 0; i < count; i++)
		if (marked_point(curves[i]) != NO_POINT)
			mark_rows[i] = plot.top++;
	plot.bottom = plot.top + (int)lround(most / plot.tick * ROWS_PER_TICK);
	draw_axes(&plot);
	for (unsigned i = 0; i < count; i++) {
		if (mark_rows[i])
			draw_mark_line(&plot, curves[i], i, mark_rows[i]);
		draw_dots(&plot, curves[i], i);
	}

	int y = plot.bottom + 4;

	for (unsigned i = 0; i < count; i++) {
		if (mark_rows[i])
			draw_mark_label(&plot, curves[i], i, mark_rows[i]);
		draw_markers(&plot, curves[i], i);
		area_put(area, 0, y, (ROLE_KERNEL + i) | LOOK_BOLD, markers[i]);
		y = draw_summary(area, 2, y, curves[i]);
	}
	return y;
}

int sweep_plot_bars(struct area area, const struct sweep_table *table,
		    const struct sweep_curve *curve)
{
	const struct sweep_axis *axis = &table->sweep->axes[table->against];
	int y = draw_summary(area, 0, 0, curve);
	int left = 0;

	for (unsigned i = 0; i < axis->count; i++)
		left = CLAMP(text_width(sweep_axis_value(axis, i)) + 4, left, area.box.width / 2);

	double cells = MIN(area.box.width - left - 8, BAR_MOST) / highest(table);

	for (unsigned i = 0; i < axis->count; i++, y++) {
		double speedup = plotted(&table->rows[curve->first + i]);
		int length = isfinite(speedup) ? (int)lround(fmax(speedup, 0) * cells) : 0;

		area_text(area_part(area, 2, y, left - 3, 1), 0, 0, ROLE_TEXT, "%s",
			  sweep_axis_value(axis, i));
		area_fill(area_part(area, left, y, length, 1),
			  (int)i == curve->gain.best ? ROLE_GOOD : ROLE_METER, L'■');
		area_text(area, left + length + (length > 0), y, ROLE_ACCENT, "%s",
			  units_factor(speedup).text);
	}
	return y;
}
