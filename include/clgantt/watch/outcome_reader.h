/* Reads what a watched process has in flight, and what has failed in it. */
#ifndef CLGANTT_WATCH_OUTCOME_READER_H
#define CLGANTT_WATCH_OUTCOME_READER_H

#include "clgantt/watch/watched_process.h"

struct outcome_reader {
	const struct viewer *viewer;
	int64_t read_ns;
	struct outcome of_ended; /* the processes that have ended */
};

/* Call it often. It renews the trace's outcome, and the open bars of the charts. */
void outcome_reader_poll(struct outcome_reader *reader, struct watched_process *const *processes,
			 unsigned count);
/*
 * Reads a process for the last time, after all its records. What was running becomes a record
 * that ends now, and counts as received.
 */
void outcome_reader_end_process(struct outcome_reader *reader, struct watched_process *process);
/* Gives the trace its final outcome, once all processes have been ended. */
void outcome_reader_close(struct outcome_reader *reader);

/* These add one process's commands in flight, and its failures, to an outcome. */
void flight_reader_read(struct watched_process *process, bool is_last, struct outcome *outcome);
void failure_reader_read(struct watched_process *process, struct outcome *outcome);

#endif
