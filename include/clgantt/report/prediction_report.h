/* What all the cures together would gain, and what that assumes, as text and as JSON. */
#ifndef CLGANTT_REPORT_PREDICTION_REPORT_H
#define CLGANTT_REPORT_PREDICTION_REPORT_H

#include "clgantt/analysis/findings/diagnosis.h"
#include "clgantt/chart/canvas.h"

#include <jansson.h>

/* Draws nothing unless a finding has a cure that could be replayed. Returns the next row. */
int prediction_draw(struct area area, int y, const struct diagnosis *diagnosis);

/* The keys `saves_ns` and `saves_basis`, in a new object. */
json_t *saving_json(const struct saving *saving);
json_t *prediction_json(const struct prediction *prediction);

#endif
