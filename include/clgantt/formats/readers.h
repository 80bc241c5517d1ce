/* The readers. Each fills an empty loaded trace from an input that has been started. */
#ifndef CLGANTT_FORMATS_READERS_H
#define CLGANTT_FORMATS_READERS_H

#include "clgantt/formats/chrome/chrome_events.h"
#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/text_file.h"

/* Reads a recording, or a table of times as people print and save them (clgantt(5)). */
bool table_read(struct text_file *input, struct loaded_trace *loaded, struct error *error);

/* Reads labelled times among a program's other output. `recognised` says whether it found any. */
bool log_read(struct text_file *input, struct loaded_trace *loaded, bool *recognised,
	      struct error *error);

/* Reads a Chrome trace, with any OpenCL calls in it. `tracks` is the value of --tracks, or NULL. */
bool chrome_read(struct text_file *input, const char *tracks, struct loaded_trace *loaded,
		 struct error *error);

#endif
