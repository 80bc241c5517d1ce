/* Finds, lists and reads mixes and themes, from the user's folder or from the binary. */
#include "clgantt/config/config_file.h"

#include "clgantt/base/embedded.h"
#include "clgantt/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct {
	const char *noun, *user_folder, *source_folder;
} kinds[] = {
	[CONFIG_MIX] = {"mix", "mixes", "kernels/mixes/"},
	[CONFIG_THEME] = {"theme", "themes", "themes/"},
};

static const char suffix[] = ".ini";

/* The length of a file's name without ".ini"; 0 if it does not end so. */
static size_t stem_length(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && strcasecmp(dot, suffix) == 0 ? (size_t)(dot - name) : 0;
}

const char *config_file_embedded(const char *path)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (strcmp(file->path, path) == 0)
			return file->text;
	return NULL;
}

bool config_file_user_path(const char *relative, char path[PATH_SIZE])
{
	const char *config = getenv("XDG_CONFIG_HOME");
	const char *home = getenv("HOME");

	if (config && *config)
		text_format(path, PATH_SIZE, "%s/clgantt/%s", config, relative);
	else if (home)
		text_format(path, PATH_SIZE, "%s/.config/clgantt/%s", home, relative);
	else
		return false;
	return access(path, F_OK) == 0;
}

static bool read_text(FILE *file, const char *path, char *text, struct error *error)
{
	size_t length = fread(text, 1, FILE_BYTES_MAX + 1, file);

	if (ferror(file))
		return error_input(error, "cannot read %s: %s", path, strerror(errno));
	if (length > FILE_BYTES_MAX)
		return error_input(error, "%s is larger than the limit of 1MiB", path);
	if (strlen(text) != length)
		return error_input(error, "%s holds NUL bytes, as UTF-16 does; save it as UTF-8",
				   path);
	if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
		memmove(text, text + 3, length - 2);
	return true;
}

bool config_file_read(const char *path, struct document *document, struct error *error)
{
	FILE *file = fopen(path, "rb");

	if (!file)
		return error_input(error, "cannot open %s: %s", path, strerror(errno));

	char *text = memory_zeroed(FILE_BYTES_MAX + 2, 1);
	bool done = read_text(file, path, text, error);

	if (done) {
		TEXT_SET(document->path, "%s", path);
		document->text = memory_copy(text, strlen(text) + 1, 1);
	}
	free(text);
	fclose(file);
	return done;
}

static void list_add(struct name_list *list, const char *file_name)
{
	char name[sizeof(list->names[0])];
	size_t length = stem_length(file_name);

	if (!length || length >= sizeof(name) || list->count == NAME_LIST_MAX)
		return;
	TEXT_SET(name, "%.*s", (int)length, file_name);
	for (unsigned i = 0; i < list->count; i++)
		if (strcmp(list->names[i], name) == 0)
			return;
	memcpy(list->names[list->count++], name, length + 1);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

void config_file_list(enum config_kind kind, struct name_list *list)
{
	const char *folder = kinds[kind].source_folder;
	char path[PATH_SIZE];
	DIR *own = config_file_user_path(kinds[kind].user_folder, path) ? opendir(path) : NULL;

	list->count = 0;
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (strncmp(file->path, folder, strlen(folder)) == 0)
			list_add(list, file->path + strlen(folder));
	if (own) {
		for (const struct dirent *entry = readdir(own); entry; entry = readdir(own))
			list_add(list, entry->d_name);
		closedir(own);
	}
	qsort(list->names, list->count, sizeof(list->names[0]), compare_names);
}

const char *config_file_next_name(const struct name_list *list, const char *name, int direction)
{
	for (unsigned i = 0; i < list->count; i++)
		if (strcmp(list->names[i], name) == 0)
			return list->names[(i + list->count + (unsigned)direction) % list->count];
	return list->names[direction > 0 ? 0 : list->count - 1];
}

static bool fail_unknown(enum config_kind kind, const char *name, struct error *error)
{
	struct name_list list;
	char known[1024] = "";

	config_file_list(kind, &list);
	for (unsigned i = 0; i < list.count; i++)
		text_list(known, sizeof(known), list.names[i]);
	return error_input(error,
			   "no %s is named '%s'; give the path of an INI file, or one of: %s",
			   kinds[kind].noun, name, known);
}

bool config_file_is_path(const char *name)
{
	return strchr(name, '/') || stem_length(name);
}

bool config_file_open(enum config_kind kind, const char *name, struct document *document,
		      struct error *error)
{
	char relative[PATH_SIZE];
	char path[PATH_SIZE];

	if (config_file_is_path(name))
		return config_file_read(name, document, error);
	TEXT_SET(relative, "%s/%s%s", kinds[kind].user_folder, name, suffix);
	if (config_file_user_path(relative, path))
		return config_file_read(path, document, error);

	TEXT_SET(document->path, "%s%s%s", kinds[kind].source_folder, name, suffix);
	const char *text = config_file_embedded(document->path);

	if (text) {
		document->text = memory_copy(text, strlen(text) + 1, 1);
		return true;
	}
	if (access(name, F_OK) == 0)
		return config_file_read(name, document, error);
	return fail_unknown(kind, name, error);
}
