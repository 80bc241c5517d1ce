/*
 * The window of time that the chart shows, and the selected command. While it follows the source,
 * a short window is a held picture that is renewed from time to time, and a long one scrolls. Once
 * frozen, it shows its own copy of the history, so that capture can go on. Zeroed, it follows.
 */
#ifndef CLGANTT_UI_COMMON_VIEWPORT_H
#define CLGANTT_UI_COMMON_VIEWPORT_H

#include "clgantt/chart/gantt.h"

struct viewport {
	struct scale scale;
	enum colouring colouring; /* of the bars in every view */
	uint32_t segment;         /* of the picture */
	bool zoomed;              /* by the user, so the zoom no longer fits itself */
	bool frozen;
	bool complete; /* nothing more will be added to the history, so `copy` only borrows it */
	struct history copy;
	struct block_summaries summaries;
	/* The time of the other devices that are shown beside it, up to their present. */
	bool has_others;
	struct span others;
	bool reveals_selected; /* the chart is to scroll to its lane */
	bool reveals_work;     /* the same, to the first lane that has something in the window */
	uint64_t selected;     /* a command's index, plus 1 */
};

const struct history *viewport_history(const struct viewport *viewport, const struct history *live);

static inline bool viewport_scrolls(const struct viewport *viewport)
{
	return span_length(scale_window(viewport->scale)) >= 2 * SECOND;
}

/* Moves on to the latest commands of a range, unless it is still. */
void viewport_renew(struct viewport *viewport, const struct history *live,
		    const struct segment_range *range);

void viewport_freeze(struct viewport *viewport, const struct history *live);
void viewport_follow(struct viewport *viewport);

/* Freezes for good, on a history that nothing more will be added to. */
void viewport_settle(struct viewport *viewport, const struct history *history);

/* Leaves it as if zeroed, but for its width and its colouring. */
void viewport_free(struct viewport *viewport);

/* Keeps the time at `column` in its place. */
void viewport_zoom(struct viewport *viewport, int direction, int column);
void viewport_pan(struct viewport *viewport, const struct history *live, int columns);

void viewport_centre(struct viewport *viewport, struct span span);
/* Selects a command of a frozen viewport, and zooms and pans as far as it takes to show it. */
void viewport_reveal(struct viewport *viewport, uint64_t index);

/* The queues' rows in the window. */
void viewport_raster(struct viewport *viewport, const struct history *live, struct raster *raster);

/* The row of a command that was just revealed, once; else -1. */
int viewport_row_to_reveal(struct viewport *viewport, const struct raster *raster);

/* The index, plus 1, of the command that viewport_select would choose in a history; 0 for none. */
uint64_t viewport_nearest(const struct viewport *viewport, const struct history *history,
			  const struct raster_row *row, int direction);
/* Selects a command of a frozen viewport, and pans if it is out of sight. */
void viewport_choose(struct viewport *viewport, uint64_t index);
/* Selects the command before or after the selected one in a row, or with 0 the nearest. */
void viewport_select(struct viewport *viewport, const struct history *live,
		     const struct raster_row *row, int direction);

#endif
