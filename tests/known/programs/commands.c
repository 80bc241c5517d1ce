/* Programs that make queues or enqueue work in the less common ways. */
#include "programs.h"

enum { KERNELS = 12, TURNS = 6, RECORDED = 4 };

/* The extensions' types are spelt out, since their names differ from one header version to the
 * next. */
typedef cl_command_queue create_queue_function(cl_context, cl_device_id, const cl_ulong *,
					       cl_int *);
typedef void *create_buffer_function(cl_uint, const cl_command_queue *, const void *, cl_int *);
typedef cl_int record_kernel_function(void *, cl_command_queue, const void *, cl_kernel, cl_uint,
				      const size_t *, const size_t *, const size_t *, cl_uint,
				      const cl_uint *, cl_uint *, void *);
typedef cl_int finalize_function(void *);
typedef cl_int enqueue_buffer_function(cl_uint, cl_command_queue *, void *, cl_uint,
				       const cl_event *, cl_event *);

/* The queues come from the extension's function, and do not ask for profiling. */
void khr_queues(void)
{
	create_queue_function *create =
		(create_queue_function *)required_function("clCreateCommandQueueWithPropertiesKHR");
	int count = variant_is("two") ? 2 : 1;
	cl_command_queue queues[2];
	struct task tasks[KERNELS];

	for (int i = 0; i < count; i++) {
		cl_int status = CL_SUCCESS;

		queues[i] = create(plain_context, plain_device, NULL, &status);
		MUST(status);
	}
	tasks_lasting(tasks, KERNELS, KERNEL_NS);
	for (int i = 0; i < KERNELS; i++)
		launch(queues[i % count], &tasks[i]);
	finish_all(queues, count);
}

static void *record_kernels(cl_command_queue queue, struct task *last)
{
	create_buffer_function *create =
		(create_buffer_function *)required_function("clCreateCommandBufferKHR");
	record_kernel_function *record =
		(record_kernel_function *)required_function("clCommandNDRangeKernelKHR");
	finalize_function *finalize =
		(finalize_function *)required_function("clFinalizeCommandBufferKHR");
	const size_t local = PLAIN_GROUP_SIZE;
	cl_int status = CL_SUCCESS;
	void *buffer = create(1, &queue, NULL, &status);

	MUST(status);
	for (int i = 0; i < RECORDED; i++) {
		*last = task_lasting(KERNEL_NS);
		MUST(record(buffer, NULL, NULL, last->kernel, 1, NULL, &last->items, &local, 0,
			    NULL, NULL, NULL));
	}
	MUST(finalize(buffer));
	return buffer;
}

/* Nearly all of the work is in a command buffer, which must end before it is enqueued again. */
void command_buffer(void)
{
	enqueue_buffer_function *enqueue =
		(enqueue_buffer_function *)required_function("clEnqueueCommandBufferKHR");
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(KERNEL_NS / 32);
	struct task recorded;
	void *buffer = record_kernels(queue, &recorded);
	int64_t start_ns = plain_now_ns();

	if (variant_is("refused"))
		enqueue(0, NULL, buffer, 1, NULL, NULL);
	for (int turn = 0; turn < TURNS; turn++) {
		if (variant_is("between-kernels"))
			plain_launch(queue, &task, NULL, NULL);
		MUST(enqueue(0, NULL, buffer, 0, NULL, NULL));
		MUST(clFinish(queue));
	}
	print_figure("loop_ns", plain_now_ns() - start_ns);
}

/* Another queue reads what a recorded kernel writes. */
void command_buffer_race(void)
{
	cl_command_queue queues[] = {plain_queue(0), plain_queue(0)};
	struct task recorded;
	void *buffer = record_kernels(queues[0], &recorded);
	cl_uint cells[2];
	cl_event done = NULL;
	bool ordered = variant_is("ordered");

	MUST(((enqueue_buffer_function *)required_function("clEnqueueCommandBufferKHR"))(
		0, NULL, buffer, 0, NULL, &done));
	MUST(clFlush(queues[0]));
	MUST(clEnqueueReadBuffer(queues[1], recorded.buffer, CL_TRUE, 0, sizeof(cells), cells,
				 ordered, ordered ? &done : NULL, NULL));
	finish_all(queues, 2);
}

static int64_t native_ns;

static void CL_CALLBACK native_kernel(void *unused)
{
	native_ns += host_work(3 * KERNEL_NS);
}

/* The one flush comes at the end, yet the device is never idle. */
void native_kernels(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(KERNEL_NS);

	for (int turn = 0; turn < TURNS; turn++) {
		plain_launch(queue, &task, NULL, NULL);
		MUST(clEnqueueNativeKernel(queue, native_kernel, NULL, 0, 0, NULL, NULL, 0, NULL,
					   NULL));
	}
	MUST(clFinish(queue));
	print_figure("native_ns", native_ns);
}

/* The kernel itself says how many work-groups it was given. */
void local_size(void)
{
	static const char source[] = "kernel void count_groups(global uint *count) {\n"
				     "  if (get_global_id(0) == 0 && get_global_id(1) == 0)\n"
				     "    *count = get_num_groups(0) * get_num_groups(1);\n"
				     "}\n";
	const size_t global[] = {640, 360};
	const size_t local[] = {8, 4};
	cl_command_queue queue = plain_queue(0);
	cl_int status = CL_SUCCESS;
	struct task task = {clCreateKernel(plain_build(source), "count_groups", &status),
			    make_buffer(CL_MEM_READ_WRITE, sizeof(cl_uint), NULL)};

	MUST(status);
	MUST(clSetKernelArg(task.kernel, 0, sizeof(cl_mem), &task.buffer));
	MUST(clEnqueueNDRangeKernel(queue, task.kernel, 2, NULL, global,
				    variant_is("given") ? local : NULL, 0, NULL, NULL));
	print_figure("groups", plain_read(queue, &task));
}
