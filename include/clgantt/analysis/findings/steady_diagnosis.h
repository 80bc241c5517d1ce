/* A diagnosis for a live screen: a change shows only when it has lasted, so nothing flickers. */
#ifndef CLGANTT_ANALYSIS_STEADY_DIAGNOSIS_H
#define CLGANTT_ANALYSIS_STEADY_DIAGNOSIS_H

#include "clgantt/analysis/findings/diagnosis.h"

/* Zeroed, it is new. */
struct steady_diagnosis {
	struct {
		enum verdict verdict;
		struct finding findings[FINDING_COUNT];
	} shown;
	unsigned rounds, verdict_disagreements, disagreements[FINDING_COUNT];
};

void steady_update(struct steady_diagnosis *steady, const struct diagnosis *latest);

#endif
