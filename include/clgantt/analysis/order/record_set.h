/*
 * A set of the latest records, by their numbers. Each function takes the number of the newest
 * record, and drops the members that have left the window since. Zeroed, a set is empty.
 */
#ifndef CLGANTT_ANALYSIS_RECORD_SET_H
#define CLGANTT_ANALYSIS_RECORD_SET_H

#include "clgantt/base/common.h"

/* Records leave the window 64 at a time. Numbers begin at WINDOW_RECORDS, so that 0 means none. */
enum { WINDOW_WORDS = 64, WINDOW_RECORDS = 64 * WINDOW_WORDS };

struct record_set {
	uint64_t newest_word;
	uint64_t used;                /* a bit for each word that is not 0 */
	uint64_t words[WINDOW_WORDS]; /* a ring */
};

/* The first number that is still in the window. */
static inline uint64_t window_start(uint64_t now)
{
	return (now / 64 + 1) * 64 - WINDOW_RECORDS;
}

/* The slow path of record_set_renew, for when `now` has moved on to another word. */
unsigned record_set_drop_stale(struct record_set *set, uint64_t now);

/* Returns how many members it dropped. */
static inline unsigned record_set_renew(struct record_set *set, uint64_t now)
{
	return set->newest_word == now / 64 ? 0 : record_set_drop_stale(set, now);
}

/* Adds the newest record. */
static inline void record_set_add(struct record_set *set, uint64_t now)
{
	record_set_renew(set, now);
	set->words[now / 64 % WINDOW_WORDS] |= UINT64_C(1) << now % 64;
	set->used |= UINT64_C(1) << now / 64 % WINDOW_WORDS;
}

void record_set_remove(struct record_set *set, uint64_t number, uint64_t now);
/* Removes the members after `number` that are in its word. */
void record_set_cut_word(struct record_set *set, uint64_t number, uint64_t now);
void record_set_unite(struct record_set *set, struct record_set *other, uint64_t now);
void record_set_intersect(struct record_set *set, struct record_set *other, uint64_t now);
void record_set_subtract(struct record_set *set, struct record_set *other, uint64_t now);
/* Adds those that are in both `a` and `b`, and not in `except`. */
void record_set_gather(struct record_set *set, struct record_set *a, struct record_set *b,
		       struct record_set *except, uint64_t now);
/* The latest member before the number `end`, or 0. */
uint64_t record_set_before(struct record_set *set, uint64_t end, uint64_t now);

/* From the latest member to the earliest. Members may be removed on the way. */
#define FOR_EACH_RECORD(number, set, now)                                                          \
	for (uint64_t number = (now) + 1;                                                          \
	     (set)->used && ((number) = record_set_before(set, number, now));)

#endif
