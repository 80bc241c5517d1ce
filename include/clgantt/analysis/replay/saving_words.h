/* What a prediction says: each saving, and what was assumed. */
#ifndef CLGANTT_ANALYSIS_SAVING_WORDS_H
#define CLGANTT_ANALYSIS_SAVING_WORDS_H

#include "clgantt/analysis/replay/saving.h"

enum { ASSUMPTIONS_MAX = 32, ASSUMPTION_SIZE = 256 };

struct saving_text {
	char text[192];
};

struct assumption_list {
	unsigned count;
	char each[ASSUMPTIONS_MAX][ASSUMPTION_SIZE];
};

/* Such as "saves about 480ms of 1.00s"; empty if it is not known. */
struct saving_text saving_describe(const struct saving *saving,
				   const struct prediction *prediction);
/* What to say in place of the advice where a cure is futile. */
const char *saving_advice(const struct saving *saving);

/* Why there is no prediction, as a clause; empty if there is one, or none was tried. */
struct saving_text prediction_describe_obstacle(const struct prediction *prediction);
/* Clauses: the changes, what was taken for granted, and the device's facts with their sources. */
void prediction_list_assumptions(const struct prediction *prediction, struct assumption_list *list);

#endif
