/*
 * Listens to a trace and writes it to a recording, on a thread of its own. If the disk stalls, the
 * listener waits once, briefly. After that, what does not fit in the ring is counted as dropped.
 */
#ifndef CLGANTT_FORMATS_RECORDER_H
#define CLGANTT_FORMATS_RECORDER_H

#include "clgantt/base/error.h"
#include "clgantt/trace/trace.h"

#include <limits.h>

/*
 * NULL on error. The path is taken as by recording_file_open. An earlier recording is emptied when
 * the first segment comes; a folder is left as it was if none does.
 */
struct recorder *recorder_open(struct trace *trace, const char *path, bool replace,
			       struct error *error);

const char *recorder_path(const struct recorder *recorder);

/* Whether writing has failed; recorder_close tells why. */
bool recorder_has_failed(const struct recorder *recorder);

/* Writes the rest and the trace's caveats, and frees the recorder. Call it before trace_free. */
bool recorder_close(struct recorder *recorder, struct error *error);

/* A recording begins with this and its format's number. */
#define RECORDING_SIGNATURE "# format="

struct recording_file {
	FILE *stream;
	char path[PATH_MAX];
	bool in_folder; /* its name was chosen here */
};

/*
 * Opens the file, and keeps other runs out of it while it is open. A folder, or a path that ends in
 * '/', gets a new file named by host and process. Any other path must be new; with `replace` it may
 * also be an empty file or an earlier recording, which is not emptied yet.
 */
bool recording_file_open(struct recording_file *file, const char *path, bool replace,
			 struct error *error);

#endif
