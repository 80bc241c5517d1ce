/*
 * The probes of `clgantt check`, in one table. Each answers one question about the device on a
 * bench, as the JSON object that clgantt(5) describes; the text report is made from the same.
 */
#ifndef CLGANTT_CHECK_PROBE_H
#define CLGANTT_CHECK_PROBE_H

#include "clgantt/check/bench.h"

enum probe_id {
	PROBE_RESULTS,
	PROBE_THROUGHPUT,
	PROBE_TIMESTAMPS,
	PROBE_ORDERING,
	PROBE_OUT_OF_ORDER,
	PROBE_MULTI_QUEUE,
	PROBE_SATURATION,
	PROBE_PROFILING,
	PROBE_MIXING,
	PROBE_COPY_OVERLAP,
	PROBE_BATCHING,
	PROBE_FUSION,
	PROBE_QUEUE_DEPTH,
	PROBE_COUNT
};

/* How a device stands; what a probe's "no" makes of it. */
enum standing { STANDING_OK, STANDING_WARN, STANDING_FAIL };

typedef bool probe_function(struct bench *bench, json_t *answer, struct error *error);

struct probe {
	const char *id;
	probe_function *run;
	bool yes_or_no;
	enum standing if_no;
};

extern const struct probe probes[PROBE_COUNT];
extern const char *const standing_names[];

/* PROBE_COUNT if there is no such probe. */
enum probe_id probe_find(const char *id);

/* "unknown" where the device has no answer from that probe. */
const char *probe_status(const json_t *device, enum probe_id id);

probe_function probe_results, probe_throughput, probe_timestamps, probe_ordering,
	probe_out_of_order, probe_multi_queue, probe_saturation, probe_profiling, probe_mixing,
	probe_copy_overlap, probe_batching, probe_fusion, probe_queue_depth;

/* Says again what `results` says, now from all that the bench has run. */
void probe_sum_up_results(const struct bench *bench, json_t *answer);

#endif
