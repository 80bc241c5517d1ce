/*
 * Listens to a trace. It notes in the history why each command waited, and works out a result for
 * each segment as it ends. Like all of this folder, it reads no clock, file or device: the same
 * records always give the same results.
 */
#ifndef CLGANTT_ANALYSIS_ANALYSIS_H
#define CLGANTT_ANALYSIS_ANALYSIS_H

#include "clgantt/analysis/replay/prediction.h"
#include "clgantt/trace/trace.h"

/* A segment with its figures and what they mean. Zeroed, it is empty. */
struct result {
	const struct device_trace *device;
	struct segment segment;
	struct health health;
	struct figures figures;
	struct run_figures run;
	struct diagnosis diagnosis;
};

struct analysis {
	struct trace *trace;
	bool keeps_results;
	struct suppressions *suppressions; /* its own; NULL for none */
	struct checked_devices checked;    /* what the user has measured of them */
	bool defers_prediction; /* it is left to another thread, and to analysis_predict */
	/* Of the current run, or if none is open of the last. */
	struct replay_log log;
	uint32_t logged_segments[TRACE_DEVICES_MAX]; /* of each device; 0 if it has no part */
	struct device_model models[TRACE_DEVICES_MAX];
	/* Of the current run: the segments that are open together. */
	struct order *order;
	struct spread_obstacles obstacles;
	struct run_builder builder;
	struct live_memory memory;
	struct repeat_finder repeats;
	struct loop_finder *loop_finder; /* NULL for clgantt's own workloads */
	/*
	 * A ring of the latest records, for a live screen and for the loop. Their edges and
	 * accesses have been freed, and must not be read.
	 */
	struct ordered *recent;
	uint64_t ordered_count;
	int64_t recent_from_ns;       /* it holds every record that ends after this */
	struct hazards *hazards;      /* NULL unless accesses are recorded */
	struct run_figures ended_run; /* once its first segment has ended */
	struct figures_builder *builders[TRACE_DEVICES_MAX]; /* of each device's open segment */
	struct result **results;                             /* in the order of their segments */
	size_t result_count, result_capacity;
};

/* The analysis must then stay where it is. Without `keeps_results`, it only follows the run. */
void analysis_start(struct analysis *analysis, struct trace *trace, bool keeps_results);
/* Before the trace is freed. It may also be called on one that is zeroed and was never started. */
void analysis_free(struct analysis *analysis);

/* Frees the last result. */
void analysis_drop_last(struct analysis *analysis);

/* Each gives the index of a result, or `result_count` if there is none. */
size_t analysis_find(const struct analysis *analysis, uint32_t segment);
/* The one with the most commands, of one device or with NULL of all. */
size_t analysis_largest(const struct analysis *analysis, const struct device_trace *device);

/*
 * Gives a result the figures of one window of a live run, both the device's and the host's. The
 * window is shortened if its first records are no longer held.
 */
void analysis_observe(const struct analysis *analysis, const struct device_trace *device,
		      const struct segment_range *range, struct span window, struct result *result);

/* False unless the result is of the latest run. The request refers to the analysis's own log. */
bool analysis_request(const struct analysis *analysis, const struct result *result,
		      struct prediction_request *request);
/* Adds the predictions that were deferred to the results. */
void analysis_predict(struct analysis *analysis);

/* Replaces `figures` with those of a segment's held commands within a window of time. */
void analysis_window(const struct history *history, const struct segment_range *range,
		     struct span window, struct figures *figures);

/* Diagnoses a result again, now that the wall speed-up with profiling the other way is known. */
void result_diagnose(struct result *result, double twin_wall_speedup);
void result_copy(struct result *to, const struct result *from);
void result_free(struct result *result);

#endif
