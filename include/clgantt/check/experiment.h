/*
 * For what no mix can express: a kernel of kernels/check.cl with its buffer and two queues, which a
 * probe drives with direct OpenCL calls.
 */
#ifndef CLGANTT_CHECK_EXPERIMENT_H
#define CLGANTT_CHECK_EXPERIMENT_H

#include "clgantt/check/probe.h"

enum { EXPERIMENT_CELLS = 8 }; /* the words of the buffer */

/* After the first error, `ok` is false and further calls do nothing. */
struct experiment {
	struct probe_context *context;
	bool ok;
	cl_kernel kernel;
	cl_mem cells;
	cl_command_queue queues[2];
	size_t global_size, local_size;
};

/* Makes an OpenCL call, unless an earlier one has failed. Gives whether all has gone well. */
#define EXPERIMENT_CALL(experiment, call, purpose)                                                 \
	((experiment)->ok =                                                                        \
		 (experiment)->ok && opencl_ok(call, (experiment)->context->error, purpose))

/* Only the first queue can be out of order. */
struct experiment experiment_open(struct probe_context *context, const char *kernel,
				  bool out_of_order);
/* The same for the kernel `relay`, whose speed it measures the first time. */
struct experiment experiment_open_relay(struct probe_context *context, bool out_of_order);
/* Returns `ok`. After a failure nothing is released, since any call might hang. */
bool experiment_close(struct experiment *experiment);

void experiment_clear_cells(struct experiment *experiment);
/* These set the kernel's arguments: its buffer, and a number. */
void experiment_set_cells(struct experiment *experiment, cl_mem cells);
void experiment_set_number(struct experiment *experiment, cl_uint index, cl_uint value);

/* Launches the kernel and flushes the queue. `after` and `event` may be NULL. */
void experiment_enqueue(struct experiment *experiment, int queue, cl_uint iterations,
			cl_event after, cl_event *event);
/* Whether the event's command has yet to end. */
bool experiment_is_running(struct experiment *experiment, cl_event event);
void experiment_finish_queue(struct experiment *experiment, int queue);
/* Finishes both queues. */
void experiment_finish(struct experiment *experiment);

/* One launch on the first queue, by the host's clock. */
int64_t experiment_time_launch(struct experiment *experiment, cl_uint iterations);
/* The iterations that take about `wanted_ns`, found by growing a tiny launch. */
cl_uint experiment_iterations_for(struct experiment *experiment, int64_t wanted_ns);
/* The same for `relay`, from the speed that experiment_open_relay has measured. */
cl_uint experiment_relay_iterations(const struct probe_context *context, int64_t delay_ns);

#endif
