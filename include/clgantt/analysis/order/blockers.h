/*
 * Tells what each kernel waited for last, and what that cost in overlap. The order says when a
 * kernel was ready; only a wait after that is put down to the device or the driver. Zeroed but for
 * `device`, it has seen no kernel.
 */
#ifndef CLGANTT_ANALYSIS_BLOCKERS_H
#define CLGANTT_ANALYSIS_BLOCKERS_H

#include "clgantt/analysis/figures/overlap.h"
#include "clgantt/trace/history.h"

struct blockers {
	const struct device_facts *device;
	struct wait_figures figures;
	/* The latest kernels that started one after another on one queue. */
	uint16_t run_queue;
	int64_t run_ns, last_length_ns;
	bool last_held_host;
	/* For each in-order queue: how much more of its work could have overlapped others. */
	struct head_start {
		int64_t ns;
		enum blocker but_for;
	} head_starts[LANES_MAX];
};

/* What had run when a kernel started. */
struct surroundings {
	const struct overlap *kernels, *transfers;
	const struct cover *own_queue; /* its kernels */
	const struct cover *all;       /* work of any kind */
};

/* Takes timed kernels in the order of their starts. `span` is the part that counts. */
void blockers_add(struct blockers *blockers, const struct command *kernel, struct span span,
		  const struct surroundings *around);

/*
 * What held one command of a history once it was ready: the device, the driver or something
 * unknown. BLOCKER_COUNT if it started about as soon as it could.
 */
enum blocker blockers_after_ready(const struct history *history, const struct segment_range *range,
				  const struct command *command);

/* Whether a kernel has so many work-groups that nothing can run beside it. */
bool kernel_fills(const struct device_facts *device, const struct command *kernel);

#endif
