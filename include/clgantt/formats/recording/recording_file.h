/* Finds the file for a recording, and keeps other runs out of it for as long as it is open. */
#ifndef CLGANTT_FORMATS_RECORDING_FILE_H
#define CLGANTT_FORMATS_RECORDING_FILE_H

#include "clgantt/base/error.h"

#include <limits.h>

/* A recording begins with this and its format's number. */
#define RECORDING_SIGNATURE "# format="

struct recording_file {
	FILE *stream;
	char path[PATH_MAX];
	bool in_folder; /* its name was chosen here */
};

/*
 * A folder, or a path that ends in '/', gets a new file named by host and process. Any other path
 * must be new, or with `replace` be empty or an earlier recording, which is not yet emptied.
 */
bool recording_file_open(struct recording_file *file, const char *path, bool replace,
			 struct error *error);

#endif
