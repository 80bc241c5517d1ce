/* Reads a trace file of any format that clgantt knows. */
#ifndef CLGANTT_FORMATS_TRACE_FILE_H
#define CLGANTT_FORMATS_TRACE_FILE_H

#include "clgantt/formats/loaded_trace.h"

#include <stdio.h>

/* Fills an empty trace, which must be freed after a failure too. `path` is for messages. */
bool trace_file_read(FILE *file, const char *path, struct supplement supplement,
		     struct trace *trace, struct error *error);

#endif
