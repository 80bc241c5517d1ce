/* The table of probes, in the order in which they run and are reported. */
#include "clgantt/check/probe.h"

const struct probe probes[PROBE_COUNT] = {
	[PROBE_RESULTS] = {"results", probe_results, true, CHECK_FAIL},
	[PROBE_THROUGHPUT] = {"throughput", probe_throughput},
	[PROBE_TIMESTAMPS] = {"timestamps", probe_timestamps, true, CHECK_WARN},
	[PROBE_ORDERING] = {"ordering", probe_ordering, true, CHECK_FAIL},
	[PROBE_OUT_OF_ORDER] = {"out-of-order", probe_out_of_order, true, .needs_modes = true},
	[PROBE_MULTI_QUEUE] = {"multi-queue", probe_multi_queue, true, .needs_modes = true},
	[PROBE_SHARED_BUFFER] = {"shared-buffer", probe_shared_buffer, true, .needs_modes = true},
	[PROBE_SATURATION] = {"saturation", probe_saturation, .needs_modes = true},
	[PROBE_PROFILING] = {"profiling", probe_profiling, true, .needs_modes = true},
	[PROBE_MIXING] = {"mixing", probe_mixing},
	[PROBE_COPY_OVERLAP] = {"copy-overlap", probe_copy_overlap, true},
	[PROBE_BATCHING] = {"batching", probe_batching},
	[PROBE_FUSION] = {"fusion", probe_fusion},
	[PROBE_QUEUE_DEPTH] = {"queue-depth", probe_queue_depth},
	[PROBE_BLOCKED_COMMAND] = {"blocked-command", probe_blocked_command, true},
};
