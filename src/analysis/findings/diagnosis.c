/* Decides the verdict, asks each finding whether it holds, and writes the sentence. */
#include "clgantt/analysis/findings/diagnosis.h"

#include "clgantt/analysis/figures/changed_schedule.h"
#include "clgantt/analysis/findings/bug_wording.h"
#include "clgantt/analysis/findings/rules.h"
#include "clgantt/analysis/replay/saving_words.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <math.h>

const char *const verdict_names[] = {"unknown", "serial", "no-gain", "unverified", "concurrent"};

static enum verdict verdict_by_wall(const struct figures *figures)
{
	if (isnan(figures->wall_speedup))
		return VERDICT_UNKNOWN;
	/* One in-order queue has nothing to gain from, so a higher figure is noise. */
	if (figures->wall_speedup < GAIN_LEAST ||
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
	if (figures->concurrency.mean < OVERLAP_LEAST)
		return VERDICT_SERIAL;
	if (figures->speedup.value < GAIN_LEAST)
		return VERDICT_NO_GAIN;
	return figures->speedup.basis == BASIS_SOLO ? VERDICT_CONCURRENT : VERDICT_UNVERIFIED;
}

static void describe(const struct figures *figures, struct diagnosis *diagnosis)
{
	enum verdict verdict = diagnosis->verdict;
	char *text = diagnosis->outcome;
	size_t size = sizeof(diagnosis->outcome);
	double mean = figures->concurrency.mean;

	if (!figures->kernels && figures->commands)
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

/* Only a whole program, seen in full, can be called free of faults. */
static void describe_all_clear(const struct observation *seen, struct diagnosis *diagnosis)
{
	const struct run_time *time = &seen->run->time;
	int64_t build_ns = time->parts[TIME_BUILD].ns + time->parts[TIME_REBUILD].ns +
			   time->parts[TIME_FIRST_LAUNCH].ns;

	if (!records(seen, RECORDS_SETUP) || !is_timed(seen) || is_incomplete(seen) ||
	    seen->run->incomplete)
		return;
	TEXT_SET(diagnosis->all_clear, " Nothing in its queues or waits is worth changing.");
	if (ratio(build_ns, time->total_ns) >= COMPILING_NOTABLE)
		TEXT_APPEND(diagnosis->all_clear,
			    " Builds and first launches, when drivers compile, took %s of the run.",
			    units_percent(ratio(build_ns, time->total_ns)).text);
	else if (2 * time->working_ns < time->total_ns)
		TEXT_APPEND(diagnosis->all_clear,
			    " Most of the run lies before the first kernel or after the last.");
}

static void name_sites(const struct observation *seen, const struct finding_kind *kind,
		       struct finding *finding)
{
	for (size_t i = 0; i < COUNT_OF(kind->sites); i++)
		for (int at = 0; at < SITES_PER_ROLE; at++) {
			const struct site_use *use =
				&seen->run->site_uses.by_role[kind->sites[i]][at];

			if (use->count)
				finding_add_site(finding, use->site, use->count, "");
		}
}

void diagnose(const struct observation *given, struct diagnosis *diagnosis)
{
	struct observation seen = *given;
	const struct figures *figures = seen.figures;

	seen.verdict = verdict_of(figures);
	/* Kernels that each fill a CPU many times over cannot gain: their solo time is wrong. */
	if (seen.verdict == VERDICT_CONCURRENT && seen.segment->device.cpu &&
	    figures->counts.overfull == figures->kernels)
		seen.verdict = VERDICT_UNVERIFIED;
	*diagnosis = (struct diagnosis){seen.verdict, .working_ns = seen.run->time.working_ns,
					.sites = seen.run->sites};
	if (seen.segment->has_settings)
		diagnosis->prediction.obstacle = OBSTACLE_OWN_WORKLOAD;
	describe(figures, diagnosis);
	describe_transfers(figures, diagnosis);
	describe_all_clear(&seen, diagnosis);
	changed_schedule_describe(figures, diagnosis);
	for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
		struct ruling ruling = finding_kinds[id].rule(&seen);

		if (!ruling.holds || changed_schedule_hides(figures, id))
			continue;
		diagnosis->findings[id] = (struct finding){true, ruling.cost, ruling.variant,
							   .advice = finding_kinds[id].advice};
		finding_kinds[id].words(&seen, ruling, &diagnosis->findings[id]);
		name_sites(&seen, &finding_kinds[id], &diagnosis->findings[id]);
	}
}

/* What its cure would save, or where that is not known, what it costs. */
static double worth_ns(const struct diagnosis *diagnosis, enum finding_id id)
{
	const struct finding *finding = &diagnosis->findings[id];
	double cost_ns = finding->cost * (double)diagnosis->working_ns;

	if (finding->saving.basis)
		return (double)finding->saving.ns;
	/* Transfers limit the run only by what the other cures leave of their time. */
	if (id == FINDING_TRANSFER_BOUND)
		return cost_ns - (double)diagnosis->prediction.together.ns;
	return cost_ns;
}

static bool outranks(const struct diagnosis *diagnosis, enum finding_id a, enum finding_id b)
{
	if (finding_kinds[a].weight != finding_kinds[b].weight)
		return finding_kinds[a].weight > finding_kinds[b].weight;
	if (worth_ns(diagnosis, a) != worth_ns(diagnosis, b))
		return worth_ns(diagnosis, a) > worth_ns(diagnosis, b);
	return diagnosis->findings[a].cost > diagnosis->findings[b].cost;
}

unsigned diagnosis_rank(const struct diagnosis *diagnosis, enum finding_id ranked[FINDING_COUNT])
{
	unsigned count = 0;

	for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
		if (!diagnosis->findings[id].raised)
			continue;

		unsigned at = count++;

		for (; at && outranks(diagnosis, id, ranked[at - 1]); at--)
			ranked[at] = ranked[at - 1];
		ranked[at] = id;
	}
	return count;
}

enum finding_id diagnosis_lead(const struct diagnosis *diagnosis)
{
	enum finding_id ranked[FINDING_COUNT];

	return diagnosis_rank(diagnosis, ranked) && finding_kinds[ranked[0]].weight != WEIGHT_NOTE
		       ? ranked[0]
		       : FINDING_COUNT;
}

const char *diagnosis_advice(const struct diagnosis *diagnosis, enum finding_id id)
{
	const struct finding *finding = &diagnosis->findings[id];
	const char *instead = id == FINDING_SATURATED ? NULL : saving_advice(&finding->saving);

	return instead ? instead : finding->advice;
}

static bool is_clear(const struct diagnosis *diagnosis)
{
	for (enum finding_id id = 0; id < FINDING_COUNT; id++)
		if (diagnosis->findings[id].raised && id != FINDING_SATURATED &&
		    finding_kinds[id].weight != WEIGHT_NOTE)
			return false;
	return true;
}

static void append_savings(const struct diagnosis *diagnosis, const struct saving *lead, char *text,
			   size_t size)
{
	const struct prediction *prediction = &diagnosis->prediction;

	if (!lead->basis)
		return;
	text_append(text, size, ". Curing that %s", saving_describe(lead, prediction).text);
	if (prediction->together.basis && (double)(prediction->together.ns - lead->ns) >=
						  COST_LEAST * (double)diagnosis->working_ns)
		text_append(text, size, "; curing all %s",
			    saving_describe(&prediction->together, prediction).text);
}

void diagnosis_sentence(const struct diagnosis *diagnosis, char *text, size_t size)
{
	enum finding_id lead = diagnosis_lead(diagnosis);

	text_format(text, size, "%s", diagnosis->outcome);
	if (lead < FINDING_COUNT) {
		bool explains = finding_kinds[lead].weight == WEIGHT_CAUSE
					? diagnosis->verdict <= VERDICT_NO_GAIN
					: diagnosis->verdict == VERDICT_UNKNOWN &&
						  lead != FINDING_RACE &&
						  finding_kinds[lead].weight == WEIGHT_ALARM;

		text_append(text, size, "%s %s", explains ? ":" : "; but",
			    diagnosis->findings[lead].cause);
	}
	if (lead < FINDING_COUNT && lead != FINDING_SATURATED)
		append_savings(diagnosis, &diagnosis->findings[lead].saving, text, size);
	text_append(text, size, ".%s%s", diagnosis->aside,
		    is_clear(diagnosis) ? diagnosis->all_clear : "");
}
