/*
 * A view fills the body of the screen. It is one file that defines a struct view, and one row in
 * ui/views/views.h. It sees only its own state, which starts zeroed, and the shared context.
 */
#ifndef CLGANTT_UI_VIEW_H
#define CLGANTT_UI_VIEW_H

#include "clgantt/ui/common/action.h"
#include "clgantt/ui/common/layout.h"
#include "clgantt/ui/common/view_context.h"

/* The sentence under the frame, and the key to try next. */
struct caption {
	char text[1024], hint[256];
};

/* Only `draw` is needed; any other operation may be NULL. */
struct view {
	const char *name; /* on its tab */
	unsigned places;  /* where it is offered */
	size_t state_size;
	bool is_text;          /* the wheel scrolls it, and a popup hides it */
	bool needs_room;       /* on a short screen, the tiles and the graph make way for it */
	bool needs_no_figures; /* it can be drawn before anything has been measured */

	/* Whether a source has anything for it; without this, each has. */
	bool (*suits)(const struct source *source);
	/* Each time that it comes into sight. */
	void (*open)(void *state, struct view_context *context);
	void (*draw)(void *state, struct view_context *context, struct area area);
	/* Each returns whether it has dealt with the input. */
	bool (*key)(void *state, struct view_context *context, enum action_id action, int argument);
	bool (*refused)(void *state, struct view_context *context, const struct error *error);
	void (*click)(void *state, struct view_context *context, int x, int y);
	/* As time passes, whether or not it is in sight. */
	void (*tick)(void *state, struct view_context *context);
	void (*free)(void *state);
	/* A number to show on its tab; 0 for none. */
	int (*count)(const struct view_context *context);

	/* For a view that runs the whole screen, as the demo does: */
	/* Drawn in place of the tabs. Returns the column after it. */
	int (*draw_title)(const void *state, const struct view_context *context, struct area area);
	/* Shown in place of the diagnosis. */
	void (*caption)(const void *state, const struct view_context *context,
			struct caption *caption);
	/* The parts of the screen that it wants. */
	unsigned (*parts)(const void *state);
};

wchar_t progress_spinner(const struct view_context *context, const struct canvas *canvas);
/* Says what the source is doing, in the middle of the area. */
void progress_draw(struct area area, const struct view_context *context);

/* Draws from row `y` on, which may lie above the area, and returns the row after the text. */
typedef int page_painter(struct area area, int y, const struct view_context *context);

/* Text that may be longer than its area, and scrolls. Zeroed, it is at its beginning. */
struct text_page {
	int scroll;    /* in rows */
	bool from_end; /* it shows the end of the text, and scrolls back from there */
};

int text_page_height(int width, struct area area, page_painter *paint,
		     const struct view_context *context);
void text_page_draw(struct text_page *page, struct area area, page_painter *paint,
		    const struct view_context *context);

/* The operations of a view whose state is a struct text_page. */
void text_page_open(void *state, struct view_context *context);
bool text_page_key(void *state, struct view_context *context, enum action_id action, int argument);

#endif
