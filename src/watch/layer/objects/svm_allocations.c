/* Keeps the program's allocations of SVM and USM, and finds the one in which an address lies. */
#include "clgantt/watch/layer/objects/objects.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct svm_allocation {
	uintptr_t start;
	struct access whole;
};

static void *svm_allocations; /* a search tree, under the objects' lock */
/* All allocations so far lay between these, so most addresses need no search. */
static _Atomic uintptr_t svm_lowest = UINTPTR_MAX, svm_end;

/* Allocations that overlap are equal. */
static int compare_allocations(const void *a, const void *b)
{
	const struct svm_allocation *first = a;
	const struct svm_allocation *second = b;

	return (first->start >= second->start + second->whole.width) -
	       (second->start >= first->start + first->whole.width);
}

struct access svm_bytes_from(const void *address)
{
	const struct svm_allocation wanted = {(uintptr_t)address, {.width = 1}};
	struct access access = UNKNOWN_MEMORY;

	if (wanted.start >= svm_end || wanted.start < svm_lowest)
		return access;
	objects_lock();

	struct svm_allocation *const *found = tfind(&wanted, &svm_allocations, compare_allocations);

	if (found) {
		uint64_t offset = wanted.start - (*found)->start;

		access = memory_piece((*found)->whole, offset, (*found)->whole.width - offset);
	}
	objects_unlock();
	return access;
}

bool svm_is_used(void)
{
	return svm_end;
}

/* A packed struct may have one at any offset. */
bool svm_has_pointer_in(const void *value, size_t size)
{
	for (size_t at = 0; at + sizeof(void *) <= size; at++) {
		const void *address = NULL;

		memcpy(&address, (const char *)value + at, sizeof(address));
		if (svm_bytes_from(address).memory == MEMORY_SVM)
			return true;
	}
	return false;
}

static void remove_overlapping(const struct svm_allocation *range)
{
	for (struct svm_allocation **found = NULL;
	     (found = tfind(range, &svm_allocations, compare_allocations));) {
		struct svm_allocation *old = *found;

		tdelete(old, &svm_allocations, compare_allocations);
		free(old);
	}
}

/* An allocation that is still listed at these addresses was freed by clEnqueueSVMFree. */
void svm_add(const void *start, struct access whole)
{
	struct svm_allocation *allocation = malloc(sizeof(*allocation));

	if (!allocation)
		return;
	*allocation = (struct svm_allocation){(uintptr_t)start, whole};
	objects_lock();
	svm_lowest = MIN(svm_lowest, allocation->start);
	svm_end = MAX(svm_end, allocation->start + whole.width);
	remove_overlapping(allocation);
	if (!tsearch(allocation, &svm_allocations, compare_allocations))
		free(allocation);
	objects_unlock(); // NOLINT(clang-analyzer-unix.Malloc): the tree holds it
}

void svm_remove(const void *start)
{
	objects_lock();
	remove_overlapping(&(struct svm_allocation){(uintptr_t)start, {.width = 1}});
	objects_unlock();
}
