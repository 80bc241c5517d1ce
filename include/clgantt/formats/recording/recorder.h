/*
 * Listens to a trace and writes it to a recording, on a thread of its own. A disk that stalls
 * holds the listener up once, briefly; what then does not fit in its ring is counted as dropped.
 */
#ifndef CLGANTT_FORMATS_RECORDER_H
#define CLGANTT_FORMATS_RECORDER_H

#include "clgantt/trace/trace.h"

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

#endif
