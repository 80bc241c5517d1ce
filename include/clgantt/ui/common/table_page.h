/* A table that fills a view. It sorts, and its rows lead to their commands on the chart. */
#ifndef CLGANTT_UI_COMMON_TABLE_PAGE_H
#define CLGANTT_UI_COMMON_TABLE_PAGE_H

#include "clgantt/ui/common/view.h"

/* Zeroed, it is at its first row. */
struct table_page {
	struct report_table table;
	struct box rows; /* as last drawn */
	int chosen, first;
	int sorted_by;
};

/* Takes a new table over. A view also does so as it opens, since keys may come before a frame. */
void table_page_fill(struct table_page *page, struct report_table table);
/* Under the table stand more of the chosen row, and a `note`. */
void table_page_draw(struct table_page *page, struct area area, const char *note);

/* The operations of a view whose state is a struct table_page. */
bool table_page_key(void *state, struct view_context *context, enum action_id action, int argument);
void table_page_click(void *state, struct view_context *context, int x, int y);
void table_page_free(void *state);

/*
 * Selects the next or the previous command of the row that was last followed, or with 0 its
 * longest. If there is none, it says so and returns false.
 */
bool table_page_follow(struct view_context *context, int direction);

#endif
