/* Keeps snapshots, and draws them side by side. */
#include "clgantt/ui/common/comparison.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/report/readouts.h"

#include <math.h>

enum { SNAPSHOT_COMMANDS = 4096 };

void snapshot_clear(struct snapshot *snapshot)
{
	history_free(&snapshot->history);
	result_free(&snapshot->result);
	snapshot->taken = false;
}

void snapshot_take(struct snapshot *snapshot, const struct view_context *context)
{
	snapshot_clear(snapshot);
	history_copy(&snapshot->history, &context->device->history, SNAPSHOT_COMMANDS, false);
	result_copy(&snapshot->result, &context->measured.result);
	snapshot->taken = true;
	/* The monitor holds its findings steady, so those may be of earlier figures. */
	result_diagnose(&snapshot->result, NAN);
}

enum { LABEL_WIDTH = 15, VERDICT_WIDTH = 11, CHART_LEFT = GANTT_LABEL_WIDTH, ROWS_EACH_MAX = 9 };

/* As many as fit, between the verdict and the meter. */
static const enum readout_id columns[] = {READOUT_SPEEDUP,   READOUT_AT_ONCE, READOUT_RATE,
					  READOUT_OCCUPANCY, READOUT_GAPS,    READOUT_LATENCY};

enum { METER_LEAST = 8 };

static double speedup_of(const struct comparison_row *row)
{
	return row->compares_rates ? row->speedup : row->snapshot->result.figures.wall_speedup;
}

static struct label cell_of(const struct comparison_row *row, enum readout_id id)
{
	if (id == READOUT_SPEEDUP && row->compares_rates)
		return isnan(row->speedup) ? units_label("-") : units_label("%.2f×", row->speedup);
	return readout_read(id, &row->snapshot->result.figures).value;
}

/* The headings, without a row. Returns the column after the last. */
static int draw_cells(struct area area, const struct comparison_row *row)
{
	int x = 1 + LABEL_WIDTH + VERDICT_WIDTH;

	for (size_t i = 0; i < COUNT_OF(columns); i++) {
		const char *name = readouts[columns[i]].name;
		int end = x + MAX(text_width(name), 6);

		if (i && end + METER_LEAST > area.box.width)
			break;
		if (row)
			area_text_before(area, end, 0, i ? ROLE_TEXT : ROLE_ACCENT,
					 cell_of(row, columns[i]).text);
		else
			area_text_before(area, end, 0, ROLE_DIM, name);
		x = end + 2;
	}
	return x;
}

static void draw_row(struct area area, const struct comparison_row *row, double top)
{
	const struct result *result = &row->snapshot->result;

	area_text(area_part(area, 1, 0, LABEL_WIDTH - 1, 1), 0, 0, ROLE_ACCENT, "%s", row->label);
	if (!row->snapshot->taken) {
		area_text(area, 1 + LABEL_WIDTH, 0, ROLE_DIM, "%s", row->note);
		return;
	}

	enum role role = readout_verdict_role(&result->diagnosis);
	int x = draw_cells(area, row);

	area_text(area, 1 + LABEL_WIDTH, 0, role, "%s",
		  verdict_word(result->diagnosis.verdict, result->diagnosis.loses));
	if (*row->note)
		area_text(area, x, 0, ROLE_WARN, "%s", row->note);
	else
		gantt_meter(area_part(area, x, 0, area.box.width - x - 1, 1), speedup_of(row) / top,
			    role);
}

/* If the lanes do not fit, draws the number of kernels running at once instead. */
static void draw_chart(struct area area, const struct history *history, struct scale scale,
		       enum colouring colouring)
{
	const struct segment_range *range = history_current(history);
	struct area bars = area_part(area, CHART_LEFT, 0, scale.columns, area.box.height);
	struct raster raster;

	scale.start_ns = scale_latest(history, range, scale.cell_ns * scale.columns);
	raster_of_queues(&raster, history, range, scale, NULL);

	int pitch = layout_pitch(area.box.height, raster.row_count);

	if (raster.row_count > area.box.height) {
		int top = gantt_at_once(bars, &raster);

		area_text(area, 1, area.box.height - 1, ROLE_DIM, "running");
		if (area.box.height > 1)
			area_text(area, 1, 0, ROLE_DIM, "top = %d", top);
		raster.row_count = 0;
	}
	for (int row = 0; row < raster.row_count; row++) {
		int height = layout_bar_height(pitch);

		area_text(area, 1, row * pitch + (height - 1) / 2, ROLE_DIM, "%s",
			  gantt_row_label(&raster.rows[row]).text);
		gantt_row(area_part(bars, 0, row * pitch, scale.columns, height),
			  &(struct gantt){history, &raster, 0, pitch == 1, .colouring = colouring},
			  row);
	}
	raster_free(&raster);
}

static int lanes_of(const struct snapshot *snapshot)
{
	const struct segment_range *range = history_current(&snapshot->history);
	int rows = 0;

	for (unsigned queue = 0; snapshot->taken && queue < range->queues; queue++)
		rows += range->rows[queue][COMMAND_KERNEL] + range->rows[queue][COMMAND_TRANSFER];
	return rows;
}

/* Hands out the spare rows one by one: a row for each lane first, then thicker bars all round. */
static void share_rows(const struct comparison_row *rows, int count, int spare, int *heights)
{
	int lanes = 0;

	for (int i = 0; i < count; i++)
		lanes += lanes_of(rows[i].snapshot);
	for (int pitch = 4; pitch > 1; pitch--)
		if (lanes * pitch <= spare) {
			for (int i = 0; i < count; i++)
				heights[i] = lanes_of(rows[i].snapshot) * pitch;
			return;
		}
	for (int level = 0; level < ROWS_EACH_MAX && spare >= count - (level > 0) * (count - 1);
	     level++)
		for (int i = 0; i < count && spare; i++)
			if (lanes_of(rows[i].snapshot) > level) {
				heights[i]++;
				spare--;
			}
}

int comparison_draw(struct area area, const struct comparison_row *rows, int count,
		    const struct viewport *viewport)
{
	struct scale scale = {.columns = MAX(area.box.width - CHART_LEFT - 1, 1),
			      .cell_ns = viewport->zoomed ? viewport->scale.cell_ns : 0};
	int heights[COMPARISON_ROWS_MAX] = {0};
	double top = 2;
	bool has_meter = false;
	int y = 1;

	for (int i = 0; i < count; i++) {
		const struct snapshot *snapshot = rows[i].snapshot;

		if (!snapshot->taken)
			continue;
		top = fmax(top, speedup_of(&rows[i]));
		has_meter |= !isnan(speedup_of(&rows[i]));
		if (!scale.cell_ns)
			scale.cell_ns =
				scale_fit(&snapshot->history, history_current(&snapshot->history),
					  scale.columns, 0);
	}
	share_rows(rows, count, area.box.height - count - 2, heights);

	int x = draw_cells(area, NULL);

	if (has_meter)
		area_text(area, x, 0, ROLE_DIM,
			  area.box.width - x > 16 ? "overall speed-up" : "overall");
	bool charted = false;
	int spare = area.box.height - count - 2;

	for (int i = 0; i < count; i++)
		spare -= heights[i];

	bool spaced = spare >= count - 1;

	for (int i = 0; i < count; i++) {
		int lanes = lanes_of(rows[i].snapshot);
		int pitch = lanes ? heights[i] / lanes : 0;

		draw_row(area_part(area, 0, y, area.box.width, 1), &rows[i], top);
		if (heights[i] && scale.cell_ns)
			draw_chart(
				area_part(area, 0, y + 1, area.box.width, heights[i] - (pitch > 1)),
				&rows[i].snapshot->history, scale, viewport->colouring);
		charted |= heights[i] > 0;
		y += 1 + heights[i] + (spaced && pitch <= 1 && i + 1 < count);
	}
	if (charted)
		gantt_ruler(area_part(area, CHART_LEFT, y, scale.columns, 1), scale);
	return y + charted;
}
