/* The buffers and host memory of one plan, released all at once. To start one, set `context`. */
#ifndef CLGANTT_DEVICE_PLAN_MEMORY_H
#define CLGANTT_DEVICE_PLAN_MEMORY_H

#include "clgantt/device/device_context.h"

enum block_kind {
	BLOCK_DEVICE,   /* a buffer of zeros */
	BLOCK_PATTERN,  /* a read-only buffer with the pattern of expected.h */
	BLOCK_PAGEABLE, /* host memory alone */
	BLOCK_PINNED,   /* host memory that the driver can transfer from directly */
	BLOCK_RECORDS   /* a buffer for witness records, and its host view or copy */
};

struct block {
	cl_mem buffer;
	void *host;
	bool mapped;
};

struct plan_memory {
	const struct device_context *context;
	struct block *blocks;
	size_t count, capacity;
};

/* Allocates a block. The queue must be in-order, and is used only during the call. */
bool plan_memory_allocate(struct plan_memory *memory, cl_command_queue queue, enum block_kind kind,
			  int64_t bytes, struct block *block, struct error *error);

/* No command may be using the blocks. */
void plan_memory_free(struct plan_memory *memory, cl_command_queue queue);

#endif
