/*
 * Finds mixes and themes by name: the user's own under $XDG_CONFIG_HOME/clgantt first, then the
 * built-in ones. A name with a '/' or ending in ".ini" is a path.
 */
#ifndef CLGANTT_CONFIG_LIBRARY_H
#define CLGANTT_CONFIG_LIBRARY_H

#include "clgantt/base/error.h"

enum { PATH_SIZE = 1024, FILE_BYTES_MAX = 1 << 20, SHELF_NAMES_MAX = 128 };

enum shelf { SHELF_MIXES, SHELF_THEMES };

struct document {
	char path[PATH_SIZE];
	char *text; /* the caller frees it */
};

struct name_list {
	unsigned count;
	char names[SHELF_NAMES_MAX][64];
};

bool library_is_path(const char *name);
bool library_open(enum shelf shelf, const char *name, struct document *document,
		  struct error *error);
void library_list(enum shelf shelf, struct name_list *list);

/* The name after `name` on the shelf, going round; the first if `name` is not there. */
const char *library_after(const struct name_list *list, const char *name);

/* Reads a text file of at most FILE_BYTES_MAX, less its byte-order mark. */
bool library_read(const char *path, struct document *document, struct error *error);

/* The path of `relative` in the user's folder; false if there is no such file. */
bool library_user_path(const char *relative, char path[PATH_SIZE]);

/* The text of a built-in file by its path in the source tree, or NULL. */
const char *library_embedded(const char *path);

#endif
