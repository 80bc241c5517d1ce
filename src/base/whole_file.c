/* Writes to a temporary file, and renames it over the earlier one. */
#include "clgantt/base/whole_file.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* As many as the kernel follows. */
#define MAX_LINKS 40

struct contents {
	void (*print)(const void *subject, FILE *stream);
	const void *subject;
};

/* The signals that end a program; SIGXFSZ comes from `ulimit -f`. */
static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};

/* The path of `name` as seen from the folder that holds `file`. */
static void path_beside(char path[PATH_MAX], const char *file, const char *name)
{
	const char *slash = name[0] == '/' ? NULL : strrchr(file, '/');

	text_format(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, name);
}

/* A link in /proc stands for a descriptor that is already open, so it is not followed. */
bool whole_file_target(const char *path, char target[PATH_MAX])
{
	text_format(target, PATH_MAX, "%s", path);
	for (int links = 0; links < MAX_LINKS; links++) {
		char link[PATH_MAX] = "";
		char next[PATH_MAX];
		struct statfs folder;
		struct stat status;

		if (lstat(target, &status) != 0)
			return errno == ENOENT;
		if (readlink(target, link, sizeof(link) - 1) < 0)
			return S_ISREG(status.st_mode);
		path_beside(next, target, ".");
		if (statfs(next, &folder) == 0 && folder.f_type == PROC_SUPER_MAGIC)
			return false;
		path_beside(next, target, link);
		memcpy(target, next, PATH_MAX);
	}
	return false;
}

/* Closes the stream. Like the functions below, it returns an errno, or 0. */
static int print_and_close(const struct contents *contents, FILE *stream, bool sync)
{
	if (!stream)
		return errno;
	contents->print(contents->subject, stream);

	bool written = fflush(stream) == 0 && !ferror(stream) && (!sync || !fsync(fileno(stream)));
	int cause = written ? 0 : errno;

	return fclose(stream) != 0 && written ? errno : cause;
}

/* Whether a signal is pending that will end the process once the mask `before` is restored. */
static bool is_ending(const sigset_t *before)
{
	struct sigaction action;
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (sigismember(&pending, endings[i]) && !sigismember(before, endings[i]) &&
		    sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			return true;
	return false;
}

static int replace(const char *target, const struct contents *contents, const sigset_t *before)
{
	char name[64];
	char temporary[PATH_MAX];
	struct stat earlier;
	bool exists = stat(target, &earlier) == 0;

	/* Renaming would get round a file's protection against writing. */
	if (exists && access(target, W_OK) != 0)
		return errno;
	TEXT_SET(name, ".clgantt-%d-%llx", getpid(), (unsigned long long)clock_now_ns());
	path_beside(temporary, target, name);

	int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);

	if (file < 0)
		return errno;
	if (exists) {
		/* Only root may give a file away, and some file systems have no permissions. */
		(void)!fchown(file, (uid_t)-1, earlier.st_gid);
		(void)!fchown(file, earlier.st_uid, (gid_t)-1);
		fchmod(file, earlier.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
	}

	int cause = print_and_close(contents, fdopen(file, "w"), true);

	if (!cause && is_ending(before))
		cause = EINTR;
	if (!cause && rename(temporary, target) != 0)
		cause = errno;
	if (cause)
		unlink(temporary);
	return cause;
}

/* Holds back the signals that end a program until the temporary file is gone. */
static int replace_undisturbed(const char *target, const struct contents *contents)
{
	sigset_t held;
	sigset_t before;

	sigemptyset(&held);
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		sigaddset(&held, endings[i]);
	pthread_sigmask(SIG_BLOCK, &held, &before);

	int cause = replace(target, contents, &before);

	/* A file past the size limit is an error to report, not a reason to die. */
	sigemptyset(&held);
	sigaddset(&held, SIGXFSZ);
	sigtimedwait(&held, NULL, &(struct timespec){0});
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return cause;
}

bool whole_file_write(const char *path, void (*print)(const void *subject, FILE *stream),
		      const void *subject, struct error *error)
{
	const struct contents contents = {print, subject};
	char target[PATH_MAX];
	int cause = whole_file_target(path, target)
			    ? replace_undisturbed(target, &contents)
			    : print_and_close(&contents, fopen(path, "ae"), false);

	return !cause || error_set(error, "cannot write %s: %s", path, strerror(cause));
}

bool whole_file_check(const char *path, struct error *error)
{
	char target[PATH_MAX];
	struct stat status;
	int cause = access(path, W_OK) == 0 ? 0 : errno;

	if (*path && whole_file_target(path, target) && (!cause || cause == ENOENT)) {
		char folder[PATH_MAX];

		path_beside(folder, target, ".");
		cause = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
	} else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
		cause = EISDIR;
	}
	return !cause || error_input(error, "cannot write %s: %s", path, strerror(cause));
}
