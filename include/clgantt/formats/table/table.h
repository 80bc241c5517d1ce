/* A table while it is being read: its current row, and the segment that the row belongs to. */
#ifndef CLGANTT_FORMATS_TABLE_H
#define CLGANTT_FORMATS_TABLE_H

#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/table/table_layout.h"

/* Follows which segment a table's rows belong to. Set `loaded`, then call table_segments_begin. */
struct table_segments {
	struct loaded_trace *loaded;
	unsigned recordings;                  /* that have begun in this file */
	size_t current;                       /* the segment that rows go to */
	size_t rows_before;                   /* read before it began */
	uint32_t labels[LOADED_SEGMENTS_MAX]; /* each segment's number in the file */
	/* The segments that rows have named by device since the last began, to save a search. */
	uint32_t found[TRACE_DEVICES_MAX];
	unsigned found_count;
};

struct loaded_segment *table_segments_current(const struct table_segments *segments);
/* Whether any row was read since the last segment began. */
bool table_segments_has_rows(const struct table_segments *segments);
bool table_segments_begin(struct table_segments *segments, bool same_device, struct error *error);
/* Each recording in a file numbers its segments anew. */
void table_segments_begin_recording(struct table_segments *segments);
/* A number that was seen before resumes that segment: several devices' rows may alternate. */
bool table_segments_select(struct table_segments *segments, const char *value, struct error *error);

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
bool table_read_command(struct table *table, struct error *error);

#endif
