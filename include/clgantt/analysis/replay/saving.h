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
	CHANGES_OF_ORDER = CHANGE_QUEUES | CHANGE_LISTS | CHANGE_COPIES | CHANGE_WAITS
};

/* What a replay had to take for granted. */
enum assumption {
	ASSUME_RESULTS_CAN_WAIT = 1 << 0,
	ASSUME_SECOND_BUFFERS = 1 << 1,
	ASSUME_SEPARATE_QUEUES = 1 << 2, /* in place of an out-of-order one that is run in order */
	ASSUME_HOST_TAKES_CORE = 1 << 3,
	ASSUME_READY_BUFFERS = 1 << 4,
	ASSUME_ALL_WRITTEN = 1 << 5,
	ASSUME_OWN_ELEMENTS = 1 << 6,
	ASSUME_INDEPENDENT = 1 << 7,
	ASSUME_SMALL_KERNELS = 1 << 8,
	ASSUME_NO_QUEUE_LIMIT = 1 << 9,
	ASSUME_COPY_ENGINES = 1 << 10,
	ASSUME_HOST_WAITED = 1 << 11,
	ASSUME_INSTANT_COPIES = 1 << 12,
	ASSUME_EARLY_USER_EVENTS = 1 << 13,
	/* These take the best case for a fact that is not known, so they give only a bound. */
	ASSUMPTIONS_OF_A_BOUND = ASSUME_OWN_ELEMENTS | ASSUME_INDEPENDENT | ASSUME_SMALL_KERNELS |
				 ASSUME_NO_QUEUE_LIMIT | ASSUME_COPY_ENGINES | ASSUME_HOST_WAITED |
				 ASSUME_INSTANT_COPIES | ASSUME_EARLY_USER_EVENTS
};

enum saving_basis { SAVING_UNKNOWN, SAVING_ESTIMATE, SAVING_UPPER_BOUND };

/* What keeps a cure from gaining anything by itself. */
enum hindrance {
	HINDRANCE_NONE,
	/* It gains once these are cured too. */
	HINDRANCE_OTHER_FINDINGS,
	HINDRANCE_WAITS,
	/* It gains nothing. */
	HINDRANCE_FULL_DEVICE,
	HINDRANCE_CHAIN,
	HINDRANCE_OTHER_PACE
};

/* Zeroed, it is not known. */
struct saving {
	enum saving_basis basis;
	int64_t ns;
	enum hindrance hindrance;
};

static inline bool saving_is_futile(const struct saving *saving)
{
	return saving->hindrance >= HINDRANCE_FULL_DEVICE;
}

/* Why a run has no prediction. */
enum obstacle {
	OBSTACLE_NOT_TRIED,
	OBSTACLE_NONE,
	OBSTACLE_OWN_WORKLOAD,
	OBSTACLE_NO_TIMES,
	OBSTACLE_NO_ENQUEUES,
	OBSTACLE_INCOMPLETE,
	OBSTACLE_POOR_REPLAY
};

/* Of a whole run. Zeroed, none has been tried. */
struct prediction {
	enum obstacle obstacle;
	struct saving together;       /* of all the findings' cures */
	int64_t total_ns, working_ns; /* as measured */
	int64_t replay_ns;            /* with no change; 0 if it was not replayed */
	uint64_t records, replayed_records;
	unsigned changes, assumptions;
	struct device_model model;
};

#endif
