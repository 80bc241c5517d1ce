/* Names, opens and locks the file that a run records to. */
#include "clgantt/formats/recording/recorder.h"

#include "clgantt/base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool ends_in_slash(const char *path)
{
	return *path && path[strlen(path) - 1] == '/';
}

static bool is_folder(const char *path)
{
	struct stat status;

	return ends_in_slash(path) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* Containers on one host, and runs on different days, can have the same process number. */
static FILE *create_in(const char *folder, char path[PATH_MAX])
{
	struct utsname host;
	FILE *stream = NULL;
	unsigned number = 1;

	uname(&host);
	mkdir(folder, 0777);
	do {
		text_format(path, PATH_MAX, "%s%sclgantt-%s-%d", folder,
			    ends_in_slash(folder) ? "" : "/", host.nodename, getpid());
		text_append(path, PATH_MAX, number > 1 ? "-%u.csv" : ".csv", number);
		number++;
	} while (!(stream = fopen(path, "wxe")) && errno == EEXIST);
	return stream;
}

/* A device such as /dev/null can be shared, and a file system without locks cannot tell. */
static bool is_taken(FILE *stream)
{
	struct stat status;

	return fstat(fileno(stream), &status) == 0 && !S_ISCHR(status.st_mode) &&
	       flock(fileno(stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static bool holds_something_else(const char *path)
{
	char start[sizeof(RECORDING_SIGNATURE)] = "";
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
		return false;

	FILE *stream = fopen(path, "re");
	bool other = !stream || !fgets(start, sizeof(start), stream) ||
		     strcmp(start, RECORDING_SIGNATURE) != 0;

	if (stream)
		fclose(stream);
	return other;
}

bool recording_file_open(struct recording_file *file, const char *path, bool replace,
			 struct error *error)
{
	TEXT_SET(file->path, "%s", path);
	file->in_folder = is_folder(path);
	file->stream =
		file->in_folder ? create_in(path, file->path) : fopen(path, replace ? "ae" : "wxe");
	if (!file->stream)
		return error_set(error, "cannot record to %s: %s", path, strerror(errno));
	if (is_taken(file->stream))
		error_input(
			error,
			"another run is recording to %s; choose another name, or give --record a "
			"folder, in which each run gets a file of its own",
			path);
	else if (holds_something_else(file->path))
		error_input(error,
			    "%s exists and is not a recording; remove it, or choose another name",
			    path);
	else
		return true;
	fclose(file->stream);
	return false;
}
