/* The Kernels view: the figures of each kernel, by name. */
#include "clgantt/ui/common/table_page.h"

static void draw(void *state, struct view_context *context, struct area area)
{
	const struct figures *figures = &context->measured.result.figures;

	table_page_draw(
		state, area,
		kernel_table(&context->device->history, figures, &context->source->trace.shapes),
		figures->kernel_names ? "" : "No kernel has times of its own.");
}

const struct view kernels_view = {"Kernels",
				  IN_WATCH | IN_FILE,
				  sizeof(struct table_page),
				  .is_text = true,
				  .needs_room = true,
				  .draw = draw,
				  .key = table_page_key,
				  .click = table_page_click,
				  .free = table_page_free};
