/* Decides whether kernels overlap for a gain, and says that in words. */
#include "clgantt/analysis/findings/verdict.h"

#include "clgantt/analysis/findings/rules.h"
#include "clgantt/analysis/findings/warm_up.h"

#include <ctype.h>
#include <signal.h>

const char *const verdict_names[] = {"unknown", "serial", "no-gain", "unverified", "concurrent"};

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

static enum verdict verdict_by_figures(const struct figures *figures)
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

enum verdict verdict_of(const struct observation *seen)
{
	const struct figures *figures = seen->figures;
	enum verdict verdict = verdict_by_figures(figures);

	/* Kernels that each fill a CPU many times over cannot gain: their solo time is wrong. */
	if (verdict == VERDICT_CONCURRENT && seen->segment->device.cpu &&
	    figures->counts.overfull == figures->kernels)
		return VERDICT_UNVERIFIED;
	return verdict;
}

/*
 * A program's launch that happened to run alone may have done less work than the others, so a loss
 * needs times alone that were measured for the purpose.
 */
bool verdict_is_loss(const struct observation *seen)
{
	const struct figures *figures = seen->figures;

	return seen->verdict == VERDICT_NO_GAIN && figures->speedup.basis == BASIS_SOLO &&
	       (seen->segment->has_settings || figures->added.samples) &&
	       seen->health->other_load <= 0 &&
	       figures->speedup.value < loss_below(seen->segment->device.cpu);
}

/*
 * Whether a kernel that the figures leave out may have run. A kernel that was running when its
 * process ended is already in the figures.
 */
static bool has_kernel_in_flight(const struct outcome *outcome)
{
	for (const struct flight *flight = outcome->flights;
	     flight < outcome->flights + outcome->flight_count; flight++)
		if (flight->kind == COMMAND_KERNEL && flight->state != FLIGHT_BEHIND &&
		    !(flight->stopped && flight->state == FLIGHT_RUNNING))
			return true;
	return false;
}

static void describe_overlap(const struct figures *figures, const struct outcome *outcome,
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
	else if (verdict == VERDICT_UNVERIFIED && figures->added.moved)
		text_format(text, size,
			    "Kernels seem to overlap, %.1f at once, for an unknown gain", mean);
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

/* Where nothing had to wait, the program ran just as it would have. */
bool added_order_dominates(const struct figures *figures)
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

void verdict_describe(const struct observation *seen, struct diagnosis *diagnosis)
{
	describe_overlap(seen->figures, outcome_of(seen), diagnosis);
	describe_transfers(seen->figures, diagnosis);
	describe_all_clear(seen, diagnosis);
	describe_added_schedule(seen->figures, diagnosis);
	describe_devices(seen, diagnosis);
}
