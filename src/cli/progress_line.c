/* Writes the line of progress. */
#include "clgantt/cli/progress_line.h"

#include "clgantt/base/text.h"
#include "clgantt/config/config_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The width of standard error, if it is a terminal on which a line can be rewritten; else 0. */
static int terminal_width(void)
{
	const char *terminal = getenv("TERM");
	struct winsize size = {0};

	if (terminal && strcmp(terminal, "dumb") != 0)
		ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	return size.ws_col;
}

bool progress_is_on_terminal(void)
{
	return terminal_width() > 0;
}

void progress_erase(void)
{
	fputs(terminal_width() ? "\r\033[K" : "", stderr);
}

void progress_show(const char *bar, unsigned done, unsigned steps, int64_t left_ns,
		   const char *doing)
{
	int width = terminal_width();
	char line[3 * PATH_SIZE];
	const char *rest = NULL;

	TEXT_SET(line, "%s%u of %u", bar, done + 1, steps);
	if (left_ns != NO_TIME) {
		int64_t seconds = left_ns / SECOND + 1;

		TEXT_APPEND(line, seconds < 120 ? ", about %ds left" : ", about %dmin left",
			    (int)(seconds < 120 ? seconds : seconds / 60));
	}
	TEXT_APPEND(line, ": %s", doing);
	if (width > 1)
		line[text_wrap(line, width - 1, &rest)] = '\0';
	progress_erase();
	text_print(stderr, line);
	fputs(width ? "" : "\n", stderr);
}
