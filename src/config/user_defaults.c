/* Edits the text of settings.ini, checks that it reads back, and replaces the file. */
#include "clgantt/config/settings.h"

#include "clgantt/base/text.h"
#include "clgantt/base/whole_file.h"
#include "clgantt/config/config_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What a file says, and where. */
struct contents {
	struct settings settings;
	unsigned lines[OPTION_COUNT]; /* 0 for a setting that it lacks */
};

static bool note_entry(void *context, const struct ini_entry *entry, struct error *error)
{
	struct contents *contents = context;
	unsigned before = contents->settings.given;

	if (!entry->key)
		return true;
	if (!settings_parse_key(&contents->settings, entry->key, entry->value, false, error))
		return false;
	contents->lines[__builtin_ctz(contents->settings.given & ~before)] = entry->line;
	return true;
}

static bool agree(const struct settings *a, const struct settings *b, enum option_id id)
{
	char first[PATH_SIZE];
	char second[PATH_SIZE];

	settings_format(a, id, first, sizeof(first));
	settings_format(b, id, second, sizeof(second));
	return strcmp(first, second) == 0;
}

/* A default must lead to the same file from any folder. */
static bool make_absolute(struct settings *settings, enum option_id id, struct error *error)
{
	char name[PATH_SIZE];

	settings_format(settings, id, name, sizeof(name));
	if (!(settings->given & OPTION_BIT(id)) || !config_file_is_path(name) || *name == '/')
		return true;

	char *absolute = realpath(name, NULL);
	bool done = absolute ? settings_parse(settings, id, absolute, error)
			     : error_set(error, "cannot find %s: %s", name, strerror(errno));

	free(absolute);
	return done;
}

static void print_value(const struct settings *settings, enum option_id id, FILE *stream)
{
	char value[PATH_SIZE];

	settings_format(settings, id, value, sizeof(value));
	fputs(value, stream);
}

/* A comment begins with a blank and ';', or with a '#' between blanks, as in inifile.c. */
static bool begins_comment(const char *at)
{
	return strchr(" \t", at[0]) && (at[1] == ';' || (at[1] == '#' && strchr(" \t\r\n", at[2])));
}

/* Keeps the key as the user spelt it, and any comment after the value. */
static void print_changed_line(const char *line, size_t length, const struct settings *settings,
			       enum option_id id, FILE *stream)
{
	size_t value = strcspn(line, "=:") + 1;

	value += strspn(line + value, " \t");

	size_t comment = value;

	while (comment < length && !begins_comment(line + comment))
		comment++;
	while (comment > value && strchr(" \t", line[comment - 1]))
		comment--;
	fwrite(line, 1, value, stream);
	print_value(settings, id, stream);
	fwrite(line + comment, 1, length - comment, stream);
}

static void print_edited(const char *text, const unsigned lines[OPTION_COUNT],
			 const struct settings *changes, FILE *stream)
{
	const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";

	for (unsigned number = 1; *text; number++) {
		size_t length = strcspn(text, "\r\n");
		size_t ending = text[length] == '\r';
		enum option_id id = 0;

		ending += text[length + ending] == '\n';
		while (id < OPTION_COUNT &&
		       !(lines[id] == number && changes->given & OPTION_BIT(id)))
			id++;
		if (id < OPTION_COUNT)
			print_changed_line(text, length, changes, id, stream);
		else
			fwrite(text, 1, length, stream);
		fprintf(stream, "%.*s%s", (int)ending, text + length, ending ? "" : newline);
		text += length + ending;
	}
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (changes->given & OPTION_BIT(id) && !lines[id]) {
			fprintf(stream, "%s = ", option_specs[id].name);
			print_value(changes, id, stream);
			fputs(newline, stream);
		}
}

/* A value can be too long for a line, or hold what would be taken for a comment. */
static bool reads_back(const struct document *edited, const struct settings *changes,
		       struct error *error)
{
	struct contents contents = {0};

	if (!inifile_parse(edited, note_entry, &contents, error))
		return false;
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (changes->given & OPTION_BIT(id) && !agree(changes, &contents.settings, id))
			return error_input(error, "an INI file cannot hold this value of %s",
					   option_specs[id].name);
	return true;
}

static bool make_folders(const char *path, struct error *error)
{
	char folder[PATH_SIZE];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		TEXT_SET(folder, "%.*s", (int)(slash - path), path);
		if (mkdir(folder, 0700) != 0 && errno != EEXIST)
			return error_set(error, "cannot make %s: %s", folder, strerror(errno));
	}
	return true;
}

static void print_text(const void *text, FILE *stream)
{
	fputs(text, stream);
}

static bool rewrite(const struct document *document, const struct settings *changes,
		    struct error *error)
{
	struct contents contents = {0};
	struct document edited = *document;
	size_t size = 0;

	if (!inifile_parse(document, note_entry, &contents, error))
		return false;

	FILE *stream = memory_stream(&edited.text, &size);

	print_edited(document->text, contents.lines, changes, stream);
	fclose(stream);

	bool done = reads_back(&edited, changes, error) && make_folders(edited.path, error) &&
		    whole_file_write(edited.path, print_text, edited.text, error);

	free(edited.text);
	return done;
}

bool user_defaults_save(const struct settings *settings, char path[PATH_SIZE], struct error *error)
{
	struct settings changes = *settings;
	struct settings defaults;
	struct document document = {0};

	*path = '\0';

	bool exists = config_file_user_path("settings.ini", path);

	if (!*path)
		return error_set(error, "neither XDG_CONFIG_HOME nor HOME is set");
	settings_defaults(&defaults);
	if (!settings_load_user(&defaults, error) || !make_absolute(&changes, OPTION_MIX, error) ||
	    !make_absolute(&changes, OPTION_THEME, error))
		return false;
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		changes.given &= agree(&changes, &defaults, id) ? ~OPTION_BIT(id) : ~0U;
	if (!exists) {
		TEXT_SET(document.path, "%s", path);
		document.text = strdup("[settings]\n");
	} else if (!config_file_read(path, &document, error)) {
		return false;
	}

	bool done = rewrite(&document, &changes, error);

	free(document.text);
	return done;
}
