/* Decides which run comes next, and keeps what each one shows. */
#include "clgantt/try/trial.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/device/cpu_load.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Without --runs, there are as many rounds as fit in this time. */
#define USUAL_NS (20 * SECOND)

enum { ROUNDS_FEWEST = 4, ROUNDS_USUAL_MOST = 20, FIRST_CHECKS = PROGRAM_MODE_COUNT + 1 };
/* A variant that has differed only once gets this many checked runs to do so again. */
enum { CONFIRMING_OTHERS = 4 };
/* A program that does not end is compared for this part of the timeout. */
enum { COMPARED_PARTS = 10 };
/* A variant hangs if it takes this many times as long as the first run, and the timeout too. */
enum { HANG_FACTOR = 20 };

static void keep_last_words(struct trial *trial, const struct run_outcome *outcome)
{
	const struct captured_output *stream = &outcome->streams[STREAM_ERRORS];

	stream = stream->size ? stream : &outcome->streams[STREAM_OUTPUT];

	char tail[sizeof(trial->last_words)];

	TEXT_SET(tail, "%s", stream->text + stream->size - MIN(stream->size, sizeof(tail) - 1));

	char *text = text_trim(tail);
	const char *line = strrchr(text, '\n');

	if (!stream->rest && !*trial->last_words)
		text_clean(trial->last_words, sizeof(trial->last_words), line ? line + 1 : text);
}

static void learn_from_first(struct trial *trial, const struct run_outcome *outcome,
			     const struct trace *trace)
{
	const struct segment_range *range =
		trace->device_count ? history_current(&trace->devices[0]->history) : NULL;

	trial->has_run = true;
	trial->has_waited = outcome->working_ns > 0;
	trial->commands = outcome->commands;
	trial->reads = outcome->reads;
	if (range)
		trial->device = range->segment.device;
	if (trace->note_count && (!outcome->commands || trace->incomplete))
		TEXT_SET(trial->caveat, "%s", trace->notes[0]);
	if (outcome->end != RUN_TIMED_OUT) {
		trial->timeout_ns = MAX(trial->timeout_ns, HANG_FACTOR * outcome->whole_ns);
		return;
	}

	double share = ratio(trial->timeout_ns / COMPARED_PARTS, outcome->working_ns);

	if (trial->has_waited)
		trial->stop_after =
			MAX((uint64_t)((double)outcome->awaited_commands * MIN(share, 1)), 1);
	trial->timeout_ns *= HANG_FACTOR / COMPARED_PARTS;
}

static void keep_outcome(struct trial *trial, const struct run_request *request,
			 const struct run_outcome *outcome)
{
	struct trial_variant *variant = &trial->variants[request->variant];
	bool is_first = !trial->has_run && request->trace;

	if (is_first)
		learn_from_first(trial, outcome, request->trace);
	if (outcome->end == RUN_TIMED_OUT && !(is_first && trial->stop_after)) {
		variant->state = VARIANT_HUNG;
		return;
	}
	results_add(&trial->results, request->variant, &outcome->results);
	variant->checked_runs += request->trace != NULL;
	if (outcome->status && variant->state == VARIANT_RUNS) {
		variant->state = VARIANT_FAILED;
		variant->status = outcome->status;
		variant->signal = outcome->signal;
		keep_last_words(trial, outcome);
	}
	if (request->trace || outcome->status || outcome->was_suspended || !outcome->working_ns)
		return;
	variant->working.each_ns[variant->working.count++] = outcome->working_ns;
	variant->whole.each_ns[variant->whole.count++] = outcome->whole_ns;
}

static bool goes_on(const struct trial *trial, enum program_mode id)
{
	return !trial->launcher.interruption && trial->variants[id].state != VARIANT_HUNG &&
	       (!trial->has_run || trial->has_waited) &&
	       trial->variants[PROGRAM_AS_WRITTEN].state != VARIANT_HUNG;
}

static int64_t usual_run_ns(const struct trial *trial)
{
	return trial->progress.done > 1 ? trial->spent_ns / (trial->progress.done - 1) : NO_TIME;
}

static void show_progress(struct trial *trial, const struct run_request *request)
{
	struct trial_progress *progress = &trial->progress;

	progress->runs = MAX(progress->runs, progress->done + 1);
	progress->variant = request->variant;
	progress->is_timed = !request->trace;
	progress->left_ns = progress->done < FIRST_CHECKS
				    ? NO_TIME
				    : usual_run_ns(trial) * (progress->runs - progress->done);
	trial->options.show(trial->options.context, progress);
}

static bool run_once(struct trial *trial, enum program_mode id, struct trace *trace,
		     struct error *error)
{
	struct run_request request = {id, trace, trial->stop_after, trial->timeout_ns};
	struct run_outcome outcome = {0};
	int64_t began_ns = clock_now_ns();

	show_progress(trial, &request);

	bool done = program_run(&trial->launcher, &request, &outcome, error);

	if (done && outcome.end != RUN_INTERRUPTED)
		keep_outcome(trial, &request, &outcome);
	run_outcome_free(&outcome);
	trial->spent_ns += trial->progress.done++ ? clock_now_ns() - began_ns : 0;
	return done;
}

static bool run_for_plan(struct trial *trial, struct error *error)
{
	queue_plan_start(&trial->plan, &trial->spread_trace);

	bool done = run_once(trial, PROGRAM_MULTI_QUEUE, &trial->spread_trace, error);

	queue_plan_finish(&trial->plan);
	trial->has_plan = trial->variants[PROGRAM_MULTI_QUEUE].checked_runs;
	return done;
}

static bool run_checked(struct trial *trial, enum program_mode id, struct error *error)
{
	if (!goes_on(trial, id))
		return true;
	if (id == PROGRAM_MULTI_QUEUE && !trial->has_plan)
		return run_for_plan(trial, error);

	struct trace *trace = memory_zeroed(1, sizeof(*trace));
	bool done = run_once(trial, id, trace, error);

	trace_free(trace);
	free(trace);
	return done;
}

static bool can_be_timed(const struct trial *trial, enum program_mode id)
{
	return goes_on(trial, id) && trial->variants[id].state == VARIANT_RUNS &&
	       trial->variants[PROGRAM_AS_WRITTEN].state == VARIANT_RUNS;
}

/* The count is fixed beforehand: going on until a gain shows would find gains in noise. */
static unsigned count_rounds(const struct trial *trial)
{
	int64_t run_ns = MAX(usual_run_ns(trial), MS);
	int64_t rounds = (USUAL_NS / run_ns - FIRST_CHECKS) / PROGRAM_MODE_COUNT;

	return trial->options.rounds ? trial->options.rounds
				     : (unsigned)CLAMP(rounds, ROUNDS_FEWEST, ROUNDS_USUAL_MOST);
}

static double measure_load(struct cpu_load *load)
{
	struct rusage used;

	getrusage(RUSAGE_CHILDREN, &used);
	return cpu_load_measure(load, clock_now_ns(),
				(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * SECOND +
					(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * US,
				true);
}

/* Each round begins with another variant, so that none always follows the same one. */
static bool run_rounds(struct trial *trial, struct error *error)
{
	unsigned rounds = count_rounds(trial);
	struct cpu_load load = {0};
	double cores = 0;

	trial->progress.runs = trial->progress.done + rounds * PROGRAM_MODE_COUNT;
	measure_load(&load);
	for (unsigned round = 0; round < rounds && can_be_timed(trial, PROGRAM_AS_WRITTEN);
	     round++) {
		for (unsigned turn = 0; turn < PROGRAM_MODE_COUNT; turn++) {
			enum program_mode id = (round + turn) % PROGRAM_MODE_COUNT;

			if (!can_be_timed(trial, id))
				trial->progress.runs--;
			else if (!run_once(trial, id, NULL, error))
				return false;
		}
		cores += measure_load(&load);
		trial->other_cores = cores / (round + 1);
	}
	return true;
}

/* The variant that is to be checked once more, or PROGRAM_MODE_COUNT. */
static enum program_mode next_to_confirm(const struct trial *trial)
{
	for (enum program_mode id = PROGRAM_IN_ORDER; id < PROGRAM_MODE_COUNT; id++) {
		struct difference difference = results_judge(&trial->results, id);
		/* Timed runs have shown their output and their status too. */
		const unsigned *runs = trial->results.kinds[difference.kind].runs;

		if (difference.agreement < AGREEMENT_DIFFERS_ONCE ||
		    !goes_on(trial, PROGRAM_AS_WRITTEN))
			continue;
		if (runs[PROGRAM_AS_WRITTEN] < CONFIRMING_AS_WRITTEN)
			return PROGRAM_AS_WRITTEN;
		if (difference.agreement == AGREEMENT_DIFFERS_ONCE && goes_on(trial, id) &&
		    trial->variants[id].checked_runs < CONFIRMING_OTHERS)
			return id;
	}
	return PROGRAM_MODE_COUNT;
}

bool trial_run(struct trial *trial, const struct trial_options *options, struct error *error)
{
	bool done = true;

	trial->options = *options;
	trial->timeout_ns = options->timeout_ns;
	trial->progress.runs = FIRST_CHECKS + PROGRAM_MODE_COUNT * MAX(options->rounds, 1);
	launcher_open(&trial->launcher, options->words);
	/* The runs as written come first and last, so that they span any change of the clock. */
	for (unsigned i = 0; done && i < FIRST_CHECKS; i++)
		done = run_checked(trial, i % PROGRAM_MODE_COUNT, error);
	done = done && run_rounds(trial, error);
	for (enum program_mode id = 0; done && (id = next_to_confirm(trial)) != PROGRAM_MODE_COUNT;)
		done = run_checked(trial, id, error);
	return done;
}

void trial_free(struct trial *trial)
{
	launcher_close(&trial->launcher);
	results_free(&trial->results);
	queue_plan_free(&trial->plan);
	trace_free(&trial->spread_trace);
}
