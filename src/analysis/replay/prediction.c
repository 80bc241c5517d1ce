/* Chooses which changes to replay, and turns the times that come out into savings. */
#include "clgantt/analysis/replay/prediction.h"

#include "clgantt/analysis/findings/rules.h"
#include "clgantt/analysis/replay/replay.h"

#include <math.h>

/* payoff_of tries a cure with and without five sets of other changes. */
enum { SCENARIOS_PER_FINDING = 10 };

/* A replay of the whole run with one set of changes. */
struct scenario {
	unsigned changes, assumptions;
	double length_ns; /* of the whole run; NAN if it cannot be replayed */
	struct replay_overlap overlap;
};

struct scenarios {
	const struct prediction_request *request;
	struct prediction *prediction;
	size_t count, done;
	struct scenario each[SCENARIOS_PER_FINDING * FINDINGS_MAX];
};

static enum prediction_status status_of(const struct observation *seen,
					const struct diagnosis *diagnosis)
{
	const struct figures *figures = seen->figures;

	if (seen->segment->has_settings)
		return PREDICTION_OWN_WORKLOAD;
	if (figures->added.moved)
		return PREDICTION_SPREAD;
	if (seen->run->time.total_ns <= 0 || (figures->kernels && !is_timed(seen)))
		return PREDICTION_NO_TIMES;
	for (unsigned i = 0; i < diagnosis->count; i++)
		if (diagnosis->findings[i].kind->prediction)
			return diagnosis->findings[i].kind->prediction;
	if (is_incomplete(seen))
		return PREDICTION_INCOMPLETE;
	if (diagnosis_is_slowed(diagnosis))
		return PREDICTION_SLOWED;
	return figures->commands && !figures->stamps.with_queued ? PREDICTION_NO_ENQUEUES
								 : PREDICTION_MADE;
}

/* The overlap that the run had is possible, whatever else is known of the device. */
static void learn_overlap(struct device_model *model, const struct figures *figures)
{
	if (!model->cpu && model_knows(model, FACT_AT_ONCE) &&
	    figures->plateau > model->facts[FACT_AT_ONCE].value)
		model->facts[FACT_AT_ONCE] = (struct fact){figures->concurrency.peak, FROM_TRACE};
	if (figures->queues == 1 && figures->counts.on_out_of_order &&
	    figures->concurrency.mean >= OVERLAP_LEAST)
		model->facts[FACT_OUT_OF_ORDER] = (struct fact){1, FROM_TRACE};
}

/* Large transfers that the run made from pinned memory show what the others would take. */
static void learn_rate(struct prediction_request *request, enum direction direction,
		       enum fact_id id)
{
	const struct replay_log *log = request->log;
	double bytes = 0;
	double time_ns = 0;

	for (unsigned i = 0; i < log->page_count; i++)
		for (size_t at = 0; at < log->entries[i].page->count; at++) {
			const struct logged *record = &log->entries[i].page->records[at];
			const struct command *command = &record->command;

			if (record->device != request->device ||
			    command->kind != COMMAND_TRANSFER || command->direction != direction ||
			    command->flags & COMMAND_PAGEABLE ||
			    command->bytes < PAGEABLE_BYTES_LEAST)
				continue;
			bytes += (double)command->bytes;
			time_ns += (double)span_length(command_span(command));
		}
	if (time_ns > 0)
		request->models[request->device].facts[id] =
			(struct fact){bytes / time_ns, FROM_TRACE};
}

/* That overlap brings nothing is known only where it was tried. A launch's shape is no proof. */
static bool is_proven_futile(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return finding->kind->flags & NEEDS_NO_CURE && diagnosis->verdict == VERDICT_NO_GAIN;
}

void prediction_ask(struct prediction_request *request, const struct observation *seen,
		    const struct diagnosis *diagnosis)
{
	struct device_model *model = &request->models[request->device];

	request->status = status_of(seen, diagnosis);
	request->watching_ns = seen->health->watching_host_ns;
	if (request->status == PREDICTION_MADE && !request->log->records)
		request->status = PREDICTION_NO_TIMES;
	learn_overlap(model, seen->figures);
	for (unsigned i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->findings[i];

		request->cures[finding->number] = finding->cure;
		request->has_other_causes |= !finding->cure &&
					     finding->kind->weight == WEIGHT_CAUSE &&
					     !is_proven_futile(diagnosis, finding);
		if (finding->kind->teach)
			finding->kind->teach(seen->figures, model);
		if (finding->cure & CHANGE_PINNED) {
			learn_rate(request, DIRECTION_TO_DEVICE, FACT_UPLOAD_RATE);
			learn_rate(request, DIRECTION_TO_HOST, FACT_DOWNLOAD_RATE);
		}
	}
}

/* Its outcome is there after the next run_scenarios. */
static const struct scenario *scenario_of(struct scenarios *scenarios, unsigned changes)
{
	for (size_t i = 0; i < scenarios->count; i++)
		if (scenarios->each[i].changes == changes)
			return &scenarios->each[i];
	scenarios->each[scenarios->count] = (struct scenario){changes};
	return &scenarios->each[scenarios->count++];
}

/* Pages that were dropped are taken to change in the same proportion as the one that was kept. */
static void try_section(struct scenarios *scenarios, unsigned first, unsigned end)
{
	const struct prediction_request *request = scenarios->request;
	struct replay replay = {{request->models, request->device_count}};
	int64_t dropped_ns = request->log->entries[first].dropped_ns;

	replay_open(&replay, request->log, first, end, request->device);

	int64_t own_ns = span_length(replay.section.span);
	double scale = own_ns ? ratio(own_ns + dropped_ns, own_ns) : 1;

	if (replay.launch_ns != NO_TIME)
		scenarios->prediction->model.facts[FACT_LAUNCH_NS] =
			(struct fact){(double)replay.launch_ns, FROM_TRACE};
	for (struct scenario *scenario = scenarios->each + scenarios->done;
	     scenario < scenarios->each + scenarios->count; scenario++) {
		struct replay_outcome outcome = replay_run(&replay, scenario->changes);

		scenario->length_ns += outcome.length_ns == NO_TIME
					       ? (double)NAN
					       : scale * (double)outcome.length_ns;
		scenario->overlap.commands_ns += scale * outcome.overlap.commands_ns;
		scenario->overlap.with_host_ns += scale * outcome.overlap.with_host_ns;
		scenario->assumptions |= outcome.assumptions;
	}
	replay_close(&replay);
}

static void run_scenarios(struct scenarios *scenarios)
{
	const struct replay_log *log = scenarios->request->log;

	for (unsigned first = 0; scenarios->done < scenarios->count && first < log->page_count;
	     first = replay_log_unbroken(log, first))
		try_section(scenarios, first, replay_log_unbroken(log, first));
	scenarios->done = scenarios->count;
}

static struct saving saving_of(struct scenarios *scenarios, unsigned changes)
{
	const struct scenario *before = scenarios->each;
	const struct scenario *after = scenario_of(scenarios, changes);

	run_scenarios(scenarios);
	if (isnan(after->length_ns))
		return (struct saving){0};

	double saved_ns = fmax(before->length_ns - after->length_ns, 0);
	double left_ns = fmax((double)scenarios->request->working_ns - saved_ns, 0);
	bool may_be_loss = fmax(after->overlap.commands_ns - before->overlap.commands_ns,
				after->overlap.with_host_ns - before->overlap.with_host_ns) >
			   ESTIMATE_OVERLAP_MOST * left_ns;
	bool is_bound = may_be_loss || after->assumptions & ASSUMPTIONS_OF_A_BOUND;

	/* With more overlap the host may set the pace, and unwatched it is quicker. */
	if (may_be_loss)
		saved_ns += fmin(BOUND_MARGIN * left_ns, saved_ns) +
			    fmin((double)scenarios->request->watching_ns, left_ns / 2);
	return (struct saving){is_bound ? SAVING_UPPER_BOUND : SAVING_ESTIMATE,
			       llround(fmin(saved_ns, (double)scenarios->prediction->total_ns)),
			       .may_be_loss = may_be_loss};
}

/* Whether a cure gains anything, once these other changes have been made. */
static bool gains_after(struct scenarios *scenarios, unsigned cure, unsigned others)
{
	const struct scenario *without = scenario_of(scenarios, others & ~cure);
	const struct scenario *with = scenario_of(scenarios, others | cure);

	run_scenarios(scenarios);
	return !(without->length_ns - with->length_ns <
		 SAVING_LEAST * (double)scenarios->request->working_ns);
}

static enum payoff payoff_of(struct scenarios *scenarios, unsigned cure)
{
	unsigned all = scenarios->prediction->changes;
	unsigned unwaited = all | CHANGE_WAITS | CHANGE_LISTS;
	unsigned endless = unwaited | CHANGE_ENDLESS_DEVICE;

	if (gains_after(scenarios, cure, 0))
		return PAYOFF_ALONE;
	if (gains_after(scenarios, cure, all))
		return PAYOFF_WITH_OTHER_CURES;
	if (gains_after(scenarios, cure, unwaited))
		return PAYOFF_WITHOUT_WAITS;
	if (gains_after(scenarios, cure, endless))
		return NO_PAYOFF_FULL_DEVICE;
	return gains_after(scenarios, cure, endless | CHANGE_NO_SHARED_DATA) ? NO_PAYOFF_CHAIN
									     : NO_PAYOFF_OTHER_PACE;
}

static void describe_log(const struct replay_log *log, struct prediction *prediction)
{
	prediction->records = log->records;
	for (const struct log_entry *entry = log->entries; entry < log->entries + log->page_count;
	     entry++) {
		prediction->total_ns += span_length(entry->page->span) + entry->dropped_ns;
		prediction->replayed_records += entry->page->count;
	}
}

static struct saving judge_cure(struct scenarios *scenarios, unsigned cure)
{
	const struct prediction_request *request = scenarios->request;
	struct saving saving = saving_of(scenarios, cure);

	if (saving.basis)
		saving.payoff = payoff_of(scenarios, cure);
	if (saving_is_futile(&saving))
		saving = (struct saving){SAVING_ESTIMATE, 0, saving.payoff};
	/* Without wait lists, an order that is not known may be what hides the gain. */
	if (saving.payoff == NO_PAYOFF_OTHER_PACE &&
	    !(request->models[request->device].records & RECORDS_WAIT_LISTS))
		return (struct saving){0};
	return saving;
}

/* The cures that gain nothing are not advised, so they are no part of the whole. */
static void find_savings(struct scenarios *scenarios, struct prediction_answer *answer)
{
	const struct prediction_request *request = scenarios->request;
	struct prediction *prediction = &answer->prediction;
	bool has_other_causes = request->has_other_causes;
	unsigned advised = 0;
	int64_t best_ns = 0;

	for (unsigned id = 0; id < FINDINGS_MAX; id++) {
		if (!request->cures[id])
			continue;

		struct saving saving = answer->savings[id] =
			judge_cure(scenarios, request->cures[id]);

		has_other_causes |= !saving.basis;
		advised |= saving.basis && !saving_is_futile(&saving) ? request->cures[id] : 0;
		best_ns = MAX(best_ns, saving.ns);
	}
	prediction->changes = advised;
	if (!advised && has_other_causes)
		return;
	prediction->together = saving_of(scenarios, advised);
	prediction->assumptions = scenario_of(scenarios, advised)->assumptions |
				  (prediction->together.may_be_loss ? ASSUME_NO_COMPETITION : 0);
	/* One cure's bound may have the wider margin. */
	prediction->together.ns = MAX(prediction->together.ns, best_ns);
}

void prediction_answer(const struct prediction_request *request, struct prediction_answer *answer)
{
	struct prediction *prediction = &answer->prediction;

	*answer = (struct prediction_answer){{request->status, .working_ns = request->working_ns,
					      .model = request->models[request->device]}};
	if (request->status != PREDICTION_MADE)
		return;

	struct scenarios scenarios = {request, prediction};

	describe_log(request->log, prediction);
	scenario_of(&scenarios, 0);
	for (unsigned id = 0; id < FINDINGS_MAX; id++) {
		prediction->changes |= answer->cures[id] = request->cures[id];
		scenario_of(&scenarios, request->cures[id]);
	}
	/* Time is lost, and no replay could say what curing that would save. */
	if (!prediction->changes && request->has_other_causes)
		return;
	scenario_of(&scenarios, prediction->changes);
	run_scenarios(&scenarios);

	double replay_ns = scenarios.each[0].length_ns;

	prediction->replay_ns = replay_ns < (double)INT64_MAX / 2 ? llround(replay_ns) : 0;
	if (fabs(replay_ns - (double)prediction->total_ns) <=
	    REPLAY_ERROR_MOST * (double)request->working_ns)
		find_savings(&scenarios, answer);
	else
		prediction->status = PREDICTION_POOR_REPLAY;
}

void prediction_apply(const struct prediction_answer *answer, struct diagnosis *diagnosis)
{
	diagnosis->prediction = answer->prediction;
	for (unsigned i = 0; i < diagnosis->count; i++) {
		struct finding *finding = &diagnosis->findings[i];

		finding->saving = finding->cure == answer->cures[finding->number]
					  ? answer->savings[finding->number]
					  : (struct saving){0};
		if (is_proven_futile(diagnosis, finding) &&
		    answer->prediction.status == PREDICTION_MADE)
			finding->saving =
				(struct saving){SAVING_ESTIMATE, 0, NO_PAYOFF_FULL_DEVICE};
	}
	diagnosis_rank(diagnosis);
}
