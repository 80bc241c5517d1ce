/* The screen and its parts. Each part is drawn by the file of its name. */
#ifndef CLGANTT_UI_SCREEN_H
#define CLGANTT_UI_SCREEN_H

#include "clgantt/ui/common/view.h"
#include "clgantt/ui/monitor.h"

/* Draws the whole screen on a canvas in memory. */
void screen_draw(struct monitor *monitor, struct canvas *canvas);

/* The rows above the body: the title, the settings, and the tabs. */
void header_draw_title(struct area area, const struct view_context *context);
void header_draw_settings(struct area area, struct monitor *monitor);
/* On the frame's top border. `with_caveats` adds the caveats, or else a key to the colours. */
void header_draw_tabs(struct area area, struct monitor *monitor, bool with_caveats);

/* The row of headline figures under the body. */
void tiles_draw(struct area area, const struct view_context *context);

/* Graphs the last minute or a whole file. The area includes the bottom border, for its labels. */
void graph_draw(struct area area, struct monitor *monitor);

/* The rows under the frame: the sentence, and the key bar. */
void footer_draw_sentence(struct area area, const struct monitor *monitor);
void footer_draw_keys(struct area area, struct monitor *monitor);

/* A sentence that names the key to try next, given the findings; empty if there is none. */
void hint_write(const struct monitor *monitor, char *text, size_t size);

/* Draws the open popup: help, details, a refusal, or the question on quitting. */
void popups_draw(struct area screen, struct monitor *monitor);

/* The popup that tells all that is known about the selected command. */
page_painter details_paint;

#endif
