/*
 * What a finding is. Each is one row, with its rule, words and cure, in the file of its subject.
 * A rule reads an observation: the figures of one span of time.
 */
#ifndef CLGANTT_ANALYSIS_FINDINGS_H
#define CLGANTT_ANALYSIS_FINDINGS_H

#include "clgantt/analysis/figures/figures.h"
#include "clgantt/analysis/figures/run_figures.h"
#include "clgantt/analysis/replay/saving.h"

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_SERIAL,
	VERDICT_NO_GAIN,
	VERDICT_UNVERIFIED,
	VERDICT_CONCURRENT
};

struct observation {
	const struct segment *segment;
	const struct health *health;
	const struct figures *figures;
	const struct run_figures *run;
	double twin_wall_speedup; /* of the same settings with profiling the other way, or NAN */
	enum verdict verdict;     /* set by diagnose, before it tries the findings */
	bool loses;               /* likewise */
	const struct history *history; /* that has the kernels' names; may be NULL */
	unsigned device;               /* its index in the trace */
};

enum weight {
	WEIGHT_NOTE,    /* worth knowing, but it does not explain the verdict */
	WEIGHT_WARNING, /* it did no harm that was seen, but may do so */
	WEIGHT_CAUSE,   /* it costs concurrency or speed */
	WEIGHT_ALARM    /* results or measurements are wrong */
};

/* The change of settings that would show a finding cured. */
enum remedy {
	REMEDY_NONE,
	REMEDY_OUT_OF_ORDER,
	REMEDY_MULTI_QUEUE,
	REMEDY_FEWER_GROUPS,
	REMEDY_MORE_GROUPS,
	REMEDY_FEWER_QUEUES,
	REMEDY_MORE_QUEUES,
	REMEDY_SYNC,
	REMEDY_STREAMS_OR_SYNC, /* more streams if there is only one, else another sync pattern */
	REMEDY_FLUSH,
	REMEDY_MIX,
	REMEDY_PROFILING,
	REMEDY_DEVICE,
	REMEDY_COUNT
};

enum finding_flag {
	/* Its rule is tried only if the kernels have times, or only if few commands were lost. */
	NEEDS_TIMES = 1 << 0,
	NEEDS_ALL_COMMANDS = 1 << 1,
	IS_URGENT = 1 << 2,        /* a live screen shows it at once, and the verdict turns red */
	HIDES_VERDICT = 1 << 3,    /* an alarm that can be why the verdict is unknown */
	NEEDS_NO_CURE = 1 << 4,    /* it says why there is nothing to gain */
	RESTS_ON_CALLS = 1 << 5,   /* so it holds even where `watch` has added order */
	OUTLASTS_CURES = 1 << 6,   /* it ranks by the time that the other findings' cures leave */
	BLAMES_COMPILING = 1 << 7, /* unless it holds, compiling is warm-up */
	SPANS_DEVICES = 1 << 8,    /* it is about several, so it explains no one device's verdict */
	IS_ONE_CASE = 1 << 9, /* its sites are parts of one fault, so any of them suppresses it */
	MAY_BE_PROFILING = 1 << 10,  /* a second run without profiling would tell */
	NOT_ABOUT_OVERLAP = 1 << 11, /* it costs time, but is not why kernels run one by one */
	/* What must have been checked for --fail-on to pass. */
	NEEDS_WATCH = 1 << 12,    /* a watched program */
	NEEDS_ACCESSES = 1 << 13, /* the memory that its commands use */
	NEEDS_UPLOADS = 1 << 14,  /* the sources of its uploads */
	NEEDS_ENDINGS = 1 << 15   /* how each of its processes ended */
};

/* A set of findings is a uint64_t, with a bit for each one's number. */
enum { FINDINGS_MAX = 64, FINDING_SITES_MAX = 8 };
#define FINDING_BIT(number) (UINT64_C(1) << (number))

/* Where the time of a cause lies, in a run that has a loop and much else. */
enum scope {
	SCOPE_RUN,
	SCOPE_LOOP,          /* its figures are of the loop alone */
	SCOPE_OUTSIDE_LOOP,  /* it is paid only once, so the loop's causes come first */
	SCOPE_OUTWEIGHS_LOOP /* the same, but it took longer than the whole loop */
};

/* One that was raised. */
struct finding {
	const struct finding_kind *kind;
	unsigned number;    /* of its kind */
	unsigned cure;      /* the changes that a replay tries for it; 0 if there are none */
	const char *advice; /* what to change in one's own OpenCL code */
	/* The same in a few words, if the advice does not begin with those; empty for no change. */
	const char *action;
	double cost;          /* the share of the working time that it accounts for */
	struct saving saving; /* of its cure alone */
	enum scope scope;
	char cause[160]; /* a clause for the one-sentence summary */
	char text[640];  /* the evidence, with its numbers */
	unsigned site_count;
	struct finding_site {
		uint16_t site;
		uint64_t count;
		char label[CALL_NAME_SIZE + 24]; /* its part in the finding, if that needs saying */
	} sites[FINDING_SITES_MAX];
};

struct finding_kind {
	const char *id;
	enum weight weight;
	/* If it holds, fills in the cost and the words. It may replace the cure and the advice. */
	bool (*rule)(const struct observation *seen, struct finding *finding);
	unsigned flags, cure;
	enum remedy remedy;
	enum site_role roles[2];           /* the calls that it names */
	enum prediction_status prediction; /* set if this finding rules a prediction out */
	/* A bit for each part of the time bar in which its time lies; 0 if that may be any. */
	unsigned lost_in;
	/* Notes what the finding proves of the device, for the replay. May be NULL. */
	void (*teach)(const struct figures *figures, struct device_model *model);
	/* For `clgantt findings`: when it is raised, its cure, and how to see it (or NULL). */
	const char *sign, *advice, *example;
	const char *action; /* as in struct finding; it goes with this advice only */
};

/* Rows of equal weight and cost rank by their numbers. NULL past the last. */
const struct finding_kind *finding_kind_at(unsigned number);
/* FINDINGS_MAX if no finding has this id. */
unsigned finding_number(const char *id);
/* Appends the ids of a set, with commas between them. */
void findings_list_ids(uint64_t set, char *text, size_t size);

/* The words of `stuck` for a stall at STALL_ADDED_ORDER. */
void describe_added_order(const struct stall *stall, struct finding *finding);

#endif
