/*
 * Finds accesses that conflict while nothing orders them, whether or not they overlapped in this
 * run. Where one command races with several, only the latest are reported: waiting for those is
 * waiting for the rest.
 */
#ifndef CLGANTT_ANALYSIS_RACES_H
#define CLGANTT_ANALYSIS_RACES_H

#include "clgantt/analysis/bugs/suppression.h"
#include "clgantt/analysis/order/happens_before.h"
#include "clgantt/trace/call_site.h"

enum race_strength { RACE_POSSIBLE, RACE_CERTAIN, RACE_STRENGTH_COUNT };

enum { RACE_PAIRS_MAX = 128 };

/* Two calls whose commands raced. All but the count is of the first time. */
struct race_pair {
	struct race_side {
		const char *name;
		uint16_t site, queue;
		uint8_t kind, mode;
	} sides[2];     /* in the order of their enqueueing */
	uint64_t bytes; /* of the smaller access */
	uint16_t memory_site;
	uint8_t memory;
	uint64_t count;
};

struct race_figures {
	/* Kernels, transfers and other work. */
	uint64_t checked, unchecked;
	uint64_t forgotten;  /* as in struct happens_before */
	uint64_t suppressed; /* races */
	struct race_list {
		unsigned count;
		bool more;
		struct race_pair *pairs; /* in the order in which they first raced */
	} by_strength[RACE_STRENGTH_COUNT];
};

/* `suppressions` may be NULL. */
struct races *races_new(struct happens_before *graph, const struct call_sites *sites,
			const struct suppressions *suppressions);
void races_free(struct races *races);

/* Takes the newest record, which is work. */
void races_check(struct races *races, struct node *node);
/* Says that all calls up to this moment have been added. */
void races_settle(struct races *races, int64_t until_ns);
/* The lists remain those of `races`. */
void races_read(const struct races *races, struct race_figures *figures);

#endif
