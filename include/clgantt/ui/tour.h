/* The demo: it steers the monitor through the scenes, and ends with them all side by side. */
#ifndef CLGANTT_UI_TOUR_H
#define CLGANTT_UI_TOUR_H

#include "clgantt/ui/monitor.h"

void tour_start(struct monitor *monitor, bool manual);
void tour_free(struct tour *tour);

/*
 * The monitor calls these: with settled figures of what is wanted, on a refusal, and as time
 * passes.
 */
void tour_measured(struct monitor *monitor);
void tour_refused(struct monitor *monitor, const struct error *error);
void tour_tick(struct monitor *monitor);

void tour_step(struct monitor *monitor, int step);
void tour_toggle_manual(struct monitor *monitor, int unused);
void tour_other_device(struct monitor *monitor, int unused);

bool tour_is_summary(const struct tour *tour);

/* False if the scene is shown by the ordinary chart. */
bool tour_draw(struct area area, const struct monitor *monitor);

/* Returns the column after it. */
int tour_draw_title(struct area area, const struct monitor *monitor);

void tour_caption(const struct monitor *monitor, char *text, size_t size, char *hint,
		  size_t hint_size);

#endif
