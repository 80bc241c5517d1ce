/* Makes a command of the cells in a table's row. */
#ifndef CLGANTT_FORMATS_TABLE_COMMAND_H
#define CLGANTT_FORMATS_TABLE_COMMAND_H

#include "clgantt/formats/table/table_layout.h"
#include "clgantt/formats/table/table_segments.h"

/* A row, and what the lines above it have said about how to read it. */
struct table {
	struct loaded_trace *loaded;
	struct table_row cells;
	struct table_layout layout;
	struct table_segments segments;
	bool is_recording;
	uint32_t id_base, last_id; /* each recording in a file counts its ids from 1 again */
	enum column_id time_columns[COLUMN_COUNT]; /* those of times and durations */
	size_t time_column_count;
};

/* The table must be zeroed. */
void table_init(struct table *table, struct loaded_trace *loaded);
/* "" if the row or the table lacks the column. */
const char *table_cell(const struct table *table, enum column_id id);
/* Adds the row's command to the trace. */
bool table_command_read(struct table *table, struct error *error);

#endif
