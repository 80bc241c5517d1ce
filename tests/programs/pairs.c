/*
 * Pairs of programs, each a mistake and its cure, against which the predictions are measured:
 *
 *   env $(known calibrate) pairs NAME mistake|cured|both
 *
 * It prints the time of its loop, without the start-up, or those of both loops. With no argument,
 * it lists the pairs.
 */
#include "../known/programs/programs.h"
#include "gain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STREAMS = 8, SETS = 2 };

static bool cured;
static int64_t start_ns;
static cl_command_queue queues[STREAMS];
static struct task tasks[STREAMS];

static void open_queues(int count)
{
	for (int i = 0; i < STREAMS; i++)
		queues[i] = i < count ? plain_queue(0) : queues[i % count];
}

static void start(void)
{
	start_ns = plain_now_ns();
}

/* The host's own work. It keeps a core busy. */
static void compute(int64_t time_ns)
{
	for (int64_t until_ns = plain_now_ns() + time_ns; plain_now_ns() < until_ns;)
		;
}

static void use_buffer(struct task *task, cl_mem buffer)
{
	task->buffer = buffer;
	MUST(clSetKernelArg(task->kernel, 0, sizeof(cl_mem), &task->buffer));
}

static void set_length(const struct task *task, int64_t time_ns)
{
	cl_uint count = (cl_uint)(1 + calibrated("ROUNDS_PER_MS") * time_ns / MS);

	MUST(clSetKernelArg(task->kernel, 1, sizeof(count), &count));
}

static void launch_in_turn(int count)
{
	start();
	for (int i = 0; i < count; i++)
		launch(queues[i % STREAMS], &tasks[i % STREAMS]);
}

static void equal_kernels(void)
{
	open_queues(cured ? STREAMS : 1);
	tasks_lasting(tasks, STREAMS, 4 * MS);
	launch_in_turn(48);
}

/* One stream is much longer than the others, and ends last however many run at once. */
static void unequal_kernels(void)
{
	static const int lengths_ms[STREAMS] = {1, 16, 2, 5, 1, 3, 8, 2};

	open_queues(cured ? STREAMS : 1);
	for (int i = 0; i < STREAMS; i++)
		tasks[i] = task_lasting(lengths_ms[i] * MS);
	launch_in_turn(48);
}

static void finish_after_each(int count, int64_t kernel_ns, int64_t host_ns)
{
	open_queues(1);
	tasks[0] = task_lasting(kernel_ns);
	start();
	for (int i = 0; i < count; i++) {
		compute(host_ns);
		launch(queues[0], &tasks[0]);
		if (!cured)
			MUST(clFinish(queues[0]));
	}
}

static void host_work_after_wait(void)
{
	finish_after_each(20, 6 * MS, 4 * MS);
}

static void short_kernels(void)
{
	finish_after_each(3000, 30 * US, 10 * US);
}

/* Each turn uploads, works on the data, and downloads it. */
static void transfers(void)
{
	enum { UPLOAD, COMPUTE, DOWNLOAD };
	int sets = cured ? SETS : 1;
	cl_event downloaded[SETS] = {NULL};

	open_queues(cured ? 3 : 1);

	const void *input = pinned_memory(queues[UPLOAD], COPY_BYTES);
	void *output = pinned_memory(queues[UPLOAD], COPY_BYTES);

	for (int i = 0; i < sets; i++) {
		tasks[i] = task_lasting(3 * calibrated("ROUND_TRIP_NS") / 2);
		use_buffer(&tasks[i], make_buffer(CL_MEM_COPY_HOST_PTR, COPY_BYTES, output));
	}
	start();
	for (int turn = 0; turn < 48; turn++) {
		int i = turn % sets;
		cl_event uploaded = NULL;

		MUST(clEnqueueWriteBuffer(queues[UPLOAD], tasks[i].buffer, CL_FALSE, 0, COPY_BYTES,
					  input, turn >= sets, turn >= sets ? &downloaded[i] : NULL,
					  &uploaded));
		MUST(clFlush(queues[UPLOAD]));

		cl_event computed = launch_after(queues[COMPUTE], &tasks[i], 1, &uploaded);

		MUST(clEnqueueReadBuffer(queues[DOWNLOAD], tasks[i].buffer, CL_FALSE, 0, COPY_BYTES,
					 output, 1, &computed, &downloaded[i]));
		MUST(clFlush(queues[DOWNLOAD]));
	}
}

static void pageable(void)
{
	open_queues(1);

	const void *input = cured ? pinned_memory(queues[0], COPY_BYTES) : host_memory(COPY_BYTES);

	tasks[0] = task_lasting(MS);
	use_buffer(&tasks[0], make_buffer(CL_MEM_COPY_HOST_PTR, COPY_BYTES, (void *)input));
	start();
	for (int turn = 0; turn < 48; turn++) {
		MUST(clEnqueueWriteBuffer(queues[0], tasks[0].buffer, CL_TRUE, 0, COPY_BYTES, input,
					  0, NULL, NULL));
		launch(queues[0], &tasks[0]);
	}
}

/* A build takes from under a millisecond to a hundred, so it is repeated for a fixed time. */
static void build_again(int64_t time_ns)
{
	for (int64_t until_ns = plain_build_ns + time_ns; !cured && plain_build_ns < until_ns;)
		MUST(clReleaseProgram(plain_build(PLAIN_SOURCE)));
}

static void rebuilds(void)
{
	open_queues(1);
	tasks[0] = task_lasting(10 * MS);
	start();
	for (int turn = 0; turn < 8; turn++) {
		build_again(10 * MS);
		launch(queues[0], &tasks[0]);
		MUST(clFinish(queues[0]));
	}
}

/* The same table is put into a new buffer for each kernel. */
static void allocations(void)
{
	void *table = host_memory(COPY_BYTES);

	open_queues(1);
	tasks[0] = task_lasting(5 * MS);
	start();
	for (int turn = 0; turn < 24; turn++) {
		if (!turn || !cured) {
			MUST(clReleaseMemObject(tasks[0].buffer));
			use_buffer(&tasks[0], make_buffer(CL_MEM_COPY_HOST_PTR, COPY_BYTES, table));
		}
		launch(queues[0], &tasks[0]);
		MUST(clFinish(queues[0]));
	}
	free(table);
}

static void launch_linked(int count, int streams, bool linked)
{
	cl_event last = NULL;

	start();
	for (int i = 0; i < count; i++)
		last = launch_after(queues[i % streams], &tasks[i % streams], i && linked, &last);
}

static void wait_lists(void)
{
	open_queues(3);
	tasks_lasting(tasks, 3, 5 * MS);
	launch_linked(36, 3, !cured);
}

/* In each round another stream has the long kernel, and a barrier makes the others wait for it. */
static void barrier_rounds(void)
{
	enum { WIDTH = 3 };

	open_queues(cured ? WIDTH : 1);
	for (int i = 0; !cured && i < STREAMS; i++)
		queues[i] = i ? queues[0] : plain_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	tasks_lasting(tasks, WIDTH, MS);
	start();
	for (int round = 0; round < 12; round++) {
		for (int i = 0; i < WIDTH; i++) {
			set_length(&tasks[i], i == round % WIDTH ? 12 * MS : MS);
			launch(queues[i], &tasks[i]);
		}
		if (!cured)
			MUST(clEnqueueBarrierWithWaitList(queues[0], 0, NULL, NULL));
	}
}

/* Builds, waits and one queue, with some work on the host. */
static void mixed_causes(void)
{
	open_queues(cured ? STREAMS : 1);
	tasks_lasting(tasks, STREAMS, 8 * MS);
	/* NVIDIA holds a buffer's first user until the device is idle, which the waits would hide.
	 */
	for (int i = 0; i < STREAMS; i++)
		plain_read(queues[0], &tasks[i]);
	start();
	for (int i = 0; i < 32; i++) {
		if (i % 4 == 3)
			build_again(10 * MS);
		compute(2 * MS);
		launch(queues[i % STREAMS], &tasks[i % STREAMS]);
		if (!cured)
			MUST(clFinish(queues[0]));
	}
}

/* More queues gain nothing: each kernel fills the device. */
static void full_device(void)
{
	open_queues(cured ? STREAMS : 1);
	for (int i = 0; i < STREAMS; i++)
		tasks[i] = plain_task((cl_uint)calibrated("FILLING_ROUNDS") / 4,
				      (size_t)plain_units() * FILLING_GROUPS);
	launch_in_turn(24);
}

/* More queues gain nothing: each kernel needs the one before. */
static void true_chain(void)
{
	open_queues(cured ? 3 : 1);
	tasks[0] = tasks[1] = tasks[2] = task_lasting(5 * MS);
	launch_linked(36, 3, cured);
}

/* In each frame one kernel makes an image, three filter it, and the next frame overwrites it. */
static void fork_and_join(void)
{
	enum { FILTERS = 3 };
	cl_program program = plain_build(
		"kernel void filter(global uint *cells, uint rounds, global const uint *image) {\n"
		"  uint value = image[0];\n"
		"  for (uint i = 0; i < rounds; i++) value = (value ^ value >> 7) * 1664525 + i;\n"
		"  if (get_global_id(0) == 0) cells[0] = value;\n"
		"}\n");
	const struct task *maker = &tasks[FILTERS];
	cl_event filtered[FILTERS];

	open_queues(cured ? FILTERS : 1);
	tasks_lasting(tasks, FILTERS + 1, 2 * MS);
	for (int i = 0; i < FILTERS; i++) {
		tasks[i].kernel = clCreateKernel(program, "filter", NULL);
		use_buffer(&tasks[i], tasks[i].buffer);
		set_length(&tasks[i], (8 - 2 * i) * MS);
		MUST(clSetKernelArg(tasks[i].kernel, 2, sizeof(cl_mem), &maker->buffer));
		launch(queues[0], &tasks[i]);
	}
	MUST(clFinish(queues[0]));
	start();
	for (int frame = 0; frame < 12; frame++) {
		cl_event made =
			launch_after(queues[0], maker, cured && frame ? FILTERS : 0, filtered);

		for (int i = 0; i < FILTERS; i++)
			filtered[i] = launch_after(queues[i], &tasks[i], cured, &made);
	}
}

/* Jobs of different sizes, each with a blocking write, two kernels and a blocking read. */
static void batch_jobs(void)
{
	enum { JOBS = 24, WORKERS = 4 };

	open_queues(cured ? WORKERS : 1);
	tasks_lasting(tasks, WORKERS, MS);

	cl_uint *words = pinned_memory(queues[0], sizeof(cl_uint[JOBS]));

	start();
	for (int job = 0; job < JOBS; job++) {
		const struct task *task = &tasks[job % WORKERS];
		cl_command_queue queue = queues[job % WORKERS];

		MUST(clEnqueueWriteBuffer(queue, task->buffer, !cured, 0, sizeof(*words),
					  &words[job], 0, NULL, NULL));
		set_length(task, (2 + job * 7 % 5) * MS);
		launch(queue, task);
		launch(queue, task);
		MUST(clEnqueueReadBuffer(queue, task->buffer, !cured, 0, sizeof(*words),
					 &words[job], 0, NULL, NULL));
	}
}

/* The host asks for each kernel's status, asleep in between, before it prepares the next. */
static void status_polling(void)
{
	open_queues(1);
	tasks[0] = task_lasting(5 * MS);
	start();
	for (int turn = 0; turn < 24; turn++) {
		cl_int status = cured ? CL_COMPLETE : CL_QUEUED;

		host_work(3 * MS);
		for (cl_event event = launch_after(queues[0], &tasks[0], 0, NULL);
		     status != CL_COMPLETE; host_work(200 * US))
			MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
					    sizeof(status), &status, NULL));
	}
}

static const struct pair {
	const char *name;
	const char *finding; /* whose advice the cure follows, or "all" */
	void (*run)(void);
} pairs[] = {
	{"equal-kernels", "in-order-queue", equal_kernels},
	{"unequal-kernels", "in-order-queue", unequal_kernels},
	{"host-work", "host-wait", host_work_after_wait},
	{"short-kernels", "host-wait", short_kernels},
	{"transfers", "copies-not-overlapped", transfers},
	{"pageable", "pageable-memory", pageable},
	{"rebuilds", "rebuilds", rebuilds},
	{"allocations", "allocations", allocations},
	{"wait-lists", "dependency", wait_lists},
	{"barriers", "dependency", barrier_rounds},
	{"mixed-causes", "all", mixed_causes},
	{"full-device", "all", full_device},
	{"true-chain", "all", true_chain},
	{"fork-and-join", "in-order-queue", fork_and_join},
	{"batch-jobs", "all", batch_jobs},
	{"status-polling", "host-wait", status_polling},
};
static const struct pair *const pairs_end = pairs + sizeof(pairs) / sizeof(*pairs);

static const struct pair *chosen;

static int64_t loop_ns(bool with_cure)
{
	cured = with_cure;
	chosen->run();
	finish_all(queues, STREAMS);

	int64_t taken_ns = plain_now_ns() - start_ns;

	/* Left open, they would take hardware queues from the next loop. */
	for (int i = 0; i < STREAMS && (!i || queues[i] != queues[0]); i++)
		MUST(clReleaseCommandQueue(queues[i]));
	return taken_ns;
}

int main(int count, char **words)
{
	for (const struct pair *pair = pairs; pair < pairs_end; pair++) {
		if (count == 1)
			printf("%s\"%s\": \"%s\"%s", pair == pairs ? "{" : ", ", pair->name,
			       pair->finding, pair + 1 == pairs_end ? "}\n" : "");
		if (count != 3 || strcmp(words[1], pair->name) != 0)
			continue;
		chosen = pair;
		plain_open();
		if (strcmp(words[2], "both") == 0)
			gain_print(loop_ns, 0);
		else
			printf("{\"loop_ns\": %" PRId64 "}\n",
			       loop_ns(strcmp(words[2], "cured") == 0));
		return 0;
	}
	if (count > 1)
		fputs("Usage: pairs [NAME mistake|cured|both]\n", stderr);
	return count > 1 ? 2 : 0;
}
