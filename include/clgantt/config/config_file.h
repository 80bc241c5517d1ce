/*
 * Finds mixes and themes by name: the user's own under $XDG_CONFIG_HOME/clgantt first, then the
 * built-in ones. A name with a '/' or ending in ".ini" is a path.
 */
#ifndef CLGANTT_CONFIG_CONFIG_FILE_H
#define CLGANTT_CONFIG_CONFIG_FILE_H

#include "clgantt/base/error.h"

enum { PATH_SIZE = 1024, FILE_BYTES_MAX = 1 << 20, NAME_LIST_MAX = 128 };

enum config_kind { CONFIG_MIX, CONFIG_THEME };

struct document {
	char path[PATH_SIZE];
	char *text; /* the caller frees it */
};

struct name_list {
	unsigned count;
	char names[NAME_LIST_MAX][64];
};

bool config_file_is_path(const char *name);
bool config_file_open(enum config_kind kind, const char *name, struct document *document,
		      struct error *error);
void config_file_list(enum config_kind kind, struct name_list *list);

/*
 * The next name in the list, or with -1 the previous one, wrapping round. If `name` is not listed,
 * gives the first name, or with -1 the last.
 */
const char *config_file_next_name(const struct name_list *list, const char *name, int direction);

/* Reads a text file of at most FILE_BYTES_MAX, and drops its byte-order mark. */
bool config_file_read(const char *path, struct document *document, struct error *error);

/* The path of `relative` in the user's folder; false if there is no such file. */
bool config_file_user_path(const char *relative, char path[PATH_SIZE]);

/* The text of a built-in file by its path in the source tree, or NULL. */
const char *config_file_embedded(const char *path);

/*
 * The one INI dialect of mixes, themes and settings. Indentation means nothing, a comment may
 * follow a value, and a value may stand in quotes. Every error names the file and the line.
 */
struct ini_entry {
	const char *section; /* "" before the first */
	const char *key;     /* NULL where a section opens */
	const char *value;
	unsigned line;
};

typedef bool ini_visitor(void *context, const struct ini_entry *entry, struct error *error);

/* Checks the value of a `format` key against the newest that this program reads. */
bool inifile_check_format(const struct ini_entry *entry, int newest, struct error *error);

bool inifile_parse(const struct document *document, ini_visitor *visit, void *context,
		   struct error *error);

#endif
