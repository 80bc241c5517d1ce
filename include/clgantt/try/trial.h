/*
 * A trial runs a program as written, in order and spread, and judges the times and the results.
 *
 * First each variant has a checked run, which is also the warm-up, and the program as written has a
 * second. Then come the timed rounds. If some result seems to differ, more checked runs follow, so
 * that chance does not pass for a fault.
 */
#ifndef CLGANTT_TRY_TRIAL_H
#define CLGANTT_TRY_TRIAL_H

#include "clgantt/analysis/speedup.h"
#include "clgantt/try/program_run.h"
#include "clgantt/try/queue_plan.h"

#define TRIAL_TIMEOUT_NS (15 * SECOND)

/* A result that is random between two values stays the same for so many runs once in 128 times. */
enum { CONFIRMING_AS_WRITTEN = 8 };

struct trial_progress {
	unsigned done, runs;
	int64_t left_ns; /* NO_TIME if unknown */
	enum program_mode variant;
	bool is_timed;
};

struct trial_options {
	char **words;
	unsigned rounds; /* 0 for as many as fit */
	int64_t timeout_ns;
	void (*show)(const void *context, const struct trial_progress *progress);
	const void *context;
};

struct trial_variant {
	struct run_times working, whole;
	unsigned checked_runs;
	/* Why it is timed no further. */
	enum { VARIANT_RUNS, VARIANT_FAILED, VARIANT_HUNG } state;
	int status, signal; /* of the run that failed */
};

struct trial {
	struct trial_options options;
	struct launcher launcher;
	struct trial_variant variants[PROGRAM_MODE_COUNT];
	struct result_comparison results;
	/* What the first run has shown. */
	bool has_run, has_waited;
	uint64_t commands, reads;
	struct device_facts device;
	char caveat[NOTE_SIZE];            /* why commands are missing */
	char last_words[2 * EXCERPT_SIZE]; /* the end of what a run that failed printed */
	uint64_t stop_after;               /* 0 unless the program does not end in time */
	int64_t timeout_ns;                /* of the later runs */
	/* Of the first spread run. */
	struct trace spread_trace;
	struct queue_plan plan;
	bool has_plan;
	double other_cores; /* that other programs took during the timed rounds */
	struct trial_progress progress;
	int64_t spent_ns; /* on all runs but the first, which may have had to compile */
};

/* What is known so far is kept if it is interrupted. Free the trial after a failure, too. */
bool trial_run(struct trial *trial, const struct trial_options *options, struct error *error);
void trial_free(struct trial *trial);

/* trial_verdict.c */

extern const char *const trial_verdict_names[];

enum { TRIAL_TEXT_SIZE = 1536, TRIAL_NOTES_MAX = 12 };

struct trial_answer {
	enum trial_verdict verdict;
	char text[TRIAL_TEXT_SIZE];
	struct speedup speedups[PROGRAM_MODE_COUNT];
	struct difference differences[PROGRAM_MODE_COUNT];
	enum program_mode differing; /* the variant that the text tells of, if results differ */
	unsigned note_count;
	char notes[TRIAL_NOTES_MAX][TRIAL_TEXT_SIZE];
};

void trial_judge(const struct trial *trial, struct trial_answer *answer);

#endif
