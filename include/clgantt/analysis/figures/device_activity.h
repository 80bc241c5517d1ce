/* The figures that need commands in order of their starts: busy time, overlap, gaps, speed-up. */
#ifndef CLGANTT_ANALYSIS_DEVICE_ACTIVITY_H
#define CLGANTT_ANALYSIS_DEVICE_ACTIVITY_H

#include "clgantt/analysis/figures/figures.h"

struct device_activity *device_activity_new(const struct device_facts *device);
/* Takes timed work. `span` is the part of it that counts. */
void device_activity_add(struct device_activity *activity, const struct command *command,
			 struct span span);
/* Fills in its share of the figures, and frees the activity. */
void device_activity_finish(struct device_activity *activity, struct figures *figures);

#endif
