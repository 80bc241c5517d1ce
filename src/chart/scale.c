/* Chooses the time per cell, and where a window begins. */
#include "clgantt/chart/scale.h"

#include <math.h>

#define CELL_NS_MAX (5000 * SECOND)
/* The scale grows with an open bar until that is this long. */
#define OPEN_SHOWN_NS (30 * SECOND)

enum { SAMPLE = 256, CELLS_PER_KERNEL = 9 };

int64_t scale_step(int64_t cell_ns, int direction)
{
	int64_t below = 1;

	for (int64_t decade = 1; decade < CELL_NS_MAX; decade *= 10)
		for (int64_t digit = 1; digit <= 5; digit = digit * digit + 1) {
			int64_t rung = digit * decade;

			if (direction > 0 ? rung > cell_ns : rung >= cell_ns)
				return direction > 0 ? rung : below;
			below = rung;
		}
	return below;
}

int64_t scale_round(int64_t cell_ns)
{
	int64_t unit = 1;

	while (cell_ns > 30 * unit)
		unit *= 10;
	return (cell_ns + unit - 1) / unit * unit;
}

/*
 * The time per cell that gives a mean kernel room for its label. It is raised if the window could
 * not hold the longest kernel, or about 30 kernels that lie far apart.
 */
static double ideal_cell_ns(const struct history *history, const struct segment_range *range,
			    int columns)
{
	uint64_t first =
		MAX(MAX(history->first, range->first), range->end - MIN(range->end, SAMPLE));
	double count = 0;
	bool kernels = false;
	double work_ns = 0;
	int64_t longest_ns = 0;
	int64_t start_ns = range->span.end_ns;

	for (uint64_t index = first; index < range->end; index++)
		kernels |= history_at(history, index)->kind == COMMAND_KERNEL;
	for (uint64_t index = first; index < range->end; index++) {
		const struct command *command = history_at(history, index);
		int64_t length_ns = span_length(command_span(command));

		if (kernels && !command_is_work(command))
			continue;
		count++;

		work_ns += (double)MAX(length_ns, command->solo_ns);
		longest_ns =
			MAX(longest_ns, command->solo_ns == NO_TIME ? length_ns : command->solo_ns);
		start_ns = MIN(start_ns, command_span(command).start_ns);
	}

	double idle_ns = (double)(range->span.end_ns - start_ns) - work_ns;
	double window_ns = MAX(1.5 * (double)longest_ns, 30 * idle_ns / count);

	return MAX(work_ns / count / CELLS_PER_KERNEL, window_ns / MAX(columns, 1));
}

/* The time per cell at which the oldest open bar is seen from its start; 0 if there is none. */
static double open_cell_ns(const struct open_bars *open, int columns)
{
	int64_t longest_ns = 0;

	for (unsigned i = 0; open->now_ns && i < open->count; i++)
		if (open->each[i].state == OPEN_RUNNING)
			longest_ns = MAX(longest_ns, span_length(open->each[i].span));
	return 1.25 * (double)MIN(longest_ns, OPEN_SHOWN_NS) / MAX(columns, 1);
}

int64_t scale_fit(const struct history *history, const struct segment_range *range, int columns,
		  int64_t current_ns)
{
	double open_ns = open_cell_ns(&history->open, columns);
	bool is_empty = range->end <= MAX(range->first, history->first);
	double ideal_ns =
		is_empty ? 1
			 : CLAMP(ideal_cell_ns(history, range, columns), 1.0, (double)CELL_NS_MAX);

	if (open_ns > ideal_ns)
		return scale_step((int64_t)open_ns, 1);
	if (is_empty)
		return current_ns;

	int64_t above = scale_step((int64_t)ideal_ns, 1);
	int64_t below = scale_step(above, -1);

	if (fabs(log(ideal_ns / (double)MAX(current_ns, 1))) < log(2))
		return MAX(current_ns, 1);
	return ideal_ns * ideal_ns < (double)above * (double)below ? below : above;
}

/* A pattern of commands may be as long as a command's life, from its enqueue to its end. */
static int64_t pattern_reach_ns(const struct segment_range *range, int64_t window_ns)
{
	return window_ns + MIN(range->longest_life_ns, 8 * window_ns);
}

/* The start of a command at most `reach_ns` before `latest_ns`. */
static int64_t align(const struct history *history, const struct segment_range *range,
		     int64_t latest_ns, int64_t reach_ns)
{
	struct span before = {latest_ns - reach_ns, latest_ns};
	struct index_range found = history_find(history, range, before);
	int64_t start_ns = NO_TIME;
	uint32_t best_rank = UINT32_MAX;

	/* Always choose the same kernel and queue, so that a steady pattern stands still. */
	for (uint64_t index = found.first; index < found.end; index++) {
		const struct command *command = history_at(history, index);
		uint32_t rank = (uint32_t)command->queue << 16 | command->name;
		int64_t begins_ns = command_span(command).start_ns;

		if (span_holds(before, begins_ns) && command_is_work(command) &&
		    (rank < best_rank || (rank == best_rank && begins_ns > start_ns))) {
			best_rank = rank;
			start_ns = begins_ns;
		}
	}
	return start_ns == NO_TIME ? MAX(latest_ns, range->span.start_ns) : start_ns;
}

int64_t scale_sample(const struct history *history, const struct segment_range *range,
		     int64_t window_ns)
{
	struct span held = history_complete(history, range);
	uint64_t first = MAX(range->first, history->first);
	uint64_t middle = first + (range->end - first) / 2;
	int64_t middle_ns = held.start_ns + span_length(held) / 2;

	/* Go by the middle command, since the middle of the time may lie in a gap. */
	while (middle < range->end && history_at(history, middle)->kind != COMMAND_KERNEL)
		middle++;
	if (middle < range->end)
		middle_ns = command_span(history_at(history, middle)).start_ns;
	return align(history, range, MAX(middle_ns - window_ns / 2, held.start_ns),
		     pattern_reach_ns(range, window_ns));
}

int64_t scale_latest(const struct history *history, const struct segment_range *range,
		     int64_t window_ns)
{
	if (history->open.now_ns)
		return MAX(history->open.now_ns - window_ns, history_span(history).start_ns);
	/* A life that is mostly spent in the queue would keep the window seconds behind. */
	return align(history, range, history_present(history, range) - window_ns,
		     history->enqueues_far_ahead ? window_ns : pattern_reach_ns(range, window_ns));
}
