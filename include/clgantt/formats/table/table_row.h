/* Splits the lines of a table into cells. Zeroed, it is ready. */
#ifndef CLGANTT_FORMATS_TABLE_ROW_H
#define CLGANTT_FORMATS_TABLE_ROW_H

#include "clgantt/base/error.h"

enum { CELLS_MAX = 256 };

/* Any run of blanks, as a separator. */
#define BLANKS ' '

struct table_row {
	size_t count;
	char *texts[CELLS_MAX]; /* trimmed; they last until the next line is split */
	bool open;              /* a quoted cell goes on in the next line */
	struct quoted *quoted;
};

/* The line may be changed. While `open`, the row is not complete, and takes the next line too. */
bool table_row_split(struct table_row *cells, char *line, char separator, struct error *error);

/* Forgets an open row. */
void table_row_reset(struct table_row *cells);
/* Sets the error for more than CELLS_MAX cells, and returns false. */
bool table_row_refuse_width(struct error *error);

void table_row_free(struct table_row *cells);

#endif
