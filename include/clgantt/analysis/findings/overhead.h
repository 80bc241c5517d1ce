/* What watching cost a program, and what its time would have been without that. */
#ifndef CLGANTT_ANALYSIS_OVERHEAD_H
#define CLGANTT_ANALYSIS_OVERHEAD_H

#include "clgantt/analysis/findings/rules.h"

/*
 * Takes the idle time that watching caused out of the figures. Returns the share that it added to
 * the working time; NAN if the source has no estimate of its cost.
 */
double overhead_remove(const struct observation *seen, struct adjusted *unwatched);

#endif
