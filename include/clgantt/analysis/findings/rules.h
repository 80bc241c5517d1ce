/*
 * What the findings' rules have in common.
 *
 * Causes compete for lost time. Where two could explain the same time, `fade` divides it between
 * them, so that a small change in the run moves their costs only a little.
 */
#ifndef CLGANTT_ANALYSIS_RULES_H
#define CLGANTT_ANALYSIS_RULES_H

#include "clgantt/analysis/findings/findings.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The rows of each subject. The last row of each is empty. */
extern const struct finding_kind bug_findings[], ownership_findings[], outcome_findings[],
	failure_findings[], size_findings[], site_findings[], repeat_findings[], host_findings[],
	transfer_findings[], ordering_findings[], device_findings[], driver_findings[],
	timestamp_findings[];

static inline bool is_timed(const struct observation *seen)
{
	return !isnan(seen->figures->concurrency.mean);
}

static inline bool records(const struct observation *seen, enum record_flag flag)
{
	return seen->segment->records & flag;
}

static inline const struct ownership *ownership_of(const struct observation *seen)
{
	static const struct ownership none;

	return seen->run->ownership ? seen->run->ownership : &none;
}

static inline const struct outcome *outcome_of(const struct observation *seen)
{
	static const struct outcome unknown;

	return seen->run->outcome ? seen->run->outcome : &unknown;
}

static inline double share_of_working(const struct observation *seen, int64_t time_ns)
{
	return ratio(time_ns, seen->run->time.working_ns);
}

/* Copies of an observation's figures. They borrow its tables, and are not to be freed. */
struct adjusted {
	struct figures figures;
	struct run_figures run;
};

/* Takes idle time out of the span of the kernels, and corrects the figures that rest on that. */
void adjusted_shorten(struct adjusted *adjusted, int64_t idle_ns);

/* Of the commands that run, or only of those that raise `unfinished`. NULL if there is none. */
const struct flight *longest_flight(const struct observation *seen, bool only_overdue);

/* Whether `part` is at least half of `whole`. */
bool is_most(uint64_t part, uint64_t whole);
bool is_set_to(const struct observation *seen, enum option_id id, int64_t value);
bool waits_for_each_kernel(const struct observation *seen);
/* Whether so many commands are missing that idle time means nothing. */
bool is_incomplete(const struct observation *seen);
bool kernels_fill_device(const struct observation *seen);
/* Whether nearly each kernel shares written memory with the one before. */
bool kernels_are_chain(const struct observation *seen);
/* 1 for kernels so short that launching is their main cost, falling to 0 for longer ones. */
double shortness(const struct observation *seen);
/* Without times, only a single stream whose kernels have wait lists is known to be one chain. */
bool is_one_untimed_chain(const struct observation *seen);
/* Whether something happened often enough to be a habit of the program. */
bool repeats(const struct observation *seen, uint64_t count);

/* A cost is a share of the working time. These give 0 where the evidence is lacking. */

/* The cost of time lost in several pieces, if it would matter even without the longest piece. */
double cost_if_repeated(const struct observation *seen, int64_t lost_ns, const struct loss *pieces);
double cost_of_idling(const struct observation *seen, enum idle_cause cause);
/* The time between the first kernel and the last that went to one part of the time bar. */
double cost_of_part(const struct observation *seen, enum time_part part);
/* Kernel time that a blocker kept from running beside other kernels. */
double cost_of_blocker(const struct observation *seen, enum blocker blocker);
/* What would be saved if all the kernels ran at once. */
double cost_of_no_overlap(const struct observation *seen);
/* What `small-calls` claims between kernels, for calls of one kind or with SMALL_KINDS of any. */
double cost_of_small_calls(const struct observation *seen, enum small_kind kind);
/* What `redundant-transfers` claims. */
double cost_of_redundant_transfers(const struct observation *seen);
bool matters(const struct observation *seen, double cost);
/* Gives the finding this cost, and returns whether that matters. */
bool finding_claim(const struct observation *seen, struct finding *finding, double cost);

const char *likely_unless(bool known);
/* Such as "480ms (48% of the working time)". */
struct site_text amount_of(const struct observation *seen, int64_t time_ns);
/* Such as " at solver.c:41 in step"; empty if it is not known. */
struct site_text at_site(const struct observation *seen, uint16_t number);
/* A sentence, after a space, on the host's own code that left the device idle longest; or empty. */
struct site_text describe_host_code(const struct observation *seen);
/* "once" or "3 times". */
struct label how_often(uint64_t count);
/* Of the calls of these kinds between kernels, the one that took longest, apart from `except`. */
const struct call_figures *longest_call(const struct observation *seen, enum command_kind first,
					enum command_kind last, const struct call_figures *except);
/* Does nothing for site 0, or once the finding has as many as it can hold. */
void finding_add_site(struct finding *finding, uint16_t site, uint64_t count, const char *label);

/* Tries a finding's rule, and adds the sites of its roles. */
bool finding_try(const struct observation *seen, const struct finding_kind *kind, unsigned number,
		 struct finding *finding);
/* Takes the suppressed sites out of a finding that was raised. False if that leaves nothing. */
bool finding_survives(const struct observation *seen, struct finding *finding);

#endif
