/* Copies the program's output to a file, and strips it for the screen. */
#include "clgantt/watch/program_output.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/descriptors.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define RELAY_PATIENCE_NS (300 * MS)

enum { CHUNK_BYTES = 4096, ESCAPE = 033 };

/* It keeps reading even if the disk is full or clgantt is killed, or the program would stop. */
static _Noreturn void relay(int master, int file)
{
	char bytes[CHUNK_BYTES];
	bool writing = true;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	dup2(master, STDIN_FILENO);
	dup2(file, STDOUT_FILENO);
	descriptors_close_from(STDERR_FILENO);
	for (ssize_t length = 0; (length = read(STDIN_FILENO, bytes, sizeof(bytes))) > 0;)
		writing = writing && write(STDOUT_FILENO, bytes, (size_t)length) == length;
	_exit(!writing);
}

/* As large as the real one, and passing bytes through unchanged. */
static int open_terminal(int master)
{
	int terminal = master >= 0 && unlockpt(master) == 0
			       ? open(ptsname(master), O_WRONLY | O_NOCTTY | O_CLOEXEC)
			       : -1;
	struct termios modes;
	struct winsize size;

	if (terminal >= 0 && tcgetattr(terminal, &modes) == 0) {
		cfmakeraw(&modes);
		tcsetattr(terminal, TCSANOW, &modes);
		if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
			ioctl(terminal, TIOCSWINSZ, &size);
	}
	return terminal;
}

bool program_output_open(struct program_output *output, struct error *error)
{
	const char *folder = getenv("TMPDIR");
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	*output = (struct program_output){open_terminal(master)};
	TEXT_SET(output->path, "%s/clgantt-output-XXXXXX", folder && *folder ? folder : P_tmpdir);
	if (output->terminal < 0 || (output->file = mkostemp(output->path, O_CLOEXEC)) < 0 ||
	    (output->relay = fork()) < 0)
		return error_set(
			error,
			"cannot keep the program's output in %s: %s; set TMPDIR, or use --no-ui",
			output->path, strerror(errno));
	if (!output->relay)
		relay(master, output->file);
	close(master);
	return true;
}

/* False for a byte that is part of an escape sequence. */
static bool is_shown(struct program_output *output, char byte)
{
	switch (output->state) {
	case AFTER_ESCAPE:
		output->state = byte == '[' || byte == '(' ? IN_SEQUENCE
				: byte == ']'              ? IN_STRING
							   : IN_TEXT;
		return false;
	case IN_SEQUENCE:
		output->state = byte >= '@' || byte == '\n' ? IN_TEXT : IN_SEQUENCE;
		return false;
	case IN_STRING:
		output->state = byte == ESCAPE                 ? AFTER_ESCAPE
				: byte == '\a' || byte == '\n' ? IN_TEXT
							       : IN_STRING;
		return false;
	default:
		if (byte == ESCAPE || byte == '\r')
			output->state = byte == ESCAPE ? AFTER_ESCAPE : AFTER_RETURN;
		return byte && byte != ESCAPE && byte != '\r';
	}
}

bool program_output_follow(struct program_output *output, char *text, size_t size)
{
	off_t end = lseek(output->file, 0, SEEK_END);
	size_t used = strlen(text);
	char bytes[CHUNK_BYTES];
	bool changed = end > output->shown;

	output->shown = MAX(output->shown, end - (off_t)size);
	for (ssize_t length = 0;
	     output->shown < end &&
	     (length = pread(output->file, bytes, sizeof(bytes), output->shown)) > 0;
	     output->shown += length) {
		if (used + sizeof(bytes) >= size) {
			memmove(text, text + size / 4, used - size / 4);
			used -= size / 4;
		}
		for (ssize_t i = 0; i < length; i++) {
			/* A progress bar writes its line again and again. */
			while (output->state == AFTER_RETURN && !strchr("\r\n", bytes[i]) && used &&
			       text[used - 1] != '\n')
				used--;
			if (is_shown(output, bytes[i])) {
				text[used++] = bytes[i];
				output->state = IN_TEXT;
			}
		}
	}
	text[used] = '\0';
	return changed;
}

bool program_output_hand_over(struct program_output *output, FILE *stream)
{
	char bytes[CHUNK_BYTES];
	ssize_t length = 0;
	off_t copied = 0;
	pid_t ended = 0;
	int status = 0;

	for (int64_t until_ns = clock_now_ns() + RELAY_PATIENCE_NS;
	     !(ended = waitpid(output->relay, &status, WNOHANG)) && clock_now_ns() < until_ns;)
		clock_sleep(MS);
	for (; (length = pread(output->file, bytes, sizeof(bytes), copied)) > 0; copied += length)
		fwrite(bytes, 1, (size_t)length, stream);
	close(output->file);
	if (ended && status)
		fputs("\nclgantt: the rest of the program's output did not fit on the disk\n",
		      stream);

	/*
	 * SIGHUP or SIGTERM often means a closing terminal, which accepts text but never shows it.
	 */
	bool seen = fflush(stream) == 0 && !ferror(stream) && !signal_has_come(SIGHUP) &&
		    !signal_has_come(SIGTERM);

	return ended && length == 0 && (seen || !copied) && unlink(output->path) == 0;
}
