/* Half-open spans of time, and a small set of them that remembers only the latest. */
#ifndef CLGANTT_TRACE_SPAN_H
#define CLGANTT_TRACE_SPAN_H

#include "clgantt/base/common.h"

struct span {
	int64_t start_ns, end_ns;
};

#define ALL_TIME ((struct span){INT64_MIN / 2, INT64_MAX / 2})

static inline int64_t span_length(struct span span)
{
	return span.end_ns - span.start_ns;
}

static inline bool span_holds(struct span span, int64_t time_ns)
{
	return span.start_ns <= time_ns && time_ns < span.end_ns;
}

static inline int64_t span_middle(struct span span)
{
	return span.start_ns + span_length(span) / 2;
}

/* Spans that only touch do not overlap. */
static inline bool span_overlaps(struct span a, struct span b)
{
	return a.start_ns < b.end_ns && b.start_ns < a.end_ns;
}

/* The common part; its length is negative if there is none. */
static inline struct span span_clip(struct span a, struct span b)
{
	return (struct span){MAX(a.start_ns, b.start_ns), MIN(a.end_ns, b.end_ns)};
}

/* From the earlier start to the later end. */
static inline struct span span_join(struct span a, struct span b)
{
	return (struct span){MIN(a.start_ns, b.start_ns), MAX(a.end_ns, b.end_ns)};
}

enum { SPAN_SET_SIZE = 32 };

/* Zeroed, it is empty. */
struct span_set {
	unsigned count;
	bool forgetful; /* spans that ended by floor_ns are gone */
	int64_t floor_ns;
	struct span spans[SPAN_SET_SIZE + 1]; /* in order, and apart */
};

/* Adds a span, and returns how much of it was not covered before. */
int64_t span_set_add(struct span_set *set, struct span span);

/* Whether the span is sure to overlap nothing that was ever added. */
bool span_set_is_free(const struct span_set *set, struct span span);

#endif
