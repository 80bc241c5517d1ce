/* The one table of findings. Rules are in rules.c, words in wording.c and bug_wording.c. */
#ifndef CLGANTT_ANALYSIS_FINDINGS_H
#define CLGANTT_ANALYSIS_FINDINGS_H

#include "clgantt/analysis/findings/observation.h"
#include "clgantt/analysis/replay/saving.h"

/* Among findings of equal weight and cost, this is their order. */
enum finding_id {
	FINDING_WRONG_RESULTS,
	FINDING_STUCK,
	FINDING_RACE,
	FINDING_BAD_TIMESTAMPS,
	FINDING_BATCHED_TIMESTAMPS,
	FINDING_PROFILING_SERIALISES,
	FINDING_REBUILDS,
	FINDING_ALLOCATIONS,
	FINDING_HOST_BOUND,
	FINDING_HOST_WAIT,
	FINDING_LATE_FLUSH,
	FINDING_LAUNCH_BOUND,
	FINDING_PAGEABLE_MEMORY,
	FINDING_TRANSFER_BOUND,
	FINDING_COPIES_NOT_OVERLAPPED,
	FINDING_IN_ORDER_QUEUE,
	FINDING_DEPENDENCY,
	FINDING_NEEDLESS_DEPENDENCY,
	FINDING_OUT_OF_ORDER_IGNORED,
	FINDING_DRIVER_SERIALISES,
	FINDING_SATURATED,
	FINDING_QUEUE_LIMIT,
	FINDING_IDLE_GAPS,
	FINDING_OTHER_LOAD,
	FINDING_MISSING_FLUSH,
	FINDING_LEAK,
	FINDING_POSSIBLE_RACE,
	FINDING_OUT_OF_ORDER_UNSUPPORTED,
	FINDING_EARLY_START_STAMPS,
	FINDING_COUNT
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
	REMEDY_FLUSH,
	REMEDY_MIX,
	REMEDY_PROFILING,
	REMEDY_DEVICE,
	REMEDY_COUNT
};

/* What a rule answers. */
struct ruling {
	bool holds;
	/* The share of the working time that it wastes; 0 if there is nothing to gain. */
	double cost;
	int variant; /* which of the rule's cases holds, for the words */
};

enum { FINDING_SITES_MAX = 8 };

struct finding_site {
	uint16_t site;
	uint64_t count;
	char label[CALL_NAME_SIZE + 24]; /* its part in the finding, if that needs saying */
};

struct finding {
	bool raised;
	double cost;
	int variant;
	struct saving saving; /* of its cure alone */
	char cause[160];      /* a clause for the one-sentence summary */
	char text[640];       /* the evidence, with its numbers */
	const char *advice;   /* what to change in one's own OpenCL code */
	unsigned site_count;
	struct finding_site sites[FINDING_SITES_MAX];
};

typedef struct ruling finding_rule(const struct observation *seen);
/* Fills in the cause and the text, and may replace the advice and add call sites. */
typedef void finding_words(const struct observation *seen, struct ruling ruling,
			   struct finding *finding);

struct finding_kind {
	const char *id;
	enum weight weight;
	enum remedy remedy;
	finding_rule *rule;
	finding_words *words;
	const char *advice;
	enum site_role sites[2]; /* the calls that it names */
};

extern const struct finding_kind finding_kinds[FINDING_COUNT];

#endif
