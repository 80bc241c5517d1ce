/* The demo's pages: one for each scene, a summary, and a closing page. */
#ifndef CLGANTT_UI_PAGES_H
#define CLGANTT_UI_PAGES_H

#include "clgantt/ui/demo/scene.h"
#include "clgantt/ui/demo/scenes.h"

/* A scene on the screen: its listing, and under it the runs on one time axis. */
void scene_page_draw(struct area area, const struct scene_result *measured,
		     const struct view_context *context);

/* The time that the axis of a scene with bursts spans; 0 until a run is there to show. */
int64_t scene_page_axis_ns(const struct scene_result *measured);
/* The time per column at which all of a scene's runs can be read; 0 likewise. */
int64_t scene_page_cell_ns(const struct scene_result *measured, int columns);

/* Draws a scene's calls, or in a low area only the changed lines. Returns the next row. */
int listing_draw(struct area area, const struct scene_result *measured);

/* The line in which a run differs from the first run. */
const struct code_line *listing_change(const struct code_line *listing, unsigned run);

/* Each scene's changed line, and what it did on this device. */
void summary_page_draw(struct area area, const struct scene_result measured[SCENE_COUNT]);

/* The commands with which to try the same on one's own program, and what stood out. */
void closing_page_draw(struct area area, const struct scene_result measured[SCENE_COUNT]);
void closing_page_caption(const struct scene_result measured[SCENE_COUNT], char *text, size_t size);

#endif
