/* Counts what is missing from the trace of a watched program, and tells the user. */
#ifndef CLGANTT_WATCH_LOSSES_H
#define CLGANTT_WATCH_LOSSES_H

#include "clgantt/watch/watched_process.h"

/* Of all processes. Zeroed, nothing is lost. */
struct losses {
	uint64_t unfinished;    /* commands that were enqueued and never reported */
	uint64_t refused;       /* records that failed the checks */
	uint64_t unwatched;     /* commands on devices past the last */
	uint64_t unordered;     /* commands that could not be given the order that was asked for */
	uint64_t dropped_calls; /* on the host, for which the ring had no room */
	bool has_commands;      /* some device has lost commands */
};

/*
 * Call it after reading the process's records. With `is_last`, commands that were enqueued and
 * never reported count as lost too.
 */
void losses_count(struct losses *losses, struct watched_process *process, bool is_last);
/* Adds the totals of a process that has been read for the last time. */
void losses_end_process(struct losses *losses, const struct watched_process *process);
/* Adds a note to the trace for each kind of loss. */
void losses_note(const struct losses *losses, struct trace *trace);

#endif
