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
	for (size_t at = 0; at < size; at += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)bytes + at, MIN(size - at, sizeof(word)));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return hash;
}
