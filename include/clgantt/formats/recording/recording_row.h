/* One record as a row of a recording. */
#ifndef CLGANTT_FORMATS_RECORDING_ROW_H
#define CLGANTT_FORMATS_RECORDING_ROW_H

#include "clgantt/trace/access.h"
#include "clgantt/trace/command.h"

/* A longer wait list would not fit in a line that can be read again. */
enum { WAITS_RECORDED_MAX = 4096 };

struct recording_row {
	const struct command *command;
	const char *name, *device;
	struct id_list waits; /* at most WAITS_RECORDED_MAX */
	struct access_list accesses;
};

void recording_row_write_header(FILE *stream);
/* It does not lock the stream. */
void recording_row_write(const struct recording_row *row, FILE *stream);

#endif
