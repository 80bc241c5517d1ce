/* Says in a sentence what a trial has shown, and notes what limits that. */
#include "clgantt/try/trial.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/device/cpu_load.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const trial_verdict_names[] = {"unknown", "faster", "no-gain", "slower",
					   "results-differ"};

/* How a sentence says that something happened in a variant. */
static const char *const manners[PROGRAM_MODE_COUNT] = {"as written", "with one command at a time",
							"on several queues"};

struct phrase {
	char text[TRIAL_TEXT_SIZE / 2];
};

static PRINTF_LIKE(2) void note(struct trial_answer *answer, const char *format, ...)
{
	if (answer->note_count < TRIAL_NOTES_MAX)
		TEXT_VFORMAT(answer->notes[answer->note_count++], TRIAL_TEXT_SIZE, format);
}

/* It returns true, for a rule to say that it has decided. */
static PRINTF_LIKE(3) bool decide(struct trial_answer *answer, enum trial_verdict verdict,
				  const char *format, ...)
{
	answer->verdict = verdict;
	TEXT_VFORMAT(answer->text, sizeof(answer->text), format);
	return true;
}

static struct phrase describe_read(const struct trial *trial, const struct difference *difference)
{
	const struct result_value *read =
		difference->written.place ? &difference->written : &difference->changed;
	const struct call_site *site = call_sites_find(&trial->launcher.sites, read->site);
	struct phrase phrase = {""};

	TEXT_SET(phrase.text, "The first read that %s is number %u, of %s%s%s.",
		 !difference->changed.place   ? "is missing"
		 : !difference->written.place ? "is new"
					      : "differs",
		 read->place, units_bytes((int64_t)read->bytes).text, site ? ": " : "",
		 site ? call_site_describe(site).text : "");
	return phrase;
}

static struct phrase describe_difference(const struct trial *trial,
					 const struct difference *difference)
{
	const struct result_value *written = &difference->written;
	const struct result_value *changed = &difference->changed;
	const char *stream = difference->kind == RESULT_OUTPUT ? "its output" : "standard error";
	struct phrase phrase = {""};

	if (difference->kind == RESULT_READ)
		return describe_read(trial, difference);
	if (difference->kind == RESULT_STATUS)
		TEXT_SET(phrase.text, "It ends with status %d, and as written with %d.",
			 (int)changed->value - 1, (int)written->value - 1);
	else if (written->place && changed->place)
		TEXT_SET(phrase.text, "Line %u of %s is \"%s\", and as written \"%s\".",
			 changed->place, stream, difference->changed_line,
			 difference->written_line);
	else if (written->place)
		TEXT_SET(phrase.text, "Line %u of %s is missing: \"%s\".", written->place, stream,
			 difference->written_line);
	else if (changed->place)
		TEXT_SET(phrase.text, "Line %u of %s is new: \"%s\".", changed->place, stream,
			 difference->changed_line);
	else
		TEXT_SET(phrase.text, "Past its first %s, %s differs.",
			 units_bytes(CAPTURED_BYTES_MAX).text, stream);
	return phrase;
}

static unsigned runs_as_written(const struct trial *trial, const struct difference *difference)
{
	return trial->results.kinds[difference->kind].runs[PROGRAM_AS_WRITTEN];
}

/* In order, only a program's own race can change a result, so that variant is told of first. */
static bool results_differ(const struct trial *trial, struct trial_answer *answer)
{
	static const char *const causes[PROGRAM_MODE_COUNT] = {
		[PROGRAM_IN_ORDER] = "Suspect a race; clgantt watch looks for one.",
		[PROGRAM_MULTI_QUEUE] =
			"Suspect a kernel that writes to memory which it does not declare, a "
			"read of bytes that nothing wrote, or a race; clgantt watch looks for "
			"races."};

	for (enum program_mode id = PROGRAM_IN_ORDER; id < PROGRAM_MODE_COUNT; id++) {
		const struct difference *difference = &answer->differences[id];

		if (difference->agreement != AGREEMENT_DIFFERS)
			continue;
		answer->differing = id;
		return decide(answer, TRIAL_RESULTS_DIFFER,
			      "The program's results depend on the schedule: they change %s, "
			      "though %u runs as written agree. %s %s",
			      manners[id], runs_as_written(trial, difference),
			      describe_difference(trial, difference).text, causes[id]);
	}
	return false;
}

static struct phrase describe_failure(const struct trial *trial, enum program_mode id)
{
	const struct trial_variant *variant = &trial->variants[id];
	struct phrase phrase = {""};

	if (variant->state == VARIANT_HUNG)
		TEXT_SET(phrase.text, "The program was stopped %s, as it ran on for too long.",
			 manners[id]);
	else if (variant->signal)
		TEXT_SET(phrase.text, "The program fails %s: it dies of signal %d (%s).",
			 manners[id], variant->signal, strsignal(variant->signal));
	else
		TEXT_SET(phrase.text, "The program fails %s, with status %d.", manners[id],
			 variant->status);
	if (variant->state == VARIANT_FAILED && *trial->last_words)
		TEXT_APPEND(phrase.text, " It last printed \"%s\".", trial->last_words);
	return phrase;
}

static bool cannot_be_timed(const struct trial *trial, struct trial_answer *answer)
{
	const struct trial_variant *written = &trial->variants[PROGRAM_AS_WRITTEN];

	if (!trial->has_run)
		return decide(answer, TRIAL_UNKNOWN, "Interrupted during the first run.");
	if (written->state == VARIANT_HUNG && !trial->has_waited)
		return decide(answer, TRIAL_UNKNOWN,
			      "The program was stopped, as it had neither ended nor waited for any "
			      "OpenCL work in time. If it is only slow, raise --timeout from %s.",
			      units_time(trial->options.timeout_ns).text);
	if (written->state != VARIANT_RUNS)
		return decide(answer, TRIAL_UNKNOWN, "%s",
			      describe_failure(trial, PROGRAM_AS_WRITTEN).text);
	if (!trial->has_waited)
		return decide(answer, TRIAL_UNKNOWN, "There is nothing to time: %s.",
			      trial->commands  ? "the program never waits for its commands"
			      : *trial->caveat ? trial->caveat
					       : "the program enqueued nothing");
	if (trial->variants[PROGRAM_MULTI_QUEUE].state != VARIANT_RUNS)
		return decide(answer, TRIAL_UNKNOWN, "%s",
			      describe_failure(trial, PROGRAM_MULTI_QUEUE).text);
	return false;
}

/* A gain must not be advised while a wrong result is in doubt. */
static bool results_are_in_doubt(const struct trial *trial, struct trial_answer *answer)
{
	const struct difference *difference = &answer->differences[PROGRAM_MULTI_QUEUE];

	return difference->agreement == AGREEMENT_DIFFERS_ONCE &&
	       decide(answer, TRIAL_UNKNOWN,
		      "A result changed on several queues, but too rarely to rule out chance. %s",
		      describe_difference(trial, difference).text);
}

/* Then the spread runs had the program's own schedule, and any difference in time is noise. */
static bool nothing_was_spread(const struct trial *trial, struct trial_answer *answer)
{
	if (!trial->has_plan || trial->plan.uses_several || trial->spread_trace.incomplete)
		return false;
	if (*trial->plan.obstacle)
		return decide(answer, TRIAL_NO_GAIN, "More queues have nothing to overlap. %s",
			      trial->plan.obstacle);
	return decide(
		answer, TRIAL_NO_GAIN, "%s",
		trial->plan.spread
			? "On each of the program's queues, every command needs the one before "
			  "it or follows a wait, so more queues have nothing to overlap."
			: "No command could be moved to another queue.");
}

static bool is_loaded(const struct trial *trial)
{
	return trial->other_cores >= OTHER_CORES_LEAST;
}

static struct phrase describe_speedup(struct speedup speedup)
{
	struct phrase phrase = {""};

	TEXT_SET(phrase.text, "%s as fast as written (99%% interval: %s)",
		 units_factor(speedup.value).text, speedup_interval(speedup).text);
	return phrase;
}

static bool judge_times(const struct trial *trial, struct trial_answer *answer)
{
	struct speedup speedup = answer->speedups[PROGRAM_MULTI_QUEUE];
	enum trial_verdict verdict = speedup_judge(speedup);
	struct phrase figure = describe_speedup(speedup);

	if (isnan(speedup.low))
		return decide(
			answer, TRIAL_UNKNOWN,
			"Too few runs were timed to tell a gain from noise; that takes two of "
			"each mode.");
	if (verdict != TRIAL_FASTER && is_loaded(trial) && trial->device.cpu)
		return decide(answer, TRIAL_UNKNOWN,
			      "Other load decides: on several queues the program is %s, but other "
			      "programs took the cores that it could gain from.",
			      figure.text);
	if (verdict == TRIAL_UNKNOWN)
		return decide(
			answer, TRIAL_UNKNOWN,
			"Noise decides: on several queues the program is %s. Give more --runs, "
			"or a longer task.",
			figure.text);
	if (verdict != TRIAL_FASTER && *trial->plan.obstacle)
		note(answer, "%s", trial->plan.obstacle);
	return decide(answer, verdict, "On several queues the program is %s.", figure.text);
}

static void note_in_order(const struct trial *trial, struct trial_answer *answer)
{
	struct speedup speedup = answer->speedups[PROGRAM_IN_ORDER];

	if (trial->variants[PROGRAM_IN_ORDER].state != VARIANT_RUNS)
		note(answer, "%s", describe_failure(trial, PROGRAM_IN_ORDER).text);
	else if (speedup_judge(speedup) == TRIAL_FASTER)
		note(answer, "With one command at a time the program is %s.",
		     describe_speedup(speedup).text);
}

static void note_results(const struct trial *trial, struct trial_answer *answer)
{
	size_t reads = trial->results.kinds[RESULT_READ].count;
	size_t compared = results_compared(&trial->results, RESULT_READ);

	for (enum program_mode id = PROGRAM_IN_ORDER; id < PROGRAM_MODE_COUNT; id++) {
		const struct difference *difference = &answer->differences[id];

		if (difference->agreement == AGREEMENT_LIKE_A_TIME)
			note(answer,
			     "A number in the output changes %s. Every read is the same, so it may "
			     "be a time. %s",
			     manners[id], describe_difference(trial, difference).text);
		if (difference->agreement == AGREEMENT_DIFFERS_ONCE && id == PROGRAM_IN_ORDER)
			note(answer, "A result changed %s, but too rarely to rule out chance. %s",
			     manners[id], describe_difference(trial, difference).text);
	}
	if (trial->results.kinds[RESULT_READ].runs[PROGRAM_AS_WRITTEN] < 2)
		return;
	if (!reads)
		note(answer,
		     "The program reads nothing back, so only its output and its exit status "
		     "were compared.");
	else if (compared < trial->reads && !trial->stop_after)
		note(answer,
		     "Only %zu of %" PRIu64 " reads were compared. The others differ between runs "
		     "as written, or their bytes were overwritten before the program waited.",
		     compared, trial->reads);
}

static void note_conditions(const struct trial *trial, struct trial_answer *answer)
{
	if (trial->launcher.interruption && trial->has_run)
		note(answer, "Interrupted after %u of %u runs.", trial->progress.done - 1,
		     trial->progress.runs);
	if (trial->stop_after)
		note(answer,
		     "The program had not ended after %s, so each run was stopped at its first "
		     "wait after %" PRIu64 " commands, and only that part was compared. If it "
		     "does end, raise --timeout.",
		     units_time(trial->options.timeout_ns).text, trial->stop_after);
	if (is_loaded(trial))
		note(answer, "Other programs took %.1f cores meanwhile.", trial->other_cores);
	if (trial->commands && *trial->caveat)
		note(answer, "Not all was seen: %s.", trial->caveat);
}

void trial_judge(const struct trial *trial, struct trial_answer *answer)
{
	const struct trial_variant *written = &trial->variants[PROGRAM_AS_WRITTEN];

	memset(answer, 0, sizeof(*answer));
	for (enum program_mode id = 0; id < PROGRAM_MODE_COUNT; id++) {
		struct difference *difference = &answer->differences[id];

		answer->speedups[id] =
			speedup_measure(&written->working, &trial->variants[id].working);
		*difference = results_judge(&trial->results, id);
		/* An interruption can cut the confirming runs short. */
		if (difference->agreement == AGREEMENT_DIFFERS &&
		    runs_as_written(trial, difference) < CONFIRMING_AS_WRITTEN)
			difference->agreement = AGREEMENT_DIFFERS_ONCE;
	}
	if (written->working.count)
		answer->speedups[PROGRAM_AS_WRITTEN] = (struct speedup){1, 1, 1};
	(void)(results_differ(trial, answer) || cannot_be_timed(trial, answer) ||
	       results_are_in_doubt(trial, answer) || nothing_was_spread(trial, answer) ||
	       judge_times(trial, answer));
	if (written->state == VARIANT_RUNS)
		note_in_order(trial, answer);
	else if (answer->verdict == TRIAL_RESULTS_DIFFER)
		note(answer, "%s", describe_failure(trial, PROGRAM_AS_WRITTEN).text);
	note_results(trial, answer);
	note_conditions(trial, answer);
}
