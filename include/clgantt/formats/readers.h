/* The readers. Each fills an empty loaded trace from an input that has been started. */
#ifndef CLGANTT_FORMATS_READERS_H
#define CLGANTT_FORMATS_READERS_H

#include "clgantt/formats/chrome/chrome_events.h"
#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/text_file.h"

/* Reads a recording, or a table of times as people print and save them (clgantt(5)). */
bool table_read(struct text_file *input, struct loaded_trace *loaded, struct error *error);

/* Reads the labelled times that a program or a tracer printed among its other output. */

/* `recognised` says whether the file has labelled times, so that a failure is about them. */
bool log_read(struct text_file *input, struct loaded_trace *loaded, bool *recognised,
	      struct error *error);

/* Reads any Chrome trace of a device's work, with the host's OpenCL calls if it has them. */

/* `tracks` is the value of --tracks, or NULL. */
bool chrome_read(struct text_file *input, const char *tracks, struct loaded_trace *loaded,
		 struct error *error);

#endif
