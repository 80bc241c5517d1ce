/* Keeps a set as a ring of bits, whose stale words are cleared when it is next used. */
#include "clgantt/analysis/order/record_set.h"

#define FOR_EACH_WORD(i, used)                                                                     \
	for (uint64_t left = (used), (i) = 0;                                                      \
	     left && ((i) = (uint64_t)__builtin_ctzll(left), true); left &= left - 1)

static void put_word(struct record_set *set, uint64_t i, uint64_t bits)
{
	set->words[i] = bits;
	set->used = (set->used & ~(UINT64_C(1) << i)) | (uint64_t)(bits != 0) << i;
}

unsigned record_set_drop_stale(struct record_set *set, uint64_t now)
{
	unsigned dropped = 0;

	for (uint64_t word = MAX(set->newest_word + 1, window_start(now) / 64);
	     set->used && word <= now / 64; word++) {
		uint64_t bits = set->words[word % WINDOW_WORDS];

		dropped += bits ? (unsigned)__builtin_popcountll(bits) : 0;
		put_word(set, word % WINDOW_WORDS, 0);
	}
	set->newest_word = now / 64;
	return dropped;
}

static void keep_in_word(struct record_set *set, uint64_t number, uint64_t bits, uint64_t now)
{
	uint64_t i = number / 64 % WINDOW_WORDS;

	record_set_renew(set, now);
	put_word(set, i, set->words[i] & bits);
}

void record_set_remove(struct record_set *set, uint64_t number, uint64_t now)
{
	keep_in_word(set, number, ~(UINT64_C(1) << number % 64), now);
}

void record_set_cut_word(struct record_set *set, uint64_t number, uint64_t now)
{
	keep_in_word(set, number, UINT64_MAX >> (63 - number % 64), now);
}

void record_set_unite(struct record_set *set, struct record_set *other, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(other, now);
	set->used |= other->used;
	for (int i = 0; i < WINDOW_WORDS; i++)
		set->words[i] |= other->words[i];
}

void record_set_intersect(struct record_set *set, struct record_set *other, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(other, now);
	FOR_EACH_WORD (i, set->used)
		put_word(set, i, set->words[i] & other->words[i]);
}

void record_set_subtract(struct record_set *set, struct record_set *other, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(other, now);
	FOR_EACH_WORD (i, set->used & other->used)
		put_word(set, i, set->words[i] & ~other->words[i]);
}

void record_set_gather(struct record_set *set, struct record_set *a, struct record_set *b,
		       struct record_set *except, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(a, now);
	record_set_renew(b, now);
	record_set_renew(except, now);
	FOR_EACH_WORD (i, a->used & b->used) {
		uint64_t bits = a->words[i] & b->words[i] & ~except->words[i];

		if (bits)
			put_word(set, i, set->words[i] | bits);
	}
}

uint64_t record_set_before(struct record_set *set, uint64_t end, uint64_t now)
{
	record_set_renew(set, now);
	while (set->used && end > window_start(now)) {
		uint64_t last = end - 1;
		uint64_t i = last / 64 % WINDOW_WORDS;
		uint64_t bits = set->words[i] << (63 - last % 64);
		/* The word before this one is at the top, and this one at the bottom. */
		uint64_t earlier = set->used >> i | set->used << (64 - i) % 64;

		if (bits)
			return last - (uint64_t)__builtin_clzll(bits);
		end = (last / 64 - (uint64_t)__builtin_clzll(earlier)) * 64;
	}
	return 0;
}
