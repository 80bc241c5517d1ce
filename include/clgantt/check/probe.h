/*
 * The probes of `clgantt check`, in one table. Each answers one question about a device, most by
 * running variants of a workload through the launch loop, in interleaved rounds, and comparing
 * them.
 */
#ifndef CLGANTT_CHECK_PROBE_H
#define CLGANTT_CHECK_PROBE_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/base/units.h"
#include "clgantt/check/series.h"
#include "clgantt/device/cpu_load.h"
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
	struct series occupancy;        /* likewise */
	/* 1 plus the share of the transfers' time during which a kernel ran too. */
	struct series transfer_overlap;
	struct series latency_ns, batch;
	bool on_cpu;
	bool crowded;                  /* other programs took a CPU device's cores in some round */
	unsigned raised[FINDINGS_MAX]; /* in how many rounds */
	/* If not 0, the findings are given these speed-ups, which earlier rounds have measured. */
	double speedup, speedup_without_profiling;
};

enum { VARIANT_IN_ORDER, VARIANT_MULTI_QUEUE, VARIANT_OUT_OF_ORDER, MODE_VARIANTS };

struct probe_context {
	struct device_context *device_context;
	const struct device_info *device; /* the same as in device_context */
	struct error *error; /* filled in by whichever function of the probes returns false */
	unsigned units, streams;
	int64_t kernel_ns; /* long enough that launch overhead is negligible */
	struct health health;
	struct cpu_load load;
	struct diagnosis diagnosis; /* the findings to report */
	struct diagnosis latest;    /* each finding as it was worded when last raised */
	cl_program program;         /* of kernels/check.cl */
	int64_t relay_iterations;   /* that make its relay kernel slow; 0 until found */
	struct trace trace;         /* with one device */
	struct analysis analysis;
	struct feed feed;
	struct variant modes[MODE_VARIANTS]; /* the same kernels in each queue mode */
	size_t mode_count; /* of those that the driver accepts; 0 until measured */
};

/* There is no close: a probe context lasts until its process ends. */
void probe_context_open(struct probe_context *context, struct device_context *device_context,
			struct error *error);

struct variant variant_make(int64_t kernels, const char *mix, const char *format, ...)
	PRINTF_LIKE(3);

/* Runs each variant once in each round. */
bool variants_run(struct probe_context *context, struct variant *variants, size_t count,
		  unsigned rounds);

/*
 * The first variant must run its kernels one at a time. Repeats rounds until it is clear whether
 * each of the others overlaps its kernels, or time is up.
 */
bool variants_run_until_decided(struct probe_context *context, struct variant *variants,
				size_t count);

/* Whether `together` overlaps its kernels, and is faster than `alone` for it. */
enum answer_status variants_decide(const struct variant *alone, const struct variant *together);
struct series variants_gains(const struct variant *alone, const struct variant *together);
/* The gain between the quickest rounds. */
double variants_best_gain(const struct variant *alone, const struct variant *together);

/* Reports a finding if most of the variant's rounds raised it. */
bool probe_context_adopt_finding(struct probe_context *context, const struct variant *variant,
				 const char *id);

/* Measures each queue mode that the driver accepts, in place of any earlier measurement. */
bool probe_context_measure_modes(struct probe_context *context);

enum probe_id {
	PROBE_RESULTS,
	PROBE_THROUGHPUT,
	PROBE_TIMESTAMPS,
	PROBE_ORDERING,
	PROBE_OUT_OF_ORDER,
	PROBE_MULTI_QUEUE,
	PROBE_SHARED_BUFFER,
	PROBE_SATURATION,
	PROBE_PROFILING,
	PROBE_MIXING,
	PROBE_COPY_OVERLAP,
	PROBE_BATCHING,
	PROBE_FUSION,
	PROBE_QUEUE_DEPTH,
	PROBE_BLOCKED_COMMAND, /* last, because it can leave a faulty driver stuck */
	PROBE_COUNT
};

enum check_status { CHECK_OK, CHECK_WARN, CHECK_FAIL };
enum figure_type { FIGURE_ROUNDS, FIGURE_REAL, FIGURE_INTEGER, FIGURE_BOOLEAN, FIGURE_EMPTY_CURVE };
enum {
	KIND_COUNT = STEP_CACHE + 1,
	CURVE_POINTS = 10,
	FIGURES_MAX = KIND_COUNT * (CURVE_POINTS + 1) + 2
};

/* What `saturation` runs for each type of step with iterations, and its keys in the JSON. */
struct kernel_kind {
	const char *mix, *curve_key, *end_key;
};

extern const struct kernel_kind kernel_kinds[KIND_COUNT];

struct figure {
	char key[32]; /* its name in the JSON */
	enum figure_type type;
	struct series values; /* only FIGURE_ROUNDS has more than one; none if it is unknown */
	const char *axis;     /* if it is a point of a curve, the setting that varies; else NULL */
	unsigned at;          /* that setting's value */
	const char *curve;    /* the curve's name in the JSON */
};

struct answer {
	enum answer_status status;
	int attempts;
	char text[512]; /* its line in the text report */
	struct label advertised;
	unsigned figure_count;
	struct figure figures[FIGURES_MAX];
};

typedef bool probe_function(struct probe_context *context, struct answer *answer);

struct probe {
	const char *id;
	probe_function *run;
	bool yes_or_no;
	enum check_status if_no;
	bool needs_modes; /* it reads the context's `modes` */
};

extern const struct probe probes[PROBE_COUNT];
extern const char *const answer_status_names[];

void answer_say(struct answer *answer, enum answer_status status, const char *format, ...)
	PRINTF_LIKE(3);
/* NAN stands for a value that is unknown. */
void answer_add(struct answer *answer, const char *key, enum figure_type type, double value);
struct figure *answer_add_rounds(struct answer *answer, const char *key, struct series rounds);
struct figure *answer_add_point(struct answer *answer, const char *axis, unsigned at,
				const char *key, struct series rounds);

/* NAN if it has no such figure. */
double answer_value(const struct answer *answer, const char *key);
/* The first figure with several rounds, whose spread is reported; NULL if there is none. */
const struct series *answer_main_rounds(const struct answer *answer);

/* Rewrites the answer of the `results` probe, to count the samples of every probe run so far. */
void probe_count_results(const struct probe_context *context, struct answer *answer);

probe_function probe_results, probe_throughput, probe_timestamps, probe_ordering,
	probe_out_of_order, probe_multi_queue, probe_shared_buffer, probe_blocked_command,
	probe_saturation, probe_profiling, probe_mixing, probe_copy_overlap, probe_batching,
	probe_fusion, probe_queue_depth;

#endif
