/* The layer's hash function. It is quick, and is no defence against chosen input. */
#ifndef CLGANTT_WATCH_HASHING_H
#define CLGANTT_WATCH_HASHING_H

#include <stddef.h>
#include <stdint.h>

/* Each returns `hash` with more mixed into it. */

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
