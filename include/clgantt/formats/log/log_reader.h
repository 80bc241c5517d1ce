/* Reads the labelled times that a program or a tracer printed among its other output. */
#ifndef CLGANTT_FORMATS_LOG_READER_H
#define CLGANTT_FORMATS_LOG_READER_H

#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/text_file.h"

/* `recognised` says whether the file has labelled times, so that a failure is about them. */
bool log_read(struct text_file *input, struct loaded_trace *loaded, bool *recognised,
	      struct error *error);

#endif
