/*
 * Runs the plan of a seed: random_order SEED. Step N's calls are made from the function step_N. It
 * leaves in the file PLAN_TIMING_FILE how far it had come when each callback had set its event.
 */
#include "../support/order_plan.h"
#include "plain.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char source[] =
	"kernel void pass(global const uint *from, global uint *to) { to[0] = from[0] + 1; }";

static struct order_plan plan;
static cl_command_queue queues[PLAN_QUEUES];
static cl_mem buffers[PLAN_USM_AREA], halves[PLAN_USM_AREA][2];
static char *addresses[PLAN_AREAS]; /* of the areas that have one */
static void *mapped[PLAN_STEPS];
static cl_kernel kernel;
static cl_event events[PLAN_STEPS];
static bool is_set[PLAN_STEPS];
static sem_t called_back;
static atomic_int current_step, set_by_step[PLAN_STEPS];

/* The calls for SVM and for USM have the same parameters. */
static struct pointer_calls {
	__typeof__(&clSetKernelArgSVMPointer) give;
	__typeof__(&clEnqueueSVMMemcpy) copy;
	__typeof__(&clEnqueueSVMMemFill) fill;
} svm = {clSetKernelArgSVMPointer, clEnqueueSVMMemcpy, clEnqueueSVMMemFill}, usm;

static const struct pointer_calls *calls_for(struct plan_range a, struct plan_range b)
{
	return a.area == PLAN_USM_AREA || b.area == PLAN_USM_AREA ? &usm : &svm;
}

static size_t bytes_of(int quarters)
{
	return (size_t)quarters * QUARTER_BYTES;
}

static void *address_of(struct plan_range range)
{
	return addresses[range.area] + bytes_of(range.first);
}

static void set_argument(cl_uint index, struct plan_range range)
{
	if (range.is_pointer)
		MUST(calls_for(range, range)->give(kernel, index, address_of(range)));
	else
		MUST(clSetKernelArg(kernel, index, sizeof(cl_mem),
				    range.count == 4 ? &buffers[range.area]
						     : &halves[range.area][range.first / 2]));
}

static void CL_CALLBACK set_event(cl_event event, cl_int state, void *user_event)
{
	const cl_event *own = user_event;

	MUST(clSetUserEventStatus(*own, CL_COMPLETE));
	set_by_step[own - events] = current_step;
}

static void CL_CALLBACK post(cl_event event, cl_int state, void *unused)
{
	sem_post(&called_back);
}

static void *wait_for(void *event)
{
	MUST(clWaitForEvents(1, event));
	return NULL;
}

static void poll_event(cl_event event)
{
	for (cl_int state = CL_QUEUED; state > CL_COMPLETE; usleep(50))
		MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
				    NULL));
}

static void flush_all(void)
{
	for (int i = 0; i < PLAN_QUEUES; i++)
		MUST(clFlush(queues[i]));
}

static void launch(int index, cl_uint count, const cl_event *waits)
{
	const struct plan_step *step = &plan.steps[index];

	set_argument(0, step->from);
	set_argument(1, step->to);
	MUST(clEnqueueNDRangeKernel(queues[step->queue], kernel, 1, NULL, &(size_t){1},
				    &(size_t){1}, count, waits, &events[index]));
}

static void cancel(const struct plan_step *step)
{
	cl_event chain[3] = {clCreateUserEvent(plain_context, NULL)};
	cl_command_queue queue = plain_queue(0);

	set_argument(0, step->from);
	set_argument(1, step->to);
	for (int i = 0; i < 2; i++)
		MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, 1,
					    &chain[i], &chain[i + 1]));
	MUST(clFlush(queue));
	MUST(clSetUserEventStatus(chain[0], -1));
}

static void map_or_unmap(int index, cl_uint count, const cl_event *waits)
{
	const struct plan_step *step = &plan.steps[index];
	const struct plan_range range =
		plan.steps[step->call == PLAN_MAP ? index : step->waits[0]].from;
	cl_command_queue queue = queues[step->queue];
	cl_map_flags flags = step->to.count ? CL_MAP_WRITE : CL_MAP_READ;
	cl_event *event = &events[index];
	cl_int status = CL_SUCCESS;

	if (step->call == PLAN_UNMAP && range.is_pointer)
		status = clEnqueueSVMUnmap(queue, address_of(range), count, waits, event);
	else if (step->call == PLAN_UNMAP)
		status = clEnqueueUnmapMemObject(queue, buffers[range.area], mapped[step->waits[0]],
						 count, waits, event);
	else if (range.is_pointer)
		status = clEnqueueSVMMap(queue, step->blocking, flags, address_of(range),
					 bytes_of(range.count), count, waits, event);
	else
		mapped[index] = clEnqueueMapBuffer(
			queue, buffers[range.area], step->blocking, flags, bytes_of(range.first),
			bytes_of(range.count), count, waits, event, &status);
	MUST(status);
}

static void call_on_host(const struct plan_step *step, cl_event *event)
{
	cl_event waits[PLAN_WAITS_MAX] = {events[step->waits[0]], events[step->waits[1]]};
	pthread_t thread;

	if (step->call <= PLAN_CALLBACK_EVENT)
		*event = clCreateUserEvent(plain_context, NULL);
	if (step->call == PLAN_CALLBACK_EVENT)
		MUST(clSetEventCallback(*waits, CL_COMPLETE, set_event, event));
	if (step->call == PLAN_SET)
		is_set[step->waits[0]] = clSetUserEventStatus(*waits, CL_COMPLETE) == CL_SUCCESS;
	if (step->call == PLAN_FINISH)
		MUST(clFinish(queues[step->queue]));
	if (step->call == PLAN_WAIT)
		MUST(clWaitForEvents((cl_uint)step->wait_count, waits));
	if (step->call == PLAN_POLL)
		poll_event(*waits);
	if (step->call == PLAN_CALLBACK) {
		MUST(clSetEventCallback(*waits, CL_COMPLETE, post, NULL));
		sem_wait(&called_back);
	}
	if (step->call == PLAN_CANCELLED)
		cancel(step);
	if (step->call == PLAN_THREAD_WAIT) {
		MUST(pthread_create(&thread, NULL, wait_for, waits));
		pthread_join(thread, NULL);
	}
}

static void transfer(int index, cl_uint count, const cl_event *waits)
{
	const struct plan_step *step = &plan.steps[index];
	const struct plan_range from = step->from;
	const struct plan_range to = step->to;
	cl_command_queue queue = queues[step->queue];
	cl_event *event = &events[index];

	switch (step->call) {
	case PLAN_WRITE:
		MUST(clEnqueueWriteBuffer(queue, buffers[to.area], step->blocking,
					  bytes_of(to.first), bytes_of(to.count), address_of(from),
					  count, waits, event));
		break;
	case PLAN_READ:
		MUST(clEnqueueReadBuffer(queue, buffers[from.area], step->blocking,
					 bytes_of(from.first), bytes_of(from.count), address_of(to),
					 count, waits, event));
		break;
	case PLAN_READ_RECT:
		MUST(clEnqueueReadBufferRect(
			queue, buffers[from.area], CL_FALSE, (size_t[]){bytes_of(from.first), 0, 0},
			(size_t[]){0, 0, 0}, (size_t[]){bytes_of(1), 2, 1}, bytes_of(2), 0, 0, 0,
			address_of(to), count, waits, event));
		break;
	case PLAN_COPY:
		MUST(clEnqueueCopyBuffer(queue, buffers[from.area], buffers[to.area],
					 bytes_of(from.first), bytes_of(to.first),
					 bytes_of(to.count), count, waits, event));
		break;
	case PLAN_FILL:
		MUST(clEnqueueFillBuffer(queue, buffers[to.area], &index, sizeof(index),
					 bytes_of(to.first), bytes_of(to.count), count, waits,
					 event));
		break;
	case PLAN_POINTER_COPY:
		MUST(calls_for(from, to)->copy(queue, CL_FALSE, address_of(to), address_of(from),
					       bytes_of(to.count), count, waits, event));
		break;
	case PLAN_POINTER_FILL:
		MUST(calls_for(to, to)->fill(queue, address_of(to), &index, sizeof(index),
					     bytes_of(to.count), count, waits, event));
		break;
	default:
		abort();
	}
}

static void give_order(int index, cl_uint count, const cl_event *waits)
{
	const struct plan_step *step = &plan.steps[index];

	if (step->call == PLAN_MARKER)
		MUST(clEnqueueMarkerWithWaitList(queues[step->queue], count, waits,
						 &events[index]));
	else if (step->call == PLAN_BARRIER)
		MUST(clEnqueueBarrierWithWaitList(queues[step->queue], count, waits,
						  &events[index]));
	else
		call_on_host(step, &events[index]);
}

struct prepared_step {
	void (*take)(int index, cl_uint count, const cl_event *waits);
	cl_uint count;
	cl_event waits[PLAN_WAITS_MAX];
};

static struct prepared_step prepare(const struct plan_step *step)
{
	if (step->call > PLAN_BARRIER || step->blocking)
		flush_all();
	return (struct prepared_step){step->call == PLAN_KERNEL  ? launch
				      : step->call < PLAN_MAP    ? transfer
				      : step->call < PLAN_MARKER ? map_or_unmap
								 : give_order,
				      (cl_uint)step->wait_count,
				      {events[step->waits[0]], events[step->waits[1]]}};
}

/* The count after the call keeps the compiler from making it a jump, which would hide the caller.
 */
#define DEFINE_STEP(number)                                                                        \
	static void step_##number(int *taken)                                                      \
	{                                                                                          \
		struct prepared_step step = prepare(&plan.steps[number]);                          \
                                                                                                   \
		step.take(number, step.count, step.count ? step.waits : NULL);                     \
		++*taken;                                                                          \
	}
#define NAME_STEP(number) step_##number,
/* clang-format off */
#define EACH_STEP(X) \
	X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) \
	X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29)
/* clang-format on */
EACH_STEP(DEFINE_STEP)

static void fetch(const char *name, void *function)
{
	cl_platform_id platform = NULL;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
			     NULL));
	memcpy(function, &(void *){clGetExtensionFunctionAddressForPlatform(platform, name)},
	       sizeof(void *));
}

static void allocate(void)
{
	enum { PAGE = 4096 };
	void *(*allocate_usm)(cl_context, cl_device_id, const void *, size_t, cl_uint, cl_int *) =
		NULL;

	for (int i = PLAN_BUFFERS; i < PLAN_SVM_AREA; i++)
		addresses[i] = aligned_alloc(PAGE, PAGE);
	addresses[PLAN_SVM_AREA] = clSVMAlloc(plain_context, CL_MEM_READ_WRITE, bytes_of(4), 0);
	fetch("clDeviceMemAllocINTEL", &allocate_usm);
	if (!allocate_usm) {
		usm = svm;
		addresses[PLAN_USM_AREA] =
			clSVMAlloc(plain_context, CL_MEM_READ_WRITE, bytes_of(4), 0);
		return;
	}
	addresses[PLAN_USM_AREA] =
		allocate_usm(plain_context, plain_device, NULL, bytes_of(4), 0, NULL);
	fetch("clSetKernelArgMemPointerINTEL", &usm.give);
	fetch("clEnqueueMemcpyINTEL", &usm.copy);
	fetch("clEnqueueMemFillINTEL", &usm.fill);
}

static void make_objects(void)
{
	allocate();
	kernel = clCreateKernel(plain_build(source), "pass", NULL);
	for (int i = 0; i < PLAN_QUEUES; i++)
		queues[i] = plain_queue(
			plan.out_of_order[i] ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
	for (int i = 0; i < PLAN_USM_AREA; i++) {
		buffers[i] = clCreateBuffer(
			plain_context, addresses[i] ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR,
			bytes_of(4), addresses[i] ? addresses[i] : (char[4 * QUARTER_BYTES]){0},
			NULL);
		for (int half = 0; half < 2; half++)
			halves[i][half] = clCreateSubBuffer(
				buffers[i], 0, CL_BUFFER_CREATE_TYPE_REGION,
				&(cl_buffer_region){bytes_of(2 * half), bytes_of(2)}, NULL);
	}
}

static bool write_timing(void)
{
	FILE *file = fopen(PLAN_TIMING_FILE, "w");

	for (int i = 0; file && i < PLAN_STEPS; i++)
		fprintf(file, "%d\n", set_by_step[i]);
	return file && fclose(file) == 0;
}

int main(int count, char **words)
{
	static void (*const steps[PLAN_STEPS])(int *) = {EACH_STEP(NAME_STEP)};

	plan = order_plan_make(count > 1 ? strtoull(words[1], NULL, 10) : 0);
	sem_init(&called_back, 0, 0);
	plain_open();
	make_objects();
	for (int i = 0; i < PLAN_STEPS; i++)
		set_by_step[i] = PLAN_STEPS - 1;
	for (int taken = 0; taken < PLAN_STEPS;) {
		current_step = taken;
		steps[taken](&taken);
	}
	for (int i = 0; i < PLAN_STEPS; i++)
		if (plan.steps[i].call == PLAN_USER_EVENT && !is_set[i])
			MUST(clSetUserEventStatus(events[i], CL_COMPLETE));
	flush_all();
	for (int i = 0; i < PLAN_QUEUES; i++)
		MUST(clFinish(queues[i]));
	return write_timing() ? 0 : 1;
}
