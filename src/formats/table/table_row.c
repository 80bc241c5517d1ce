/* Splits a line into cells; libcsv does it where there are quotes. */
#include "clgantt/formats/table/table_layout.h"

#include "clgantt/base/text.h"
#include "clgantt/formats/text_file.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

/* A row with quotes in it, which goes through libcsv. */
struct quoted {
	struct csv_parser parser;
	struct table_row *cells;
	size_t used, fed;
	bool blanks;
	char texts[TEXT_LINE_MAX + 2 * CELLS_MAX];
};

/* Past the limit, an empty cell is a spreadsheet's padding. Any other makes the row too wide. */
static void add(struct table_row *cells, char *text, size_t length)
{
	if (length && ((unsigned char)*text <= ' ' || (unsigned char)text[length - 1] <= ' '))
		text = text_trim(text);
	if (cells->count < CELLS_MAX)
		cells->texts[cells->count++] = text;
	else if (*text)
		cells->count = CELLS_MAX + 1;
}

static void on_cell(void *bytes, size_t length, void *context)
{
	struct quoted *quoted = context;
	char *text = quoted->texts + quoted->used;

	if ((quoted->blanks && !length) || quoted->used + length >= sizeof(quoted->texts))
		return;
	if (length)
		memcpy(text, bytes, length);
	text[length] = '\0';
	quoted->used += length + 1;
	add(quoted->cells, text, length);
}

static void on_row(int terminator, void *context)
{
	((struct quoted *)context)->cells->open = false;
}

void table_row_reset(struct table_row *cells)
{
	if (cells->quoted)
		csv_fini(&cells->quoted->parser, NULL, NULL, NULL);
	cells->open = false;
}

static bool split_quoted(struct table_row *cells, char *line, char separator, struct error *error)
{
	if (!cells->quoted) {
		cells->quoted = memory_zeroed(1, sizeof(struct quoted));
		cells->quoted->cells = cells;
		csv_init(&cells->quoted->parser, 0);
	}

	struct quoted *quoted = cells->quoted;
	size_t length = strlen(line);

	if (!cells->open)
		quoted->used = quoted->fed = 0;
	quoted->fed += length + 1;
	if (quoted->fed > TEXT_LINE_MAX + 1)
		return error_input(error, "a quote is not closed within %d bytes", TEXT_LINE_MAX);
	for (char *tab = line; separator == BLANKS && (tab = strchr(tab, '\t'));)
		*tab = ' ';
	quoted->blanks = separator == BLANKS;
	cells->open = true;
	csv_set_delim(&quoted->parser, (unsigned char)separator);
	csv_parse(&quoted->parser, line, length, on_cell, on_row, quoted);
	csv_parse(&quoted->parser, "\n", 1, on_cell, on_row, quoted);
	return true;
}

static void split_plain(struct table_row *cells, char *line, char separator)
{
	char *rest = NULL;

	if (separator == BLANKS) {
		for (char *cell = strtok_r(line, " \t", &rest); cell;
		     cell = strtok_r(NULL, " \t", &rest))
			add(cells, cell, strlen(cell));
		return;
	}
	for (bool more = true; more; line = rest + 1) {
		rest = strchrnul(line, separator);
		more = *rest;
		*rest = '\0';
		add(cells, line, (size_t)(rest - line));
	}
}

bool table_row_split(struct table_row *cells, char *line, char separator, struct error *error)
{
	if (!cells->open)
		cells->count = 0;
	if (!cells->open && !strchr(line, '"'))
		split_plain(cells, line, separator);
	else if (!split_quoted(cells, line, separator, error))
		return false;
	return cells->count <= CELLS_MAX || error_past_limit(error, CELLS_MAX, "columns");
}

void table_row_free(struct table_row *cells)
{
	if (cells->quoted)
		csv_free(&cells->quoted->parser);
	free(cells->quoted);
}
