/* The parts of the screen. Each draws itself in an area, from the monitor. */
#ifndef CLGANTT_UI_PARTS_H
#define CLGANTT_UI_PARTS_H

#include "clgantt/report/readouts.h"
#include "clgantt/ui/monitor.h"

void header_draw_title(struct area area, const struct monitor *monitor);
void header_draw_settings(struct area area, struct monitor *monitor);

/* On the frame's top border. */
void header_draw_tabs(struct area area, struct monitor *monitor);

void chart_draw(struct area area, struct monitor *monitor);
void chart_draw_units(struct area area, const struct monitor *monitor);

enum { CONTENDERS_MAX = 8 };

struct contender {
	const char *label;
	const struct snapshot *snapshot;
	char note[96]; /* what stands in place of its figures, or beside them */
};

/* A row of figures for each, with their charts on one time scale as far as there is room. */
void compare_draw(struct area area, const struct contender *contenders, int count,
		  const struct viewport *viewport);
void compare_draw_modes(struct area area, const struct monitor *monitor);

void dashboard_draw_tiles(struct area area, const struct monitor *monitor);

/* The area reaches down over the frame's bottom border, where the changes are named. */
void dashboard_draw_strip(struct area area, struct monitor *monitor);

void footer_draw_sentence(struct area area, const struct monitor *monitor);
void footer_draw_keys(struct area area, struct monitor *monitor);

/* Pages of text draw from row `y` on, and return the row after their last. */
typedef int page_painter(struct area area, int y, const struct monitor *monitor);

page_painter page_help, page_details, page_findings, page_kernels, page_refusal, page_output,
	page_quit;

/* Makes the columns from `start` to `end` of an area's first row act as a key. */
struct spot *spot_add(struct monitor *monitor, struct area area, int start, int end, int key);

wchar_t spinner_letter(const struct monitor *monitor, const struct canvas *canvas);

#endif
