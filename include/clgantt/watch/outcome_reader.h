/* Reads what a watched process has in flight, and what has failed in it. */
#ifndef CLGANTT_WATCH_OUTCOME_READER_H
#define CLGANTT_WATCH_OUTCOME_READER_H

#include "clgantt/watch/record_merger.h"
#include "clgantt/watch/watched_process.h"

struct outcome_reader {
	struct trace *trace;
	struct record_merger *merger;
	struct symbols *symbols;
	int64_t opened_ns; /* no time of a process can be earlier */
	int64_t read_ns;
	struct outcome of_ended; /* the processes that have ended */
};

/* Call it often. It renews the trace's outcome, and the open bars of the charts. */
void outcome_reader_poll(struct outcome_reader *reader, struct watched_process *const *processes,
			 unsigned count);
/*
 * Takes the last of a process, whose records have all been read. What was running becomes a record
 * that ends now, and counts as received.
 */
void outcome_reader_end_process(struct outcome_reader *reader, struct watched_process *process);
/* Gives the trace its final outcome, once all processes have been ended. */
void outcome_reader_close(struct outcome_reader *reader);

/* Its two halves. Each adds to the outcome. */
void flight_reader_read(const struct outcome_reader *reader, struct watched_process *process,
			bool is_last, struct outcome *outcome);
void failure_reader_read(const struct outcome_reader *reader, struct watched_process *process,
			 struct outcome *outcome);

#endif
