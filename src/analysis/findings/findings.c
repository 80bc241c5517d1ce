/* Each finding with its rule, its words and its advice. */
#include "clgantt/analysis/findings/findings.h"

#include "clgantt/analysis/findings/bug_wording.h"
#include "clgantt/analysis/findings/rules.h"
#include "clgantt/analysis/findings/wording.h"

const struct finding_kind finding_kinds[FINDING_COUNT] = {
	[FINDING_WRONG_RESULTS] = {"wrong-results", WEIGHT_ALARM, REMEDY_NONE, rule_wrong_results,
				   words_wrong_results,
				   "Do not trust this device: undo any overclocking, check its "
				   "cooling and memory, and try another driver version."},
	[FINDING_STUCK] =
		{"stuck", WEIGHT_ALARM, REMEDY_NONE, rule_stuck, words_stuck,
		 "Call clSetUserEventStatus before the wait, or from another thread or a callback. "
		 "On an error path, set the event to a negative status, so that its commands end."},
	[FINDING_RACE] = {"race", WEIGHT_ALARM, REMEDY_NONE, rule_race, words_race,
			  "Order each pair with an event, or put both commands on one in-order "
			  "queue. If a kernel only reads that memory, declare its argument const."},
	[FINDING_BAD_TIMESTAMPS] = {"bad-timestamps",
				    WEIGHT_ALARM,
				    REMEDY_DEVICE,
				    rule_bad_timestamps,
				    words_bad_timestamps,
				    "Do not rely on clGetEventProfilingInfo here. Time many "
				    "launches by the host's clock, up to a clFinish.",
				    {SITES_OF_KERNELS}},
	[FINDING_BATCHED_TIMESTAMPS] = {"batched-timestamps",
					WEIGHT_ALARM,
					REMEDY_PROFILING,
					rule_batched_timestamps,
					words_batched_timestamps,
					"Call clFlush after each command whose own time you need, "
					"or compare whole runs by the host's clock.",
					{SITES_OF_KERNELS}},
	[FINDING_PROFILING_SERIALISES] = {"profiling-serialises",
					  WEIGHT_CAUSE,
					  REMEDY_PROFILING,
					  rule_profiling_serialises,
					  words_profiling_serialises,
					  "Leave CL_QUEUE_PROFILING_ENABLE off in production, and "
					  "judge overlap by the host's clock.",
					  {SITES_OF_QUEUES}},
	[FINDING_REBUILDS] = {"rebuilds",
			      WEIGHT_CAUSE,
			      REMEDY_NONE,
			      rule_rebuilds,
			      words_rebuilds,
			      "Build each program once, before the loop, and keep its cl_program "
			      "and its kernels.",
			      {SITES_OF_BUILDS}},
	[FINDING_ALLOCATIONS] = {"allocations",
				 WEIGHT_CAUSE,
				 REMEDY_NONE,
				 rule_allocations,
				 words_allocations,
				 "Make contexts, queues and buffers once, before the loop, and use "
				 "them again: write new data into the old buffer.",
				 {SITES_OF_SETUP}},
	[FINDING_HOST_BOUND] =
		{"host-bound",
		 WEIGHT_CAUSE,
		 REMEDY_NONE,
		 rule_host_bound,
		 words_host_bound,
		 "Changing queues or waits will not help. Profile the host's own code between "
		 "launches; make it quicker, spread it over threads, or move it into a kernel.",
		 {SITES_AFTER_HOST}},
	[FINDING_HOST_WAIT] = {"host-wait",
			       WEIGHT_CAUSE,
			       REMEDY_SYNC,
			       rule_host_wait,
			       words_host_wait,
			       "Take clFinish, clWaitForEvents and blocking reads out of the loop: "
			       "enqueue ahead, call clFlush, and wait once at the end.",
			       {SITES_OF_WAITS}},
	[FINDING_LATE_FLUSH] = {"late-flush",
				WEIGHT_CAUSE,
				REMEDY_FLUSH,
				rule_late_flush,
				words_late_flush,
				"Call clFlush on every queue as soon as it has work, and before "
				"the host turns to something else.",
				{SITES_OF_UNFLUSHED}},
	[FINDING_LAUNCH_BOUND] = {"launch-bound",
				  WEIGHT_CAUSE,
				  REMEDY_MIX,
				  rule_launch_bound,
				  words_launch_bound,
				  "Do more per launch: merge kernels, or give each a larger range. "
				  "Ask for events only where you need them.",
				  {SITES_OF_KERNELS}},
	[FINDING_PAGEABLE_MEMORY] =
		{"pageable-memory",
		 WEIGHT_CAUSE,
		 REMEDY_MIX,
		 rule_pageable_memory,
		 words_pageable_memory,
		 "Transfer from pinned memory: make a buffer with CL_MEM_ALLOC_HOST_PTR, map it "
		 "once, and give that pointer to your reads and writes.",
		 {SITES_OF_PAGEABLE}},
	[FINDING_TRANSFER_BOUND] =
		{"transfer-bound",
		 WEIGHT_CAUSE,
		 REMEDY_MIX,
		 rule_transfer_bound,
		 words_transfer_bound,
		 "Move less: keep data on the device from one kernel to the next, send only what "
		 "has changed, and do more work for each byte.",
		 {SITES_OF_TRANSFERS}},
	[FINDING_COPIES_NOT_OVERLAPPED] =
		{"copies-not-overlapped",
		 WEIGHT_CAUSE,
		 REMEDY_MULTI_QUEUE,
		 rule_copies_not_overlapped,
		 words_copies_not_overlapped,
		 "Where the next input does not depend on this result, use two sets of buffers. "
		 "Put non-blocking transfers on queues of their own, and tie them to the kernels "
		 "with events.",
		 {SITES_OF_TRANSFERS}},
	[FINDING_IN_ORDER_QUEUE] =
		{"in-order-queue",
		 WEIGHT_CAUSE,
		 REMEDY_OUT_OF_ORDER,
		 rule_in_order_queue,
		 words_in_order_queue,
		 "If some of the kernels do not need each other's results, give those a queue "
		 "each, or create the queue with CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and state "
		 "dependencies as wait lists.",
		 {SITES_OF_QUEUES, SITES_OF_KERNELS}},
	[FINDING_DEPENDENCY] = {"dependency",
				WEIGHT_CAUSE,
				REMEDY_SYNC,
				rule_dependency,
				words_dependency,
				"Let each command wait only for the events whose results it reads, "
				"and drop the barriers that this makes needless.",
				{SITES_OF_DEPENDENCIES}},
	[FINDING_NEEDLESS_DEPENDENCY] =
		{"needless-dependency", WEIGHT_CAUSE, REMEDY_NONE, rule_needless_dependency,
		 words_needless_dependency,
		 "In its place, let each kernel wait only for the last command that used its own "
		 "buffers; an in-order queue for each set of buffers does that by itself. Then "
		 "watch again: an order that was needed shows as a race."},
	[FINDING_OUT_OF_ORDER_IGNORED] =
		{"out-of-order-ignored",
		 WEIGHT_CAUSE,
		 REMEDY_MULTI_QUEUE,
		 rule_out_of_order_ignored,
		 words_out_of_order_ignored,
		 "The flag permits overlap and does not promise it. Use one in-order queue for "
		 "each independent stream of work.",
		 {SITES_OF_QUEUES}},
	[FINDING_DRIVER_SERIALISES] = {"driver-serialises",
				       WEIGHT_CAUSE,
				       REMEDY_PROFILING,
				       rule_driver_serialises,
				       words_driver_serialises,
				       "Check that the kernels share no writable buffer. If they "
				       "do not, merge them into one launch with more work-groups.",
				       {SITES_OF_KERNELS}},
	[FINDING_SATURATED] =
		{"saturated",
		 WEIGHT_CAUSE,
		 REMEDY_FEWER_GROUPS,
		 rule_saturated,
		 words_saturated,
		 "More queues would not run these kernels sooner. They help only smaller kernels, "
		 "kernels bound by different resources, or transfers.",
		 {SITES_OF_KERNELS}},
	[FINDING_QUEUE_LIMIT] =
		{"queue-limit",
		 WEIGHT_CAUSE,
		 REMEDY_FEWER_QUEUES,
		 rule_queue_limit,
		 words_queue_limit,
		 "Use fewer queues, or raise the limit in the environment: "
		 "CUDA_DEVICE_MAX_CONNECTIONS=32 on NVIDIA, GPU_MAX_HW_QUEUES on AMD.",
		 {SITES_OF_QUEUES}},
	[FINDING_IDLE_GAPS] = {"idle-gaps",
			       WEIGHT_CAUSE,
			       REMEDY_NONE,
			       rule_idle_gaps,
			       words_idle_gaps,
			       "Look at what the host does in the gaps. Enqueue on all queues and "
			       "flush each before waiting for any.",
			       {SITES_OF_KERNELS}},
	[FINDING_OTHER_LOAD] = {"other-load", WEIGHT_CAUSE, REMEDY_MORE_GROUPS, rule_other_load,
				words_other_load,
				"Measure again on an idle machine, or on cores of its own."},
	[FINDING_MISSING_FLUSH] = {"missing-flush", WEIGHT_WARNING, REMEDY_NONE, rule_missing_flush,
				   words_missing_flush, missing_flush_advice},
	[FINDING_LEAK] =
		{"leak", WEIGHT_WARNING, REMEDY_NONE, rule_leak, words_leak,
		 "Release each object once you no longer need its handle; the driver keeps it for "
		 "any command that still uses it. Pass NULL for an event that you do not use."},
	[FINDING_POSSIBLE_RACE] = {"possible-race", WEIGHT_WARNING, REMEDY_NONE, rule_possible_race,
				   words_possible_race,
				   "If they do use the same bytes, order them with an event. If "
				   "not, declare what is only read as const, give each its own "
				   "sub-buffer, or name the kernel in a file for --suppress."},
	[FINDING_OUT_OF_ORDER_UNSUPPORTED] =
		{"out-of-order-unsupported", WEIGHT_NOTE, REMEDY_MULTI_QUEUE,
		 rule_out_of_order_unsupported, words_out_of_order_unsupported,
		 "Check CL_DEVICE_QUEUE_PROPERTIES before asking for the flag, and fall back on "
		 "several in-order queues."},
	[FINDING_EARLY_START_STAMPS] =
		{"early-start-stamps", WEIGHT_NOTE, REMEDY_NONE, rule_early_start_stamps,
		 words_early_start_stamps,
		 "Do not take overlapping START to END spans as proof of concurrency. Compare the "
		 "wall time of the same work on one queue."},
};
