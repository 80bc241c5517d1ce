/*
 * Writes what it hears to a recording, on a thread of its own, so that a slow disk holds up no one:
 * what does not fit in its ring is counted as dropped.
 */
#ifndef CLGANTT_TRACE_RECORDER_H
#define CLGANTT_TRACE_RECORDER_H

#include "clgantt/trace/listener.h"

/*
 * NULL on error. With `replace`, a file that is an earlier recording is emptied when the first
 * segment comes; any other file with something in it is refused.
 */
struct recorder *recorder_open(const char *path, bool replace, struct error *error);

const struct listener *recorder_listener(const struct recorder *recorder);
const char *recorder_path(const struct recorder *recorder);

/* Nothing is noted in a recording that has no segment. */
void recorder_note(struct recorder *recorder, const char *note);

/* Whether writing has failed; recorder_close tells why. */
bool recorder_has_failed(const struct recorder *recorder);

/* Writes the rest, and frees the recorder. The sessions that it heard must still be there. */
bool recorder_close(struct recorder *recorder, struct error *error);

#endif
