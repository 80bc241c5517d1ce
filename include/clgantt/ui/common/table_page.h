/* A table that fills a view. It sorts, and its rows lead to their commands on the chart. */
#ifndef CLGANTT_UI_COMMON_TABLE_PAGE_H
#define CLGANTT_UI_COMMON_TABLE_PAGE_H

#include "clgantt/ui/common/view.h"

/* Zeroed, it is at its first row. */
struct table_page {
	struct report_table table; /* as last drawn */
	struct box rows;           /* where those were */
	int chosen, first;
	int sorted_by;
};

/* Takes the table over. Under it stand more of the chosen row, and a `note`. */
void table_page_draw(struct table_page *page, struct area area, struct report_table table,
		     const char *note);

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
