/*
 * The benchmark's baselines: `bare QUEUES ROUNDS BATCH SECONDS [events|stamps]` launches kernels in
 * batches, and prints JSON. With `events` it asks for profiled events and releases them unread;
 * with `stamps` it reads their times too. `bare NANOSECONDS` prints the rounds that take that long.
 */
#include "plain.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { QUEUES_MAX = 64, BATCH_MAX = 4096 };

enum interest { NOTHING, EVENTS, STAMPS };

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

static void run_batch(const cl_command_queue *queues, const struct task *tasks, long count,
		      long batch, enum interest interest)
{
	static cl_event events[BATCH_MAX];

	for (long i = 0; i < batch; i++) {
		plain_launch(queues[i % count], &tasks[i % count], NULL,
			     interest == NOTHING ? NULL : &events[i]);
		if (interest == EVENTS)
			MUST(clReleaseEvent(events[i]));
	}
	for (long i = 1; i < count; i++)
		MUST(clFlush(queues[i]));
	for (long i = 0; i < count; i++)
		MUST(clFinish(queues[i]));
	for (long i = 0; interest == STAMPS && i < batch; i++)
		read_stamps(events[i]);
}

static void measure(long count, cl_uint rounds, long batch, double seconds, enum interest interest)
{
	cl_command_queue queues[QUEUES_MAX];
	struct task tasks[QUEUES_MAX];
	struct rusage usage;
	double launches = 0;
	double elapsed = 0;

	for (long i = 0; i < count; i++) {
		queues[i] = plain_queue(interest == NOTHING ? 0 : CL_QUEUE_PROFILING_ENABLE);
		tasks[i] = plain_task(rounds, 1);
	}
	run_batch(queues, tasks, count, count, NOTHING);
	int64_t start_ns = plain_now_ns();

	while (elapsed < seconds) {
		run_batch(queues, tasks, count, batch, interest);
		launches += (double)batch;
		elapsed = (double)(plain_now_ns() - start_ns) / 1e9;
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("{\"launches_per_second\": %.3f, \"busy\": %.6f, \"resident_kib\": %ld}\n",
	       launches / elapsed,
	       interest == STAMPS ? (double)device.busy / (double)(device.last - device.first) : 0,
	       usage.ru_maxrss);
}

int main(int argc, char **argv)
{
	long count = argc > 4 ? strtol(argv[1], NULL, 10) : 0;
	long batch = argc > 4 ? strtol(argv[3], NULL, 10) : 0;

	if (argc != 2 && (count < 1 || count > QUEUES_MAX || batch < count || batch > BATCH_MAX)) {
		fputs("usage: bare QUEUES ROUNDS BATCH SECONDS [events|stamps], or bare "
		      "NANOSECONDS\n",
		      stderr);
		return 2;
	}
	plain_open();
	if (argc == 2)
		printf("{\"rounds\": %u}\n", plain_rounds(strtoll(argv[1], NULL, 10)));
	else
		measure(count, (cl_uint)strtoul(argv[2], NULL, 10), batch, strtod(argv[4], NULL),
			argc < 6                         ? NOTHING
			: strcmp(argv[5], "events") == 0 ? EVENTS
							 : STAMPS);
	return 0;
}
