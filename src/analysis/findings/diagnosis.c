/* Asks each finding whether it holds, and ranks those that do. */
#include "clgantt/analysis/findings/diagnosis.h"

#include "clgantt/analysis/findings/overhead.h"
#include "clgantt/analysis/findings/rules.h"
#include "clgantt/analysis/findings/verdict.h"
#include "clgantt/analysis/findings/warm_up.h"

#include <stdlib.h>

static bool may_try(const struct observation *seen, const struct finding_kind *kind)
{
	if ((kind->flags & NEEDS_TIMES && !is_timed(seen)) ||
	    (kind->flags & NEEDS_ALL_COMMANDS && is_incomplete(seen)))
		return false;
	/* Spreading has cured some causes, and may have brought about others. */
	if (kind->weight == WEIGHT_CAUSE && seen->figures->added.moved)
		return false;
	/* A hang takes most of the time, and what is left says little about a run that ends. */
	if (kind->weight == WEIGHT_CAUSE && longest_flight(seen, true))
		return false;
	return kind->weight != WEIGHT_CAUSE || kind->flags & RESTS_ON_CALLS ||
	       !added_order_dominates(seen->figures);
}

static void try_finding(const struct observation *seen, unsigned number,
			struct diagnosis *diagnosis)
{
	const struct finding_kind *kind = finding_kind_at(number);
	struct finding finding;

	if (!may_try(seen, kind) || !finding_try(seen, kind, number, &finding))
		return;
	if (!seen->run->suppressions || finding_survives(seen, &finding))
		diagnosis_put(diagnosis, &finding);
	else
		diagnosis->suppressed |= FINDING_BIT(number);
}

/* Compiling is no warm-up if the loop goes on compiling, or if a finding blames it. */
static bool is_compiling_warm_up(const struct observation *seen)
{
	const struct run_time *loop = &seen->run->iterations.time;
	struct finding finding;

	if (!records(seen, RECORDS_SETUP) || seen->run->time.total_ns <= 0 ||
	    ratio(warm_up_compiling_ns(loop), loop->total_ns) >= COST_LEAST)
		return false;
	for (unsigned number = 0; finding_kind_at(number); number++)
		if (finding_kind_at(number)->flags & BLAMES_COMPILING &&
		    finding_try(seen, finding_kind_at(number), number, &finding))
			return false;
	return true;
}

static void diagnose_span(const struct observation *given, bool without_compiling,
			  struct diagnosis *diagnosis)
{
	struct observation seen = *given;
	struct adjusted warm;
	struct adjusted unwatched;

	seen.verdict = verdict_of(&seen);
	seen.loses = verdict_is_loss(&seen);
	diagnosis_free(diagnosis);
	*diagnosis = (struct diagnosis){seen.verdict, seen.loses, .sites = seen.run->sites};
	if (seen.segment->has_settings)
		diagnosis->prediction.status = PREDICTION_OWN_WORKLOAD;
	if (without_compiling) {
		warm_up_remove(given, &warm);
		seen.figures = &warm.figures;
		seen.run = &warm.run;
	}
	diagnosis->whole_working_ns = seen.run->whole_time.working_ns;
	diagnosis->overhead = overhead_remove(&seen, &unwatched);
	if (diagnosis_is_slowed(diagnosis)) {
		seen.figures = &unwatched.figures;
		seen.run = &unwatched.run;
	}
	diagnosis->working_ns = seen.run->time.working_ns;
	verdict_describe(given, diagnosis);
	for (unsigned number = 0; finding_kind_at(number); number++)
		if (!without_compiling || !(finding_kind_at(number)->flags & BLAMES_COMPILING))
			try_finding(&seen, number, diagnosis);
}

void diagnose(const struct observation *given, struct diagnosis *diagnosis)
{
	diagnose_span(given, is_compiling_warm_up(given), diagnosis);
}

void diagnose_steady(const struct observation *given, struct diagnosis *diagnosis)
{
	diagnose_span(given, false, diagnosis);
}

/* What is known of memory is gathered over the whole run, and cannot be placed within it. */
static bool can_be_placed(const struct finding *finding)
{
	return finding->kind->weight == WEIGHT_CAUSE && !(finding->kind->flags & NEEDS_ACCESSES);
}

void diagnosis_add_loop(struct diagnosis *diagnosis, const struct diagnosis *of_loop,
			int64_t loop_ns)
{
	double loop_share = fmin(ratio(loop_ns, diagnosis->working_ns), 1);

	for (struct finding *own = diagnosis->findings;
	     diagnosis->count && own < diagnosis->findings + diagnosis->count; own++) {
		const struct finding *in_loop = diagnosis_find(of_loop, own->kind->id);
		/* A finding that the loop does not raise may still cost it up to COST_LEAST. */
		double loop_cost = loop_share * (in_loop ? in_loop->cost : COST_LEAST);

		if (can_be_placed(own) && own->cost >= COST_LEAST && own->cost > 2 * loop_cost &&
		    own->cost - loop_cost <= 1 - loop_share)
			own->scope =
				own->cost > loop_share ? SCOPE_OUTWEIGHS_LOOP : SCOPE_OUTSIDE_LOOP;
	}
	for (unsigned i = 0; i < of_loop->count; i++) {
		struct finding finding = of_loop->findings[i];

		if (!can_be_placed(&finding) || diagnosis_find(diagnosis, finding.kind->id))
			continue;
		finding.scope = SCOPE_LOOP;
		finding.cost *= loop_share;
		/* A replay would credit it with the waits of the small calls outside the loop. */
		if (finding.cure & CHANGE_WAITS && diagnosis_find(diagnosis, "small-calls"))
			finding.cure = 0;
		diagnosis_put(diagnosis, &finding);
	}
	diagnosis_rank(diagnosis);
}

void diagnosis_copy(struct diagnosis *to, const struct diagnosis *from)
{
	free(to->findings);
	*to = *from;
	to->findings = memory_copy(from->findings, from->count, sizeof(*to->findings));
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	free(diagnosis->findings);
	*diagnosis = (struct diagnosis){0};
}

void diagnosis_put(struct diagnosis *diagnosis, const struct finding *finding)
{
	unsigned at = 0;

	while (at < diagnosis->count && diagnosis->findings[at].kind != finding->kind)
		at++;
	if (at == diagnosis->count)
		diagnosis->findings =
			memory_resize(diagnosis->findings, ++diagnosis->count, sizeof(*finding));
	diagnosis->findings[at] = *finding;
	diagnosis_rank(diagnosis);
}

double finding_worth(const struct finding *finding, const struct prediction *prediction)
{
	int64_t working_ns = MAX(prediction->working_ns, 1);

	if (finding->saving.basis)
		return ratio(finding->saving.ns, working_ns);
	return finding->cost - (finding->kind->flags & OUTLASTS_CURES
					? ratio(prediction->together.ns, working_ns)
					: 0);
}

static int weightiest_first(const void *first, const void *second, void *prediction)
{
	const struct finding *a = first;
	const struct finding *b = second;

	if (a->kind->weight != b->kind->weight)
		return a->kind->weight > b->kind->weight ? -1 : 1;
	if ((a->scope == SCOPE_OUTSIDE_LOOP) != (b->scope == SCOPE_OUTSIDE_LOOP))
		return a->scope == SCOPE_OUTSIDE_LOOP ? 1 : -1;
	if (finding_worth(a, prediction) != finding_worth(b, prediction))
		return finding_worth(a, prediction) > finding_worth(b, prediction) ? -1 : 1;
	/* Where two would save the same, the one about all the devices says more. */
	if ((a->kind->flags ^ b->kind->flags) & SPANS_DEVICES)
		return a->kind->flags & SPANS_DEVICES ? -1 : 1;
	if (a->cost != b->cost)
		return a->cost > b->cost ? -1 : 1;
	return (int)a->number - (int)b->number;
}

void diagnosis_rank(struct diagnosis *diagnosis)
{
	if (diagnosis->count)
		qsort_r(diagnosis->findings, diagnosis->count, sizeof(struct finding),
			weightiest_first, &diagnosis->prediction);
}

const struct finding *diagnosis_lead(const struct diagnosis *diagnosis)
{
	return diagnosis->count && diagnosis->findings->kind->weight != WEIGHT_NOTE
		       ? diagnosis->findings
		       : NULL;
}

const struct finding *diagnosis_find(const struct diagnosis *diagnosis, const char *id)
{
	for (unsigned i = 0; i < diagnosis->count; i++)
		if (strcmp(diagnosis->findings[i].kind->id, id) == 0)
			return &diagnosis->findings[i];
	return NULL;
}

const struct finding *diagnosis_with_flag(const struct diagnosis *diagnosis, enum finding_flag flag)
{
	for (unsigned i = 0; i < diagnosis->count; i++)
		if (diagnosis->findings[i].kind->flags & flag)
			return &diagnosis->findings[i];
	return NULL;
}

uint64_t diagnosis_set(const struct diagnosis *diagnosis)
{
	uint64_t set = 0;

	for (unsigned i = 0; i < diagnosis->count; i++)
		set |= FINDING_BIT(diagnosis->findings[i].number);
	return set;
}

const char *finding_advice(const struct finding *finding)
{
	return finding->cure && saving_is_futile(&finding->saving) ? saving_advice(&finding->saving)
								   : finding->advice;
}

bool finding_is_fault(const struct finding *finding)
{
	return finding->kind->weight != WEIGHT_NOTE && !(finding->kind->flags & NEEDS_NO_CURE);
}

const struct finding *diagnosis_first_fault(const struct diagnosis *diagnosis)
{
	for (unsigned i = 0; i < diagnosis->count; i++)
		if (finding_is_fault(&diagnosis->findings[i]))
			return &diagnosis->findings[i];
	return NULL;
}
