/* What a table's first lines tell about it: its separator, and which column is where. */
#ifndef CLGANTT_TRACE_SHAPE_H
#define CLGANTT_TRACE_SHAPE_H

#include "clgantt/trace/cells.h"
#include "clgantt/trace/columns.h"

struct shape_of_table {
	char separator;
	bool has_header;
	size_t width;               /* in cells; without a header, in numbers */
	int at[COLUMN_COUNT];       /* the cell of each column, or -1 */
	bool by_name[COLUMN_COUNT]; /* its heading is its own name, and not another of them */
	int digits[COLUMN_COUNT];   /* its unit, as column_find gives it */
};

enum line_type { LINE_WORDS, LINE_HEADER, LINE_NUMBERS };

/*
 * Sets the shape if the line is a header, or a row that needs none. Fails on one that is a faulty
 * try at either.
 */
bool shape_guess(const char *line, struct cells *cells, struct shape_of_table *shape,
		 enum line_type *type, struct error *error);

/* Splits a line of a table without a header, so that its label, or "", is the first cell. */
bool shape_split_bare(const struct shape_of_table *shape, char *line, struct cells *cells,
		      struct error *error);

#endif
