/* Runs a program once in one of the variants, in a session of its own, and says what came of it. */
#ifndef CLGANTT_TRY_PROGRAM_RUN_H
#define CLGANTT_TRY_PROGRAM_RUN_H

#include "clgantt/trace/trace.h"
#include "clgantt/try/program_streams.h"
#include "clgantt/try/results.h"
#include "clgantt/watch/program.h"
#include "clgantt/watch/symbols.h"
#include "clgantt/watch/trial_memory.h"

/* What all runs share. It reads clgantt's signals, and holds its standard input. */
struct launcher {
	char **words;
	struct program inherited;
	sigset_t mask; /* as it was before any signal was blocked */
	int signals;
	int interruption;  /* the signal that asked clgantt to end, or 0 */
	bool ignores_term; /* an earlier run ignored SIGTERM, so later ones are killed at once */
	struct replayed_input input;
	struct symbols symbols;
	struct call_sites sites; /* of the reads */
};

void launcher_open(struct launcher *launcher, char **words);
void launcher_close(struct launcher *launcher);

struct run_request {
	enum program_mode variant;
	/* NULL for a timed run. Any other is watched whole, and its reads get checksums. */
	struct trace *trace;
	uint64_t stop_after; /* as in struct trial_memory */
	int64_t timeout_ns;  /* counted from the first kernel, which may take twice that to come */
};

enum run_end { RUN_EXITED, RUN_REACHED_STOP, RUN_TIMED_OUT, RUN_INTERRUPTED };
enum { STREAM_OUTPUT, STREAM_ERRORS, STREAM_COUNT };

struct run_outcome {
	enum run_end end;
	int status, signal; /* as in struct program */
	bool was_suspended;
	int64_t working_ns; /* 0 if it never waited for any work */
	int64_t whole_ns;
	uint64_t commands, awaited_commands, reads; /* as in struct trial_memory */
	struct captured_output streams[STREAM_COUNT];
	struct run_results results;
};

/* Free the outcome after a failure, too. */
bool program_run(struct launcher *launcher, const struct run_request *request,
		 struct run_outcome *outcome, struct error *error);
void run_outcome_free(struct run_outcome *outcome);

/* run_readings.c */

/* Fills in the times, the counts and the results of a run that is over. */
void run_outcome_read(struct run_outcome *outcome, const struct trial_memory *memory,
		      struct launcher *launcher);
/* Of all processes together. Where they work side by side, that time counts once. */
int64_t working_time_combine(const struct working_time *each, size_t count);

#endif
