/* The probes that no mix can express. They run kernels/check.cl with direct OpenCL calls. */
#include "clgantt/check/probe.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"
#include "clgantt/base/text.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ORDER_DELAY_NS (2 * MS)
/* On a busy CPU, a kernel that is free to overtake may wait this long for a core. */
#define CPU_ORDER_DELAY_NS (40 * MS)
#define MAP_DELAY_NS (12 * MS)
#define DEPTH_DELAY_NS (60 * MS)
#define BLOCKED_NS (5 * MS)
/* The time that a kernel gets to pass a blocked one. It doubles with each further try. */
#define PASS_PATIENCE_NS (10 * MS)
#define CPU_PASS_PATIENCE_NS (30 * MS)
#define HANG_NS SECOND
#define FLOPS_SAMPLE_NS (4 * MS)

enum { TRIES = 4, SAMPLES = 5, CELLS = 8, DEPTH_TRIED = 4096, FLOPS_PER_ITERATION = 128 };

/*
 * A kernel of kernels/check.cl, with its buffer and two queues. After the first error, `ok` is
 * false and further calls do nothing.
 */
struct experiment {
	struct probe_context *context;
	bool ok;
	cl_kernel kernel;
	cl_mem cells;
	cl_command_queue queues[2];
	size_t global_size, local_size;
};

/* Makes an OpenCL call, unless an earlier one has failed. Gives whether all has gone well. */
#define CALL(experiment, call, purpose)                                                            \
	((experiment)->ok =                                                                        \
		 (experiment)->ok && opencl_ok(call, (experiment)->context->error, purpose))

/* Waits on a marker: on rusticl 22.3, clFinish does not wait for commands already flushed. */
static void finish_queue(struct experiment *experiment, int queue)
{
	cl_event marker = NULL;

	if (CALL(experiment,
		 clEnqueueMarkerWithWaitList(experiment->queues[queue], 0, NULL, &marker),
		 "enqueue a marker") &&
	    CALL(experiment, clWaitForEvents(1, &marker), "finish a queue"))
		opencl_drop_event(&marker);
}

static void finish(struct experiment *experiment)
{
	finish_queue(experiment, 0);
	finish_queue(experiment, 1);
}

/* Also finishes the queue: a blocking write promises only that the host's memory has been read. */
static void clear_cells(struct experiment *experiment)
{
	const cl_uint zeros[CELLS] = {0};

	CALL(experiment,
	     clEnqueueWriteBuffer(experiment->queues[0], experiment->cells, CL_TRUE, 0,
				  sizeof(zeros), zeros, 0, NULL, NULL),
	     "write a buffer");
	finish_queue(experiment, 0);
}

static void set_cells(struct experiment *experiment, cl_mem cells)
{
	CALL(experiment, clSetKernelArg(experiment->kernel, 0, sizeof(cl_mem), &cells),
	     "set an argument");
}

static struct experiment experiment_open(struct probe_context *context, const char *kernel,
					 bool out_of_order)
{
	struct experiment experiment = {context, .global_size = 1, .local_size = 1};
	const char *source = config_file_embedded("kernels/check.cl");
	cl_int status = CL_SUCCESS;

	if (!context->program)
		context->program =
			device_context_build(context->device_context, "the probes' kernels",
					     &source, 1, "", context->error);
	experiment.ok = context->program;
	for (size_t i = 0; experiment.ok && i < COUNT_OF(experiment.queues); i++) {
		experiment.queues[i] = device_context_new_queue(
			context->device_context, out_of_order && !i, false, context->error);
		experiment.ok = experiment.queues[i];
	}
	if (experiment.ok)
		experiment.kernel = clCreateKernel(context->program, kernel, &status);
	if (CALL(&experiment, status, "create a kernel"))
		experiment.cells =
			clCreateBuffer(context->device_context->handle, CL_MEM_READ_WRITE,
				       CELLS * sizeof(cl_uint), NULL, &status);
	CALL(&experiment, status, "create a buffer");
	set_cells(&experiment, experiment.cells);
	clear_cells(&experiment);
	return experiment;
}

/* After a failure nothing is released, since any call might hang. */
static bool experiment_close(struct experiment *experiment)
{
	finish(experiment);
	if (!experiment->ok)
		return false;
	clReleaseKernel(experiment->kernel);
	clReleaseMemObject(experiment->cells);
	clReleaseCommandQueue(experiment->queues[0]);
	clReleaseCommandQueue(experiment->queues[1]);
	return true;
}

static void set_number(struct experiment *experiment, cl_uint index, cl_uint value)
{
	CALL(experiment, clSetKernelArg(experiment->kernel, index, sizeof(value), &value),
	     "set an argument");
}

static void enqueue_kernel(struct experiment *experiment, int queue, cl_uint iterations,
			   cl_event after, cl_event *event)
{
	set_number(experiment, 1, iterations);
	CALL(experiment,
	     clEnqueueNDRangeKernel(experiment->queues[queue], experiment->kernel, 1, NULL,
				    &experiment->global_size, &experiment->local_size,
				    after != NULL, after ? &after : NULL, event),
	     "enqueue a kernel");
	CALL(experiment, clFlush(experiment->queues[queue]), "flush a queue");
}

static int64_t time_launch(struct experiment *experiment, cl_uint iterations)
{
	int64_t start_ns = clock_now_ns();

	enqueue_kernel(experiment, 0, iterations, NULL, NULL);
	finish_queue(experiment, 0);
	return MAX(clock_now_ns() - start_ns, 1);
}

/* The iterations that take about `wanted_ns`, found by growing a tiny launch. */
static cl_uint iterations_for(struct experiment *experiment, int64_t wanted_ns)
{
	int64_t most = experiment->context->device->max_iterations;
	/* On a busy CPU even a tiny launch waits milliseconds for a core. */
	int64_t enough_ns = experiment->context->device->facts.cpu ? 10 * MS : MS;
	int64_t iterations = 1;
	int64_t time_ns = 0;

	time_launch(experiment, 1);
	while (experiment->ok && time_ns < enough_ns && iterations < most) {
		iterations = MIN(4 * iterations, most);
		time_ns = INT64_MAX;
		for (int i = 0; i < TRIES && time_ns >= enough_ns; i++) {
			int64_t this_ns = time_launch(experiment, (cl_uint)iterations);

			time_ns = MIN(time_ns, this_ns);
		}
	}
	return (cl_uint)CLAMP(iterations * wanted_ns / MAX(time_ns, 1), 1, most);
}

static struct experiment relay_open(struct probe_context *context, bool out_of_order)
{
	struct experiment experiment = experiment_open(context, "relay", out_of_order);

	set_number(&experiment, 2, 0);
	if (!context->relay_iterations)
		context->relay_iterations = iterations_for(&experiment, ORDER_DELAY_NS);
	return experiment;
}

static cl_uint relay_iterations(const struct probe_context *context, int64_t delay_ns)
{
	return (cl_uint)MIN(context->relay_iterations * delay_ns / ORDER_DELAY_NS,
			    context->device->max_iterations);
}

static bool is_running(struct experiment *experiment, cl_event event)
{
	cl_int state = CL_COMPLETE;

	CALL(experiment,
	     clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, NULL),
	     "poll an event");
	return state > CL_COMPLETE;
}

enum ordering { ORDER_QUEUE, ORDER_BARRIER, ORDER_WAIT_LIST, ORDER_COUNT };

/* Whether a quick kernel always sees what a slow one before it wrote. */
static bool keeps_order(struct probe_context *context, enum ordering order, bool *kept)
{
	bool out_of_order = order != ORDER_QUEUE && !context->device->facts.refuses_out_of_order;
	struct experiment experiment = relay_open(context, out_of_order);

	*kept = true;
	for (int i = 0; experiment.ok && i < TRIES; i++) {
		cl_uint cells[CELLS] = {0};
		cl_event slow = NULL;
		bool patient = context->device->facts.cpu && i >= TRIES / 2;

		clear_cells(&experiment);
		set_number(&experiment, 2, 0);
		enqueue_kernel(
			&experiment, 0,
			relay_iterations(context, patient ? CPU_ORDER_DELAY_NS : ORDER_DELAY_NS),
			NULL, &slow);
		if (order == ORDER_BARRIER)
			CALL(&experiment,
			     clEnqueueBarrierWithWaitList(experiment.queues[0], 0, NULL, NULL),
			     "enqueue a barrier");
		set_number(&experiment, 2, 2);
		/* A wait list is tried both within a queue and across two. */
		enqueue_kernel(&experiment, order == ORDER_WAIT_LIST && i % 2, 0,
			       order == ORDER_WAIT_LIST ? slow : NULL, NULL);
		finish(&experiment);
		CALL(&experiment,
		     clEnqueueReadBuffer(experiment.queues[0], experiment.cells, CL_TRUE, 0,
					 sizeof(cells), cells, 0, NULL, NULL),
		     "read a buffer");
		*kept &= cells[4] == 2;
		opencl_drop_event(&slow);
	}
	return experiment_close(&experiment);
}

bool probe_ordering(struct probe_context *context, struct answer *answer)
{
	static const char *const names[ORDER_COUNT][2] = {{"in_order_queue", "an in-order queue"},
							  {"barrier", "a barrier"},
							  {"wait_list", "a wait list"}};
	char broken[128] = "";

	for (enum ordering order = 0; order < ORDER_COUNT; order++) {
		bool kept = false;

		if (!keeps_order(context, order, &kept))
			return false;
		answer_add(answer, names[order][0], FIGURE_BOOLEAN, kept);
		if (!kept)
			text_list(broken, sizeof(broken), names[order][1]);
	}
	if (*broken)
		answer_say(answer, ANSWER_NO, "ORDER BROKEN by %s", broken);
	else
		answer_say(answer, ANSWER_YES, "kept by queue, barrier and wait list");
	return true;
}

/* From the best outcome to the worst. */
enum passing {
	PASSING_GOES_ON,
	PASSING_UNTESTED, /* the earlier kernel did not wait */
	PASSING_HELD_UP,
	PASSING_HANGS /* even once the event is set; the driver cannot be used after this */
};

/* Two kernels with a buffer each, so that no driver can see a dependency between them. */
struct blocking {
	struct experiment experiment;
	cl_mem other_cells;
	int queue; /* of the second kernel */
	cl_event gate, blocked, independent;
	bool waited; /* the first kernel had not run when the second was complete */
	pthread_t passer, releaser;
	atomic_bool passed, released; /* each thread sets its own as it ends */
};

static void *pass_blocked(void *argument)
{
	struct blocking *blocking = argument;
	struct experiment *experiment = &blocking->experiment;

	set_cells(experiment, experiment->cells);
	enqueue_kernel(experiment, 0, 0, blocking->gate, &blocking->blocked);
	set_cells(experiment, blocking->other_cells);
	enqueue_kernel(experiment, blocking->queue, 0, NULL, &blocking->independent);
	CALL(experiment, clWaitForEvents(1, &blocking->independent), "wait for a kernel");
	blocking->waited = is_running(experiment, blocking->blocked);
	blocking->passed = true;
	return NULL;
}

static void *release_blocked(void *argument)
{
	struct blocking *blocking = argument;
	struct experiment *experiment = &blocking->experiment;
	cl_int status = clSetUserEventStatus(blocking->gate, CL_COMPLETE);

	pthread_join(blocking->passer, NULL);
	CALL(experiment, status, "set a user event");
	finish(experiment);
	if (experiment->ok) {
		opencl_drop_event(&blocking->gate);
		opencl_drop_event(&blocking->blocked);
		opencl_drop_event(&blocking->independent);
	}
	blocking->released = true;
	return NULL;
}

/* Time is counted in sleeps, so a pause of the whole process does not use it up. */
static bool is_set_within(const atomic_bool *flag, int64_t patience_ns)
{
	for (int64_t waited_ns = 0; !*flag && waited_ns < patience_ns; waited_ns += MS)
		clock_sleep(MS);
	return *flag;
}

/*
 * A driver may block in any call until the user event is set, and PoCL 3.1's basic device never
 * returns from setting it. So both halves run on threads that can be left behind.
 */
static enum passing try_to_pass(struct blocking *blocking, int64_t patience_ns)
{
	struct experiment *experiment = &blocking->experiment;
	int64_t start_ns = clock_now_ns();
	cl_int status = CL_SUCCESS;

	/* The same launch with nothing in its way shows how slow the machine is just now. */
	enqueue_kernel(experiment, blocking->queue, 0, NULL, NULL);
	finish_queue(experiment, blocking->queue);
	patience_ns += 4 * (clock_now_ns() - start_ns);
	if (experiment->ok)
		blocking->gate =
			clCreateUserEvent(experiment->context->device_context->handle, &status);
	if (!CALL(experiment, status, "create a user event"))
		return PASSING_UNTESTED;
	blocking->passed = blocking->released = false;
	signals_start_thread(&blocking->passer, pass_blocked, blocking);

	bool passed = is_set_within(&blocking->passed, patience_ns);

	signals_start_thread(&blocking->releaser, release_blocked, blocking);
	if (!is_set_within(&blocking->released, patience_ns + HANG_NS))
		return PASSING_HANGS;
	pthread_join(blocking->releaser, NULL);
	return !passed ? PASSING_HELD_UP : blocking->waited ? PASSING_GOES_ON : PASSING_UNTESTED;
}

/* Whether a kernel runs while one on the same out-of-order queue, or on another queue, is blocked.
 */
static bool passes_blocked(struct probe_context *context, bool out_of_order, enum passing *passing)
{
	struct blocking *blocking = memory_zeroed(1, sizeof(*blocking));
	struct experiment *experiment = &blocking->experiment;
	int64_t patience_ns = context->device->facts.cpu ? CPU_PASS_PATIENCE_NS : PASS_PATIENCE_NS;
	cl_uint zeros[CELLS] = {0};
	cl_int status = CL_SUCCESS;

	*experiment = relay_open(context, out_of_order);
	blocking->queue = out_of_order ? 0 : 1;
	if (experiment->ok)
		blocking->other_cells =
			clCreateBuffer(context->device_context->handle, CL_MEM_COPY_HOST_PTR,
				       sizeof(zeros), zeros, &status);
	CALL(experiment, status, "create a buffer");
	*passing = PASSING_HELD_UP;
	for (int i = 0; *passing == PASSING_HELD_UP && experiment->ok && i < TRIES; i++)
		*passing = try_to_pass(blocking, patience_ns << i);
	/* The threads that are stuck keep the memory. */
	if (*passing == PASSING_HANGS)
		return true;
	if (experiment->ok)
		clReleaseMemObject(blocking->other_cells);

	bool done = experiment_close(experiment);

	free(blocking);
	return done;
}

static double goes_on(enum passing passing)
{
	return passing == PASSING_UNTESTED ? NAN : (double)(passing == PASSING_GOES_ON);
}

bool probe_blocked_command(struct probe_context *context, struct answer *answer)
{
	const struct device_info *device = context->device;
	enum passing other = PASSING_UNTESTED;
	enum passing same = PASSING_UNTESTED;

	if (!passes_blocked(context, false, &other))
		return false;

	bool tries_same = other != PASSING_HANGS && device->advertises_out_of_order &&
			  !device->facts.refuses_out_of_order;

	if (tries_same && !passes_blocked(context, true, &same))
		return false;
	answer_add(answer, "other_queue", FIGURE_BOOLEAN, goes_on(other));
	answer_add(answer, "out_of_order_queue", FIGURE_BOOLEAN, goes_on(same));
	switch (tries_same ? MAX(other, same) : other) {
	case PASSING_GOES_ON:
		answer_say(answer, ANSWER_YES, "other queues go on%s",
			   tries_same ? "; out-of-order too" : "");
		break;
	case PASSING_UNTESTED:
		answer_say(answer, ANSWER_UNKNOWN, "it did not wait for its user event");
		break;
	case PASSING_HELD_UP:
		answer_say(answer, ANSWER_NO, "it holds up %s",
			   other == PASSING_HELD_UP ? "even other queues"
						    : "its out-of-order queue");
		break;
	default:
		answer_say(answer, ANSWER_NO, "setting a user event hangs the driver");
	}
	return true;
}

static void map_once(struct experiment *experiment, cl_mem buffer, cl_event kernel, bool *maps)
{
	cl_int status = CL_SUCCESS;
	void *host = experiment->ok
			     ? clEnqueueMapBuffer(experiment->queues[1], buffer, CL_TRUE,
						  CL_MAP_WRITE, 0, MIB, 0, NULL, NULL, &status)
			     : NULL;

	*maps = CALL(experiment, status, "map a buffer") && kernel &&
		is_running(experiment, kernel);
	CALL(experiment,
	     clEnqueueUnmapMemObject(experiment->queues[1], buffer, host, 0, NULL, NULL),
	     "unmap a buffer");
	finish(experiment);
}

bool experiment_maps_during_kernel(struct probe_context *context, bool *maps)
{
	struct experiment experiment = relay_open(context, false);
	cl_int status = CL_SUCCESS;
	cl_mem other = experiment.ok ? clCreateBuffer(context->device_context->handle,
						      CL_MEM_ALLOC_HOST_PTR, MIB, NULL, &status)
				     : NULL;

	CALL(&experiment, status, "create a buffer");
	map_once(&experiment, other, NULL, maps);
	for (int i = 0; experiment.ok && !*maps && i < TRIES; i++) {
		cl_event kernel = NULL;

		enqueue_kernel(&experiment, 0, relay_iterations(context, MAP_DELAY_NS), NULL,
			       &kernel);
		map_once(&experiment, other, kernel, maps);
		opencl_drop_event(&kernel);
	}
	if (experiment.ok)
		clReleaseMemObject(other);
	return experiment_close(&experiment);
}

/* How many commands can wait behind a slow kernel, and whether the next enqueue then blocks. */
bool probe_queue_depth(struct probe_context *context, struct answer *answer)
{
	struct experiment experiment = relay_open(context, false);
	cl_event slow = NULL;
	unsigned waiting = 0;
	int64_t start_ns = clock_now_ns();

	enqueue_kernel(&experiment, 0, relay_iterations(context, DEPTH_DELAY_NS), NULL, &slow);
	for (; is_running(&experiment, slow) && waiting < DEPTH_TRIED; waiting++) {
		start_ns = clock_now_ns();
		enqueue_kernel(&experiment, 0, 0, NULL, NULL);
	}

	/* An enqueue that blocks returns only once the slow kernel has made room. */
	bool blocks = waiting < DEPTH_TRIED && clock_now_ns() - start_ns >= BLOCKED_NS;

	answer_add(answer, "commands", FIGURE_INTEGER, waiting);
	answer_add(answer, "blocks", FIGURE_BOOLEAN, blocks);
	if (blocks && !waiting)
		answer_say(answer, ANSWER_MEASURED, "none: each runs inside its enqueue");
	else
		answer_say(answer, ANSWER_MEASURED,
			   blocks ? "an enqueue blocks with %u waiting" : "more than %u", waiting);
	finish(&experiment);
	opencl_drop_event(&slow);
	return experiment_close(&experiment);
}

bool experiment_gflops(struct probe_context *context, struct series *gflops)
{
	const struct device_info *device = context->device;
	struct experiment experiment = experiment_open(context, "flops", false);

	experiment.local_size =
		(size_t)CLAMP(MIN(device->largest_local_size, device->longest_local_sides[0]), 1,
			      device->facts.cpu ? 16 : 128);
	experiment.global_size = experiment.local_size * context->units * 32;

	cl_uint iterations = iterations_for(&experiment, FLOPS_SAMPLE_NS);

	for (int i = 0; experiment.ok && i < SAMPLES; i++)
		series_add(gflops, (double)experiment.global_size * iterations *
					   FLOPS_PER_ITERATION /
					   (double)time_launch(&experiment, iterations));
	return experiment_close(&experiment);
}
