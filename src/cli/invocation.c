/* Gives a subcommand its settings, its look and its file, and prints its report. */
#include "clgantt/cli/invocation.h"

#include "clgantt/base/units.h"
#include "clgantt/chart/canvas.h"
#include "clgantt/report/json_report.h"
#include "clgantt/report/sweep_report.h"
#include "clgantt/source/sources.h"
#include "clgantt/ui/terminal.h"
#include "clgantt/watch/order_request.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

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
	look->page =
		(struct page){stream, size.ws_col ? CLAMP(size.ws_col - 1, 60, 140) : PAGE_COLUMNS,
			      settings.ascii || !call->utf8, colour ? &look->theme : NULL};
	return theme_load(settings.theme, &look->theme, error);
}

void invocation_print_notes(const struct trace *trace)
{
	for (unsigned i = 0; i < trace->note_count; i++) {
		fputs("clgantt: note: ", stderr);
		text_print(stderr, trace->notes[i]);
		fputc('\n', stderr);
	}
}

void invocation_report(const struct invocation *call, const struct analysis *analysis,
		       const struct page *page)
{
	/* JSON on standard error already holds the notes, and must be all that is there. */
	if (!call->flags[FLAG_JSON] || page->stream != stderr)
		invocation_print_notes(analysis->trace);
	if (call->flags[FLAG_JSON])
		report_json_write(analysis, sweep_report_json(analysis), page->stream);
	else if (analysis->trace->sweep)
		sweep_report_text(analysis, page);
	else
		(call->flags[FLAG_FULL] ? report_text : report_short)(analysis, page);
}

void invocation_reserve_closed_streams(void)
{
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (fcntl(stream, F_GETFD) < 0)
			(void)!open("/dev/null", O_RDONLY | O_CLOEXEC);
}

bool invocation_flush(const struct invocation *call, struct error *error)
{
	if (fflush(call->out) == 0 && !ferror(call->out))
		return true;
	return error_reported(error, "cannot write the output: %s", strerror(errno));
}

static bool read_time(const struct invocation *call, enum flag_id id, int64_t least_ns,
		      int64_t *time_ns, struct error *error)
{
	const char *text = call->flags[id];
	char with_unit[64];

	if (!text)
		return true;
	TEXT_SET(with_unit, "%s%s", text, *text && !text[strspn(text, "0123456789.")] ? "s" : "");
	return units_parse_time(with_unit, least_ns, 1000000 * SECOND, time_ns, error) ||
	       error_within(error, "--%s", flag_specs[id].name);
}

bool invocation_seconds(const struct invocation *call, enum flag_id id, int64_t *time_ns,
			struct error *error)
{
	return read_time(call, id, MS, time_ns, error);
}

static bool read_part(const struct invocation *call, struct span *part, struct error *error)
{
	if (!read_time(call, FLAG_FROM, 0, &part->start_ns, error) ||
	    !read_time(call, FLAG_TO, 0, &part->end_ns, error))
		return false;
	return !call->flags[FLAG_TO] || part->start_ns < part->end_ns ||
	       error_input(error,
			   "--to %s is not after %s; both count from the trace's beginning, and a "
			   "bare number is seconds",
			   units_exact_time(part->end_ns).text,
			   units_exact_time(part->start_ns).text);
}

struct source *invocation_open_file(const struct invocation *call, const char *path,
				    struct error *error)
{
	struct span part = {0};
	const char *units = call->flags[FLAG_COMPUTE_UNITS];
	int64_t compute_units = 0;

	if (units && !units_parse_count(units, 1, COMPUTE_UNITS_MAX, &compute_units, error)) {
		error_within(error, "--compute-units");
		return NULL;
	}
	if (!read_part(call, &part, error))
		return NULL;
	return file_source_open(path,
				(struct supplement){(uint32_t)call->chosen.groups,
						    (unsigned)compute_units, part,
						    .tracks = call->flags[FLAG_TRACKS],
						    .time_unit = call->flags[FLAG_TIME_UNIT],
						    .suppress = call->flags[FLAG_SUPPRESS],
						    .device_facts = call->flags[FLAG_DEVICE_FACTS]},
				error);
}

bool invocation_show(const struct invocation *call, struct source *source, bool demo,
		     struct error *error)
{
	struct settings settings;

	return invocation_settings(call, &settings, error) &&
	       event_loop_run(source,
			      &(struct screen_options){call->out, settings.theme, settings.ascii,
						       demo, call->flags[FLAG_MANUAL], call->utf8},
			      error);
}

/* Only the command line counts: queues in the user's defaults are for clgantt's own kernels. */
bool invocation_hidden_queues(const struct invocation *call, struct error *error)
{
	unsetenv(STREAMS_VARIABLE);
	if (!(call->chosen.given & OPTION_BIT(OPTION_QUEUES)))
		return true;
	if (call->chosen.queues > STREAMS_MAX)
		return error_input(error,
				   "--queues: a program's queue can be spread over at most %d",
				   STREAMS_MAX);
	setenv(STREAMS_VARIABLE, units_label("%u", (unsigned)call->chosen.queues).text, 1);
	return true;
}
