/* Reads a theme from an INI file, and converts between RGB and terminal colours. */
#include "clgantt/config/theme.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/config/config_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { THEME_FORMAT = 1, BASIC_COLOURS = 8, CUBE_FIRST = 16, GREYS_FIRST = 232, COLOURS = 256 };

const char *const role_names[] = {"text",     "background", "dim",      "frame",    "title",
				  "accent",   "key",        "good",     "warn",     "bad",
				  "waiting",  "meter",      "selected", "kernel-1", "kernel-2",
				  "kernel-3", "kernel-4",   "kernel-5", "kernel-6", "kernel-7",
				  "kernel-8", NULL};

/* The colours in the terminal's order, then the attributes in the order of their bits. */
static const char *const words[] = {"black",   "red",  "green",   "yellow",    "blue",
				    "magenta", "cyan", "white",   "default",   "on",
				    "bold",    "dim",  "reverse", "underline", NULL};

enum { WORD_DEFAULT = BASIC_COLOURS, WORD_ON, WORD_BOLD };

static const struct style plain = {
	{COLOUR_DEFAULT, COLOUR_DEFAULT}, {COLOUR_DEFAULT, COLOUR_DEFAULT}, 0};

/* One of the 256 colours as 0xrrggbb. */
static unsigned theme_rgb(int colour)
{
	static const unsigned levels[] = {0, 95, 135, 175, 215, 255};
	int cube = colour - CUBE_FIRST;

	if (colour >= GREYS_FIRST)
		return 0x010101U * (unsigned)(8 + 10 * (colour - GREYS_FIRST));
	if (cube >= 0)
		return levels[cube / 36] << 16 | levels[cube / 6 % 6] << 8 | levels[cube % 6];
	return (colour < BASIC_COLOURS ? 205U : 255U) *
	       (unsigned)((colour & 1) << 16 | (colour & 2) << 7 | (colour & 4) >> 2);
}

static short nearest(unsigned rgb, int first, int end)
{
	int best = first;
	int best_distance = INT32_MAX;

	for (int colour = first; colour < end; colour++) {
		int distance = 0;

		for (int shift = 0; shift < 24; shift += 8) {
			int apart = (int)(rgb >> shift & 0xff) -
				    (int)(theme_rgb(colour) >> shift & 0xff);

			distance += apart * apart;
		}
		if (distance < best_distance) {
			best = colour;
			best_distance = distance;
		}
	}
	return (short)best;
}

static bool parse_rich(const char *word, struct colour *colour, struct error *error)
{
	int64_t number = 0;

	if (*word == '#') {
		if (strlen(word) != 7 || strspn(word + 1, "0123456789abcdefABCDEF") != 6)
			return error_input(error, "'%s' is not a colour of the form #rrggbb", word);
		number = nearest((unsigned)strtoul(word + 1, NULL, 16), CUBE_FIRST, COLOURS);
	} else if (!units_parse_count(word, 0, COLOURS - 1, &number, error)) {
		return false;
	}
	*colour = (struct colour){(short)number, nearest(theme_rgb((int)number), 0, BASIC_COLOURS)};
	return true;
}

struct style_reader {
	struct style style;
	struct colour *colour; /* being read: the foreground, or after "on" the background */
	bool has_rich, has_basic;
};

static bool read_word(struct style_reader *reader, const char *word, struct error *error)
{
	struct colour *colour = reader->colour;
	bool rich = *word == '#' || isdigit((unsigned char)*word);
	int64_t index = 0;

	if (!rich && !units_parse_word(word, words, &index, error)) {
		TEXT_APPEND(error->text, ", 0 to 255, #rrggbb");
		return false;
	}
	if (index >= WORD_BOLD) {
		reader->style.attributes |= 1U << (index - WORD_BOLD);
	} else if (index == WORD_ON) {
		*reader = (struct style_reader){reader->style, &reader->style.paper};
	} else if (reader->has_basic || (rich && reader->has_rich)) {
		return error_input(error,
				   "'%s' is one colour too many; write a number or #rrggbb, then a "
				   "name for 8-colour terminals, and 'on' before a background",
				   word);
	} else if (rich) {
		reader->has_rich = true;
		return parse_rich(word, colour, error);
	} else {
		reader->has_basic = true;
		colour->basic = (short)(index == WORD_DEFAULT ? COLOUR_DEFAULT : index);
		if (!reader->has_rich)
			colour->rich = colour->basic;
	}
	return true;
}

static bool parse_style(const char *text, struct style *style, struct error *error)
{
	struct style_reader reader = {plain, &reader.style.ink};
	char copy[256];
	char *rest = NULL;

	if (!*text)
		return error_input(error, "the value is missing");
	TEXT_SET(copy, "%s", text);
	for (char *word = strtok_r(copy, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
		if (!read_word(&reader, word, error))
			return false;
	*style = reader.style;
	return true;
}

struct reader {
	struct theme theme;
	unsigned given;
};

static bool visit(void *context, const struct ini_entry *entry, struct error *error)
{
	struct reader *reader = context;
	int64_t role = 0;

	if (!entry->key)
		return text_same_name(entry->section, "theme") ||
		       error_input(error, "unknown section [%s]; write [theme], or no section",
				   entry->section);
	if (text_same_name(entry->key, "format"))
		return inifile_check_format(entry, THEME_FORMAT, error);
	if (!units_parse_word(entry->key, role_names, &role, error))
		return error_within(error, "unknown role");
	if (reader->given & 1U << role)
		return error_input(error, "'%s' is given twice; keep one", entry->key);
	reader->given |= 1U << role;
	return parse_style(entry->value, &reader->theme.styles[role], error) ||
	       error_within(error, "%s", entry->key);
}

bool theme_parse(const struct document *document, struct theme *theme, struct error *error)
{
	struct document base = {"themes/default.ini",
				strdup(config_file_embedded("themes/default.ini"))};
	struct reader reader = {0};
	bool done = inifile_parse(&base, visit, &reader, error);

	free(base.text);
	reader.given = 0;
	if (!done || !inifile_parse(document, visit, &reader, error))
		return false;
	*theme = reader.theme;
	return true;
}

bool theme_load(const char *name, struct theme *theme, struct error *error)
{
	struct document document;

	if (!config_file_open(CONFIG_THEME, name, &document, error))
		return false;

	bool done = theme_parse(&document, theme, error);

	free(document.text);
	return done;
}

struct style theme_style(const struct theme *theme, enum role role)
{
	struct style style = theme->styles[role];

	if (style.ink.rich == COLOUR_DEFAULT)
		style.ink = theme->styles[ROLE_TEXT].ink;
	if (style.paper.rich == COLOUR_DEFAULT)
		style.paper = theme->styles[ROLE_BACKGROUND].ink;
	return style;
}
