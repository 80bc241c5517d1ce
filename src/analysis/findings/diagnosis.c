/* Decides the verdict, asks each finding whether it holds, and writes the sentence. */
#include "clgantt/analysis/findings/diagnosis.h"

#include "clgantt/analysis/findings/overhead.h"
#include "clgantt/analysis/findings/rules.h"
#include "clgantt/analysis/findings/warm_up.h"
#include "clgantt/analysis/replay/saving.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>

/* A live screen shows a change once it has been seen so many times in a row. */
enum { DISAGREEMENTS_NEEDED = 3 };

const char *const verdict_names[] = {"unknown", "serial", "no-gain", "unverified", "concurrent"};

static const struct finding_kind *const subjects[] = {
	ownership_findings, outcome_findings, bug_findings,    size_findings,
	site_findings,      repeat_findings,  host_findings,   transfer_findings,
	ordering_findings,  device_findings,  driver_findings, timestamp_findings};

const struct finding_kind *finding_kind_at(unsigned number)
{
	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		for (const struct finding_kind *kind = subjects[i]; kind->id; kind++)
			if (!number--)
				return kind;
	return NULL;
}

unsigned finding_number(const char *id)
{
	for (unsigned number = 0; finding_kind_at(number); number++)
		if (text_same_name(id, finding_kind_at(number)->id))
			return number;
	return FINDINGS_MAX;
}

void findings_list_ids(uint64_t set, char *text, size_t size)
{
	for (unsigned number = 0; finding_kind_at(number); number++)
		if (set & FINDING_BIT(number))
			text_list(text, size, finding_kind_at(number)->id);
}

enum verdict verdict_of_overlap(double at_once, double speedup)
{
	if (at_once < OVERLAP_LEAST)
		return VERDICT_SERIAL;
	if (speedup < GAIN_LEAST)
		return isnan(at_once) ? VERDICT_SERIAL : VERDICT_NO_GAIN;
	return VERDICT_CONCURRENT;
}

static enum verdict verdict_by_wall(const struct figures *figures)
{
	if (isnan(figures->wall_speedup))
		return VERDICT_UNKNOWN;
	/* One in-order queue has nothing to gain from, so a higher figure is noise. */
	if (verdict_of_overlap(NAN, figures->wall_speedup) == VERDICT_SERIAL ||
	    (figures->queues == 1 && figures->counts.on_in_order == figures->kernels))
		return VERDICT_SERIAL;
	/* Tiny kernels can gain from shorter gaps alone. */
	return figures->counts.mean_ns < TINY_KERNEL_NS ? VERDICT_UNVERIFIED : VERDICT_CONCURRENT;
}

static enum verdict verdict_of(const struct figures *figures)
{
	if (figures->evidence == EVIDENCE_WALL)
		return verdict_by_wall(figures);
	if (isnan(figures->concurrency.mean))
		return VERDICT_UNKNOWN;

	enum verdict verdict =
		verdict_of_overlap(figures->concurrency.mean, figures->speedup.value);

	return verdict == VERDICT_CONCURRENT && figures->speedup.basis != BASIS_SOLO
		       ? VERDICT_UNVERIFIED
		       : verdict;
}

/*
 * A program's launch that happened to run alone may have done less work than its like, so a loss
 * needs times alone that were measured for the purpose.
 */
static bool overlap_loses(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return seen->verdict == VERDICT_NO_GAIN && figures->speedup.basis == BASIS_SOLO &&
	       (seen->segment->has_settings || figures->added.samples) &&
	       seen->health->other_load <= 0 &&
	       figures->speedup.value < loss_below(seen->segment->device.cpu);
}

/* Whether a kernel that the figures leave out may have run. One that was stopped is among them. */
static bool has_kernel_in_flight(const struct outcome *outcome)
{
	for (const struct flight *flight = outcome->flights;
	     flight < outcome->flights + outcome->flight_count; flight++)
		if (flight->kind == COMMAND_KERNEL && flight->state != FLIGHT_BEHIND &&
		    !(flight->stopped && flight->state == FLIGHT_RUNNING))
			return true;
	return false;
}

static void describe(const struct figures *figures, const struct outcome *outcome,
		     struct diagnosis *diagnosis)
{
	enum verdict verdict = diagnosis->verdict;
	char *text = diagnosis->outcome;
	size_t size = sizeof(diagnosis->outcome);
	double mean = figures->concurrency.mean;

	if (figures->kernels < 2 && has_kernel_in_flight(outcome))
		text_format(text, size, "%s kernel %s seen to end",
			    figures->kernels ? "Only one" : "No",
			    outcome->has_ended ? "was" : "has been");
	else if (!figures->kernels && figures->commands)
		text_format(text, size, "No kernel has run, only other commands");
	else if (!figures->kernels)
		text_format(text, size, "No kernel has run");
	else if (verdict == VERDICT_UNKNOWN)
		text_format(text, size, "Whether kernels overlap cannot be told");
	else if (figures->evidence == EVIDENCE_WALL && verdict == VERDICT_SERIAL)
		text_format(text, size, "No gain by the wall clock");
	else if (figures->evidence == EVIDENCE_WALL)
		text_format(text, size,
			    "By the wall clock, kernels finish %.1f× as fast as one by one",
			    figures->wall_speedup);
	else if (figures->kernels == 1)
		text_format(text, size, "Only one kernel ran");
	else if (verdict == VERDICT_SERIAL)
		text_format(text, size, "Kernels run one at a time");
	else if (diagnosis->loses)
		text_format(text, size,
			    "Kernels overlap, %.1f at once, at a loss, and take %.0f%% longer than "
			    "one by one",
			    mean, 100 / figures->speedup.value - 100);
	else if (verdict == VERDICT_NO_GAIN)
		text_format(text, size, "Kernels overlap, %.1f at once, for no gain", mean);
	else if (verdict == VERDICT_UNVERIFIED)
		text_format(text, size,
			    "Kernels seem to overlap, %.1f at once, for a gain of at most %.1f×",
			    mean, figures->speedup.value);
	else
		text_format(text, size,
			    "Kernels overlap, %.1f at once, and finish %.1f× as fast as one by one",
			    mean, figures->speedup.value);
}

/* "Kernels run one at a time" must not be taken to mean that the devices take turns. */
static void describe_devices(const struct observation *seen, struct diagnosis *diagnosis)
{
	char outcome[sizeof(diagnosis->outcome)];

	if (seen->run->whole_devices.working < 2)
		return;
	TEXT_SET(outcome, "On this device, %c%s", tolower((unsigned char)*diagnosis->outcome),
		 diagnosis->outcome + 1);
	TEXT_SET(diagnosis->outcome, "%s", outcome);
}

static void describe_transfers(const struct figures *figures, struct diagnosis *diagnosis)
{
	const struct transfer_figures *transfers = &figures->transfers;

	if (isnan(transfers->overlapped) || figures->kernels < 2 ||
	    transfers->busy < TRANSFERS_NOTABLE)
		return;
	TEXT_SET(diagnosis->aside,
		 transfers->overlapped >= HIDDEN_SHARE
			 ? " The copies are hidden: they run beside a kernel for %s of their time."
			 : " Transfers run beside a kernel for %s of their time.",
		 units_percent(transfers->overlapped).text);
}

/* A command that has run for long may yet end, so that is said without an alarm. */
static bool describe_running(const struct observation *seen, struct diagnosis *diagnosis)
{
	const struct flight *flight = longest_flight(seen, false);

	if (!flight || flight->running_ns < STOPPED_RUNNING_NS)
		return false;
	if (!longest_flight(seen, true))
		TEXT_SET(diagnosis->aside, " %.40s %s been running for %s.",
			 flight->state == FLIGHT_RUNNING ? flight->name : "An untimed command",
			 flight->stopped ? "had" : "has", units_time(flight->running_ns).text);
	return true;
}

/* A user stops a healthy program with SIGINT, SIGTERM or SIGHUP. */
static bool has_ended_in_error(const struct outcome *outcome)
{
	int signal = outcome->signal;

	return outcome_ended_badly(outcome) && signal != SIGINT && signal != SIGTERM &&
	       signal != SIGHUP;
}

/* Only a whole program, seen in full, can be called free of faults. */
static void describe_all_clear(const struct observation *seen, struct diagnosis *diagnosis)
{
	const struct run_time *time = &seen->run->whole_time;
	const struct race_figures *races = &seen->run->hazards.races;
	int64_t build_ns = warm_up_compiling_ns(time);

	if (describe_running(seen, diagnosis) || has_ended_in_error(outcome_of(seen)) ||
	    !records(seen, RECORDS_SETUP) || !is_timed(seen) || is_incomplete(seen) ||
	    seen->run->incomplete || diagnosis_is_slowed(diagnosis))
		return;
	if (outcome_hides_an_ending(outcome_of(seen)))
		TEXT_SET(diagnosis->all_clear,
			 " No time is lost in its queues or waits, but one of "
			 "its processes died, or left by _exit or exec.");
	else if (!seen->run->hazards.known || races->unchecked || races->forgotten)
		TEXT_SET(diagnosis->all_clear,
			 " No time is lost in its queues or waits, but %s "
			 "memory was not checked for races.",
			 races->checked ? "some of its" : "its");
	else if (ownership_of(seen)->misuses.uploads[UPLOAD_UNCHECKED])
		TEXT_SET(diagnosis->all_clear, " No time is lost in its queues or waits, but the "
					       "sources of some uploads were not checked.");
	else
		TEXT_SET(diagnosis->all_clear,
			 " Nothing in its queues or waits is worth changing.");
	if (ratio(build_ns, time->total_ns) >= COMPILING_NOTABLE)
		TEXT_APPEND(diagnosis->all_clear,
			    " Builds and first launches, when drivers compile, took %s of the run.",
			    units_percent(ratio(build_ns, time->total_ns)).text);
	else if (2 * time->working_ns < time->total_ns)
		TEXT_APPEND(diagnosis->all_clear,
			    " Most of the run lies before the first kernel or after the last.");
}

static bool is_one_at_a_time(const struct added_figures *added)
{
	return added->one_at_a_time &&
	       added->one_at_a_time_ns >= ONE_AT_A_TIME_MOST * added->work_ns;
}

/*
 * Whether the added order changed so much that the overlap says nothing about the program. Where
 * nothing had to wait, the program ran just as it would have.
 */
static bool added_order_dominates(const struct figures *figures)
{
	const struct added_figures *added = &figures->added;

	return added->moved ||
	       (added->waits &&
		(is_one_at_a_time(added) ||
		 (added->samples && added->sample_ns >= SAMPLED_MOST * added->kernel_ns)));
}

/* Where the added order decided how commands overlapped, corrects the verdict and its words. */
static void describe_added_schedule(const struct figures *figures, struct diagnosis *diagnosis)
{
	const struct added_figures *added = &figures->added;

	if (!added_order_dominates(figures))
		return;
	*diagnosis->all_clear = '\0';
	if (added->moved) {
		TEXT_SET(diagnosis->aside,
			 " They were spread over %u %s, as asked; clgantt try measures the gain.",
			 added->streams, added->streams > 1 ? "queues" : "queue");
	} else if (is_one_at_a_time(added)) {
		if (diagnosis->verdict == VERDICT_SERIAL)
			TEXT_SET(diagnosis->outcome, "Commands run one at a time, as asked");
		if (added->one_at_a_time_ns < added->work_ns)
			TEXT_SET(diagnosis->aside, " In-order mode held for %s of the work.",
				 units_percent(added->one_at_a_time_ns / added->work_ns).text);
	} else if (diagnosis->verdict == VERDICT_SERIAL) {
		diagnosis->verdict = VERDICT_UNKNOWN;
		TEXT_SET(diagnosis->outcome, "Whether kernels overlap cannot be told");
		TEXT_SET(diagnosis->aside,
			 " Most of them ran alone, for --verify; let the program run for longer.");
	}
}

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

/* It is not if the program compiles as it goes, by the evidence of its loop or of a finding. */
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
	const struct figures *figures = seen.figures;
	struct adjusted warm;
	struct adjusted unwatched;

	seen.verdict = verdict_of(figures);
	/* Kernels that each fill a CPU many times over cannot gain: their solo time is wrong. */
	if (seen.verdict == VERDICT_CONCURRENT && seen.segment->device.cpu &&
	    figures->counts.overfull == figures->kernels)
		seen.verdict = VERDICT_UNVERIFIED;
	seen.loses = overlap_loses(&seen);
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
	describe(figures, outcome_of(&seen), diagnosis);
	describe_transfers(figures, diagnosis);
	describe_all_clear(given, diagnosis);
	describe_added_schedule(figures, diagnosis);
	describe_devices(&seen, diagnosis);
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
		/* One that the loop does not raise may yet cost it up to the least that matters. */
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
	/* Of two with one cure, that about all the devices says more. */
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

static void append_savings(const struct diagnosis *diagnosis, const struct finding *lead,
			   char *text, size_t size)
{
	const struct prediction *prediction = &diagnosis->prediction;
	bool all_save_more =
		prediction->together.basis && (double)(prediction->together.ns - lead->saving.ns) >=
						      COST_LEAST * (double)prediction->working_ns;

	if (!lead->saving.basis)
		return;
	text_append(text, size, ". Curing that %s",
		    saving_describe(&lead->saving, prediction).text);
	if (all_save_more)
		text_append(text, size, "; curing all %s",
			    saving_describe(&prediction->together, prediction).text);
	if (all_save_more ? prediction->together.may_be_loss : lead->saving.may_be_loss)
		text_append(text, size, ". %s",
			    saving_doubt(all_save_more ? prediction->changes : lead->cure));
}

void diagnosis_sentence(const struct diagnosis *diagnosis, char *text, size_t size)
{
	const struct finding *lead = diagnosis_lead(diagnosis);

	text_format(text, size, "%s", diagnosis->outcome);
	if (lead) {
		bool explains = lead->kind->weight == WEIGHT_CAUSE
					? diagnosis->verdict <= VERDICT_NO_GAIN &&
						  !(lead->kind->flags & SPANS_DEVICES)
					: diagnosis->verdict == VERDICT_UNKNOWN &&
						  lead->kind->flags & HIDES_VERDICT;

		text_append(text, size, "%s %s", explains ? ":" : "; but", lead->cause);
		if (lead->cure)
			append_savings(diagnosis, lead, text, size);
	}
	text_append(text, size, ".%s%s", diagnosis->aside,
		    diagnosis_first_fault(diagnosis) ? "" : diagnosis->all_clear);
	if (diagnosis->suppressed) {
		char ids[SENTENCE_SIZE] = "";

		findings_list_ids(diagnosis->suppressed, ids, sizeof(ids));
		text_append(text, size, " Suppressed: %s.", ids);
	}
	if (diagnosis_is_slowed(diagnosis))
		text_append(
			text, size,
			" Watching added about %.0f%% to its time, which the findings leave out.",
			100 * diagnosis->overhead);
}

/* Counts the rounds in a row in which something differs. True while it is too new to show. */
static bool is_passing(unsigned *disagreements, bool differs)
{
	*disagreements = differs ? (*disagreements + 1) % DISAGREEMENTS_NEEDED : 0;
	return *disagreements;
}

void steady_update(struct steady_diagnosis *steady, const struct diagnosis *latest)
{
	struct diagnosis before = steady->shown;
	bool first = steady->rounds++ == 0;

	steady->shown = *latest;
	steady->shown.findings = NULL;
	steady->shown.count = 0;
	if (!first && is_passing(&steady->verdict_disagreements, before.verdict != latest->verdict))
		steady->shown.verdict = before.verdict;
	for (unsigned number = 0; finding_kind_at(number); number++) {
		const struct finding_kind *kind = finding_kind_at(number);
		const struct finding *old = diagnosis_find(&before, kind->id);
		const struct finding *finding = diagnosis_find(latest, kind->id);

		if (!first && !(kind->flags & IS_URGENT) &&
		    is_passing(&steady->disagreements[number], !old != !finding))
			finding = old;
		if (finding)
			diagnosis_put(&steady->shown, finding);
	}
	diagnosis_free(&before);
}
