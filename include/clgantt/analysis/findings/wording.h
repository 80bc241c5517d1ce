/* What each finding says. */
#ifndef CLGANTT_ANALYSIS_WORDING_H
#define CLGANTT_ANALYSIS_WORDING_H

#include "clgantt/analysis/findings/findings.h"

finding_words words_wrong_results, words_bad_timestamps, words_batched_timestamps,
	words_profiling_serialises, words_rebuilds, words_allocations, words_host_bound,
	words_host_wait, words_late_flush, words_launch_bound, words_pageable_memory,
	words_transfer_bound, words_copies_not_overlapped, words_in_order_queue, words_dependency,
	words_out_of_order_ignored, words_driver_serialises, words_saturated, words_queue_limit,
	words_idle_gaps, words_other_load, words_out_of_order_unsupported, words_early_start_stamps;

#endif
