/* The probe that finds, for each kind of kernel, the work-group count at which the gain ends. */
#include "clgantt/analysis/figures/gain_curve.h"
#include "clgantt/base/text.h"
#include "clgantt/check/probe.h"

#include <inttypes.h>
#include <math.h>

enum { ROUNDS_LEAST = 3, CLOSE_ROUNDS_LEAST = 7, ROUNDS_MOST = 11 };
/* A gain within this share of the threshold is close. */
#define CLOSE 0.05
/* The counts are 1, and from the compute units divided by this to the units times this. */
enum { COUNT_RANGE = 16 };

const struct kernel_kind kernel_kinds[KIND_COUNT] = {
	[STEP_ALU] = {"[alu]", "curve", "ends_at_groups"},
	[STEP_MEMORY] = {"[memory]", "memory_curve", "memory_ends_at_groups"},
	[STEP_LOCAL] = {"[local]", "local_curve", "local_ends_at_groups"},
	[STEP_CACHE] = {"[cache]", "cache_curve", "cache_ends_at_groups"},
};

/* Indices are those of `groups`. */
struct search {
	struct probe_context *context;
	unsigned groups[CURVE_POINTS], count;
	double top;                                    /* the arithmetic kernel's best gain */
	struct series gains[KIND_COUNT][CURVE_POINTS]; /* empty where not measured */
	unsigned ends[KIND_COUNT]; /* the first without a gain; `count` if there is none */
	bool crowded;
};

static void choose_counts(struct search *search, unsigned units)
{
	search->groups[search->count++] = 1;
	for (unsigned factor = 1; factor <= COUNT_RANGE * COUNT_RANGE; factor *= 2) {
		uint64_t groups = (uint64_t)units * factor / COUNT_RANGE;

		if (groups > search->groups[search->count - 1] && groups <= GROUPS_MAX)
			search->groups[search->count++] = (unsigned)groups;
	}
}

/*
 * Measures the gain at one work-group count. With more groups than compute units, each group is
 * shortened so that a launch takes as long as before. More rounds are run while their gains fall on
 * both sides of `threshold`, or close to it.
 */
static bool measure(struct search *search, enum step_type kind, unsigned point, double threshold)
{
	struct probe_context *context = search->context;
	struct series *gains = &search->gains[kind][point];
	const char *mix = kernel_kinds[kind].mix;
	unsigned groups = search->groups[point];
	int64_t time_ns = context->kernel_ns * MIN(groups, context->units) / groups;
	struct variant pair[] = {
		variant_make(4, mix, "mode=in-order groups=%u kernel-time=%" PRId64 "ns", groups,
			     time_ns),
		variant_make(2 * (int64_t)context->streams, mix,
			     "groups=%u kernel-time=%" PRId64 "ns", groups, time_ns),
	};

	for (unsigned round = 1; round <= ROUNDS_MOST; round++) {
		if (!variants_run(context, pair, COUNT_OF(pair), 1))
			return false;
		*gains = variants_gains(&pair[0], &pair[1]);

		bool is_close = fabs(series_median(gains) - threshold) < CLOSE * threshold;

		if (round >= (is_close ? CLOSE_ROUNDS_LEAST : ROUNDS_LEAST) &&
		    (series_at(gains, 0.1) >= threshold || series_at(gains, 0.9) < threshold))
			break;
	}
	search->crowded |= pair[1].crowded;
	probe_context_adopt_finding(context, &pair[1], "early-start-stamps");
	return true;
}

/* Once the gain has ended, it goes on only to the next count and the last. */
static bool measure_whole_curve(struct search *search)
{
	unsigned *ends = &search->ends[STEP_ALU];

	*ends = search->count;
	for (unsigned point = 0; point < search->count; point++) {
		double least = gain_least(search->top);

		if (point > *ends + 1 && point + 1 < search->count)
			continue;
		if (!measure(search, STEP_ALU, point, least))
			return false;

		double gain = series_median(&search->gains[STEP_ALU][point]);

		search->top = fmax(search->top, gain);
		if (gain < least)
			*ends = MIN(*ends, point);
	}
	return true;
}

/* Starts where the arithmetic kernel's gain ended, and steps towards this kind's own end. */
static bool find_end(struct search *search, enum step_type kind)
{
	double least = gain_least(search->top);
	unsigned point = MIN(search->ends[STEP_ALU], search->count - 1);
	unsigned low = 0;
	unsigned high = search->count;

	while (low < high) {
		if (!measure(search, kind, point, least))
			return false;
		if (series_median(&search->gains[kind][point]) >= least)
			low = ++point;
		else
			high = point--;
	}
	search->ends[kind] = high;
	return true;
}

/* Kernels compete most for the cache when they fill the device and several still fit at once. */
static bool look_for_loss(struct search *search, unsigned *loses_at, double *gain)
{
	double threshold = loss_below(search->context->device->facts.cpu);
	unsigned point = search->ends[STEP_CACHE];

	while (point < search->count && search->groups[point] < 2 * search->context->units)
		point++;
	if (point == search->count)
		return true;

	const struct series *gains = &search->gains[STEP_CACHE][point];

	if (!gains->count && !measure(search, STEP_CACHE, point, threshold))
		return false;
	*gain = series_median(gains);
	if (series_at(gains, 0.75) < threshold && !search->crowded)
		*loses_at = search->groups[point];
	return true;
}

static void add_kind(struct answer *answer, const struct search *search, enum step_type kind)
{
	bool measured = false;

	for (unsigned point = 0; point < search->count; point++)
		if (search->gains[kind][point].count) {
			answer_add_point(answer, "groups", search->groups[point], "gain",
					 search->gains[kind][point])
				->curve = kernel_kinds[kind].curve_key;
			measured = true;
		}

	bool ends = measured && search->ends[kind] < search->count;

	answer_add(answer, kernel_kinds[kind].end_key, FIGURE_INTEGER,
		   ends ? (double)search->groups[search->ends[kind]] : NAN);
	if (!measured) {
		answer_add(answer, kernel_kinds[kind].curve_key, FIGURE_EMPTY_CURVE, NAN);
		return;
	}
	TEXT_APPEND(answer->text, "%s %s%u%s for %s", kind == STEP_ALU ? "the gain ends at" : ",",
		    ends ? "" : "over ", search->groups[MIN(search->ends[kind], search->count - 1)],
		    kind == STEP_ALU ? " groups" : "", step_type_names[kind]);
}

bool probe_saturation(struct probe_context *context, struct answer *answer)
{
	struct search search = {context, .top = 1};
	unsigned loses_at = 0;
	double loss = NAN;

	choose_counts(&search, context->units);
	if (!measure_whole_curve(&search))
		return false;

	/* Kinds cannot be compared where the smallest kernels gain nothing, or under other load. */
	bool gains = search.ends[STEP_ALU] > 0;
	bool compares = gains && !search.crowded;

	for (enum step_type kind = STEP_MEMORY; compares && kind <= STEP_CACHE; kind++)
		if (!find_end(&search, kind))
			return false;
	if (compares && !look_for_loss(&search, &loses_at, &loss))
		return false;
	/* Other load may also have come meanwhile. */
	compares &= !search.crowded;
	answer->status = ANSWER_MEASURED;
	for (enum step_type kind = STEP_ALU; kind <= STEP_CACHE; kind++)
		add_kind(answer, &search, kind);
	answer_add(answer, "most_groups_tried", FIGURE_INTEGER,
		   compares ? (double)search.groups[search.count - 1] : NAN);
	answer_add(answer, "cache_loses_at_groups", FIGURE_INTEGER,
		   loses_at ? (double)loses_at : NAN);
	if (loses_at)
		TEXT_APPEND(answer->text, "; a loss for cache at %u, %s", loses_at,
			    units_factor(loss).text);
	if (!gains)
		TEXT_SET(answer->text, "no gain even at 1 group");
	if (search.crowded)
		TEXT_APPEND(answer->text, "; under other load");
	return true;
}
