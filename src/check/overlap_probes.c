/* The probes that ask what runs at the same time as what. */
#include "clgantt/base/text.h"
#include "clgantt/check/experiment.h"

#include <inttypes.h>
#include <math.h>

#define MAP_DELAY_NS (12 * MS)

enum { MANY_QUEUES = 32, PAIR_ROUNDS = 3, EXPLAINING_ROUNDS = 5, MAP_TRIES = 4 };

/* The median gain. Where noise has made that contradict the answer, the quickest rounds' gain. */
static double typical_gain(const struct variant *alone, const struct variant *together)
{
	struct series gains = variants_gains(alone, together);
	enum answer_status status = variants_decide(alone, together);

	if (status == ANSWER_YES && series_median(&gains) < GAIN_CLEAR)
		return variants_best_gain(alone, together);
	return status == ANSWER_NO && series_median(&gains) >= GAIN_LEAST
		       ? fmin(series_median(&gains), variants_best_gain(alone, together))
		       : series_median(&gains);
}

/* Answers whether `together` overlaps its kernels. */
static void answer_overlap(struct answer *answer, const struct variant *alone,
			   const struct variant *together, const char *what)
{
	struct series gains = variants_gains(alone, together);
	enum answer_status status = variants_decide(alone, together);
	struct label gain = units_factor(series_median(&gains));
	double at_once = series_median(&together->at_once);

	/* On a busy machine only the best rounds show what the device can do. */
	if (status == ANSWER_YES &&
	    (series_median(&gains) < GAIN_LEAST || at_once < OVERLAP_LEAST)) {
		gain = units_label("%s at best",
				   units_factor(variants_best_gain(alone, together)).text);
		at_once = series_at(&together->at_once, 1);
	}
	answer_add_rounds(answer, "gain", gains);
	answer_add_rounds(answer, "concurrency", together->at_once);
	if (isnan(at_once))
		answer_say(answer, status, "%s by the wall clock%s", gain.text, what);
	else if (at_once >= OVERLAP_LEAST)
		answer_say(answer, status, "%s, %.1f at once%s", gain.text, at_once, what);
	else if (series_median(&gains) >= GAIN_LEAST)
		answer_say(answer, status, "one by one; %s from shorter gaps", gain.text);
	else
		answer_say(answer, status, "one by one, %s%s", gain.text, what);
}

bool probe_out_of_order(struct probe_context *context, struct answer *answer)
{
	const struct device_info *device = context->device;
	const struct variant *modes = context->modes;

	answer->advertised = units_label(device->advertises_out_of_order ? "yes" : "no");
	answer_add(answer, "accepted", FIGURE_BOOLEAN, !device->facts.refuses_out_of_order);
	if (device->facts.refuses_out_of_order) {
		answer_say(answer, ANSWER_NO, "the flag is refused");
		probe_context_adopt_finding(context, &modes[VARIANT_IN_ORDER],
					    "out-of-order-unsupported");
	} else {
		answer_overlap(answer, modes, &modes[VARIANT_OUT_OF_ORDER], "; flag accepted");
	}
	return true;
}

bool probe_multi_queue(struct probe_context *context, struct answer *answer)
{
	const struct variant *modes = context->modes;
	unsigned queues = CLAMP(2 * context->units, 4, MANY_QUEUES);
	struct variant many_queues =
		variant_make(3 * (int64_t)queues, NULL, "queues=%u kernel-time=2ms", queues);
	double most = 1;

	answer->advertised = units_label("%u CU", context->units);
	if (variants_decide(modes, &modes[VARIANT_MULTI_QUEUE]) != ANSWER_NO) {
		if (!variants_run(context, &many_queues, 1, 2))
			return false;
		most = fmax(series_at(&many_queues.plateau, 1),
			    series_at(&modes[VARIANT_MULTI_QUEUE].plateau, 1));
		if (isnan(most))
			most = fmax(round(variants_best_gain(modes, &many_queues) *
					  ratio(2 * MS, context->kernel_ns)),
				    1);
		probe_context_adopt_finding(context, &many_queues, "queue-limit");
	}
	answer_add(answer, "most_at_once", FIGURE_INTEGER, most);
	answer_add(answer, "queues_tried", FIGURE_INTEGER,
		   many_queues.time_ns.count ? queues : context->streams);
	answer_overlap(answer, modes, &modes[VARIANT_MULTI_QUEUE],
		       most > 1 ? units_label("; at most %.0f of %u", most, queues).text : "");
	return true;
}

/* Repeats each queue mode whose kernels overlap, now with a read-only buffer that they all read. */
bool probe_shared_buffer(struct probe_context *context, struct answer *answer)
{
	static const char *const ways[] = {
		[VARIANT_MULTI_QUEUE] = "; multi-queue", [VARIANT_OUT_OF_ORDER] = "; out-of-order"};
	const struct variant *modes = context->modes;
	struct variant shared[MODE_VARIANTS];
	size_t mode_of[MODE_VARIANTS] = {0};
	size_t count = 0;
	bool serial = true;

	for (size_t mode = 0; mode < context->mode_count; mode++) {
		enum answer_status unshared = variants_decide(modes, &modes[mode]);
		/* Other load can hide the gain, but not the overlap that sharing may take away. */
		bool overlaps = unshared == ANSWER_YES ||
				(unshared == ANSWER_UNKNOWN &&
				 series_median(&modes[mode].at_once) >= OVERLAP_LEAST);

		serial &= mode == VARIANT_IN_ORDER || unshared == ANSWER_NO;
		if (mode != VARIANT_IN_ORDER && !overlaps)
			continue;
		shared[count] = variant_make(modes[mode].kernels, NULL, "%s", modes[mode].settings);
		shared[count].shares_buffer = true;
		mode_of[count++] = mode;
	}
	if (count == 1) {
		answer_add_rounds(answer, "gain", (struct series){0});
		answer_add_rounds(answer, "concurrency", (struct series){0});
		answer_say(answer, serial ? ANSWER_NO : ANSWER_UNKNOWN,
			   serial ? "one by one, even with no sharing"
				  : "unclear, even with no sharing");
		return true;
	}
	if (!variants_run_until_decided(context, shared, count))
		return false;

	size_t worst = 1;

	/* The answer is that of the mode which did worst. */
	for (size_t i = 2; i < count; i++) {
		enum answer_status decision = variants_decide(shared, &shared[i]);

		if (decision == ANSWER_NO ||
		    (decision == ANSWER_UNKNOWN &&
		     variants_decide(shared, &shared[worst]) == ANSWER_YES))
			worst = i;
	}
	answer_overlap(answer, shared, &shared[worst], ways[mode_of[worst]]);
	return true;
}

static bool measure_profiling_cost(struct probe_context *context, struct series *costs_ns)
{
	struct variant pair[] = {
		variant_make(500, "[empty]", "queues=1 depth=32 witness=off"),
		variant_make(500, "[empty]", "queues=1 depth=32 witness=off profiling=off")};

	if (!variants_run(context, pair, COUNT_OF(pair), 3))
		return false;
	for (unsigned i = 0; i < pair[0].time_ns.count; i++)
		series_add(costs_ns, pair[0].time_ns.values[i] - pair[1].time_ns.values[i]);
	return true;
}

/*
 * A mode is serial with profiling on. Whether the driver or profiling is the cause can be told only
 * beside its gain with profiling off, so the findings see a few more rounds with both speed-ups.
 */
static bool explain_serial_mode(struct probe_context *context, const struct variant *off,
				size_t mode, bool *blames_profiling)
{
	const struct variant *on = context->modes;
	struct variant again = variant_make(on[mode].kernels, NULL, "%s", on[mode].settings);
	bool overlaps = variants_decide(off, &off[mode]) == ANSWER_YES;

	again.speedup = typical_gain(on, &on[mode]);
	again.speedup_without_profiling = overlaps ? typical_gain(off, &off[mode]) : NAN;
	if (!variants_run(context, &again, 1, EXPLAINING_ROUNDS))
		return false;
	*blames_profiling = probe_context_adopt_finding(context, &again, "profiling-serialises");
	if (!overlaps)
		probe_context_adopt_finding(context, &again,
					    mode == VARIANT_MULTI_QUEUE ? "driver-serialises"
									: "out-of-order-ignored");
	return true;
}

/* Yes if every queue mode gets the same answer with profiling on and off. */
bool probe_profiling(struct probe_context *context, struct answer *answer)
{
	const struct variant *on = context->modes;
	struct variant off[MODE_VARIANTS];
	struct series costs_ns = {0};
	enum answer_status same = ANSWER_YES;
	size_t shown = VARIANT_MULTI_QUEUE;

	for (size_t i = 0; i < context->mode_count; i++)
		off[i] = variant_make(on[i].kernels, NULL, "%s profiling=off", on[i].settings);
	if (!variants_run_until_decided(context, off, context->mode_count) ||
	    !measure_profiling_cost(context, &costs_ns))
		return false;
	for (size_t mode = VARIANT_MULTI_QUEUE; mode < context->mode_count; mode++) {
		enum answer_status with = variants_decide(on, &on[mode]);
		enum answer_status without = variants_decide(off, &off[mode]);
		bool decided = with != ANSWER_UNKNOWN && without != ANSWER_UNKNOWN;
		bool differs = with != without;

		if (decided && with == ANSWER_NO &&
		    !explain_serial_mode(context, off, mode, &differs))
			return false;
		/* Differing answers prove nothing if the gains are too close to tell apart. */
		decided &= with == without || differs;
		if (same != ANSWER_NO && (!decided || differs)) {
			same = decided ? ANSWER_NO : ANSWER_UNKNOWN;
			shown = decided ? mode : shown;
		}
	}
	answer_add_rounds(answer, "gain_off", variants_gains(off, &off[shown]));
	answer_add_rounds(answer, "gain_on", variants_gains(on, &on[shown]));
	answer_add_rounds(answer, "cost_ns", costs_ns);
	answer_say(answer, same, "%s on, %s off; %s a launch",
		   units_factor(typical_gain(on, &on[shown])).text,
		   units_factor(typical_gain(off, &off[shown])).text,
		   units_time((int64_t)fmax(series_median(&costs_ns), 0)).text);
	return true;
}

static bool measure_pair(struct probe_context *context, const char *first, const char *second,
			 struct series *gains)
{
	char mix[96];

	TEXT_SET(mix, "[a]\nkernel=%s\n[b]\nkernel=%s", first, second);

	struct variant pair[] = {
		variant_make(2, mix, "queues=2 depth=1 kernel-time=2ms groups=%u mode=in-order",
			     context->units),
		variant_make(2, mix, "queues=2 depth=1 kernel-time=2ms groups=%u", context->units)};

	if (!variants_run(context, pair, COUNT_OF(pair), PAIR_ROUNDS))
		return false;
	*gains = variants_gains(&pair[0], &pair[1]);
	return true;
}

bool probe_mixing(struct probe_context *context, struct answer *answer)
{
	char gaining[256] = "";

	for (int first = STEP_ALU; first <= STEP_LOCAL; first++)
		for (int second = first + 1; second <= STEP_LOCAL; second++) {
			const char *names[] = {step_type_names[first], step_type_names[second]};
			struct series gains;

			if (!measure_pair(context, names[0], names[1], &gains))
				return false;
			answer_add_rounds(answer, units_label("%s_%s", names[0], names[1]).text,
					  gains);
			if (series_at(&gains, 0.25) >= 1.2)
				text_list(gaining, sizeof(gaining),
					  units_label("%s+%s %.1f×", names[0], names[1],
						      series_median(&gains))
						  .text);
		}
	answer_say(answer, ANSWER_MEASURED, "%s",
		   *gaining ? gaining : "no pair gains on a full device");
	return true;
}

static void map_once(struct experiment *experiment, cl_mem buffer, cl_event kernel, bool *maps)
{
	cl_int status = CL_SUCCESS;
	void *host = experiment->ok
			     ? clEnqueueMapBuffer(experiment->queues[1], buffer, CL_TRUE,
						  CL_MAP_WRITE, 0, MIB, 0, NULL, NULL, &status)
			     : NULL;

	*maps = EXPERIMENT_CALL(experiment, status, "map a buffer") && kernel &&
		experiment_is_running(experiment, kernel);
	EXPERIMENT_CALL(experiment,
			clEnqueueUnmapMemObject(experiment->queues[1], buffer, host, 0, NULL, NULL),
			"unmap a buffer");
	experiment_finish(experiment);
}

/* Whether a blocking map of one buffer returns while a kernel still works on another. */
static bool maps_during_kernel(struct probe_context *context, bool *maps)
{
	struct experiment experiment = experiment_open_relay(context, false);
	cl_int status = CL_SUCCESS;
	cl_mem other = experiment.ok ? clCreateBuffer(context->device_context->handle,
						      CL_MEM_ALLOC_HOST_PTR, MIB, NULL, &status)
				     : NULL;

	EXPERIMENT_CALL(&experiment, status, "create a buffer");
	map_once(&experiment, other, NULL, maps);
	for (int i = 0; experiment.ok && !*maps && i < MAP_TRIES; i++) {
		cl_event kernel = NULL;

		experiment_enqueue(&experiment, 0,
				   experiment_relay_iterations(context, MAP_DELAY_NS), NULL,
				   &kernel);
		map_once(&experiment, other, kernel, maps);
		opencl_drop_event(&kernel);
	}
	if (experiment.ok)
		clReleaseMemObject(other);
	return experiment_close(&experiment);
}

bool probe_copy_overlap(struct probe_context *context, struct answer *answer)
{
	static const char mix[] = "[upload]\nsize=8MiB\n[alu]";
	struct variant copies = variant_make(2, mix, "mode=in-order queues=1 kernel-time=1us");
	bool maps = false;

	/* Kernels as long as a transfer give the most room for a gain. */
	if (!variants_run(context, &copies, 1, 2))
		return false;

	int64_t time_ns = CLAMP((int64_t)series_at(&copies.time_ns, 0), 100 * US, 10 * MS);
	struct variant pair[] = {
		variant_make(8, mix, "mode=in-order queues=2 kernel-time=%" PRId64 "ns", time_ns),
		variant_make(8, mix, "queues=2 kernel-time=%" PRId64 "ns", time_ns)};

	if (!variants_run(context, pair, COUNT_OF(pair), 5) || !maps_during_kernel(context, &maps))
		return false;

	struct series gains = variants_gains(&pair[0], &pair[1]);
	answer_add_rounds(answer, "gain", gains);
	answer_add(answer, "maps_during_kernel", FIGURE_BOOLEAN, maps);
	answer_say(answer,
		   series_decide(&pair[0].time_ns, &pair[1].time_ns, &pair[1].transfer_overlap),
		   "%s; a map %s a kernel", units_factor(series_median(&gains)).text,
		   maps ? "goes on beside" : "waits for");
	return true;
}
