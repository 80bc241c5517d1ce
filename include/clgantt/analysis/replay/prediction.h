/*
 * Says what each finding's cure would gain, by replaying the run with that change made. It reads
 * only the request and its log, so any thread may do it.
 */
#ifndef CLGANTT_ANALYSIS_PREDICTION_H
#define CLGANTT_ANALYSIS_PREDICTION_H

#include "clgantt/analysis/replay/cures.h"

struct prediction_answer {
	struct prediction prediction;
	unsigned cures[FINDING_COUNT];
	struct saving savings[FINDING_COUNT];
};

void prediction_answer(const struct prediction_request *request, struct prediction_answer *answer);

/* Gives each finding its saving, if the answer is about the same cure. */
void prediction_apply(const struct prediction_answer *answer, struct diagnosis *diagnosis);

#endif
