/* The experiments that no mix can express, made with OpenCL calls of their own. */
#ifndef CLGANTT_CHECK_DIRECT_H
#define CLGANTT_CHECK_DIRECT_H

#include "clgantt/check/bench.h"

enum order { ORDER_QUEUE, ORDER_BARRIER, ORDER_WAIT_LIST, ORDER_COUNT };

/* Whether a quick kernel always sees what a slow one before it wrote. */
bool direct_keeps_order(struct bench *bench, enum order order, bool *kept, struct error *error);

/* Whether a blocking map of one buffer returns while a kernel still works on another. */
bool direct_maps_meanwhile(struct bench *bench, bool *maps, struct error *error);

/* How many commands could wait behind a slow kernel, and whether the next enqueue then blocked. */
bool direct_queue_depth(struct bench *bench, unsigned *waiting, bool *blocks, struct error *error);

bool direct_gflops(struct bench *bench, struct series *gflops, struct error *error);

/* In GB/s: one pass of the memory kernel over its table, or a transfer with pinned memory. */
bool direct_bandwidth(struct bench *bench, enum step_type type, struct series *rates,
		      struct error *error);

#endif
