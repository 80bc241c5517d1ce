/* Writes a file whole or not at all. */
#ifndef CLGANTT_BASE_WHOLE_FILE_H
#define CLGANTT_BASE_WHOLE_FILE_H

#include "clgantt/base/error.h"

#include <limits.h>

/*
 * Has `print` write a new file beside `path`, which then takes its place and its permissions. After
 * a failure or an interruption the earlier file is as it was, and nothing is left beside it.
 * `print` need not check for errors. A symbolic link stays, and the file that it leads to is
 * replaced. What cannot be replaced, such as a FIFO, a terminal or /dev/stdout, is written to
 * directly.
 */
bool whole_file_write(const char *path, void (*print)(const void *subject, FILE *stream),
		      const void *subject, struct error *error);
/* Whether whole_file_write is likely to work, to be asked before a long run. Changes nothing. */
bool whole_file_check(const char *path, struct error *error);
/*
 * Follows links to the name of the regular file that would be replaced, which need not exist yet.
 * False if `path` would be written to directly.
 */
bool whole_file_target(const char *path, char target[PATH_MAX]);

#endif
