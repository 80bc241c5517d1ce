/* The table of panels, the short ones among them, and how they share an area. */
#include "clgantt/ui/common/panels.h"

#include "clgantt/report/finding_list.h"
#include "clgantt/report/readouts.h"
#include "clgantt/report/tables.h"
#include "clgantt/report/time_bar.h"

#include <inttypes.h>

/* A panel is left out if it must be cut to fewer than this many lines under its title. */
enum { LINES_LEAST = 2, KERNELS_MOST = 9 };
/* Text goes beside the tables only if there is room for both of these widths. */
enum { TABLES_WIDTH = 90, TEXT_WIDTH_LEAST = 50 };

struct subject {
	const struct view_context *context;
	const struct raster *raster;
	int lines; /* that there is room for */
};

/* Returns the lines that the panel wants, including any that do not fit; 0 for none. */
typedef int panel_painter(struct area area, struct subject subject);

/* The list begins with a blank line, which is left above the area. */
static int paint_findings(struct area area, struct subject subject)
{
	return MAX(finding_list_draw(area, -1, &subject.context->measured.result.diagnosis), 0);
}

static int paint_kernels(struct area area, struct subject subject)
{
	const struct figures *figures = context_figures(subject.context);
	int names = (int)figures->kernel_names;
	int listed = MIN(names, CLAMP(subject.lines - 1, 1, KERNELS_MOST));

	if (!names)
		return 0;

	int lines = report_table_draw_top(area, 0,
					  kernel_table(&subject.context->device->history, figures,
						       &subject.context->source->trace.shapes),
					  (unsigned)listed);

	/* Erase the kernels' swatches, which would be mistaken for the streams' colours. */
	if (subject.context->viewport.colouring == COLOUR_BY_STREAM)
		area_fill(area_part(area, 0, 1, 1, listed), ROLE_TEXT, L' ');
	return lines;
}

static int paint_time(struct area area, struct subject subject)
{
	const struct run_time *time = &subject.context->measured.result.run.whole_time;
	int wrapped = time_bar_draw_parts(area_part(area, 0, 0, area.box.width, 0), time, true);

	return time_bar_draw_parts(area, time,
				   area.box.width >= TEXT_WIDTH_LEAST && wrapped <= subject.lines);
}

static int paint_blockers(struct area area, struct subject subject)
{
	enum { SHARE_END = 24, COUNT_END = 33, METER_MOST = 40 };
	const struct figures *figures = context_figures(subject.context);
	const uint64_t *counts = figures->blockers.by_blocker;
	uint64_t total = 0;
	int y = 0;

	for (enum blocker blocker = 0; blocker < BLOCKER_COUNT; blocker++)
		total += counts[blocker];
	for (enum blocker blocker = 0; blocker < BLOCKER_COUNT; blocker++) {
		double share = ratio((int64_t)counts[blocker], (int64_t)total);

		if (!counts[blocker] || counts[BLOCKER_UNKNOWN] == total)
			continue;
		area_text(area, 0, y, ROLE_TEXT, "%s", readout_blocker(blocker));
		area_text_before(area, SHARE_END, y, ROLE_ACCENT, units_percent(share).text);
		area_text_before(area, COUNT_END, y, ROLE_DIM,
				 units_label("%" PRIu64, counts[blocker]).text);
		gantt_meter(area_part(area, COUNT_END + 2, y++, METER_MOST, 1), share, ROLE_METER);
	}
	return y;
}

static int paint_commands(struct area area, struct subject subject)
{
	return subject.raster
		       ? command_list_draw(area, subject.lines, subject.context, subject.raster)
		       : 0;
}

/* In the order in which they get room. */
static const struct panel {
	const char *title;
	const char *if_cut; /* added to the title; NULL if it is shown whole or not at all */
	panel_painter *paint;
	bool is_table;
} panels[] = {
	{"findings", ", in full under Tab", paint_findings},
	{"kernels", NULL, paint_kernels, true},
	{"where the time went", NULL, paint_time},
	{"what kernels waited for last", NULL, paint_blockers},
	{"commands in the chart, as enqueued", NULL, paint_commands, true},
};

/* Returns its rows, with the title's. */
static int place(struct area area, const struct panel *panel, struct subject subject, bool draw)
{
	struct area inside = area_part(area, 1, 1, area.box.width - 2, area.box.height - 1);

	subject.lines = inside.box.height;

	int wanted = panel->paint(area_part(inside, 0, 0, inside.box.width, 0), subject);
	bool cut = wanted > subject.lines;

	if (!wanted || (cut && (!panel->if_cut || subject.lines < LINES_LEAST)))
		return 0;
	if (draw) {
		area_rule(area, 0, L'─', L'─');
		area_text(area, 1, 0, ROLE_DIM, " %s%s ", panel->title, cut ? panel->if_cut : "");
		panel->paint(inside, subject);
	}
	return 1 + MIN(wanted, subject.lines);
}

/* On a wide screen the tables are on the left, and the rest beside them. */
static int arrange(struct area area, struct subject subject, bool draw)
{
	bool split = area.box.width >= TABLES_WIDTH + TEXT_WIDTH_LEAST;
	int left = split ? MAX(area.box.width / 2, TABLES_WIDTH) : area.box.width;
	int used[2] = {0};

	for (const struct panel *panel = panels; panel < panels + COUNT_OF(panels); panel++) {
		bool beside = split && !panel->is_table;

		used[beside] += place(area_part(area, beside ? left : 0, used[beside],
						beside ? area.box.width : left, area.box.height),
				      panel, subject, draw);
	}
	return MAX(used[0], used[1]);
}

int panels_height(struct area area, const struct view_context *context, const struct raster *raster)
{
	return arrange(area, (struct subject){context, raster}, false);
}

void panels_draw(struct area area, const struct view_context *context, const struct raster *raster)
{
	arrange(area, (struct subject){context, raster}, true);
}
