/*
 * The channel from a source's thread to the thread that reads it: segments, each followed by its
 * commands, unit spans and reports of health. The source gives each command and span its `step`,
 * and feed_drain gives it that step's name.
 */
#ifndef CLGANTT_TRACE_FEED_H
#define CLGANTT_TRACE_FEED_H

#include "clgantt/base/ring.h"
#include "clgantt/trace/device_trace.h"

/* One entry of a command's wait list. It is pushed before the command is. */
struct wait_entry {
	uint32_t waiter, awaited;
};

struct feed {
	struct ring segments, commands, wait_entries, unit_spans, healths;
	uint32_t last_id; /* for the source's thread */
};

void feed_init(struct feed *feed);
void feed_free(struct feed *feed);
/* For the reading thread: adds all that the feed holds to a trace. */
void feed_drain(struct feed *feed, struct device_trace *device);

#endif
