/* Keeps a set as a ring of bits, whose stale words are cleared when it is next used. */
#include "clgantt/analysis/order/record_set.h"

unsigned record_set_renew(struct record_set *set, uint64_t now)
{
	unsigned dropped = 0;

	if (set->newest_word == now / 64)
		return 0;
	for (uint64_t word = MAX(set->newest_word + 1, window_start(now) / 64); word <= now / 64;
	     word++) {
		uint64_t *bits = &set->words[word % WINDOW_WORDS];

		dropped += *bits ? (unsigned)__builtin_popcountll(*bits) : 0;
		*bits = 0;
	}
	set->newest_word = now / 64;
	return dropped;
}

void record_set_add(struct record_set *set, uint64_t now)
{
	record_set_renew(set, now);
	set->words[now / 64 % WINDOW_WORDS] |= UINT64_C(1) << now % 64;
}

void record_set_remove(struct record_set *set, uint64_t number, uint64_t now)
{
	record_set_renew(set, now);
	set->words[number / 64 % WINDOW_WORDS] &= ~(UINT64_C(1) << number % 64);
}

void record_set_unite(struct record_set *set, struct record_set *other, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(other, now);
	for (int i = 0; i < WINDOW_WORDS; i++)
		set->words[i] |= other->words[i];
}

void record_set_intersect(struct record_set *set, struct record_set *other, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(other, now);
	for (int i = 0; i < WINDOW_WORDS; i++)
		set->words[i] &= other->words[i];
}

void record_set_subtract(struct record_set *set, struct record_set *other, uint64_t now)
{
	record_set_renew(set, now);
	record_set_renew(other, now);
	for (int i = 0; i < WINDOW_WORDS; i++)
		set->words[i] &= ~other->words[i];
}

uint64_t record_set_before(struct record_set *set, uint64_t end, uint64_t now)
{
	record_set_renew(set, now);
	for (; end > window_start(now); end = (end - 1) / 64 * 64) {
		uint64_t last = end - 1;
		uint64_t bits = set->words[last / 64 % WINDOW_WORDS] << (63 - last % 64);

		if (bits)
			return last - (uint64_t)__builtin_clzll(bits);
	}
	return 0;
}
