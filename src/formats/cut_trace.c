/*
 * Keeps what ran within a part, and moves the times that lie outside it to its edges. Whatever is
 * left out had ended before the part or began after it, so it held back nothing that is kept.
 */
#include "clgantt/formats/loaded_trace.h"

#include "clgantt/base/units.h"

#include <stdlib.h>

struct cut {
	struct span part;
	uint32_t first_id, last_id; /* of the records that lie in it; both 0 if none does */
};

/* The ids of the records that are left out. */
struct dropped {
	uint32_t *ids;
	size_t count;
};

static struct span whole_span(const struct loaded_trace *loaded)
{
	struct span whole = {INT64_MAX, INT64_MIN};

	for (size_t i = 0; i < loaded->count; i++)
		if (command_placed(&loaded->commands[i]))
			whole = span_join(whole, command_life(&loaded->commands[i]));
	return whole;
}

/* A user event counts from when it was first waited for. */
static struct span extent_of(const struct command *command)
{
	return command_is_work(command) ? command_span(command) : command_life(command);
}

static bool lies_in(struct span part, const struct command *command)
{
	return command_placed(command) && (span_overlaps(extent_of(command), part) ||
					   span_holds(part, extent_of(command).start_ns));
}

static struct cut find_cut(const struct loaded_trace *loaded, struct span part)
{
	struct cut cut = {part};

	for (size_t i = 0; i < loaded->count; i++) {
		uint32_t id = loaded->commands[i].id;

		if (!lies_in(part, &loaded->commands[i]))
			continue;
		cut.first_id = cut.first_id ? MIN(cut.first_id, id) : id;
		cut.last_id = MAX(cut.last_id, id);
	}
	return cut;
}

/*
 * A barrier, a marker or a flush may be called long before the commands that it orders run. Keep
 * it, or those commands would seem to race, or to be held back by the driver.
 */
static bool orders_the_part(const struct cut *cut, const struct command *command)
{
	if (command->id < cut->first_id || command->kind == COMMAND_BUILD ||
	    (command->kind == COMMAND_SETUP && !command->host_queue))
		return false;
	if (!command_timed(command))
		return command->id <= cut->last_id;
	return !command_is_work(command) &&
	       (command_life(command).start_ns < cut->part.start_ns || command->id <= cut->last_id);
}

static void scale(int64_t *amount, double share)
{
	if (*amount != NO_TIME)
		*amount = (int64_t)((double)*amount * share);
}

static void clip(struct command *command, struct span part)
{
	int64_t *const times[] = {&command->queued_ns, &command->submit_ns,    &command->start_ns,
				  &command->end_ns,    &command->ran_start_ns, &command->ran_end_ns,
				  &command->seen_ns};
	const struct command whole = *command;

	for (size_t i = 0; i < COUNT_OF(times); i++)
		if (*times[i] != NO_TIME)
			*times[i] = CLAMP(*times[i], part.start_ns, part.end_ns);
	if (command->queued_ns != whole.queued_ns) {
		command->flags |= COMMAND_CUT_ENQUEUE;
		command->enqueue_ns = (uint32_t)CLAMP(
			whole.queued_ns + whole.enqueue_ns - part.start_ns, 0, whole.enqueue_ns);
	}
	if (!command_placed(&whole))
		return;
	if (!command_is_work(command) && !lies_in(part, &whole))
		command->flags |= COMMAND_CUT_OUTSIDE;

	int64_t length_ns = span_length(command_span(&whole));
	int64_t kept_ns = span_length(command_span(command));

	if (kept_ns < length_ns || command->end_ns != whole.end_ns)
		command->flags |= COMMAND_CUT_RUN;
	/* A memory object keeps its size, however much of the call that made it is cut. */
	if (kept_ns < length_ns && command_is_work(command)) {
		scale(&command->solo_ns, ratio(kept_ns, length_ns));
		scale(command_has_bytes(command) ? &command->bytes : &command->unit_busy_ns,
		      ratio(kept_ns, length_ns));
	}
}

/* The segments' commands lie device by device, and must stay so. */
static struct dropped keep_part(struct loaded_trace *loaded, const struct cut *cut)
{
	struct dropped dropped = {memory_zeroed(loaded->count, sizeof(*dropped.ids))};
	size_t kept = 0;

	for (size_t i = 0; i < loaded->segment_count; i++)
		loaded->segments[i].count = 0;
	for (size_t i = 0; i < loaded->count; i++) {
		struct command command = loaded->commands[i];
		struct loaded_segment *entry = loaded_trace_segment_of(loaded, &command);

		if (!lies_in(cut->part, &command) && !orders_the_part(cut, &command)) {
			dropped.ids[dropped.count++] = command.id;
			continue;
		}
		clip(&command, cut->part);
		entry->first = entry->count++ ? entry->first : kept;
		loaded->commands[kept++] = command;
	}
	loaded->count = kept;
	return dropped;
}

static int compare_ids(const void *a, const void *b)
{
	uint32_t first = *(const uint32_t *)a;
	uint32_t second = *(const uint32_t *)b;

	return (first > second) - (first < second);
}

/* How many of them are lower. */
static uint32_t rank_of(const struct dropped *dropped, uint32_t id)
{
	size_t first = 0;

	for (size_t end = dropped->count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (dropped->ids[middle] < id)
			first = middle + 1;
		else
			end = middle;
	}
	return (uint32_t)first;
}

static void renumber_waits(struct command *command, uint32_t *list, const struct dropped *dropped)
{
	uint32_t kept = 0;

	for (uint32_t i = 1; i <= list[0]; i++) {
		uint32_t rank = rank_of(dropped, list[i]);

		if (rank < dropped->count && dropped->ids[rank] == list[i])
			command->flags |= COMMAND_WAITS_UNKNOWN;
		else
			list[++kept] = list[i] - rank;
	}
	list[0] = kept;
}

/* Closes the holes that the cut left in the ids: the race check takes a hole for lost records. */
static void renumber(struct loaded_trace *loaded, struct dropped *dropped)
{
	qsort(dropped->ids, dropped->count, sizeof(*dropped->ids), compare_ids);
	for (struct command *command = loaded->commands; command < loaded->commands + loaded->count;
	     command++) {
		command->id -= rank_of(dropped, command->id);
		if (command->waits)
			renumber_waits(command, &loaded->wait_lists[command->waits], dropped);
	}
}

/* The cost of watching is known only for the whole run, and grows with its records. */
static void keep_cost(const struct loaded_trace *loaded, double share)
{
	for (size_t i = 0; i < loaded->segment_count; i++) {
		struct health *health = &loaded->segments[i].health;

		health->watching_host_ns = (uint64_t)(share * (double)health->watching_host_ns);
		health->watching_device_ns = (uint64_t)(share * (double)health->watching_device_ns);
	}
}

static void forget_end(struct trace *trace)
{
	trace->stall = (struct stall){0};
	trace->outcome.has_ended = false;
	trace->outcome.flight_count = 0;
	trace->outcome.more_flights = 0;
}

bool cut_trace(struct loaded_trace *loaded, struct span part, struct error *error)
{
	if (!part.start_ns && !part.end_ns)
		return true;

	struct span whole = whole_span(loaded);

	if (whole.start_ns > whole.end_ns)
		return error_input(error,
				   "it has no usable times, so --from and --to cannot apply");

	int64_t length_ns = span_length(whole);
	int64_t end_ns = part.end_ns ? MIN(part.end_ns, length_ns) : length_ns;

	if (part.start_ns >= length_ns)
		return error_input(error, "it lasts only %s, so nothing is left from %s on",
				   units_time(length_ns).text,
				   units_exact_time(part.start_ns).text);
	if (!part.start_ns && end_ns == length_ns)
		return true;

	/* A record of no length may lie at the very end. */
	struct cut cut =
		find_cut(loaded, (struct span){whole.start_ns + part.start_ns,
					       whole.start_ns + end_ns + (end_ns == length_ns)});

	if (!cut.last_id)
		return error_input(error, "nothing runs from %s to %s of its %s",
				   units_exact_time(part.start_ns).text,
				   units_exact_time(end_ns).text, units_time(length_ns).text);

	size_t before = loaded->count;
	struct dropped dropped = keep_part(loaded, &cut);

	keep_cost(loaded, ratio((int64_t)loaded->count, (int64_t)before));
	renumber(loaded, &dropped);
	free(dropped.ids);
	/* A sweep needs all its runs, and a hang or a crash needs the end. */
	free(loaded->sweep.log);
	loaded->sweep = (struct loaded_sweep){0};
	if (end_ns < length_ns)
		forget_end(loaded->program.trace);
	loaded_trace_note(
		loaded,
		"%s: only the part from %s to %s of its %s; a command that crosses an edge "
		"counts with what lies inside",
		loaded->path, units_exact_time(part.start_ns).text,
		(end_ns < length_ns ? units_exact_time : units_time)(end_ns).text,
		units_time(length_ns).text);
	return true;
}
