/* Lays out the screen, and has each part draw itself. */
#include "clgantt/ui/screen.h"

#include "clgantt/report/time_bar.h"
#include "clgantt/ui/common/view.h"

/* From this height on, there is room for the tiles and the graph beside any view. */
enum { TALL = 44 };

/* Until there are figures, a program's output is the best sign of what it is doing. */
static void draw_body(struct area area, struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	enum view_id view = !context->measured.valid && monitor->view_states[VIEW_OUTPUT]
				    ? VIEW_OUTPUT
				    : monitor->view;

	if (!context->measured.valid && !views[view]->needs_no_figures)
		progress_draw(area, context);
	else if (!views[view]->is_text || !context->popup)
		views[view]->draw(monitor->view_states[view], context, area);
}

/* Where a view has drawn a rule up to the frame, the frame gets a junction. */
static void join_rules(struct area frame, struct box body)
{
	const struct canvas *canvas = frame.canvas;

	for (int y = body.y; frame.box.height && y < body.y + body.height; y++) {
		const struct glyph *row = &canvas->glyphs[(size_t)y * (size_t)canvas->width];
		const struct glyph *last = &row[body.x + body.width - 1];

		if (last->look == ROLE_FRAME && last[-1].look == ROLE_FRAME)
			area_put(frame, frame.box.width - 1, y - frame.box.y, ROLE_FRAME, L'┤');
		if (row[body.x].look == ROLE_FRAME && row[body.x + 1].look == ROLE_DIM)
			area_put(frame, 0, y - frame.box.y, ROLE_FRAME, L'├');
	}
}

static unsigned parts_of(const struct monitor *monitor)
{
	const struct view *view = views[monitor->view];
	bool needs_room = view->needs_room ||
			  (monitor->view == VIEW_CHART && monitor->context.predicted.shown);
	bool has_notice = monitor->context.now_ns < monitor->context.notice.until_ns;

	if (view->parts)
		return view->parts(monitor->view_states[monitor->view]) &
		       (has_notice ? ~(unsigned)PART_NO_SENTENCE : ~0U);
	return PART_SETTINGS | PART_TIME |
	       (needs_room && monitor->height < TALL ? 0 : PART_TILES | PART_GRAPH);
}

void screen_draw(struct monitor *monitor, struct canvas *canvas)
{
	struct view_context *context = &monitor->context;
	struct area screen = canvas_reset(canvas, monitor->width, monitor->height);
	unsigned parts = parts_of(monitor);
	struct layout layout = layout_screen(monitor->width, monitor->height, parts);

	layout.graph.height += layout.graph.height > 0;
	if (context->popup == POPUP_DETAILS && !context->viewport.selected)
		context->popup = POPUP_NONE;
	monitor->button_count = 0;
	header_draw_title((struct area){canvas, layout.title}, context);
	area_frame((struct area){canvas, layout.frame});
	header_draw_tabs((struct area){canvas, layout.frame}, monitor, parts & PART_SETTINGS);
	draw_body((struct area){canvas, layout.body}, monitor);
	join_rules((struct area){canvas, layout.frame}, layout.body);
	if (parts & PART_SETTINGS)
		header_draw_settings((struct area){canvas, layout.settings}, monitor);
	if (context->measured.valid)
		time_bar_draw_brief(
			area_part((struct area){canvas, layout.time}, 1, 0, monitor->width - 2, 1),
			&context->measured.result.run.whole_time);
	tiles_draw((struct area){canvas, layout.tiles}, context);
	graph_draw((struct area){canvas, layout.graph}, monitor);
	footer_draw_sentence((struct area){canvas, layout.sentence}, monitor);
	if (monitor->menu.open) {
		monitor->button_count = 0;
		settings_menu_draw(area_part(screen, 0, 0, monitor->width, layout.keys.y), monitor);
	}
	if (context->popup) {
		monitor->button_count = 0;
		popups_draw(screen, monitor);
	} else {
		monitor->popup_page.scroll = 0;
	}
	footer_draw_keys((struct area){canvas, layout.keys}, monitor);
	monitor->drawn_ns = context->now_ns;
	context->stale = false;
}
