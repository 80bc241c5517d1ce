/* Splits the lines of a table into cells. Zeroed, it is ready. */
#ifndef CLGANTT_TRACE_CELLS_H
#define CLGANTT_TRACE_CELLS_H

#include "clgantt/base/error.h"

enum { CELLS_MAX = 256 };

/* Any run of blanks, as a separator. */
#define BLANKS ' '

struct cells {
	size_t count;
	char *texts[CELLS_MAX]; /* trimmed; they last until the next line is split */
	bool open;              /* a quoted cell goes on in the next line */
	struct quoted *quoted;
};

/* The line may be changed. While `open`, the row is not complete, and takes the next line too. */
bool cells_split(struct cells *cells, char *line, char separator, struct error *error);

/* Forgets an open row. */
void cells_reset(struct cells *cells);
void cells_free(struct cells *cells);

#endif
