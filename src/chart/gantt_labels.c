/* Names the lanes, on the left of the bars. */
#include "clgantt/chart/gantt.h"

struct label gantt_queue_name(unsigned queue)
{
	return queue == HOST_LANE ? units_label("host") : units_label("q%u", queue);
}

struct label gantt_queue_title(const struct raster_row *row)
{
	return units_label("%s%s", gantt_queue_name(row->queue).text,
			   row->out_of_order ? " out-of-order" : "");
}

struct label gantt_row_label(const struct raster_row *row)
{
	if (row->first)
		return gantt_queue_name(row->queue);
	if (row->hidden)
		return units_label("↳hidden");
	return units_label(row->kind && row->queue != HOST_LANE ? " ↳copy" : " ↳");
}

/* `area` has the lines from the queue's name on that hold no other label but "↳". */
static void label_out_of_order(struct area area, int name_width)
{
	static const char kind[] = "out-of-order";

	if (name_width + 1 + text_width(kind) <= area.box.width) {
		area_text(area, name_width + 1, 0, ROLE_DIM, kind);
	} else if (area.box.height > 2) {
		area_text(area, 0, 1, ROLE_DIM, "out of");
		area_text(area, 0, 2, ROLE_DIM, "order");
	} else if (area.box.height == 2) {
		area_text(area, name_width + 1, 0, ROLE_DIM, "out");
		area_text(area, 0, 1, ROLE_DIM, "of order");
	}
}

/* From the bottom up, so that a queue's kind takes the place of the arrows under its name. */
void gantt_labels(struct area area, const struct raster *raster, struct gantt_rows rows,
		  unsigned look)
{
	int end = area.box.height;

	for (int row = rows.first + rows.count - 1; row >= rows.first; row--) {
		const struct raster_row *lane = &raster->rows[row];
		int y = (row - rows.first) * rows.pitch + (rows.bar_height - 1) / 2;
		int width = area_text(area, 0, y, lane->first ? look : ROLE_DIM, "%s",
				      gantt_row_label(lane).text);

		if (lane->first && lane->out_of_order)
			label_out_of_order(area_part(area, 0, y, area.box.width, end - y), width);
		if (!lane->sub_lane)
			end = y;
	}
}
