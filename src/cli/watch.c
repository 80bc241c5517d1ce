/* clgantt watch: someone's own program, on the screen or not, and a report when it ends. */
#include "clgantt/base/signals.h"
#include "clgantt/base/units.h"
#include "clgantt/base/whole_file.h"
#include "clgantt/cli/fail_on.h"
#include "clgantt/cli/subcommands.h"
#include "clgantt/source/sources.h"
#include "clgantt/watch/shared_memory.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_MS = 25 };

/* JSON on standard error must be all that is there. */
static bool may_print_notes(const struct invocation *call)
{
	return !call->flags[FLAG_JSON] || call->flags[FLAG_REPORT];
}

/* Added order can hang a program, and then no report comes, so warn now. True if it warns. */
static bool tell_of_added_order(const struct stall *stall)
{
	struct finding finding = {0};

	if (!stall->length || stall->root != STALL_ADDED_ORDER)
		return false;
	describe_added_order(stall, &finding);
	fprintf(stderr, "clgantt: note: %s %s\n", finding.text, finding.advice);
	return true;
}

/* On Ctrl-Z clgantt stops only once the program has, which may ignore it or tidy up first. */
static bool follow_without_screen(const struct invocation *call, struct source *source,
				  struct error *error)
{
	bool told = !may_print_notes(call);
	int signals = signals_open_all();
	bool suspending = false;
	bool sent = false;
	bool done = true;

	while ((done = source_poll(source, error)) && source->state != SOURCE_ENDED) {
		told = told || tell_of_added_order(&source->trace.stall);
		poll(&(struct pollfd){signals, POLLIN, 0}, 1, POLL_MS);
		for (int number = 0; (number = signals_take(signals, &sent));) {
			suspending = number == SIGTSTP || (suspending && number != SIGCONT);
			source->ops->signal(source, number, sent);
		}
		if (suspending && program_is_stopped(program_source_program(source))) {
			signals_suspend();
			suspending = false;
		}
	}
	close(signals);
	return done;
}

/* A program that outlives the terminal, as under nohup, is watched to its end. */
static bool follow(const struct invocation *call, struct source *source, struct error *error)
{
	program_set_aside(program_source_program(source), !call->flags[FLAG_NO_UI]);
	if (call->flags[FLAG_NO_UI])
		return follow_without_screen(call, source, error);
	return invocation_show(call, source, false, error) &&
	       (isatty(STDIN_FILENO) || follow_without_screen(call, source, error));
}

struct watch_report {
	const struct invocation *call;
	const struct analysis *analysis;
};

static void print_report(const void *subject, FILE *stream)
{
	const struct watch_report *report = subject;
	struct error unused;
	struct look look;

	/* The look was tried before the run; should its files have gone since, it is plain. */
	if (!invocation_look(report->call, stream, &look, &unused))
		look.page = (struct page){stream, PAGE_COLUMNS, true};
	invocation_report(report->call, report->analysis, &look.page);
}

static bool write_report(const struct watch_report *report, struct error *error)
{
	const char *path = report->call->flags[FLAG_REPORT];

	/* Ask again, since the program may have written a file of that name meanwhile. */
	if (path && outputs_may_replace(report->call, FLAG_REPORT, error))
		return whole_file_write(path, print_report, report, error);
	print_report(report, stderr);
	return !path || error_set(error,
				  "%s was written during the run and is kept, so the report went "
				  "to standard error; give --report another name",
				  path);
}

static bool run_and_report(struct invocation *call, struct source *source, struct error *error)
{
	bool ran = source_start_recording(source, call->flags[FLAG_RECORD], true, error) &&
		   follow(call, source, error);

	program_source_finish(source, call->out);
	call->exit_status = program_source_program(source)->status;
	if (!ran)
		return false;

	bool recorded = source_stop_recording(source, error);
	bool done =
		write_report(&(struct watch_report){call, &source->analysis}, error) && recorded;

	if (done && !fail_on_check(call, &source->analysis, error)) {
		if (may_print_notes(call))
			error_print(error, stderr);
		call->exit_status = call->exit_status ? call->exit_status : STATUS_FAILED;
	}
	/* The program's own failure matters more to a script. */
	if (!done && call->exit_status)
		error_print(error, stderr);
	return done || call->exit_status;
}

/* Only the command line counts: the user's defaults are for clgantt's own kernels. */
static bool read_order(const struct invocation *call, unsigned *order, struct error *error)
{
	*order = call->flags[FLAG_VERIFY] ? ORDER_SAMPLES : 0;
	if (!(call->chosen.given & OPTION_BIT(OPTION_MODE)))
		return true;
	if (call->chosen.mode == MODE_IN_ORDER) {
		*order = order_with_mode(*order, PROGRAM_IN_ORDER);
		return true;
	}
	if (call->chosen.mode != MODE_MULTI_QUEUE)
		return error_input(error,
				   "--mode %s: the modes of watch are in-order and multi-queue",
				   mode_names[call->chosen.mode]);
	*order = order_with_mode(*order, PROGRAM_MULTI_QUEUE);
	return !call->flags[FLAG_VERIFY] ||
	       error_input(error, "--verify measures the program's own overlap, so it cannot go "
				  "with --mode multi-queue; clgantt try measures that mode's gain");
}

/* The program inherits the environment. */
static bool read_timing(const struct invocation *call, struct error *error)
{
	static const char *const words[] = {"auto", "all", NULL};
	int64_t times_all = 0;

	if (call->flags[FLAG_TIMING] &&
	    !units_parse_word(call->flags[FLAG_TIMING], words, &times_all, error))
		return error_within(error, "--timing");
	if (times_all)
		setenv(TIME_ALL_VARIABLE, "1", 1);
	else
		unsetenv(TIME_ALL_VARIABLE);
	return true;
}

bool watch_command(struct invocation *call, struct error *error)
{
	unsigned order = 0;

	if (!read_order(call, &order, error) || !read_timing(call, error) ||
	    !invocation_hidden_queues(call, error))
		return false;
	invocation_reserve_closed_streams();

	const char *path = call->flags[FLAG_REPORT];
	struct source *source = NULL;
	struct look look;
	bool done = (!path || whole_file_check(path, error)) &&
		    invocation_look(call, stderr, &look, error) &&
		    (source = program_source_open(call->operands, !call->flags[FLAG_NO_UI], order,
						  error)) &&
		    source_suppress(source, call->flags[FLAG_SUPPRESS], error) &&
		    source_use_facts(source, call->flags[FLAG_DEVICE_FACTS], error) &&
		    run_and_report(call, source, error);

	source_free(source);
	return done;
}
