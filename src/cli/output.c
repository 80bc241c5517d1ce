/* How the subcommands find their look, and print what they found. */
#include "clgantt/cli/invocation.h"
#include "clgantt/report/canvas.h"
#include "clgantt/report/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

bool invocation_settings(const struct invocation *call, struct settings *settings,
			 struct error *error)
{
	settings_defaults(settings);
	if (!settings_load_user(settings, error))
		return false;
	settings_overlay(settings, &call->chosen);
	return true;
}

bool invocation_look(const struct invocation *call, FILE *stream, struct look *look,
		     struct error *error)
{
	const char *terminal = getenv("TERM");
	struct settings settings;
	struct winsize size = {0};
	bool colour = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && look_has_colour() &&
		      terminal && (strstr(terminal, "256color") || getenv("COLORTERM"));

	if (!invocation_settings(call, &settings, error))
		return false;
	look->page = (struct page){stream, size.ws_col ? CLAMP(size.ws_col - 1, 60, 140) : 100,
				   settings.ascii || !call->utf8, colour ? &look->theme : NULL};
	return theme_load(settings.theme, &look->theme, error);
}

void invocation_print_notes(const struct archive *archive)
{
	for (unsigned i = 0; i < archive->note_count; i++) {
		fputs("clgantt: note: ", stderr);
		text_print(stderr, archive->notes[i]);
		fputc('\n', stderr);
	}
}

void invocation_report(const struct invocation *call, const struct archive *archive,
		       const struct page *page)
{
	/* Where the JSON goes to standard error, it holds the notes alone. */
	if (!call->flags[FLAG_JSON] || page->stream != stderr)
		invocation_print_notes(archive);
	if (call->flags[FLAG_JSON])
		report_json_print(report_json(archive), page->stream);
	else
		report_text(archive, page);
}

bool invocation_same_file(const char *a, const char *b)
{
	struct stat first;
	struct stat second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool invocation_flush(const struct invocation *call, struct error *error)
{
	if (fflush(call->out) == 0 && !ferror(call->out))
		return true;
	return error_reported(error, "cannot write the output: %s", strerror(errno));
}
