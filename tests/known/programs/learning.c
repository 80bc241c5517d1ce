/* Programs in which the order passes through the host, by what it learns or by what it reads. */
#include "programs.h"

#include <semaphore.h>

enum { BYTES = 4096, TURNS = 12 };

static cl_command_queue queues[2];
static char host[BYTES];
static sem_t told;

static void CL_CALLBACK tell_natively(void *unused)
{
	sem_post(&told);
}

static void CL_CALLBACK tell_of_memory(cl_mem memory, void *unused)
{
	sem_post(&told);
}

static void CL_CALLBACK tell_of_event(cl_event event, cl_int state, void *unused)
{
	sem_post(&told);
}

static void await_start(void)
{
	struct task task = task_lasting(10 * KERNEL_NS);
	cl_event event = launch_after(queues[0], &task, 0, NULL);

	if (variant_is("running-callback")) {
		MUST(clSetEventCallback(event, CL_RUNNING, tell_of_event, NULL));
		sem_wait(&told);
		return;
	}
	for (cl_int state = CL_QUEUED; state > CL_RUNNING; host_work(100 * US))
		MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
				    NULL));
}

/* A fill of the memory follows the download, so freeing the memory waits for both. */
static void free_usm(void)
{
	typedef cl_int fill(cl_command_queue, void *, const void *, size_t, size_t, cl_uint,
			    const cl_event *, cl_event *);
	typedef cl_int release(cl_context, void *);
	void *memory = usm_memory(BYTES);

	MUST(((fill *)required_function("clEnqueueMemFillINTEL"))(
		queues[0], memory, &(cl_uint){0}, sizeof(cl_uint), BYTES, 0, NULL, NULL));
	MUST(clFlush(queues[0]));
	MUST(((release *)required_function("clMemBlockingFreeINTEL"))(plain_context, memory));
}

/* Returns once the first queue's commands have ended; with a destructor, those that use `used`. */
static void be_told(cl_mem used)
{
	if (variant_is("native")) {
		MUST(clEnqueueNativeKernel(queues[0], tell_natively, &(int){0}, sizeof(int), 0,
					   NULL, NULL, 0, NULL, NULL));
		MUST(clFlush(queues[0]));
		sem_wait(&told);
	} else if (variant_is("destructor")) {
		MUST(clSetMemObjectDestructorCallback(used, tell_of_memory, NULL));
		MUST(clFlush(queues[0]));
		MUST(clReleaseMemObject(used));
		/* A driver may destroy objects only during a call. */
		for (; sem_trywait(&told) != 0; host_work(100 * US))
			MUST(clFlush(queues[0]));
	} else if (variant_is("usm-free")) {
		free_usm();
	} else {
		await_start();
	}
}

/* An upload on one queue takes what a download on the other brought. */
static void pass_on(bool is_told_in_time)
{
	cl_mem from = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	cl_mem to = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);

	queues[0] = plain_queue(0);
	queues[1] = plain_queue(0);
	sem_init(&told, 0, 0);
	if (!is_told_in_time)
		be_told(make_buffer(CL_MEM_READ_WRITE, BYTES, NULL));
	MUST(clEnqueueReadBuffer(queues[0], from, CL_FALSE, 0, BYTES, host, 0, NULL, NULL));
	if (is_told_in_time)
		be_told(from);
	MUST(clEnqueueWriteBuffer(queues[1], to, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
	finish_all(queues, 2);
}

void learn(void)
{
	pass_on(true);
}

void learn_nothing(void)
{
	pass_on(false);
}

/*
 * The host waits after each launch. The value that it reads goes into the next launch's argument
 * or input; or it finishes a write that another queue needs; or it gets nothing from the wait.
 */
void through_host(void)
{
	struct task tasks[2];
	cl_uint length = (cl_uint)(calibrated("ROUNDS_PER_MS") * KERNEL_NS / MS);
	cl_uint value = 0;
	cl_uint sums[128];

	queues[0] = plain_queue(0);
	queues[1] = variant_is("relay") ? queues[0] : plain_queue(0);
	tasks_lasting(tasks, 2, KERNEL_NS);
	for (int i = 0; variant_is("partial-sums") && i < 2; i++) {
		tasks[i].buffer = clCreateBuffer(plain_context, 0, 1 << 20, NULL, NULL);
		MUST(clSetKernelArg(tasks[i].kernel, 0, sizeof(cl_mem), &tasks[i].buffer));
	}

	/* On a kernel's queue, the writes would chain the kernels even without the waits. */
	cl_command_queue writer = variant_is("finished-write") ? plain_queue(0) : queues[0];

	for (int i = 0; i < TURNS; i++) {
		const struct task *task = &tasks[i % 2];

		MUST(clSetKernelArg(task->kernel, 1, sizeof(length),
				    &(cl_uint){length + value % 2}));
		if (variant_is("relay") || variant_is("finished-write"))
			MUST(clEnqueueWriteBuffer(writer, task->buffer, CL_TRUE, 0, sizeof(value),
						  &value, 0, NULL, NULL));
		if (variant_is("finished-write"))
			MUST(clFinish(writer));
		launch(queues[i % 2], task);
		if (variant_is("scalar") || variant_is("relay"))
			value = plain_read(queues[i % 2], task);
		else if (variant_is("partial-sums"))
			MUST(clEnqueueReadBuffer(queues[i % 2], task->buffer, CL_TRUE, 0,
						 sizeof(sums), sums, 0, NULL, NULL));
		else
			MUST(clFinish(queues[i % 2]));
	}
}
