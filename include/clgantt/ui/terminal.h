/* The terminal, through curses: it shows a canvas and yields input. There is one per process. */
#ifndef CLGANTT_UI_TERMINAL_H
#define CLGANTT_UI_TERMINAL_H

#include "clgantt/chart/canvas.h"
#include "clgantt/source/source.h"
#include "clgantt/ui/common/action.h"

#include <stdio.h>

struct termios;

/* Reads standard input, and draws on `out`. `instead` is the command that needs no screen. */
bool terminal_open(FILE *out, const char *instead, struct error *error);
void terminal_close(void);

/* From another process, after the one that had the screen has died. */
void terminal_rescue(const struct termios *modes);

/* Gives the terminal back until the process is continued. */
void terminal_suspend(void);

/* Asks for the size anew. */
void terminal_measure(int *width, int *height);

/* Whether its own character set lacks the blocks that charts are drawn with. */
bool terminal_needs_ascii(void);

void terminal_show(const struct canvas *canvas, const struct theme *theme, bool afresh);

/* False if there is none waiting. */
bool terminal_read(struct input *input);

/* Shows a source on the terminal. */
struct screen_options {
	FILE *out;
	const char *theme;
	bool ascii;        /* the user's setting */
	bool demo, manual; /* the demo, and whether it advances only by key */
	bool utf8;         /* the locale's character set */
};

/* Returns when the user quits, a signal asks for the end, or the terminal is gone. */
bool event_loop_run(struct source *source, const struct screen_options *options,
		    struct error *error);

#endif
