/* Starts the watched program with the layer in its environment, and stops it. */
#include "clgantt/watch/program.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/watch/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "libclgantt-watch.so"
#define LAYER "libclgantt-layer.so" /* lies beside it, and loads it */

/* Beside the binary in the build tree, or where `make install` puts it. */
static bool find_library(char path[PATH_MAX], struct error *error)
{
	char folder[PATH_MAX];
	char tried[PATH_MAX + 64];

	if (!realpath("/proc/self/exe", folder))
		return error_set(error, "cannot find clgantt's own folder: %s", strerror(errno));
	*strrchr(folder, '/') = '\0';
	for (int installed = 0; installed < 2; installed++) {
		TEXT_SET(tried, "%s/%s" LIBRARY, folder, installed ? "../lib/clgantt/" : "");
		if (realpath(tried, path))
			return !strchr(path, ':') ||
			       error_set(
				       error,
				       "%s cannot be preloaded from a path with ':' in it; move it",
				       path);
	}
	return error_set(error,
			 "cannot find " LIBRARY " in %s or %s/../lib/clgantt; use make install",
			 folder, folder);
}

/* What the user has in the list stays, and comes first. */
static void add_to_list(const char *variable, const char *item)
{
	const char *before = getenv(variable);
	char *list = NULL;

	if (asprintf(&list, "%s%s%s", before ? before : "", before && *before ? ":" : "", item) < 0)
		abort();
	setenv(variable, list, 1);
	free(list);
}

static void set_environment(char *library, const char *address)
{
	bool has_space = strchr(library, ' '); /* which would split the path in LD_PRELOAD */
	char layer[PATH_MAX + sizeof(LAYER)];

	setenv(WATCH_VARIABLE, address, 1);
	/* The address sanitizer aborts a program in which it is not the first library. */
	add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
	add_to_list("LD_PRELOAD", has_space ? LIBRARY : library);
	*strrchr(library, '/') = '\0';
	if (has_space)
		add_to_list("LD_LIBRARY_PATH", library);
	TEXT_SET(layer, "%s/" LAYER, library);
	add_to_list("OPENCL_LAYERS", layer);
	/* ocl-icd before 2.3 reads this instead. */
	add_to_list("OCL_ICD_LAYERS", layer);
}

static void open_as_input(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);

	dup2(file, STDIN_FILENO);
	close(file);
}

void program_set_aside(struct program *program, bool on_screen)
{
	struct sigaction action;

	sigemptyset(&program->ignored);
	for (int number = 1; number < NSIG; number++)
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigaddset(&program->ignored, number);
	if (on_screen && isatty(STDIN_FILENO)) {
		/* What is typed is for the screen. */
		program->input = open("/dev/null", O_RDONLY | O_CLOEXEC);
		return;
	}
	program->input = fcntl(STDIN_FILENO, F_GETFD) & FD_CLOEXEC
				 ? -1
				 : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	open_as_input(on_screen ? "/dev/tty" : "/dev/null");
}

/* Runs in the child. It returns only if the program cannot be run, with errno set. */
static void become_program(const struct program *program, char **words, int output,
			   const sigset_t *mask)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, sigismember(&program->ignored, number) ? SIG_IGN : SIG_DFL);
	if (program->input >= 0)
		dup2(program->input, STDIN_FILENO);
	else
		close(STDIN_FILENO);
	if (output >= 0) {
		setsid();
		for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
			if (isatty(stream))
				dup2(output, stream);
	}
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(words[0], words);
}

/*
 * posix_spawn would not do: it cannot ignore a signal for the child alone, runs no script that
 * lacks "#!", and in glibc leaves signals 32 and 33 ignored.
 */
bool program_start(struct program *program, char **words, const char *address, int output,
		   const sigset_t *mask, struct error *error)
{
	char library[PATH_MAX];
	int failures[2]; /* a pipe for the child's errno, which a successful exec closes */

	if (!find_library(library, error))
		return false;
	set_environment(library, address);
	/* While SIGCHLD is ignored, the kernel discards the program's exit status. */
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(failures, O_CLOEXEC) != 0)
		return error_set(error, "cannot start a process: %s", strerror(errno));

	pid_t id = fork();
	int failure = id < 0 ? errno : 0;

	if (!id) {
		become_program(program, words, output, mask);
		failure = errno;
		_exit(write(failures[1], &failure, sizeof(failure)) < 0);
	}
	close(failures[1]);
	if (read(failures[0], &failure, sizeof(failure)) > 0)
		waitpid(id, NULL, 0);
	close(failures[0]);
	/* Whoever writes to the program through a pipe must learn when it stops reading. */
	close(program->input);
	if (failure)
		return error_input(error, "cannot run %s: %s", words[0], strerror(failure));
	program->id = id;
	return true;
}

bool program_has_ended(struct program *program)
{
	int status = 0;

	if (program->ended || waitpid(program->id, &status, WNOHANG) <= 0)
		return program->ended;
	program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	program->status = program->signal ? 128 + program->signal : WEXITSTATUS(status);
	return program->ended = true;
}

bool program_is_stopped(const struct program *program)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)program->id, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
	       info.si_pid;
}

static bool ends_on(struct program *program, int number)
{
	if (program_has_ended(program))
		return true;
	program->interrupted = true;
	kill(-program->id, number);
	for (int64_t until_ns = clock_now_ns() + PROGRAM_GRACE_SECONDS * SECOND;
	     !program_has_ended(program) && clock_now_ns() < until_ns;)
		clock_sleep(10 * MS);
	return program->ended;
}

bool program_stop(struct program *program)
{
	bool heeded = ends_on(program, SIGTERM);

	ends_on(program, SIGKILL);
	return heeded;
}
