/* Draws a run's lanes or its kernels' rows, and hides what a replay has not yet reached. */
#include "clgantt/ui/demo/run_chart.h"

#include "clgantt/ui/demo/burst.h"
#include "clgantt/ui/demo/wait_note.h"

/* An excerpt, ready to draw. */
struct picture {
	const struct run_chart *chart;
	struct area area, bars;
	struct history excerpt;
	struct raster raster;
};

struct run_chart run_chart_of(const struct run_result *run, int left, struct scale scale,
			      enum colouring colouring)
{
	const struct history *history = &run->snapshot.history;
	struct run_chart chart = {run,       left,     scale, {history->first, history->end},
				  colouring, INT64_MAX};

	if (run->bursts) {
		chart.scale.start_ns = burst_span(history).start_ns;
		return chart;
	}
	chart.scale.start_ns =
		scale_latest(history, history_current(history), scale.cell_ns * scale.columns);

	struct span window = scale_window(chart.scale);

	/* A kernel that is all but over when the window opens would get a row with no bar. */
	window.start_ns += scale.cell_ns / 2;
	chart.kernels = excerpt_find(history, window);
	return chart;
}

static void picture_open(struct picture *picture, struct area area, const struct run_chart *chart,
			 enum excerpt_form form)
{
	struct index_range kernels = chart->kernels;

	if (form == EXCERPT_IN_ROWS)
		kernels.end = MIN(kernels.end, kernels.first + (uint64_t)area.box.height);
	*picture = (struct picture){
		chart, area,
		area_part(area, chart->left, 0, chart->scale.columns, area.box.height)};
	excerpt_make(&picture->excerpt, &chart->run->snapshot.history, kernels, form);
	raster_of_queues(&picture->raster, &picture->excerpt, history_current(&picture->excerpt),
			 chart->scale, NULL);
}

static void picture_close(struct picture *picture)
{
	raster_free(&picture->raster);
	history_free(&picture->excerpt);
}

int run_chart_lane_count(const struct run_chart *chart)
{
	struct picture picture;

	picture_open(&picture, (struct area){0}, chart, EXCERPT_IN_LANES);

	int count = picture.raster.row_count;

	picture_close(&picture);
	return count;
}

/* The rows share the height evenly, with a blank one between them if there is room. */
static struct area row_area(const struct picture *picture, struct area area, int row)
{
	int count = picture->raster.row_count;
	int pitch = area.box.height / count;
	int spare = area.box.height % count;

	if (pitch < 3 && spare <= 2)
		return area_part(area, 0, spare / 2 + row * pitch, area.box.width, pitch);
	return area_part(area, 0, row * (area.box.height + 1) / count, area.box.width,
			 MAX((area.box.height + 1) / count - 1, 1));
}

static int middle(struct area row)
{
	return (row.box.height - 1) / 2;
}

static int column_of(const struct picture *picture, int64_t time_ns)
{
	struct scale scale = picture->chart->scale;

	return (int)CLAMP((time_ns - scale.start_ns) / scale.cell_ns, -1, scale.columns);
}

static void draw_bars(const struct picture *picture)
{
	struct gantt gantt = {&picture->excerpt, &picture->raster,
			      .packed = picture->bars.box.height == picture->raster.row_count,
			      .colouring = picture->chart->colouring};

	for (int row = 0; row < picture->raster.row_count; row++)
		gantt_row(row_area(picture, picture->bars, row), &gantt, row);
}

static void hide_future(const struct picture *picture)
{
	const struct run_chart *chart = picture->chart;
	struct box box = picture->bars.box;
	int now = (int)MIN(chart->shown_ns / chart->scale.cell_ns, box.width);

	area_fill(area_part(picture->bars, now, 0, box.width, box.height), ROLE_TEXT, L' ');
	area_fill(area_part(picture->bars, now, 0, 1, box.height),
		  chart->shown_ns ? ROLE_KEY : ROLE_FRAME, L'┊');
}

void run_chart_draw_lanes(struct area area, const struct run_chart *chart)
{
	struct area labels = area_part(area, 1, 0, chart->left - 1, area.box.height);
	struct picture picture;

	picture_open(&picture, area, chart, EXCERPT_IN_LANES);
	if (picture.raster.row_count > area.box.height) {
		area_text(labels, 0, area.box.height - 1, ROLE_DIM, "≤%d at once",
			  gantt_at_once(picture.bars, &picture.raster));
	} else {
		draw_bars(&picture);
		for (int row = 0; row < picture.raster.row_count; row++) {
			const struct raster_row *lane = &picture.raster.rows[row];
			struct area label = row_area(&picture, labels, row);

			area_text(label, 0, middle(label), ROLE_DIM, "%s",
				  lane->first ? units_label("queue %u", lane->queue).text : " ↳");
		}
	}
	hide_future(&picture);
	picture_close(&picture);
}

/* An arrow from the end of the awaited kernel down to the row of the one that waited. */
static void draw_tie(const struct picture *picture, int from_row, int to_row)
{
	struct scale scale = picture->chart->scale;
	int x = column_of(picture,
			  command_span(history_at(&picture->excerpt, (uint64_t)from_row)).end_ns -
				  scale.cell_ns);
	struct area from = row_area(picture, picture->bars, from_row);
	struct area to = row_area(picture, picture->bars, to_row);
	int top = from.box.y + from.box.height - picture->bars.box.y;
	int tip = to.box.y + middle(to) - picture->bars.box.y;

	if (x < 0 || x >= scale.columns)
		return;
	for (int y = top; y < tip; y++)
		area_put(picture->bars, x, y, ROLE_KEY, L'│');
	area_put(picture->bars, x, tip, ROLE_KEY, L'↳');
}

/* Before the bar, where the kernel waited; or after it, if there is no room. False if not. */
static bool draw_note(const struct picture *picture, int row, const char *note)
{
	struct span ran = command_span(history_at(&picture->excerpt, (uint64_t)row));
	struct area bars = row_area(picture, picture->bars, row);
	int before = column_of(picture, ran.start_ns) - text_width(note) - 4;
	int after = column_of(picture, ran.end_ns) + 2;

	if (*note && before >= 0)
		area_text(bars, before, middle(bars), ROLE_TEXT, " %s ", note);
	else if (after + text_width(note) <= bars.box.width)
		area_text(bars, after, middle(bars), ROLE_TEXT, "%s", note);
	else
		return false;
	return true;
}

static void draw_waits(const struct picture *picture)
{
	const struct run_chart *chart = picture->chart;
	struct history whole;

	/* Use all kernels, since those without a row may be the ones that filled the device. */
	excerpt_make(&whole, &chart->run->snapshot.history, chart->kernels, EXCERPT_EXACT);
	for (int row = picture->raster.row_count - 1; row >= 0; row--) {
		struct wait_note note = wait_note_of(&whole, chart->run->mix, (unsigned)row + 1);

		if (note.awaited)
			draw_tie(picture, (int)note.awaited - 1, row);
		if (!draw_note(picture, row, note.text))
			draw_note(picture, row, note.brief);
	}
	history_free(&whole);
}

static void draw_kernel_label(const struct picture *picture, int row)
{
	const struct run_chart *chart = picture->chart;
	const struct history *history = &chart->run->snapshot.history;
	const struct command *kernel = history_at(history, chart->kernels.first + (uint64_t)row);
	struct area label = row_area(
		picture, area_part(picture->area, 1, 0, chart->left - 2, picture->area.box.height),
		row);
	unsigned role = gantt_command_role(history, kernel, chart->colouring);
	int x = area_text(label, 0, middle(label), role | LOOK_BOLD, "%d ", row + 1);

	area_text(label, x, middle(label), role, "%s", history_name_of(history, kernel->name));
	if (history_current(history)->queues > 1)
		area_text_before(label, label.box.width, middle(label), ROLE_DIM,
				 gantt_queue_name(kernel->queue).text);
}

static void draw_place(const struct picture *picture, int row)
{
	static const char *const places[BURST_KERNELS] = {"1st", "2nd", "3rd", "4th"};
	const struct run_chart *chart = picture->chart;
	const struct history *burst = &chart->run->snapshot.history;
	struct area line = row_area(picture, picture->area, row);
	int64_t finish_ns = burst_finish_ns(burst, (unsigned)row + 1);
	unsigned place = burst_place(burst, (unsigned)row + 1);

	if (finish_ns > chart->shown_ns)
		return;
	area_text(line, chart->left + chart->scale.columns + 1, middle(line),
		  place == 1 ? ROLE_ACCENT | LOOK_REVERSE : ROLE_TEXT, "%s", places[place - 1]);
	area_text(line, chart->left + chart->scale.columns + 5, middle(line), ROLE_DIM, "%s",
		  units_time(finish_ns).text);
}

void run_chart_draw_rows(struct area area, const struct run_chart *chart)
{
	struct picture picture;

	picture_open(&picture, area, chart, EXCERPT_IN_ROWS);
	draw_bars(&picture);
	draw_waits(&picture);
	hide_future(&picture);
	for (int row = 0; row < picture.raster.row_count; row++) {
		draw_kernel_label(&picture, row);
		if (chart->run->bursts)
			draw_place(&picture, row);
	}
	picture_close(&picture);
}
