/*
 * Drivers put off some compiling until a kernel is launched: PoCL compiles it anew for each local
 * size, and NVIDIA loads it then. This tells such a wait from the latency of launching. Zeroed, it
 * has seen nothing.
 */
#ifndef CLGANTT_ANALYSIS_FIRST_LAUNCHES_H
#define CLGANTT_ANALYSIS_FIRST_LAUNCHES_H

#include "clgantt/base/id_map.h"
#include "clgantt/trace/command.h"

struct first_launches {
	uint64_t builds;      /* so far; the caller counts them */
	struct id_map shapes; /* for each kernel and shape: `builds` at its last launch, plus 1 */
};

/* Takes work, with its readiness, in the order of enqueueing. True if it waited to be compiled. */
bool first_launches_add(struct first_launches *launches, unsigned device,
			const struct command *command);

#endif
