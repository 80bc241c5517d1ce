/* Sets up the kernels of kernels/check.cl, launches them and times them. */
#include "clgantt/check/experiment.h"

#include "clgantt/base/clock.h"

/* The length of the relay kernel that the context's `relay_iterations` are found for. */
#define RELAY_NS (2 * MS)

enum { TRIES = 4 };

/* Waits on a marker: on rusticl 22.3, clFinish does not wait for commands already flushed. */
void experiment_finish_queue(struct experiment *experiment, int queue)
{
	cl_event marker = NULL;

	if (EXPERIMENT_CALL(
		    experiment,
		    clEnqueueMarkerWithWaitList(experiment->queues[queue], 0, NULL, &marker),
		    "enqueue a marker") &&
	    EXPERIMENT_CALL(experiment, clWaitForEvents(1, &marker), "finish a queue"))
		opencl_drop_event(&marker);
}

void experiment_finish(struct experiment *experiment)
{
	experiment_finish_queue(experiment, 0);
	experiment_finish_queue(experiment, 1);
}

/* Also finishes the queue: a blocking write promises only that the host's memory has been read. */
void experiment_clear_cells(struct experiment *experiment)
{
	const cl_uint zeros[EXPERIMENT_CELLS] = {0};

	EXPERIMENT_CALL(experiment,
			clEnqueueWriteBuffer(experiment->queues[0], experiment->cells, CL_TRUE, 0,
					     sizeof(zeros), zeros, 0, NULL, NULL),
			"write a buffer");
	experiment_finish_queue(experiment, 0);
}

void experiment_set_cells(struct experiment *experiment, cl_mem cells)
{
	EXPERIMENT_CALL(experiment, clSetKernelArg(experiment->kernel, 0, sizeof(cl_mem), &cells),
			"set an argument");
}

struct experiment experiment_open(struct probe_context *context, const char *kernel,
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
	if (EXPERIMENT_CALL(&experiment, status, "create a kernel"))
		experiment.cells =
			clCreateBuffer(context->device_context->handle, CL_MEM_READ_WRITE,
				       EXPERIMENT_CELLS * sizeof(cl_uint), NULL, &status);
	EXPERIMENT_CALL(&experiment, status, "create a buffer");
	experiment_set_cells(&experiment, experiment.cells);
	experiment_clear_cells(&experiment);
	return experiment;
}

bool experiment_close(struct experiment *experiment)
{
	experiment_finish(experiment);
	if (!experiment->ok)
		return false;
	clReleaseKernel(experiment->kernel);
	clReleaseMemObject(experiment->cells);
	clReleaseCommandQueue(experiment->queues[0]);
	clReleaseCommandQueue(experiment->queues[1]);
	return true;
}

void experiment_set_number(struct experiment *experiment, cl_uint index, cl_uint value)
{
	EXPERIMENT_CALL(experiment,
			clSetKernelArg(experiment->kernel, index, sizeof(value), &value),
			"set an argument");
}

void experiment_enqueue(struct experiment *experiment, int queue, cl_uint iterations,
			cl_event after, cl_event *event)
{
	experiment_set_number(experiment, 1, iterations);
	EXPERIMENT_CALL(experiment,
			clEnqueueNDRangeKernel(experiment->queues[queue], experiment->kernel, 1,
					       NULL, &experiment->global_size,
					       &experiment->local_size, after != NULL,
					       after ? &after : NULL, event),
			"enqueue a kernel");
	EXPERIMENT_CALL(experiment, clFlush(experiment->queues[queue]), "flush a queue");
}

int64_t experiment_time_launch(struct experiment *experiment, cl_uint iterations)
{
	int64_t start_ns = clock_now_ns();

	experiment_enqueue(experiment, 0, iterations, NULL, NULL);
	experiment_finish_queue(experiment, 0);
	return MAX(clock_now_ns() - start_ns, 1);
}

cl_uint experiment_iterations_for(struct experiment *experiment, int64_t wanted_ns)
{
	int64_t most = experiment->context->device->max_iterations;
	/* On a busy CPU even a tiny launch waits milliseconds for a core. */
	int64_t enough_ns = experiment->context->device->facts.cpu ? 10 * MS : MS;
	int64_t iterations = 1;
	int64_t time_ns = 0;

	experiment_time_launch(experiment, 1);
	while (experiment->ok && time_ns < enough_ns && iterations < most) {
		iterations = MIN(4 * iterations, most);
		time_ns = INT64_MAX;
		for (int i = 0; i < TRIES && time_ns >= enough_ns; i++) {
			int64_t this_ns = experiment_time_launch(experiment, (cl_uint)iterations);

			time_ns = MIN(time_ns, this_ns);
		}
	}
	return (cl_uint)CLAMP(iterations * wanted_ns / MAX(time_ns, 1), 1, most);
}

struct experiment experiment_open_relay(struct probe_context *context, bool out_of_order)
{
	struct experiment experiment = experiment_open(context, "relay", out_of_order);

	experiment_set_number(&experiment, 2, 0);
	if (!context->relay_iterations)
		context->relay_iterations = experiment_iterations_for(&experiment, RELAY_NS);
	return experiment;
}

cl_uint experiment_relay_iterations(const struct probe_context *context, int64_t delay_ns)
{
	return (cl_uint)MIN(context->relay_iterations * delay_ns / RELAY_NS,
			    context->device->max_iterations);
}

bool experiment_is_running(struct experiment *experiment, cl_event event)
{
	cl_int state = CL_COMPLETE;

	EXPERIMENT_CALL(experiment,
			clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state),
				       &state, NULL),
			"poll an event");
	return state > CL_COMPLETE;
}
