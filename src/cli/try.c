/* clgantt try: someone's own program as written, in order and spread, side by side. */
#include "clgantt/base/units.h"
#include "clgantt/cli/progress_line.h"
#include "clgantt/cli/subcommands.h"
#include "clgantt/report/try_report.h"

#include <stdlib.h>

enum { BAR_CELLS = 20 };

/* A log would get a line for each of dozens of runs, so only a terminal is shown this. */
static void show_progress(const void *context, const struct trial_progress *progress)
{
	const struct page *page = context;
	unsigned filled = BAR_CELLS * progress->done / progress->runs;
	char bar[4 * BAR_CELLS] = "";

	if (!progress_is_on_terminal())
		return;
	for (unsigned cell = 0; cell < BAR_CELLS; cell++)
		TEXT_APPEND(bar, "%s",
			    cell < filled ? (page->ascii ? "#" : "█") : (page->ascii ? "." : "░"));
	TEXT_APPEND(bar, " run ");
	progress_show(bar, progress->done, progress->runs, progress->left_ns,
		      units_label("%s %s", progress->is_timed ? "timing" : "checking",
				  program_mode_names[progress->variant])
			      .text);
}

static bool read_options(const struct invocation *call, struct trial_options *options,
			 struct error *error)
{
	int64_t rounds = 0;

	if (call->flags[FLAG_RUNS] &&
	    !units_parse_count(call->flags[FLAG_RUNS], 1, ROUNDS_MAX, &rounds, error))
		return error_within(error, "--runs");
	options->rounds = (unsigned)rounds;
	return invocation_hidden_queues(call, error) &&
	       invocation_seconds(call, FLAG_TIMEOUT, &options->timeout_ns, error);
}

static int exit_status_of(const struct trial *trial, const struct trial_answer *answer)
{
	if (answer->verdict == TRIAL_RESULTS_DIFFER)
		return STATUS_FAILED;
	return trial->launcher.interruption ? 128 + trial->launcher.interruption
					    : trial->variants[PROGRAM_AS_WRITTEN].status;
}

static void report(struct invocation *call, const struct trial *trial, const struct page *page)
{
	struct trial_answer answer;

	trial_judge(trial, &answer);
	if (call->flags[FLAG_JSON])
		try_report_json(trial, &answer, page->stream);
	else
		try_report_text(trial, &answer, page);
	call->exit_status = exit_status_of(trial, &answer);
}

bool try_command(struct invocation *call, struct error *error)
{
	struct look look;
	struct trial_options options = {call->operands, .timeout_ns = TRIAL_TIMEOUT_NS,
					.show = show_progress, .context = &look.page};

	invocation_reserve_closed_streams();
	if (!read_options(call, &options, error) || !invocation_look(call, call->out, &look, error))
		return false;

	struct trial *trial = memory_zeroed(1, sizeof(*trial));
	bool done = trial_run(trial, &options, error);

	progress_erase();
	if (done)
		report(call, trial, &look.page);
	trial_free(trial);
	free(trial);
	return done;
}
