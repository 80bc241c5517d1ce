/* The probes that measure how fast the device works, and what a launch costs. */
#include "clgantt/base/clock.h"
#include "clgantt/check/experiment.h"
#include "clgantt/device/calibration.h"

#include <inttypes.h>
#include <math.h>

enum { ROUNDS = 3, SAMPLES = 5, FLUSH_STEPS = 4, FUSED = 8 };
enum { FLOPS_PER_ITERATION = 128, DEPTH_TRIED = 4096 };

#define SHORT_KERNEL_NS (20 * US)
#define FLOPS_SAMPLE_NS (4 * MS)
#define DEPTH_DELAY_NS (60 * MS)
#define BLOCKED_NS (5 * MS)

/* `amount` divided by the time of each round: a series of rates. */
static struct series inverse(const struct series *times, double amount)
{
	struct series rates = {0};

	for (unsigned i = 0; i < times->count; i++)
		series_add(&rates, amount / times->values[i]);
	return rates;
}

static struct label figure(const struct series *series)
{
	double value = series_median(series);

	return units_label(value < 9.95 ? "%.1f" : "%.0f", value);
}

static bool sample_bandwidth(struct calibration *calibration, struct prepared_step *prepared,
			     struct series *rates, struct error *error)
{
	int64_t items = (int64_t)prepared->groups * prepared->local_size;
	unsigned burst = 1;

	if (prepared->kernel)
		prepared->iterations =
			(uint32_t)MAX((calibration->context->table_mask + 1) / items, 1);

	int64_t bytes = prepared->kernel ? 16 * items * prepared->iterations : prepared->bytes;

	/* Two extra passes warm up, and choose a burst long enough to hide the final wait. */
	for (int i = -2; i < SAMPLES; i++) {
		struct raw_times times;

		if (!calibration_launch(calibration, prepared, burst, &times, error))
			return false;
		if (i == -1)
			burst = (unsigned)CLAMP(2 * MS / MAX(span_length(times.host), 1), 1, 32);
		if (i >= 0)
			series_add(rates, ratio(bytes * burst, span_length(times.host)));
	}
	return true;
}

/* In GB/s: one pass of the memory kernel over its table, or a transfer with pinned memory. */
static bool measure_bandwidth(struct probe_context *context, enum step_type type,
			      struct series *rates)
{
	static const struct mix no_mix;
	const struct step step = {.name = "throughput",
				  .type = type,
				  .reads_table = type == STEP_MEMORY,
				  .groups = 8 * (int64_t)context->units,
				  .bytes = MIN(16 * MIB, context->device->memory_bytes / 16)};
	struct calibration calibration = {.context = context->device_context,
					  .queue = device_context_new_queue(context->device_context,
									    false, false,
									    context->error)};
	struct plan_memory memory = {.context = context->device_context};
	struct prepared_step prepared = {0};
	bool done =
		calibration.queue &&
		prepared_step_open(&prepared, context->device_context,
				   &(struct workload){.mix = &no_mix}, &step, false,
				   context->error) &&
		prepared_step_allocate(&prepared, &memory, calibration.queue, 1, context->error) &&
		sample_bandwidth(&calibration, &prepared, rates, context->error);

	if (done) {
		plan_memory_free(&memory, calibration.queue);
		prepared_step_free(&prepared);
		clReleaseCommandQueue(calibration.queue);
	}
	return done;
}

static bool measure_gflops(struct probe_context *context, struct series *gflops)
{
	const struct device_info *device = context->device;
	struct experiment experiment = experiment_open(context, "flops", false);

	experiment.local_size =
		(size_t)CLAMP(MIN(device->largest_local_size, device->longest_local_sides[0]), 1,
			      device->facts.cpu ? 16 : 128);
	experiment.global_size = experiment.local_size * context->units * 32;

	cl_uint iterations = experiment_iterations_for(&experiment, FLOPS_SAMPLE_NS);

	for (int i = 0; experiment.ok && i < SAMPLES; i++)
		series_add(gflops, (double)experiment.global_size * iterations *
					   FLOPS_PER_ITERATION /
					   (double)experiment_time_launch(&experiment, iterations));
	return experiment_close(&experiment);
}

bool probe_throughput(struct probe_context *context, struct answer *answer)
{
	struct series gflops = {0};
	struct series memory = {0};
	struct series upload = {0};
	struct series download = {0};

	if (!measure_gflops(context, &gflops) ||
	    !measure_bandwidth(context, STEP_MEMORY, &memory) ||
	    !measure_bandwidth(context, STEP_UPLOAD, &upload) ||
	    !measure_bandwidth(context, STEP_DOWNLOAD, &download))
		return false;
	answer_add_rounds(answer, "gflops", gflops);
	answer_add_rounds(answer, "memory_gb_per_second", memory);
	answer_add_rounds(answer, "upload_gb_per_second", upload);
	answer_add_rounds(answer, "download_gb_per_second", download);
	answer_say(answer, ANSWER_MEASURED, "%s GFLOP/s; GB/s: memory %s, up %s, down %s",
		   figure(&gflops).text, figure(&memory).text, figure(&upload).text,
		   figure(&download).text);
	return true;
}

bool probe_batching(struct probe_context *context, struct answer *answer)
{
	struct variant variants[FLUSH_STEPS + 1];
	struct variant *lone = &variants[FLUSH_STEPS];
	struct series rates[FLUSH_STEPS];
	struct series best = {0};
	int levels_off = 0;

	for (int i = 0; i < FLUSH_STEPS; i++)
		variants[i] = variant_make(512, "[empty]",
					   "queues=1 depth=128 witness=off flush=%d", 1 << 2 * i);
	*lone = variant_make(16, "[empty]", "queues=1 depth=1 witness=off");
	if (!variants_run(context, variants, COUNT_OF(variants), ROUNDS))
		return false;
	for (int i = 0; i < FLUSH_STEPS; i++) {
		rates[i] = inverse(&variants[i].time_ns, SECOND);
		/* The rate has levelled off once no longer flush interval is clearly quicker. */
		if (!i || series_median(&rates[i]) > 1.15 * series_at(&best, 1)) {
			best = rates[i];
			levels_off = 1 << 2 * i;
		}
	}

	const struct series *batch = &variants[FLUSH_STEPS - 1].batch;
	const struct series *latency_ns =
		lone->latency_ns.count ? &lone->latency_ns : &lone->time_ns;

	answer_add_rounds(answer, "launches_per_second", best);
	answer_add_rounds(answer, "latency_ns", *latency_ns);
	for (int i = 0; i < FLUSH_STEPS; i++)
		answer_add_point(answer, "flush", 1U << 2 * i, "launches_per_second", rates[i]);
	answer_add(answer, "size", FIGURE_INTEGER, series_at(batch, 0));
	answer_add(answer, "levels_off_at_flush", FIGURE_INTEGER, levels_off);
	answer_say(answer, ANSWER_MEASURED, "batch %s; latency %s; %s from flush %d",
		   batch->count ? units_label("%.0f", series_at(batch, 0)).text : "-",
		   units_time((int64_t)series_median(latency_ns)).text,
		   units_rate(series_median(&best)).text, levels_off);
	return true;
}

bool probe_fusion(struct probe_context *context, struct answer *answer)
{
	struct variant pair[] = {
		variant_make(16 * (int64_t)FUSED, NULL,
			     "queues=1 depth=64 profiling=off kernel-time=%" PRId64 "ns",
			     SHORT_KERNEL_NS),
		variant_make(16, NULL, "queues=1 depth=8 profiling=off kernel-time=%" PRId64 "ns",
			     FUSED * SHORT_KERNEL_NS),
	};
	struct series gains = {0};
	struct series saved_ns = {0};

	if (!variants_run(context, pair, COUNT_OF(pair), 5))
		return false;
	for (unsigned i = 0; i < pair[0].time_ns.count; i++) {
		double apart_ns = FUSED * pair[0].time_ns.values[i];

		series_add(&gains, apart_ns / pair[1].time_ns.values[i]);
		series_add(&saved_ns, (apart_ns - pair[1].time_ns.values[i]) / (FUSED - 1));
	}
	answer_add_rounds(answer, "gain", gains);
	answer_add_rounds(answer, "saved_ns", saved_ns);
	answer_say(answer, ANSWER_MEASURED, "%d of %s as one: %s, %s each", FUSED,
		   units_time(SHORT_KERNEL_NS).text, units_factor(series_median(&gains)).text,
		   units_time((int64_t)fmax(series_median(&saved_ns), 0)).text);
	return true;
}

/* How many commands can wait behind a slow kernel, and whether the next enqueue then blocks. */
bool probe_queue_depth(struct probe_context *context, struct answer *answer)
{
	struct experiment experiment = experiment_open_relay(context, false);
	cl_event slow = NULL;
	unsigned waiting = 0;
	int64_t start_ns = clock_now_ns();

	experiment_enqueue(&experiment, 0, experiment_relay_iterations(context, DEPTH_DELAY_NS),
			   NULL, &slow);
	for (; experiment_is_running(&experiment, slow) && waiting < DEPTH_TRIED; waiting++) {
		start_ns = clock_now_ns();
		experiment_enqueue(&experiment, 0, 0, NULL, NULL);
	}

	/* An enqueue that blocks returns only once the slow kernel has made room. */
	bool blocks = waiting < DEPTH_TRIED && clock_now_ns() - start_ns >= BLOCKED_NS;

	answer_add(answer, "commands", FIGURE_INTEGER, waiting);
	answer_add(answer, "blocks", FIGURE_BOOLEAN, blocks);
	if (blocks && !waiting)
		answer_say(answer, ANSWER_MEASURED, "none: each runs inside its enqueue");
	else
		answer_say(answer, ANSWER_MEASURED,
			   blocks ? "an enqueue blocks with %u waiting" : "more than %u", waiting);
	experiment_finish(&experiment);
	opencl_drop_event(&slow);
	return experiment_close(&experiment);
}
