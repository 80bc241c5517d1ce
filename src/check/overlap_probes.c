/* The probes that ask what runs at the same time as what. */
#include "clgantt/analysis/figures/gain_curve.h"
#include "clgantt/base/text.h"
#include "clgantt/check/experiment.h"
#include "clgantt/check/probe.h"
#include "clgantt/report/json_report.h"

#include <inttypes.h>
#include <math.h>

enum {
	MANY_QUEUES = 32,
	CURVE_POINTS = 8,
	CURVE_ROUNDS = 3,
	CURVE_ROUNDS_MOST = 11,
	PAIR_ROUNDS = 3
};

/* Decides whether `together` overlaps its kernels, writes that into the answer, and returns it. */
static enum decision answer_overlap(json_t *answer, const struct variant *alone,
				    const struct variant *together, const char *what)
{
	struct series gains = variants_gains(alone, together);
	enum decision decision = series_decide(variants_compare(alone, together));
	struct label gain = units_factor(series_median(&gains));
	double at_once = series_median(&together->at_once);

	/* On a busy machine only the best rounds show what the device can do. */
	if (decision == DECISION_YES && series_median(&gains) < GAIN_LEAST)
		gain = units_label(
			"%s at best",
			units_factor(series_best_gain(variants_compare(alone, together))).text);
	answer_figure(answer, "gain", &gains);
	answer_figure(answer, "concurrency", &together->at_once);
	if (isnan(at_once))
		answer_say(answer, decision_name(decision), "%s by the wall clock%s", gain.text,
			   what);
	else if (at_once >= OVERLAP_LEAST)
		answer_say(answer, decision_name(decision), "%s, %.1f at once%s", gain.text,
			   at_once, what);
	else if (series_median(&gains) >= GAIN_LEAST)
		answer_say(answer, decision_name(decision), "one by one; %s from shorter gaps",
			   gain.text);
	else
		answer_say(answer, decision_name(decision), "one by one, %s%s", gain.text, what);
	return decision;
}

bool probe_out_of_order(struct probe_context *context, json_t *answer, struct error *error)
{
	const struct device_info *device = context->device;
	const struct variant *modes = probe_context_modes(context, error);

	if (!modes)
		return false;
	answer_advertised(answer, device->advertises_out_of_order ? "yes" : "no");
	json_object_set_new(answer, "accepted", json_boolean(!device->facts.refuses_out_of_order));
	if (device->facts.refuses_out_of_order) {
		answer_say(answer, "no", "the flag is refused");
		probe_context_adopt_finding(context, &modes[VARIANT_IN_ORDER],
					    "out-of-order-unsupported");
	} else if (answer_overlap(answer, modes, &modes[VARIANT_OUT_OF_ORDER], "; flag accepted") ==
		   DECISION_NO) {
		probe_context_adopt_finding(context, &modes[VARIANT_OUT_OF_ORDER],
					    "out-of-order-ignored");
	}
	return true;
}

bool probe_multi_queue(struct probe_context *context, json_t *answer, struct error *error)
{
	const struct variant *modes = probe_context_modes(context, error);
	unsigned queues = CLAMP(2 * context->units, 4, MANY_QUEUES);
	struct variant many_queues =
		variant_make(3 * (int64_t)queues, NULL, "queues=%u kernel-time=2ms", queues);
	double most = 1;

	if (!modes)
		return false;
	answer_advertised(answer, units_label("%u CU", context->units).text);
	if (series_decide(variants_compare(modes, &modes[VARIANT_MULTI_QUEUE])) == DECISION_NO) {
		probe_context_adopt_finding(context, &modes[VARIANT_MULTI_QUEUE],
					    "driver-serialises");
	} else {
		if (!variants_run(context, &many_queues, 1, 2, error))
			return false;
		most = series_at(&many_queues.plateau, 1);
		if (isnan(most))
			most = fmax(round(series_best_gain(variants_compare(modes, &many_queues)) *
					  ratio(2 * MS, context->kernel_ns)),
				    1);
		probe_context_adopt_finding(context, &many_queues, "queue-limit");
	}
	json_object_set_new(answer, "most_at_once", json_integer((json_int_t)most));
	json_object_set_new(answer, "queues_tried",
			    json_integer(many_queues.time_ns.count ? queues : context->streams));
	answer_overlap(answer, modes, &modes[VARIANT_MULTI_QUEUE],
		       most > 1 ? units_label("; at most %.0f of %u", most, queues).text : "");
	return true;
}

/* Repeats each queue mode whose kernels overlap, now with a read-only buffer that they all read. */
bool probe_shared_buffer(struct probe_context *context, json_t *answer, struct error *error)
{
	static const char *const ways[] = {
		[VARIANT_MULTI_QUEUE] = "; multi-queue", [VARIANT_OUT_OF_ORDER] = "; out-of-order"};
	const struct variant *modes = probe_context_modes(context, error);
	struct variant shared[MODE_VARIANTS];
	size_t mode_of[MODE_VARIANTS] = {0};
	size_t count = 0;
	bool serial = true;

	if (!modes)
		return false;
	for (size_t mode = 0;
	     mode < (size_t)MODE_VARIANTS - context->device->facts.refuses_out_of_order; mode++) {
		enum decision unshared = series_decide(variants_compare(modes, &modes[mode]));
		/* Other load can hide the gain, but not the overlap that sharing may take away. */
		bool overlaps = unshared == DECISION_YES ||
				(unshared == DECISION_UNKNOWN &&
				 series_median(&modes[mode].at_once) >= OVERLAP_LEAST);

		serial &= mode == VARIANT_IN_ORDER || unshared == DECISION_NO;
		if (mode != VARIANT_IN_ORDER && !overlaps)
			continue;
		shared[count] = variant_make(modes[mode].kernels, NULL, "%s", modes[mode].settings);
		shared[count].shares_buffer = true;
		mode_of[count++] = mode;
	}
	if (count == 1) {
		answer_figure(answer, "gain", &(struct series){0});
		answer_figure(answer, "concurrency", &(struct series){0});
		answer_say(answer, serial ? "no" : "unknown",
			   serial ? "one by one, even with no sharing"
				  : "unclear, even with no sharing");
		return true;
	}
	if (!variants_run_until_decided(context, shared, count, error))
		return false;

	size_t worst = 1;

	/* The answer is that of the mode which did worst. */
	for (size_t i = 2; i < count; i++) {
		enum decision decision = series_decide(variants_compare(shared, &shared[i]));

		if (decision == DECISION_NO ||
		    (decision == DECISION_UNKNOWN &&
		     series_decide(variants_compare(shared, &shared[worst])) == DECISION_YES))
			worst = i;
	}
	answer_overlap(answer, shared, &shared[worst], ways[mode_of[worst]]);
	return true;
}

static json_t *passing_json(enum passing passing)
{
	return passing == PASSING_UNTESTED ? json_null() : json_boolean(passing == PASSING_GOES_ON);
}

bool probe_blocked_command(struct probe_context *context, json_t *answer, struct error *error)
{
	const struct device_info *device = context->device;
	enum passing other = PASSING_UNTESTED;
	enum passing same = PASSING_UNTESTED;

	if (!experiment_passes_blocked(context, false, &other, error))
		return false;

	bool tries_same = other != PASSING_HANGS && device->advertises_out_of_order &&
			  !device->facts.refuses_out_of_order;

	if (tries_same && !experiment_passes_blocked(context, true, &same, error))
		return false;
	json_object_set_new(answer, "other_queue", passing_json(other));
	json_object_set_new(answer, "out_of_order_queue", passing_json(same));
	switch (tries_same ? MAX(other, same) : other) {
	case PASSING_GOES_ON:
		answer_say(answer, "yes", "other queues go on%s",
			   tries_same ? "; out-of-order too" : "");
		break;
	case PASSING_UNTESTED:
		answer_say(answer, "unknown", "it did not wait for its user event");
		break;
	case PASSING_HELD_UP:
		answer_say(answer, "no", "it holds up %s",
			   other == PASSING_HELD_UP ? "even other queues"
						    : "its out-of-order queue");
		break;
	default:
		answer_say(answer, "no", "setting a user event hangs the driver");
	}
	return true;
}

/*
 * Measures the gain at one work-group count. With more groups than compute units, each group is
 * shortened so that a launch takes as long as before. More rounds are run while their gains fall on
 * both sides of `least`.
 */
static bool measure_point(struct probe_context *context, unsigned groups, double least,
			  struct series *gains, struct error *error)
{
	int64_t time_ns = context->kernel_ns * MIN(groups, context->units) / groups;
	struct variant pair[] = {
		variant_make(4, NULL, "mode=in-order groups=%u kernel-time=%" PRId64 "ns", groups,
			     time_ns),
		variant_make(2 * (int64_t)context->streams, NULL,
			     "groups=%u kernel-time=%" PRId64 "ns", groups, time_ns),
	};

	for (unsigned round = 1; round <= CURVE_ROUNDS_MOST; round++) {
		if (!variants_run(context, pair, COUNT_OF(pair), 1, error))
			return false;
		*gains = variants_gains(&pair[0], &pair[1]);
		if (round >= CURVE_ROUNDS &&
		    (series_at(gains, 0.1) >= least || series_at(gains, 0.9) < least))
			break;
	}
	probe_context_adopt_finding(context, &pair[1], "early-start-stamps");
	return true;
}

bool probe_saturation(struct probe_context *context, json_t *answer, struct error *error)
{
	const unsigned units = context->units;
	const unsigned counts[CURVE_POINTS] = {1,         units / 16, units / 8, units / 4,
					       units / 2, units,      2 * units, 16 * units};
	json_t *curve = json_array();
	double top = 1;
	unsigned ends_at = 0;

	json_object_set_new(answer, "curve", curve);
	for (unsigned i = 0, last = 0; i < CURVE_POINTS; i++) {
		struct series gains;
		double least = gain_least(top);

		if (counts[i] <= last || counts[i] > GROUPS_MAX)
			continue;
		last = counts[i];
		if (!measure_point(context, last, least, &gains, error))
			return false;

		json_t *point = json_pack("{s:i}", "groups", last);

		answer_figure(point, "gain", &gains);
		if (!i)
			json_object_set(answer, "spread", json_object_get(point, "spread"));
		json_array_append_new(curve, point);
		top = fmax(top, series_median(&gains));
		if (!ends_at && series_median(&gains) < least)
			ends_at = last;
	}
	json_object_set_new(answer, "ends_at_groups",
			    ends_at ? json_integer(ends_at) : json_null());
	if (ends_at > 1)
		answer_say(answer, "measured", "the gain ends at %u groups", ends_at);
	else
		answer_say(answer, "measured",
			   ends_at ? "no gain even at 1 group" : "a gain at every count");
	return true;
}

static bool measure_profiling_cost(struct probe_context *context, struct series *costs_ns,
				   struct error *error)
{
	struct variant pair[] = {
		variant_make(500, "[empty]", "queues=1 depth=32 witness=off"),
		variant_make(500, "[empty]", "queues=1 depth=32 witness=off profiling=off")};

	if (!variants_run(context, pair, COUNT_OF(pair), 3, error))
		return false;
	for (unsigned i = 0; i < pair[0].time_ns.count; i++)
		series_add(costs_ns, pair[0].time_ns.values[i] - pair[1].time_ns.values[i]);
	return true;
}

/*
 * Whether every queue mode gets the same decision with profiling on and off. If not, `differing` is
 * the index of one that does not.
 */
static enum decision compare_with_and_without(const struct variant *on, const struct variant *off,
					      size_t count, size_t *differing)
{
	enum decision same = DECISION_YES;

	*differing = VARIANT_MULTI_QUEUE;
	for (size_t i = 1; i < count; i++) {
		enum decision with = series_decide(variants_compare(on, &on[i]));
		enum decision without = series_decide(variants_compare(off, &off[i]));

		if (with == DECISION_UNKNOWN || without == DECISION_UNKNOWN) {
			same = DECISION_UNKNOWN;
		} else if (with != without) {
			*differing = i;
			return DECISION_NO;
		}
	}
	return same;
}

bool probe_profiling(struct probe_context *context, json_t *answer, struct error *error)
{
	const struct variant *on = probe_context_modes(context, error);
	size_t count = MODE_VARIANTS - context->device->facts.refuses_out_of_order;
	struct variant off[MODE_VARIANTS];
	struct series costs_ns = {0};
	size_t way = 0;

	if (!on)
		return false;
	for (size_t i = 0; i < count; i++)
		off[i] = variant_make(on[i].kernels, NULL, "%s profiling=off", on[i].settings);
	if (!variants_run_until_decided(context, off, count, error) ||
	    !measure_profiling_cost(context, &costs_ns, error))
		return false;

	enum decision same = compare_with_and_without(on, off, count, &way);
	struct series gains_on = variants_gains(on, &on[way]);
	struct series gains_off = variants_gains(off, &off[way]);
	struct label with = units_factor(series_median(&gains_on));
	struct label without = units_factor(series_median(&gains_off));

	answer_figure(answer, "gain_off", &gains_off);
	answer_figure(answer, "gain_on", &gains_on);
	answer_figure(answer, "cost_ns", &costs_ns);
	answer_say(answer, decision_name(same), "%s on, %s off; %s a launch", with.text,
		   without.text, units_time((int64_t)fmax(series_median(&costs_ns), 0)).text);
	if (same == DECISION_NO &&
	    series_decide(variants_compare(off, &off[way])) == DECISION_YES) {
		probe_context_raise_finding(
			context, "profiling-serialises",
			"By the wall clock the speed-up is %s with profiling off and %s with "
			"it on.",
			without.text, with.text);
		probe_context_drop_finding(context, way == VARIANT_MULTI_QUEUE
							    ? "driver-serialises"
							    : "out-of-order-ignored");
	}
	return true;
}

static bool measure_pair(struct probe_context *context, const char *first, const char *second,
			 struct series *gains, struct error *error)
{
	char mix[96];

	TEXT_SET(mix, "[a]\nkernel=%s\n[b]\nkernel=%s", first, second);

	struct variant pair[] = {
		variant_make(2, mix, "queues=2 depth=1 kernel-time=2ms groups=%u mode=in-order",
			     context->units),
		variant_make(2, mix, "queues=2 depth=1 kernel-time=2ms groups=%u", context->units)};

	if (!variants_run(context, pair, COUNT_OF(pair), PAIR_ROUNDS, error))
		return false;
	*gains = variants_gains(&pair[0], &pair[1]);
	return true;
}

bool probe_mixing(struct probe_context *context, json_t *answer, struct error *error)
{
	char gaining[256] = "";

	for (int first = STEP_ALU; first <= STEP_LOCAL; first++)
		for (int second = first + 1; second <= STEP_LOCAL; second++) {
			const char *names[] = {step_type_names[first], step_type_names[second]};
			struct series gains;

			if (!measure_pair(context, names[0], names[1], &gains, error))
				return false;
			answer_figure(answer, units_label("%s_%s", names[0], names[1]).text,
				      &gains);
			if (series_at(&gains, 0.25) >= 1.2)
				text_list(gaining, sizeof(gaining),
					  units_label("%s+%s %.1f×", names[0], names[1],
						      series_median(&gains))
						  .text);
		}
	answer_say(answer, "measured", "%s", *gaining ? gaining : "no pair gains on a full device");
	return true;
}

bool probe_copy_overlap(struct probe_context *context, json_t *answer, struct error *error)
{
	static const char mix[] = "[upload]\nsize=8MiB\n[alu]";
	struct variant copies = variant_make(2, mix, "mode=in-order queues=1 kernel-time=1us");
	bool maps = false;

	/* Kernels as long as a transfer give the most room for a gain. */
	if (!variants_run(context, &copies, 1, 2, error))
		return false;

	int64_t time_ns = CLAMP((int64_t)series_at(&copies.time_ns, 0), 100 * US, 10 * MS);
	struct variant pair[] = {
		variant_make(8, mix, "mode=in-order queues=2 kernel-time=%" PRId64 "ns", time_ns),
		variant_make(8, mix, "queues=2 kernel-time=%" PRId64 "ns", time_ns)};

	if (!variants_run(context, pair, COUNT_OF(pair), 5, error) ||
	    !experiment_maps_during_kernel(context, &maps, error))
		return false;

	struct series gains = variants_gains(&pair[0], &pair[1]);
	const struct series *transfer_overlap = &pair[1].transfer_overlap;
	enum decision decision = series_decide(
		(struct comparison){&pair[0].time_ns, &pair[1].time_ns, transfer_overlap});

	answer_figure(answer, "gain", &gains);
	json_object_set_new(answer, "maps_during_kernel", json_boolean(maps));
	answer_say(answer, decision_name(decision), "%s; a map %s a kernel",
		   units_factor(series_median(&gains)).text, maps ? "goes on beside" : "waits for");
	return true;
}
