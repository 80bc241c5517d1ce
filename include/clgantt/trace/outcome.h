/*
 * How a watched program is faring, or how it ended: what is in flight, and what has failed.
 * Zeroed, nothing is known.
 */
#ifndef CLGANTT_TRACE_OUTCOME_H
#define CLGANTT_TRACE_OUTCOME_H

#include "clgantt/base/units.h"
#include "clgantt/trace/call_site.h"
#include "clgantt/trace/command.h"

enum { FLIGHTS_MAX = 32, FAILURES_MAX = 64, SUSPECTS_MAX = 6, FAILURE_DETAIL_SIZE = 320 };

enum flight_state {
	FLIGHT_UNKNOWN, /* it was not seen to start, or to end */
	FLIGHT_BEHIND,  /* it waits for a command of its queue that is running */
	FLIGHT_MAY_RUN, /* it has no event, and one of its queue's commands like that is running */
	FLIGHT_RUNNING, /* or, of a call on the host: it has not returned */
	FLIGHT_STATE_COUNT
};

extern const char *const flight_state_names[];

/* Commands of one name, call site and state that have not finished; or such calls on the host. */
struct flight {
	char name[CALL_NAME_SIZE];
	uint16_t site;
	enum command_kind kind;
	enum flight_state state;
	bool stopped; /* its process has ended */
	uint64_t count;
	int64_t running_ns; /* at least; 0 unless it runs, or may */
	int64_t like_ns;    /* the longest that one of its name and shape has taken, or 0 */
};

enum failure_kind {
	FAILURE_CALL,
	FAILURE_COMMAND, /* it was enqueued, and its event has an error for its status */
	/* A refusal that the program may have expected: of memory, or of what it then retried. */
	FAILURE_PROBE,
	FAILURE_KIND_COUNT
};

extern const char *const failure_kind_names[];

/* The error of a call that can only return NULL, as clSVMAlloc. */
enum { NO_ERROR_GIVEN = 0 };

/* How full a table may be for one more of this kind. Probes leave room for what surely failed. */
static inline unsigned failures_room(enum failure_kind kind)
{
	return kind == FAILURE_PROBE ? FAILURES_MAX * 3 / 4 : FAILURES_MAX;
}

/* Calls from one place that failed with one error. */
struct failure {
	enum failure_kind kind;
	char call[CALL_NAME_SIZE];
	char kernel[CALL_NAME_SIZE]; /* empty if it concerns none */
	int32_t error;
	char error_name[CALL_NAME_SIZE];
	uint16_t site;
	uint64_t count;
	/* Of the first such call: sizes and limits, or a build log's errors. */
	char detail[FAILURE_DETAIL_SIZE];
};

struct outcome {
	bool unwatched; /* it never reported in, or one of its processes could not */
	bool has_ended;
	int exit_status, signal; /* the latter is 0 unless a signal ended it */
	bool lost_process;       /* another of its processes ended without calling exit() */
	bool cut_off;            /* its recording lacks the last lines, which hold all of this */
	int process_id;          /* of the program itself, while it is watched */

	unsigned flight_count;
	/* First those that run or block, then the others in the order of their calls. */
	struct flight flights[FLIGHTS_MAX];
	uint64_t more_flights; /* commands that these leave out */

	unsigned failure_count;
	struct failure failures[FAILURES_MAX]; /* in the order in which they first failed */
	uint64_t more_failures;

	/* Kernels that may have caused the first error that can be a fault on the device. */
	unsigned suspect_count;
	struct suspect {
		char name[CALL_NAME_SIZE];
		uint16_t site;
	} suspects[SUSPECTS_MAX];
	bool more_suspects;
};

static inline bool flight_is_command(const struct flight *flight)
{
	return flight->kind < COMMAND_FLUSH;
}

/* Whether it is a command that runs, or may. */
static inline bool flight_runs(const struct flight *flight)
{
	return flight_is_command(flight) && flight->state >= FLIGHT_MAY_RUN;
}

/*
 * The signal of a fault that ended the program, such as SIGSEGV; or 0. A shell reports its child's
 * signal as a status, and that counts if a watched process was lost.
 */
int outcome_crash_signal(const struct outcome *outcome);
/* Whether it has ended in any other way than with status 0. */
bool outcome_ended_badly(const struct outcome *outcome);
/* Whether one of its processes may have crashed, without the program's own end saying so. */
static inline bool outcome_hides_an_ending(const struct outcome *outcome)
{
	return outcome->lost_process && !outcome->signal;
}

/* Such as "SIGSEGV". */
struct label signal_name(int number);

#endif
