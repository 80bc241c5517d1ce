/*
 * Works out from the measured times what each step costs by itself, and how much of its delay came
 * from waiting for other commands to make room.
 */
#ifndef CLGANTT_ANALYSIS_REPLAY_COSTS_H
#define CLGANTT_ANALYSIS_REPLAY_COSTS_H

#include "clgantt/analysis/replay/replay_steps.h"

/* The most commands that a step's engine runs together; 0 if no limit is known. */
unsigned engine_at_once(const struct section *section, const struct replay_step *step);

/* Needs each step's `cleared_ns`. Returns the usual launch cost of a device, or NO_TIME. */
int64_t replay_costs_measure(struct section *section, unsigned device);

#endif
