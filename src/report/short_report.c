/* The report that answers first, and leaves out what says nothing of this program. */
#include "clgantt/report/text_report.h"

#include "clgantt/analysis/findings/warm_up.h"
#include "clgantt/chart/gantt.h"
#include "clgantt/report/finding_list.h"
#include "clgantt/report/headline.h"
#include "clgantt/report/readouts.h"
#include "clgantt/report/tables.h"
#include "clgantt/report/time_bar.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PAGE_ROWS = 512, KERNEL_ROWS = 3, SITE_ROWS = 3, CHART_ROWS = 8 };

/* The whole run gets a bar beside the loop's if this share of it lies outside the loop. */
#define OUTSIDE_NOTABLE 0.2

static int draw_time(struct area area, int y, const struct run_figures *run)
{
	const struct iterations *loop = &run->iterations;
	bool has_loop = warm_up_leaves_loop(run);
	int64_t outside_ns = run->time.total_ns - span_length(loop->steady);

	if (!has_loop || ratio(outside_ns, run->time.total_ns) >= OUTSIDE_NOTABLE)
		y = time_bar_draw_short(area, y, has_loop ? "run" : "time", &run->time,
					run->time.total_ns);
	return has_loop ? time_bar_draw_short(area, y, "loop", &loop->time,
					      span_length(loop->steady))
			: y;
}

static int draw_tables(struct area area, int y, const struct result *result, bool has_sites)
{
	if (result->figures.kernel_names)
		y = 1 + report_table_draw_top(area, y,
					      kernel_table(&result->device->history,
							   &result->figures, result->run.shapes),
					      KERNEL_ROWS);
	if (has_sites && result->run.by_site.site_count)
		y = 1 + report_table_draw_top(area, y, site_table(result), SITE_ROWS);
	return y;
}

/* A queue's first row bears its name, so it stays if any of the queue's rows has something. */
static bool is_idle(const struct raster *raster, int row)
{
	const struct raster_row *own = &raster->rows[row];
	bool idle = raster_row_is_empty(raster, row);

	while (own->first && ++row < raster->row_count && raster->rows[row].queue == own->queue)
		idle &= raster_row_is_empty(raster, row);
	return idle;
}

static int draw_lanes(struct area area, int y, const struct history *history, struct scale scale,
		      const uint16_t *colours)
{
	int left = area.box.width - scale.columns;
	struct raster raster;
	int rows = 0;

	raster_of_queues(&raster, history, NULL, scale, NULL);
	for (int row = 0; row < raster.row_count; row++) {
		if (is_idle(&raster, row) || rows++ >= CHART_ROWS)
			continue;
		gantt_labels(area_part(area, 0, y, left - 1, 1), &raster,
			     (struct gantt_rows){row, 1, 1, 1}, ROLE_TEXT);
		gantt_row(area_part(area, left, y++, scale.columns, 1),
			  &(struct gantt){history, &raster, 0, true, .colours = colours}, row);
	}
	if (rows > CHART_ROWS)
		area_text(area, 0, y++, ROLE_DIM, "and %d more row%s", rows - CHART_ROWS,
			  rows > CHART_ROWS + 1 ? "s" : "");
	raster_free(&raster);
	return y;
}

static const struct segment_range *range_of(const struct result *result)
{
	return history_segment(&result->device->history, result->segment.number);
}

/* Whether `other` is the result itself, or of another device with work in its run. */
static bool is_charted_with(const struct result *result, const struct result *other)
{
	const struct device_shares *shares = &result->run.whole_devices;

	return other == result ||
	       (shares->working > 1 && range_of(other) && range_of(other)->has_work &&
		shares->each[other->device->index].segment == other->segment.number);
}

/* The lanes of all the devices of the result's run, under one ruler. */
static int draw_devices(struct area area, int y, const struct analysis *analysis,
			const struct result *result, struct span window)
{
	struct result *const *end = analysis->results + analysis->result_count;
	int left = 0;

	for (struct result *const *each = analysis->results; each < end; each++)
		if (is_charted_with(result, *each))
			left = MAX(left, report_text_label_width(range_of(*each)));

	struct scale scale = scale_of(window, area.box.width - left);

	gantt_ruler(area_part(area, left, y++, scale.columns, 1), scale);
	for (struct result *const *each = analysis->results; each < end; each++) {
		if (!is_charted_with(result, *each))
			continue;

		const struct history *history = &(*each)->device->history;
		const struct device_facts *facts = &(*each)->segment.device;
		uint16_t *colours = gantt_colours_like(history, &result->device->history);

		if (result->run.whole_devices.working > 1)
			area_text(area, 0, y++, ROLE_ACCENT, "%s %s",
				  readout_device((*each)->device, facts).text, facts->name);
		y = draw_lanes(area, y, history, scale, colours);
		free(colours);
	}
	return y + 1;
}

/* The part of the run's work of which every device still holds all commands. */
static struct span held_work(const struct analysis *analysis, const struct result *result)
{
	const struct device_shares *shares = &result->run.whole_devices;
	struct span held = shares->span;

	if (shares->working < 2)
		return history_complete(&result->device->history, range_of(result));
	for (size_t i = 0; i < analysis->result_count; i++) {
		const struct result *other = analysis->results[i];
		const struct history *history = &other->device->history;

		if (is_charted_with(result, other) && history->first > range_of(other)->first)
			held.start_ns = MAX(held.start_ns,
					    history_complete(history, range_of(other)).start_ns);
	}
	return held;
}

static bool is_all_untimed(const struct history *history, const struct segment_range *range,
			   struct span window)
{
	struct index_range found = history_find(history, range, window);
	bool has_untimed = false;

	for (uint64_t index = found.first; index < found.end; index++) {
		const struct command *command = history_at(history, index);

		if (!command_is_work(command) || !span_overlaps(command_span(command), window))
			continue;
		if (!(command->flags & COMMAND_UNTIMED))
			return false;
		has_untimed = true;
	}
	return has_untimed;
}

static int draw_chart(struct area area, int y, const struct analysis *analysis,
		      const struct result *result)
{
	const struct segment_range *range = range_of(result);
	const struct iterations *loop = &result->run.iterations;
	const struct device_shares *shares = &result->run.whole_devices;

	if (!range || !range->has_work ||
	    range->end <= MAX(range->first, result->device->history.first))
		return y;

	struct span work = shares->working > 1 ? shares->span : range->span;
	struct span held = held_work(analysis, result);
	struct span window = loop->count ? iterations_span(loop, loop->typical) : held;

	/* Untimed commands have no bars, so the chart would be empty. */
	if (shares->working <= 1 && is_all_untimed(&result->device->history, range, window))
		return y;
	if (loop->count && span_overlaps(window, held)) {
		area_text(area, 0, y, ROLE_DIM,
			  "A typical iteration, number %" PRIu64 ", of %s:", loop->typical + 1,
			  headline_iteration_time(loop, span_length(window)).text);
	} else {
		window = span_clip(held, work);
		area_text(area, 0, y, ROLE_DIM, "%s, %s:",
			  window.start_ns > work.start_ns ? "The latest commands"
							  : "From the first command to the last",
			  units_time(span_length(window)).text);
	}
	return draw_devices(area, y + 1, analysis, result, window);
}

/* Whether kernels overlap is a question only where the program lets them. */
static int draw_overlap(struct area area, int y, const struct result *result)
{
	const struct figures *figures = &result->figures;
	const struct diagnosis *diagnosis = &result->diagnosis;
	char text[sizeof(diagnosis->outcome) + sizeof(diagnosis->aside) + 2];
	unsigned queues = 0;

	for (unsigned i = 0; i < figures->lanes; i++)
		queues += figures->by_queue[i].commands > 0;
	if (!(result->segment.records & RECORDS_SETUP) || figures->kernels < 2 ||
	    (queues < 2 && !figures->counts.on_out_of_order &&
	     diagnosis->verdict == VERDICT_SERIAL))
		return y;
	TEXT_SET(text, "%s: %s.%s", verdict_word(diagnosis->verdict, diagnosis->loses),
		 diagnosis->outcome, diagnosis->aside);
	return report_text_figure(area, y, "overlap",
				  readout_read(READOUT_AT_ONCE, figures).value.text, text);
}

static int draw_doubts(struct area area, int y, const struct diagnosis *diagnosis)
{
	char ids[SENTENCE_SIZE] = "";

	findings_list_ids(diagnosis->suppressed, ids, sizeof(ids));
	if (*ids)
		y = report_text_figure(area, y, "suppressed", "", ids);
	if (diagnosis_is_slowed(diagnosis))
		y = report_text_figure(area, y, "watching",
				       units_label("~%.0f%%", 100 * diagnosis->overhead).text,
				       "added to its time, which the findings leave out");
	return y;
}

/* `main` is the result that the answer is about. */
static int draw_result(struct area area, const struct analysis *analysis,
		       const struct result *result, const struct result *main)
{
	bool shares_run = result != main && result->segment.records & RECORDS_SETUP;
	int y = shares_run ? 0 : headline_draw(area, 0, result) + 1;

	y = report_text_heading(area, y, result);
	if (result == main)
		y = reading_report_draw(area, y, &analysis->trace->reading);
	if (!shares_run)
		y = draw_time(area, y, &result->run);
	y = finding_list_draw_short(area, y, &result->diagnosis,
				    shares_run ? &main->diagnosis : NULL);
	y = draw_tables(area, y + 1, result, !shares_run);
	if (result == main || !is_charted_with(main, result))
		y = draw_chart(area, y, analysis, result);
	y = report_text_notes(area, draw_overlap(area, y, result), result);
	return result->segment.records & RECORDS_SETUP ? draw_doubts(area, y, &result->diagnosis)
						       : y;
}

static void print_result(const struct analysis *analysis, const struct result *result,
			 const struct result *main, const struct page *page)
{
	struct canvas canvas = {.ascii = page->ascii, .plain = !page->theme};
	struct area area = canvas_reset(&canvas, page->width, PAGE_ROWS);

	if (result != main)
		fputc('\n', page->stream);
	canvas_print(&canvas, draw_result(area, analysis, result, main), page->theme, page->stream);
	canvas_free(&canvas);
}

void report_short(const struct analysis *analysis, const struct page *page)
{
	size_t largest = analysis_largest(analysis, NULL);

	/* clgantt's own workloads are run for the sake of their figures. */
	if (largest == analysis->result_count || analysis->results[largest]->segment.has_settings) {
		report_text(analysis, page);
		return;
	}
	print_result(analysis, analysis->results[largest], analysis->results[largest], page);
	for (size_t i = 0; i < analysis->result_count; i++)
		if (i != largest)
			print_result(analysis, analysis->results[i], analysis->results[largest],
				     page);
	fputs("--full adds every finding with its advice, and all figures and charts.\n",
	      page->stream);
}
