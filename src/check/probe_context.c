/* Runs the probes' variants through the launch loop, and collects their figures and findings. */
#include "clgantt/check/probe_context.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/device/launch_loop.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define DECISION_TIMEOUT_NS (700 * MS)

enum { DECISION_ROUNDS_LEAST = 5, STREAMS_MOST = 8, HISTORY_KEPT = 4096 };

void probe_context_open(struct probe_context *context, struct device_context *device_context)
{
	const struct device_facts *facts = &device_context->device.facts;

	*context = (struct probe_context){
		.device_context = device_context,
		.device = &device_context->device,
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
		wall.start_ns = MIN(wall.start_ns, history_at(history, index)->queued_ns);
		wall.end_ns = MAX(wall.end_ns, history_at(history, index)->seen_ns);
	}
	return span_length(wall);
}

static void add_round(struct probe_context *context, struct variant *variant,
		      const struct result *result)
{
	const struct figures *figures = &result->figures;

	series_add(&variant->time_ns, ratio(wall_ns(&result->device->history), variant->kernels));
	if (figures->evidence == EVIDENCE_DEVICE) {
		series_add(&variant->at_once, figures->concurrency.mean);
		series_add(&variant->plateau, figures->plateau);
		series_add(&variant->transfer_overlap, 1 + figures->transfers.overlapped);
	}
	if (figures->to_start.count && figures->to_submit.count)
		series_add(&variant->latency_ns,
			   (double)(figures->to_submit.p50_ns + figures->to_start.p50_ns));
	if (figures->batch.size > 0)
		series_add(&variant->batch, figures->batch.size);
	for (unsigned id = 0; finding_kind_at(id); id++)
		series_add(&variant->raised[id],
			   (diagnosis_set(&result->diagnosis) & FINDING_BIT(id)) != 0);
	for (unsigned i = 0; i < result->diagnosis.count; i++)
		diagnosis_put(&context->latest, &result->diagnosis.findings[i]);
	if (!context->health.mismatches)
		TEXT_SET(context->health.mismatch, "%s", result->health.mismatch);
	context->health.checked += result->health.checked;
	context->health.mismatches += result->health.mismatches;
}

static bool run_workload(struct probe_context *context, struct variant *variant,
			 const struct workload *workload, struct error *error)
{
	struct device_trace *device = context->trace.devices[0];
	const struct segment_range *before = history_current(&device->history);
	struct plan *plan = plan_new(context->device_context, workload, SOLO_ESTIMATED, error);

	if (!plan || !launch_loop_run(plan, before ? before->segment.number + 1 : 1,
				      (struct run_limit){.kernels = variant->kernels},
				      (struct loop_control){always}, &context->feed, error))
		return false;
	plan_free(plan);
	feed_drain(&context->feed, device);
	device_trace_close(device);
	add_round(context, variant, context->analysis.results[0]);
	analysis_drop_last(&context->analysis);
	return true;
}

static bool run(struct probe_context *context, struct variant *variant, struct error *error)
{
	char text[256];
	struct mix *mix = NULL;
	struct workload workload;

	TEXT_SET(text, "%s", variant->mix ? variant->mix : "[alu]");
	workload.mix = mix = mix_parse(&(struct document){"the probe's mix", text}, error);
	if (mix)
		mix->steps[0].reads_table |= variant->shares_buffer;
	settings_defaults(&workload.settings);
	workload.settings.queues = context->streams;
	workload.settings.kernel_time_ns = context->kernel_ns;

	bool done = mix && settings_parse_words(&workload.settings, variant->settings, error) &&
		    run_workload(context, variant, &workload, error);

	mix_free(mix);
	return done;
}

bool variants_run(struct probe_context *context, struct variant *variants, size_t count,
		  unsigned rounds, struct error *error)
{
	for (unsigned round = 0; round < rounds; round++)
		for (size_t i = 0; i < count; i++)
			if (!run(context, &variants[i], error))
				return false;
	return true;
}

struct comparison variants_compare(const struct variant *alone, const struct variant *together)
{
	return (struct comparison){&alone->time_ns, &together->time_ns, &together->at_once};
}

struct series variants_gains(const struct variant *alone, const struct variant *together)
{
	return series_ratio(&alone->time_ns, &together->time_ns);
}

static bool is_decided(const struct variant *variants, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (series_decide(variants_compare(variants, &variants[i])) == DECISION_UNKNOWN)
			return false;
	return true;
}

bool variants_run_until_decided(struct probe_context *context, struct variant *variants,
				size_t count, struct error *error)
{
	if (!variants_run(context, variants, count, DECISION_ROUNDS_LEAST, error))
		return false;
	for (int64_t until_ns = clock_now_ns() + DECISION_TIMEOUT_NS;
	     !is_decided(variants, count) && variants->time_ns.count < ROUNDS_MAX &&
	     clock_now_ns() < until_ns;)
		if (!variants_run(context, variants, count, 1, error))
			return false;
	return true;
}

const struct variant *probe_context_modes(struct probe_context *context, struct error *error)
{
	if (context->modes)
		return context->modes;
	context->modes = memory_zeroed(MODE_VARIANTS, sizeof(*context->modes));

	struct variant *variants = context->modes;
	int64_t kernels = 4 * (int64_t)context->streams;

	variants[VARIANT_IN_ORDER] = variant_make(kernels / 2, NULL, "mode=in-order");
	variants[VARIANT_MULTI_QUEUE] = variant_make(kernels, NULL, "mode=multi-queue");
	variants[VARIANT_OUT_OF_ORDER] = variant_make(kernels, NULL, "mode=out-of-order");
	return variants_run_until_decided(
		       context, variants,
		       MODE_VARIANTS - context->device->facts.refuses_out_of_order, error)
		       ? variants
		       : NULL;
}

void probe_context_forget_modes(struct probe_context *context)
{
	free(context->modes);
	context->modes = NULL;
}

bool probe_context_adopt_finding(struct probe_context *context, const struct variant *variant,
				 const char *id)
{
	bool raised = series_median(&variant->raised[finding_number(id)]) > 0.5;

	if (raised)
		diagnosis_put(&context->diagnosis, diagnosis_find(&context->latest, id));
	return raised;
}

void probe_context_raise_finding(struct probe_context *context, const char *id, const char *format,
				 ...)
{
	const struct finding_kind *kind = finding_kind_at(finding_number(id));
	struct finding finding = {kind, finding_number(id), .advice = kind->advice};

	TEXT_VFORMAT(finding.text, sizeof(finding.text), format);
	diagnosis_put(&context->diagnosis, &finding);
}

void probe_context_drop_finding(struct probe_context *context, const char *id)
{
	struct diagnosis all = context->diagnosis;

	context->diagnosis = (struct diagnosis){0};
	for (unsigned i = 0; i < all.count; i++)
		if (all.findings[i].number != finding_number(id))
			diagnosis_put(&context->diagnosis, &all.findings[i]);
	diagnosis_free(&all);
}
