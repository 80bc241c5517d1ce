/*
 * Gathers commands in a buffer, and looks for their period when it is full or the run ends. Once
 * a loop is found, later buffers are only cut at its anchor.
 */
#include "clgantt/analysis/loop/iterations.h"

#include "clgantt/analysis/loop/period.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRIES_MAX = 1 << 16, KEPT_MAX = 1 << 20 };

/* The first iterations are warm-up while they take this many times the median. */
#define WARM_UP_FACTOR 1.5
/* Iterations are even if their median and their mean are within this factor. */
#define EVEN_FACTOR 1.3
/* Beyond this factor, work on several queues ends in bursts, and the median would mislead. */
#define BURST_FACTOR 2.0

struct entry {
	int64_t enqueued_ns, end_ns;
	float length_ns;
	uint32_t symbol;
	uint16_t lane, thread;
	uint8_t kind;
	bool is_estimate;
};

/* How commands become symbols. The first of these that gives even iterations is taken. */
static const struct reading {
	bool with_calls; /* for a frame of many equal launches, and then a wait or a build */
	bool by_queue;   /* for equal launches on several queues, which end together */
	bool one_thread; /* for threads that each run the loop at their own pace */
} readings[] = {{false}, {.with_calls = true}, {.by_queue = true}, {.one_thread = true}};

struct loop {
	const struct reading *reading; /* NULL if there is no loop */
	uint16_t thread;
	struct period period;
	struct iterations iterations;
	size_t capacity; /* of their bounds */
	uint64_t kernels;
	double weight;
};

struct loop_finder {
	struct entry *entries;
	size_t count, capacity;
	int64_t beginning_ns;
	int64_t done_ns; /* of the work that has left the buffer */
	double kernel_ns, work_ns;
	struct loop open, best; /* the one that may go on, and the weightiest that has ended */
};

/* The buffer as one reading sees it. */
struct selection {
	struct sequence sequence;
	uint32_t *symbols;
	double *weight_before;
	size_t *entries, *bounds;
};

static double weight_of(const struct loop_finder *finder, const struct entry *entry)
{
	return entry->kind == COMMAND_KERNEL || finder->kernel_ns <= 0 ? (double)entry->length_ns
								       : 0;
}

static struct selection select_entries(const struct loop_finder *finder, const struct loop *loop)
{
	const struct reading *reading = loop->reading;
	struct selection chosen = {.symbols = memory_zeroed(finder->count, sizeof(uint32_t)),
				   .weight_before =
					   memory_zeroed(finder->count + 1, sizeof(double)),
				   .entries = memory_zeroed(finder->count, sizeof(size_t)),
				   .bounds = memory_zeroed(finder->count + 3, sizeof(size_t))};
	size_t count = 0;

	for (size_t i = 0; i < finder->count; i++) {
		const struct entry *entry = &finder->entries[i];

		if ((entry->kind > COMMAND_OTHER && !reading->with_calls) ||
		    (reading->one_thread && entry->thread != loop->thread))
			continue;
		chosen.symbols[count] = entry->symbol + (reading->by_queue ? entry->lane : 0U);
		chosen.entries[count] = i;
		chosen.weight_before[count + 1] =
			chosen.weight_before[count] + weight_of(finder, entry);
		count++;
	}
	chosen.sequence = (struct sequence){count, chosen.symbols, chosen.weight_before};
	return chosen;
}

static void selection_free(struct selection *chosen)
{
	free(chosen->symbols);
	free(chosen->weight_before);
	free(chosen->entries);
	free(chosen->bounds);
}

static void add_iteration(struct loop *loop, struct span span)
{
	struct iterations *iterations = &loop->iterations;
	size_t kept = iterations->count - iterations->first_kept;

	if (kept == KEPT_MAX) {
		kept /= 2;
		memmove(iterations->bounds, iterations->bounds + kept,
			(kept + 1) * sizeof(int64_t));
		iterations->first_kept += kept;
	}
	iterations->bounds =
		memory_room(iterations->bounds, kept + 1, &loop->capacity, sizeof(int64_t));
	if (!iterations->count++)
		iterations->bounds[0] = span.start_ns;
	iterations->bounds[kept + 1] = MAX(span.end_ns, iterations->bounds[kept]);
}

/* Adds the iterations between the first `count` bounds. */
static void add_iterations(const struct loop_finder *finder, const struct selection *chosen,
			   size_t count, struct loop *loop)
{
	int64_t done_ns = finder->done_ns;

	for (size_t at = 0; count && at < chosen->bounds[0]; at++)
		done_ns = MAX(done_ns, finder->entries[chosen->entries[at]].end_ns);
	for (const size_t *bound = chosen->bounds; bound + 1 < chosen->bounds + count; bound++) {
		int64_t start_ns =
			MAX(done_ns, finder->entries[chosen->entries[*bound]].enqueued_ns);

		for (size_t at = bound[0]; at < bound[1]; at++) {
			const struct entry *entry = &finder->entries[chosen->entries[at]];

			done_ns = MAX(done_ns, entry->end_ns);
			loop->kernels += entry->kind == COMMAND_KERNEL;
			loop->iterations.estimated |= entry->is_estimate;
		}
		add_iteration(loop, (struct span){start_ns, done_ns});
		loop->weight += chosen->weight_before[bound[1]] - chosen->weight_before[bound[0]];
	}
}

/*
 * Adds the buffer's iterations to the loop. Returns how many entries those and all before them
 * are. Unless the run has ended, the last iteration may be unfinished, and is left for later.
 */
static size_t cut(const struct loop_finder *finder, struct selection *chosen, bool has_ended,
		  struct loop *loop)
{
	size_t count = period_cut(&chosen->sequence, &loop->period, chosen->bounds);

	if (count && loop->iterations.count)
		chosen->bounds[0] = 0;
	count -= count && !has_ended;
	add_iterations(finder, chosen, count, loop);
	/* From here on, every anchor counts. */
	loop->period.first = 0;
	loop->period.last = SIZE_MAX;
	return count > 1 ? chosen->entries[chosen->bounds[count - 1] - 1] + 1 : 0;
}

static int64_t length_of(const struct iterations *iterations, uint64_t number)
{
	return span_length(iterations_span(iterations, number));
}

static void measure(struct iterations *iterations)
{
	struct histogram lengths = {0};

	for (uint64_t i = iterations_first_steady(iterations); i < iterations->count; i++)
		histogram_add(&lengths, length_of(iterations, i));
	iterations->lengths = histogram_percentiles(&lengths);
	histogram_free(&lengths);
}

static void find_warm_up(struct iterations *iterations)
{
	measure(iterations);
	while (iterations->warm_up_count < iterations->count / 2 &&
	       (double)length_of(iterations, iterations->warm_up_count) >
		       WARM_UP_FACTOR * (double)iterations->lengths.p50_ns)
		iterations->warm_up_count++;
	iterations->steady.start_ns =
		iterations_span(iterations, iterations->warm_up_count).start_ns;
	measure(iterations);
}

/* The factor between the median and the mean. One iteration that was held up does not count. */
static double unevenness(const struct iterations *iterations)
{
	const struct percentiles *lengths = &iterations->lengths;
	int64_t all_ns = iterations->bounds[iterations->count] - iterations->steady.start_ns;
	double factor = ratio(all_ns - lengths->max_ns, (int64_t)lengths->count - 1) *
			ratio(1, lengths->p50_ns);

	return factor > 0 ? fmax(factor, 1 / factor) : (double)INFINITY;
}

/* The thread whose work weighs most; 0 if there is only one. */
static uint16_t busiest_thread(const struct loop_finder *finder)
{
	struct id_map weights = {sizeof(double)};
	uint16_t busiest = 0;
	double most = 0;

	for (const struct entry *entry = finder->entries; entry < finder->entries + finder->count;
	     entry++) {
		double *weight = id_map_add(&weights, entry->thread);

		*weight += weight_of(finder, entry);
		busiest = *weight > most ? entry->thread : busiest;
		most = fmax(most, *weight);
	}
	busiest = weights.count > 1 ? busiest : 0;
	id_map_clear(&weights);
	return busiest;
}

/* Of the kernels, if there are any. */
static bool has_several_lanes(const struct loop_finder *finder)
{
	const struct entry *first = NULL;

	for (size_t i = 0; i < finder->count; i++) {
		const struct entry *entry = &finder->entries[i];

		if (weight_of(finder, entry) <= 0)
			continue;
		first = first ? first : entry;
		if (entry->lane != first->lane)
			return true;
	}
	return false;
}

/* Looks for a loop in one reading. Returns as `cut` does, with 0 for none. */
static size_t try_reading(const struct loop_finder *finder, bool has_ended, struct loop *loop)
{
	struct selection chosen = select_entries(finder, loop);
	size_t used = period_find(&chosen.sequence, &loop->period)
			      ? cut(finder, &chosen, has_ended, loop)
			      : 0;

	selection_free(&chosen);
	if (loop->iterations.count < 2)
		return 0;
	find_warm_up(&loop->iterations);
	return loop->iterations.lengths.p50_ns > 0 ? used : 0;
}

/* Opens a loop if the buffer has one. Returns as `cut` does. */
static size_t search(struct loop_finder *finder, bool has_ended)
{
	bool has_lanes = has_several_lanes(finder);
	uint16_t thread = busiest_thread(finder);
	size_t used = 0;

	for (const struct reading *reading = readings; reading < readings + COUNT_OF(readings);
	     reading++) {
		struct loop loop = {reading, thread};

		if ((reading->by_queue && !has_lanes) || (reading->one_thread && !thread))
			continue;

		size_t found = try_reading(finder, has_ended, &loop);
		double factor = found ? unevenness(&loop.iterations) : (double)INFINITY;

		if (factor > EVEN_FACTOR &&
		    (!found || used || (has_lanes && factor > BURST_FACTOR))) {
			free(loop.iterations.bounds);
			continue;
		}
		free(finder->open.iterations.bounds);
		finder->open = loop;
		used = found;
		if (factor <= EVEN_FACTOR)
			break;
	}
	return used;
}

static void close_loop(struct loop_finder *finder)
{
	bool is_best = finder->open.weight > finder->best.weight;

	free((is_best ? &finder->best : &finder->open)->iterations.bounds);
	if (is_best)
		finder->best = finder->open;
	finder->open = (struct loop){0};
}

static size_t go_on(struct loop_finder *finder, bool has_ended)
{
	struct selection chosen = select_entries(finder, &finder->open);
	size_t used = cut(finder, &chosen, has_ended, &finder->open);

	selection_free(&chosen);
	return used;
}

/* Frees at least a quarter of the buffer. A loop that leaves more of it unused has ended. */
static void drain(struct loop_finder *finder, bool has_ended)
{
	size_t used = finder->open.reading ? go_on(finder, has_ended) : search(finder, has_ended);

	if (used < finder->count / 4 || has_ended) {
		close_loop(finder);
		used = finder->count;
	}
	for (size_t i = 0; i < used; i++)
		finder->done_ns = MAX(finder->done_ns, finder->entries[i].end_ns);
	finder->count -= used;
	memmove(finder->entries, finder->entries + used, finder->count * sizeof(struct entry));
}

struct loop_finder *loop_finder_new(void)
{
	struct loop_finder *finder = memory_zeroed(1, sizeof(*finder));

	finder->beginning_ns = finder->done_ns = NO_TIME;
	return finder;
}

static uint32_t symbol_of(const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	uint64_t key = (uint64_t)ordered->device->index << 48 | (uint64_t)command->kind << 40 |
		       (uint64_t)command->direction << 32 | (uint64_t)command->site << 16 |
		       command->name;

	return (uint32_t)((key ^ key >> 27) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

void loop_finder_add(struct loop_finder *finder, const struct ordered *ordered)
{
	const struct command *command = &ordered->command;
	bool is_work = command_is_work(command);

	if (!command_placed(command) || command->flags & COMMAND_CUT_OUTSIDE)
		return;
	if (finder->beginning_ns == NO_TIME)
		finder->beginning_ns = command_life(command).start_ns;
	if (!is_work && command->kind != COMMAND_WAIT && command->kind != COMMAND_BUILD)
		return;
	if (finder->count == ENTRIES_MAX)
		drain(finder, false);

	struct span span = command_span(command);
	float length_ns = is_work ? (float)MAX(span_length(span), 1) : 0;

	finder->entries = memory_room(finder->entries, finder->count, &finder->capacity,
				      sizeof(struct entry));
	finder->entries[finder->count++] =
		(struct entry){command_life(command).start_ns,
			       is_work ? span.end_ns : NO_TIME,
			       length_ns,
			       symbol_of(ordered),
			       (uint16_t)queue_key(ordered->device->index, command->queue),
			       command->thread,
			       command->kind,
			       command->flags & COMMAND_UNTIMED};
	finder->work_ns += (double)length_ns;
	finder->kernel_ns += command->kind == COMMAND_KERNEL ? (double)length_ns : 0;
}

/* The typical one is taken from near the end, which a live run's history still holds. */
static void choose_examples(struct iterations *iterations)
{
	enum { TYPICAL_AMONG = 64 };
	uint64_t first = iterations_first_steady(iterations);
	int64_t least_ns = INT64_MAX;

	iterations->slowest = first;
	for (uint64_t i = first; i < iterations->count; i++) {
		int64_t off_ns = llabs(length_of(iterations, i) - iterations->lengths.p50_ns);

		if (length_of(iterations, i) > length_of(iterations, iterations->slowest))
			iterations->slowest = i;
		if (i + TYPICAL_AMONG >= iterations->count && off_ns < least_ns) {
			least_ns = off_ns;
			iterations->typical = i;
		}
	}
}

struct iterations loop_finder_finish(struct loop_finder *finder)
{
	if (finder->count)
		drain(finder, true);
	close_loop(finder);

	const struct loop *loop = &finder->best;
	struct iterations iterations = loop->iterations;
	double whole_ns = finder->kernel_ns > 0 ? finder->kernel_ns : finder->work_ns;

	/* What period_find saw may have been only a part of the run. */
	if (iterations.count >= ITERATIONS_LEAST && (loop->kernels || finder->kernel_ns <= 0) &&
	    (loop->reading->one_thread || loop->weight >= LOOP_SHARE_LEAST * whole_ns)) {
		measure(&iterations);
		choose_examples(&iterations);
		iterations.steady.end_ns =
			iterations_span(&iterations, iterations.count - 1).end_ns;
		iterations.warm_up_ns = iterations.steady.start_ns - finder->beginning_ns;
		iterations.kernels = ratio((int64_t)loop->kernels, (int64_t)iterations.count);
		iterations.of_one_thread = loop->reading->one_thread;
	} else {
		free(iterations.bounds);
		iterations = (struct iterations){0};
	}
	free(finder->entries);
	free(finder);
	return iterations;
}

uint64_t iterations_from(const struct iterations *iterations, int64_t time_ns)
{
	uint64_t first = iterations->first_kept;

	for (uint64_t end = iterations->count; first < end;) {
		uint64_t middle = first + (end - first) / 2;

		if (iterations_span(iterations, middle).start_ns < time_ns)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

void iterations_copy(struct iterations *to, const struct iterations *from)
{
	*to = *from;
	if (from->count)
		to->bounds = memory_copy(from->bounds, from->count - from->first_kept + 1,
					 sizeof(int64_t));
}
