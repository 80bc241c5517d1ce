/* clgantt diff: two trace files side by side, and a gate on their times. */
#include "clgantt/base/units.h"
#include "clgantt/cli/subcommands.h"
#include "clgantt/report/diff_report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NAN if the flag is not given. */
static bool read_limit(const struct invocation *call, double *percent, struct error *error)
{
	const char *text = call->flags[FLAG_MAX_SLOWDOWN];
	char *end = NULL;

	*percent = text ? strtod(text, &end) : (double)NAN;
	if (!text)
		return true;

	const char *unit = end + strspn(end, " ");

	return (end > text && (!*unit || strcmp(unit, "%") == 0) && isfinite(*percent) &&
		*percent >= 0) ||
	       error_input(error,
			   "--max-slowdown: '%s' is not a percentage from 0 up, such as 5 or 2.5",
			   text);
}

/* A gate that cannot tell must not pass. */
static bool check_limit(const struct trace_diff *diff, double percent, struct error *error)
{
	int64_t before_ns = diff->sides[DIFF_BEFORE].main->run.time.total_ns;
	int64_t after_ns = diff->sides[DIFF_AFTER].main->run.time.total_ns;

	if (isnan(percent))
		return true;
	if (isnan(diff->speedup))
		return error_reported(error,
				      "--max-slowdown cannot be judged: %s has no usable times",
				      diff->sides[before_ns > 0].name);
	return 100 * (double)(after_ns - before_ns) <= percent * (double)before_ns ||
	       error_reported(
		       error,
		       "%s takes %.4g%% longer than %s (%s against %s); --max-slowdown is %g%%",
		       diff->sides[DIFF_AFTER].name, 100 * ratio(after_ns - before_ns, before_ns),
		       diff->sides[DIFF_BEFORE].name, units_time(after_ns).text,
		       units_time(before_ns).text, percent);
}

static bool compare(const struct invocation *call, const struct source *before,
		    const struct source *after, const struct page *page, double percent,
		    struct error *error)
{
	struct trace_diff *diff =
		trace_diff_new(&before->analysis, before->name, &after->analysis, after->name);

	invocation_print_notes(&before->trace);
	invocation_print_notes(&after->trace);
	if (call->flags[FLAG_JSON])
		diff_report_json(diff, page->stream);
	else
		diff_report_text(diff, page);

	bool passed = check_limit(diff, percent, error);

	trace_diff_free(diff);
	return passed;
}

bool diff_command(struct invocation *call, struct error *error)
{
	struct source *before = NULL;
	struct source *after = NULL;
	struct look look;
	double percent = 0;

	if (strcmp(call->operands[0], "-") == 0 && strcmp(call->second_file, "-") == 0)
		return error_input(error, "only one of the two traces can be standard input");

	bool done = read_limit(call, &percent, error) &&
		    invocation_look(call, call->out, &look, error) &&
		    (before = invocation_open_file(call, call->operands[0], error)) &&
		    (after = invocation_open_file(call, call->second_file, error)) &&
		    compare(call, before, after, &look.page, percent, error);

	source_free(before);
	source_free(after);
	return done;
}
