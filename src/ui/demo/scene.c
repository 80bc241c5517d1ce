/* Keeps the measurement of each run of a scene, and compares the runs. */
#include "clgantt/ui/demo/scene.h"

#include "clgantt/report/readouts.h"
#include "clgantt/ui/demo/burst.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Two measurements closer than this are called the same. Rates of empty kernels vary more. */
#define NOISE 0.08
#define RATE_NOISE 0.16

const struct code_line *scene_listing(const struct scene_result *measured)
{
	return scene_runs_in_sight(measured) == RUNS_MAX ? measured->scene->listing_of_three
							 : measured->scene->listing;
}

struct label scene_run_label(const struct scene_result *measured, unsigned run)
{
	const struct snapshot *snapshot = &measured->runs[run].snapshot;

	if (run && measured->scene->groups == GROUPS_RISING && snapshot->taken)
		return units_label("%" PRId64 " work-groups",
				   snapshot->result.segment.settings.groups);
	return units_label("%s", measured->scene->runs[run].label);
}

static bool take_burst(struct run_result *run, const struct view_context *context)
{
	struct snapshot *snapshot = &run->snapshot;
	struct index_range quickest;

	run->bursts = burst_find_quickest(&context->device->history, BURST_KERNELS, &quickest);
	if (!run->bursts)
		return false;
	snapshot_clear(snapshot);
	excerpt_make(&snapshot->history, &context->device->history, quickest, EXCERPT_EXACT);
	result_copy(&snapshot->result, &context->measured.result);
	snapshot->taken = true;
	analysis_window(&snapshot->history, history_current(&snapshot->history), ALL_TIME,
			&snapshot->result.figures);
	return true;
}

bool scene_take(struct scene_result *measured, unsigned run, const struct view_context *context)
{
	struct run_result *own = &measured->runs[run];
	struct result *result = &own->snapshot.result;

	if (!scene_has_bursts(measured->scene))
		snapshot_take(&own->snapshot, context);
	else if (!take_burst(own, context))
		return false;
	own->mix = context->source->request.workload.mix;
	own->other_load = result->health.other_load =
		fmax(own->other_load, result->health.other_load);
	result_diagnose(result, NAN);
	return true;
}

void scene_clear(struct scene_result *measured)
{
	for (int i = 0; i < RUNS_MAX; i++)
		snapshot_clear(&measured->runs[i].snapshot);
	memset(measured, 0, sizeof(*measured));
}

double scene_other_load(const struct scene_result *measured)
{
	double most = 0;

	for (unsigned run = 0; run < measured->shown; run++)
		most = fmax(most, measured->runs[run].other_load);
	return most;
}

/* More is better. */
static double score(const struct scene_result *measured, unsigned run)
{
	const struct snapshot *snapshot = &measured->runs[run].snapshot;
	const struct result *result = &snapshot->result;

	switch (measured->scene->metric) {
	case BY_OVERTAKING:
		return burst_place(&snapshot->history, 1);
	case BY_TIME:
		return ratio(SECOND, span_length(burst_span(&snapshot->history)));
	case BY_SPEEDUP:
		return result->diagnosis.verdict >= VERDICT_UNVERIFIED || result->diagnosis.loses
			       ? readout_speedup(&result->figures)
			       : 1;
	default:
		return result->figures.launches_per_second;
	}
}

enum effect scene_effect(const struct scene_result *measured, unsigned run)
{
	if (*measured->runs[0].refusal || *measured->runs[run].refusal)
		return EFFECT_REFUSED;

	enum metric metric = measured->scene->metric;
	double noise = metric == BY_RATE ? RATE_NOISE : NOISE;
	double gain = score(measured, run) / score(measured, 0);

	/* Other load cannot make a kernel overtake, so that counts as a gain even then. */
	if (metric == BY_OVERTAKING && gain > 1)
		return EFFECT_GAIN;
	if (measured->runs[0].other_load > 0 || measured->runs[run].other_load > 0)
		return EFFECT_SPOILT;
	if (gain > 1 + noise)
		return EFFECT_GAIN;
	return gain < 1 - noise ? EFFECT_LOSS : EFFECT_NONE;
}

struct label scene_figure(const struct scene_result *measured, unsigned run)
{
	const struct snapshot *snapshot = &measured->runs[run].snapshot;
	struct label order = {0};

	switch (measured->scene->metric) {
	case BY_OVERTAKING:
		for (unsigned place = 1; place <= BURST_KERNELS; place++)
			TEXT_APPEND(order.text, place > 1 ? " %u" : "%u",
				    burst_finisher(&snapshot->history, place));
		return order;
	case BY_TIME:
		return units_time(span_length(burst_span(&snapshot->history)));
	case BY_SPEEDUP:
		return readout_read(READOUT_SPEEDUP, &snapshot->result.figures).value;
	default:
		return readout_read(READOUT_RATE, &snapshot->result.figures).value;
	}
}
