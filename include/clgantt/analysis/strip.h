/*
 * The last minute at a glance: the wall speed-up over time, and each change of settings. It
 * accumulates apart from the history, which a storm of kernels fills in seconds. Zeroed, it is
 * empty.
 */
#ifndef CLGANTT_ANALYSIS_STRIP_H
#define CLGANTT_ANALYSIS_STRIP_H

#include "clgantt/trace/command.h"

enum { STRIP_BINS = 640, STRIP_MARKS = 64 };

#define STRIP_BIN_NS (100 * MS)
#define STRIP_SPAN_NS (60 * SECOND)

struct strip {
	struct strip_bin {
		int64_t index;
		double work_ns; /* what the kernels in it would take one by one */
	} bins[STRIP_BINS];
	struct strip_mark {
		int64_t time_ns;
		char label[32];
	} marks[STRIP_MARKS];
	unsigned mark_count;
};

void strip_add(struct strip *strip, const struct command *command);
void strip_mark(struct strip *strip, int64_t time_ns, const char *label);

/* The mean speed-up over the bins of the window in which kernels ran; NAN if there are none. */
double strip_value(const struct strip *strip, struct span window);

#endif
