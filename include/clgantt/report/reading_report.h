/* Says how a file was read: its format, its unit, and how much of it was passed over. */
#ifndef CLGANTT_REPORT_READING_REPORT_H
#define CLGANTT_REPORT_READING_REPORT_H

#include "clgantt/chart/canvas.h"
#include "clgantt/trace/trace.h"

#include <jansson.h>

/* Returns the next free row. */
int reading_report_draw(struct area area, int y, const struct file_reading *reading);
json_t *reading_report_json(const struct file_reading *reading);

#endif
