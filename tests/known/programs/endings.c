/* Programs that end badly: with a kernel that seems endless, or after a stray access. */
#include "programs.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The kernel does end, so that it cannot hold a GPU for long. */
#define ENDLESS_NS (8000 * MS)
#define STOP_AFTER_NS (2500 * MS)

enum { SHORT_LAUNCHES = 5000, ITEMS = 64, HANDLER_LAUNCHES = 50 };

static void stop_soon(int number, int64_t after_ns)
{
	struct itimerspec when = {.it_value = {after_ns / (1000 * MS), after_ns % (1000 * MS)}};
	timer_t timer;

	fflush(stdout);
	signal(number, SIG_DFL);
	timer_create(CLOCK_MONOTONIC,
		     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number},
		     &timer);
	timer_settime(timer, 0, &when, NULL);
}

static void launch_plainly(cl_command_queue queue, const struct task *task)
{
	plain_launch(queue, task, NULL, NULL);
}

/* It is always stopped in the middle of something, but nothing is wrong with it. */
static void stay_busy(cl_command_queue queue, const struct task *task, int64_t time_ns)
{
	for (int64_t until_ns = plain_now_ns() + time_ns; plain_now_ns() < until_ns;) {
		for (int i = 0; i < 8; i++)
			launch_plainly(queue, task);
		MUST(clFinish(queue));
	}
}

void endless(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task quick = task_lasting(variant_is("untimed") ? 0 : MS);
	struct task slow = task_lasting(variant_is("ends") ? 1000 * MS : ENDLESS_NS);
	int earlier = variant_is("untimed") ? SHORT_LAUNCHES : variant_is("first") ? 0 : 3;
	size_t group = PLAIN_GROUP_SIZE;
	cl_uint count = 0;

	for (int i = 0; i < earlier; i++) {
		launch_plainly(queue, &quick);
		if (i < 3)
			MUST(clFinish(queue));
	}
	if (variant_is("busy")) {
		stop_soon(SIGINT, 300 * MS);
		stay_busy(queue, &quick, ENDLESS_NS);
	}
	NAME_NEXT_LINE("launch_line");
	MUST(clEnqueueNDRangeKernel(queue, slow.kernel, 1, NULL, &group, &group, 0, NULL, NULL));
	print_figure("read_line", __LINE__ + 9);
	if (!variant_is("ends"))
		stop_soon(variant_is("killed") ? SIGKILL : SIGINT, STOP_AFTER_NS);
	if (variant_is("untimed"))
		MUST(clFinish(queue));
	if (variant_is("beside")) {
		MUST(clFlush(queue));
		stay_busy(plain_queue(0), &quick, ENDLESS_NS);
	}
	MUST(clEnqueueReadBuffer(queue, slow.buffer, CL_TRUE, 0, 4, &count, 0, NULL, NULL));
}

static const char stray_source[] =
	"kernel void fill(global int *cells) { cells[get_global_id(0)] = 1; }\n"
	"kernel void stray(global int *cells, long far) { cells[get_global_id(0) + far] *= 2; }\n";

void stray_access(void)
{
	cl_command_queue queue = plain_queue(0);
	cl_program program = plain_build(stray_source);
	cl_kernel fill = clCreateKernel(program, "fill", NULL);
	cl_kernel stray = clCreateKernel(program, "stray", NULL);
	cl_mem cells = make_buffer(CL_MEM_READ_WRITE, ITEMS * sizeof(cl_int), NULL);
	cl_long far = variant_is("outside") ? INT64_C(1) << 40 : 0;
	size_t items = ITEMS;

	/* PoCL's compiler installs a handler, and so do the sanitizers. */
	signal(SIGSEGV, SIG_DFL);
	MUST(clSetKernelArg(fill, 0, sizeof(cl_mem), &cells));
	MUST(clSetKernelArg(stray, 0, sizeof(cl_mem), &cells));
	MUST(clSetKernelArg(stray, 1, sizeof(far), &far));
	MUST(clEnqueueNDRangeKernel(queue, fill, 1, NULL, &items, NULL, 0, NULL, NULL));
	MUST(clFinish(queue));
	print_figure("launch_line", __LINE__ + 2);
	fflush(stdout);
	MUST(clEnqueueNDRangeKernel(queue, stray, 1, NULL, &items, NULL, 0, NULL, NULL));
	clFinish(queue);
	clEnqueueReadBuffer(queue, cells, CL_TRUE, 0, sizeof(far), &far, 0, NULL, NULL);
	if (variant_is("host"))
		raise(SIGSEGV);
}

static cl_command_queue last_queue;
static struct task last_task;

static void save_at_exit(void)
{
	for (int i = 0; i < HANDLER_LAUNCHES; i++)
		launch_plainly(last_queue, &last_task);
	clFinish(last_queue);
}

/* The handler is registered before the first launch, and so runs after the layer's own. */
void exit_handler(void)
{
	last_queue = plain_queue(0);
	last_task = task_lasting(10 * US);
	atexit(save_at_exit);
	launch_plainly(last_queue, &last_task);
	MUST(clFinish(last_queue));
}
