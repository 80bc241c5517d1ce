/* Going through a trace that is complete: a file, or what a watched program left. */
#include "clgantt/base/units.h"
#include "clgantt/ui/actions.h"

#include <string.h>

/* About a millisecond's work on a slow core: a key may have to wait for it. */
enum { COMMANDS_PER_TICK = 2500 };

static const struct stretch *stretch_of(const struct monitor *monitor)
{
	return history_stretch(&monitor->session->history, monitor->result.segment.number);
}

static void abandon_figures(struct review *review)
{
	if (review->tally)
		tally_finish(review->tally, &review->figures);
	review->tally = NULL;
	review->has_figures = false;
}

static void show_result(struct monitor *monitor, size_t index)
{
	monitor->review.index = index;
	monitor->review.range = (struct span){0, 0};
	monitor->result = monitor->session->results[index];
	monitor->wanted.settings = monitor->result.segment.settings;
	monitor->viewport.segment = monitor->result.segment.number;
	monitor->wrong_results = monitor->result.health.mismatches;
	monitor->has_result = monitor->settled = true;
}

void review_whole(struct monitor *monitor, int unused)
{
	struct scale *scale = &monitor->viewport.scale;
	struct span span = stretch_of(monitor)->span;

	scale->cell_ns = scale_round(span_length(span) / MAX(scale->columns, 1) + 1);
	scale->start_ns = span.start_ns;
}

/* All of it if that is still readable; else from its first kernel, at a zoom that is. */
static void frame_segment(struct monitor *monitor)
{
	const struct history *history = &monitor->session->history;
	const struct stretch *stretch = stretch_of(monitor);
	struct scale *scale = &monitor->viewport.scale;
	int64_t fitting_ns = scale_fit(history, stretch, scale->columns, 0);

	review_whole(monitor, 0);
	if (!fitting_ns || scale->cell_ns <= 100 * fitting_ns)
		return;
	scale->cell_ns = fitting_ns;
	for (uint64_t index = MAX(stretch->first, history->first); index < stretch->end; index++)
		if (history_at(history, index)->kind == COMMAND_KERNEL) {
			scale->start_ns = command_span(history_at(history, index)).start_ns;
			return;
		}
}

static void open_session(struct monitor *monitor)
{
	const struct session *session = monitor->session;
	size_t largest = 0;

	for (size_t i = 0; i < session->result_count; i++)
		if (session->results[i].figures.commands >
		    session->results[largest].figures.commands)
			largest = i;
	viewport_settle(&monitor->viewport, &session->history);
	show_result(monitor, largest);
	frame_segment(monitor);
	/* The first time, the screen's width is not known yet. */
	monitor->review.framed = monitor->viewport.scale.columns > 0;
	monitor->stale = true;
}

void review_begin(struct monitor *monitor)
{
	monitor->place = IN_FILE;
	monitor->session = monitor->session ? monitor->session : monitor->archive.sessions[0];
	open_session(monitor);
	if (monitor->archive.note_count)
		monitor_notify(monitor, "%s.", monitor->archive.notes[0]);
}

void review_end(struct monitor *monitor)
{
	abandon_figures(&monitor->review);
	raster_free(&monitor->review.overview);
}

void review_next_device(struct monitor *monitor, int unused)
{
	const struct archive *archive = &monitor->archive;
	unsigned index = 0;

	if (archive->count < 2) {
		monitor_notify(monitor, "There is no other device in this trace.");
		return;
	}
	while (archive->sessions[index] != monitor->session)
		index++;
	review_end(monitor);
	viewport_free(&monitor->viewport);
	monitor->session = archive->sessions[(index + 1) % archive->count];
	monitor->has_result = false;
	if (monitor->place == IN_FILE)
		open_session(monitor);
}

void review_next_segment(struct monitor *monitor, int direction)
{
	size_t count = monitor->session->result_count;

	show_result(monitor, (monitor->review.index + count + (size_t)direction) % count);
	monitor->viewport.selected = 0;
	frame_segment(monitor);
	monitor_notify(monitor, "Stretch of settings %zu of %zu.", monitor->review.index + 1,
		       count);
}

/* The segment stays for as long as any of it is in sight. */
static void follow_window(struct monitor *monitor, struct span window)
{
	const struct history *history = &monitor->session->history;

	if (span_overlaps(stretch_of(monitor)->span, window))
		return;
	for (unsigned i = 0; i < history->stretch_count; i++)
		if (span_overlaps(history->stretches[i]->span, window)) {
			show_result(monitor, i);
			return;
		}
}

/*
 * The figures of the visible range are worked out a share at a time, so that no frame waits for
 * them.
 */
void review_tick(struct monitor *monitor)
{
	const struct history *history = &monitor->session->history;
	struct review *review = &monitor->review;

	if (!review->framed)
		frame_segment(monitor);
	review->framed = true;

	struct span window = scale_window(monitor->viewport.scale);

	follow_window(monitor, window);
	if (window.start_ns != review->range.start_ns || window.end_ns != review->range.end_ns) {
		const struct stretch *stretch = stretch_of(monitor);

		abandon_figures(review);
		review->range = window;
		review->left = history_find(history, stretch, window);
		if (window.start_ns > stretch->span.start_ns ||
		    window.end_ns < stretch->span.end_ns)
			review->tally = tally_new(stretch->segment.device.compute_units, window);
		monitor->stale = true;
		if (review->left.end - review->left.first > COMMANDS_PER_TICK)
			return;
	}
	if (!review->tally)
		return;
	for (int i = 0; i < COMMANDS_PER_TICK && review->left.first < review->left.end; i++)
		tally_add(review->tally, history_at(history, review->left.first++));
	if (review->left.first < review->left.end)
		return;
	abandon_figures(review);
	review->has_figures = true;
	monitor->stale = true;
}

static void centre_on(struct monitor *monitor, struct span span)
{
	struct scale *scale = &monitor->viewport.scale;

	scale->start_ns =
		span.start_ns + span_length(span) / 2 - scale->cell_ns * (scale->columns / 2);
}

void review_next_gap(struct monitor *monitor, int direction)
{
	const struct figures *figures = &monitor->result.figures;
	struct scale *scale = &monitor->viewport.scale;
	int64_t middle_ns = scale->start_ns + scale->cell_ns * (scale->columns / 2);
	unsigned count = figures->long_gap_count;
	unsigned before = 0;

	if (!count) {
		monitor_notify(monitor, "There is no gap between the kernels.");
		return;
	}
	for (const struct span *gap = figures->long_gaps; gap < figures->long_gaps + count; gap++)
		before += gap->start_ns + span_length(*gap) / 2 < middle_ns + (direction > 0);

	/* The first press goes to the first one in sight, not past the middle. */
	unsigned index = !monitor->review.has_jumped
				 ? 0
				 : (before + (direction > 0 ? 0 : count - 1)) % count;
	struct span gap = figures->long_gaps[index];
	int64_t cells = span_length(gap) / scale->cell_ns;

	if (cells < 2 || cells > scale->columns * 2 / 3)
		scale->cell_ns = scale_step(3 * span_length(gap) / MAX(scale->columns, 1), 1);
	centre_on(monitor, gap);
	monitor->review.has_jumped = true;
	monitor->viewport.selected = 0;
	monitor->view = VIEW_CHART;
	monitor_notify(monitor, "Long gap %u of %u: no kernel runs for %s, from %s on.", index + 1,
		       count, units_time(span_length(gap)).text,
		       units_time(gap.start_ns - stretch_of(monitor)->span.start_ns).text);
}

void review_ask_name(struct monitor *monitor, int unused)
{
	monitor->review.asking = true;
	*monitor->review.wanted_name = '\0';
}

void review_type(struct monitor *monitor, int key)
{
	struct review *review = &monitor->review;
	size_t length = strlen(review->wanted_name);

	review->asking = key != INPUT_ENTER && key != INPUT_ESCAPE && key != INPUT_F10;
	if (key == INPUT_ENTER)
		review_find(monitor, 1);
	/* Keys come a byte at a time, so a letter is rubbed out back to its first. */
	while ((key == INPUT_BACKSPACE || key == '\b' || key == 0x7f) && length) {
		unsigned char last = (unsigned char)review->wanted_name[--length];

		review->wanted_name[length] = '\0';
		length = (last & 0xc0) == 0x80 ? length : 0;
	}
	if (key >= ' ' && key <= 0xff && key != 0x7f)
		TEXT_APPEND(review->wanted_name, "%c", key);
}

static void reveal(struct monitor *monitor, uint64_t index)
{
	const struct command *command = history_at(&monitor->session->history, index);
	struct scale *scale = &monitor->viewport.scale;
	struct span span = command_span(command);

	if (span_length(span) && span_length(span) < 2 * scale->cell_ns)
		scale->cell_ns = scale_step(span_length(span) / 10, 1);
	if (!span_holds(scale_window(*scale), span.start_ns) ||
	    !span_holds(scale_window(*scale), span.end_ns) ||
	    scale->cell_ns != monitor->raster.scale.cell_ns)
		centre_on(monitor, span);
	monitor->viewport.selected = index + 1;
	monitor->viewport.seeks_selected = true;
	monitor->view = VIEW_CHART;
}

void review_find(struct monitor *monitor, int direction)
{
	const struct history *history = &monitor->session->history;
	const char *wanted = monitor->review.wanted_name;
	uint64_t count = history->end - history->first;
	uint64_t from = monitor->viewport.selected ? monitor->viewport.selected - 1 - history->first
						   : count - (direction > 0);
	bool matches[NAMES_MAX];

	if (!*wanted) {
		monitor_notify(monitor, "Press / and type part of a kernel's name.");
		return;
	}
	for (size_t i = 0; i < history->names.count; i++)
		matches[i] = strcasestr(history_name_of(history, (uint16_t)i), wanted);
	for (uint64_t step = 1; step <= count; step++) {
		uint64_t index =
			history->first + (from + (direction > 0 ? step : count - step)) % count;

		if (matches[history_at(history, index)->name]) {
			reveal(monitor, index);
			return;
		}
	}
	monitor_notify(monitor, "No name holds '%s'.", wanted);
}
