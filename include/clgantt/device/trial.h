/*
 * Measurements made before a segment begins, one command at a time on a queue that nothing else
 * uses: the self-tests of the clocks, the length of each kernel, and its time alone.
 */
#ifndef CLGANTT_DEVICE_TRIAL_H
#define CLGANTT_DEVICE_TRIAL_H

#include "clgantt/device/job.h"

#define LAUNCH_LIMIT_NS (100 * MS)
#define QUEUED_LIMIT_NS (250 * MS)

struct trial {
	struct rig *rig;
	cl_command_queue queue; /* in order */
	bool profiling;
	struct health health;
};

/*
 * Launches a job's first slot `count` times in a row, and waits. `times` are the last one's, but
 * for the host's span, which covers them all.
 */
bool trial_launch(struct trial *trial, const struct job *job, unsigned count,
		  struct raw_times *times, struct error *error);

/*
 * Tests the clocks that `probe`, an empty kernel, can read, unless that has been done on this
 * device. Then puts to use those that are sound, and aligns them with the host's.
 */
bool trial_set_clocks(struct trial *trial, const struct job *probe, struct error *error);

/*
 * What a round of a built-in kernel takes with this many groups, found upward from tiny launches.
 */
bool trial_pace(struct trial *trial, const struct job *job, uint32_t groups, double *round_ns,
		struct error *error);

/* Sets a job's `solo_ns`. `round_ns` is its pace, or 0 if its length is not ours to choose. */
bool trial_solo(struct trial *trial, struct job *job, double round_ns, struct error *error);

/* The same from the pace, or without one from a launch or two. */
bool trial_guess(struct trial *trial, struct job *job, double round_ns, struct error *error);

#endif
