/*
 * Takes in what watched processes tell, checks it, and fills an archive with a session for each
 * device.
 */
#ifndef CLGANTT_WATCH_INTAKE_H
#define CLGANTT_WATCH_INTAKE_H
#include "clgantt/analysis/archive.h"
#include "clgantt/base/error.h"

/* NULL on error. */
struct intake *intake_open(struct archive *archive, struct error *error);
/* The value that WIRE_VARIABLE must have in those processes. */
const char *intake_address(const struct intake *intake);
/* A command that is still in flight holds later ones back for at most `patience_ns`. */
void intake_poll(struct intake *intake, int64_t patience_ns);
/* Takes the rest, notes what went amiss, closes the archive and frees the intake. */
void intake_close(struct intake *intake);

#endif
