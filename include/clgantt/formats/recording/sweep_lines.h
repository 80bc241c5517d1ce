/*
 * A sweep in a recording. Among the first segment's lines is one for each swept setting, and later
 * comes one for each combination, numbered from 1, with its status, its segment and any reason:
 *
 *     # sweep=groups 1 2 4
 *     # combination=2 measured 2
 */
#ifndef CLGANTT_FORMATS_SWEEP_LINES_H
#define CLGANTT_FORMATS_SWEEP_LINES_H

#include "clgantt/trace/sweep_log.h"

/* Zeroed, there is none. */
struct loaded_sweep {
	struct sweep_log *log;
	unsigned recording; /* which it is of, where several have been joined in one file */
	uint32_t segments_before;
	bool more; /* a later recording holds a sweep too */
};

void sweep_lines_write(const struct sweep *sweep, FILE *stream);
void sweep_lines_write_outcome(const struct sweep_log *log, unsigned combination, FILE *stream);

/* Any other key changes nothing. `segment` counts the file's segments before the current one. */
bool sweep_lines_read(const char *key, char *value, unsigned recording, uint32_t segment,
		      struct loaded_sweep *loaded, struct error *error);

#endif
