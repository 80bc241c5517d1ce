#include "clgantt/device/trial.h"

#include "clgantt/base/clock.h"

#include <stdlib.h>

#define PACE_SAMPLE_NS (2 * MS)
#define SOLO_SAMPLE_NS (8 * MS)
#define SOLO_LEAST_NS (12 * MS)
#define SOLO_BUDGET_NS (60 * MS)
#define TEST_STEP_NS (10 * MS)
#define TEST_LIMIT_NS (400 * MS)
#define RATE_DOUBT_WANTED 0.002

enum { TRIES = 8, PACE_TRIES = 5, SOLO_SAMPLES = 15, BURST_MAX = 64 };

bool trial_launch(struct trial *trial, const struct job *job, unsigned count,
		  struct raw_times *times, struct error *error)
{
	const struct wait_list none = {0};
	struct flight flight = {.job = job, .slot = job->slots};
	bool done = job_bind(job, error);
	int64_t start_ns = clock_now_ns();

	for (unsigned i = 0; done && i < count; i++) {
		flight_drop(&flight);
		done = flight_enqueue(&flight, trial->queue, &none, WISH_EVENT, error);
	}
	done = done && flight_await(&flight, error);
	if (done)
		flight_land(&flight, trial->profiling, &trial->health);
	flight_drop(&flight);
	*times = flight.times;
	times->host.start_ns = start_ns;
	return done;
}

/* The try that the host's clock encloses most tightly. */
static bool quickest_launch(struct trial *trial, const struct job *probe, struct raw_times *best,
			    struct error *error)
{
	for (int i = 0; i < TRIES; i++) {
		struct raw_times times;

		if (!trial_launch(trial, probe, 1, &times, error))
			return false;
		if (!i || span_length(times.host) < span_length(best->host))
			*best = times;
	}
	return true;
}

/* Three launches, far enough apart for a rate to be read from them even on a busy machine. */
static bool spaced_launches(struct trial *trial, const struct job *probe, struct raw_times times[3],
			    struct error *error)
{
	if (!quickest_launch(trial, probe, &times[0], error))
		return false;
	times[2] = times[0];
	for (int64_t step_ns = TEST_STEP_NS;; step_ns *= 2) {
		times[1] = times[2];
		clock_sleep(step_ns);
		if (!quickest_launch(trial, probe, &times[2], error))
			return false;

		struct rate rate = timeline_rate(&(struct reading){.within = times[0].host},
						 &(struct reading){.within = times[2].host});

		if (step_ns > TEST_STEP_NS &&
		    (rate.doubt < RATE_DOUBT_WANTED || 4 * step_ns > TEST_LIMIT_NS))
			return true;
	}
}

static bool test_clocks(struct trial *trial, const struct job *probe, struct error *error)
{
	struct timeline *timeline = &trial->rig->timeline;
	struct raw_times times[3];
	struct reading driver[3];
	struct reading witness[3];

	rig_report(trial->rig, "testing the clocks");
	if (!spaced_launches(trial, probe, times, error))
		return false;
	for (int i = 0; i < 3; i++) {
		driver[i] = timeline_driver_reading(&times[i]);
		witness[i] = (struct reading){times[i].witness, times[i].host};
	}
	if (trial->profiling)
		timeline_test_driver(timeline, driver);
	if (trial->profiling && !times[0].stamped)
		timeline->stamp_fault = STAMPS_MISSING;
	if (probe->witness)
		timeline_test_witness(timeline, witness, trial->rig->device.clock == WITNESS_PTX);
	return true;
}

bool trial_set_clocks(struct trial *trial, const struct job *probe, struct error *error)
{
	struct timeline *timeline = &trial->rig->timeline;
	bool untested = (trial->profiling && !timeline->driver.tested) ||
			(probe->witness && !timeline->witness.tested);
	struct raw_times times;

	if ((untested && !test_clocks(trial, probe, error)) ||
	    !quickest_launch(trial, probe, &times, error))
		return false;
	timeline->driver.used = trial->profiling && timeline->driver.sound;
	timeline->witness.used = probe->witness && timeline->witness.sound;
	timeline_anchor(timeline, &times);
	return true;
}

static bool has_own_times(const struct trial *trial, const struct job *job)
{
	return trial->rig->timeline.driver.used || job->witness;
}

/* By the best clock. The host's also counts the wait for a launch, which a burst spreads thin. */
static bool time_launch(struct trial *trial, const struct job *job, unsigned burst,
			int64_t *time_ns, struct error *error)
{
	struct raw_times times;
	struct command command = command_blank();

	if (!trial_launch(trial, job, burst, &times, error))
		return false;
	timeline_place(&trial->rig->timeline, &times, &command);
	*time_ns = command_timed(&command) ? span_length(command_span(&command))
					   : span_length(times.host) / burst;
	return true;
}

static bool least_time(struct trial *trial, const struct job *job, int tries, int64_t *least_ns,
		       struct error *error)
{
	*least_ns = INT64_MAX;
	for (int i = 0; i < tries; i++) {
		int64_t time_ns = 0;

		if (!time_launch(trial, job, 1, &time_ns, error))
			return false;
		*least_ns = CLAMP(time_ns, 1, *least_ns);
	}
	return true;
}

static bool measure_pace(struct trial *trial, struct job job, double *round_ns, struct error *error)
{
	int64_t fixed_ns = 0;

	/* The first launch of a shape may compile it. */
	job.rounds = 1;
	if (!least_time(trial, &job, 3, &fixed_ns, error))
		return false;

	int64_t time_ns = fixed_ns;
	int64_t enough_ns = MIN(MAX(PACE_SAMPLE_NS, 3 * fixed_ns), 4 * SOLO_SAMPLE_NS);

	while (time_ns < enough_ns && job.rounds < job.rig->device.most_rounds) {
		job.rounds = (uint32_t)MIN(job.rounds * CLAMP(enough_ns / time_ns + 1, 2, 16),
					   job.rig->device.most_rounds);
		/*
		 * A launch that was held up looks long enough when it is not, so the last step is
		 * repeated.
		 */
		if (!least_time(trial, &job, 1, &time_ns, error) ||
		    (time_ns >= enough_ns && !least_time(trial, &job, PACE_TRIES, &time_ns, error)))
			return false;
	}
	*round_ns = (double)MAX(time_ns - fixed_ns, time_ns / 2) / job.rounds;
	return true;
}

bool trial_pace(struct trial *trial, const struct job *job, uint32_t groups, double *round_ns,
		struct error *error)
{
	struct rig *rig = trial->rig;
	struct job shaped = *job;

	for (const struct pace *pace = rig->paces;
	     pace < rig->paces + MIN(rig->pace_count, PACES_MAX); pace++)
		if (pace->type == job->step->type && pace->groups == groups &&
		    pace->local_size == job->local_size) {
			*round_ns = pace->round_ns;
			return true;
		}
	rig_report(rig, "calibrating %s", job->step->name);
	shaped.groups = groups;
	if (!measure_pace(trial, shaped, round_ns, error))
		return false;
	rig->paces[rig->pace_count++ % PACES_MAX] =
		(struct pace){job->step->type, groups, job->local_size, *round_ns};
	return true;
}

static int compare_times(const void *a, const void *b)
{
	int64_t first = *(const int64_t *)a;
	int64_t second = *(const int64_t *)b;

	return (first > second) - (first < second);
}

/* How many of the sorted samples are within a share of the least. */
static size_t near_least(const int64_t *samples, size_t count, double share)
{
	size_t near = 1;

	while (near < count && (double)samples[near] <= (1 + share) * (double)samples[0])
		near++;
	return near;
}

/*
 * Samples until the three quickest agree, which takes longer on a busy machine. The result is the
 * median of those that nothing held up; by the host's clock, which can only run over, the least.
 */
static bool typical_time(struct trial *trial, const struct job *job, unsigned burst,
			 int64_t *time_ns, struct error *error)
{
	int64_t samples[SOLO_SAMPLES] = {0};
	int64_t start_ns = clock_now_ns();
	size_t count = 0;

	for (int64_t spent_ns = 0; count < SOLO_SAMPLES && spent_ns < SOLO_BUDGET_NS;
	     spent_ns = clock_now_ns() - start_ns) {
		if (spent_ns >= SOLO_LEAST_NS && near_least(samples, count, 0.03) >= 3)
			break;
		if (!time_launch(trial, job, burst, &samples[count++], error))
			return false;
		qsort(samples, count, sizeof(samples[0]), compare_times);
	}
	*time_ns =
		samples[has_own_times(trial, job) ? (near_least(samples, count, 0.25) - 1) / 2 : 0];
	return true;
}

bool trial_guess(struct trial *trial, struct job *job, double round_ns, struct error *error)
{
	job->solo_ns = (int64_t)(round_ns * job->rounds);
	return round_ns > 0 ||
	       least_time(trial, job, job->step->type == STEP_EMPTY ? 2 : 1, &job->solo_ns, error);
}

bool trial_solo(struct trial *trial, struct job *job, double round_ns, struct error *error)
{
	struct job sample = *job;
	int64_t fixed_ns = 0;
	int64_t time_ns = 0;

	rig_report(trial->rig, "timing %s alone", job->step->name);
	if (!trial_guess(trial, job, round_ns, error))
		return false;
	if (round_ns > 0 && job->solo_ns > SOLO_SAMPLE_NS) {
		sample.rounds = 0;
		if (!least_time(trial, &sample, 1, &fixed_ns, error))
			return false;
		sample.rounds = (uint32_t)MAX(SOLO_SAMPLE_NS / round_ns, 1);
	}

	int64_t burst = has_own_times(trial, job)
				? 1
				: CLAMP(PACE_SAMPLE_NS / MAX(job->solo_ns, 1), 1, BURST_MAX);

	if (!typical_time(trial, &sample, (unsigned)burst, &time_ns, error))
		return false;
	fixed_ns = MIN(fixed_ns, time_ns / 2);
	job->solo_ns = fixed_ns +
		       (int64_t)((double)(time_ns - fixed_ns) * ratio(job->rounds, sample.rounds));
	return true;
}
