/* The Units view: a lane for each compute unit. */
#include "clgantt/chart/gantt.h"
#include "clgantt/ui/common/chart_pane.h"
#include "clgantt/ui/common/panels.h"

static void draw(void *state, struct view_context *context, struct area area)
{
	struct chart_layout layout = layout_chart(area.box, 0, 0);
	const struct segment *segment = &context->measured.result.segment;
	char why[256] = "This device's clock cannot tell the compute units apart.";

	if (segment->evidence != EVIDENCE_DEVICE)
		TEXT_SET(why,
			 "Only the witness can tell which compute unit ran what, and the witness "
			 "is %s.",
			 segment->witness);
	if (!unit_lanes_count(context)) {
		area_paragraph(area, 1, 1, ROLE_DIM, why);
		return;
	}
	gantt_ruler_from(layout_bars(area, &layout, 0, 1), context->viewport.scale,
			 context_origin_ns(context));
	if (context->measured.result.health.dropped_unit_spans)
		area_text(layout_margin(area, &layout, 0), 1, 0, ROLE_WARN, "incomplete");

	int lines = layout_units_needs(area.box.height - 1, unit_lanes_count(context));

	unit_lanes_draw(area_part(area, 0, 1, area.box.width, lines), &layout, context);
	panels_draw(area_part(area, 0, lines + 2, area.box.width, area.box.height), context, NULL);
}

const struct view units_view = {"Units", IN_LIVE, .draw = draw};
