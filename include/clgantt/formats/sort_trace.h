/* Puts a loaded file in the order that a trace needs, whatever order the file had. */
#ifndef CLGANTT_FORMATS_SORT_TRACE_H
#define CLGANTT_FORMATS_SORT_TRACE_H

#include "clgantt/formats/loaded_trace.h"

/* What a file lacks and the user supplies; 0 for nothing. */
struct supplement {
	uint32_t groups;
	unsigned compute_units;
	struct span part;         /* the only one wanted, as for cut_trace */
	const char *tracks;       /* of a Chrome trace */
	const char *time_unit;    /* of times that name none */
	const char *suppress;     /* the path of a file of suppressions */
	const char *device_facts; /* the path of a report of `check --json` */
};

/* Numbers the queues and devices, and sorts the commands by device, segment and time. */
bool sort_trace(struct loaded_trace *loaded, struct supplement supplement, struct error *error);

/* Cuts a file down to the part of its time that the user asks for. */

/*
 * The file has been sorted. `part` counts from its first time; an end of 0 is its end, so that a
 * zeroed one changes nothing. Fails if nothing happens in that part.
 */
bool cut_trace(struct loaded_trace *loaded, struct span part, struct error *error);

#endif
