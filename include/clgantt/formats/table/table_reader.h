/* Reads a recording, or a table of times as people print and save them (clgantt(5)). */
#ifndef CLGANTT_FORMATS_TABLE_READER_H
#define CLGANTT_FORMATS_TABLE_READER_H

#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/text_file.h"

bool table_read(struct text_file *input, struct loaded_trace *loaded, struct error *error);

#endif
