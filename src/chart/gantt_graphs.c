/* Draws columns and meters, and the graph of the kernels that run at once. */
#include "clgantt/chart/gantt.h"

#include <math.h>

static const wchar_t from_below[] = L" ▁▂▃▄▅▆▇█";

void gantt_column(struct area area, int x, double share, unsigned look)
{
	int height = area.box.height;
	int steps = share > 0 ? MAX((int)lround(MIN(share, 1) * 8 * height), 1) : 0;

	for (int y = 0; y < height; y++)
		area_put(area, x, height - 1 - y, look, from_below[CLAMP(steps - 8 * y, 0, 8)]);
}

void gantt_meter(struct area area, double share, unsigned look)
{
	for (int x = 0; x < area.box.width && share > 0; x++)
		area_put(area, x, 0, look, share * area.box.width - x >= 0.5 ? L'■' : L' ');
}

/* Of the timed kernels in a column. */
static float sum_at_once(const struct raster *const *rasters, unsigned count, int x, bool *untimed)
{
	float sum = 0;

	*untimed = false;
	for (unsigned i = 0; i < count; i++) {
		sum += rasters[i]->at_once[x];
		*untimed |= raster_has_untimed(rasters[i], x);
	}
	return sum;
}

int gantt_at_once_of(struct area area, const struct raster *const *rasters, unsigned count)
{
	int columns = count ? rasters[0]->scale.columns : 0;
	int top = 2;
	bool untimed = false;

	for (int x = 0; x < columns; x++)
		top = MAX(top, (int)ceilf(sum_at_once(rasters, count, x, &untimed) - 0.05F));
	for (int x = 0; x < columns; x++) {
		double at_once = sum_at_once(rasters, count, x, &untimed);

		if (untimed)
			area_put(area, x, area.box.height - 1, ROLE_METER, L'≈');
		else
			gantt_column(area, x, at_once / top, ROLE_METER);
	}
	return top;
}

int gantt_at_once(struct area area, const struct raster *raster)
{
	return gantt_at_once_of(area, &raster, 1);
}

void gantt_at_once_scale(struct area margin, int top)
{
	area_text_before(margin, GANTT_FIGURES_WIDTH - 1, 0, ROLE_DIM,
			 units_label("top = %d kernels", top).text);
}
