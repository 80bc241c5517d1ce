/* Empties the ring of records in a watched process's shared memory. */
#ifndef CLGANTT_WATCH_RECORD_READER_H
#define CLGANTT_WATCH_RECORD_READER_H

#include "clgantt/watch/losses.h"

struct record_reader {
	struct losses *losses;
	bool has_queue, has_command; /* some record has named a device; some was of a command */
	/* The lists of the record that is being read. */
	uint64_t more_waits[SHARED_WAITS_MAX];
	struct access accesses[ACCESSES_MAX];
};

void record_reader_read(struct record_reader *reader, struct watched_process *process);

#endif
