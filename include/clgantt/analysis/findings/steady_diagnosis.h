/* A diagnosis for the live screen, whose verdict and findings do not flicker. */
#ifndef CLGANTT_ANALYSIS_STEADY_DIAGNOSIS_H
#define CLGANTT_ANALYSIS_STEADY_DIAGNOSIS_H

#include "clgantt/analysis/findings/diagnosis.h"

/* Zeroed, it is new; `shown` must be freed. */
struct steady_diagnosis {
	struct diagnosis shown;
	unsigned rounds, verdict_disagreements, disagreements[FINDINGS_MAX];
};

/* Takes over a new verdict, or a finding that came or went, only once the change has lasted. */
void steady_update(struct steady_diagnosis *steady, const struct diagnosis *latest);

#endif
