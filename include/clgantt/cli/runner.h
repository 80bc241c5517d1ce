/* Runs workloads on the worker without a screen, one after another, and heeds signals meanwhile. */
#ifndef CLGANTT_CLI_RUNNER_H
#define CLGANTT_CLI_RUNNER_H

#include "clgantt/cli/invocation.h"
#include "clgantt/device/worker.h"

struct runner {
	struct feed feed;
	struct worker *worker;
	int signals;
	int64_t timeout_ns;
	bool interrupted;
};

/* --seconds or --launches; with neither, `usual_ns`. */
bool runner_read_limit(const struct invocation *call, const struct mix *mix, int64_t usual_ns,
		       struct run_limit *limit, struct error *error);

/* A process has one runner, which lasts as long as it does. NULL on error. */
struct runner *runner_start(const struct invocation *call, struct error *error);

/*
 * Adds a segment to the trace, if anything runs, and closes it. The error is set for SWEEP_REFUSED
 * and SWEEP_FAILED. Only after SWEEP_MEASURED or SWEEP_REFUSED may another workload follow.
 */
enum sweep_status runner_run(struct runner *runner, const struct workload *workload,
			     struct run_limit limit, struct trace *trace, struct error *error);

void runner_stop(const struct runner *runner);

/* Loads every mix of a sweep and reads its limit, so that a mistake shows before anything runs. */
bool run_sweep_check(const struct invocation *call, struct workload_loader *loader,
		     struct error *error);

/*
 * Fills the trace and its sweep log. After a failure, the error is marked as reported if there is
 * still a table to print.
 */
bool run_sweep(const struct invocation *call, struct workload_loader *loader, struct trace *trace,
	       struct error *error);

#endif
