/*
 * A workload made ready to run on a device: its queues, its calibrated steps with their memory, and
 * the segment that describes them. Compiling and warming up happen here, so no figure includes
 * them.
 */
#ifndef CLGANTT_DEVICE_PLAN_H
#define CLGANTT_DEVICE_PLAN_H

#include "clgantt/device/prepared_step.h"

struct plan {
	struct device_context *context;
	struct workload workload;
	struct segment segment;
	struct health health; /* of the launches made for calibration */
	struct plan_memory memory;
	unsigned queue_count;
	cl_command_queue queues[QUEUES_MAX];
	struct prepared_step prepared[STEPS_MAX];
	/* For each step, a bit for every step whose earlier commands it must wait for. */
	unsigned follows[STEPS_MAX];
};

/* Timing each step alone takes tens of milliseconds, so a very short run may estimate instead. */
enum solo_method { SOLO_MEASURED, SOLO_ESTIMATED };

/* NULL on error. Only the newest plan of a device context may be run. */
struct plan *plan_new(struct device_context *context, const struct workload *workload,
		      enum solo_method solo, struct error *error);

/* None of its commands may be in flight. */
void plan_free(struct plan *plan);

#endif
