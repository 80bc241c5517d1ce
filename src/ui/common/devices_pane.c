/* Draws the lanes of several devices under each other, and chooses lanes and commands in them. */
#include "clgantt/ui/common/devices_pane.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"
#include "clgantt/ui/common/chart_pane.h"

#include <stdlib.h>

static void free_rasters(struct devices_pane *pane)
{
	while (pane->count)
		raster_free(&pane->each[--pane->count].raster);
}

void devices_pane_free(struct devices_pane *pane)
{
	free_rasters(pane);
	for (unsigned i = 0; i < TRACE_DEVICES_MAX; i++)
		block_summaries_free(&pane->summaries[i]);
}

/* NULL if the pane has not been drawn with the context's device. */
static const struct device_lanes *own_lanes(const struct devices_pane *pane,
					    const struct view_context *context)
{
	for (unsigned i = 0; i < pane->count; i++)
		if (pane->each[i].device == context->device)
			return &pane->each[i];
	return NULL;
}

const struct raster *devices_pane_renew(struct devices_pane *pane, struct view_context *context)
{
	const struct trace *trace = &context->source->trace;

	free_rasters(pane);
	for (unsigned i = 0; i < trace->device_count; i++) {
		struct device_lanes lanes = {trace->devices[i],
					     context_range_of(context, trace->devices[i])};

		if (!lanes.range)
			continue;
		raster_of_queues(&lanes.raster, context_history_of(context, lanes.device),
				 lanes.range, context->viewport.scale, &pane->summaries[i]);
		pane->each[pane->count++] = lanes;
	}
	return &own_lanes(pane, context)->raster;
}

int devices_pane_rows(const struct devices_pane *pane)
{
	int rows = (int)pane->count;

	for (unsigned i = 0; i < pane->count; i++)
		rows += pane->each[i].raster.row_count;
	return rows;
}

/* A heading takes the place of the blank line above it. Returns the number of lines. */
static int place_headings(struct devices_pane *pane)
{
	int pitch = pane->layout.pitch;
	int line = 0;

	for (unsigned i = 0; i < pane->count; i++) {
		pane->each[i].top = line;
		line += 1 + MAX(pane->each[i].raster.row_count * pitch - (pitch > 1), 0);
	}
	return line;
}

static int line_of(const struct devices_pane *pane, const struct device_lanes *lanes, int row)
{
	return lanes->top + 1 + row * pane->layout.pitch;
}

/* Keeps the chosen lane in sight, with its heading if it is the first, and says what is not. */
static void scroll_lanes(struct area ruler, struct devices_pane *pane, struct view_context *context,
			 int lines)
{
	const struct device_lanes *own = own_lanes(pane, context);
	int shown = pane->layout.lanes.height;
	int row = viewport_row_to_reveal(&context->viewport, &own->raster);

	pane->has_lane |= row >= 0;
	pane->lane = MAX(MIN(row < 0 ? pane->lane : row, own->raster.row_count - 1), 0);

	int line = line_of(pane, own, pane->lane);

	pane->scroll = MIN(pane->scroll, pane->lane ? line : own->top);
	pane->scroll = MAX(pane->scroll, line + layout_bar_height(pane->layout.pitch) - shown);
	pane->scroll = MAX(MIN(pane->scroll, lines - shown), 0);
	chart_scroll_marks(ruler, pane->scroll, MAX(lines - shown - pane->scroll, 0));
}

static void draw_heading(struct area area, const struct chart_layout *layout,
			 const struct view_context *context, const struct device_lanes *lanes)
{
	const struct device_shares *shares = &context->measured.result.run.whole_devices;
	const struct device_share *share = &shares->each[lanes->device->index];
	const struct device_facts *facts = &lanes->range->segment.device;
	bool is_own = lanes->device == context->device;
	struct area room = area_part(area, 1, 0, layout->left + layout->columns - 1, 1);

	area_fill(room, ROLE_FRAME, L'─');

	int x = area_text(room, 0, 0, is_own ? ROLE_ACCENT | LOOK_BOLD : ROLE_TEXT, "%s ",
			  readout_device(lanes->device, facts).text);

	if (*facts->name)
		area_text(room, x, 0, is_own ? ROLE_ACCENT : ROLE_DIM, "%s ", facts->name);
	if (share->segment)
		gantt_figures(layout_margin(area, layout, 0), ROLE_TEXT,
			      readout_device_share(shares, share->busy_ns).text,
			      readout_device_share(shares, share->alone_ns).text);
}

/* A busy device's history can end sooner than the others'. Its empty lanes would then look idle. */
static void mark_forgotten(struct area bars, const struct history *history,
			   const struct device_lanes *lanes)
{
	struct scale scale = lanes->raster.scale;
	int64_t before_ns = history_complete(history, lanes->range).start_ns - scale.start_ns;

	if (history->first <= lanes->range->first || before_ns < scale.cell_ns)
		return;

	struct area gone = area_part(bars, 0, 0, (int)MIN(before_ns / scale.cell_ns, scale.columns),
				     bars.box.height);

	area_fill(gone, ROLE_DIM, L' ');
	area_text(gone, 0, 0, ROLE_DIM, "no longer held");
}

static void draw_lanes(struct area area, const struct devices_pane *pane,
		       const struct view_context *context, const struct device_lanes *lanes)
{
	const struct chart_layout *layout = &pane->layout;
	const struct viewport *viewport = &context->viewport;
	const struct history *history = context_history_of(context, lanes->device);
	bool is_own = lanes->device == context->device;
	uint16_t *colours = is_own ? NULL : gantt_colours_like(history, &context->device->history);
	struct selected_blocker blocker =
		viewport->selected ? blocker_last(context) : (struct selected_blocker){0};
	struct gantt gantt = {history,
			      &lanes->raster,
			      is_own ? viewport->selected : 0,
			      layout->pitch == 1,
			      blocker.record && blocker.device == lanes->device ? blocker.index + 1
										: 0,
			      viewport->colouring,
			      colours};
	int height = layout_bar_height(layout->pitch);

	for (int row = 0; row < lanes->raster.row_count; row++) {
		int y = line_of(pane, lanes, row) - pane->scroll;

		if (y < 0 || y >= area.box.height)
			continue;

		struct area lane = area_part(area, 0, y, area.box.width, height);

		gantt_labels(layout_labels(lane, layout), &lanes->raster,
			     (struct gantt_rows){row, 1, layout->pitch, height}, ROLE_ACCENT);
		gantt_row(layout_bars(lane, layout, 0, height), &gantt, row);
		mark_forgotten(layout_bars(lane, layout, 0, height), history, lanes);
		if (is_own && pane->has_lane && row == pane->lane && layout->left)
			area_put(lane, 0, (height - 1) / 2, ROLE_KEY, L'▶');
	}
	free(colours);
}

/* A graph of the kernels that run on all the devices. */
static void draw_at_once(struct area area, const struct devices_pane *pane,
			 const struct view_context *context)
{
	const struct chart_layout *layout = &pane->layout;
	const struct raster *rasters[TRACE_DEVICES_MAX];
	int bottom = area.box.height - 1;

	for (unsigned i = 0; i < pane->count; i++)
		rasters[i] = &pane->each[i].raster;
	area_text(layout_labels(area, layout), 0, bottom, ROLE_DIM, "running");
	if (context->measured.result.run.whole_devices.timed)
		gantt_at_once_scale(layout_margin(area, layout, 0),
				    gantt_at_once_of(layout_bars(area, layout, 0, area.box.height),
						     rasters, pane->count));
	else
		area_text(layout_bars(area, layout, MAX(bottom, 0), 1), 0, 0, ROLE_DIM,
			  "the number running at once is not known");
}

void devices_pane_paint(struct devices_pane *pane, struct view_context *context, struct area area)
{
	struct chart_layout *layout = &pane->layout;
	int lanes = devices_pane_rows(pane) - (int)pane->count;

	*layout = layout_chart(area.box, devices_pane_rows(pane), 0);
	layout->pitch = layout_pitch(layout->lanes.height - 1, lanes);

	struct area ruler = {area.canvas, layout->ruler};
	struct area body = {area.canvas, layout->lanes};

	scroll_lanes(layout_labels(ruler, layout), pane, context, place_headings(pane));
	gantt_ruler_from(layout_bars(ruler, layout, 0, 1), context->viewport.scale,
			 context_origin_ns(context));
	gantt_figures(layout_margin(ruler, layout, 0), ROLE_DIM, "busy", "alone");
	for (const struct device_lanes *each = pane->each; each < pane->each + pane->count;
	     each++) {
		if (each->top >= pane->scroll)
			draw_heading(
				area_part(body, 0, each->top - pane->scroll, body.box.width, 1),
				layout, context, each);
		draw_lanes(body, pane, context, each);
	}
	draw_at_once((struct area){area.canvas, layout->at_once}, pane, context);
}

/* `selected` is a command's index, plus 1, or 0 for none. */
static void choose(struct devices_pane *pane, struct view_context *context,
		   const struct device_lanes *lanes, int row, uint64_t selected)
{
	pane->lane = row;
	pane->has_lane = true;
	context->wanted = (struct wanted_device){lanes->device, selected};
}

/* A second click on a command opens its details. */
void devices_pane_click(struct devices_pane *pane, struct view_context *context, int x, int y)
{
	const struct chart_layout *layout = &pane->layout;

	if (!pane->count || !box_holds(layout->lanes, x, y))
		return;

	const struct device_lanes *lanes = &pane->each[pane->count - 1];
	int line = y - layout->lanes.y + pane->scroll;

	while (lanes->top > line)
		lanes--;

	int row = MAX(line - lanes->top - 1, 0) / layout->pitch;
	int column = x - layout->lanes.x - layout->left;

	if (row >= lanes->raster.row_count)
		return;

	bool on_bars = line > lanes->top && column >= 0 && column < lanes->raster.scale.columns;
	uint64_t owner = on_bars ? raster_cell(&lanes->raster, row, column)->owner : 0;

	if (owner && lanes->device == context->device && owner == context->viewport.selected)
		context->popup = POPUP_DETAILS;
	choose(pane, context, lanes, row, owner);
}

static void move_lane(struct devices_pane *pane, struct view_context *context,
		      const struct device_lanes *lanes, int step)
{
	int row = pane->lane + step;

	while (row < 0 && lanes > pane->each)
		row += (--lanes)->raster.row_count;
	while (row >= lanes->raster.row_count && lanes + 1 < pane->each + pane->count)
		row -= (lanes++)->raster.row_count;
	if (!lanes->raster.row_count)
		return;
	row = CLAMP(row, 0, lanes->raster.row_count - 1);
	choose(pane, context, lanes, row,
	       context->viewport.selected
		       ? viewport_nearest(&context->viewport,
					  context_history_of(context, lanes->device),
					  &lanes->raster.rows[row], 0)
		       : 0);
}

bool devices_pane_key(struct devices_pane *pane, struct view_context *context,
		      enum action_id action, int argument)
{
	const struct device_lanes *own = own_lanes(pane, context);

	if (own && action == ACTION_LANE)
		move_lane(pane, context, own, argument);
	if (own && action == ACTION_COMMAND && pane->lane < own->raster.row_count) {
		pane->has_lane = true;
		viewport_select(&context->viewport, &context->device->history,
				&own->raster.rows[pane->lane], argument);
	}
	return action == ACTION_COMMAND || action == ACTION_LANE;
}
