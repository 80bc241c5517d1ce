/*
 * Works out from the measured times what each step costs by itself. Time that a command spent
 * waiting for room on the device, or sharing it, is taken out: the simulation puts that back.
 */
#ifndef CLGANTT_ANALYSIS_REPLAY_COSTS_H
#define CLGANTT_ANALYSIS_REPLAY_COSTS_H

#include "clgantt/analysis/replay/replay_steps.h"

enum engine { ENGINE_COMPUTE, ENGINE_UPLOAD, ENGINE_DOWNLOAD, ENGINE_COUNT };

static inline size_t section_pool_count(const struct section *section)
{
	return 1 + (size_t)section->device_count * ENGINE_COUNT;
}

/* The devices' compute units and copy engines after these changes. The caller frees them. */
struct pool *section_pools(const struct section *section, unsigned changes);

/* Needs each step's `cleared_ns`. Returns the usual launch cost of a device, or NO_TIME. */
int64_t replay_costs_measure(struct section *section, unsigned device);

#endif
