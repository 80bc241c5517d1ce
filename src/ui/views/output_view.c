/* The Output view: the end of what a watched program has printed. */
#include "clgantt/ui/common/view.h"

static int paint(struct area area, int y, const struct view_context *context)
{
	const char *output = context->source->output;

	return area_paragraph(area, 0, y, *output ? ROLE_TEXT : ROLE_DIM,
			      *output ? output : "The program has printed nothing.");
}

static void draw(void *state, struct view_context *context, struct area area)
{
	struct text_page *page = state;

	page->from_end = true;
	text_page_draw(page, area, paint, context);
}

const struct view output_view = {"Output",
				 IN_WATCH,
				 sizeof(struct text_page),
				 .is_text = true,
				 .needs_room = true,
				 .needs_no_figures = true,
				 .open = text_page_open,
				 .draw = draw,
				 .key = text_page_key};
