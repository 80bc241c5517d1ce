/* Programs with races, hangs, missing flushes and leaks. They print the lines that are at fault. */
#include "programs.h"

#include <unistd.h>

enum { WORDS = 1024, BYTES = 4 * WORDS, ROUNDS = 8, LEAKY_ROUNDS = 400 };

/* Several times what a wait may last before the layer looks at it. */
enum { HANG_SECONDS = 3 };

static const char source[] =
	"kernel void produce(global uint *out) { out[get_global_id(0)] = 7; }\n"
	"kernel void consume(global uint *out, global const uint *in) {\n"
	"  out[get_global_id(0)] = in[get_global_id(0)] + 1;\n"
	"}\n";

static cl_command_queue queues[2];
static cl_kernel produce, consume;
static cl_mem middle, result;
static cl_uint host[WORDS];
static const size_t items = 64;

static void give(cl_kernel kernel, cl_uint index, cl_mem memory)
{
	MUST(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory));
}

static void set_up(cl_command_queue_properties properties)
{
	cl_program program = plain_build(source);

	for (int i = 0; i < 2; i++)
		queues[i] = plain_queue(properties);
	produce = clCreateKernel(program, "produce", NULL);
	consume = clCreateKernel(program, "consume", NULL);
	middle = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	result = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	give(produce, 0, middle);
	give(consume, 0, result);
	give(consume, 1, middle);
}

static __attribute__((noinline)) cl_event launch_on(int queue, cl_kernel kernel, cl_event after)
{
	cl_event event = NULL;

	NAME_NEXT_LINE("launch_line");
	MUST(clEnqueueNDRangeKernel(queues[queue], kernel, 1, NULL, &items, NULL, after != NULL,
				    after ? &after : NULL, &event));
	return event;
}

static cl_mem half_of(cl_mem buffer, size_t half)
{
	return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
				 &(cl_buffer_region){half * BYTES / 2, BYTES / 2}, NULL);
}

/* A kernel on one queue, and a second user of its buffer on the other. */
void race(void)
{
	set_up(0);
	if (variant_is("own-halves") || variant_is("same-half")) {
		give(produce, 0, half_of(middle, 0));
		give(consume, 1, half_of(middle, variant_is("own-halves")));
	}
	for (int i = 0; i < ROUNDS; i++) {
		cl_event produced = launch_on(0, produce, NULL);
		size_t bytes = variant_is("part-read") ? BYTES / 2 : BYTES;

		MUST(clFlush(queues[0]));
		if (variant_is("read") || variant_is("part-read")) {
			NAME_NEXT_LINE("read_line");
			MUST(clEnqueueReadBuffer(queues[1], middle, CL_TRUE, 0, bytes, host, 0,
						 NULL, NULL));
		} else {
			launch_on(1, consume, variant_is("with-event") ? produced : NULL);
		}
		finish_all(queues, 2);
	}
}

/* Each launch fills one part of what a read on the same out-of-order queue takes. */
void race_of_parts(void)
{
	set_up(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	for (size_t offset = 0; offset < 4 * items; offset += items)
		MUST(clEnqueueNDRangeKernel(queues[0], produce, 1, &offset, &items, NULL, 0, NULL,
					    NULL));
	if (variant_is("barrier"))
		MUST(clEnqueueBarrierWithWaitList(queues[0], 0, NULL, NULL));
	NAME_NEXT_LINE("read_line");
	MUST(clEnqueueReadBuffer(queues[0], middle, CL_TRUE, 0, 4 * items * sizeof(*host), host, 0,
				 NULL, NULL));
	finish_all(queues, 2);
}

static void use_image(size_t column)
{
	static cl_mem image;
	const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 16, 16};

	image = image ? image
		      : clCreateImage(plain_context, CL_MEM_READ_WRITE,
				      &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL,
				      NULL);
	MUST(clEnqueueWriteImage(queues[column > 0], image, CL_FALSE, (size_t[]){column, 0, 0},
				 (size_t[]){8, 16, 1}, 0, 0, host, 0, NULL, NULL));
}

/* Two transfers on two queues. With "-apart" they have no byte in common. */
void race_of_transfers(void)
{
	set_up(0);
	if (variant_is("host") || variant_is("host-apart")) {
		MUST(clEnqueueReadBuffer(queues[0], middle, CL_FALSE, 0, 64, host, 0, NULL, NULL));
		MUST(clEnqueueWriteBuffer(queues[1], result, CL_FALSE, 0, 64,
					  host + (variant_is("host") ? 15 : 16), 0, NULL, NULL));
	} else if (variant_is("image") || variant_is("image-apart")) {
		use_image(0);
		use_image(variant_is("image") ? 7 : 8);
	} else if (variant_is("map")) {
		MUST(clEnqueueWriteBuffer(queues[0], middle, CL_FALSE, 0, BYTES, host, 0, NULL,
					  NULL));
		clEnqueueMapBuffer(queues[1], middle, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL,
				   NULL);
	} else if (variant_is("svm")) {
		void *memory = clSVMAlloc(plain_context, CL_MEM_READ_WRITE, BYTES, 0);

		MUST(clSetKernelArgSVMPointer(produce, 0, memory));
		launch_on(0, produce, NULL);
		MUST(clEnqueueSVMMemcpy(queues[1], CL_TRUE, host, memory, BYTES, 0, NULL, NULL));
	}
	/* Nobody waits for the first queue, and the driver may give the handle out again. */
	for (int i = 0; i < 8 * ROUNDS && variant_is("new-buffers"); i++) {
		cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);

		MUST(clEnqueueWriteBuffer(queues[i % 2], buffer, i % 2 == 1, 0, BYTES, host, 0,
					  NULL, NULL));
		MUST(clFlush(queues[i % 2]));
		MUST(clReleaseMemObject(buffer));
		host_work(MS);
	}
	finish_all(queues, 2);
}

void hang(void)
{
	set_up(0);
	launch_on(0, produce, NULL);
	finish_all(queues, 2);

	NAME_NEXT_LINE("event_line");
	cl_event user = clCreateUserEvent(plain_context, NULL);

	launch_on(0, produce, user);

	cl_event last = launch_on(0, consume, NULL);

	if (variant_is("set"))
		MUST(clSetUserEventStatus(user, CL_COMPLETE));
	alarm(variant_is("for-a-while") ? HANG_SECONDS : 0);
	NAME_NEXT_LINE("wait_line");
	MUST(clWaitForEvents(1, &last));
}

/* A kernel that outlasts the layer's patience, while a user event that nothing needs is unset. */
void long_kernel(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = task_lasting(1500 * MS);

	clCreateUserEvent(plain_context, NULL);
	launch(queue, &task);
	MUST(clFinish(queue));
}

static void CL_CALLBACK set_complete(cl_event event, cl_int state, void *user)
{
	clSetUserEventStatus(user, CL_COMPLETE);
}

/* Where the driver does hang without the flush, the alarm ends the program. */
void unflushed(void)
{
	bool by_callback = variant_is("callback") || variant_is("callback-flushed");

	set_up(0);

	cl_event produced = launch_on(0, produce, NULL);
	cl_event last = by_callback ? clCreateUserEvent(plain_context, NULL)
				    : launch_on(1, consume, produced);

	if (by_callback)
		MUST(clSetEventCallback(produced, CL_COMPLETE, set_complete, last));
	if (variant_is("flushed") || variant_is("callback-flushed"))
		MUST(clFlush(queues[0]));
	alarm(10 * HANG_SECONDS);
	NAME_NEXT_LINE("wait_line");
	MUST(clWaitForEvents(1, &last));
}

/* With "pool", everything is made at the start and is merely not released at the end. */
void leaks(void)
{
	set_up(0);
	for (int i = 0; i < LEAKY_ROUNDS && variant_is("pool"); i++)
		make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	for (int i = 0; i < LEAKY_ROUNDS; i++) {
		cl_event event = launch_on(0, produce, NULL);

		if (variant_is("buffers"))
			make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
		if (variant_is("retained"))
			MUST(clRetainEvent(event));
		if (!variant_is("events"))
			MUST(clReleaseEvent(event));
	}
	finish_all(queues, 2);
}

/* Kernels on two queues, each after the one before. With "-needed" they all use one buffer. */
void needless(void)
{
	bool needed = variant_is("list-needed") || variant_is("finish-needed") ||
		      variant_is("barrier-needed");
	bool with_barriers = variant_is("barrier") || variant_is("barrier-needed");
	cl_command_queue_properties properties =
		with_barriers ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
	cl_command_queue both[] = {plain_queue(properties), plain_queue(properties)};
	struct task tasks[ROUNDS];
	cl_event last = NULL;

	tasks_lasting(tasks, ROUNDS, KERNEL_NS);
	for (int i = 0; i < ROUNDS; i++) {
		cl_command_queue queue = both[!with_barriers && i % 2];
		bool listed = i && (variant_is("list") || variant_is("list-needed"));

		last = launch_after(queue, &tasks[needed ? 0 : i], listed, &last);
		if (with_barriers) {
			NAME_NEXT_LINE("link_line");
			MUST(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
		}
		if (variant_is("finish") || variant_is("finish-needed")) {
			NAME_NEXT_LINE("link_line");
			MUST(clFinish(queue));
		}
	}
	finish_all(both, 2);
}
