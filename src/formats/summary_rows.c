/* Finds the rows that a spreadsheet adds to a table, such as its total, and leaves them out. */
#include "clgantt/formats/loaded_trace.h"

#include "clgantt/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FOOTER_ROWS_MAX = 6, LABELLED_BODY_LEAST = 2, UNLABELLED_BODY_LEAST = 4 };

/* A start and an end as the file gives them. A long double holds 64 bits exactly on x86-64. */
struct pair {
	long double start, end;
};

/* The rows that a summary would be of. Its times are from the trace's origin. */
struct body {
	size_t rows;
	struct pair sum;
	struct span least, most;
	bool has_holes;     /* some row lacks a time, and is not counted */
	uint16_t last_name; /* names are numbered as they first come */
};

static struct pair as_given(const struct loaded_trace *loaded, struct span times)
{
	long double origin = (int64_t)loaded->origin;

	return (struct pair){origin + times.start_ns, origin + times.end_ns};
}

static inline void add(struct body *body, const struct command *row)
{
	struct span times = {row->start_ns, row->end_ns};

	body->last_name = MAX(body->last_name, row->name);
	body->has_holes |= row->start_ns == NO_TIME || row->end_ns == NO_TIME;
	if (!command_stamped(row))
		return;
	if (!body->rows++)
		body->least = body->most = times;
	body->sum = (struct pair){body->sum.start + times.start_ns, body->sum.end + times.end_ns};
	body->least = (struct span){MIN(body->least.start_ns, times.start_ns),
				    MIN(body->least.end_ns, times.end_ns)};
	body->most = (struct span){MAX(body->most.start_ns, times.start_ns),
				   MAX(body->most.end_ns, times.end_ns)};
}

/* `words` has blanks round each. */
static bool is_called(const struct loaded_trace *loaded, const struct command *row,
		      const char *words)
{
	const char *const texts[] = {loaded->names.texts[row->name],
				     command_on_host(row) ? "" : loaded->queues.texts[row->queue]};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		char word[16];

		TEXT_SET(word, " %.*s ", (int)strcspn(texts[i], " :("), texts[i]);
		if (strcasestr(words, word))
			return true;
	}
	return false;
}

static bool is_near(struct pair a, struct pair b, long double slack)
{
	return fabsl(a.start - b.start) <= slack && fabsl(a.end - b.end) <= slack;
}

/* A kernel may well be called sum or mean, so its numbers must bear the label out. */
static bool summarises(const struct loaded_trace *loaded, const struct command *row,
		       const struct body *body)
{
	bool labelled = is_called(loaded, row,
				  " total totals grand subtotal overall all sum average avg mean ");
	bool is_least = is_called(loaded, row, " min minimum ");
	bool is_most = is_called(loaded, row, " max maximum ");

	if (body->rows < LABELLED_BODY_LEAST)
		return false;
	if (row->start_ns == NO_TIME || row->end_ns == NO_TIME)
		return labelled || is_least || is_most;

	struct pair times = as_given(loaded, (struct span){row->start_ns, row->end_ns});
	struct pair least = as_given(loaded, body->least);
	struct pair most = as_given(loaded, body->most);
	long double origins = (long double)(int64_t)loaded->origin * body->rows;
	struct pair sum = {origins + body->sum.start, origins + body->sum.end};
	struct pair mean = {sum.start / body->rows, sum.end / body->rows};
	long double step =
		MAX(precision_step(loaded->moments, loaded->origin + (uint64_t)row->end_ns), 1);
	bool sums = is_near(times, sum, step * body->rows / 2);
	bool averages = is_near(times, mean, step);

	if (is_least || is_most)
		return is_near(times, is_least ? least : most, 0);
	/* A row with a missing time is in only one of a spreadsheet's sums. */
	if (labelled && body->has_holes && times.end > most.end &&
	    times.end >= sum.end - step * body->rows / 2)
		return true;
	if (labelled)
		return sums || averages || is_near(times, (struct pair){least.start, most.end}, 0);
	/* With a label in another language, or none, it must also be unlike the other rows. */
	return body->rows >= UNLABELLED_BODY_LEAST &&
	       ((sums && times.start > most.end) ||
		(averages && row->name > body->last_name && body->last_name + 1U < body->rows));
}

/* Such a row's queue must not change how the others are numbered. */
static void forget_unused_queues(struct loaded_trace *loaded)
{
	struct names used = {0};

	for (struct command *row = loaded->commands; row < loaded->commands + loaded->count; row++)
		if (!command_on_host(row))
			row->queue = (uint16_t)names_add(&used, loaded->queues.texts[row->queue]);
		else if (row->host_queue)
			row->host_queue =
				(uint16_t)(names_add(&used,
						     loaded->queues.texts[row->host_queue - 1]) +
					   1);
	names_free(&loaded->queues);
	loaded->queues = used;
}

static size_t count_footer(const struct loaded_trace *loaded)
{
	struct body body = {0};

	for (size_t i = 0; i < loaded->count; i++) {
		size_t end = i;

		while (loaded->count - i <= FOOTER_ROWS_MAX && end < loaded->count &&
		       summarises(loaded, &loaded->commands[end], &body))
			end++;
		if (end == loaded->count)
			return end - i;
		add(&body, &loaded->commands[i]);
	}
	return 0;
}

static bool first_is_summary(const struct loaded_trace *loaded)
{
	struct body body = {0};

	/* Wait lists may count rows. */
	if (!loaded->count || loaded->wait_count)
		return false;
	for (size_t i = 1; i < loaded->count; i++)
		add(&body, &loaded->commands[i]);
	return summarises(loaded, loaded->commands, &body);
}

/* It may sum up rows that have since been removed, or some of the others. */
static void note_doubtful_total(struct loaded_trace *loaded)
{
	bool *asked = memory_zeroed(loaded->names.count + 1, sizeof(*asked));
	bool found = false;

	for (const struct command *row = loaded->commands;
	     !found && row < loaded->commands + loaded->count; row++) {
		found = !asked[row->name] && is_called(loaded, row, " total totals subtotal ");
		asked[row->name] = true;
	}
	free(asked);
	if (found)
		loaded_trace_note(loaded,
				  "%s: a row is named like a total, but does not sum up the "
				  "others, so it counts as a command; if it is none, remove it",
				  loaded->path);
}

void drop_summary_rows(struct loaded_trace *loaded)
{
	/* A log's links name commands by their places. */
	bool is_linked = loaded->needs_ids && loaded->wait_count;
	size_t dropped = 0;

	/* A second total may take in the first. */
	for (size_t more = 0;
	     !is_linked && dropped < FOOTER_ROWS_MAX && (more = count_footer(loaded));
	     dropped += more)
		loaded->count -= more;
	if (dropped)
		loaded_trace_note(loaded,
				  "%s: rows at the end that sum up the others, left out: %zu",
				  loaded->path, dropped);
	if (first_is_summary(loaded)) {
		dropped++;
		memmove(loaded->commands, loaded->commands + 1,
			--loaded->count * sizeof(*loaded->commands));
		loaded_trace_note(loaded, "%s: the first row sums up the others, and is left out",
				  loaded->path);
	}
	loaded->reading.passed_over += dropped;
	note_doubtful_total(loaded);
	if (dropped)
		forget_unused_queues(loaded);
}
