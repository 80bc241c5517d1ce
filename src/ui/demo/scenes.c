/* The table of scenes, with the OpenCL calls that each stands for. */
#include "clgantt/ui/demo/scenes.h"

/*
 * To fit 80 columns, a line has at most 73 letters; a changed one 50, leaving room for its effect.
 */
#define IN_ORDER "props[1] = 0;", "props[0] is CL_QUEUE_PROPERTIES"
#define OUT_OF_ORDER "props[1] = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;", NULL
#define ONE_QUEUE "q = clCreateCommandQueueWithProperties(context, device, props, &error);"
#define EACH_QUEUE "q[i] = clCreateCommandQueueWithProperties(context, device, ...);"

static const struct code_line race[] = {
	{IN_ORDER, 'A'},
	{OUT_OF_ORDER, 'B'},
	{ONE_QUEUE},
	{"clEnqueueNDRangeKernel(q, long_kernel, ...);", "1"},
	{"clEnqueueNDRangeKernel(q, short_kernel, ...);", "2, 3 and 4"},
	{0},
};

static const struct code_line race_of_three[] = {
	{OUT_OF_ORDER, 'B'},
	{"queues = 4;", "A and B have 1", 'C'},
	{"for (i = 0; i < queues; i++)"},
	{"    " EACH_QUEUE},
	{"clEnqueueNDRangeKernel(q[0], long_kernel, ...);", "1"},
	{"clEnqueueNDRangeKernel(q[i % queues], short_kernel, ...);", "2, 3 and 4"},
	{0},
};

static const struct code_line out_of_order[] = {
	{IN_ORDER, 'A'}, {OUT_OF_ORDER, 'B'},
	{ONE_QUEUE},     {"clEnqueueNDRangeKernel(q, alu, ...);", "each stream in turn, on and on"},
	{"clFlush(q);"}, {0},
};

static const struct code_line queues[] = {
	{"queues = 1;", NULL, 'A'},
	{"queues = 4;", NULL, 'B'},
	{EACH_QUEUE, "for each i under queues"},
	{"clEnqueueNDRangeKernel(q[stream % queues], alu, ...);"},
	{"clFlush(q[stream % queues]);"},
	{0},
};

static const struct code_line events[] = {
	{OUT_OF_ORDER, 'B'},
	{"clEnqueueNDRangeKernel(q, split, ..., 0, NULL,  &e[1]);", "1 sets e[1]"},
	{"clEnqueueNDRangeKernel(q, left,  ..., 1, &e[1], &e[2]);", "2 needs 1"},
	{"clEnqueueNDRangeKernel(q, right, ..., 1, &e[1], &e[3]);", "3 needs 1"},
	{"clEnqueueNDRangeKernel(q, join,  ..., 2, &e[2], NULL);", "4 needs 2, 3"},
	{0},
};

/* OpenCL's own barrier holds only one queue. Across queues, it is a marker's event. */
static const struct code_line barrier[] = {
	{"clEnqueueNDRangeKernel(q[0], long_kernel,  ..., &e[0]);", "1"},
	{"clEnqueueNDRangeKernel(q[1], short_kernel, ..., &e[1]);", "2"},
	{"clEnqueueMarkerWithWaitList(q[0], 2, e, &barrier);", "then n = 1, else 0", 'B'},
	{"clEnqueueNDRangeKernel(q[0], short_kernel, ..., n, &barrier, NULL);", "3"},
	{"clEnqueueNDRangeKernel(q[1], long_kernel,  ..., n, &barrier, NULL);", "4"},
	{0},
};

static const struct code_line host_wait[] = {
	{"for (i = 0; i < 4; i++) {"},
	{"    clEnqueueNDRangeKernel(q[i], alu, ...);", "1, 2, 3 and 4"},
	{"    clFlush(q[i]);", NULL, 'A'},
	{"    clFinish(q[i]);", NULL, 'B'},
	{"}"},
	{0},
};

static const struct code_line groups[] = {
	{"global = local;", NULL, 'A'},
	{"global = groups * local;", NULL, 'B'},
	{EACH_QUEUE, "four queues"},
	{"clEnqueueNDRangeKernel(q[i], alu, 1, NULL, &global, &local, ...);"},
	{"clFlush(q[i]);"},
	{0},
};

static const struct code_line gathering[] = {
	{"queues = 1;", NULL, 'A'},
	{"queues = 4;", NULL, 'B'},
	{"clSetKernelArg(cache, 0, sizeof(*table), &table[stream]);", "its own"},
	{"clEnqueueNDRangeKernel(q[stream % queues], cache, ...);", "2 groups a CU"},
	{"clFlush(q[stream % queues]);"},
	{0},
};

static const struct code_line unlike[] = {
	{"kernels[] = {alu, alu, alu};", NULL, 'A'},
	{"kernels[] = {alu, memory, local};", NULL, 'B'},
	{"clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, ..., &groups, NULL);"},
	{"clEnqueueNDRangeKernel(q[i], kernels[(i + round) % 3], ...);", "four queues"},
	{"clFlush(q[i]);"},
	{0},
};

static const struct code_line flushing[] = {
	{EACH_QUEUE, "four queues"},
	{"clEnqueueNDRangeKernel(q[i], empty, ...);"},
	{"clFlush(q[i]);", NULL, 'A'},
	{"if (++launches[i] % 32 == 0) clFlush(q[i]);", NULL, 'B'},
	{0},
};

const struct scene scenes[SCENE_COUNT] = {
	{"The race",
	 "Kernel 1 is long and enqueued first.",
	 "mix=race",
	 {{"in-order queue", "mode=in-order"},
	  {"out-of-order queue", "mode=out-of-order"},
	  {"four in-order queues", "mode=multi-queue"}},
	 race,
	 race_of_three,
	 BY_OVERTAKING,
	 caption_race},
	{"One out-of-order queue",
	 "Four independent streams of small kernels share one queue.",
	 "",
	 {{"in-order", "mode=in-order"}, {"out-of-order", "mode=out-of-order"}},
	 out_of_order,
	 .metric = BY_SPEEDUP,
	 caption_rates},
	{"Several queues",
	 "In B, each stream gets an in-order queue of its own.",
	 "",
	 {{"one queue", "mode=in-order"}, {"four queues", "mode=multi-queue"}},
	 queues,
	 .metric = BY_SPEEDUP,
	 caption_queues},
	{"Events",
	 "Out of order, a kernel need wait only for the events in its list.",
	 "mix=diamond queues=1 depth=4",
	 {{"in-order queue", "mode=in-order"}, {"out-of-order queue", "mode=out-of-order"}},
	 events,
	 .metric = BY_TIME,
	 caption_events,
	 .by_kernel = true},
	{"A barrier",
	 "Two queues run two rounds. In B, a barrier stands between the rounds.",
	 "mix=uneven queues=2",
	 {{"no barrier", ""}, {"barrier", "sync=barrier"}},
	 barrier,
	 .metric = BY_TIME,
	 caption_barrier},
	{"A host wait",
	 "Four kernels go to four queues. In B, the host waits for each.",
	 "",
	 {{"no wait", ""}, {"wait after each", "sync=wait"}},
	 host_wait,
	 .metric = BY_TIME,
	 caption_host_wait},
	{"More work-groups",
	 "Four queues, and ever larger kernels.",
	 "",
	 {{"1 work-group", ""}, {"more work-groups", ""}},
	 groups,
	 .metric = BY_SPEEDUP,
	 caption_groups,
	 GROUPS_RISING},
	{"Overlap can lose",
	 "Four streams of large kernels read at random, each from its own table.",
	 "mix=cache",
	 {{"one queue", "mode=in-order"}, {"four queues", "mode=multi-queue"}},
	 gathering,
	 .metric = BY_SPEEDUP,
	 caption_loss,
	 GROUPS_FILLING_TWICE},
	{"Unlike kernels together",
	 "Each kernel has a work-group for every compute unit. B mixes arithmetic with memory.",
	 "",
	 {{"like kernels", ""}, {"unlike kernels", "mix=trio"}},
	 unlike,
	 .metric = BY_SPEEDUP,
	 caption_unlike,
	 GROUPS_FILLING,
	 .by_kernel = true},
	{"Flushing in batches",
	 "Empty kernels, as fast as they can be launched.",
	 "mix=storm depth=64",
	 {{"flush each", ""}, {"flush every 32", "flush=32"}},
	 flushing,
	 .metric = BY_RATE,
	 caption_flush},
};
