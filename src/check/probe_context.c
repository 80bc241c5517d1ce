/* Runs the probes' variants through the launch loop, and collects their figures and findings. */
#include "clgantt/check/probe.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/device/launch_loop.h"

#define DECISION_TIMEOUT_NS (700 * MS)

enum { DECISION_ROUNDS_LEAST = 5, CPU_NO_ROUNDS_LEAST = 20, STREAMS_MOST = 8, HISTORY_KEPT = 4096 };

void probe_context_open(struct probe_context *context, struct device_context *device_context,
			struct error *error)
{
	const struct device_facts *facts = &device_context->device.facts;

	*context = (struct probe_context){
		.device_context = device_context,
		.device = &device_context->device,
		.error = error,
		.units = MAX(facts->compute_units, 1),
		.streams = CLAMP(facts->compute_units, 4, STREAMS_MOST),
		.kernel_ns = device_context->device.clock == WITNESS_PTX ? 400 * US : MS,
	};
	trace_add_device(&context->trace, HISTORY_KEPT);
	analysis_start(&context->analysis, &context->trace, true);
	feed_init(&context->feed);
}

struct variant variant_make(int64_t kernels, const char *mix, const char *format, ...)
{
	struct variant variant = {.mix = mix, .kernels = kernels};

	TEXT_VFORMAT(variant.settings, sizeof(variant.settings), format);
	return variant;
}

static bool always(void *user_data, bool progressed)
{
	return true;
}

/* From the first enqueue until the host saw the last command complete. */
static int64_t wall_ns(const struct history *history)
{
	const struct segment_range *range = history_current(history);
	struct span wall = {INT64_MAX, INT64_MIN};

	for (uint64_t index = MAX(range->first, history->first); index < range->end; index++) {
		const struct command *command = history_at(history, index);

		if (command_is_work(command))
			wall = (struct span){MIN(wall.start_ns, command->queued_ns),
					     MAX(wall.end_ns, command->seen_ns)};
	}
	return span_length(wall);
}

static void add_round(struct probe_context *context, struct variant *variant,
		      const struct result *result)
{
	const struct figures *figures = &result->figures;

	series_add(&variant->time_ns, ratio(wall_ns(&result->device->history), variant->kernels));
	variant->on_cpu = context->device->facts.cpu;
	variant->crowded |=
		variant->on_cpu && cpu_load_measure(&context->load, clock_now_ns(), 0, true) > 0;
	if (figures->evidence == EVIDENCE_DEVICE) {
		series_add(&variant->at_once, figures->concurrency.mean);
		series_add(&variant->plateau, figures->plateau);
		series_add(&variant->occupancy, figures->occupancy.value);
		series_add(&variant->transfer_overlap, 1 + figures->transfers.overlapped);
	}
	if (figures->to_start.count && figures->to_submit.count)
		series_add(&variant->latency_ns,
			   (double)(figures->to_submit.p50_ns + figures->to_start.p50_ns));
	if (figures->batch.size > 0)
		series_add(&variant->batch, figures->batch.size);
	for (unsigned i = 0; i < result->diagnosis.count; i++) {
		variant->raised[result->diagnosis.findings[i].number]++;
		diagnosis_put(&context->latest, &result->diagnosis.findings[i]);
	}
	if (!context->health.mismatches)
		TEXT_SET(context->health.mismatch, "%s", result->health.mismatch);
	context->health.checked += result->health.checked;
	context->health.mismatches += result->health.mismatches;
}

static bool run_workload(struct probe_context *context, struct variant *variant,
			 const struct workload *workload)
{
	struct device_trace *device = context->trace.devices[0];
	const struct segment_range *before = history_current(&device->history);
	struct plan *plan =
		plan_new(context->device_context, workload, SOLO_ESTIMATED, context->error);

	if (!plan ||
	    !launch_loop_run(plan, before ? before->segment.number + 1 : 1,
			     (struct run_limit){.kernels = variant->kernels},
			     (struct loop_control){always}, &context->feed, context->error))
		return false;
	plan_free(plan);
	feed_drain(&context->feed, device);
	device_trace_close(device);

	struct result *result = context->analysis.results[0];

	if (variant->speedup > 0) {
		result->figures.wall_speedup = variant->speedup;
		result_diagnose(result, variant->speedup_without_profiling);
	}
	add_round(context, variant, result);
	analysis_drop_last(&context->analysis);
	return true;
}

static bool run(struct probe_context *context, struct variant *variant)
{
	char text[256];
	struct mix *mix = NULL;
	struct workload workload;

	TEXT_SET(text, "%s", variant->mix ? variant->mix : "[alu]");
	workload.mix = mix = mix_parse(&(struct document){"the probe's mix", text}, context->error);
	if (mix)
		mix->steps[0].reads_table |= variant->shares_buffer;
	settings_defaults(&workload.settings);
	workload.settings.queues = context->streams;
	workload.settings.kernel_time_ns = context->kernel_ns;

	bool done = mix &&
		    settings_parse_words(&workload.settings, variant->settings, context->error) &&
		    run_workload(context, variant, &workload);

	mix_free(mix);
	return done;
}

bool variants_run(struct probe_context *context, struct variant *variants, size_t count,
		  unsigned rounds)
{
	for (unsigned round = 0; round < rounds; round++)
		for (size_t i = 0; i < count; i++)
			if (!run(context, &variants[i]))
				return false;
	return true;
}

enum answer_status variants_decide(const struct variant *alone, const struct variant *together)
{
	/* On a CPU, kernels that overlap for no gain have shared a core, perhaps only for now. */
	bool excused = together->on_cpu && series_at(&together->at_once, 1) >= OVERLAP_LEAST;
	enum answer_status status =
		series_decide(&alone->time_ns, &together->time_ns, &together->at_once);

	return status == ANSWER_NO && excused ? ANSWER_UNKNOWN : status;
}

double variants_best_gain(const struct variant *alone, const struct variant *together)
{
	return series_at(&alone->time_ns, 0) / series_at(&together->time_ns, 0);
}

struct series variants_gains(const struct variant *alone, const struct variant *together)
{
	return series_ratio(&alone->time_ns, &together->time_ns);
}

/*
 * For some tenths of a second, a CPU's threads may share one core, with no other load in sight.
 * Where there is other load, the next round may always be the first to get two cores.
 */
static bool needs_another_round(const struct probe_context *context, const struct variant *alone,
				const struct variant *together, int64_t until_ns)
{
	enum answer_status status = variants_decide(alone, together);
	unsigned rounds = alone->time_ns.count;

	if (status == ANSWER_NO && context->device->facts.cpu && context->units > 1 &&
	    rounds < CPU_NO_ROUNDS_LEAST)
		return true;
	return (status == ANSWER_UNKNOWN || (status == ANSWER_NO && together->crowded)) &&
	       rounds < ROUNDS_MAX && clock_now_ns() < until_ns;
}

bool variants_run_until_decided(struct probe_context *context, struct variant *variants,
				size_t count)
{
	if (!variants_run(context, variants, count, DECISION_ROUNDS_LEAST))
		return false;
	for (int64_t until_ns = clock_now_ns() + DECISION_TIMEOUT_NS;;) {
		bool goes_on = false;

		for (size_t i = 1; i < count; i++)
			goes_on |= needs_another_round(context, variants, &variants[i], until_ns);
		if (!goes_on)
			return true;
		if (!variants_run(context, variants, count, 1))
			return false;
	}
}

bool probe_context_measure_modes(struct probe_context *context)
{
	int64_t kernels = 4 * (int64_t)context->streams;

	context->modes[VARIANT_IN_ORDER] = variant_make(kernels / 2, NULL, "mode=in-order");
	context->modes[VARIANT_MULTI_QUEUE] = variant_make(kernels, NULL, "mode=multi-queue");
	context->modes[VARIANT_OUT_OF_ORDER] = variant_make(kernels, NULL, "mode=out-of-order");
	context->mode_count = MODE_VARIANTS - context->device->facts.refuses_out_of_order;
	return variants_run_until_decided(context, context->modes, context->mode_count);
}

bool probe_context_adopt_finding(struct probe_context *context, const struct variant *variant,
				 const char *id)
{
	bool raised = 2 * variant->raised[finding_number(id)] > variant->time_ns.count;

	if (raised)
		diagnosis_put(&context->diagnosis, diagnosis_find(&context->latest, id));
	return raised;
}
