/* Programs whose kernels are kept apart by wait lists, markers, barriers or user events. */
#include "programs.h"

enum { KERNELS = 12, ROUNDS = 6, STREAMS = 3, UPLOAD_BYTES = 8 };

/* Kernels take turns on two queues. Each waits for the one before it, or in the "own" variants
 * only for what it follows anyway. */
void two_queues(void)
{
	cl_command_queue queues[] = {plain_queue(0), plain_queue(0), plain_queue(0)};
	bool uploads_first = variant_is("two-waits") || variant_is("own-upload");
	bool by_call = variant_is("wait-for-events") || variant_is("own-events");
	bool by_marker = variant_is("markers") || variant_is("own-markers");
	bool chained =
		variant_is("two-waits") || variant_is("markers") || variant_is("wait-for-events");
	int back = chained ? 1 : 2;
	const void *input = pinned_memory(queues[2], UPLOAD_BYTES);
	struct task tasks[KERNELS];
	cl_event uploaded[KERNELS];
	cl_event done[KERNELS];

	tasks_lasting(tasks, KERNELS, KERNEL_NS);
	/* The first kernel's upload goes last. So all have ended before a chain starts, however
	 * long a CPU's thread waits for a core. */
	for (int i = KERNELS - 1; uploads_first && i >= 0; i--) {
		MUST(clEnqueueWriteBuffer(queues[2], tasks[i].buffer, CL_FALSE, 0, UPLOAD_BYTES,
					  input, 0, NULL, &uploaded[i]));
		MUST(clFlush(queues[2]));
	}
	for (int i = 0; i < KERNELS; i++) {
		cl_command_queue queue = queues[i % 2];
		cl_event waits[2] = {NULL};
		cl_uint count = 0;

		if (i >= back && by_call)
			MUST(clEnqueueWaitForEvents(queue, 1, &done[i - back]));
		else if (i >= back)
			waits[count++] = done[i - back];
		/* The upload comes last in the list and ends first, so it must not get the blame.
		 */
		if (uploads_first)
			waits[count++] = uploaded[i];
		done[i] = launch_after(queue, &tasks[i], count, waits);
		if (by_marker) {
			MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done[i]));
			MUST(clFlush(queue));
		}
	}
	finish_all(queues, 3);
}

/* Each round on one out-of-order queue has one long kernel and two short ones. */
void rounds(void)
{
	cl_command_queue queue = plain_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	struct task tasks[ROUNDS][STREAMS];
	cl_event done[ROUNDS][STREAMS];

	/* The long one changes streams, so that streams which keep to themselves stay level. */
	for (int round = 0; round < ROUNDS; round++)
		for (int stream = 0; stream < STREAMS; stream++)
			tasks_lasting(&tasks[round][stream], 1,
				      stream == round % STREAMS ? 3 * KERNEL_NS : KERNEL_NS / 16);
	for (int round = 0; round < ROUNDS; round++) {
		for (int stream = 0; stream < STREAMS; stream++) {
			bool whole = variant_is("whole-lists");
			cl_uint count = whole ? STREAMS : variant_is("own-lists");

			// cppcheck-suppress unreadVariable ; the next round reads it
			done[round][stream] =
				launch_after(queue, &tasks[round][stream], round ? count : 0,
					     round ? &done[round - 1][whole ? 0 : stream] : NULL);
		}
		if (variant_is("barriers"))
			MUST(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
	}
	MUST(clFinish(queue));
}

/* A barrier stands before each kernel. With a list, it waits only for a marker that is long done.
 */
void barriers(void)
{
	cl_command_queue queue = plain_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	bool listed = variant_is("with-list");
	struct task tasks[KERNELS];
	cl_event marker = NULL;

	tasks_lasting(tasks, KERNELS, KERNEL_NS);
	MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
	MUST(clFinish(queue));
	for (int i = 0; i < KERNELS; i++) {
		MUST(clEnqueueBarrierWithWaitList(queue, listed, listed ? &marker : NULL, NULL));
		launch(queue, &tasks[i]);
	}
	MUST(clFinish(queue));
}

/* One kernel waits for a user event, and another waits behind it in the queue. */
void user_event(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(KERNEL_NS);
	cl_int status = CL_SUCCESS;
	cl_event gate = clCreateUserEvent(plain_context, &status);

	MUST(status);
	if (variant_is("early"))
		MUST(clSetUserEventStatus(gate, CL_COMPLETE));

	int64_t start_ns = plain_now_ns();

	launch_after(queue, &task, 1, &gate);
	launch(queue, &task);
	host_work(100 * MS);
	if (variant_is("late")) {
		print_figure("held_ns", plain_now_ns() - start_ns);
		MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	}
	MUST(clFinish(queue));
}

static void devices_with_a_pause(const cl_command_queue *queues, const struct task *tasks)
{
	for (int i = 0; i < KERNELS; i++) {
		if (i == KERNELS / 2) {
			MUST(clFinish(queues[0]));
			print_figure("pause_ns", host_work(300 * MS));
		}
		launch(queues[i >= KERNELS / 2], &tasks[i]);
	}
}

/* Two devices work one after the other, in turns, or together. */
void two_devices(void)
{
	cl_int status = CL_SUCCESS;
	cl_command_queue queues[] = {
		plain_queue(0),
		clCreateCommandQueue(plain_context, plain_other_device, 0, &status)};
	struct task tasks[KERNELS];
	cl_event last = NULL;

	MUST(status);
	tasks_lasting(tasks, KERNELS, KERNEL_NS);
	if (variant_is("pause"))
		devices_with_a_pause(queues, tasks);
	for (int i = 0; i < KERNELS && !variant_is("pause"); i++) {
		last = launch_after(queues[i % 2], &tasks[i], i && variant_is("chain"), &last);
		if (variant_is("finish"))
			MUST(clFinish(queues[i % 2]));
	}
	finish_all(queues, 2);
}
