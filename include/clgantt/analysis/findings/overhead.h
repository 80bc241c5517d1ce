/* What watching cost a program, and what its time would have been without that. */
#ifndef CLGANTT_ANALYSIS_OVERHEAD_H
#define CLGANTT_ANALYSIS_OVERHEAD_H

#include "clgantt/analysis/findings/findings.h"

/* Copies of an observation's figures. They borrow its tables, and are not to be freed. */
struct unwatched {
	struct figures figures;
	struct run_figures run;
};

/*
 * Takes the idle time that watching caused out of the figures. Returns the share that it added to
 * the working time; NAN if the source has no estimate of its cost.
 */
double overhead_remove(const struct observation *seen, struct unwatched *unwatched);

#endif
