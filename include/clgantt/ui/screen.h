/* The screen and its parts. Each part is drawn by the file of its name. */
#ifndef CLGANTT_UI_SCREEN_H
#define CLGANTT_UI_SCREEN_H

#include "clgantt/ui/common/text_page.h"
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

/* The graph under the tiles: of the last minute, or of a whole file. */

/* The area reaches down over the frame's bottom border, where changes of settings are named. */
void graph_draw(struct area area, struct monitor *monitor);

/* The rows under the frame: the sentence, and the key bar. */
void footer_draw_sentence(struct area area, const struct monitor *monitor);
void footer_draw_keys(struct area area, struct monitor *monitor);

/* Which key to try next, given what has been found. */

/* As a sentence; empty if there is none. */
void hint_write(const struct monitor *monitor, char *text, size_t size);

/* The boxes that open over the screen: help, details, a refusal, and the question on quitting. */

/* Draws the one that is open. */
void popups_draw(struct area screen, struct monitor *monitor);

/* The popup that tells all that is known about the selected command. */
page_painter details_paint;

#endif
