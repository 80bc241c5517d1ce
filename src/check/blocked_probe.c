/* The probe that asks whether a command which waits for a user event holds up others. */
#include "clgantt/check/experiment.h"

#include "clgantt/base/clock.h"
#include "clgantt/base/signals.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The time that a kernel gets to pass a blocked one. It doubles with each further try. */
#define PASS_PATIENCE_NS (10 * MS)
#define CPU_PASS_PATIENCE_NS (30 * MS)
#define HANG_NS SECOND

enum { TRIES = 4 };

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

	experiment_set_cells(experiment, experiment->cells);
	experiment_enqueue(experiment, 0, 0, blocking->gate, &blocking->blocked);
	experiment_set_cells(experiment, blocking->other_cells);
	experiment_enqueue(experiment, blocking->queue, 0, NULL, &blocking->independent);
	EXPERIMENT_CALL(experiment, clWaitForEvents(1, &blocking->independent),
			"wait for a kernel");
	blocking->waited = experiment_is_running(experiment, blocking->blocked);
	blocking->passed = true;
	return NULL;
}

static void *release_blocked(void *argument)
{
	struct blocking *blocking = argument;
	struct experiment *experiment = &blocking->experiment;
	cl_int status = clSetUserEventStatus(blocking->gate, CL_COMPLETE);

	pthread_join(blocking->passer, NULL);
	EXPERIMENT_CALL(experiment, status, "set a user event");
	experiment_finish(experiment);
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
	experiment_enqueue(experiment, blocking->queue, 0, NULL, NULL);
	experiment_finish_queue(experiment, blocking->queue);
	patience_ns += 4 * (clock_now_ns() - start_ns);
	if (experiment->ok)
		blocking->gate =
			clCreateUserEvent(experiment->context->device_context->handle, &status);
	if (!EXPERIMENT_CALL(experiment, status, "create a user event"))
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

/* Whether a kernel passes a blocked one, on the same out-of-order queue or on another queue. */
static bool passes_blocked(struct probe_context *context, bool out_of_order, enum passing *passing)
{
	struct blocking *blocking = memory_zeroed(1, sizeof(*blocking));
	struct experiment *experiment = &blocking->experiment;
	int64_t patience_ns = context->device->facts.cpu ? CPU_PASS_PATIENCE_NS : PASS_PATIENCE_NS;
	cl_uint zeros[EXPERIMENT_CELLS] = {0};
	cl_int status = CL_SUCCESS;

	*experiment = experiment_open_relay(context, out_of_order);
	blocking->queue = out_of_order ? 0 : 1;
	if (experiment->ok)
		blocking->other_cells =
			clCreateBuffer(context->device_context->handle, CL_MEM_COPY_HOST_PTR,
				       sizeof(zeros), zeros, &status);
	EXPERIMENT_CALL(experiment, status, "create a buffer");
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
