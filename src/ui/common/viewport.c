/* Moves the window of time, and the selection in it. */
#include "clgantt/ui/common/viewport.h"

#include <stdlib.h>

const struct history *viewport_history(const struct viewport *viewport, const struct history *live)
{
	return viewport->frozen ? &viewport->copy : live;
}

void viewport_renew(struct viewport *viewport, const struct history *live,
		    const struct segment_range *range)
{
	struct scale *scale = &viewport->scale;

	if (viewport->frozen)
		return;
	viewport->segment = range->segment.number;
	if (!viewport->zoomed)
		scale->cell_ns = scale_fit(live, range, scale->columns, scale->cell_ns);

	int64_t window_ns = scale->cell_ns * scale->columns;
	int64_t own_ns = history_now(live, range);
	int64_t now_ns = viewport->has_others ? MAX(own_ns, viewport->others.end_ns) : own_ns;

	/* Scrolling by whole cells keeps the bars from shimmering. */
	scale->start_ns = viewport_scrolls(viewport) || now_ns - own_ns > window_ns
				  ? now_ns / scale->cell_ns * scale->cell_ns - window_ns
				  : scale_latest(live, range, window_ns);
}

void viewport_freeze(struct viewport *viewport, const struct history *live)
{
	if (viewport->frozen || !viewport->segment)
		return;
	history_copy(&viewport->copy, live, UINT64_MAX, true);
	viewport->frozen = true;
}

void viewport_follow(struct viewport *viewport)
{
	viewport->selected = 0;
	if (viewport->complete)
		return;
	history_free(&viewport->copy);
	viewport->frozen = false;
}

void viewport_settle(struct viewport *viewport, const struct history *history)
{
	viewport_follow(viewport);
	viewport->copy = *history;
	viewport->frozen = viewport->complete = true;
}

void viewport_free(struct viewport *viewport)
{
	viewport_follow(viewport);
	block_summaries_free(&viewport->summaries);
	*viewport = (struct viewport){.scale.columns = viewport->scale.columns,
				      .colouring = viewport->colouring};
}

void viewport_zoom(struct viewport *viewport, int direction, int column)
{
	struct scale *scale = &viewport->scale;
	int64_t cell_ns = scale_step(scale->cell_ns, direction);

	if (!viewport->segment)
		return;
	scale->start_ns += (scale->cell_ns - cell_ns) * column;
	scale->cell_ns = cell_ns;
	viewport->zoomed = true;
}

void viewport_pan(struct viewport *viewport, const struct history *live, int columns)
{
	struct scale *scale = &viewport->scale;
	const struct history *history = &viewport->copy;

	viewport_freeze(viewport, live);
	if (history->first == history->end)
		return;

	int64_t half_ns = scale->cell_ns * (scale->columns / 2);
	int64_t first_ns = command_span(history_at(history, history->first)).start_ns;
	int64_t last_ns = history_span(history).end_ns;

	if (viewport->complete)
		first_ns = history_span(history).start_ns;
	if (viewport->has_others) {
		first_ns = MIN(first_ns, viewport->others.start_ns);
		last_ns = MAX(last_ns, viewport->others.end_ns);
	}
	scale->start_ns = CLAMP(scale->start_ns + columns * scale->cell_ns, first_ns - half_ns,
				last_ns - half_ns);
}

void viewport_raster(struct viewport *viewport, const struct history *live, struct raster *raster)
{
	const struct history *history = viewport_history(viewport, live);
	const struct segment_range *range = history_segment(history, viewport->segment);
	bool held = !viewport->frozen && !viewport_scrolls(viewport);

	raster_of_queues(raster, history, held ? range : NULL, viewport->scale,
			 &viewport->summaries);
	if (raster->row_count || !range)
		return;
	/* Between two segments, show empty lanes rather than none. */
	raster_free(raster);
	raster_of_queues(raster, history, range, viewport->scale, &viewport->summaries);
}

int viewport_row_to_reveal(struct viewport *viewport, const struct raster *raster)
{
	bool reveals = viewport->reveals_selected && viewport->selected;

	viewport->reveals_selected = false;
	for (int row = 0; reveals && row < raster->row_count; row++)
		if (raster_row_holds(&raster->rows[row],
				     history_at(&viewport->copy, viewport->selected - 1)))
			return row;
	return -1;
}

uint64_t viewport_nearest(const struct viewport *viewport, const struct history *history,
			  const struct raster_row *row, int direction)
{
	int64_t from_ns = span_middle(
		viewport->selected
			? command_span(history_at(&viewport->copy, viewport->selected - 1))
			: scale_window(viewport->scale));
	int64_t best_ns = INT64_MAX;
	uint64_t nearest = 0;

	if (!viewport->selected)
		direction = 0;
	for (uint64_t index = history->first; index < history->end; index++) {
		const struct command *command = history_at(history, index);
		int64_t apart_ns = span_middle(command_span(command)) - from_ns;

		if (raster_row_holds(row, command) && (!direction || apart_ns * direction > 0) &&
		    llabs(apart_ns) < best_ns) {
			best_ns = llabs(apart_ns);
			nearest = index + 1;
		}
	}
	return nearest;
}

void viewport_choose(struct viewport *viewport, uint64_t index)
{
	struct span span = command_span(history_at(&viewport->copy, index));
	struct span window = scale_window(viewport->scale);

	viewport->selected = index + 1;
	if (span.end_ns < window.start_ns || span.start_ns >= window.end_ns)
		viewport_centre(viewport, span);
}

void viewport_select(struct viewport *viewport, const struct history *live,
		     const struct raster_row *row, int direction)
{
	struct span window = scale_window(viewport->scale);

	viewport_freeze(viewport, live);

	uint64_t nearest = viewport_nearest(viewport, &viewport->copy, row, direction);

	viewport->selected = nearest ? nearest : viewport->selected;
	if (!viewport->selected)
		return;

	int64_t middle_ns =
		span_middle(command_span(history_at(&viewport->copy, viewport->selected - 1)));

	if (!span_holds(window, middle_ns))
		viewport->scale.start_ns = middle_ns - span_length(window) / 2;
}

void viewport_centre(struct viewport *viewport, struct span span)
{
	struct scale *scale = &viewport->scale;

	scale->start_ns = span_middle(span) - scale->cell_ns * (scale->columns / 2);
}

void viewport_reveal(struct viewport *viewport, uint64_t index)
{
	const struct command *command = history_at(&viewport->copy, index);
	struct scale *scale = &viewport->scale;
	struct span span = command_span(command);

	bool too_thin = span_length(span) && span_length(span) < 2 * scale->cell_ns;

	if (too_thin)
		scale->cell_ns = scale_step(span_length(span) / 10, 1);
	if (!span_holds(scale_window(*scale), span.start_ns) ||
	    !span_holds(scale_window(*scale), span.end_ns) || too_thin)
		viewport_centre(viewport, span);
	viewport->selected = index + 1;
	viewport->reveals_selected = true;
}
