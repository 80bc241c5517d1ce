/* Shares the rows and columns of the screen among its parts. */
#include "clgantt/ui/common/layout.h"

#include "clgantt/chart/gantt.h"

enum { PITCH_MAX = 4, FIGURES_NEED_WIDTH = 70, LABELS_NEED_WIDTH = 24 };
enum { UNIT_ROWS_USUAL = 8, AT_ONCE_MAX = 4 };
/* A GPU's many units share rows, and small kernels leave most idle, so give them few rows. */
enum { MANY_UNITS = 16, MANY_UNITS_ROWS = 3 };
/* From this width on, the labels have room for "q10 out-of-order" on one line. */
enum { LONG_LABELS_NEED_WIDTH = 150, LONG_LABEL_WIDTH = 18 };

/* Cuts rows off the top of a box. */
static struct box take(struct box *rest, int height)
{
	struct box part = {rest->x, rest->y, rest->width, CLAMP(height, 0, rest->height)};

	rest->y += part.height;
	rest->height -= part.height;
	return part;
}

struct layout layout_screen(int width, int height, unsigned parts)
{
	struct box rest = {0, 0, width, height};
	struct layout layout;
	int border = height >= 9 && width >= LABELS_NEED_WIDTH;
	int keys = height >= 4;
	int sentence = (height >= 6) + (height >= 16) +
		       (parts & PART_CAPTION && height >= 20 ? 2 : 0) +
		       (width < 72 && height >= 24);

	if (parts & PART_NO_SENTENCE)
		sentence = 0;

	int tiles = border && parts & PART_TILES && height >= 14 ? 3 : 0;
	int graph = tiles && parts & PART_GRAPH && height >= 20
			    ? 2 + (height >= 24) + (height >= 32) + (height >= 40)
			    : 0;

	layout.title = take(&rest, height >= 2);
	layout.settings = take(&rest, height >= 11 && parts & PART_SETTINGS);
	layout.time = take(&rest, height >= 13 && parts & PART_TIME);
	layout.frame = take(&rest, rest.height - sentence - keys);
	layout.sentence = take(&rest, sentence);
	layout.keys = take(&rest, keys);

	rest = layout.frame;
	take(&rest, border);
	layout.body = take(&rest, rest.height - tiles - graph - border);
	layout.body.x += border;
	layout.body.width -= 2 * border;
	layout.tiles = take(&rest, tiles);
	layout.graph = take(&rest, graph);
	layout.frame.height *= border;
	return layout;
}

int layout_pitch(int height, int rows)
{
	return CLAMP((height + 1) / MAX(rows, 1), 1, PITCH_MAX);
}

int layout_units_needs(int height, int units)
{
	if (height <= 0 || !units)
		return 0;

	int per_row = (units + height - 1) / height;
	int rows = (units + per_row - 1) / per_row;
	int pitch = layout_pitch(height, rows);

	return rows * pitch - (pitch > 1);
}

/* The lines of a chart that each band has been given so far. */
struct shares {
	int rows, units; /* that there are to show */
	int spare;
	int ruler, pitch, at_once;
	int unit_lines; /* with the blank one above them */
};

static bool spend(struct shares *shares, int lines)
{
	bool affordable = lines <= shares->spare;

	shares->spare -= affordable ? lines : 0;
	return affordable;
}

static void thicken_lanes(struct shares *shares, int pitch)
{
	while (shares->pitch < pitch && spend(shares, shares->rows))
		shares->pitch++;
}

static void heighten_at_once(struct shares *shares, int height)
{
	while (shares->at_once && shares->at_once < height && spend(shares, 1))
		shares->at_once++;
}

/* Units get at least two lines or none. One line would say no more than the occupancy does. */
static void heighten_units(struct shares *shares, int height)
{
	if (shares->units > MANY_UNITS)
		height = MIN(height, MANY_UNITS_ROWS);

	int lines = layout_units_needs(MIN(height, shares->spare + shares->unit_lines - 1),
				       shares->units);

	if (lines >= MIN(shares->units, 2) && lines && lines >= shares->unit_lines &&
	    spend(shares, lines + 1 - shares->unit_lines))
		shares->unit_lines = lines + 1;
}

/* What adds most to the picture comes first. */
static struct shares share_needed(int height, int rows, int units)
{
	struct shares shares = {MAX(rows, 1), units, .ruler = height >= 3, .pitch = 1,
				.at_once = height >= 4};

	shares.spare = MAX(height - shares.ruler - shares.at_once - shares.rows, 0);
	thicken_lanes(&shares, 2);
	heighten_at_once(&shares, 2);
	thicken_lanes(&shares, rows <= 2 ? 3 : 2);
	heighten_units(&shares, MIN(2 * units - 1, UNIT_ROWS_USUAL));
	thicken_lanes(&shares, rows <= 2 ? PITCH_MAX : rows <= 4 ? 3 : 2);
	return shares;
}

int layout_chart_needs(int height, int rows, int units)
{
	return height - share_needed(height, rows, units).spare;
}

static int label_width(int width)
{
	if (width >= LONG_LABELS_NEED_WIDTH)
		return LONG_LABEL_WIDTH;
	return width >= LABELS_NEED_WIDTH - 2 ? GANTT_LABEL_WIDTH : 0;
}

struct chart_layout layout_chart(struct box body, int rows, int units)
{
	struct chart_layout layout = {.left = label_width(body.width)};
	struct shares shares = share_needed(body.height, rows, units);

	heighten_at_once(&shares, 3);
	thicken_lanes(&shares, PITCH_MAX);
	heighten_units(&shares, shares.unit_lines + shares.spare / 2);
	heighten_at_once(&shares, AT_ONCE_MAX);
	thicken_lanes(&shares, body.height);
	heighten_units(&shares, body.height);
	heighten_at_once(&shares, body.height);

	layout.columns = MAX(body.width - layout.left -
				     (body.width >= FIGURES_NEED_WIDTH ? GANTT_FIGURES_WIDTH : 0),
			     1);
	layout.pitch = shares.pitch;
	layout.ruler = take(&body, shares.ruler);
	layout.lanes = take(&body, body.height - shares.at_once - shares.unit_lines);
	layout.rows_shown = MIN(rows, layout.lanes.height / layout.pitch);
	layout.at_once = take(&body, shares.at_once);
	take(&body, 1);
	layout.units = take(&body, body.height);
	return layout;
}

struct area layout_bars(struct area area, const struct chart_layout *layout, int y, int height)
{
	return area_part(area, layout->left, y, layout->columns, height);
}

struct area layout_labels(struct area area, const struct chart_layout *layout)
{
	return area_part(area, 1, 0, layout->left - 1, area.box.height);
}

struct area layout_margin(struct area area, const struct chart_layout *layout, int y)
{
	return area_part(area, layout->left + layout->columns, y, GANTT_FIGURES_WIDTH, 1);
}
