/*
 * The host's part of the order. Once a thread has learnt that a command is complete, from a
 * blocking call, a status query or a callback, all that it enqueues comes after that command. This
 * tells whether that is why an enqueue came when it did. Zeroed, no thread has waited.
 */
#ifndef CLGANTT_ANALYSIS_HOST_WAITS_H
#define CLGANTT_ANALYSIS_HOST_WAITS_H

#include "clgantt/trace/command.h"

enum { THREADS_KEPT = 64 };

struct host_waits {
	int64_t last_enqueue_ns; /* by any thread */
	unsigned threads;        /* the highest that is in use, plus 1 */
	struct thread_waits {
		struct span last;  /* its latest wait for a command that was not yet complete */
		uint32_t last_id;  /* of that wait's record; 0 if there is none */
		bool blocked;      /* the thread could do nothing else during that wait */
		int64_t waited_ns; /* in all such waits since its last kernel */
	} each[THREADS_KEPT];
};

/* Takes a wait or a query, of commands that were all done at `done_ns`. False if it held no one. */
bool host_waits_add(struct host_waits *waits, const struct command *call, int64_t done_ns);

struct host_delay {
	/* Of the wait that held the enqueue back; 0 if the host was simply late. */
	uint32_t wait_id;
	int64_t waited_ns; /* for a kernel: the time spent in such waits since the one before */
};

/* Takes each command that is enqueued, at `enqueued_ns`. */
struct host_delay host_waits_before(struct host_waits *waits, const struct command *command,
				    int64_t enqueued_ns);

#endif
