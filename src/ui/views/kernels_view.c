/* The Kernels view: the figures of each kernel, by name. */
#include "clgantt/report/text_report.h"
#include "clgantt/ui/common/view.h"

static int paint(struct area area, int y, const struct view_context *context)
{
	if (!context->measured.result.figures.kernel_names)
		return area_paragraph(area, 0, y, ROLE_DIM, "No kernel has times of its own.");
	return kernel_table_draw(area, y, &context->device->history,
				 &context->measured.result.figures, KERNELS_LISTED);
}

static void draw(void *state, struct view_context *context, struct area area)
{
	text_page_draw(state, area, paint, context);
}

const struct view kernels_view = {"Kernels",       IN_WATCH | IN_FILE,  sizeof(struct text_page),
				  .is_text = true, .needs_room = true,  .open = text_page_open,
				  .draw = draw,    .key = text_page_key};
