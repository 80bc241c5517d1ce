/* What the findings of a run ask a replay to try. */
#ifndef CLGANTT_ANALYSIS_CURES_H
#define CLGANTT_ANALYSIS_CURES_H

#include "clgantt/analysis/findings/diagnosis.h"
#include "clgantt/analysis/replay/replay_log.h"
#include "clgantt/trace/trace.h"

struct prediction_request {
	const struct replay_log *log;
	unsigned device; /* whose findings these are */
	unsigned device_count;
	struct device_model models[TRACE_DEVICES_MAX];
	enum obstacle obstacle;
	unsigned cures[FINDING_COUNT]; /* as from cure_of */
	bool has_other_causes;         /* of lost time, with no cure that can be replayed */
	int64_t working_ns;
};

/* The changes that would cure a finding; 0 if it is not raised or they cannot be replayed. */
unsigned cure_of(const struct diagnosis *diagnosis, enum finding_id id);

/* Completes a request that has its log and its devices. The diagnosis was made from `seen`. */
void cures_request(struct prediction_request *request, const struct observation *seen,
		   const struct diagnosis *diagnosis);

#endif
