/* A checked record of a watched process, on its way into the trace. */
#ifndef CLGANTT_WATCH_ARRIVAL_H
#define CLGANTT_WATCH_ARRIVAL_H

#include "clgantt/watch/shared_memory.h"

/* The record's `name`, `device` and `stack` are now the viewer's own numbers. */
struct arrival {
	struct shared_record record;
	uint32_t process;
	uint16_t stack;       /* the trace's number; the record's `stack` is that of its site */
	uint64_t *more_waits; /* after the first */
	struct access *accesses;
	/* 0 unless it was still going on when watching ended, at `seen_ns`; else when it began. */
	int64_t unfinished_since_ns;
};

/*
 * Makes a process's own number for a queue, a thread, an event or an object unique among all
 * processes. A number may be an address, since those leave their top 16 bits free.
 */
static inline uint64_t process_key(uint32_t process, uint64_t number)
{
	return (uint64_t)(process % UINT16_MAX) << 48 | (number & ((UINT64_C(1) << 48) - 1));
}

#endif
