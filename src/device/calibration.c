/* Times single launches, to test the clocks and to find how long each kernel takes. */
#include "clgantt/device/calibration.h"

#include "clgantt/base/clock.h"
#include "clgantt/device/launch.h"

#include <inttypes.h>
#include <stdlib.h>

#define ITERATION_SAMPLE_NS (2 * MS)
#define SOLO_SAMPLE_NS (8 * MS)
#define SOLO_LEAST_NS (12 * MS)
#define SOLO_BUDGET_NS (60 * MS)
#define TEST_STEP_NS (10 * MS)
#define TEST_LIMIT_NS (400 * MS)
#define RATE_DOUBT_WANTED 0.002
/* Drivers' timestamps are no finer than this, and no launch is quicker. */
#define FINE_RESOLUTION_NS (2 * US)

enum { TRIES = 8, ITERATION_TRIES = 5, SOLO_SAMPLES = 15, BURST_MAX = 64 };
/* On any device, so many work-groups a compute unit are quick with the shortest work. */
enum { SAFE_GROUPS_PER_UNIT = 16, RAMP_FACTOR_MAX = 16, RAMP_TRIES = 3 };

/*
 * Run one by one, the streams take turns, and a kernel finds the cache full of another's
 * table. It is timed the same way, or that cost would be blamed on overlap.
 */
static const struct slot *next_slot(struct calibration *calibration,
				    const struct prepared_step *prepared)
{
	size_t stream = prepared->has_stream_tables ? calibration->turns++ % prepared->streams : 0;

	return &prepared->slots[stream * prepared->slots_per_stream];
}

bool calibration_launch(struct calibration *calibration, const struct prepared_step *prepared,
			unsigned count, struct raw_times *times, struct error *error)
{
	const struct wait_list none = {0};
	struct launch launch = {.prepared = prepared};
	bool done = launch_set_shared_arguments(prepared, error);
	int64_t start_ns = clock_now_ns();

	for (unsigned i = 0; done && i < count; i++) {
		launch_release_events(&launch);
		launch.slot = next_slot(calibration, prepared);
		done = launch_enqueue(&launch, calibration->queue, &none, LAUNCH_WITH_EVENT, error);
	}
	done = done && launch_wait(&launch, error);
	if (done)
		launch_read_results(&launch, calibration->profiling, &calibration->health);
	launch_release_events(&launch);
	*times = launch.times;
	times->host.start_ns = start_ns;
	return done;
}

/* Of several launches, the one that the host saw complete soonest: it aligns the clocks best. */
static bool quickest_launch(struct calibration *calibration,
			    const struct prepared_step *empty_kernel, struct raw_times *best,
			    struct error *error)
{
	for (int i = 0; i < TRIES; i++) {
		struct raw_times times;

		if (!calibration_launch(calibration, empty_kernel, 1, &times, error))
			return false;
		if (!i || span_length(times.host) < span_length(best->host))
			*best = times;
	}
	return true;
}

/*
 * The least step of the witness's clock, in its own ticks: 0 for the cycle counter, which is always
 * fine enough, and UINT64_MAX if the clock was never seen to change.
 */
static bool measure_clock_step(struct calibration *calibration, struct prepared_step tick,
			       uint64_t *step, struct error *error)
{
	cl_int status = CL_SUCCESS;

	*step = 0;
	if (!tick.witness || calibration->context->device.clock == WITNESS_CYCLES)
		return true;
	*step = UINT64_MAX;
	tick.kernel = clCreateKernel(calibration->context->programs[true], "tick", &status);
	if (!opencl_ok(status, error, "create the kernel tick"))
		return false;
	for (int i = 0; i < TRIES; i++) {
		struct raw_times times;

		if (!calibration_launch(calibration, &tick, 1, &times, error))
			return false;
		if (times.witness.last > times.witness.first)
			*step = MIN(*step, times.witness.last - times.witness.first);
	}
	clReleaseKernel(tick.kernel);
	return true;
}

/* That step in time, by the clock's rate between two launches; 0 if it is negligible. */
static int64_t resolution_ns(uint64_t step, const struct raw_times *early,
			     const struct raw_times *late)
{
	struct rate rate = timeline_rate(&(struct reading){early->witness, early->host},
					 &(struct reading){late->witness, late->host});
	double step_ns = (double)step * rate.ns_per_tick;

	return step_ns > FINE_RESOLUTION_NS ? (int64_t)MIN(step_ns, SECOND) : 0;
}

/* A coarse clock took the value that a kernel read up to one step earlier. */
static struct reading witness_reading(const struct raw_times *times, int64_t step_ns)
{
	return (struct reading){times->witness,
				{times->host.start_ns - step_ns, times->host.end_ns}};
}

/* Three launches, far enough apart to give a clock's rate even on a busy machine. */
static bool spaced_launches(struct calibration *calibration,
			    const struct prepared_step *empty_kernel, uint64_t clock_step,
			    struct raw_times times[3], struct error *error)
{
	if (!quickest_launch(calibration, empty_kernel, &times[0], error))
		return false;
	times[2] = times[0];
	for (int64_t step_ns = TEST_STEP_NS;; step_ns *= 2) {
		times[1] = times[2];
		clock_sleep(step_ns);
		if (!quickest_launch(calibration, empty_kernel, &times[2], error))
			return false;

		int64_t coarse_ns = resolution_ns(clock_step, &times[0], &times[2]);
		struct reading early = witness_reading(&times[0], coarse_ns);
		struct reading late = witness_reading(&times[2], coarse_ns);
		struct rate rate = timeline_rate(&early, &late);

		if (step_ns > TEST_STEP_NS &&
		    (rate.doubt < RATE_DOUBT_WANTED || 4 * step_ns > TEST_LIMIT_NS))
			return true;
	}
}

static bool test_clocks(struct calibration *calibration, const struct prepared_step *empty_kernel,
			struct error *error)
{
	struct timeline *timeline = &calibration->context->timeline;
	struct raw_times times[3];
	struct reading driver[3];
	struct reading witness[3];
	uint64_t step = 0;

	device_context_progress(calibration->context, "testing the clocks");
	if (!measure_clock_step(calibration, *empty_kernel, &step, error) ||
	    !spaced_launches(calibration, empty_kernel, step, times, error))
		return false;

	int64_t coarse_ns = resolution_ns(step, &times[0], &times[2]);

	for (int i = 0; i < 3; i++) {
		driver[i] = timeline_driver_reading(&times[i]);
		witness[i] = witness_reading(&times[i], coarse_ns);
	}
	if (calibration->profiling)
		timeline_test_driver(timeline, driver);
	if (calibration->profiling && !times[0].stamped)
		timeline->stamp_fault = STAMPS_MISSING;
	if (!empty_kernel->witness)
		return true;
	timeline_test_witness(timeline, witness, calibration->context->device.clock == WITNESS_PTX);
	timeline->witness.sound &= step != UINT64_MAX;
	timeline->witness.resolution_ns = coarse_ns;
	return true;
}

bool calibration_set_clocks(struct calibration *calibration,
			    const struct prepared_step *empty_kernel, struct error *error)
{
	struct timeline *timeline = &calibration->context->timeline;
	bool untested = (calibration->profiling && !timeline->driver.tested) ||
			(empty_kernel->witness && !timeline->witness.tested);
	struct raw_times times;

	if ((untested && !test_clocks(calibration, empty_kernel, error)) ||
	    !quickest_launch(calibration, empty_kernel, &times, error))
		return false;
	timeline->driver.used = calibration->profiling && timeline->driver.sound;
	timeline->witness.used = empty_kernel->witness && timeline->witness.sound;
	timeline_anchor(timeline, &times);
	return true;
}

/* Calibration's samples are short, so a coarse clock is no use to it. */
static bool has_fine_witness(const struct prepared_step *prepared)
{
	return prepared->witness && !prepared->context->timeline.witness.resolution_ns;
}

static bool has_device_times(const struct calibration *calibration,
			     const struct prepared_step *prepared)
{
	return calibration->context->timeline.driver.used || has_fine_witness(prepared);
}

/*
 * Times a launch by the best clock available. The host's clock includes the launch latency, which a
 * burst of launches divides among them.
 */
static bool time_launch(struct calibration *calibration, const struct prepared_step *prepared,
			unsigned burst, int64_t *time_ns, struct error *error)
{
	struct raw_times times;
	struct command command = command_blank();

	if (!calibration_launch(calibration, prepared, burst, &times, error))
		return false;
	times.witnessed = has_fine_witness(prepared);
	timeline_place(&calibration->context->timeline, &times, &command);
	*time_ns = command_timed(&command) ? span_length(command_span(&command))
					   : span_length(times.host) / burst;
	return true;
}

static bool least_time(struct calibration *calibration, const struct prepared_step *prepared,
		       int tries, int64_t *least_ns, struct error *error)
{
	*least_ns = INT64_MAX;
	for (int i = 0; i < tries; i++) {
		int64_t time_ns = 0;

		if (!time_launch(calibration, prepared, 1, &time_ns, error))
			return false;
		*least_ns = CLAMP(time_ns, 1, *least_ns);
	}
	return true;
}

/* Multiplies the work-groups by `factor` at most, one side at a time, towards those of `whole`. */
static struct grid enlarge(struct grid groups, const struct grid *whole, int64_t factor)
{
	for (unsigned i = 0; i < whole->dimensions; i++) {
		int64_t side = MIN(groups.sides[i] * factor, whole->sides[i]);

		factor = MAX(factor * groups.sides[i] / side, 1);
		groups.sides[i] = side;
	}
	return groups;
}

/* A launch that seems too long may have been delayed, or compiled, so it is tried again. */
static bool time_against(struct calibration *calibration, const struct prepared_step *prepared,
			 int64_t limit_ns, int64_t *least_ns, struct error *error)
{
	*least_ns = INT64_MAX;
	for (int i = 0; limit_ns < *least_ns && i < RAMP_TRIES; i++) {
		int64_t time_ns = 0;

		if (!least_time(calibration, prepared, 1, &time_ns, error))
			return false;
		*least_ns = MIN(*least_ns, time_ns);
	}
	return true;
}

/* The part of the work size that needs no test. */
static struct grid safe_groups(const struct prepared_step *prepared)
{
	struct grid groups = prepared->size.stated_groups;

	if (prepared->step->type != STEP_USER)
		groups.sides[0] = SAFE_GROUPS_PER_UNIT *
				  (int64_t)MAX(prepared->context->device.facts.compute_units, 1);
	for (unsigned i = 0; i < DIMENSIONS_MAX; i++)
		groups.sides[i] = MIN(groups.sides[i], prepared->size.groups.sides[i]);
	return groups;
}

bool calibration_check_limit(struct calibration *calibration, const struct prepared_step *prepared,
			     struct error *error)
{
	struct prepared_step part = *prepared;
	int64_t time_ns = 0;

	if (!prepared->kernel)
		return true;
	if (!prepared_step_set_groups(&part, safe_groups(prepared), error))
		return false;
	if (part.groups == prepared->groups)
		return true;
	device_context_progress(calibration->context, "trying the size of %s",
				prepared->step->name);
	if (!time_against(calibration, &part, LAUNCH_LIMIT_NS / 2, &time_ns, error))
		return false;

	int64_t limit_ns = MAX(LAUNCH_LIMIT_NS, 2 * time_ns);

	while (part.groups < prepared->groups && time_ns <= limit_ns) {
		int64_t factor = CLAMP(limit_ns / time_ns, 2, RAMP_FACTOR_MAX);

		if (!prepared_step_set_groups(
			    &part, enlarge(part.size.groups, &prepared->size.groups, factor),
			    error) ||
		    !time_against(calibration, &part, limit_ns, &time_ns, error))
			return false;
	}
	return time_ns <= limit_ns ||
	       error_input(error,
			   "%" PRIu32 " work-groups of %" PRIu32
			   " are too many for one launch of %s: "
			   "%" PRIu32 " take %s%s, and the limit is %s; use at most about %" PRId64,
			   prepared->groups, prepared->local_size, prepared->step->name,
			   part.groups, units_time(time_ns).text,
			   prepared->step->type == STEP_USER ? "" : " with the shortest work",
			   units_time(limit_ns).text, part.groups * limit_ns / time_ns);
}

static bool measure_iteration_time(struct calibration *calibration, struct prepared_step prepared,
				   double *iteration_ns, struct error *error)
{
	int64_t fixed_ns = 0;

	/* The driver may compile the kernel at its first launch with a new work size. */
	prepared.iterations = 1;
	if (!least_time(calibration, &prepared, 3, &fixed_ns, error))
		return false;

	int64_t time_ns = fixed_ns;
	int64_t enough_ns = MIN(MAX(ITERATION_SAMPLE_NS, 3 * fixed_ns), 4 * SOLO_SAMPLE_NS);

	while (time_ns < enough_ns &&
	       prepared.iterations < prepared.context->device.max_iterations) {
		prepared.iterations =
			(uint32_t)MIN(prepared.iterations * CLAMP(enough_ns / time_ns + 1, 2, 16),
				      prepared.context->device.max_iterations);
		/* A delayed launch can look long enough when it is not, so confirm it with more. */
		if (!least_time(calibration, &prepared, 1, &time_ns, error) ||
		    (time_ns >= enough_ns &&
		     !least_time(calibration, &prepared, ITERATION_TRIES, &time_ns, error)))
			return false;
	}
	*iteration_ns = (double)MAX(time_ns - fixed_ns, time_ns / 2) / prepared.iterations;
	return true;
}

bool calibration_iteration_time(struct calibration *calibration,
				const struct prepared_step *prepared, uint32_t groups,
				double *iteration_ns, struct error *error)
{
	struct device_context *context = calibration->context;
	struct prepared_step shaped = *prepared;

	for (const struct iteration_time *known = context->iteration_times;
	     known <
	     context->iteration_times + MIN(context->iteration_time_count, ITERATION_TIMES_MAX);
	     known++)
		if (known->type == prepared->step->type && known->groups == groups &&
		    known->local_size == prepared->local_size &&
		    (known->type != STEP_CACHE || known->table_mask == prepared->table_mask)) {
			*iteration_ns = known->iteration_ns;
			return true;
		}
	device_context_progress(context, "calibrating %s", prepared->step->name);
	if (!prepared_step_set_groups(&shaped, (struct grid){1, {groups, 1, 1}}, error) ||
	    !measure_iteration_time(calibration, shaped, iteration_ns, error))
		return false;
	context->iteration_times[context->iteration_time_count++ % ITERATION_TIMES_MAX] =
		(struct iteration_time){prepared->step->type, groups, prepared->local_size,
					prepared->table_mask, *iteration_ns};
	return true;
}

static int compare_times(const void *a, const void *b)
{
	int64_t first = *(const int64_t *)a;
	int64_t second = *(const int64_t *)b;

	return (first > second) - (first < second);
}

/* How many of the sorted samples exceed the least by at most `share` of it. */
static size_t near_least(const int64_t *samples, size_t count, double share)
{
	size_t near = 1;

	while (near < count && (double)samples[near] <= (1 + share) * (double)samples[0])
		near++;
	return near;
}

/*
 * Samples until the three quickest agree, which takes longer on a busy machine. The result is the
 * median of the samples that were not delayed. With only the host's clock, which can only
 * overestimate, it is the quickest.
 */
static bool typical_time(struct calibration *calibration, const struct prepared_step *prepared,
			 unsigned burst, int64_t *time_ns, struct error *error)
{
	int64_t samples[SOLO_SAMPLES] = {0};
	int64_t start_ns = clock_now_ns();
	size_t count = 0;

	for (int64_t spent_ns = 0; count < SOLO_SAMPLES && spent_ns < SOLO_BUDGET_NS;
	     spent_ns = clock_now_ns() - start_ns) {
		if (spent_ns >= SOLO_LEAST_NS && near_least(samples, count, 0.03) >= 3)
			break;
		if (!time_launch(calibration, prepared, burst, &samples[count++], error))
			return false;
		qsort(samples, count, sizeof(samples[0]), compare_times);
	}
	*time_ns = samples[has_device_times(calibration, prepared)
				   ? (near_least(samples, count, 0.25) - 1) / 2
				   : 0];
	return true;
}

bool calibration_estimate_solo(struct calibration *calibration, struct prepared_step *prepared,
			       double iteration_ns, struct error *error)
{
	prepared->solo_ns = (int64_t)(iteration_ns * prepared->iterations);
	return iteration_ns > 0 ||
	       least_time(calibration, prepared, prepared->step->type == STEP_EMPTY ? 2 : 1,
			  &prepared->solo_ns, error);
}

bool calibration_measure_solo(struct calibration *calibration, struct prepared_step *prepared,
			      double iteration_ns, struct error *error)
{
	struct prepared_step sample = *prepared;
	int64_t fixed_ns = 0;
	int64_t time_ns = 0;

	device_context_progress(calibration->context, "timing %s alone", prepared->step->name);
	if (!calibration_estimate_solo(calibration, prepared, iteration_ns, error))
		return false;
	if (iteration_ns > 0 && prepared->solo_ns > SOLO_SAMPLE_NS) {
		sample.iterations = 0;
		if (!least_time(calibration, &sample, 1, &fixed_ns, error))
			return false;
		sample.iterations = (uint32_t)MAX(SOLO_SAMPLE_NS / iteration_ns, 1);
	}

	int64_t burst =
		has_device_times(calibration, prepared)
			? 1
			: CLAMP(ITERATION_SAMPLE_NS / MAX(prepared->solo_ns, 1), 1, BURST_MAX);

	if (!typical_time(calibration, &sample, (unsigned)burst, &time_ns, error))
		return false;
	fixed_ns = MIN(fixed_ns, time_ns / 2);
	prepared->solo_ns = fixed_ns + (int64_t)((double)(time_ns - fixed_ns) *
						 ratio(prepared->iterations, sample.iterations));
	return true;
}
