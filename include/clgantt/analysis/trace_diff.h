/*
 * What has changed between two traces. Of each it takes the run that has the largest segment: that
 * one and, of a watched program, those of its other devices.
 */
#ifndef CLGANTT_ANALYSIS_TRACE_DIFF_H
#define CLGANTT_ANALYSIS_TRACE_DIFF_H

#include "clgantt/analysis/analysis.h"
#include "clgantt/analysis/speedup.h"

enum side_id { DIFF_BEFORE, DIFF_AFTER, DIFF_SIDES };
enum { WARNINGS_MAX = 20, WARNING_SIZE = 1024 };

struct diff_side {
	const char *name;
	const struct analysis *analysis;
	size_t first, end;         /* the results of its run */
	const struct result *main; /* the largest of those */
	uint64_t kernels;
	/*
	 * Where the loops are compared, `grouped` of this side's iterations count as one, which
	 * takes `iteration_ns`.
	 */
	double grouped;
	int64_t iteration_ns;
	double bytes; /* moved by transfers; NAN if a size is not known */
	bool incomplete, added_order, estimated;
};

/* The launches of one kernel, on all devices. */
struct kernel_diff {
	const char *name;
	struct kernel_side {
		uint64_t count;
		int64_t total_ns, median_ns; /* NO_TIME if no launch has times */
		double work_items;           /* NAN if a launch's size is not known */
	} sides[DIFF_SIDES];
};

enum finding_fate {
	FATE_ABSENT,
	FATE_NEW,
	FATE_UNCOVERED, /* it is new, but its time was there before */
	FATE_GONE,
	FATE_HIDDEN,    /* it is no longer raised, but its time is still there */
	FATE_UNCHECKED, /* it is no longer raised, but could not have been */
	FATE_STILL
};

struct finding_change {
	enum finding_fate fate;
	/* Of a cause: the time in which it lies, scaled to as many iterations as before. */
	int64_t times_ns[DIFF_SIDES];
};

struct trace_diff {
	struct diff_side sides[DIFF_SIDES];
	double speedup; /* the time before over the time after; NAN unless both are known */
	struct speedup iteration; /* all NAN unless both run the same loop */
	struct finding_change findings[FINDINGS_MAX];
	struct names names;
	struct kernel_diff *kernels; /* the largest change of time first */
	size_t kernel_count;
	/* Why the two may not be comparable. */
	unsigned warning_count;
	struct diff_warning {
		const char *id;
		char text[WARNING_SIZE];
	} warnings[WARNINGS_MAX];
};

/* Both are of files, and must outlast it, as must their names. */
struct trace_diff *trace_diff_new(const struct analysis *before, const char *before_name,
				  const struct analysis *after, const char *after_name);
/* In the words of the first device that has it; NULL if none has. */
const struct finding *trace_diff_finding(const struct diff_side *side, unsigned number);
void trace_diff_free(struct trace_diff *diff);

#endif
