/*
 * What the probes share while they test one device, and how they measure it. A probe runs variants
 * of a workload through the launch loop, in interleaved rounds, and compares them.
 */
#ifndef CLGANTT_CHECK_PROBE_CONTEXT_H
#define CLGANTT_CHECK_PROBE_CONTEXT_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/base/units.h"
#include "clgantt/check/series.h"
#include "clgantt/device/device_context.h"
#include "clgantt/trace/feed.h"

/* A workload with one choice of settings, and its measurements: one value for each round. */
struct variant {
	char settings[160]; /* key=value words, overriding the probes' defaults */
	const char *mix;    /* the text of a mix file; NULL for the ALU kernel */
	bool shares_buffer; /* its first step reads a buffer that all the streams share */
	int64_t kernels;
	struct series time_ns;          /* per kernel, by the wall clock */
	struct series at_once, plateau; /* kernels running together; empty without a witness */
	/* 1 plus the share of the transfers' time during which a kernel ran too. */
	struct series transfer_overlap;
	struct series latency_ns, batch;
	struct series raised[FINDINGS_MAX]; /* 1 in a round that raised the finding, else 0 */
};

struct probe_context {
	struct device_context *device_context;
	const struct device_info *device; /* the same as in device_context */
	unsigned units, streams;
	int64_t kernel_ns; /* long enough that launch overhead is negligible */
	struct health health;
	struct diagnosis diagnosis; /* the findings to report */
	struct diagnosis latest;    /* each finding as it was worded when last raised */
	cl_program program;         /* of kernels/check.cl */
	int64_t relay_iterations;   /* that make its relay kernel slow; 0 until found */
	struct trace trace;         /* with one device */
	struct analysis analysis;
	struct feed feed;
	struct variant *modes; /* the cache of probe_context_modes */
};

/* There is no close: a probe context lasts until its process ends. */
void probe_context_open(struct probe_context *context, struct device_context *device_context);

struct variant variant_make(int64_t kernels, const char *mix, const char *format, ...)
	PRINTF_LIKE(3);

/* Runs each variant once in each round. */
bool variants_run(struct probe_context *context, struct variant *variants, size_t count,
		  unsigned rounds, struct error *error);

/*
 * The first variant must run its kernels one at a time. Repeats rounds until it is clear whether
 * each of the others overlaps its kernels, or time is up.
 */
bool variants_run_until_decided(struct probe_context *context, struct variant *variants,
				size_t count, struct error *error);

struct comparison variants_compare(const struct variant *alone, const struct variant *together);
struct series variants_gains(const struct variant *alone, const struct variant *together);

/* Reports a finding if most of the variant's rounds raised it. */
bool probe_context_adopt_finding(struct probe_context *context, const struct variant *variant,
				 const char *id);
void probe_context_drop_finding(struct probe_context *context, const char *id);
void probe_context_raise_finding(struct probe_context *context, const char *id, const char *format,
				 ...) PRINTF_LIKE(3);

enum { VARIANT_IN_ORDER, VARIANT_MULTI_QUEUE, VARIANT_OUT_OF_ORDER, MODE_VARIANTS };

/* A variant for each queue mode, measured at the first call and then reused. NULL on error. */
const struct variant *probe_context_modes(struct probe_context *context, struct error *error);

/* Makes the next call of probe_context_modes measure anew. */
void probe_context_forget_modes(struct probe_context *context);

#endif
