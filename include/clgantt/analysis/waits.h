/*
 * When the device ran dry because the host had not yet enqueued more, and which blocking call the
 * host was in. Only stretches between two kernels count, so that setting up does not.
 */
#ifndef CLGANTT_ANALYSIS_WAITS_H
#define CLGANTT_ANALYSIS_WAITS_H

#include "clgantt/analysis/figures.h"

enum { BLAMED_MAX = 8 };

/* Zeroed, it has seen nothing. */
struct waits {
	bool has_command, has_kernel;
	int64_t ended_ns; /* the last end of all commands so far */
	uint64_t kernels, held_kernels;
	int64_t excused_ns; /* a shorter pause after the last command is the driver's doing */

	/* Since the last kernel. */
	bool ran_dry, has_call;
	int64_t dry_ns;
	uint16_t call;

	struct {
		uint16_t call;
		uint64_t count;
	} blamed[BLAMED_MAX];
};

/*
 * Takes placed commands and host calls in order. Time before `from_ns` is not counted, nor a
 * command unless `counts`.
 */
void waits_add(struct waits *waits, const struct command *command, bool counts, int64_t from_ns,
	       struct signs *signs);

#endif
