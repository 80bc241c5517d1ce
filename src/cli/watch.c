#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"
#include "clgantt/cli/invocation.h"
#include "clgantt/ui/loop.h"
#include "clgantt/watch/intake.h"
#include "clgantt/watch/program.h"
#include "clgantt/watch/transcript.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* On the screen, a command that is stuck must not stop the chart for long. */
#define SCREEN_PATIENCE_NS (5 * SECOND)
#define ENDLESS_PATIENCE_NS (INT64_MAX / 2)

enum { POLL_MS = 25 };

struct watch {
	struct monitor *monitor;
	struct intake *intake; /* NULL once it is closed */
	char **words;
	struct program program;
	struct transcript transcript;
	struct watched shown;
	sigset_t mask; /* as it was at the start */
};

static void close_intake(struct watch *watch)
{
	if (watch->intake)
		intake_close(watch->intake);
	watch->intake = NULL;
}

static void show_the_end(struct watch *watch)
{
	struct monitor *monitor = watch->monitor;
	struct error error;

	close_intake(watch);
	watch->shown.running = false;
	TEXT_SET(watch->shown.state,
		 watch->program.signal ? "KILLED, signal %d" : "ENDED, status %d",
		 watch->program.signal ? watch->program.signal : watch->program.status);
	monitor->stale = true;
	if (monitor->overlay == OVERLAY_QUIT)
		monitor->quit = true;
	if (monitor->archive.count)
		review_begin(monitor);
	if (!recording_stop(monitor, &error))
		monitor_alarm(monitor, &error);
}

static void let_go_of_terminal(struct transcript *transcript)
{
	if (transcript->terminal >= 0)
		close(transcript->terminal);
	transcript->terminal = -1;
}

/*
 * The program starts only once the screen is up, so that a terminal which will not do costs no run.
 */
static bool turn(void *context, struct monitor *monitor, struct error *error)
{
	struct watch *watch = context;

	if (!watch->program.id &&
	    !program_start(&watch->program, watch->words, intake_address(watch->intake),
			   watch->transcript.terminal, &watch->mask, error))
		return false;
	let_go_of_terminal(&watch->transcript);

	if (transcript_follow(&watch->transcript, watch->shown.output, sizeof(watch->shown.output)))
		monitor->stale |= monitor->view == VIEW_OUTPUT || !monitor->has_result;
	if (watch->intake && program_has_ended(&watch->program))
		show_the_end(watch);
	if (watch->intake)
		intake_poll(watch->intake, SCREEN_PATIENCE_NS);
	if (!monitor->session && monitor->archive.count)
		monitor->session = monitor->archive.sessions[0];
	return true;
}

static bool run_on_screen(struct watch *watch, const struct invocation *call, bool ascii,
			  struct error *error)
{
	struct archive *archive = &watch->monitor->archive;

	if (!transcript_open(&watch->transcript, error))
		return false;
	watch->shown.running = true;
	watch->monitor->watched = &watch->shown;
	TEXT_SET(watch->monitor->subject, "%s", call->operands[0]);

	bool done =
		loop_run(watch->monitor, &(struct supplier){turn, watch}, call->out, ascii, error);

	let_go_of_terminal(&watch->transcript);
	if (done && watch->shown.stop)
		program_stop(&watch->program);
	if (done && !program_has_ended(&watch->program))
		archive_note(archive, "the program runs on, as process %d", (int)watch->program.id);
	if (!transcript_hand_over(&watch->transcript, call->out))
		archive_note(archive, "its output goes on in %s", watch->transcript.path);
	return done;
}

/* What the terminal sends reaches the program by itself. */
static bool run_without_screen(struct watch *watch, struct error *error)
{
	int signals = signals_open((const int[]){SIGCHLD, SIGUSR1, SIGUSR2, 0});
	bool done = program_start(&watch->program, watch->words, intake_address(watch->intake), -1,
				  &watch->mask, error);

	while (done && !program_has_ended(&watch->program)) {
		bool sent = false;

		poll(&(struct pollfd){signals, POLLIN, 0}, 1, POLL_MS);
		for (int number = 0; (number = signals_take(signals, &sent));) {
			if (sent)
				kill(watch->program.id, number);
			if (number == SIGTSTP)
				signals_suspend();
			if (number == SIGTSTP && sent)
				kill(watch->program.id, SIGCONT);
		}
		intake_poll(watch->intake, ENDLESS_PATIENCE_NS);
	}
	close(signals);
	return done;
}

/* An earlier report stays until there is a new one. */
static bool write_report(const struct invocation *call, const struct archive *archive,
			 const struct page *page, struct error *error)
{
	const char *path = call->flags[FLAG_REPORT];
	bool emptied = !path || ftruncate(fileno(page->stream), 0) == 0 || errno == EINVAL;

	invocation_report(call, archive, page);
	return !path || (emptied && fflush(page->stream) == 0 && !ferror(page->stream)) ||
	       error_set(error, "cannot write %s: %s", path, strerror(errno));
}

static bool watch_and_report(struct watch *watch, struct invocation *call, FILE *report,
			     struct error *error)
{
	const char *record = call->flags[FLAG_RECORD];
	struct settings settings;
	struct look look;

	if (!invocation_settings(call, &settings, error) ||
	    !invocation_look(call, report, &look, error) ||
	    !(watch->monitor = monitor_new(IN_WATCH, &settings, error)) ||
	    (record && !recording_start(watch->monitor, record, true, error)) ||
	    !(watch->intake = intake_open(&watch->monitor->archive, error)))
		return false;
	watch->words = call->operands;
	sigprocmask(SIG_SETMASK, NULL, &watch->mask);

	bool ran = call->flags[FLAG_NO_UI] ? run_without_screen(watch, error)
					   : run_on_screen(watch, call, look.page.ascii, error);

	close_intake(watch);
	call->exit_status = watch->program.status;
	if (!ran)
		return false;

	bool recorded = recording_stop(watch->monitor, error);
	bool done = write_report(call, &watch->monitor->archive, &look.page, error) && recorded;

	/* The program's own failure matters more to a script. */
	if (!done && call->exit_status)
		error_print(error, stderr);
	return done || call->exit_status;
}

/* The report is written last, over whatever else has its name. */
static bool check_report_name(const struct invocation *call, const char *path, struct error *error)
{
	const char *record = call->flags[FLAG_RECORD];

	if (record && invocation_same_file(path, record))
		return error_input(error, "%s is the recording too; give --report another name",
				   path);
	for (char **word = call->operands; *word; word++)
		if (invocation_same_file(path, *word))
			return error_input(
				error,
				"%s is in the program's command line; give --report another name",
				path);
	return true;
}

bool watch_command(struct invocation *call, struct error *error)
{
	const char *path = call->flags[FLAG_REPORT];
	FILE *report = path ? fopen(path, "ae") : stderr;

	if (!report)
		return error_input(error, "cannot write %s: %s", path, strerror(errno));

	struct watch *watch = memory_zeroed(1, sizeof(*watch));
	bool done = (!path || check_report_name(call, path, error)) &&
		    watch_and_report(watch, call, report, error);

	if (watch->monitor)
		monitor_free(watch->monitor);
	if (path)
		fclose(report);
	free(watch);
	return done;
}
