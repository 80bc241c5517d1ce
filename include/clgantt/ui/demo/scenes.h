/* The scenes of the demo, in their order. */
#ifndef CLGANTT_UI_SCENES_H
#define CLGANTT_UI_SCENES_H

#include "clgantt/ui/demo/scene.h"

enum { SCENE_COUNT = 10 };

extern const struct scene scenes[SCENE_COUNT];

/*
 * What the demo says of its measurements. A caption quotes only figures of the snapshots that are
 * drawn, and draws no conclusion from times that other load has spoilt.
 */

/* The setup, what the runs shown so far say, and what has spoilt them. */
void caption_write(const struct scene_result *measured, char *text, size_t size);

/* Each scene's own part, for the table of scenes. */
typedef void scene_caption(const struct scene_result *measured, char *text, size_t size);

scene_caption caption_race, caption_rates, caption_queues, caption_events, caption_barrier,
	caption_host_wait, caption_groups, caption_loss, caption_unlike, caption_flush;

#endif
