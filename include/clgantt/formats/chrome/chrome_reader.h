/* Reads any Chrome trace of a device's work, with the host's OpenCL calls if it has them. */
#ifndef CLGANTT_FORMATS_CHROME_READER_H
#define CLGANTT_FORMATS_CHROME_READER_H

#include "clgantt/formats/chrome/chrome_events.h"

/* `tracks` is the value of --tracks, or NULL. */
bool chrome_read(struct text_file *input, const char *tracks, struct loaded_trace *loaded,
		 struct error *error);

#endif
