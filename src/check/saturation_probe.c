/* The probe that finds, for each kind of kernel, the work-group count at which the gain ends. */
#include "clgantt/analysis/figures/gain_curve.h"
#include "clgantt/base/text.h"
#include "clgantt/check/probe.h"

#include <inttypes.h>
#include <math.h>

enum { ROUNDS_LEAST = 3, CLOSE_ROUNDS_LEAST = 7, ROUNDS_MOST = 11, CPU_TRIES = 4 };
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
		if (context->device->facts.cpu)
			series_limit_to_idle_cores(gains, &pair[0].occupancy, &pair[1].occupancy);

		bool is_close = fabs(series_median(gains) - threshold) < CLOSE * threshold;

		if (round >= (is_close ? CLOSE_ROUNDS_LEAST : ROUNDS_LEAST) &&
		    (series_at(gains, 0.1) >= threshold || series_at(gains, 0.9) < threshold))
			break;
	}
	search->crowded |= pair[1].crowded;
	probe_context_adopt_finding(context, &pair[1], "early-start-stamps");
	return true;
}

/*
 * The counters can miss load, such as that outside a virtual machine. It still shows where the
 * smallest kernels no longer gain as they did on several queues before.
 */
static bool look_for_unseen_load(struct search *search)
{
	const struct variant *modes = search->context->modes;
	struct search control = {search->context, {1}, 1};

	if (variants_decide(&modes[VARIANT_IN_ORDER], &modes[VARIANT_MULTI_QUEUE]) != ANSWER_YES)
		return true;
	if (!measure(&control, STEP_ALU, 0, GAIN_CLEAR))
		return false;
	search->crowded |= series_median(&control.gains[STEP_ALU][0]) < GAIN_CLEAR;
	return true;
}

/*
 * Says whether there is a gain at one count. For a while, a CPU's threads may share one core, or
 * some of its cores may be slow. So no gain with cores to spare, or a gain with none, must repeat.
 */
static bool find_gain(struct search *search, enum step_type kind, unsigned point, bool *gains)
{
	bool is_cpu = search->context->device->facts.cpu;
	bool has_spare_units = search->groups[point] < search->context->units;
	double least = is_cpu ? GAIN_CLEAR : gain_least(search->top);

	for (unsigned tries = 0; tries < CPU_TRIES; tries++) {
		if (!measure(search, kind, point, least))
			return false;
		*gains = series_median(&search->gains[kind][point]) >= least;
		if (!is_cpu || search->crowded || *gains == has_spare_units)
			return true;
	}
	return *gains || look_for_unseen_load(search);
}

/* Once the gain has ended, it goes on only to the next count and the last. */
static bool measure_whole_curve(struct search *search)
{
	unsigned *ends = &search->ends[STEP_ALU];

	*ends = search->count;
	for (unsigned point = 0; point < search->count; point++) {
		bool gains = false;

		if (point > *ends + 1 && point + 1 < search->count)
			continue;
		if (!find_gain(search, STEP_ALU, point, &gains))
			return false;
		search->top = fmax(search->top, series_median(&search->gains[STEP_ALU][point]));
		if (!gains)
			*ends = MIN(*ends, point);
	}
	return true;
}

/* Starts where the arithmetic kernel's gain ended, and steps towards this kind's own end. */
static bool find_end(struct search *search, enum step_type kind)
{
	unsigned point = MIN(search->ends[STEP_ALU], search->count - 1);
	unsigned low = 0;
	unsigned high = search->count;

	while (low < high) {
		bool gains = false;

		if (!find_gain(search, kind, point, &gains))
			return false;
		if (gains)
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
