/* One device's commands as a replay ran them, in a history that can be drawn like any other. */
#ifndef CLGANTT_ANALYSIS_PREDICTED_CHART_H
#define CLGANTT_ANALYSIS_PREDICTED_CHART_H

#include "clgantt/analysis/replay/prediction.h"

struct predicted_chart {
	struct trace trace; /* of one device, with no names: those are the measured device's */
	int64_t *measured_starts_ns; /* by each command's index */
	double length_share;         /* what is drawn takes this share of the time that it took */
};

/* Like prediction_answer, it reads only the request and its log. */
struct predicted_chart *predicted_chart_new(const struct prediction_request *request,
					    unsigned changes);
/* It may be NULL. */
void predicted_chart_free(struct predicted_chart *chart);

/*
 * Where a window is to begin, so that it opens with the same command as a window of the measured
 * run. If that command was not replayed, the nearest stands in for it, and `same` is false.
 */
int64_t predicted_chart_align(const struct predicted_chart *chart, struct span measured,
			      bool *same);

#endif
