/* Draws and scrolls a page of text. */
#include "clgantt/ui/common/view.h"

int text_page_height(int width, struct area area, page_painter *paint,
		     const struct view_context *context)
{
	return paint(area_part(area, 0, 0, width - 3, 0), 0, context);
}

void text_page_draw(struct text_page *page, struct area area, page_painter *paint,
		    const struct view_context *context)
{
	int hidden =
		MAX(text_page_height(area.box.width, area, paint, context) - area.box.height, 0);

	page->scroll = MIN(page->scroll, hidden);

	int above = page->from_end ? hidden - page->scroll : page->scroll;

	paint(area_part(area, 1, 0, area.box.width - 3, area.box.height), -above, context);
	if (above)
		area_put(area, area.box.width - 1, 0, ROLE_KEY, L'▲');
	if (above < hidden)
		area_put(area, area.box.width - 1, area.box.height - 1, ROLE_KEY, L'▼');
}

void text_page_open(void *state, struct view_context *context)
{
	((struct text_page *)state)->scroll = 0;
}

bool text_page_key(void *state, struct view_context *context, enum action_id action, int argument)
{
	struct text_page *page = state;

	if (action == ACTION_LANE)
		page->scroll = MAX(page->scroll + (page->from_end ? -argument : argument), 0);
	return action == ACTION_LANE;
}
