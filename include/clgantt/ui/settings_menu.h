/*
 * The menu of all settings, made from their table. A change applies at once. The menu can save the
 * settings as the user's defaults, and shows the command line that gives the same run.
 */
#ifndef CLGANTT_UI_SETTINGS_MENU_H
#define CLGANTT_UI_SETTINGS_MENU_H

#include "clgantt/chart/canvas.h"
#include "clgantt/config/settings.h"
#include "clgantt/ui/common/action.h"
#include "clgantt/ui/common/view_context.h"

struct monitor;

/* Zeroed, it is closed. */
struct settings_menu {
	bool open;
	int row;        /* the chosen setting's option_id */
	bool typing;    /* a value for it */
	bool untouched; /* `typed` is still the old value, which the first letter replaces */
	char typed[PATH_SIZE];
	/* As last drawn. */
	struct box sheet, list;
	int first_row;
};

/* Over the lower part of the area, as far as it needs. */
void settings_menu_draw(struct area area, struct monitor *monitor);

void settings_menu_move(struct settings_menu *menu, int rows);
void settings_menu_step(struct monitor *monitor, int direction);
/* Begins the typing of a value, or ends it and applies the value. */
void settings_menu_enter(struct monitor *monitor);
/* Returns whether the key was part of a value. A digit begins one. */
bool settings_menu_type(struct monitor *monitor, int key);
void settings_menu_click(struct monitor *monitor, int x, int y);
void settings_menu_save(struct monitor *monitor);

#endif
