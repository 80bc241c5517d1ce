/* Where each part of the screen goes, at any size. A part that does not fit has no height. */
#ifndef CLGANTT_UI_COMMON_LAYOUT_H
#define CLGANTT_UI_COMMON_LAYOUT_H

#include "clgantt/chart/canvas.h"

struct layout {
	struct box title, settings, time;
	struct box frame; /* around the body, the tiles and the graph */
	struct box body;
	struct box tiles, graph; /* each with the rule above it, across the frame */
	struct box sentence, keys;
};

enum screen_part {
	PART_TILES = 1,
	PART_GRAPH = 2,       /* under the tiles: the last minute, or the whole file */
	PART_CAPTION = 4,     /* more rows for the sentence */
	PART_SETTINGS = 8,    /* the settings and their caveats */
	PART_TIME = 16,       /* the bar of where the time went */
	PART_NO_SENTENCE = 32 /* the body gets its rows */
};

/* `parts` are those wanted, if there is room. */
struct layout layout_screen(int width, int height, unsigned parts);

/* The bands of the chart, one above the other; each is as wide as the body. */
struct chart_layout {
	int left, columns; /* of the bars, within the body */
	struct box ruler, lanes, at_once, units;
	int pitch; /* screen rows from one lane to the next */
	int rows_shown;
};

/* Fills the body. So many compute units are shown below the lanes, if there is room. */
struct chart_layout layout_chart(struct box body, int rows, int units);
/* The rows that the chart needs, at most `height`. More rows would only make its bands thicker. */
int layout_chart_needs(int height, int rows, int units);
/* How much of a height the lanes of so many compute units take. */
int layout_units_needs(int height, int units);

/* The parts of a band: its bars, the labels on their left, and the figures on their right. */
struct area layout_bars(struct area area, const struct chart_layout *layout, int y, int height);
struct area layout_labels(struct area area, const struct chart_layout *layout);
struct area layout_margin(struct area area, const struct chart_layout *layout, int y);

/* A blank row separates the lanes, where there is room for one. */
static inline int layout_bar_height(int pitch)
{
	return MAX(pitch - 1, 1);
}

/* The largest pitch at which this many rows fit. A bar gets at most three lines. */
int layout_pitch(int height, int rows);

#endif
