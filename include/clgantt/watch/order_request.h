/* The order that the viewer asks the layer to put in the place of a program's own. */
#ifndef CLGANTT_WATCH_ORDER_REQUEST_H
#define CLGANTT_WATCH_ORDER_REQUEST_H

#include "clgantt/trace/program_mode.h"

/* The requests with which a process starts, as a number. Later ones come by shared memory. */
#define ORDER_VARIABLE "CLGANTT_WATCH_ORDER"

/* The number of queues over which each of the program's is spread, if it is not the default. */
#define STREAMS_VARIABLE "CLGANTT_WATCH_STREAMS"

/* NVIDIA's driver runs at most 8 queues at once, unless it is told otherwise. */
enum { STREAMS_DEFAULT = 8 };

enum order_request {
	ORDER_SAMPLES = 1,       /* a few launches of each kernel run alone */
	ORDER_ONE_AT_A_TIME = 2, /* all commands do */
	ORDER_SPREAD = 4 /* only the order that memory needs is kept; it overrides the others */
};

static inline enum program_mode order_mode(unsigned order)
{
	if (order & ORDER_SPREAD)
		return PROGRAM_MULTI_QUEUE;
	return order & ORDER_ONE_AT_A_TIME ? PROGRAM_IN_ORDER : PROGRAM_AS_WRITTEN;
}

/* It keeps a request for samples. */
static inline unsigned order_with_mode(unsigned order, enum program_mode mode)
{
	return (order & ORDER_SAMPLES) | (mode == PROGRAM_IN_ORDER ? ORDER_ONE_AT_A_TIME : 0) |
	       (mode == PROGRAM_MULTI_QUEUE ? ORDER_SPREAD : 0);
}

#endif
