/* The Kernels view: the figures of each kernel, by name. */
#include "clgantt/ui/common/table_page.h"

static void fill(void *state, struct view_context *context)
{
	if (context->measured.valid)
		table_page_fill(state, kernel_table(&context->device->history,
						    &context->measured.result.figures,
						    &context->source->trace.shapes));
}

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct figures *figures = &context->measured.result.figures;

	fill(state, context);
	table_page_draw(state, area,
			figures->kernel_names ? "" : "No kernel has times of its own.");
}

const struct view kernels_view = {"Kernels",
				  IN_WATCH | IN_FILE,
				  sizeof(struct table_page),
				  .is_text = true,
				  .needs_room = true,
				  .open = fill,
				  .draw = draw,
				  .key = table_page_key,
				  .click = table_page_click,
				  .free = table_page_free};
