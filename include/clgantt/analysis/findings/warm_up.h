/* Compiling is done once, and a cache shortens it, so it must not decide which causes matter. */
#ifndef CLGANTT_ANALYSIS_WARM_UP_H
#define CLGANTT_ANALYSIS_WARM_UP_H

#include "clgantt/analysis/findings/rules.h"

/* Builds, and the waits of first launches. */
int64_t warm_up_compiling_ns(const struct run_time *time);

/* Whether there is a loop, and it is more than a moment after a long start-up. */
bool warm_up_leaves_loop(const struct run_figures *run);

/* Gives the figures as they would be if all code had been compiled before the run. */
void warm_up_remove(const struct observation *seen, struct adjusted *warm);

#endif
