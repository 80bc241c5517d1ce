/* clgantt run: clgantt's own kernels without a screen, and a report. */
#include "clgantt/cli/subcommands.h"

#include "clgantt/cli/fail_on.h"
#include "clgantt/cli/runner.h"
#include "clgantt/formats/recording/recorder.h"

#define USUAL_NS (2 * SECOND)
#define CONTROL_NS (400 * MS)

enum { CHART_COMMANDS = 1 << 16 };

/* Only a second run, without profiling, can tell whether profiling is what prevents overlap. */
static void run_control(struct runner *runner, struct workload workload, struct analysis *analysis)
{
	struct result *result = analysis->results[0];
	struct error unused;

	if (!diagnosis_with_flag(&result->diagnosis, MAY_BE_PROFILING) ||
	    !workload.settings.profiling)
		return;

	struct trace trace = {0};
	struct analysis control;

	trace_add_device(&trace, 1);
	analysis_start(&control, &trace, true);

	workload.settings.profiling = false;
	if (runner_run(runner, &workload, (struct run_limit){.time_ns = CONTROL_NS}, &trace,
		       &unused) == SWEEP_MEASURED) {
		result->health.control_speedup = control.results[0]->figures.wall_speedup;
		device_trace_note_health(analysis->trace->devices[0], &result->health);
		result_diagnose(result, result->health.control_speedup);
	}
	analysis_free(&control);
	trace_free(&trace);
}

static bool run_once(const struct invocation *call, const struct workload *workload,
		     struct analysis *analysis, struct error *error)
{
	struct run_limit limit;
	struct runner *runner = runner_read_limit(call, workload->mix, USUAL_NS, &limit, error)
					? runner_start(call, error)
					: NULL;

	if (!runner)
		return false;

	enum sweep_status status = runner_run(runner, workload, limit, analysis->trace, error);

	if (status == SWEEP_REFUSED || status == SWEEP_FAILED)
		return false;
	if (!analysis->result_count)
		return error_set(error, "interrupted before any kernel ran");
	run_control(runner, *workload, analysis);
	runner_stop(runner);
	return true;
}

static bool check_results(const struct analysis *analysis, struct error *error)
{
	for (size_t i = 0; i < analysis->result_count; i++) {
		const struct health health = analysis->results[i]->health;

		if (health.mismatches)
			return error_reported(error, "the device gave wrong results: %s",
					      health.mismatch);
	}
	return true;
}

bool run_command(struct invocation *call, struct error *error)
{
	bool sweeps = sweep_options(&call->sweep);
	struct workload_loader loader;
	struct workload workload;
	struct look look;
	struct trace trace = {0};
	struct analysis analysis;
	struct recorder *recorder = NULL;
	struct error recording;

	if (!workload_loader_open(&loader, error) ||
	    !workload_loader_resolve(&loader, &call->chosen, &workload, error) ||
	    (sweeps && !run_sweep_check(call, &loader, error)) ||
	    !invocation_look(call, call->out, &look, error) ||
	    (call->flags[FLAG_RECORD] &&
	     !(recorder = recorder_open(&trace, call->flags[FLAG_RECORD], true, error))))
		return false;

	trace_add_device(&trace, CHART_COMMANDS);
	analysis_start(&analysis, &trace, true);

	bool done = sweeps ? run_sweep(call, &loader, &trace, error)
			   : run_once(call, &workload, &analysis, error);
	bool recorded = !recorder || recorder_close(recorder, &recording);

	if (done || error->reported)
		invocation_report(call, &analysis, &look.page);
	done = done && check_results(&analysis, error) &&
	       (recorded || error_reported(error, "%s", recording.text)) &&
	       fail_on_check(call, &analysis, error);
	analysis_free(&analysis);
	trace_free(&trace);
	return done;
}
