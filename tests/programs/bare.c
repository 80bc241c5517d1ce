/*
 * The benchmark's baselines: loops that launch kernels in batches, and print JSON.
 *
 *   bare QUEUES ROUNDS BATCH SECONDS [events|stamps]
 *       With `events` it asks for profiled events and releases them unread; with `stamps` it reads
 *       their times too.
 *   bare storm QUEUES DEPTH FLUSH LOCAL_SIZE SECONDS < SOURCE
 *       The same with stamps, on the kernel `empty` of kernels/, flushing as a mix would.
 *   bare memory LAUNCHES waits|never-waits
 *       Its own and its parent's resident memory, after a fifth of the launches and after all. It
 *       calls clFinish after each batch, or else only flushes, at a pace that the device can keep.
 *   bare paced ROUNDS PERIOD_NS SECONDS
 *       One launch in each period, with no events and one wait at the end.
 *   bare NANOSECONDS
 *       The rounds that take that long.
 */
#include "plain.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { QUEUES_MAX = 64, BATCH_MAX = 4096, PACING_BATCHES = 64 };

enum interest { NOTHING, EVENTS, STAMPS };

struct loop {
	long count, batch;
	long flush; /* each queue after so many of its launches; 0 for only at the batch's end */
	size_t local_size;
	enum interest interest;
	cl_command_queue queues[QUEUES_MAX];
	struct task tasks[QUEUES_MAX];
};

static struct {
	cl_ulong first, last, busy;
} device;

static void read_stamps(cl_event event)
{
	cl_ulong stamps[4];

	for (cl_uint i = 0; i < 4; i++)
		MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i,
					     sizeof(cl_ulong), &stamps[i], NULL));
	MUST(clReleaseEvent(event));
	device.first = device.first ? device.first : stamps[2];
	device.last = stamps[3];
	device.busy += stamps[3] - stamps[2];
}

static cl_event events[BATCH_MAX];

static void enqueue_batch(const struct loop *loop, long batch, enum interest interest)
{
	for (long i = 0; i < batch; i++) {
		cl_command_queue queue = loop->queues[i % loop->count];
		const struct task *task = &loop->tasks[i % loop->count];

		MUST(clEnqueueNDRangeKernel(queue, task->kernel, 1, NULL, &task->items,
					    &loop->local_size, 0, NULL,
					    interest == NOTHING ? NULL : &events[i]));
		if (interest == EVENTS)
			MUST(clReleaseEvent(events[i]));
		if (loop->flush && (i / loop->count + 1) % loop->flush == 0)
			MUST(clFlush(queue));
	}
}

static void run_batch(const struct loop *loop, long batch, enum interest interest)
{
	enqueue_batch(loop, batch, interest);
	for (long i = 1; !loop->flush && i < loop->count; i++)
		MUST(clFlush(loop->queues[i]));
	for (long i = 0; i < loop->count; i++)
		MUST(clFinish(loop->queues[i]));
	for (long i = 0; interest == STAMPS && i < batch; i++)
		read_stamps(events[i]);
}

static void measure(const struct loop *loop, double seconds)
{
	struct rusage usage;
	double launches = 0;
	double elapsed = 0;

	run_batch(loop, loop->count, NOTHING);
	int64_t start_ns = plain_now_ns();

	while (elapsed < seconds) {
		run_batch(loop, loop->batch, loop->interest);
		launches += (double)loop->batch;
		elapsed = (double)(plain_now_ns() - start_ns) / 1e9;
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("{\"launches_per_second\": %.3f, \"busy\": %.6f, \"resident_kib\": %ld}\n",
	       launches / elapsed,
	       loop->interest == STAMPS ? (double)device.busy / (double)(device.last - device.first)
					: 0,
	       usage.ru_maxrss);
}

__attribute__((noreturn)) static void refuse(void)
{
	fputs("bare: see the head of tests/programs/bare.c for its arguments\n", stderr);
	exit(2);
}

static struct loop open_loop(long count, cl_uint rounds, long batch, enum interest interest)
{
	struct loop loop = {count, batch, 0, PLAIN_GROUP_SIZE, interest};

	if (count < 1 || count > QUEUES_MAX || batch < count || batch > BATCH_MAX)
		refuse();
	for (long i = 0; i < count; i++) {
		loop.queues[i] = plain_queue(interest == NOTHING ? 0 : CL_QUEUE_PROFILING_ENABLE);
		loop.tasks[i] = plain_task(rounds, 1);
	}
	return loop;
}

static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

/* Each queue has a kernel object and a record of its own, so no argument is set in the loop. */
static void measure_storm(char **words)
{
	static char source[1 << 16];
	const cl_uint seed = 0;
	long count = number(words[0]);
	struct loop loop = open_loop(count, 0, count * number(words[1]), STAMPS);

	if (!fread(source, 1, sizeof(source) - 1, stdin))
		refuse();

	cl_program program = plain_build(source);

	loop.flush = number(words[2]);
	loop.local_size = (size_t)number(words[3]);
	for (struct task *task = loop.tasks; task < loop.tasks + count; task++) {
		cl_int status = CL_SUCCESS;

		task->items = loop.local_size;
		task->kernel = clCreateKernel(program, "empty", &status);
		MUST(status);
		task->buffer = clCreateBuffer(plain_context, CL_MEM_READ_WRITE, 64, NULL, &status);
		MUST(status);
		MUST(clSetKernelArg(task->kernel, 0, sizeof(cl_mem), &task->buffer));
		MUST(clSetKernelArg(task->kernel, 1, sizeof(seed), &seed));
		MUST(clSetKernelArg(task->kernel, 2, sizeof(cl_uint) * (task->items + 1), NULL));
	}
	measure(&loop, strtod(words[4], NULL));
}

static long resident_bytes(pid_t process)
{
	char text[128];

	snprintf(text, sizeof(text), "/proc/%d/statm", process);

	FILE *file = fopen(text, "r");

	if (!file || !fgets(text, sizeof(text), file))
		exit(1);
	fclose(file);
	return number(text + strcspn(text, " ")) * sysconf(_SC_PAGESIZE);
}

/* Half as long again as a batch takes, so that a loop which never waits builds up no backlog. */
static int64_t safe_period_ns(const struct loop *loop)
{
	run_batch(loop, loop->batch, NOTHING);

	int64_t start_ns = plain_now_ns();

	for (int i = 0; i < PACING_BATCHES; i++)
		run_batch(loop, loop->batch, NOTHING);
	return (plain_now_ns() - start_ns) / PACING_BATCHES * 3 / 2;
}

static void pace_batch(const struct loop *loop, int64_t period_ns)
{
	int64_t due_ns = plain_now_ns() + period_ns;

	enqueue_batch(loop, loop->batch, NOTHING);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
			&(struct timespec){due_ns / 1000000000, due_ns % 1000000000}, NULL);
}

static void measure_memory(long launches, bool waits)
{
	struct loop loop = open_loop(4, 0, 256, NOTHING);

	loop.flush = loop.batch / loop.count;

	int64_t period_ns = safe_period_ns(&loop);
	long done = (1 + PACING_BATCHES) * loop.batch;

	for (int late = 0; late < 2; late++) {
		for (; done < (late ? launches : launches / 5); done += loop.batch)
			if (waits)
				run_batch(&loop, loop.batch, NOTHING);
			else
				pace_batch(&loop, period_ns);
		printf("%s: {\"own\": %ld, \"parent\": %ld}", late ? ", \"late\"" : "{\"early\"",
		       resident_bytes(getpid()), resident_bytes(getppid()));
	}
	run_batch(&loop, 0, NOTHING);
	printf(", \"launches\": %ld}\n", done);
}

/* It spins, since no sleep is as short as these periods. */
static void measure_paced(cl_uint rounds, int64_t period_ns, double seconds)
{
	struct loop loop = open_loop(1, rounds, 1, NOTHING);
	long launches = (long)(seconds * 1e9 / (double)period_ns);

	run_batch(&loop, 1, NOTHING);

	int64_t start_ns = plain_now_ns();

	for (long i = 0; i < launches; i++) {
		while (plain_now_ns() < start_ns + i * period_ns)
			;
		enqueue_batch(&loop, 1, NOTHING);
	}
	run_batch(&loop, 0, NOTHING);
	printf("{\"launches_per_second\": %.3f}\n",
	       1e9 * (double)launches / (double)(plain_now_ns() - start_ns));
}

int main(int argc, char **argv)
{
	plain_open();
	if (argc == 2) {
		printf("{\"rounds\": %u}\n", plain_rounds(number(argv[1])));
	} else if (argc == 4 && strcmp(argv[1], "memory") == 0) {
		measure_memory(number(argv[2]), strcmp(argv[3], "waits") == 0);
	} else if (argc == 5 && strcmp(argv[1], "paced") == 0) {
		measure_paced((cl_uint)number(argv[2]), number(argv[3]), strtod(argv[4], NULL));
	} else if (argc == 7 && strcmp(argv[1], "storm") == 0) {
		measure_storm(argv + 2);
	} else if (argc == 5 || argc == 6) {
		struct loop loop =
			open_loop(number(argv[1]), (cl_uint)number(argv[2]), number(argv[3]),
				  argc < 6                         ? NOTHING
				  : strcmp(argv[5], "events") == 0 ? EVENTS
								   : STAMPS);

		measure(&loop, strtod(argv[4], NULL));
	} else {
		refuse();
	}
	return 0;
}
