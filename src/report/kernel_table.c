/* Draws the table of kernels. */
#include "clgantt/report/text_report.h"

#include "clgantt/chart/gantt.h"

#include <inttypes.h>

enum { COLUMNS = 6, COLUMN_WIDTH = 9, NAME_WIDTH_MAX = 44 };

static void draw_cells(struct area area, int y, int x, unsigned look,
		       const struct label cells[COLUMNS])
{
	for (int i = 0; i < COLUMNS; i++)
		area_text_before(area, x += COLUMN_WIDTH + (i == COLUMNS - 1) * 3, y, look,
				 cells[i].text);
}

int kernel_table_draw(struct area area, int y, const struct history *history,
		      const struct figures *figures, unsigned most)
{
	static const struct label headings[COLUMNS] = {{"count"}, {"total"},   {"median"},
						       {"p99"},   {"longest"}, {"overlapped"}};
	unsigned count = MIN(figures->kernel_names, most);
	int width = 8;

	for (unsigned i = 0; i < count; i++)
		width = MAX(width,
			    text_width(history_name_of(history, figures->by_kernel[i].name)) + 2);
	width = CLAMP(area.box.width - COLUMNS * COLUMN_WIDTH - 3, 8, MIN(width, NAME_WIDTH_MAX));
	area_text(area, 0, y, ROLE_DIM, "kernel");
	draw_cells(area, y++, width, ROLE_DIM, headings);
	for (const struct kernel_figures *kernel = figures->by_kernel;
	     kernel < figures->by_kernel + count; kernel++, y++) {
		struct area name = area_part(area, 0, 0, width, area.box.height);
		const struct label cells[COLUMNS] = {
			units_label("%" PRIu64, kernel->count),
			units_label("%s%s", kernel->lengths.count < kernel->count ? "~" : "",
				    units_time(kernel->total_ns).text),
			units_time(kernel->lengths.p50_ns),
			units_time(kernel->lengths.p99_ns),
			units_time(kernel->lengths.max_ns),
			gantt_estimate(figures, units_percent(ratio(kernel->overlapped_ns,
								    kernel->total_ns)))};

		area_put(name, 0, y, gantt_kernel_role(kernel->name), L'■');
		area_text(name, 2, y, ROLE_TEXT, "%s", history_name_of(history, kernel->name));
		draw_cells(area, y, width, ROLE_TEXT, cells);
	}
	if (figures->kernel_names > count)
		area_text(area, 0, y++, ROLE_DIM, "and %u more, each shorter in total",
			  figures->kernel_names - count);
	return y;
}
