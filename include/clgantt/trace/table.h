/* Reads a recording, or a table of times as people print and save them (clgantt(5)). */
#ifndef CLGANTT_TRACE_TABLE_H
#define CLGANTT_TRACE_TABLE_H

#include "clgantt/trace/draft.h"
#include "clgantt/trace/source.h"

bool table_read(struct source *source, struct draft *draft, struct error *error);

#endif
