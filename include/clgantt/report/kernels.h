/* The table of kernels by name, as the report and the screen show it. */
#ifndef CLGANTT_REPORT_KERNELS_H
#define CLGANTT_REPORT_KERNELS_H

#include "clgantt/analysis/figures.h"
#include "clgantt/report/canvas.h"
#include "clgantt/trace/history.h"

/* Draws `most` of them, up to KERNELS_LISTED, from row `y` on; returns the row after the table. */
int kernels_draw(struct area area, int y, const struct history *history,
		 const struct figures *figures, unsigned most);

#endif
