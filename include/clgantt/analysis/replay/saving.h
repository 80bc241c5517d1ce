/* The changes that a replay can make to a program, and what it finds that they would gain. */
#ifndef CLGANTT_ANALYSIS_SAVING_H
#define CLGANTT_ANALYSIS_SAVING_H

#include "clgantt/analysis/replay/device_model.h"

enum change {
	CHANGE_QUEUES = 1 << 0,       /* a queue no longer orders its commands */
	CHANGE_LISTS = 1 << 1,        /* nor do wait lists and barriers */
	CHANGE_COPIES = 1 << 2,       /* transfers have queues of their own */
	CHANGE_WAITS = 1 << 3,        /* the host does not wait between kernels */
	CHANGE_USER_EVENTS = 1 << 4,  /* they are set before anything waits for them */
	CHANGE_FLUSH = 1 << 5,        /* each command is flushed at once */
	CHANGE_REBUILDS = 1 << 6,     /* the same code is built once */
	CHANGE_VERSIONS = 1 << 7,     /* nothing is built between kernels */
	CHANGE_ALLOCATIONS = 1 << 8,  /* nothing is made or released again between kernels */
	CHANGE_PINNED = 1 << 9,       /* transfers use pinned memory */
	CHANGE_QUEUE_LIMIT = 1 << 10, /* the driver runs any number of queues at once */
	/* No program can make these two. They show what stands in the way of the others. */
	CHANGE_ENDLESS_DEVICE = 1 << 11,
	CHANGE_NO_SHARED_DATA = 1 << 12,
	/* After any of these, commands keep the order that their accesses need. */
	CHANGES_OF_ORDER = CHANGE_QUEUES | CHANGE_LISTS | CHANGE_COPIES | CHANGE_WAITS,
	/* After any of these, a command that had to wait for room on the device may not have to. */
	CHANGES_OF_ROOM = CHANGE_QUEUES | CHANGE_LISTS | CHANGE_COPIES | CHANGE_QUEUE_LIMIT
};

/* What a replay had to take for granted. */
enum assumption {
	ASSUME_RESULTS_CAN_WAIT = 1 << 0,
	ASSUME_SECOND_BUFFERS = 1 << 1,
	ASSUME_SEPARATE_QUEUES = 1 << 2, /* in place of an out-of-order one that is run in order */
	ASSUME_READY_BUFFERS = 1 << 3,
	ASSUME_NO_COMPETITION = 1 << 4,
	ASSUME_ONLY_READ = 1 << 5,
	ASSUME_OWN_ELEMENTS = 1 << 6,
	ASSUME_INDEPENDENT = 1 << 7,
	ASSUME_NO_QUEUE_LIMIT = 1 << 8,
	ASSUME_HOST_WAITED = 1 << 9,
	ASSUME_INSTANT_COPIES = 1 << 10,
	ASSUME_EARLY_USER_EVENTS = 1 << 11,
	/* These take the best case for a fact that is not known, so they give only a bound. */
	ASSUMPTIONS_OF_A_BOUND = ASSUME_NO_COMPETITION | ASSUME_ONLY_READ | ASSUME_OWN_ELEMENTS |
				 ASSUME_INDEPENDENT | ASSUME_NO_QUEUE_LIMIT | ASSUME_HOST_WAITED |
				 ASSUME_INSTANT_COPIES | ASSUME_EARLY_USER_EVENTS
};

enum saving_basis { SAVING_UNKNOWN, SAVING_ESTIMATE, SAVING_UPPER_BOUND };

/* Whether a cure gains anything by itself, and if not, why not. */
enum payoff {
	PAYOFF_ALONE,
	/* It can gain once these are cured too. */
	PAYOFF_WITH_OTHER_CURES,
	PAYOFF_WITHOUT_WAITS,
	/* It gains nothing, even at best. */
	NO_PAYOFF_FULL_DEVICE,
	NO_PAYOFF_CHAIN,
	NO_PAYOFF_OTHER_PACE
};

/* Zeroed, it is not known. */
struct saving {
	enum saving_basis basis;
	int64_t ns;
	enum payoff payoff;
	bool may_be_loss; /* it rests on more overlap, and what overlaps may compete */
};

static inline bool saving_is_futile(const struct saving *saving)
{
	return saving->payoff >= NO_PAYOFF_FULL_DEVICE;
}

/* Whether a run has a prediction, and if not, why not. */
enum prediction_status {
	PREDICTION_NOT_TRIED,
	PREDICTION_MADE,
	PREDICTION_OWN_WORKLOAD,
	PREDICTION_SPREAD,
	PREDICTION_NO_TIMES,
	PREDICTION_NO_ENQUEUES,
	PREDICTION_INCOMPLETE,
	PREDICTION_SLOWED,
	PREDICTION_POOR_REPLAY
};

/* Of a whole run. Zeroed, none has been tried. */
struct prediction {
	enum prediction_status status;
	struct saving together;       /* of all the findings' cures */
	int64_t total_ns, working_ns; /* as measured */
	int64_t replay_ns;            /* with no change; 0 if it was not replayed */
	uint64_t records, replayed_records;
	unsigned changes, assumptions;
	struct device_model model;
};

/* What a prediction says: each saving, and what was assumed. */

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
/* For a saving that may be a loss, says that and how to measure the cure, with no full stop. */
const char *saving_doubt(unsigned cure);
/* A clause: the one assumption that could make this cure wrong. NULL if there is none. */
const char *saving_main_assumption(unsigned cure, const struct prediction *prediction);
/* What to say in place of the advice where a cure is futile. */
const char *saving_advice(const struct saving *saving);

/* Why there is no prediction, as a clause; empty if there is one, or none was tried. */
struct saving_text prediction_why_not(const struct prediction *prediction);
/*
 * The caption of a predicted chart. A chart's commands take turns and it has no margin, so it may
 * save less than the bound does; then both are given.
 */
struct saving_text prediction_describe_drawn(const struct prediction *prediction,
					     double length_share);
/* Clauses: the changes, what was taken for granted, and the device's facts with their sources. */
void prediction_list_assumptions(const struct prediction *prediction, struct assumption_list *list);

#endif
