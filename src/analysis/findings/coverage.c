/* Counts the commands that a finding's rule could not look at. */
#include "clgantt/analysis/findings/coverage.h"

#include "clgantt/analysis/findings/rules.h"

struct tally {
	uint64_t commands, dropped;
	uint64_t untimed;    /* of the devices whose kernels have no times */
	uint64_t among_gaps; /* of the devices that lost too many commands */
	bool has_program, is_watched;
};

static struct tally tally_of(const struct analysis *analysis)
{
	struct tally tally = {0};

	for (size_t i = 0; i < analysis->result_count; i++) {
		const struct result *result = analysis->results[i];
		struct observation seen = {&result->segment, &result->health, &result->figures,
					   &result->run};
		uint64_t commands = result->figures.commands + result->health.dropped;

		if (result->segment.has_settings)
			continue;
		tally.has_program = true;
		tally.is_watched |= records(&seen, RECORDS_SETUP);
		tally.commands += commands;
		tally.dropped += result->health.dropped;
		tally.untimed += result->figures.kernels && !is_timed(&seen) ? commands : 0;
		tally.among_gaps += is_incomplete(&seen) ? commands : 0;
	}
	return tally;
}

static bool refuse(char *reason, const char *words)
{
	text_format(reason, COVERAGE_REASON_SIZE, "%s", words);
	return false;
}

static bool is_at_most_half(char *reason, uint64_t part, uint64_t whole, const char *words)
{
	text_format(reason, COVERAGE_REASON_SIZE, "%" PRIu64 " of %" PRIu64 " commands %s", part,
		    whole, words);
	return part <= whole / 2;
}

static bool has_checked_memory(const struct analysis *analysis, uint64_t dropped, char *reason)
{
	const struct hazard_figures *hazards = &analysis->ended_run.hazards;
	const struct race_figures *races = &hazards->races;

	if (!hazards->known)
		return refuse(reason, "the trace does not say which memory its commands use");
	return is_at_most_half(reason, races->unchecked + dropped,
			       races->checked + races->unchecked + dropped,
			       "use memory or order that is not known in full");
}

/*
 * An upload that was skipped to save time counts as checked, since others from its call site were.
 */
static bool has_checked_uploads(const struct trace *trace, char *reason)
{
	const uint64_t *uploads = trace->ownership.misuses.uploads;

	return is_at_most_half(
		reason, uploads[UPLOAD_UNCHECKED],
		uploads[UPLOAD_CHECKED] + uploads[UPLOAD_SKIPPED] + uploads[UPLOAD_UNCHECKED],
		"that upload without blocking have a source that could not be checked");
}

/* The layer finds these by itself, whatever becomes of the commands' records. */
static bool has_layer_checked(const struct analysis *analysis, const struct finding_kind *kind,
			      bool is_watched, char *reason)
{
	if (!is_watched)
		return refuse(reason, "the trace is not of a watched program");
	if (kind->flags & NEEDS_ENDINGS && outcome_hides_an_ending(&analysis->trace->outcome))
		return refuse(reason, "one of its processes died, or left by _exit or exec");
	return (!(kind->flags & NEEDS_ACCESSES) || has_checked_memory(analysis, 0, reason)) &&
	       (!(kind->flags & NEEDS_UPLOADS) || has_checked_uploads(analysis->trace, reason));
}

bool coverage_suffices(const struct analysis *analysis, const struct finding_kind *kind,
		       char reason[COVERAGE_REASON_SIZE])
{
	const struct trace *trace = analysis->trace;
	struct tally tally = tally_of(analysis);
	bool is_cause = kind->weight == WEIGHT_CAUSE;

	if (trace->outcome.unwatched)
		return refuse(reason, "the program, or one of its processes, went unwatched");
	if (trace->outcome.cut_off)
		return refuse(reason, "the recording was cut off");
	if (trace->incomplete && !tally.commands && (tally.has_program || !analysis->result_count))
		return refuse(reason, "none of the program's commands was seen");
	if (!tally.has_program)
		return true;
	if (kind->flags & NEEDS_WATCH)
		return has_layer_checked(analysis, kind, tally.is_watched, reason);
	return is_at_most_half(reason, tally.dropped, tally.commands, "were dropped") &&
	       (!(kind->flags & NEEDS_ACCESSES) ||
		has_checked_memory(analysis, tally.dropped, reason)) &&
	       (!(kind->flags & NEEDS_TIMES || is_cause) ||
		is_at_most_half(reason, tally.untimed, tally.commands, "have no times")) &&
	       (!(kind->flags & NEEDS_ALL_COMMANDS) ||
		is_at_most_half(reason, tally.among_gaps, tally.commands,
				"are of a device of which too many others are missing"));
}
