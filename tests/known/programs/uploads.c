/* Programs that reuse the source of a non-blocking upload: too soon, or in every legal way. */
#include "programs.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BYTES = 16384, JOBS = 20, ROW = 256 };

static cl_command_queue queues[2];
static cl_mem targets[2];
static struct task task;
static unsigned char *source;
static sem_t changed;

static void set_up(void)
{
	for (int i = 0; i < 2; i++) {
		queues[i] = plain_queue(0);
		targets[i] = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	}
	task = plain_task(100, 1);
	source = host_memory(BYTES);
	sem_init(&changed, 0, 0);
}

static __attribute__((noinline)) cl_event upload(const void *bytes)
{
	cl_bool blocks = variant_is("blocking");
	cl_event event = NULL;

	NAME_NEXT_LINE("upload_line");
	MUST(clEnqueueWriteBuffer(*queues, *targets, blocks, 0, BYTES, bytes, 0, NULL, &event));
	MUST(clFlush(*queues));
	return event;
}

static void change(void)
{
	memset(source, *source + 1, BYTES);
}

/* So that the driver survives the source's end. OpenCL promises nothing of such a loop. */
static void let_the_upload_end_unseen(void)
{
	static volatile cl_uint word;
	int64_t until_ns = plain_now_ns() + 2000 * MS;

	MUST(clEnqueueReadBuffer(*queues, *targets, CL_FALSE, 0, sizeof(word), (void *)&word, 0,
				 NULL, NULL));
	MUST(clFlush(*queues));
	while (!word && plain_now_ns() < until_ns)
		host_work(MS);
}

static void take_pages_away(void)
{
	void *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	upload(memset(pages, 1, BYTES));
	let_the_upload_end_unseen();
	if (variant_is("munmap"))
		munmap(pages, BYTES);
	else
		mprotect(pages, BYTES, PROT_NONE);
}

/* The rows take the first half of each pitch. */
static void upload_rows(void)
{
	const size_t origin[3] = {0};
	const size_t region[] = {ROW / 2, BYTES / ROW, 1};

	MUST(clEnqueueWriteBufferRect(*queues, *targets, CL_FALSE, origin, origin, region, 0, 0,
				      ROW, 0, source, 0, NULL, NULL));
}

void upload_misused(void)
{
	set_up();
	source = variant_is("pinned") ? pinned_memory(*queues, BYTES) : source;
	if (variant_is("free") || variant_is("blocking")) {
		for (int job = 0; job < JOBS; job++) {
			void *staging = memset(host_memory(BYTES), job, BYTES);

			upload(staging);
			launch(*queues, &task);
			free(staging);
		}
	} else if (variant_is("munmap") || variant_is("protect")) {
		take_pages_away();
	} else if (variant_is("rows")) {
		upload_rows();
	} else {
		cl_event earlier = launch_after(*queues, &task, 0, NULL);

		upload(source);
		if (variant_is("early-event"))
			MUST(clWaitForEvents(1, &earlier));
		if (variant_is("other-queue"))
			MUST(clFinish(queues[1]));
	}
	change();
	finish_all(queues, 2);
}

static void poll_until(cl_event event, cl_int wanted)
{
	for (cl_int state = CL_QUEUED; state > wanted;)
		MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
				    NULL));
}

enum way { OWN_EVENT, FINISH, LATER_EVENT, READ, MAP, OTHER_QUEUE, MARKER, STATUS, STARTED, WAYS };

static void learn_of_the_end(enum way way, cl_event event)
{
	if (way == LATER_EVENT || way == STARTED)
		event = launch_after(*queues, &task, 0, NULL);
	if (way == OTHER_QUEUE)
		launch_after(queues[1], &task, 1, &event);
	if (way == MARKER)
		MUST(clEnqueueMarkerWithWaitList(queues[1], 1, &(cl_event){event}, &event));
	if (way == READ)
		plain_read(*queues, &task);
	else if (way == MAP)
		pinned_memory(*queues, BYTES);
	else if (way == FINISH || way == OTHER_QUEUE)
		MUST(clFinish(queues[way == OTHER_QUEUE]));
	else if (way == STATUS || way == STARTED)
		poll_until(event, way == STATUS ? CL_COMPLETE : CL_RUNNING);
	else
		MUST(clWaitForEvents(1, &event));
}

void upload_awaited(void)
{
	set_up();
	for (enum way way = 0; way < WAYS; way++) {
		learn_of_the_end(way, upload(source));
		change();
		finish_all(queues, 2);
	}
	print_figure("uploads", WAYS);
}

static void CL_CALLBACK change_and_tell(void *unused)
{
	change();
	sem_post(&changed);
}

static void CL_CALLBACK on_event(cl_event event, cl_int state, void *unused)
{
	change_and_tell(NULL);
}

static void CL_CALLBACK on_destruction(cl_mem memory, void *unused)
{
	change_and_tell(NULL);
}

static void *wait_and_change(void *event)
{
	MUST(clWaitForEvents(1, &(cl_event){event}));
	change_and_tell(NULL);
	return NULL;
}

static void call_back_on(cl_event event, cl_int state)
{
	MUST(clSetEventCallback(event, state, on_event, NULL));
	MUST(clReleaseEvent(event));
	MUST(clFinish(*queues));
	sem_wait(&changed);
}

/* The news comes to another thread, or to a callback, while the main thread waits too. */
void upload_overheard(void)
{
	pthread_t thread;

	set_up();
	if (variant_is("callbacks")) {
		call_back_on(upload(source), CL_COMPLETE);
		upload(source);
		call_back_on(launch_after(*queues, &task, 0, NULL), CL_COMPLETE);
		upload(source);
		call_back_on(launch_after(*queues, &task, 0, NULL), CL_RUNNING);
		return;
	}

	cl_event event = upload(source);

	if (variant_is("thread")) {
		pthread_create(&thread, NULL, wait_and_change, event);
		pthread_detach(thread);
	} else if (variant_is("native")) {
		MUST(clEnqueueNativeKernel(*queues, change_and_tell, &(int){0}, sizeof(int), 0,
					   NULL, NULL, 0, NULL, NULL));
	} else {
		MUST(clReleaseEvent(event));
		MUST(clSetMemObjectDestructorCallback(*targets, on_destruction, NULL));
		MUST(clReleaseMemObject(*targets));
	}
	finish_all(queues, 2);
	sem_wait(&changed);
}

/* Each call brings other bytes than the last. */
static void download(cl_bool blocking)
{
	static unsigned char pattern = 100;

	pattern++;
	MUST(clEnqueueFillBuffer(*queues, targets[1], &pattern, 1, 0, BYTES, 0, NULL, NULL));
	MUST(clEnqueueReadBuffer(*queues, targets[1], blocking, 0, BYTES, source, 0, NULL, NULL));
}

static void change_between_rows(void)
{
	upload_rows();
	for (size_t at = ROW / 2; at < BYTES; at += ROW)
		memset(source + at, 9, ROW / 2);
	MUST(clFinish(*queues));
}

static void fill_while_held_back(void)
{
	cl_event gate = clCreateUserEvent(plain_context, NULL);

	MUST(clEnqueueWriteBuffer(*queues, *targets, CL_FALSE, 0, BYTES, source, 1, &gate, NULL));
	change();
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	MUST(clFinish(*queues));
}

/* The source changes before any wait, but by the device's hand, or with the program's leave. */
void upload_overwritten(void)
{
	struct task slow = task_lasting(KERNEL_NS);

	set_up();
	upload(source);
	download(CL_TRUE);
	launch(*queues, &slow);
	download(CL_FALSE);
	upload(source);
	MUST(clFinish(*queues));
	change_between_rows();
	fill_while_held_back();

	cl_mem lent = make_buffer(CL_MEM_USE_HOST_PTR, BYTES, source);

	upload(source);
	MUST(clEnqueueFillBuffer(*queues, lent, "x", 1, 0, BYTES, 0, NULL, NULL));
	MUST(clFinish(*queues));
}

/* A loop with blocking transfers; the same with the waits merely dropped; and as advised. */
void round_trips(void)
{
	struct task slow = task_lasting(MS);
	cl_event uploaded = NULL;

	set_up();
	for (int job = 0; job < JOBS; job++) {
		if (uploaded && variant_is("events"))
			MUST(clWaitForEvents(1, &uploaded));
		change();
		uploaded = upload(source);
		launch(*queues, &slow);
		if (variant_is("blocking"))
			plain_read(*queues, &slow);
	}
	finish_all(queues, 2);
}
