/* Takes out of a file's times what only their printing put there. */
#include "clgantt/formats/loaded_trace.h"

#include "clgantt/base/units.h"
#include "clgantt/formats/table/columns.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	/* Two commands may share a time by chance. */
	CONSTANT_ROWS_LEAST = 3,
	/*
	 * A few round numbers look coarser than they are. So a printed time moves by at most one
	 * part in this many of a command's length, and a gap is closed only if it is at most one
	 * part in this many of the whole span.
	 */
	MOVED_PARTS = 100
};

static bool never_changes(const struct loaded_trace *loaded, enum column_id id)
{
	int64_t first_ns = NO_TIME;
	size_t rows = 0;

	for (size_t i = 0; i < loaded->count; i++) {
		int64_t time_ns = *command_time_at(&loaded->commands[i], column_specs[id].offset);

		if (time_ns == NO_TIME)
			continue;
		if (rows++ && time_ns != first_ns)
			return false;
		first_ns = time_ns;
	}
	return rows >= CONSTANT_ROWS_LEAST;
}

/* Where every end is the same, the driver is at fault, and a finding says so. */
bool drop_constant_times(struct loaded_trace *loaded, struct error *error)
{
	static const enum column_id optional[] = {COLUMN_QUEUED, COLUMN_SUBMIT, COLUMN_SEEN};

	if (never_changes(loaded, COLUMN_END))
		return true;
	if (never_changes(loaded, COLUMN_START))
		return error_input(error,
				   "every command has the same start, so it is not known when each "
				   "ran; print all times from one origin, and with more digits");
	for (size_t k = 0; k < COUNT_OF(optional); k++) {
		const struct column_spec *spec = &column_specs[optional[k]];

		if (!never_changes(loaded, optional[k]))
			continue;
		for (size_t i = 0; i < loaded->count; i++)
			*command_time_at(&loaded->commands[i], spec->offset) = NO_TIME;
		loaded_trace_note(
			loaded, "%s: '%s' is the same for every command, so it is taken as unknown",
			loaded->path, spec->name);
	}
	return true;
}

/*
 * Each printed number may be off by half its last digit: the next start, and either this end or
 * this start and its length.
 */
int64_t printing_error_ns(const struct loaded_trace *loaded, uint64_t start_ns, uint64_t end_ns)
{
	return precision_step(loaded->moments, end_ns) +
	       precision_step(loaded->lengths, end_ns - start_ns) / 2;
}

struct bar {
	struct command *command;
	struct span printed;
	int64_t error_ns;
};

/* Of two with one printed start, only one that is shorter than the error can have run first. */
static int by_start(const void *a, const void *b)
{
	const struct bar *first = a;
	const struct bar *second = b;
	bool first_long = span_length(first->printed) > first->error_ns;
	bool second_long = span_length(second->printed) > second->error_ns;

	if (first->command->segment != second->command->segment)
		return first->command->segment < second->command->segment ? -1 : 1;
	if (first->printed.start_ns != second->printed.start_ns)
		return first->printed.start_ns < second->printed.start_ns ? -1 : 1;
	if (first_long != second_long)
		return first_long - second_long;
	return (first->command > second->command) - (first->command < second->command);
}

/* Where ends are printed, the start moves. Where lengths are, the whole command does. */
static bool meet(const struct loaded_trace *loaded, const struct bar *before, const struct bar *bar,
		 int64_t gap_most_ns)
{
	if (!before || before->command->segment != bar->command->segment)
		return false;

	struct command *earlier = before->command;
	struct command *command = bar->command;
	bool keeps_length = loaded->lengths.finest_ns;
	int64_t printed_ns = command->start_ns;
	int64_t error_ns = keeps_length ? before->error_ns
					: MIN(before->error_ns, MIN(span_length(before->printed),
								    span_length(bar->printed)) /
									MOVED_PARTS);
	int64_t start_ns = CLAMP(earlier->end_ns, printed_ns - error_ns, printed_ns + error_ns);
	/* Moves add up along a run of commands. Then the earlier one's length has to give. */
	int64_t stretch_ns = start_ns - earlier->end_ns;

	if (stretch_ns &&
	    (llabs(before->printed.end_ns - printed_ns) > error_ns ||
	     start_ns < earlier->start_ns ||
	     stretch_ns > precision_step(loaded->lengths, (uint64_t)span_length(before->printed))))
		return false;
	if (start_ns < printed_ns && (start_ns < MAX(command->queued_ns, command->submit_ns) ||
				      printed_ns - start_ns > gap_most_ns))
		return false;
	earlier->end_ns = command->start_ns = start_ns;
	command->end_ns += keeps_length ? start_ns - printed_ns : 0;
	return true;
}

static const struct bar *later_of(const struct bar *before, const struct bar *bar)
{
	return before && before->command->segment == bar->command->segment &&
			       before->command->end_ns > bar->command->end_ns
		       ? before
		       : bar;
}

/* A command may follow the last kernel, the last work of any kind, or the last on its queue. */
static void close_in_order(struct loaded_trace *loaded, const struct bar *bars, size_t count,
			   int64_t gap_most_ns)
{
	const struct bar *on_queue[LANES_MAX] = {0};
	const struct bar *kernel = NULL;
	const struct bar *any = NULL;
	uint64_t overlaps = 0;
	int64_t widest_ns = 0;

	for (const struct bar *bar = bars; bar < bars + count; bar++) {
		const struct bar **own = &on_queue[bar->command->queue];
		const struct bar *const candidates[] = {any, kernel, *own};

		for (size_t i = 0; i < COUNT_OF(candidates); i++) {
			if (!meet(loaded, candidates[i], bar, gap_most_ns))
				continue;
			if (candidates[i]->printed.end_ns > bar->printed.start_ns) {
				overlaps++;
				widest_ns = MAX(widest_ns, candidates[i]->error_ns);
			}
			break;
		}
		*own = later_of(*own, bar);
		any = later_of(any, bar);
		kernel = bar->command->kind == COMMAND_KERNEL ? later_of(kernel, bar) : kernel;
	}
	if (overlaps)
		loaded_trace_note(loaded,
				  "%s: its times are only exact to %s; overlaps within that, taken "
				  "as none: %" PRIu64,
				  loaded->path, units_time(widest_ns).text, overlaps);
}

void close_printing_errors(struct loaded_trace *loaded)
{
	struct bar *bars = NULL;
	struct span whole = {INT64_MAX, INT64_MIN};
	size_t capacity = 0;
	size_t count = 0;

	/* The error grows with the time. If the largest possible one has none, no time has. */
	if (!printing_error_ns(loaded, 0, INT64_MAX))
		return;
	for (struct command *command = loaded->commands; command < loaded->commands + loaded->count;
	     command++) {
		if (command_on_host(command) || !command_stamped(command) ||
		    command_witnessed(command))
			continue;

		int64_t error_ns =
			printing_error_ns(loaded, loaded->origin + (uint64_t)command->start_ns,
					  loaded->origin + (uint64_t)command->end_ns);

		if (!error_ns)
			continue;
		whole = span_join(whole, command_span(command));
		bars = memory_room(bars, count, &capacity, sizeof(*bars));
		bars[count++] = (struct bar){command, command_span(command), error_ns};
	}
	if (count) {
		qsort(bars, count, sizeof(*bars), by_start);
		close_in_order(loaded, bars, count, span_length(whole) / MOVED_PARTS);
	}
	free(bars);
}
