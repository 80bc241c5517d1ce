/*
 * Measurements made before a segment begins, one command at a time on a queue that nothing else
 * uses: the self-tests of the clocks, the time of a kernel's iteration, and each step's time alone.
 */
#ifndef CLGANTT_DEVICE_CALIBRATION_H
#define CLGANTT_DEVICE_CALIBRATION_H

#include "clgantt/device/prepared_step.h"

/* A display's watchdog resets a GPU after about 2 s, and a key should take effect soon. */
#define LAUNCH_LIMIT_NS (100 * MS)
#define QUEUED_LIMIT_NS (250 * MS)

struct calibration {
	struct device_context *context;
	cl_command_queue queue; /* in order */
	bool profiling;
	struct health health;
	unsigned turns; /* launches of cache kernels so far */
};

/*
 * Launches a step `count` times in a row, and waits. `times` are those of the
 * last launch, except that the host's span covers them all.
 */
bool calibration_launch(struct calibration *calibration, const struct prepared_step *prepared,
			unsigned count, struct raw_times *times, struct error *error);

/*
 * Tests the driver's and the witness's clocks, once for each device. Then enables those that
 * passed, and aligns them with the host's clock.
 */
bool calibration_set_clocks(struct calibration *calibration,
			    const struct prepared_step *empty_kernel, struct error *error);

/*
 * Refuses a kernel whose shortest work would pass LAUNCH_LIMIT_NS at its work size. It works up to
 * that size from a small one, so no launch takes much longer than the limit. A user's kernel may
 * take any time at the size that its mix states, and twice that at a larger one.
 */
bool calibration_check_limit(struct calibration *calibration, const struct prepared_step *prepared,
			     struct error *error);

/* The time of one iteration of a built-in kernel, launched with this many work-groups. */
bool calibration_iteration_time(struct calibration *calibration,
				const struct prepared_step *prepared, uint32_t groups,
				double *iteration_ns, struct error *error);

/* Measures the step's `solo_ns`. `iteration_ns` is 0 for a step that has no iteration count. */
bool calibration_measure_solo(struct calibration *calibration, struct prepared_step *prepared,
			      double iteration_ns, struct error *error);

/* Estimates `solo_ns` from `iteration_ns`, or if that is 0, from one or two launches. */
bool calibration_estimate_solo(struct calibration *calibration, struct prepared_step *prepared,
			       double iteration_ns, struct error *error);

#endif
