/* Chooses a run from each of two traces, and compares their kernels, loops and findings. */
#include "clgantt/analysis/trace_diff.h"

#include "clgantt/analysis/findings/coverage.h"
#include "clgantt/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KERNELS_NAMED = 3, DEVICES_SIZE = 400, LOOP_STRETCHES = 10 };

/* Two runs of one program differ by about this factor, even where each is steady in itself. */
#define BETWEEN_RUNS 1.05
/* The same where other programs took cores from a CPU device. */
#define BETWEEN_LOADED_RUNS 1.3
/* Two loops are the same if their counts, or their kernels in an iteration, are this close. */
#define SAME_LOOP_FACTOR 1.2

/* The launches of one kernel in one of the traces. */
struct launches {
	struct histogram lengths;
	uint64_t count;
	double total_ns, work_items;
};

/* The devices of one watched program share the division of its time. */
static bool is_of_run(const struct diff_side *side, size_t index)
{
	const struct result *other = side->analysis->results[index];

	return other->segment.records & side->main->segment.records & RECORDS_SETUP &&
	       other->device != side->main->device &&
	       memcmp(&other->run.time, &side->main->run.time, sizeof(other->run.time)) == 0;
}

static void choose_run(struct diff_side *side)
{
	side->first = analysis_largest(side->analysis, NULL);
	side->end = side->first + 1;
	side->main = side->analysis->results[side->first];
	while (side->first && is_of_run(side, side->first - 1))
		side->first--;
	while (side->end < side->analysis->result_count && is_of_run(side, side->end))
		side->end++;
}

static void add_launch(struct launches *launches, const struct command *kernel, bool has_times)
{
	bool sized = kernel->groups && kernel->local_size;

	launches->count++;
	launches->work_items += sized ? (double)kernel->groups * kernel->local_size : (double)NAN;
	if (!has_times || !command_timed(kernel))
		return;
	if (command_measured(kernel))
		histogram_add(&launches->lengths, span_length(command_span(kernel)));
	launches->total_ns += (double)span_length(command_span(kernel));
}

/* `by_name` has a place for each of the diff's names. Past their limit, a kernel is left out. */
static void add_kernels(struct trace_diff *diff, struct launches **by_name,
			const struct result *result)
{
	const struct history *history = &result->device->history;
	const struct segment_range *range = history_segment(history, result->segment.number);

	for (uint64_t index = range->first; index < range->end; index++) {
		const struct command *command = history_at(history, index);
		int name =
			command->kind == COMMAND_KERNEL
				? names_add(&diff->names, history_name_of(history, command->name))
				: -1;

		if (name < 0)
			continue;
		if (!by_name[name])
			by_name[name] = memory_zeroed(1, sizeof(struct launches));
		add_launch(by_name[name], command, result->figures.evidence >= EVIDENCE_DRIVER);
	}
}

static void add_totals(struct diff_side *side, const struct result *result)
{
	const struct transfer_sum *sums = result->figures.transfers.by_direction;

	side->kernels += result->figures.kernels;
	side->added_order |= result->figures.added.waits || result->figures.added.moved;
	side->estimated |= result->figures.timing.untimed > 0;
	side->incomplete |= result->health.dropped > 0;
	for (enum direction direction = 0; direction < DIRECTION_MAP; direction++)
		side->bytes += sums[direction].bytes;
}

static struct launches **gather(struct trace_diff *diff, struct diff_side *side)
{
	struct launches **by_name = memory_zeroed(NAMES_MAX, sizeof(struct launches *));

	choose_run(side);
	side->incomplete = side->analysis->trace->incomplete;
	for (size_t i = side->first; i < side->end; i++) {
		const struct result *result = side->analysis->results[i];

		add_totals(side, result);
		add_kernels(diff, by_name, result);
	}
	return by_name;
}

/* Frees them. They may be NULL. */
static struct kernel_side sum_up(struct launches *launches)
{
	if (!launches)
		return (struct kernel_side){0, 0, NO_TIME};

	struct kernel_side side = {
		launches->count,
		launches->lengths.count ? (int64_t)fmin(launches->total_ns, 4e18) : NO_TIME,
		histogram_percentiles(&launches->lengths).p50_ns, launches->work_items};

	histogram_free(&launches->lengths);
	free(launches);
	return side;
}

static int64_t change_ns(const struct kernel_diff *kernel)
{
	return llabs(MAX(kernel->sides[DIFF_AFTER].total_ns, 0) -
		     MAX(kernel->sides[DIFF_BEFORE].total_ns, 0));
}

static int largest_change_first(const void *a, const void *b)
{
	const struct kernel_diff *first = a;
	const struct kernel_diff *second = b;

	if (change_ns(first) != change_ns(second))
		return change_ns(first) < change_ns(second) ? 1 : -1;
	return strcmp(first->name, second->name);
}

static void warn(struct trace_diff *diff, const char *id, const char *format, ...) PRINTF_LIKE(3);

static void warn(struct trace_diff *diff, const char *id, const char *format, ...)
{
	struct diff_warning *warning = &diff->warnings[diff->warning_count++];

	warning->id = id;
	TEXT_VFORMAT(warning->text, sizeof(warning->text), format);
}

/* Empty if the trace does not name them. */
static void list_devices(const struct diff_side *side, char text[DEVICES_SIZE])
{
	*text = '\0';
	for (size_t i = side->first; i < side->end; i++) {
		const struct device_facts device = side->analysis->results[i]->segment.device;

		if (!*device.name)
			continue;
		text_list(text, DEVICES_SIZE, device.name);
		if (device.compute_units)
			text_append(text, DEVICES_SIZE, " with %u CU", device.compute_units);
		if (*device.driver)
			text_append(text, DEVICES_SIZE, " on driver %s", device.driver);
	}
}

static void compare_devices(struct trace_diff *diff)
{
	char before[DEVICES_SIZE];
	char after[DEVICES_SIZE];

	list_devices(&diff->sides[DIFF_BEFORE], before);
	list_devices(&diff->sides[DIFF_AFTER], after);
	if (*before && *after && strcmp(before, after) != 0)
		warn(diff, "different-devices",
		     "They ran on different devices: %s before; %s after.", before, after);
}

/* False if one of them is not known. */
static bool differ(double before, double after)
{
	return before < after || before > after;
}

/* Appends how a kernel's work differs, if it does. */
static bool describe_kernel(const struct kernel_diff *kernel, char *text, size_t size)
{
	const struct kernel_side *before = &kernel->sides[DIFF_BEFORE];
	const struct kernel_side *after = &kernel->sides[DIFF_AFTER];

	if (before->count != after->count)
		text_append(text, size, "; %.60s was launched %" PRIu64 " times, then %" PRIu64,
			    kernel->name, before->count, after->count);
	else if (differ(before->work_items, after->work_items))
		text_append(text, size, "; %.60s had %.0f work-items in all, then %.0f",
			    kernel->name, before->work_items, after->work_items);
	else
		return false;
	return true;
}

static void compare_work(struct trace_diff *diff)
{
	const struct diff_side *before = &diff->sides[DIFF_BEFORE];
	const struct diff_side *after = &diff->sides[DIFF_AFTER];
	char text[WARNING_SIZE - 256] = "";
	size_t differing = 0;

	for (size_t i = 0; i < diff->kernel_count; i++) {
		char unused[2] = "";
		bool named = differing < KERNELS_NAMED;

		differing += describe_kernel(&diff->kernels[i], named ? text : unused,
					     named ? sizeof(text) : sizeof(unused));
	}
	if (differing > KERNELS_NAMED)
		TEXT_APPEND(text, "; other kernels that differ: %zu", differing - KERNELS_NAMED);
	if (!differing && before->kernels != after->kernels)
		TEXT_APPEND(text, "; there were %" PRIu64 " launches, then %" PRIu64,
			    before->kernels, after->kernels);
	if (differ(before->bytes, after->bytes))
		TEXT_APPEND(text, "; transfers moved %.0f bytes, then %.0f", before->bytes,
			    after->bytes);
	if (*text)
		warn(diff, "different-work", "They did different work:%s.%s", text + 1,
		     before->main->segment.has_settings && after->main->segment.has_settings &&
				     before->kernels != after->kernels
			     ? " Give both runs the same --launches."
			     : "");
}

static void check_side(struct trace_diff *diff, const struct diff_side *side,
		       const struct diff_side *other)
{
	size_t segments = side->analysis->result_count;

	if (side->main->run.time.total_ns <= 0)
		warn(diff, "no-times", "%.200s has no usable times.", side->name);
	if (side->incomplete)
		warn(diff, "incomplete", "Commands are missing from %.200s.", side->name);
	if (side->added_order)
		warn(diff, "added-order",
		     "%.200s was recorded with --verify, -m in-order or -m multi-queue, which "
		     "changed its order.",
		     side->name);
	if (side->estimated)
		warn(diff, "estimated",
		     "Only some commands of %.200s were timed, so its kernels' totals and the "
		     "parts of its time are estimates.",
		     side->name);
	if (diagnosis_is_slowed(&side->main->diagnosis))
		warn(diff, "slowed", "Watching made %.200s take about %.0f%% longer.", side->name,
		     100 * side->main->diagnosis.overhead);
	if (side->end - side->first < segments)
		warn(diff, "several-runs",
		     "%.200s holds %zu segments, and only the run of the largest, number %" PRIu32
		     ", is compared; choose another with --from and --to.",
		     side->name, segments, side->main->segment.number);
	if (side->main->segment.records & ~other->main->segment.records & RECORDS_SETUP)
		warn(diff, "different-sources",
		     "Only %.200s records builds and set-up, so its time covers more of the "
		     "program.",
		     side->name);
}

/* Neighbouring iterations are slowed by the same things, so the samples are means of stretches. */
static void sample_loop(struct diff_side *side, struct run_times *times)
{
	const struct iterations *loop = &side->main->run.iterations;
	uint64_t first = iterations_first_steady(loop);
	uint64_t count = loop->count - first;

	times->count = (unsigned)MIN(count, LOOP_STRETCHES);
	for (unsigned i = 0; i < times->count; i++) {
		uint64_t from = first + count * i / times->count;
		uint64_t end = first + count * (i + 1) / times->count;
		int64_t stretch_ns = iterations_span(loop, end - 1).end_ns -
				     iterations_span(loop, from).start_ns;

		times->each_ns[i] =
			llround(side->grouped * ratio(stretch_ns, (int64_t)(end - from)));
	}
	side->iteration_ns = run_times_typical(times);
}

static bool are_close(double a, double b)
{
	return a <= SAME_LOOP_FACTOR * b && b <= SAME_LOOP_FACTOR * a;
}

/* More queues, or a wait less, can make the same launches show another period. */
static bool match_loops(struct trace_diff *diff)
{
	const struct iterations *before = &diff->sides[DIFF_BEFORE].main->run.iterations;
	const struct iterations *after = &diff->sides[DIFF_AFTER].main->run.iterations;
	double counts[DIFF_SIDES] = {(double)before->count, (double)after->count};

	diff->sides[DIFF_BEFORE].grouped = diff->sides[DIFF_AFTER].grouped = 1;
	if (!before->count || !after->count)
		return false;
	if (are_close(counts[DIFF_BEFORE], counts[DIFF_AFTER]) ||
	    are_close(before->kernels, after->kernels))
		return true;
	if (are_close(counts[DIFF_BEFORE] * before->kernels, counts[DIFF_AFTER] * after->kernels)) {
		diff->sides[DIFF_BEFORE].grouped = fmax(after->kernels / before->kernels, 1);
		diff->sides[DIFF_AFTER].grouped = fmax(before->kernels / after->kernels, 1);
		return true;
	}
	warn(diff, "different-loops",
	     "Their iterations are not compared: %" PRIu64 " of %.4g kernels each before, %" PRIu64
	     " of %.4g after.",
	     before->count, before->kernels, after->count, after->kernels);
	return false;
}

/* The share of a CPU device's cores that other programs left it. */
static double share_left(const struct diff_side *side)
{
	unsigned units = side->main->segment.device.compute_units;

	return units ? CLAMP(1 - side->main->health.other_load / units, 0.1, 1) : 1;
}

/* Widens the interval by what may differ from run to run, and by what other load could explain. */
static struct speedup between_runs(const struct trace_diff *diff, struct speedup within)
{
	double before = share_left(&diff->sides[DIFF_BEFORE]);
	double after = share_left(&diff->sides[DIFF_AFTER]);
	double usual = fmin(before, after) < 1 ? BETWEEN_LOADED_RUNS : BETWEEN_RUNS;
	double margin = exp(hypot(log(within.high / within.value), log(usual)));

	return (struct speedup){within.value, within.value / margin * fmin(before / after, 1),
				within.value * margin * fmax(before / after, 1)};
}

static void compare_loops(struct trace_diff *diff)
{
	struct run_times times[DIFF_SIDES];

	diff->iteration = (struct speedup){NAN, NAN, NAN};
	if (!match_loops(diff))
		return;
	for (enum side_id id = 0; id < DIFF_SIDES; id++)
		sample_loop(&diff->sides[id], &times[id]);
	diff->iteration =
		between_runs(diff, speedup_measure(&times[DIFF_BEFORE], &times[DIFF_AFTER]));
}

const struct finding *trace_diff_finding(const struct diff_side *side, unsigned number)
{
	const struct finding *finding = NULL;

	for (size_t i = side->first; !finding && i < side->end; i++)
		finding = diagnosis_find(&side->analysis->results[i]->diagnosis,
					 finding_kind_at(number)->id);
	return finding;
}

static double iterations_of(const struct diff_side *side)
{
	return (double)side->main->run.iterations.count / side->grouped;
}

/* What a side's times are multiplied by, to be of as many iterations as there were before. */
static double scale_of_side(const struct trace_diff *diff, enum side_id id)
{
	return isnan(diff->iteration.value)
		       ? 1
		       : iterations_of(&diff->sides[DIFF_BEFORE]) / iterations_of(&diff->sides[id]);
}

static int64_t time_of_kind(const struct result *result, const struct finding_kind *kind)
{
	int64_t sum_ns = 0;

	for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
		if (kind->lost_in & 1U << part)
			sum_ns += result->run.time.between_kernels_ns[part];
	return kind->lost_in ? sum_ns : result->diagnosis.whole_working_ns;
}

/* Whether the side that lacks a finding also lacks half of the time that it accounts for. */
static bool lacks_its_time(const struct trace_diff *diff, enum side_id with,
			   const struct finding *finding, struct finding_change *change)
{
	double working_ns =
		scale_of_side(diff, with) * (double)diff->sides[with].main->diagnosis.working_ns;
	double least = finding->cost / 2;

	if (finding->kind->weight != WEIGHT_CAUSE || !finding_is_fault(finding) ||
	    finding->cost < COST_LEAST || isnan(diff->speedup))
		return true;
	for (enum side_id id = 0; id < DIFF_SIDES; id++)
		change->times_ns[id] =
			llround(scale_of_side(diff, id) *
				(double)time_of_kind(diff->sides[id].main, finding->kind));
	/* The cost of lost overlap is a bound, which no cure need come near. */
	if (!finding->kind->lost_in &&
	    (finding->saving.basis != SAVING_ESTIMATE || !finding->saving.ns))
		least = fmin(least, COST_LEAST);
	return (double)(change->times_ns[with] - change->times_ns[!with]) >= least * working_ns;
}

static void compare_findings(struct trace_diff *diff)
{
	for (unsigned number = 0; finding_kind_at(number); number++) {
		const struct finding *before =
			trace_diff_finding(&diff->sides[DIFF_BEFORE], number);
		const struct finding *after = trace_diff_finding(&diff->sides[DIFF_AFTER], number);
		struct finding_change *change = &diff->findings[number];
		char reason[COVERAGE_REASON_SIZE];

		if (before && after)
			change->fate = FATE_STILL;
		else if (after)
			change->fate = lacks_its_time(diff, DIFF_AFTER, after, change)
					       ? FATE_NEW
					       : FATE_UNCOVERED;
		else if (before &&
			 !coverage_suffices(diff->sides[DIFF_AFTER].analysis, before->kind, reason))
			change->fate = FATE_UNCHECKED;
		else if (before)
			change->fate = lacks_its_time(diff, DIFF_BEFORE, before, change)
					       ? FATE_GONE
					       : FATE_HIDDEN;
	}
}

struct trace_diff *trace_diff_new(const struct analysis *before, const char *before_name,
				  const struct analysis *after, const char *after_name)
{
	struct trace_diff *diff = memory_zeroed(1, sizeof(*diff));

	diff->sides[DIFF_BEFORE].name = before_name;
	diff->sides[DIFF_BEFORE].analysis = before;
	diff->sides[DIFF_AFTER].name = after_name;
	diff->sides[DIFF_AFTER].analysis = after;

	struct launches **earlier = gather(diff, &diff->sides[DIFF_BEFORE]);
	struct launches **later = gather(diff, &diff->sides[DIFF_AFTER]);
	int64_t before_ns = diff->sides[DIFF_BEFORE].main->run.time.total_ns;

	diff->speedup = before_ns > 0
				? ratio(before_ns, diff->sides[DIFF_AFTER].main->run.time.total_ns)
				: (double)NAN;
	diff->kernel_count = diff->names.count;
	diff->kernels = memory_zeroed(diff->kernel_count, sizeof(*diff->kernels));
	for (size_t i = 0; i < diff->kernel_count; i++)
		diff->kernels[i] = (struct kernel_diff){diff->names.texts[i],
							{sum_up(earlier[i]), sum_up(later[i])}};
	qsort(diff->kernels, diff->kernel_count, sizeof(*diff->kernels), largest_change_first);
	free(earlier);
	free(later);
	compare_devices(diff);
	compare_work(diff);
	compare_loops(diff);
	compare_findings(diff);
	check_side(diff, &diff->sides[DIFF_BEFORE], &diff->sides[DIFF_AFTER]);
	check_side(diff, &diff->sides[DIFF_AFTER], &diff->sides[DIFF_BEFORE]);
	return diff;
}

void trace_diff_free(struct trace_diff *diff)
{
	names_free(&diff->names);
	free(diff->kernels);
	free(diff);
}
