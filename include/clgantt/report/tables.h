/*
 * The tables of kernels and of call sites, for the reports and the views alike. A table is built
 * as rows of cells, which can then be sorted, and drawn at any width.
 */
#ifndef CLGANTT_REPORT_TABLES_H
#define CLGANTT_REPORT_TABLES_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/chart/canvas.h"

#include <jansson.h>

enum { TABLE_COLUMNS_MAX = 12, TABLE_TITLE_SIZE = 480 };

struct table_column {
	const char *heading;
	int rank; /* on a narrow page, the columns with the highest rank are left out first */
};

/* The records that a row stands for: those of a kernel's name, or else of a site. */
struct row_subject {
	bool is_kernel;
	uint16_t number;
	uint16_t after; /* of the host's own code: the site of the call before it; else 0 */
};

struct report_row {
	char title[TABLE_TITLE_SIZE];
	char brief[TABLE_TITLE_SIZE]; /* for where the titles do not fit; may be empty */
	char more[TABLE_TITLE_SIZE];  /* all about it that a narrow table may leave out */
	unsigned mark;                /* the look of a square before it; 0 for none */
	struct row_subject subject;
	unsigned place; /* as it was built */
	struct report_cell {
		struct label label; /* empty for nothing; a column with nothing in it is left out */
		double value;       /* to sort by */
	} cells[TABLE_COLUMNS_MAX];
};

/* It owns its rows, of which the weightiest come first. */
struct report_table {
	const char *heading;                /* of the titles */
	const struct table_column *columns; /* up to one without a heading */
	unsigned count, unlisted;
	struct report_row *rows;
	int sorted_by; /* a column's index plus 1; 0 for the order in which it was built */
};

/* `shapes` may be NULL. */
struct report_table kernel_table(const struct history *history, const struct figures *figures,
				 const struct launch_shapes *shapes);
/* The calls of a watched program, and its own code between them. It is empty for other sources. */
struct report_table site_table(const struct result *result);
void report_table_free(struct report_table *table);

/* Puts the largest first. */
void report_table_sort(struct report_table *table, int sorted_by);
/* What `sorted_by` becomes, one step on among the columns that are shown at this width. */
int report_table_next_sort(const struct report_table *table, int width, int step);

struct table_window {
	unsigned first, count;
	unsigned chosen; /* a row's index plus 1, or 0 */
};

/* Draws the headings and some rows from row `y` on. Returns the next row. */
int report_table_draw(struct area area, int y, const struct report_table *table,
		      struct table_window window);
/* Draws the first `most` rows, if any, and frees the table. The heading says how many it has. */
int report_table_draw_top(struct area area, int y, struct report_table table, unsigned most);

/* Such as "at most 44MiB in memory objects at once"; empty if it is not known. */
struct site_text memory_describe(const struct memory_figures *memory);

/* Adds `per_kernel`, `per_site`, `host_code` and `memory`. */
void tables_json_add(json_t *object, const struct result *result);

#endif
