/*
 * Summaries of the history's commands, block by block, so that a chart of a million need not read
 * each one. A block is summed up when first asked for. Zeroed, there are none.
 */
#ifndef CLGANTT_ANALYSIS_DIGEST_H
#define CLGANTT_ANALYSIS_DIGEST_H

#include "clgantt/trace/history.h"

enum { DIGEST_COMMANDS = 128 };

/* A block's commands on one row of the chart. */
struct digest_entry {
	struct span hull;
	int64_t busy_ns;
	int64_t queued_ns; /* the earliest, or the hull's start */
	uint16_t count;
	uint16_t longest; /* its place in the block */
	/* Of that one, so that drawing need not fetch it. */
	uint16_t queue, row, name;
	uint8_t kind;
	bool untimed;
};

struct digest {
	uint64_t block; /* plus 1; 0 while it is not made */
	unsigned count;
	struct digest_entry *entries;
};

/* They serve one history, and any copy of it. */
struct digests {
	struct digest *blocks;
	size_t capacity;
};

/* Every command of the block must be held. */
const struct digest *digests_get(struct digests *digests, const struct history *history,
				 uint64_t block);
void digests_free(struct digests *digests);

#endif
