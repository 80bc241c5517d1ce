/* Runs each combination of a sweep, logs what became of it, and shows the progress. */
#include "clgantt/cli/runner.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/cli/progress_line.h"

#include <stdlib.h>
#include <string.h>

/* For each combination. It is long enough to tell whether other programs took the cores. */
#define USUAL_NS (500 * MS)

static bool resolve(const struct invocation *call, struct workload_loader *loader,
		    unsigned combination, struct workload *workload, struct run_limit *limit,
		    struct error *error)
{
	struct settings chosen = call->chosen;

	sweep_apply(&call->sweep, combination, &chosen);
	return workload_loader_resolve(loader, &chosen, workload, error) &&
	       (runner_read_limit(call, workload->mix, USUAL_NS, limit, error) ||
		(call->sweep.axes[OPTION_MIX].count && error_within(error, "%s", chosen.mix)));
}

bool run_sweep_check(const struct invocation *call, struct workload_loader *loader,
		     struct error *error)
{
	struct workload workload;
	struct run_limit limit;

	for (unsigned i = 0; i < sweep_size(&call->sweep); i++)
		if (!resolve(call, loader, i, &workload, &limit, error))
			return false;
	return true;
}

static void show_progress(const struct sweep *sweep, unsigned combination, int64_t elapsed_ns)
{
	unsigned size = sweep_size(sweep);
	char values[2 * PATH_SIZE];

	sweep_describe(sweep, combination, ~0U, values, sizeof(values));
	progress_show("", combination, size,
		      combination ? elapsed_ns / combination * (size - combination) : NO_TIME,
		      values);
}

static uint32_t latest_segment(const struct trace *trace)
{
	const struct segment_range *range = history_current(&trace->devices[0]->history);

	return range ? range->segment.number : 0;
}

static enum sweep_status run_combination(struct runner *runner, const struct invocation *call,
					 struct workload_loader *loader, unsigned combination,
					 struct trace *trace, struct error *error)
{
	struct sweep_outcome outcome = {SWEEP_FAILED};
	uint32_t before = latest_segment(trace);
	struct workload workload;
	struct run_limit limit;

	if (resolve(call, loader, combination, &workload, &limit, error))
		outcome.status = runner_run(runner, &workload, limit, trace, error);
	outcome.segment = latest_segment(trace) == before ? 0 : latest_segment(trace);
	if (outcome.status == SWEEP_REFUSED || outcome.status == SWEEP_FAILED) {
		char line[sizeof(error->text)];

		TEXT_SET(line, "%.*s", (int)strcspn(error->text, "\n"), error->text);
		text_clean(outcome.reason, sizeof(outcome.reason), line);
	}
	trace->sweep->outcomes[combination] = outcome;
	return outcome.status;
}

/* If every combination was refused for the same reason, the error says it all. */
static bool is_worth_a_table(const struct trace *trace)
{
	const struct sweep_outcome *outcomes = trace->sweep->outcomes;

	for (unsigned i = 1; i < sweep_size(&trace->sweep->sweep); i++)
		if (outcomes[i].status && strcmp(outcomes[i].reason, outcomes->reason) != 0)
			return true;
	return latest_segment(trace);
}

bool run_sweep(const struct invocation *call, struct workload_loader *loader, struct trace *trace,
	       struct error *error)
{
	struct runner *runner = runner_start(call, error);
	enum sweep_status status = SWEEP_MEASURED;
	int64_t start_ns = clock_now_ns();

	if (!runner)
		return false;
	trace->sweep = memory_zeroed(1, sizeof(*trace->sweep));
	trace->sweep->sweep = call->sweep;
	for (unsigned i = 0;
	     i < sweep_size(&call->sweep) && (status == SWEEP_MEASURED || status == SWEEP_REFUSED);
	     i++) {
		show_progress(&call->sweep, i, clock_now_ns() - start_ns);
		status = run_combination(runner, call, loader, i, trace, error);
	}
	progress_erase();
	runner_stop(runner);
	if (status != SWEEP_FAILED && latest_segment(trace))
		return true;
	if (status == SWEEP_INTERRUPTED)
		error_set(error, "interrupted before any kernel ran");
	error->reported = is_worth_a_table(trace);
	return false;
}
