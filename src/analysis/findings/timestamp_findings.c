/* Findings that the driver's timestamps cannot be trusted. */
#include "clgantt/analysis/findings/rules.h"

/* Timestamps out of order in a smaller share of the commands are a glitch, not a fault. */
#define DISORDER_SHARE 0.01

static bool find_bad_timestamps(const struct observation *seen, struct finding *finding)
{
	static const char *const faults[] = {
		[STAMPS_SOUND] = "are missing or impossible",
		[STAMPS_MISSING] = "are missing",
		[STAMPS_CONSTANT] = "are the same for every command",
		[STAMPS_REVERSED] = "end before they start",
		[STAMPS_WRONG_RATE] = "run at another rate than the host's clock",
	};
	const struct figures *figures = seen->figures;
	enum stamp_fault fault = seen->segment->stamp_fault;

	if (!figures->invalid) {
		TEXT_SET(finding->cause, "the driver's timestamps are out of order");
		TEXT_SET(finding->text,
			 "QUEUED, SUBMIT and START are out of order in %" PRIu64 " of %" PRIu64
			 " commands, whose latencies are left out.",
			 figures->stamps.out_of_sequence, figures->commands);
		return ratio((int64_t)figures->stamps.out_of_sequence,
			     (int64_t)figures->commands) >= DISORDER_SHARE;
	}
	TEXT_SET(finding->cause, "%s driver's timestamps are unusable",
		 figures->invalid == figures->commands ? "the" : "some of the");
	TEXT_SET(finding->text,
		 "The driver's timestamps of %" PRIu64 " of %" PRIu64
		 " commands are unusable and left out: they %s",
		 figures->invalid, figures->commands, faults[fault]);
	if (fault == STAMPS_WRONG_RATE)
		TEXT_APPEND(finding->text, " (%.3g times it)", seen->segment->stamp_rate);
	TEXT_APPEND(finding->text, ".");
	return true;
}

static bool find_batched_timestamps(const struct observation *seen, struct finding *finding)
{
	int size = seen->figures->batch.size;

	TEXT_SET(finding->cause, "the driver gives %d commands one END", size);
	TEXT_SET(finding->text,
		 "Commands on one queue share an END in batches of %d, so the driver's times "
		 "cannot tell how long each took or whether they overlapped.",
		 size);
	return seen->figures->batch.method == BATCH_SHARED_END;
}

static bool find_early_start_stamps(const struct observation *seen, struct finding *finding)
{
	const struct figures *figures = seen->figures;

	if (!figures->stamps.early_starts ||
	    (double)figures->stamps.early_starts < EARLY_START_SHARE * (double)figures->kernels)
		return false;
	TEXT_SET(finding->cause, "the driver stamps START before a kernel begins");
	TEXT_SET(finding->text,
		 "%" PRIu64 " of %" PRIu64
		 " kernels began well after their START, by up to %s. The driver's times show %s "
		 "at once; the device's own clock shows %s.",
		 figures->stamps.early_starts, figures->kernels,
		 units_time(figures->stamps.longest_lead_ns).text,
		 units_real(figures->driver_concurrency.mean).text,
		 units_real(figures->concurrency.mean).text);
	return true;
}

const struct finding_kind timestamp_findings[] = {
	{"bad-timestamps", WEIGHT_ALARM, find_bad_timestamps, .flags = HIDES_VERDICT,
	 .remedy = REMEDY_DEVICE, .roles = {SITES_OF_KERNELS},
	 .sign = "The driver's timestamps are missing, constant, reversed, out of order, or run at "
		 "another rate than the host's clock.",
	 .advice = "Do not rely on clGetEventProfilingInfo here. Time many launches by the host's "
		   "clock, up to a clFinish.",
	 .example = "clgantt --profiling off"},
	{"batched-timestamps", WEIGHT_ALARM, find_batched_timestamps, .flags = HIDES_VERDICT,
	 .prediction = PREDICTION_NO_TIMES, .remedy = REMEDY_PROFILING, .roles = {SITES_OF_KERNELS},
	 .sign = "Several commands share one END.",
	 .advice = "Call clFlush after each command whose own time you need, or compare whole runs "
		   "by the host's clock.",
	 .example = "clgantt --flush 16"},
	{"early-start-stamps", WEIGHT_NOTE, find_early_start_stamps,
	 .sign = "For a quarter of the kernels, START is well before the witness saw them begin.",
	 .advice = "Do not take overlapping START to END spans as proof of concurrency. Compare "
		   "the wall time of the same work on one queue.",
	 .example = "clgantt -x alu -q 8 -g 4096"},
	{0}};
