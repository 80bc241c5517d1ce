/*
 * Says what each finding's cure would gain, by replaying the run with that change made. It reads
 * only the request and its log, so any thread may do it.
 */
#ifndef CLGANTT_ANALYSIS_PREDICTION_H
#define CLGANTT_ANALYSIS_PREDICTION_H

#include "clgantt/analysis/findings/diagnosis.h"
#include "clgantt/analysis/replay/replay_log.h"
#include "clgantt/trace/trace.h"

struct prediction_request {
	const struct replay_log *log;
	unsigned device; /* whose findings these are */
	unsigned device_count;
	int64_t working_ns;
	struct device_model models[TRACE_DEVICES_MAX];
	enum prediction_status status;
	unsigned cures[FINDINGS_MAX]; /* by the findings' numbers */
	bool has_other_causes;        /* of lost time, with no cure that can be replayed */
	uint64_t watching_ns;         /* what the layer cost the host */
};

struct prediction_answer {
	struct prediction prediction;
	unsigned cures[FINDINGS_MAX];
	struct saving savings[FINDINGS_MAX];
};

/* Fills in a request from `status` on. The diagnosis was made from `seen`. */
void prediction_ask(struct prediction_request *request, const struct observation *seen,
		    const struct diagnosis *diagnosis);
void prediction_answer(const struct prediction_request *request, struct prediction_answer *answer);

/* Gives each finding its saving, if the answer is about the same cure. */
void prediction_apply(const struct prediction_answer *answer, struct diagnosis *diagnosis);

#endif
