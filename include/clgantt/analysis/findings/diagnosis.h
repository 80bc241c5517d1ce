/*
 * From figures to a verdict and findings. A finding is raised only on evidence, and a cause of
 * lost time only if it costs a real share of the run.
 */
#ifndef CLGANTT_ANALYSIS_DIAGNOSIS_H
#define CLGANTT_ANALYSIS_DIAGNOSIS_H

#include "clgantt/analysis/findings/findings.h"

/* It owns its findings. Zeroed, it has none. */
struct diagnosis {
	enum verdict verdict;
	bool loses;        /* with VERDICT_NO_GAIN: the kernels are slower for overlapping */
	char outcome[128]; /* the verdict in words, with its numbers */
	char aside[96];    /* a sentence on transfers, if there are any */
	/* What to say if no finding calls for a change; empty if that cannot be told. */
	char all_clear[192];
	/* Ranked: alarms, causes by what curing them would save, warnings, notes. */
	struct finding *findings;
	unsigned count;
	uint64_t suppressed; /* the set of those that were raised, and wholly suppressed */
	struct prediction prediction;
	double overhead; /* the share that watching added to the working time; NAN if unknown */
	/* The working time that its findings' costs are shares of, and that of the whole run. */
	int64_t working_ns, whole_working_ns;
	const struct call_sites *sites; /* that the findings' numbers refer to */
};

enum { SENTENCE_SIZE = 640 };

extern const char *const verdict_names[];

/* For people. To scripts, a loss is a case of no-gain. */
static inline const char *verdict_word(enum verdict verdict, bool loses)
{
	return verdict == VERDICT_NO_GAIN && loses ? "loss" : verdict_names[verdict];
}

/* `at_once` is the mean concurrency; if it is NAN, the speed-up alone decides. */
enum verdict verdict_of_overlap(double at_once, double speedup);

/* If so, its findings are of the time that is left without the overhead. */
static inline bool diagnosis_is_slowed(const struct diagnosis *diagnosis)
{
	return diagnosis->overhead > OVERHEAD_MOST;
}

/* Replaces what the diagnosis held. */
void diagnose(const struct observation *given, struct diagnosis *diagnosis);
/* The same for the steady iterations of a loop, in which nothing is warm-up. */
void diagnose_steady(const struct observation *given, struct diagnosis *diagnosis);
/*
 * Adds the causes that only the loop's diagnosis has, and marks those that lie outside the loop.
 * The loop took `loop_ns`, of which that diagnosis may have seen only a part.
 */
void diagnosis_add_loop(struct diagnosis *diagnosis, const struct diagnosis *of_loop,
			int64_t loop_ns);
void diagnosis_copy(struct diagnosis *to, const struct diagnosis *from);
void diagnosis_free(struct diagnosis *diagnosis);

/* Adds a finding of another diagnosis, in place of any of its kind. */
void diagnosis_put(struct diagnosis *diagnosis, const struct finding *finding);
/* Sorts the findings again, once their savings have changed. */
void diagnosis_rank(struct diagnosis *diagnosis);

/* Each gives NULL if there is none. The lead is the finding that best explains the verdict. */
const struct finding *diagnosis_lead(const struct diagnosis *diagnosis);
/* The first that calls for a change. */
const struct finding *diagnosis_first_fault(const struct diagnosis *diagnosis);
const struct finding *diagnosis_find(const struct diagnosis *diagnosis, const char *id);
const struct finding *diagnosis_with_flag(const struct diagnosis *diagnosis,
					  enum finding_flag flag);
uint64_t diagnosis_set(const struct diagnosis *diagnosis);

/* False for a note, and for one that only says why there is nothing to gain. */
bool finding_is_fault(const struct finding *finding);
/* The share of the working time that its cure would save or, if that is not known, its cost. */
double finding_worth(const struct finding *finding, const struct prediction *prediction);
/* Its advice, unless following that would gain nothing. */
const char *finding_advice(const struct finding *finding);

/* What is happening, and why. */
void diagnosis_sentence(const struct diagnosis *diagnosis, char *text, size_t size);

#endif
