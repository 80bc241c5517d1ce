/* Hashes bytes, a word at a time. */
#include "clgantt/watch/layer/hashing.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	const char *at = bytes;
	uint64_t word = 0;

	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_word(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | (unsigned char)*at++;
	return hash_word(hash, word);
}
