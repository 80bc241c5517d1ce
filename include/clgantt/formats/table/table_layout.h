/* What a table's first lines tell about it: its separator, and which column is where. */
#ifndef CLGANTT_FORMATS_TABLE_LAYOUT_H
#define CLGANTT_FORMATS_TABLE_LAYOUT_H

#include "clgantt/base/error.h"
#include "clgantt/formats/loaded_trace.h"
#include "clgantt/formats/table/columns.h"
#include "clgantt/formats/text_file.h"

enum { CELLS_MAX = 256 };

/* Any run of blanks, as a separator. */
#define BLANKS ' '

/* The cells of a table's row. Zeroed, it is ready for the first line. */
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

void table_row_free(struct table_row *cells);

struct table_layout {
	char separator;
	bool has_header;
	bool end_is_length;         /* the cell of the end holds a duration */
	bool groups_are_items;      /* the cell of the groups holds the global size */
	bool name_is_last;          /* without a header, a word follows the numbers */
	size_t width;               /* in cells; without a header, in numbers */
	int at[COLUMN_COUNT];       /* the cell of each column, or -1 */
	bool by_name[COLUMN_COUNT]; /* its heading is the column's own name, not an alias */
	int digits[COLUMN_COUNT];   /* its unit, as column_find gives it */
	struct number_style styles[COLUMN_COUNT];
};

enum line_type { LINE_WORDS, LINE_HEADER, LINE_NUMBERS };

/* Sets the layout if the line is a header, or a row that needs none. Fails if it is nearly one. */
bool table_layout_guess(const char *line, struct table_row *cells, struct table_layout *layout,
			enum line_type *type, struct error *error);

/* How many cells table_layout_split_bare gives of a whole row. */
size_t table_layout_bare_cells(const struct table_layout *layout);

/* Splits a line of a table without a header, so that its label, or "", is the first cell. */
bool table_layout_split_bare(const struct table_layout *layout, char *line, struct table_row *cells,
			     struct error *error);

/*
 * Decides how each column's numbers are written, from the rows that are at hand. `first_row` is
 * the line just taken, or "" if that was the header.
 */
void table_layout_settle_styles(const struct text_file *input, const char *first_row,
				struct table_layout *layout);

/*
 * A column called Queue holds either queues or QUEUED times. This peeks at the rows after the
 * header, and changes the layout if they hold times. Fails where they could be either.
 */
bool table_layout_settle_queue(const struct text_file *input, struct table_layout *layout,
			       struct loaded_trace *loaded, struct error *error);

/* Whether a number called "queue" is a QUEUED time: large, and from half of START up to START. */
bool table_layout_queue_is_time(uint64_t number, uint64_t start);

#endif
