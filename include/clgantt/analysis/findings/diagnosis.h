/*
 * From figures to a verdict and findings. A finding is raised only on evidence, and a cause of
 * lost time only if it costs a real share of the run.
 */
#ifndef CLGANTT_ANALYSIS_DIAGNOSIS_H
#define CLGANTT_ANALYSIS_DIAGNOSIS_H

#include "clgantt/analysis/findings/findings.h"

struct diagnosis {
	enum verdict verdict;
	char outcome[128]; /* the verdict in words, with its numbers */
	char aside[96];    /* a sentence on transfers, if there are any */
	/* What to say if no finding calls for a change; empty if that cannot be told. */
	char all_clear[160];
	struct finding findings[FINDING_COUNT];
	struct prediction prediction;
	int64_t working_ns;             /* of which the findings' costs are shares */
	const struct call_sites *sites; /* that the findings' numbers refer to */
};

enum { SENTENCE_SIZE = 640 };

extern const char *const verdict_names[];

void diagnose(const struct observation *given, struct diagnosis *diagnosis);

/* Ranks the raised findings: alarms, causes by saving, warnings, notes. Returns how many. */
unsigned diagnosis_rank(const struct diagnosis *diagnosis, enum finding_id ranked[FINDING_COUNT]);

/* The finding that best explains the verdict, or FINDING_COUNT. */
enum finding_id diagnosis_lead(const struct diagnosis *diagnosis);

/* The advice of a finding, unless following it would gain nothing. */
const char *diagnosis_advice(const struct diagnosis *diagnosis, enum finding_id id);

/* What is happening, and why. */
void diagnosis_sentence(const struct diagnosis *diagnosis, char *text, size_t size);

#endif
