/* Sorts a table, chooses the columns that fit, and draws it. */
#include "clgantt/report/tables.h"

#include <stdlib.h>

enum { GAP = 2, MARK_WIDTH = 2, TITLE_WIDTH_WANTED = 44 };

struct layout {
	int title_width;
	bool is_brief;                 /* some title does not fit */
	int widths[TABLE_COLUMNS_MAX]; /* with the gap before each; 0 if it is left out */
};

static int title_width(const struct report_row *row, const char *text)
{
	return text_width(text) + (row->mark ? MARK_WIDTH : 0);
}

/* Returns the width of them all. */
static int measure_columns(const struct report_table *table, unsigned count, struct layout *layout)
{
	int all = 0;

	for (int column = 0; table->columns[column].heading; column++) {
		int width = 0;

		for (unsigned i = 0; i < count; i++)
			width = MAX(width, text_width(table->rows[i].cells[column].label.text));
		if (width)
			all += layout->widths[column] =
				GAP + MAX(width, text_width(table->columns[column].heading));
	}
	return all;
}

/* For the first `count` rows. */
static struct layout lay_out(const struct report_table *table, unsigned count, int width)
{
	struct layout layout = {text_width(table->heading)};
	int wanted = layout.title_width;
	int left = width - measure_columns(table, count, &layout);

	for (const struct report_row *row = table->rows; row < table->rows + count; row++) {
		layout.title_width = MAX(layout.title_width, title_width(row, row->title));
		wanted = MAX(wanted, title_width(row, *row->brief ? row->brief : row->title));
	}
	for (int rank = TABLE_COLUMNS_MAX; rank; rank--)
		for (int column = 0; table->columns[column].heading; column++)
			if (table->columns[column].rank == rank &&
			    left < MIN(wanted, TITLE_WIDTH_WANTED)) {
				left += layout.widths[column];
				layout.widths[column] = 0;
			}
	layout.is_brief = left < layout.title_width;
	layout.title_width = CLAMP(left, 0, layout.is_brief ? wanted : layout.title_width);
	return layout;
}

static int largest_first(const void *first, const void *second, void *sorted_by)
{
	const struct report_row *a = first;
	const struct report_row *b = second;
	int column = *(const int *)sorted_by - 1;

	if (column >= 0 && a->cells[column].value != b->cells[column].value)
		return a->cells[column].value > b->cells[column].value ? -1 : 1;
	return a->place < b->place ? -1 : a->place > b->place;
}

void report_table_sort(struct report_table *table, int sorted_by)
{
	table->sorted_by = sorted_by;
	qsort_r(table->rows, table->count, sizeof(*table->rows), largest_first, &sorted_by);
}

int report_table_next_sort(const struct report_table *table, int width, int step)
{
	struct layout layout = lay_out(table, table->count, width);
	int next = table->sorted_by;

	do
		next = (next + step + TABLE_COLUMNS_MAX + 1) % (TABLE_COLUMNS_MAX + 1);
	while (next && !layout.widths[next - 1]);
	return next;
}

static void draw_headings(struct area area, int y, const struct report_table *table,
			  const struct layout *layout)
{
	int x = layout->title_width;

	area_text(area, 0, y, ROLE_DIM, "%s", table->heading);
	for (int column = 0; table->columns[column].heading; column++) {
		bool sorts = table->sorted_by == column + 1;

		if (!layout->widths[column])
			continue;

		int start = area_text_before(area, x += layout->widths[column], y,
					     sorts ? ROLE_KEY : ROLE_DIM,
					     table->columns[column].heading);

		if (sorts)
			area_put(area, start - 1, y, ROLE_KEY, L'▼');
	}
}

static void draw_row(struct area area, int y, const struct report_row *row,
		     const struct layout *layout, unsigned look)
{
	struct area title = area_part(area, 0, 0, layout->title_width, area.box.height);
	int x = layout->title_width;

	for (int column = 0; look != ROLE_TEXT && column < area.box.width; column++)
		area_put(area, column, y, look, L' ');
	if (row->mark)
		area_put(title, 0, y, row->mark, L'■');
	area_text(title, row->mark ? MARK_WIDTH : 0, y, look, "%s",
		  layout->is_brief && *row->brief ? row->brief : row->title);
	for (int column = 0; column < TABLE_COLUMNS_MAX; column++)
		if (layout->widths[column])
			area_text_before(area, x += layout->widths[column], y, look,
					 row->cells[column].label.text);
}

int report_table_draw(struct area area, int y, const struct report_table *table,
		      struct table_window window)
{
	struct layout layout = lay_out(table, table->count, area.box.width);

	draw_headings(area, y++, table, &layout);
	for (unsigned i = window.first; i < MIN(window.first + window.count, table->count); i++)
		draw_row(area, y++, &table->rows[i], &layout,
			 i + 1 == window.chosen ? ROLE_TEXT + LOOK_REVERSE : ROLE_TEXT);
	return y;
}

int report_table_draw_top(struct area area, int y, struct report_table table, unsigned most)
{
	unsigned all = table.unlisted + table.count;
	struct label heading =
		units_label("%s (top %u of %u)", table.heading, MIN(table.count, most), all);

	table.count = MIN(table.count, most);
	if (table.count < all)
		table.heading = heading.text;
	if (table.count)
		y = report_table_draw(area, y, &table, (struct table_window){0, most});
	report_table_free(&table);
	return y;
}

void report_table_free(struct report_table *table)
{
	free(table->rows);
	*table = (struct report_table){0};
}
