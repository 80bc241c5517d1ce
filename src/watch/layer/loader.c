/* What the parts of the layer know of the OpenCL loader below them. */
#include "clgantt/watch/layer/layer.h"

#include <string.h>

cl_icd_dispatch below;

cl_int answer_query(const void *answer, size_t bytes, size_t room, void *value, size_t *size)
{
	if (value && room < bytes)
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, answer, bytes);
	if (size)
		*size = bytes;
	return CL_SUCCESS;
}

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
