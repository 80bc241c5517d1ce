/* Draws the comparison of two traces: times, charts, kernels and findings. */
#include "clgantt/report/diff_report.h"

#include "clgantt/analysis/findings/coverage.h"
#include "clgantt/chart/gantt.h"
#include "clgantt/report/finding_list.h"
#include "clgantt/report/readouts.h"
#include "clgantt/report/time_bar.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PAGE_ROWS = 512, KERNEL_ROWS_MAX = 24, CELL_WIDTH = 10, NAME_WIDTH = 18, SIDE_WIDTH = 8 };

/* Two runs of one program differ by this much, so a smaller change is not coloured. */
#define NOTABLE_CHANGE 0.02

static const char *const side_names[DIFF_SIDES] = {"before", "after"};

static const struct run_time *time_of(const struct trace_diff *diff, enum side_id id)
{
	return &diff->sides[id].main->run.time;
}

static unsigned change_role(int64_t change_ns, int64_t whole_ns)
{
	if (!(fabs(ratio(change_ns, whole_ns)) >= NOTABLE_CHANGE))
		return ROLE_DIM;
	return change_ns < 0 ? ROLE_GOOD : ROLE_BAD;
}

static int draw_iteration(struct area area, const struct trace_diff *diff)
{
	struct speedup speedup = diff->iteration;
	enum trial_verdict verdict = speedup_judge(speedup);
	bool differs = verdict == TRIAL_FASTER || verdict == TRIAL_SLOWER;
	unsigned look = (!differs                  ? ROLE_TITLE
			 : verdict == TRIAL_FASTER ? ROLE_GOOD
						   : ROLE_BAD) |
			LOOK_BOLD;
	int x = differs ? area_text(area, 0, 0, look, "An iteration is %s as fast: ",
				    units_factor(speedup.value).text)
			: area_text(area, 0, 0, look, "No difference beyond the noise: ");
	char text[320];

	TEXT_SET(text, "%s%s before, %s after (speed-up %s).", differs ? "" : "an iteration takes ",
		 units_time(diff->sides[DIFF_BEFORE].iteration_ns).text,
		 units_time(diff->sides[DIFF_AFTER].iteration_ns).text,
		 speedup_interval(speedup).text);
	for (enum side_id id = 0; id < DIFF_SIDES; id++)
		if (diff->sides[id].grouped > 1)
			TEXT_APPEND(text, " Of the shorter iterations %s, %.3g count as one.",
				    side_names[id], diff->sides[id].grouped);
	if (diff->sides[DIFF_BEFORE].main->health.other_load > 0 ||
	    diff->sides[DIFF_AFTER].main->health.other_load > 0)
		TEXT_APPEND(text, " Other programs took cores from the device, which widens that.");
	return area_paragraph(area, x, 0, ROLE_TEXT, text);
}

static int draw_totals(struct area area, const struct trace_diff *diff)
{
	int64_t before_ns = time_of(diff, DIFF_BEFORE)->total_ns;
	int64_t after_ns = time_of(diff, DIFF_AFTER)->total_ns;

	if (isnan(diff->speedup))
		return 0;
	if (!isnan(diff->iteration.value)) {
		int y = draw_iteration(area, diff);

		area_text(area, 0, y, ROLE_DIM,
			  "The whole run, with its warm-up: %s before, %s after.",
			  units_time(before_ns).text, units_time(after_ns).text);
		return y + 1;
	}

	int x = area_text(area, 0, 0, change_role(after_ns - before_ns, before_ns) | LOOK_BOLD,
			  "%s as fast:", units_factor(diff->speedup).text);

	area_text(area, x, 0, ROLE_TEXT, " %s before, %s after (%+.1f%%).",
		  units_time(before_ns).text, units_time(after_ns).text,
		  100 * ratio(after_ns - before_ns, before_ns));
	return area_paragraph(area, 0, 1, ROLE_DIM,
			      "That is one run against another, with no loop to show their noise.");
}

static int draw_names(struct area area, int y, const struct trace_diff *diff)
{
	for (enum side_id id = 0; id < DIFF_SIDES; id++, y++) {
		const struct diff_side *side = &diff->sides[id];
		int x = area_text(area, SIDE_WIDTH, y, ROLE_TITLE, "%s", side->name);

		area_text(area, 0, y, ROLE_DIM, "%s", side_names[id]);
		if (*side->main->segment.device.name)
			area_text(area, x, y, ROLE_DIM, " · %s", side->main->segment.device.name);
	}
	return y + 1;
}

static int draw_headline(struct area area, const struct trace_diff *diff)
{
	int y = draw_totals(area, diff);

	for (unsigned i = 0; i < diff->warning_count; i++)
		y = area_paragraph(area, area_text(area, 0, y, ROLE_WARN | LOOK_BOLD, "warning: "),
				   y, ROLE_TEXT, diff->warnings[i].text);
	return y + 1;
}

/* Cells are counted from column `x`, and their text stands at the right. */
static void draw_cell(struct area area, int x, int cell, int y, unsigned look, const char *text)
{
	area_text_before(area, x + (cell + 1) * CELL_WIDTH, y, look, text);
}

static void draw_headings(struct area area, int x, int y)
{
	draw_cell(area, x, 0, y, ROLE_DIM, side_names[DIFF_BEFORE]);
	draw_cell(area, x, 1, y, ROLE_DIM, side_names[DIFF_AFTER]);
	draw_cell(area, x, 2, y, ROLE_DIM, "change");
}

static void draw_times(struct area area, int x, int y, const int64_t times[DIFF_SIDES],
		       int64_t whole_ns)
{
	for (enum side_id id = 0; id < DIFF_SIDES; id++)
		draw_cell(area, x, (int)id, y, ROLE_TEXT,
			  times[id] ? units_time(times[id]).text : "0");
	if (times[DIFF_BEFORE] == NO_TIME || times[DIFF_AFTER] == NO_TIME)
		return;

	int64_t change_ns = times[DIFF_AFTER] - times[DIFF_BEFORE];

	draw_cell(area, x, 2, y, change_role(change_ns, whole_ns),
		  change_ns ? units_label("%c%s", change_ns < 0 ? '-' : '+',
					  units_time(llabs(change_ns)).text)
				      .text
			    : "0");
}

static int draw_parts(struct area area, int y, const struct trace_diff *diff)
{
	const struct run_time *before = time_of(diff, DIFF_BEFORE);
	const struct run_time *after = time_of(diff, DIFF_AFTER);
	int64_t longer_ns = MAX(before->total_ns, after->total_ns);

	if (isnan(diff->speedup))
		return y;
	for (enum side_id id = 0; id < DIFF_SIDES; id++, y++) {
		double width = (area.box.width - SIDE_WIDTH) *
			       ratio(time_of(diff, id)->total_ns, longer_ns);

		area_text(area, 0, y, ROLE_DIM, "%s", side_names[id]);
		time_bar_draw_bare(area_part(area, SIDE_WIDTH, y, (int)ceil(width), 1),
				   time_of(diff, id));
	}
	draw_headings(area, NAME_WIDTH, ++y);
	area_text(area, 0, ++y, ROLE_TEXT, "total");
	draw_times(area, NAME_WIDTH, y++, (int64_t[]){before->total_ns, after->total_ns},
		   before->total_ns);
	for (const struct time_label *label = time_labels; label < time_labels + TIME_LABEL_COUNT;
	     label++) {
		const int64_t times[] = {time_label_ns(label, before), time_label_ns(label, after)};

		if (!times[DIFF_BEFORE] && !times[DIFF_AFTER])
			continue;
		area_put(area, 0, y, label->role, label->letter);
		area_text(area, 2, y, ROLE_TEXT, "%s", label->name);
		draw_times(area, NAME_WIDTH, y++, times, before->total_ns);
	}
	return y + 1;
}

static int draw_figures(struct area area, int y, const struct trace_diff *diff)
{
	for (enum readout_id readout = 0; readout < READOUT_COUNT; readout++, y++) {
		area_text(area, 0, y, ROLE_DIM, "%s", readouts[readout].name);
		for (enum side_id id = 0; id < DIFF_SIDES; id++)
			draw_cell(area, NAME_WIDTH, (int)id, y, ROLE_ACCENT,
				  readout_read(readout, &diff->sides[id].main->figures).value.text);
	}
	return y + 1;
}

/* Gives each name the colour of its index in `all`, adding new names. The caller frees the list. */
static uint16_t *colours_of(struct names *all, const struct history *history)
{
	uint16_t *colours = memory_zeroed(history->names.count + 1, sizeof(*colours));

	for (size_t i = 0; i < history->names.count; i++)
		colours[i] = (uint16_t)names_add(all, history->names.texts[i]);
	return colours;
}

static const struct segment_range *range_of(const struct result *result)
{
	return history_segment(&result->device->history, result->segment.number);
}

/* From the first command's start to the last one's end, on all devices. `left` may be widened. */
static struct span working_span(const struct diff_side *side, int *left)
{
	struct span span = range_of(side->main)->span;

	for (size_t i = side->first; i < side->end; i++) {
		const struct result *result = side->analysis->results[i];

		if (range_of(result)->has_work)
			span = span_join(span, range_of(result)->span);
		*left = MAX(*left, report_text_label_width(range_of(result)));
	}
	return span;
}

/* Each device has a page of its own, since there may be many. */
static void print_charts(struct canvas *canvas, const struct trace_diff *diff,
			 const struct page *page)
{
	struct text_chart chart = {0};
	struct span spans[DIFF_SIDES];
	struct names names = {0};
	bool has_loops = !isnan(diff->iteration.value);

	/* A kernel has the same colour in both charts and in the table. */
	for (size_t i = 0; i < diff->kernel_count; i++)
		names_add(&names, diff->kernels[i].name);
	for (enum side_id id = 0; id < DIFF_SIDES; id++) {
		const struct iterations *loop = &diff->sides[id].main->run.iterations;

		spans[id] = working_span(&diff->sides[id], &chart.left);
		if (has_loops)
			spans[id] = iterations_span(loop, loop->typical);
		if (has_loops && diff->sides[id].grouped > 1)
			spans[id].end_ns = spans[id].start_ns + diff->sides[id].iteration_ns;
	}
	chart.scale.columns = page->width - chart.left - GANTT_FIGURES_WIDTH;
	chart.scale.cell_ns =
		scale_round(MAX(span_length(spans[DIFF_BEFORE]), span_length(spans[DIFF_AFTER])) /
				    chart.scale.columns +
			    1);
	for (enum side_id id = 0; id < DIFF_SIDES; id++)
		for (size_t i = diff->sides[id].first; i < diff->sides[id].end; i++) {
			const struct result *result = diff->sides[id].analysis->results[i];
			struct area area = canvas_reset(canvas, page->width, PAGE_ROWS);
			int x = area_text(area, 0, 0, ROLE_TITLE, "%s%s", side_names[id],
					  has_loops ? ", from a typical iteration on" : "");

			if (!range_of(result)->has_work)
				continue;
			if (diff->sides[id].end - diff->sides[id].first > 1)
				area_text(area, x, 0, ROLE_DIM, " · %s %s",
					  result->segment.device.id, result->segment.device.name);

			uint16_t *colours = colours_of(&names, &result->device->history);

			chart.colours = colours;
			chart.origin_ns = chart.scale.start_ns = spans[id].start_ns;
			canvas_print(canvas, report_text_chart(area, 1, result, &chart),
				     page->theme, page->stream);
			free(colours);
		}
	names_free(&names);
}

static int draw_pair(struct area area, int x, int y, struct label before, struct label after)
{
	int end = x + 2 * CELL_WIDTH - 2;

	if (end <= area.box.width)
		area_text_before(area, end, y, ROLE_DIM,
				 *after.text ? units_label("%s → %s", before.text, after.text).text
					     : before.text);
	return end;
}

static int draw_kernels(struct area area, int y, const struct trace_diff *diff)
{
	int rows = (int)MIN(diff->kernel_count, KERNEL_ROWS_MAX);
	int width = NAME_WIDTH;

	if (!diff->kernel_count)
		return y;
	for (int i = 0; i < rows; i++)
		width = MAX(width, text_width(diff->kernels[i].name) + 2);
	width = MAX(MIN(width, area.box.width - 7 * CELL_WIDTH + 4), NAME_WIDTH);

	int right = width + 3 * CELL_WIDTH;

	area_text(area, 0, y, ROLE_DIM, "kernel, in total");
	draw_headings(area, width, y);
	draw_pair(area, draw_pair(area, right, y, units_label("launches"), (struct label){0}), y,
		  units_label("median"), (struct label){0});
	for (int i = 0; i < rows; i++) {
		const struct kernel_side *before = &diff->kernels[i].sides[DIFF_BEFORE];
		const struct kernel_side *after = &diff->kernels[i].sides[DIFF_AFTER];
		int x = draw_pair(area, right, ++y, units_label("%" PRIu64, before->count),
				  units_label("%" PRIu64, after->count));

		draw_pair(area, x, y, units_time(before->median_ns), units_time(after->median_ns));
		area_put(area, 0, y, ROLE_KERNEL + (unsigned)i % KERNEL_ROLES, L'■');
		area_text(area_part(area, 0, y, width, 1), 2, 0, ROLE_TEXT, "%s",
			  diff->kernels[i].name);
		draw_times(area, width, y, (int64_t[]){before->total_ns, after->total_ns},
			   MAX(before->total_ns, after->total_ns));
	}
	if (diff->kernel_count > KERNEL_ROWS_MAX)
		area_text(area, 0, ++y, ROLE_DIM, "and %zu more, each with a smaller change",
			  diff->kernel_count - KERNEL_ROWS_MAX);
	return y + 2;
}

/* Says why a finding that came or went is no news. */
static int draw_reason(struct area area, int x, int y, const struct trace_diff *diff, unsigned id)
{
	const struct finding_change *change = &diff->findings[id];
	char text[COVERAGE_REASON_SIZE + 100] = "";
	char reason[COVERAGE_REASON_SIZE];

	if (change->fate == FATE_UNCHECKED &&
	    !coverage_suffices(diff->sides[DIFF_AFTER].analysis, finding_kind_at(id), reason))
		TEXT_SET(text, "not raised, but not ruled out either: %s", reason);
	if (change->fate == FATE_HIDDEN || change->fate == FATE_UNCOVERED)
		TEXT_SET(text, "%s: %s before, %s after",
			 change->fate == FATE_HIDDEN
				 ? "no longer raised, but the time is still there"
				 : "newly raised, but the time was there already",
			 units_time(change->times_ns[DIFF_BEFORE]).text,
			 units_time(change->times_ns[DIFF_AFTER]).text);
	return MAX(area_paragraph(area, x + 2, y, ROLE_TEXT, text), y + 1);
}

static int draw_findings(struct area area, int y, const struct trace_diff *diff)
{
	static const struct {
		enum finding_fate fate;
		const char *word;
		enum role role;
		enum side_id told_by;
	} fates[] = {{FATE_NEW, "new", ROLE_BAD, DIFF_AFTER},
		     {FATE_GONE, "gone", ROLE_GOOD, DIFF_BEFORE},
		     {FATE_HIDDEN, "hidden", ROLE_WARN, DIFF_BEFORE},
		     {FATE_UNCHECKED, "hidden", ROLE_WARN, DIFF_BEFORE},
		     {FATE_UNCOVERED, "shown", ROLE_WARN, DIFF_AFTER},
		     {FATE_STILL, "still", ROLE_WARN, DIFF_AFTER}};

	for (size_t i = 0; i < COUNT_OF(fates); i++)
		for (unsigned id = 0; finding_kind_at(id); id++) {
			const struct finding *finding =
				trace_diff_finding(&diff->sides[fates[i].told_by], id);

			if (diff->findings[id].fate != fates[i].fate ||
			    finding->kind->flags & NEEDS_NO_CURE)
				continue;

			int x = area_text(area, 0, y, fates[i].role | LOOK_BOLD, "%-*s%s",
					  SIDE_WIDTH, fates[i].word, finding->kind->id);

			y = area_paragraph(area, SIDE_WIDTH, draw_reason(area, x, y, diff, id),
					   ROLE_DIM, finding->text) +
			    1;
		}
	return y;
}

static int draw_verdicts(struct area area, int y, const struct trace_diff *diff)
{
	for (enum side_id id = 0; id < DIFF_SIDES; id++) {
		area_text(area, 0, y, ROLE_DIM, "%s", side_names[id]);
		y = finding_list_draw_verdict(area_part(area, SIDE_WIDTH, 0,
							area.box.width - SIDE_WIDTH,
							area.box.height),
					      y, &diff->sides[id].main->diagnosis);
	}
	return y;
}

void diff_report_text(const struct trace_diff *diff, const struct page *page)
{
	struct canvas canvas = {.ascii = page->ascii, .plain = !page->theme};
	struct area area = canvas_reset(&canvas, page->width, PAGE_ROWS);
	int y = draw_names(area, draw_findings(area, draw_headline(area, diff), diff), diff);

	canvas_print(&canvas, draw_figures(area, draw_parts(area, y, diff), diff), page->theme,
		     page->stream);
	print_charts(&canvas, diff, page);
	area = canvas_reset(&canvas, page->width, PAGE_ROWS);
	canvas_print(&canvas, draw_verdicts(area, draw_kernels(area, 0, diff), diff), page->theme,
		     page->stream);
	canvas_free(&canvas);
}
