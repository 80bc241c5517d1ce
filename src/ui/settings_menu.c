/* Draws the menu of settings, and edits their values. */
#include "clgantt/ui/settings_menu.h"

#include "clgantt/config/settings.h"
#include "clgantt/config/workload.h"
#include "clgantt/ui/common/action.h"
#include "clgantt/ui/monitor.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { NAME_LEFT = 3, VALUE_LEFT = 16, VALUE_WIDTH = 16, MESSAGE_LINES = 2, LIST_LINES_LEAST = 3 };
enum { KEY_ERASE_LINE = 'U' - '@', KEY_DELETE = 0x7f };

/* What the source has been asked for, with the look that the screen has now. */
static struct workload current(const struct monitor *monitor)
{
	struct workload workload = monitor->context.source->request.workload;
	struct settings *settings = &workload.settings;

	if (strcmp(settings->theme, monitor->theme_name) != 0)
		settings->given |= OPTION_BIT(OPTION_THEME);
	TEXT_SET(settings->theme, "%s", monitor->theme_name);
	if (settings->ascii != monitor->ascii)
		settings->given |= OPTION_BIT(OPTION_ASCII);
	settings->ascii = monitor->ascii;
	return workload;
}

/* The end of the text, if all of it does not fit. */
static void draw_typed(struct area area, const struct settings_menu *menu)
{
	const char *text = menu->typed;

	while (*text && text_width(text) >= area.box.width - 1)
		text_next(&text);
	area_put(area,
		 area_text(area, 0, 0, menu->untouched ? ROLE_KEY | LOOK_REVERSE : ROLE_KEY, "%s",
			   text),
		 0, ROLE_KEY, L'_');
}

static void draw_setting(struct area area, const struct settings_menu *menu,
			 const struct workload *workload, enum option_id id)
{
	bool chosen = (int)id == menu->row;
	char value[PATH_SIZE];

	area_put(area, 1, 0, ROLE_KEY, chosen ? L'▶' : L' ');
	area_text(area, NAME_LEFT, 0, chosen ? ROLE_TITLE : ROLE_TEXT, "%s", option_specs[id].name);
	if (chosen && menu->typing) {
		draw_typed(area_part(area, VALUE_LEFT, 0, area.box.width, 1), menu);
		return;
	}
	settings_format(&workload->settings, id, value, sizeof(value));

	int x = area_text(area, VALUE_LEFT, 0, chosen ? ROLE_ACCENT | LOOK_REVERSE : ROLE_ACCENT,
			  "%s", value);

	area_text(area, MAX(x + 2, VALUE_LEFT + VALUE_WIDTH), 0, ROLE_DIM, "%s",
		  workload_steps_override(workload, id)
			  ? "but steps of the mix have their own, until this is set"
			  : option_specs[id].help);
}

static void draw_message(struct area area, const struct view_context *context,
			 const struct option_spec *spec)
{
	char text[512];

	if (context->now_ns < context->notice.until_ns) {
		area_paragraph(area, 0, 0, context->notice.role, context->notice.text);
		return;
	}
	TEXT_SET(text, "%s: %s.", spec->name, spec->help);
	if (spec->type == TYPE_COUNT)
		TEXT_APPEND(text, " From %" PRId64 " to %" PRId64 ".", spec->low, spec->high);
	if (spec->type == TYPE_TIME)
		TEXT_APPEND(text, " From %s to %s.", units_time(spec->low).text,
			    units_time(spec->high).text);
	area_paragraph(area, 0, 0, ROLE_TEXT, text);
}

/* Broken as a shell reads it, so that it can be copied. Returns the lines that it takes. */
static int draw_command(struct area area, const char *text)
{
	int y = 0;

	while (*text) {
		const char *line = text;
		size_t length = text_wrap(line, MAX(area.box.width - 2, 2), &text);

		/* A backslash stays with the letter that it protects. */
		if (length > 1 && text == line + length && line[length - 1] == '\\' && *text)
			text = line + --length;
		area_text(area, 0, y++, ROLE_ACCENT, "%.*s%s", (int)length, line,
			  !*text                 ? ""
			  : text > line + length ? " \\"
						 : "\\");
	}
	return y;
}

static void draw_title(struct area area, int y, unsigned look, const char *title)
{
	area_rule(area, y, L'─', L'─');
	area_text(area, 2, y, look, "%s", title);
}

void settings_menu_draw(struct area area, struct monitor *monitor)
{
	struct settings_menu *menu = &monitor->menu;
	struct workload workload = current(monitor);
	char command[SHELL_COMMAND_SIZE];
	int width = area.box.width;

	workload_write_command(&workload, command);

	int below = 2 + MESSAGE_LINES + draw_command(area_part(area, 0, 0, width, 0), command);
	int lines = MIN(MAX(area.box.height - 1 - below, LIST_LINES_LEAST),
			MIN(OPTION_COUNT, area.box.height - 1));
	struct area sheet = area_part(area, 0, MAX(area.box.height - 1 - lines - below, 0), width,
				      area.box.height);

	menu->first_row = CLAMP(menu->first_row, menu->row - MAX(lines, 1) + 1, menu->row);
	menu->first_row = MAX(MIN(menu->first_row, OPTION_COUNT - lines), 0);
	menu->sheet = sheet.box;
	menu->list = area_part(sheet, 0, 1, width, lines).box;
	area_fill(sheet, ROLE_TEXT, L' ');
	draw_title(sheet, 0, ROLE_ACCENT | LOOK_REVERSE, " Settings ");
	for (int y = 0; y < lines; y++)
		draw_setting(area_part(sheet, 0, 1 + y, width - 1, 1), menu, &workload,
			     (enum option_id)(menu->first_row + y));
	draw_title(sheet, lines + 1, ROLE_KEY, menu->first_row + lines < OPTION_COUNT ? " ▼ " : "");
	draw_message(area_part(sheet, 1, lines + 2, width - 2, MESSAGE_LINES), &monitor->context,
		     &option_specs[menu->row]);
	draw_title(sheet, lines + 2 + MESSAGE_LINES, ROLE_DIM, " the same run, from a shell ");
	draw_command(area_part(sheet, 0, lines + 3 + MESSAGE_LINES, width, area.box.height),
		     command);
}

void settings_menu_move(struct settings_menu *menu, int rows)
{
	menu->typing = false;
	menu->row = CLAMP(menu->row + rows, 0, OPTION_COUNT - 1);
}

void settings_menu_step(struct monitor *monitor, int direction)
{
	if (monitor->menu.typing)
		return;
	if (monitor->menu.row == OPTION_THEME)
		monitor_next_theme(monitor, direction);
	else if (monitor->menu.row == OPTION_ASCII)
		monitor->ascii = !monitor->ascii;
	else
		setting_keys_step(&monitor->setting_keys, &monitor->context,
				  (enum option_id)monitor->menu.row, direction);
}

/* False if the text is no value of the setting. Whether the device agrees is known only later. */
static bool apply(struct monitor *monitor, enum option_id id, const char *text, struct error *error)
{
	struct settings change = {0};

	if (!settings_parse(&change, id, text, error))
		return false;
	if (id == OPTION_THEME)
		return monitor_set_theme(monitor, text, error);
	if (id == OPTION_ASCII)
		monitor->ascii = change.ascii;
	else
		setting_keys_choose(&monitor->setting_keys, &monitor->context, &change);
	return true;
}

void settings_menu_enter(struct monitor *monitor)
{
	struct settings_menu *menu = &monitor->menu;
	enum option_id id = (enum option_id)menu->row;
	struct error error;

	if (!menu->typing) {
		struct workload workload = current(monitor);

		settings_format(&workload.settings, id, menu->typed, sizeof(menu->typed));
		menu->typing = menu->untouched = true;
	} else if (apply(monitor, id, text_trim(menu->typed), &error)) {
		menu->typing = false;
	} else {
		menu->untouched = true;
		context_alarm(&monitor->context, &error);
	}
}

/* A letter beyond ASCII comes as the bytes of its UTF-8. */
bool settings_menu_type(struct monitor *monitor, int key)
{
	struct settings_menu *menu = &monitor->menu;
	bool erases = key == INPUT_BACKSPACE || key == KEY_DELETE || key == '\b';
	bool is_letter = key >= ' ' && key <= UCHAR_MAX && !erases;

	if (!menu->typing && key >= '0' && key <= '9')
		settings_menu_enter(monitor);
	if (!menu->typing || !(erases || is_letter || key == KEY_ERASE_LINE))
		return false;
	if (key == KEY_ERASE_LINE || (is_letter && menu->untouched))
		*menu->typed = '\0';
	if (erases)
		text_erase_letter(menu->typed);
	if (is_letter)
		TEXT_APPEND(menu->typed, "%c", key);
	menu->untouched = false;
	return true;
}

/* A second click on a setting begins the typing, and one above the menu closes it. */
void settings_menu_click(struct monitor *monitor, int x, int y)
{
	struct settings_menu *menu = &monitor->menu;
	int row = menu->first_row + y - menu->list.y;

	if (y < menu->sheet.y)
		menu->open = menu->typing = false;
	else if (box_holds(menu->list, x, y) && row != menu->row)
		settings_menu_move(menu, row - menu->row);
	else if (box_holds(menu->list, x, y) && !menu->typing)
		settings_menu_enter(monitor);
}

/* The saved settings that the mix will override at the next start. */
static void list_overridden(const struct workload *workload, char *text, size_t size)
{
	struct workload next = *workload;

	next.settings.given = 0;
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (workload->settings.given & OPTION_BIT(id) &&
		    (workload->mix->settings.given & OPTION_BIT(id) ||
		     workload_steps_override(&next, id)))
			text_list(text, size, option_specs[id].name);
}

void settings_menu_save(struct monitor *monitor)
{
	struct view_context *context = &monitor->context;
	struct workload workload = current(monitor);
	char path[PATH_SIZE];
	char overridden[256] = "";
	struct error error;

	/* A default that the device refuses would keep clgantt from starting. */
	if (context->source->request.unanswered) {
		context_notify(context, "Not saved: the device has yet to accept these settings.");
		return;
	}
	if (!user_defaults_save(&workload.settings, path, &error)) {
		error_within(&error, "not saved");
		context_alarm(context, &error);
		return;
	}
	list_overridden(&workload, overridden, sizeof(overridden));
	context_notify(context, "Saved as your defaults, in %s%s%s.", path,
		       *overridden ? "; this mix will still bring its own " : "", overridden);
}
