/* Writes each scene's caption from its measurements. */
#include "clgantt/ui/demo/scenes.h"

#include "clgantt/report/readouts.h"
#include "clgantt/ui/demo/burst.h"

#include <math.h>

enum { RUN_A, RUN_B };

static const struct result *result_of(const struct scene_result *measured, unsigned run)
{
	return &measured->runs[run].snapshot.result;
}

static const struct history *burst_of(const struct scene_result *measured, unsigned run)
{
	return &measured->runs[run].snapshot.history;
}

/* Ends a sentence, with the reason if kernels that were free to overlap did not. */
static void end_with_reason(const struct result *result, char *text, size_t size)
{
	/* Other load can keep kernels apart just as the driver can. */
	bool undisturbed = result->health.other_load <= 0;

	if (result->segment.device.compute_units == 1)
		text_append(text, size, ": the device has one compute unit");
	else if (undisturbed && diagnosis_find(&result->diagnosis, "out-of-order-ignored"))
		text_append(text, size, ": the driver accepted the flag and ignored it");
	else if (undisturbed && diagnosis_find(&result->diagnosis, "driver-serialises"))
		text_append(text, size, ": the driver runs one queue at a time");
	text_append(text, size, ".");
}

/* Other load decides whether there is a gain, and misleads the findings, so then omit them. */
static void tell_diagnosis(const struct scene_result *measured, char *text, size_t size)
{
	const struct result *result = result_of(measured, RUN_B);
	char sentence[SENTENCE_SIZE];

	if (scene_other_load(measured) > 0) {
		text_append(text, size, " In B, %s kernels run at once.",
			    readout_read(READOUT_AT_ONCE, &result->figures).value.text);
		return;
	}
	if (result->segment.device.compute_units == 1) {
		TEXT_SET(sentence, "%s", result->diagnosis.outcome);
		end_with_reason(result, sentence, sizeof(sentence));
	} else {
		diagnosis_sentence(&result->diagnosis, sentence, sizeof(sentence));
	}
	text_append(text, size, " B: %s", sentence);
}

static void tell_overtaking(const struct scene_result *measured, unsigned run, char *text,
			    size_t size)
{
	const struct history *burst = burst_of(measured, run);
	unsigned winner = burst_finisher(burst, 1);
	unsigned ahead = 0;
	char list[32];

	for (unsigned place = 1; place < burst_place(burst, 1); place++)
		ahead |= 1U << burst_finisher(burst, place);
	burst_list(ahead, list, sizeof(list));
	text_append(text, size, " In %c", run_letter(run));
	if (ahead) {
		text_append(text, size, " it is overtaken by %s: %u is done after %s.", list,
			    winner, units_time(burst_finish_ns(burst, winner)).text);
	} else if (run == RUN_A) {
		text_append(text, size, " the short ones wait: 2 is done after %s.",
			    units_time(burst_finish_ns(burst, 2)).text);
	} else {
		text_append(text, size, " none overtakes it");
		end_with_reason(result_of(measured, run), text, size);
	}
}

void caption_race(const struct scene_result *measured, char *text, size_t size)
{
	for (unsigned run = 0; run < measured->shown; run++)
		if (!*measured->runs[run].refusal)
			tell_overtaking(measured, run, text, size);
		else
			text_append(text, size, " %c cannot run: %s.", run_letter(run),
				    measured->runs[run].refusal);
}

void caption_rates(const struct scene_result *measured, char *text, size_t size)
{
	tell_diagnosis(measured, text, size);
	if (scene_other_load(measured) > 0)
		return;
	text_append(text, size, " They finish at %s, and in A at %s.",
		    units_rate(result_of(measured, RUN_B)->figures.launches_per_second).text,
		    units_rate(result_of(measured, RUN_A)->figures.launches_per_second).text);
}

void caption_queues(const struct scene_result *measured, char *text, size_t size)
{
	const struct result *result = result_of(measured, RUN_B);
	unsigned units = result->segment.device.compute_units;

	caption_rates(measured, text, size);
	if (scene_effect(measured, RUN_B) == EFFECT_GAIN && units < result->figures.queues)
		text_append(text, size, " With %u compute units, there is no room for all %u.",
			    units, result->figures.queues);
}

static void tell_times(const struct scene_result *measured, char *text, size_t size)
{
	text_append(text, size, " A takes %s, and B %s.", scene_figure(measured, RUN_A).text,
		    scene_figure(measured, RUN_B).text);
}

void caption_events(const struct scene_result *measured, char *text, size_t size)
{
	const struct command *left = burst_kernel(burst_of(measured, RUN_B), 2);
	const struct command *right = burst_kernel(burst_of(measured, RUN_B), 3);

	tell_times(measured, text, size);
	if (!command_timed(left) || !command_timed(right))
		return;
	if (span_overlaps(command_span(left), command_span(right))) {
		text_append(text, size,
			    " In B, 2 and 3 wait only for 1, and overlap; 4 waits for both.");
	} else {
		text_append(text, size, " In B, 2 and 3 are free to overlap, and do not");
		end_with_reason(result_of(measured, RUN_B), text, size);
	}
}

/* For a scene whose changed line can only take overlap away. */
static void tell_cost(const struct scene_result *measured, const char *why, char *text, size_t size)
{
	const struct result *free_run = result_of(measured, RUN_A);
	enum effect effect = scene_effect(measured, RUN_B);

	tell_times(measured, text, size);
	if (effect == EFFECT_SPOILT)
		return;
	if (free_run->diagnosis.verdict == VERDICT_SERIAL) {
		text_append(text, size, " Even in A there is no overlap to lose");
		end_with_reason(free_run, text, size);
	} else if (effect == EFFECT_LOSS) {
		text_append(text, size, " %s", why);
	}
}

void caption_barrier(const struct scene_result *measured, char *text, size_t size)
{
	tell_cost(
		measured,
		"The second round waits for the slowest kernel of the first, while the other queue "
		"stands idle.",
		text, size);
}

void caption_host_wait(const struct scene_result *measured, char *text, size_t size)
{
	tell_cost(
		measured,
		"A kernel is not even enqueued until the one before is done, so the queues are of "
		"no use.",
		text, size);
}

void caption_groups(const struct scene_result *measured, char *text, size_t size)
{
	text_append(text, size, " Speed-up by work-groups: %s.", measured->speedups);
	tell_diagnosis(measured, text, size);
}

void caption_loss(const struct scene_result *measured, char *text, size_t size)
{
	const struct result *together = result_of(measured, RUN_B);
	enum effect effect = scene_effect(measured, RUN_B);

	if (effect == EFFECT_SPOILT) {
		tell_diagnosis(measured, text, size);
		return;
	}
	text_append(text, size, " B: %s.", together->diagnosis.outcome);
	if (effect == EFFECT_LOSS && together->diagnosis.loses)
		text_append(text, size,
			    " Alone, a kernel has the cache to itself; together, they push each "
			    "other's data out.");
	else if (!together->diagnosis.loses)
		text_append(text, size,
			    " No loss shows here; elsewhere they can push each other's data out of "
			    "the cache.");
}

void caption_unlike(const struct scene_result *measured, char *text, size_t size)
{
	enum effect effect = scene_effect(measured, RUN_B);

	text_append(text, size, " The speed-up is %s in A and %s in B.",
		    scene_figure(measured, RUN_A).text, scene_figure(measured, RUN_B).text);
	if (effect == EFFECT_GAIN)
		text_append(text, size,
			    " Kernels that are bound by different resources can share a unit.");
	else if (effect != EFFECT_SPOILT)
		text_append(text, size, " On this device, mixing them brings no more.");
}

void caption_flush(const struct scene_result *measured, char *text, size_t size)
{
	const struct result *batched = result_of(measured, RUN_B);
	enum effect effect = scene_effect(measured, RUN_B);

	text_append(text, size, " They finish at %s in A and at %s in B.",
		    scene_figure(measured, RUN_A).text, scene_figure(measured, RUN_B).text);
	if (effect == EFFECT_GAIN)
		text_append(text, size, " Fewer flushes save time on each launch.");
	else if (effect == EFFECT_NONE)
		text_append(text, size, " Here the flush interval makes little difference.");
	else if (effect == EFFECT_LOSS)
		text_append(text, size,
			    diagnosis_find(&batched->diagnosis, "late-flush")
				    ? " The device idles while a batch fills."
				    : " Batches are slower here.");
	if (batched->figures.batch.size > 1)
		text_append(text, size, " In B the driver handles them %d at a time.",
			    batched->figures.batch.size);
}

/* The first scene describes each run as it is shown. The others compare two, so need both. */
static void tell_outcome(const struct scene_result *measured, char *text, size_t size)
{
	bool refused = scene_is_over(measured) && scene_effect(measured, RUN_B) == EFFECT_REFUSED;
	unsigned run = *measured->runs[RUN_A].refusal ? RUN_A : RUN_B;

	if (measured->scene->metric == BY_OVERTAKING || (scene_is_over(measured) && !refused))
		measured->scene->caption(measured, text, size);
	else if (refused)
		text_append(text, size, " %c cannot run: %s.", run_letter(run),
			    measured->runs[run].refusal);
	else if (*measured->speedups)
		text_append(text, size, " Speed-up so far: %s.", measured->speedups);
}

void caption_write(const struct scene_result *measured, char *text, size_t size)
{
	double other_load = scene_other_load(measured);

	text_format(text, size, "%s", measured->scene->setup);
	tell_outcome(measured, text, size);
	if (other_load > 0)
		text_append(text, size, " Other programs took %.1f cores, which spoils the times.",
			    other_load);
}
