/* Marks round times above or below the bars. */
#include "clgantt/chart/gantt.h"

#include <inttypes.h>

enum { TICK_COLUMNS_LEAST = 8 };

struct label gantt_clock(int64_t time_ns, int64_t step_ns, int64_t longest_ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	size_t unit = 0;
	int64_t unit_ns = 1;
	int decimals = 0;

	for (; unit + 1 < COUNT_OF(units) && longest_ns / 1000 >= unit_ns; unit++)
		unit_ns *= 1000;

	int64_t digit_ns = unit_ns;

	for (; digit_ns > MAX(step_ns, 1); digit_ns /= 10)
		decimals++;
	if (!time_ns)
		return units_label("0");
	if (!decimals)
		return units_label("%" PRId64 "%s", time_ns / unit_ns, units[unit]);
	return units_label("%" PRId64 ".%0*" PRId64 "%s", time_ns / unit_ns, decimals,
			   time_ns % unit_ns / digit_ns, units[unit]);
}

/* The shortest round time between ticks that leaves room for their labels. */
static int64_t tick_ns(struct scale scale, int64_t last_ns)
{
	int64_t step_ns = scale_step(TICK_COLUMNS_LEAST * scale.cell_ns - 1, 1);

	while (step_ns / scale.cell_ns <
		       text_width(gantt_clock(last_ns, step_ns, last_ns).text) + 2 &&
	       scale_step(step_ns, 1) > step_ns)
		step_ns = scale_step(step_ns, 1);
	return step_ns;
}

void gantt_ruler_from(struct area area, struct scale scale, int64_t origin_ns)
{
	if (scale.cell_ns <= 0)
		return;

	int64_t first_ns = scale.start_ns - origin_ns;
	int64_t last_ns = scale_window(scale).end_ns - 1 - origin_ns;
	int64_t step_ns = tick_ns(scale, last_ns);
	int free_from = 0;

	for (int64_t time_ns = (MAX(first_ns, 0) + step_ns - 1) / step_ns * step_ns;
	     time_ns <= last_ns; time_ns += step_ns) {
		struct label label = gantt_clock(time_ns, step_ns, last_ns);
		int x = (int)((time_ns - first_ns) / scale.cell_ns);

		if (x < free_from || x + text_width(label.text) >= area.box.width)
			continue;
		area_put(area, x, 0, ROLE_FRAME, L'▏');
		free_from = area_text(area, x + 1, 0, ROLE_DIM, "%s", label.text);
	}
}

void gantt_ruler(struct area area, struct scale scale)
{
	gantt_ruler_from(area, scale, scale.start_ns);
}
