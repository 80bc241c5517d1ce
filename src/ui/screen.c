#include "clgantt/ui/parts.h"
#include "clgantt/ui/tour.h"

enum { POPUP_WIDTH = 100, DETAILS_WIDTH = 62, TALL = 44 };

struct spot *spot_add(struct monitor *monitor, struct area area, int start, int end, int key)
{
	struct spot *spot = &monitor->spots[MIN(monitor->spot_count, SPOTS_MAX - 1)];

	monitor->spot_count = MIN(monitor->spot_count + 1, SPOTS_MAX);
	*spot = (struct spot){area_part(area, start, 0, end - start, 1).box, key, VIEW_COUNT};
	return spot;
}

wchar_t spinner_letter(const struct monitor *monitor, const struct canvas *canvas)
{
	const wchar_t *frames = canvas->ascii ? L"|/-\\" : L"⠋⠙⠸⠴⠦⠇";

	return frames[(uint64_t)(monitor->now_ns / (100 * MS)) % wcslen(frames)];
}

static int page_height(struct area area, const struct monitor *monitor, page_painter *paint)
{
	return paint(area_part(area, 0, 0, area.box.width, 0), 0, monitor);
}

static void draw_page(struct area area, struct monitor *monitor, page_painter *paint)
{
	struct area text = area_part(area, 1, 0, area.box.width - 3, area.box.height);
	int hidden = MAX(page_height(text, monitor, paint) - area.box.height, 0);

	monitor->scroll = MIN(monitor->scroll, hidden);

	int above = paint == page_output ? hidden - monitor->scroll : monitor->scroll;

	paint(text, -above, monitor);
	if (above)
		area_put(area, area.box.width - 1, 0, ROLE_KEY, L'▲');
	if (above < hidden)
		area_put(area, area.box.width - 1, area.box.height - 1, ROLE_KEY, L'▼');
}

static const struct {
	const char *title;
	page_painter *paint;
	int width;
} popups[] = {
	[OVERLAY_HELP] = {"Help", page_help, POPUP_WIDTH},
	[OVERLAY_DETAILS] = {"Command", page_details, DETAILS_WIDTH},
	[OVERLAY_QUIT] = {"Quit", page_quit, DETAILS_WIDTH},
	[OVERLAY_REFUSAL] = {"Unchanged", page_refusal, POPUP_WIDTH},
};

static void draw_popup(struct area screen, struct monitor *monitor)
{
	page_painter *paint = popups[monitor->overlay].paint;
	int width = MIN(popups[monitor->overlay].width, screen.box.width);
	int height = MIN(page_height(area_part(screen, 0, 0, width - 5, 0), monitor, paint) + 2,
			 screen.box.height - 1);
	int room = screen.box.height - 1 - height;
	/* Details keep clear of the chart that they are about. */
	struct area popup =
		area_part(screen, (screen.box.width - width) / 2,
			  monitor->overlay == OVERLAY_DETAILS ? room : room / 2, width, height);

	draw_page(area_frame(popup), monitor, paint);
	area_text(popup, 2, 0, ROLE_TITLE, " %s ", popups[monitor->overlay].title);
	if (width >= DETAILS_WIDTH)
		area_text_before(popup, width - 2, height - 1, ROLE_DIM, " Esc closes ");
}

static void draw_progress(struct area area, const struct monitor *monitor)
{
	const struct worker_status *status = &monitor->status;
	const char *doing = status->state == WORKER_PREPARING && *status->doing
				    ? status->doing
				    : "waiting for the first kernels";
	int x = MAX((area.box.width - text_width(doing) - 2) / 2, 0);

	area_put(area, x, area.box.height / 2, ROLE_TITLE, spinner_letter(monitor, area.canvas));
	area_text(area, x + 2, area.box.height / 2, ROLE_TEXT, "%s", doing);
}

static void draw_body(struct area area, struct monitor *monitor)
{
	if (monitor->tour && tour_draw(area, monitor))
		return;
	if (monitor->view == VIEW_OUTPUT || (!monitor->has_result && monitor->watched)) {
		if (!monitor->overlay)
			draw_page(area, monitor, page_output);
	} else if (!monitor->has_result) {
		draw_progress(area, monitor);
	} else if (monitor->view == VIEW_CHART) {
		chart_draw(area, monitor);
	} else if (monitor->view == VIEW_UNITS) {
		chart_draw_units(area, monitor);
	} else if (monitor->view == VIEW_MODES) {
		compare_draw_modes(area, monitor);
	} else if (!monitor->overlay) {
		draw_page(area, monitor,
			  monitor->view == VIEW_KERNELS ? page_kernels : page_findings);
	}
}

/* A view that is a table or a text of its own needs the room more than the figures do. */
static unsigned parts_of(const struct monitor *monitor)
{
	if (monitor->tour)
		return tour_is_summary(monitor->tour) ? 0 : PART_TILES | PART_CAPTION;
	return monitor->view >= VIEW_MODES && monitor->height < TALL ? 0 : PART_TILES | PART_STRIP;
}

void monitor_draw(struct monitor *monitor, struct canvas *canvas)
{
	struct area screen = canvas_reset(canvas, monitor->width, monitor->height);
	struct layout layout = layout_screen(monitor->width, monitor->height, parts_of(monitor));
	layout.strip.height += layout.strip.height > 0;
	if (monitor->overlay == OVERLAY_DETAILS && !monitor->viewport.selected)
		monitor->overlay = OVERLAY_NONE;
	monitor->spot_count = 0;
	header_draw_title((struct area){canvas, layout.title}, monitor);
	area_frame((struct area){canvas, layout.frame});
	header_draw_tabs((struct area){canvas, layout.frame}, monitor);
	draw_body((struct area){canvas, layout.body}, monitor);
	if (!monitor->tour || !tour_is_summary(monitor->tour))
		header_draw_settings((struct area){canvas, layout.settings}, monitor);
	dashboard_draw_tiles((struct area){canvas, layout.tiles}, monitor);
	dashboard_draw_strip((struct area){canvas, layout.strip}, monitor);
	footer_draw_sentence((struct area){canvas, layout.sentence}, monitor);
	if (popups[monitor->overlay].paint) {
		monitor->spot_count = 0;
		draw_popup(screen, monitor);
	}
	footer_draw_keys((struct area){canvas, layout.keys}, monitor);
	monitor->drawn_ns = monitor->now_ns;
	monitor->stale = false;
}
