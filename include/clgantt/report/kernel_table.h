/* The table of kernels by name, as the report and the screen show it. */
#ifndef CLGANTT_REPORT_KERNEL_TABLE_H
#define CLGANTT_REPORT_KERNEL_TABLE_H

#include "clgantt/analysis/figures/figures.h"
#include "clgantt/chart/canvas.h"
#include "clgantt/trace/history.h"

/* Draws `most` of them, up to KERNELS_LISTED, from row `y` on; returns the row after the table. */
int kernel_table_draw(struct area area, int y, const struct history *history,
		      const struct figures *figures, unsigned most);

#endif
