/* Whether a finding's absence means anything: was enough of the program checked for it? */
#ifndef CLGANTT_ANALYSIS_COVERAGE_H
#define CLGANTT_ANALYSIS_COVERAGE_H

#include "clgantt/analysis/analysis.h"

enum { COVERAGE_REASON_SIZE = 200 };

/* If not, `reason` gets a clause that says why. clgantt's own workloads are known in full. */
bool coverage_suffices(const struct analysis *analysis, const struct finding_kind *kind,
		       char reason[COVERAGE_REASON_SIZE]);

#endif
