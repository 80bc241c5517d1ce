/* The thresholds of the figures and the verdict, and those that several findings share. */
#ifndef CLGANTT_ANALYSIS_THRESHOLDS_H
#define CLGANTT_ANALYSIS_THRESHOLDS_H

#include "clgantt/base/common.h"

/* In place of a threshold between two causes: 1 up to `full`, falling to 0 at `none`. */
static inline double fade(double value, double full, double none)
{
	return CLAMP((none - value) / (none - full), 0, 1);
}

/* The verdict. */

/* Under this mean concurrency, kernels only touch at their ends. */
#define OVERLAP_LEAST 1.05
/* A smaller speed-up is within the noise of timing a kernel alone. */
#define GAIN_LEAST 1.1
/*
 * Shorter gaps and tails give a small gain even on a full device, so a gain counts as ended once
 * only this share of the best is left, unless it is still as large as GAIN_CLEAR.
 */
#define GAIN_LEFT_SHARE 0.25
#define GAIN_CLEAR 1.25

/* Overlap is a loss below this speed-up. A CPU's speed varies more from one moment to the next. */
static inline double loss_below(bool cpu)
{
	return 1 / (cpu ? GAIN_CLEAR : GAIN_LEAST);
}

/* A launch this many times as quick as all others of its shape may simply have done less work. */
#define ODD_LAUNCH_FACTOR 1.25
/* Running together never makes kernels five times slower in all: the time alone must be wrong. */
#define LEAST_CREDIBLE_SPEEDUP 0.2

/* Whether a cause matters. */

/* It must cost this share of the working time, which runs from the first kernel to the last. */
#define COST_LEAST 0.1
/* And this share of the whole run, lest a moment's work after a long start-up be diagnosed. */
#define COST_OF_WHOLE_LEAST 0.01
/* Watching has changed the program's pace if it adds more than this share of the working time. */
#define OVERHEAD_MOST 0.05
/* Compiling that happens once is no fault, but from this share of the run on it is mentioned. */
#define COMPILING_NOTABLE 0.25
/* A cause must show this many times; one or two cases may be a warm-up or a last read. */
enum { REPEATS_LEAST = 3 };

/* A finding names the call sites that weigh at least this share of its weightiest. */
#define SITE_SHARE_LEAST 0.1

/* Order that was added on request. */

/* If this share of the work ran one at a time, that could pass for a cause that matters. */
#define ONE_AT_A_TIME_MOST 0.05
/* With samples taking this share of the kernels' time, too little is left to name a cause. */
#define SAMPLED_MOST 0.4
/* With less than this share of the busy time left beside the samples, they cannot be taken out. */
#define UNSAMPLED_LEAST 0.05

/* Kernels. */

/* Under this length, launching a kernel costs about as much as running it. */
#define TINY_KERNEL_NS (50 * US)

/* 1 for a length up to that of a tiny kernel, falling to 0 at twice that. */
static inline double shortness_of(int64_t length_ns)
{
	return fade((double)length_ns, TINY_KERNEL_NS, 2 * TINY_KERNEL_NS);
}

/* No device works on fewer items at once, so smaller work-groups leave part of a unit idle. */
enum { NARROWEST_UNIT_ITEMS = 8 };
/* With this many work-groups for each compute unit, a kernel fills any device. */
enum { OVERFULL_FACTOR = 16 };
/* A GPU's compute unit holds several work-groups at once, up to about this many work-items. */
enum { GPU_UNIT_WORK_ITEMS = 2048 };
/* Where the driver chose the local size, groups were counted at its largest, about this. */
enum { LARGEST_LOCAL_SIZE = 1024 };

/* Waits. */

/* Within this time a ready command starts on an idle device, and SUBMIT follows a flush. */
#define LAUNCH_NS (50 * US)
/* A ready kernel was held back if it waited beside others for over this share of its length. */
#define HELD_SHARE 0.25
/* An idle device, or a CPU driver's second thread, may take this long to wake. */
#define WAKING_NS (3 * MS)
/* An enqueue this soon after a callback, a status query or another thread's wait is due to it. */
#define PROMPT_NS MS
/* The driver's clock is placed on the host's no better than this, the length of an enqueue call. */
#define CLOCK_DOUBT_NS (10 * US)
/* An enqueue call that lasts this long is waiting for something in the driver. */
#define SLOW_ENQUEUE_NS MS
/* Drivers may stamp START a little before QUEUED. */
#define ORDER_SLACK_NS MS
/* A START this far ahead of the witness, and a quarter of the kernel's length, is early. */
#define EARLY_START_NS (100 * US)
#define EARLY_START_SHARE 0.25
/* A gap is long if it is at least this share of the longest. */
#define LONG_GAP_SHARE 0.1

/* Batches. */

/* ENDs are one if they are this close, and closer than this share of the command's length. */
#define SHARED_END_NS (2 * US)
#define SHARED_END_SHARE 0.02
/* SUBMITs are one if they are closer than this share of the time between the two enqueues. */
#define SHARED_SUBMIT_SHARE 0.25

/* Transfers. */

/* Transfers of a smaller share of the time are not worth a sentence. */
#define TRANSFERS_NOTABLE 0.01
/* Transfers count as hidden if kernels run beside this share of their time. */
#define HIDDEN_SHARE 0.75
/* Smaller transfers take the same time from any kind of host memory. */
#define PAGEABLE_BYTES_LEAST (256 * 1024)

/* Small calls, and backlogs. */

/* Up to this size, a transfer's time is that of making it, on any bus. */
enum { SMALL_TRANSFER_BYTES = 16 << 10 };
/* No more than this is put down to one cheap call. */
#define SMALL_CALL_MOST_NS (10 * MS)
/* Going round a loop to the next call takes at most this, even in an interpreter. */
#define LOOP_CODE_NS (20 * US)
/* A wait is for a backlog if it lasts this long, and so many launches end meanwhile. */
#define BACKLOG_NS (250 * MS)
enum { BACKLOG_LAUNCHES = 256 };

/* Predictions. */

/* A cure that saves a smaller share of the working time gains nothing that could be measured. */
#define SAVING_LEAST 0.03
/* A replay with no change that is off by this share of the working time is not to be built on. */
#define REPLAY_ERROR_MOST 0.15
/*
 * A saving is still an estimate if the cure adds overlap for at most this share of the time that is
 * left.
 */
#define ESTIMATE_OVERLAP_MOST 0.05
/*
 * A bound adds this share of the time left, since commands can be quicker in another run: on an
 * H100, four chains of kernels have gained 4.1 times from four queues.
 */
#define BOUND_MARGIN 0.1
/* NVIDIA's driver holds about 1,021 commands. With far fewer outstanding, it is not full. */
enum { FULL_QUEUE_LEAST = 512 };
/* From one command's end to the next one's start, where the run does not show it. */
#define BACK_TO_BACK_NS (2 * US)

/*
 * Commands that do not end. The factors are of the longest finished command of the same name and
 * shape.
 */

/* A driver may compile a kernel again inside its run, so a shorter one is never overdue. */
#define OVERDUE_NS (2 * SECOND)
/* Any busy program has commands running when it is stopped; these have run for too long. */
#define STOPPED_RUNNING_NS (500 * MS)
enum { OVERDUE_LIKE_FACTOR = 20, STOPPED_LIKE_FACTOR = 4 };

/* Leaks. The work done is counted in kernels, or for events in commands. */

/* Fewer objects from one place may be a cache or a pool that is still filling. */
enum { LEAK_LEAST = 100 };
/* A program that has not reached its exit may yet release a batch, so it takes more. */
enum { RUNNING_LEAK_LEAST = 1000 };
/*
 * A leak is not released: this share of the peak is still alive, and the peak came after this share
 * of the run's work.
 */
#define LEAK_KEPT_SHARE 0.75
/*
 * A leak keeps growing: going from a quarter of the peak to the peak must take this share of the
 * run's work, and at least LEAK_WORK_LEAST.
 */
#define LEAK_GROWING_SHARE 0.25
enum { LEAK_WORK_LEAST = 16 };

#endif
