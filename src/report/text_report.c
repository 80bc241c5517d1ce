/* Draws the full text report on a canvas, a segment at a time. */
#include "clgantt/report/text_report.h"

#include "clgantt/chart/gantt.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/report/finding_list.h"
#include "clgantt/report/headline.h"
#include "clgantt/report/outcome_report.h"
#include "clgantt/report/readouts.h"
#include "clgantt/report/tables.h"
#include "clgantt/report/time_bar.h"

#include <inttypes.h>
#include <math.h>

enum {
	PAGE_ROWS = 1024,
	CHART_ROWS_MAX = 64,
	TABLE_ROWS_MAX = 12,
	SAMPLED_QUEUES_MAX = 8,
	VALUE_COLUMN = 15,
	DETAIL_COLUMN = 24
};

int report_text_heading(struct area area, int y, const struct result *result)
{
	const struct segment *segment = &result->segment;
	const struct device_facts *device = &segment->device;
	char line[2 * PATH_SIZE] = "";
	int x = area_text(area, 0, y, ROLE_TITLE, "%s",
			  *device->name ? device->name : "Unnamed device");

	if (device->compute_units)
		x = area_text(area, x, y, ROLE_DIM, " · %u CU", device->compute_units);
	if (result->figures.kernels)
		area_text(area, x, y, ROLE_DIM, " · %s", readout_basis(&result->figures).text);
	if (segment->has_settings)
		settings_describe(&segment->settings, ~0U, line, sizeof(line));
	else
		readout_counts(&result->figures, line, sizeof(line));
	return area_paragraph(area, 0, y + 1, ROLE_DIM, line);
}

int report_text_label_width(const struct segment_range *range)
{
	int width = GANTT_LABEL_WIDTH;

	for (uint16_t queue = 0; queue < range->queues; queue++)
		width = MAX(
			width,
			1 + text_width(gantt_queue_title(
					       &(struct raster_row){
						       queue,
						       .out_of_order = range->out_of_order[queue]})
					       .text));
	return width;
}

static int draw_lanes(struct area area, int y, int left, const struct gantt *gantt,
		      const struct figures *figures)
{
	const struct raster *raster = gantt->raster;
	int columns = raster->scale.columns;
	int rows = MIN(raster->row_count, CHART_ROWS_MAX);
	struct area margin =
		area_part(area, left + columns, 0, GANTT_FIGURES_WIDTH, area.box.height);

	gantt_figure_headings(area_part(margin, 0, y - 1, GANTT_FIGURES_WIDTH, 1));
	gantt_labels(area_part(area, 0, y, left - 1, rows), raster,
		     (struct gantt_rows){0, rows, 1, 1}, ROLE_TEXT);
	for (int row = 0; row < rows; row++, y++) {
		gantt_row(area_part(area, left, y, columns, 1), gantt, row);
		gantt_row_figures(area_part(margin, 0, y, GANTT_FIGURES_WIDTH, 1),
				  &raster->rows[row], figures);
	}
	if (raster->row_count > CHART_ROWS_MAX)
		area_text(area, 0, y++, ROLE_DIM, "and %d more row%s",
			  raster->row_count - CHART_ROWS_MAX,
			  raster->row_count > CHART_ROWS_MAX + 1 ? "s" : "");
	if (figures->concurrency.peak < 0)
		return y;
	area_text(area, 0, y, ROLE_DIM, "running");
	gantt_at_once_scale(area_part(margin, 0, y, GANTT_FIGURES_WIDTH, 1),
			    gantt_at_once(area_part(area, left, y, columns, 1), raster));
	return y + 1;
}

int report_text_chart(struct area area, int y, const struct result *result,
		      const struct text_chart *chart)
{
	const struct history *history = &result->device->history;
	struct raster raster;

	raster_of_queues(&raster, history, history_segment(history, result->segment.number),
			 chart->scale, NULL);
	gantt_ruler_from(area_part(area, chart->left, y, chart->scale.columns, 1), chart->scale,
			 chart->origin_ns);
	y = draw_lanes(area, y + 1, chart->left,
		       &(struct gantt){history, &raster, 0, true, .colours = chart->colours},
		       &result->figures);
	raster_free(&raster);
	return y + 1;
}

static int draw_window(struct area area, int y, const struct history *history,
		       const struct result *result, struct scale scale)
{
	const struct segment_range *range = history_segment(history, result->segment.number);
	/* A program's times count from its beginning, as on the screen and for --from. */
	int64_t origin_ns = result->segment.has_settings ? range->span.start_ns
							 : history_span(history).start_ns;

	if (result->run.whole_devices.working > 1)
		origin_ns = MIN(origin_ns, result->run.whole_devices.origin_ns);
	if (span_length(scale_window(scale)) < span_length(range->span))
		area_text(area, 0, y++, ROLE_DIM, "%s of %s, from %s on:",
			  units_time(span_length(scale_window(scale))).text,
			  units_time(span_length(range->span)).text,
			  units_time(scale.start_ns - origin_ns).text);
	return report_text_chart(
		area, y, result,
		&(struct text_chart){scale, origin_ns, report_text_label_width(range)});
}

/*
 * A mix repeats itself, so a close-up is enough. Any other work changes over time, so all of it is
 * shown, with a close-up too if its kernels, or its iterations, are then too small to read.
 */
static int draw_chart(struct area area, int y, const struct history *history,
		      const struct result *result)
{
	const struct segment_range *range = history_segment(history, result->segment.number);

	if (!range || range->end <= MAX(range->first, history->first))
		return y;

	int columns = area.box.width - report_text_label_width(range) - GANTT_FIGURES_WIDTH;
	int64_t whole_ns = scale_round(span_length(range->span) / columns + 1);
	int64_t cell_ns = scale_fit(history, range, columns, 0);
	const struct iterations *loop = &result->run.iterations;
	struct scale close_up = {scale_sample(history, range, cell_ns * columns), cell_ns, columns};

	if (loop->count &&
	    span_overlaps(iterations_span(loop, loop->typical), history_complete(history, range)))
		close_up = scale_of(iterations_span(loop, loop->typical), columns);
	if (!result->segment.has_settings && history->first <= range->first) {
		y = draw_window(area, y, history, result,
				(struct scale){range->span.start_ns, whole_ns, columns});
		if (whole_ns <= 10 * close_up.cell_ns ||
		    result->figures.queues > SAMPLED_QUEUES_MAX)
			return y;
	}
	return draw_window(area, y, history, result, close_up);
}

int report_text_figure(struct area area, int y, const char *name, const char *value,
		       const char *detail)
{
	area_text(area, 0, y, ROLE_DIM, "%s", name);
	area_text(area, VALUE_COLUMN, y, ROLE_ACCENT, "%s", value);
	return MAX(area_paragraph(area, DETAIL_COLUMN, y, ROLE_DIM, detail), y + 1);
}

static int draw_transfers(struct area area, int y, const struct transfer_figures *transfers)
{
	char text[512];

	TEXT_SET(text, "running for %s of the time, %s of that beside a kernel",
		 units_percent(transfers->busy).text, units_percent(transfers->overlapped).text);
	for (enum direction direction = DIRECTION_TO_DEVICE; direction < DIRECTION_MAP;
	     direction++) {
		const struct transfer_sum *sum = &transfers->by_direction[direction];

		if (sum->bytes > 0)
			TEXT_APPEND(text, "; %s %s at %s", direction_names[direction],
				    units_bytes((int64_t)fmin(sum->bytes, 9e18)).text,
				    units_bandwidth(sum->bytes / sum->total_ns).text);
	}
	return transfers->count
		       ? report_text_figure(area, y, "transfers",
					    units_label("%" PRIu64, transfers->count).text, text)
		       : y;
}

static int draw_blockers(struct area area, int y, const struct result *result)
{
	const struct figures *figures = &result->figures;
	const uint64_t *counts = figures->blockers.by_blocker;
	char text[512] = "";

	for (unsigned i = 1; i <= BLOCKER_COUNT; i++)
		if (counts[i % BLOCKER_COUNT]) {
			text_list(text, sizeof(text),
				  units_label("%" PRIu64, counts[i % BLOCKER_COUNT]).text);
			TEXT_APPEND(text, " for %s", readout_blocker(i % BLOCKER_COUNT));
		}
	if (!(result->segment.records & RECORDS_WAIT_LISTS))
		TEXT_APPEND(text, " (likely: wait lists are not recorded)");
	return counts[BLOCKER_UNKNOWN] == figures->kernels
		       ? y
		       : report_text_figure(area, y, "waited", "kernels", text);
}

static int draw_added_order(struct area area, int y, const struct added_figures *added)
{
	char text[256] = "";

	if (added->one_at_a_time)
		TEXT_SET(text, "%" PRIu64 " ran one at a time; ", added->one_at_a_time);
	if (added->samples)
		TEXT_APPEND(text, "%" PRIu64 " ran alone to be timed%s; ", added->samples,
			    added->waits ? ", and are left out of the speed-up" : "");
	if (!*text)
		return y;
	TEXT_APPEND(text,
		    "%" PRIu64 " had to wait for that. The chart draws those that ran alone as ▚▚",
		    added->waits);
	return report_text_figure(area, y, "added order", "commands", text);
}

static int draw_spread(struct area area, int y, const struct result *result)
{
	const struct added_figures *added = &result->figures.added;
	char text[OBSTACLE_TEXT_SIZE + 128];

	if (!added->spread && !added->not_spread)
		return y;
	if (added->moved)
		TEXT_SET(text, "%" PRIu64 " of %" PRIu64 " ran on hidden queues. %s", added->moved,
			 added->spread + added->not_spread, result->run.spread_obstacle);
	else
		TEXT_SET(text, "all ran as written. %s", result->run.spread_obstacle);
	return report_text_figure(area, y, "multi-queue", "commands", text);
}

static int draw_timing(struct area area, int y, const struct figures *figures)
{
	char text[320];

	readout_timing(figures, text, sizeof(text));
	if (!*text)
		return y;
	TEXT_APPEND(text, ". The chart draws the untimed ones as ≈≈");
	return report_text_figure(area, y, "timed",
				  units_percent(figures_timed_share(figures)).text, text);
}

static int draw_results(struct area area, int y, const struct result *result)
{
	const struct health *health = &result->health;
	const char *unchecked = result->segment.unchecked;
	char text[256] = "";

	if (health->checked)
		TEXT_SET(text, "%" PRIu64 " of %" PRIu64 " samples differ from the host's%s",
			 health->mismatches, health->checked, *unchecked ? "; " : "");
	if (*unchecked)
		TEXT_APPEND(text, "your own kernels are not checked: %s", unchecked);
	return *text ? report_text_figure(area, y, "results",
					  health->mismatches ? "WRONG"
					  : *unchecked       ? "-"
							     : "right",
					  text)
		     : y;
}

static int draw_races(struct area area, int y, const struct hazard_figures *hazards)
{
	const struct race_list *lists = hazards->races.by_strength;
	char text[320];

	readout_race_check(hazards, text, sizeof(text));
	return *text ? report_text_figure(area, y, "races",
					  lists[RACE_CERTAIN].count    ? "FOUND"
					  : lists[RACE_POSSIBLE].count ? "possible"
								       : "none",
					  text)
		     : y;
}

static int draw_ending(struct area area, int y, const struct run_figures *run)
{
	struct label ending =
		run->outcome ? outcome_report_ending(run->outcome) : (struct label){""};
	char text[1280];

	if (!*ending.text)
		return y;
	outcome_report_flights(run->outcome, run->sites, text, sizeof(text));
	return report_text_figure(area, y, "program", ending.text, text);
}

static int draw_devices(struct area area, int y, const struct result *result)
{
	const struct device_shares *shares = &result->run.whole_devices;
	char text[256];

	if (shares->working < 2 || !shares->timed)
		return y;

	const struct device_share *own = &shares->each[result->device->index];

	TEXT_SET(text, "work together for %s of %s; %s is busy for %s, and alone for %s",
		 readout_device_share(shares, shares->together_ns).text,
		 units_time(span_length(shares->span)).text,
		 readout_device(result->device, &result->segment.device).text,
		 readout_device_share(shares, own->busy_ns).text,
		 readout_device_share(shares, own->alone_ns).text);
	return report_text_figure(area, y, "devices", units_label("%u", shares->working).text,
				  text);
}

int report_text_notes(struct area area, int y, const struct result *result)
{
	const struct figures *figures = &result->figures;
	const struct health *health = &result->health;
	char text[256];

	y = draw_devices(area, y, result);
	y = draw_ending(area, draw_races(area, y, &result->run.hazards), &result->run);
	y = draw_spread(area, draw_added_order(area, y, &figures->added), result);
	y = draw_timing(area, y, figures);
	if (result->segment.has_settings && result->segment.settings.witness &&
	    result->segment.evidence != EVIDENCE_DEVICE && *result->segment.witness)
		y = report_text_figure(area, y, "witness", "", result->segment.witness);
	readout_caveats(&result->segment, health->dropped, figures->invalid, text, sizeof(text));
	return *text ? report_text_figure(area, y, "note", "", text) : y;
}

static int draw_loop(struct area area, int y, const struct iterations *loop)
{
	char text[256];

	if (!loop->count)
		return y;
	TEXT_SET(text,
		 "the median of %" PRIu64 ", after %" PRIu64
		 " of warm-up; p99 %s; the slowest, number %" PRIu64 ", %s; %.4g kernels in each",
		 loop->count - loop->warm_up_count, loop->warm_up_count,
		 headline_iteration_time(loop, loop->lengths.p99_ns).text, loop->slowest + 1,
		 headline_iteration_time(loop, loop->lengths.max_ns).text, loop->kernels);
	return report_text_figure(area, y, "iteration",
				  headline_iteration_time(loop, loop->lengths.p50_ns).text, text);
}

static int draw_figures(struct area area, int y, const struct result *result)
{
	const struct figures *figures = &result->figures;

	y = draw_loop(area, y, &result->run.iterations);
	for (enum readout_id id = 0; id < READOUT_COUNT; id++) {
		struct readout_text out = readout_read(id, figures);

		y = report_text_figure(area, y, readouts[id].name, out.value.text, out.more);
	}
	y = draw_results(area,
			 draw_transfers(area, draw_blockers(area, y, result), &figures->transfers),
			 result);
	return report_text_notes(area, y, result);
}

/* A program's devices share one table of sites, which the first one shows. */
static int draw_tables(struct area area, int y, const struct result *result, bool is_first)
{
	const struct run_figures *run = &result->run;

	if (result->figures.kernel_names > (run->by_site.site_count ? 0 : 1))
		y = 1 + report_table_draw_top(area, y,
					      kernel_table(&result->device->history,
							   &result->figures, run->shapes),
					      TABLE_ROWS_MAX);
	if (!is_first || !run->by_site.site_count)
		return y;
	y = report_table_draw_top(area, y, site_table(result), TABLE_ROWS_MAX);
	if (run->memory.known)
		y = area_entry(area, y + 1, ROLE_DIM, "memory", VALUE_COLUMN,
			       memory_describe(&run->memory).text);
	return y + 1;
}

void report_text_part(const struct analysis *analysis, size_t first, size_t end,
		      const struct page *page)
{
	struct canvas canvas = {.ascii = page->ascii, .plain = !page->theme};

	for (size_t i = first; i < end; i++) {
		const struct result *result = analysis->results[i];
		const struct history *history = &result->device->history;
		struct area area = canvas_reset(&canvas, page->width, PAGE_ROWS);
		bool has_answer = result->segment.records & RECORDS_SETUP && !i;
		int y = has_answer ? headline_draw(
					     area, 0,
					     analysis->results[analysis_largest(analysis, NULL)]) +
					     1
				   : 0;

		y = report_text_heading(area, y, result);
		if (!i)
			y = reading_report_draw(area, y, &analysis->trace->reading);

		/* A program's devices share one time bar, which the first one shows. */
		if (!i || !(result->segment.records & RECORDS_SETUP))
			y = time_bar_draw(area, y + 1, &result->run.time);
		y = draw_figures(area, draw_chart(area, y + 1, history, result), result) + 1;

		y = draw_tables(area, y, result, !i);
		y = finding_list_draw(area, finding_list_draw_verdict(area, y, &result->diagnosis),
				      &result->diagnosis);
		canvas_print(&canvas, y + (i + 1 < end), page->theme, page->stream);
	}

	canvas_free(&canvas);
}

void report_text(const struct analysis *analysis, const struct page *page)
{
	report_text_part(analysis, 0, analysis->result_count, page);
}
