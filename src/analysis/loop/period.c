/* Tries the runs of symbols that recur as anchors, the rarest first. */
#include "clgantt/analysis/loop/period.h"

#include "clgantt/base/histogram.h"
#include "clgantt/base/id_map.h"

#include <stdlib.h>
#include <string.h>

/* This share of a loop's iterations are alike. */
#define ALIKE_SHARE 0.75
/* Where they are not equal, the last few symbols foretell the next at least this often. */
#define FORETOLD_SHARE 0.7
/* One loop lies inside another if it has this many times the iterations. */
#define NESTED_FACTOR 1.5

enum {
	CONTEXT_WIDTH = 4,
	/* An iteration may lack or add one in so many of the usual symbols. */
	ODD_SYMBOL_PARTS = 4,
	/* Comparing the stretches of an anchor reads the whole sequence, so it is rationed. */
	COMPARISONS_PER_WIDTH = 12
};

struct candidate {
	size_t first, last, count;
};

struct search {
	const struct sequence *sequence;
	size_t width, comparisons;
	uint64_t *runs;    /* at each place, the hash of the `width` symbols from there on */
	size_t *next;      /* the next place with the same run */
	size_t *places;    /* of the candidate that is being tried */
	bool *alike;       /* of the stretch from each of those to the next */
	size_t best_alike; /* of the best period so far; 0 if there is none */
	struct period best;
};

static uint64_t mix(uint64_t first, uint64_t second)
{
	uint64_t hash = (first ^ first >> 29) * UINT64_C(0x9e3779b97f4a7c15) + second;

	return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 1;
}

static size_t count_alike(const struct search *search, size_t stretches)
{
	size_t count = 0;

	for (size_t i = 0; i < stretches; i++)
		count += search->alike[i];
	return count;
}

static bool are_most_alike(const struct search *search, size_t stretches)
{
	return (double)count_alike(search, stretches) >= ALIKE_SHARE * (double)stretches;
}

static size_t length_at(const struct search *search, size_t stretch)
{
	return search->places[stretch + 1] - search->places[stretch];
}

/* Marks the stretches that are within a factor of two of the median length, and returns that. */
static size_t compare_lengths(struct search *search, size_t stretches)
{
	struct histogram lengths = {0};

	for (size_t i = 0; i < stretches; i++)
		histogram_add(&lengths, (int64_t)length_at(search, i));

	size_t median = (size_t)histogram_percentiles(&lengths).p50_ns;

	histogram_free(&lengths);
	for (size_t i = 0; i < stretches; i++)
		search->alike[i] =
			length_at(search, i) <= 2 * median && 2 * length_at(search, i) >= median;
	return median;
}

/* Whether most stretches are equal to the one before them. */
static bool are_equal(const struct search *search, size_t stretches)
{
	const uint32_t *symbols = search->sequence->symbols;
	size_t equal = 0;

	for (size_t i = 1; i < stretches; i++)
		equal += length_at(search, i) == length_at(search, i - 1) &&
			 memcmp(symbols + search->places[i], symbols + search->places[i - 1],
				length_at(search, i) * sizeof(*symbols)) == 0;
	return (double)equal >= ALIKE_SHARE * (double)(stretches - 1);
}

/*
 * Whether the last few symbols mostly foretell the next. This rules out random symbols, whose long
 * stretches all hold the same set and so look alike.
 */
static bool is_orderly(const struct sequence *sequence, size_t first, size_t end)
{
	struct id_map followers = {sizeof(uint64_t)};
	size_t known = 0;
	size_t foretold = 0;

	for (size_t at = first + CONTEXT_WIDTH; at < end; at++) {
		uint64_t context = 0;

		for (size_t back = CONTEXT_WIDTH; back; back--)
			context = mix(context, sequence->symbols[at - back]);

		uint64_t *follower = id_map_add(&followers, context);

		known += *follower != 0;
		foretold += *follower == sequence->symbols[at] + UINT64_C(1);
		*follower = sequence->symbols[at] + UINT64_C(1);
	}
	id_map_clear(&followers);
	return 2 * known >= end - first && (double)foretold >= FORETOLD_SHARE * (double)known;
}

/* Unmarks the stretches whose set of symbols is not the usual one. */
static void compare_symbols(struct search *search, size_t stretches)
{
	struct use {
		size_t stretches, counted_in, checked_in;
	};
	const uint32_t *symbols = search->sequence->symbols;
	struct id_map uses = {sizeof(struct use)};
	size_t usual = 0;

	for (size_t i = 0; i < stretches; i++)
		for (size_t at = search->places[i]; at < search->places[i + 1]; at++) {
			struct use *use = id_map_add(&uses, symbols[at]);

			if (use->counted_in != i + 1)
				usual += ++use->stretches == stretches / 2 + 1;
			use->counted_in = i + 1;
		}
	for (size_t i = 0; i < stretches; i++) {
		size_t odd = usual;

		for (size_t at = search->places[i]; at < search->places[i + 1]; at++) {
			struct use *use = id_map_add(&uses, symbols[at]);

			if (use->checked_in != i + 1)
				odd = use->stretches > stretches / 2 ? odd - 1 : odd + 1;
			use->checked_in = i + 1;
		}
		search->alike[i] &= odd <= usual / ODD_SYMBOL_PARTS;
	}
	id_map_clear(&uses);
}

/*
 * What lies before the first anchor and after the last counts as one more stretch, of mean weight.
 */
static bool weighs_enough(const struct search *search, size_t stretches)
{
	const double *before = search->sequence->weight_before;
	double alike = (double)count_alike(search, stretches);
	double weight = 0;

	for (size_t i = 0; i < stretches; i++)
		if (search->alike[i])
			weight += before[search->places[i + 1]] - before[search->places[i]];
	return alike + 1 >= ITERATIONS_LEAST && weight > 0 &&
	       weight * (alike + 1) / alike >= LOOP_SHARE_LEAST * before[search->sequence->count];
}

/* Counts the symbols from `from` on, in the direction `step`, that the stretch also holds. */
static size_t reach(const struct search *search, size_t stretch, size_t from, ptrdiff_t step)
{
	const struct sequence *sequence = search->sequence;
	struct id_map own = {sizeof(bool)};
	size_t steps = 0;

	for (size_t at = search->places[stretch] + 1; at < search->places[stretch + 1]; at++)
		id_map_add(&own, sequence->symbols[at]);
	for (size_t at = from; at < sequence->count && steps < length_at(search, stretch) &&
			       id_map_find(&own, sequence->symbols[at]);
	     at += (size_t)step)
		steps++;
	id_map_clear(&own);
	return steps;
}

/* An iteration reaches as far each way from its anchor as the loop's first and last ones agree. */
static struct period period_of(const struct search *search, size_t stretches)
{
	const uint32_t *symbols = search->sequence->symbols;
	size_t first = 0;
	size_t last = stretches;

	while (!search->alike[first])
		first++;
	while (!search->alike[last - 1])
		last--;

	struct period period = {search->width, .first = search->places[first],
				.last = search->places[last]};

	memcpy(period.anchor, symbols + period.first, period.width * sizeof(*symbols));
	period.length = length_at(search, last - 1);
	while (period.after < period.length + period.width - 1 &&
	       period.last + period.after < search->sequence->count &&
	       symbols[period.last + period.after] ==
		       symbols[search->places[last - 1] + period.after])
		period.after++;
	while (period.before < MIN(period.first, length_at(search, first) - 1) &&
	       symbols[period.first - period.before - 1] ==
		       symbols[search->places[first + 1] - period.before - 1])
		period.before++;
	if (are_equal(search, stretches))
		return period;
	/* The first iteration may be longer than the next, or the last than the one before it. */
	if (period.before + 1 == length_at(search, first) && period.before >= period.after)
		period.before += reach(search, first, period.first - period.before - 1, -1);
	else if (period.after == period.length && period.before < period.after)
		period.after += reach(search, last - 1, period.last + period.after, 1);
	return period;
}

/* An outer loop is better than an inner one. Of two anchors of one loop, one may see more of it. */
static bool is_better(const struct search *search, size_t alike)
{
	double best = (double)search->best_alike;

	return !search->best_alike || NESTED_FACTOR * (double)alike <= best ||
	       (alike > search->best_alike && (double)alike < NESTED_FACTOR * best);
}

static void try_candidate(struct search *search, const struct candidate *candidate)
{
	size_t stretches = candidate->count - 1;

	search->places[0] = candidate->first;
	for (size_t i = 0; i < stretches; i++)
		search->places[i + 1] = search->next[search->places[i]];

	size_t length = compare_lengths(search, stretches);

	if (length < search->width / 2 || !are_most_alike(search, stretches) ||
	    !weighs_enough(search, stretches) || !is_better(search, count_alike(search, stretches)))
		return;
	search->comparisons++;
	/* A rare run of common symbols may be chance, so it must give equal stretches. */
	if (!are_equal(search, stretches) &&
	    (search->width > 1 || !is_orderly(search->sequence, candidate->first, candidate->last)))
		return;
	compare_symbols(search, stretches);
	if (!are_most_alike(search, stretches) || !weighs_enough(search, stretches) ||
	    !is_better(search, count_alike(search, stretches)))
		return;
	search->best = period_of(search, stretches);
	search->best_alike = count_alike(search, stretches);
}

static int rarest_first(const void *first, const void *second)
{
	const struct candidate *a = first;
	const struct candidate *b = second;

	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	return (a->first > b->first) - (a->first < b->first);
}

/* Anchors that come equally often, each right after the other, are of the same loop. */
static bool is_twin(const struct candidate *earlier, const struct candidate *later)
{
	return earlier->count == later->count &&
	       later->first - earlier->first == later->last - earlier->last &&
	       (later->first - earlier->first) * (earlier->count - 1) <
		       earlier->last - earlier->first;
}

/* False if no run of this width recurs often enough, so that no wider one can. */
static bool try_width(struct search *search)
{
	struct id_map by_run = {sizeof(struct candidate)};
	size_t count = 0;

	for (size_t at = 0; at + search->width <= search->sequence->count; at++) {
		struct candidate *candidate = id_map_add(&by_run, search->runs[at]);

		*(candidate->count++ ? &search->next[candidate->last] : &candidate->first) = at;
		candidate->last = at;
	}

	struct candidate *candidates = memory_zeroed(by_run.count, sizeof(*candidates));

	for (size_t place = 0; place < by_run.capacity; place++) {
		const struct candidate *candidate = id_map_at(&by_run, place);

		if (candidate && candidate->count >= ITERATIONS_LEAST)
			candidates[count++] = *candidate;
	}
	qsort(candidates, count, sizeof(*candidates), rarest_first);
	search->comparisons = 0;
	for (size_t i = 0; i < count && search->comparisons < COMPARISONS_PER_WIDTH; i++) {
		bool is_inner = search->best_alike && candidates[i].count > 2 * search->best_alike;

		if (!is_inner && !(i && is_twin(&candidates[i - 1], &candidates[i])))
			try_candidate(search, &candidates[i]);
	}
	free(candidates);
	id_map_clear(&by_run);
	return count;
}

bool period_find(const struct sequence *sequence, struct period *period)
{
	size_t count = sequence->count;
	struct search search = {sequence, .runs = memory_zeroed(count, sizeof(uint64_t)),
				.next = memory_zeroed(count, sizeof(size_t)),
				.places = memory_zeroed(count, sizeof(size_t)),
				.alike = memory_zeroed(count, sizeof(bool))};

	for (size_t at = 0; at < count; at++)
		search.runs[at] = sequence->symbols[at];
	for (search.width = 1; search.width <= MIN(ANCHOR_WIDTH_MAX, count); search.width *= 2) {
		if (!try_width(&search))
			break;
		for (size_t at = 0; at + 2 * search.width <= count; at++)
			search.runs[at] = mix(search.runs[at], search.runs[at + search.width]);
	}
	free(search.runs);
	free(search.next);
	free(search.places);
	free(search.alike);
	*period = search.best;
	return search.best_alike;
}

static bool is_anchor_at(const struct sequence *sequence, const struct period *period, size_t at)
{
	return at + period->width <= sequence->count && sequence->symbols[at] == *period->anchor &&
	       memcmp(sequence->symbols + at, period->anchor, period->width * sizeof(uint32_t)) ==
		       0;
}

/* Iterations may differ in length, so each bound is measured from the anchor that is nearer. */
size_t period_cut(const struct sequence *sequence, const struct period *period, size_t *bounds)
{
	bool anchor_leads = period->before < period->after;
	size_t count = 0;
	size_t last = 0;

	for (size_t at = period->first; at <= period->last && at < sequence->count; at++) {
		if (!is_anchor_at(sequence, period, at))
			continue;

		size_t start = at - MIN(at, period->before);
		size_t bound = anchor_leads ? start : MIN(at + period->after, sequence->count);

		if (!count)
			bounds[count++] = start;
		if (bound > bounds[count - 1])
			bounds[count++] = bound;
		last = at;
	}
	/* An anchor that spans the bound between two iterations comes once less than they do. */
	if (count && period->width > 1 && period->before + period->after >= 2 * period->length &&
	    bounds[count - 1] + period->length < MIN(last + period->after, sequence->count)) {
		bounds[count] = bounds[count - 1] + period->length;
		count++;
	}
	if (count && anchor_leads)
		bounds[count++] = MIN(last + period->after, sequence->count);
	return count;
}
