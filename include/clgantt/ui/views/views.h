/* The one table of views, in the order of their tabs. */
#ifndef CLGANTT_UI_VIEWS_VIEWS_H
#define CLGANTT_UI_VIEWS_VIEWS_H

#include "clgantt/ui/common/view.h"

/* clang-format off */
#define VIEWS(X) \
	X(CHART, chart_view) \
	X(UNITS, units_view) \
	X(MODES, modes_view) \
	X(PROGRAM_MODES, program_modes_view) \
	X(KERNELS, kernels_view) \
	X(SITES, sites_view) \
	X(FINDINGS, findings_view) \
	X(OUTPUT, output_view) \
	X(DEMO, demo_view)
/* clang-format on */

#define VIEW_ID(id, view) VIEW_##id,
enum view_id { VIEWS(VIEW_ID) VIEW_COUNT };

extern const struct view *const views[VIEW_COUNT];

#endif
