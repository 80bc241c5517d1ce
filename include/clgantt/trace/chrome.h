/*
 * Reads the Chrome trace that Intel's cliloader writes with -cdt, event by event, even if it is cut
 * short.
 */
#ifndef CLGANTT_TRACE_CHROME_H
#define CLGANTT_TRACE_CHROME_H

#include "clgantt/trace/draft.h"
#include "clgantt/trace/source.h"

/* From the first bytes of a source that has been started. */
bool chrome_recognises(const struct source *source);

bool chrome_read(struct source *source, struct draft *draft, struct error *error);

#endif
