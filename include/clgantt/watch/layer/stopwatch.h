/*
 * Measures a process's working time from its calls alone, so that no command needs an event. That
 * time runs from the first kernel's enqueue until the host learns that the last is complete. In a
 * program without kernels, transfers take their place. Zeroed, a stopwatch is ready.
 *
 * Set-up may launch kernels too, so two more things are left out. One is compiling. The other is a
 * long pause between kernels that does not recur: the two longest are cut to the third's length.
 */
#ifndef CLGANTT_WATCH_STOPWATCH_H
#define CLGANTT_WATCH_STOPWATCH_H

#include "clgantt/watch/trial_memory.h"

enum { STOPWATCH_QUEUES = 256, LONGEST_PAUSES = 3 };

struct stopwatch {
	struct working_time reading;
	bool has_kernel;
	int64_t first_ns;
	int64_t paused_ns; /* since when the host has known that no kernel is in flight; or 0 */
	int64_t build_ns;  /* when the first build since the last kernel began; or 0 */
	int64_t compiling_ns;
	int64_t pauses_ns[LONGEST_PAUSES]; /* the longest first */
	/* The queues that may have commands in flight. With more than fit, there are no pauses. */
	bool overflowed;
	unsigned busy_count;
	uint32_t busy[STOPWATCH_QUEUES];
};

void stopwatch_enqueue(struct stopwatch *watch, uint32_t queue, enum command_kind kind,
		       int64_t now_ns);
void stopwatch_begin_build(struct stopwatch *watch, int64_t now_ns);
/* The host, or a command of another queue, waits for the last command of this one. */
void stopwatch_await_queue(struct stopwatch *watch, uint32_t queue);
/* The host has learnt that something is complete. This is what changes `reading`. */
void stopwatch_end_wait(struct stopwatch *watch, int64_t now_ns);

#endif
