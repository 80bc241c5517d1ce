#include "clgantt/check/direct.h"

#include "clgantt/base/clock.h"
#include "clgantt/device/trial.h"

#define ORDER_DELAY_NS (2 * MS)
/* On a busy CPU, a kernel that is free to overtake may wait this long for a core. */
#define CPU_ORDER_DELAY_NS (40 * MS)
#define MAP_DELAY_NS (12 * MS)
#define DEPTH_DELAY_NS (60 * MS)
#define BLOCKED_NS (5 * MS)
#define FLOPS_SAMPLE_NS (4 * MS)

enum { TRIES = 4, SAMPLES = 5, CELLS = 8, DEPTH_TRIED = 4096, FLOPS_PER_ROUND = 128 };

/* A kernel of kernels/check.cl, with its buffer and two queues. Its first error sticks. */
struct lab {
	struct bench *bench;
	struct error *error;
	bool sound;
	cl_kernel kernel;
	cl_mem cells;
	cl_command_queue queues[2];
	size_t global_size, local_size;
};

static bool call(struct lab *lab, cl_int status, const char *purpose)
{
	lab->sound = lab->sound && opencl_ok(status, lab->error, "%s", purpose);
	return lab->sound;
}

/* Not by clFinish, which on rusticl 22.3 does not wait for commands that were flushed. */
static void finish_queue(struct lab *lab, int queue)
{
	cl_event marker = NULL;

	if (lab->sound &&
	    call(lab, clEnqueueMarkerWithWaitList(lab->queues[queue], 0, NULL, &marker),
		 "enqueue a marker") &&
	    call(lab, clWaitForEvents(1, &marker), "finish a queue"))
		opencl_drop_event(&marker);
}

static void finish(struct lab *lab)
{
	finish_queue(lab, 0);
	finish_queue(lab, 1);
}

/* A blocking write promises only that the host's memory has been read. */
static void clear_cells(struct lab *lab)
{
	const cl_uint zeros[CELLS] = {0};

	if (lab->sound)
		call(lab,
		     clEnqueueWriteBuffer(lab->queues[0], lab->cells, CL_TRUE, 0, sizeof(zeros),
					  zeros, 0, NULL, NULL),
		     "write a buffer");
	finish_queue(lab, 0);
}

static struct lab lab_open(struct bench *bench, const char *kernel, bool out_of_order,
			   struct error *error)
{
	struct lab lab = {bench, error, .global_size = 1, .local_size = 1};
	const char *source = library_embedded("kernels/check.cl");
	cl_int status = CL_SUCCESS;

	if (!bench->program)
		bench->program =
			rig_build(bench->rig, "the probes' kernels", &source, 1, "", error);
	lab.sound = bench->program;
	for (size_t i = 0; lab.sound && i < COUNT_OF(lab.queues); i++) {
		lab.queues[i] = rig_queue(bench->rig, out_of_order && !i, false, error);
		lab.sound = lab.queues[i];
	}
	if (lab.sound)
		lab.kernel = clCreateKernel(bench->program, kernel, &status);
	if (call(&lab, status, "create a kernel"))
		lab.cells = clCreateBuffer(bench->rig->context, CL_MEM_READ_WRITE,
					   CELLS * sizeof(cl_uint), NULL, &status);
	if (call(&lab, status, "create a buffer"))
		call(&lab, clSetKernelArg(lab.kernel, 0, sizeof(cl_mem), &lab.cells),
		     "set an argument");
	clear_cells(&lab);
	return lab;
}

/* After a failure nothing is released, since any call might hang. */
static bool lab_close(struct lab *lab)
{
	finish(lab);
	if (!lab->sound)
		return false;
	clReleaseKernel(lab->kernel);
	clReleaseMemObject(lab->cells);
	clReleaseCommandQueue(lab->queues[0]);
	clReleaseCommandQueue(lab->queues[1]);
	return true;
}

static void set_number(struct lab *lab, cl_uint index, cl_uint value)
{
	if (lab->sound)
		call(lab, clSetKernelArg(lab->kernel, index, sizeof(value), &value),
		     "set an argument");
}

static void launch(struct lab *lab, int queue, cl_uint rounds, cl_event after, cl_event *event)
{
	set_number(lab, 1, rounds);
	if (lab->sound)
		call(lab,
		     clEnqueueNDRangeKernel(lab->queues[queue], lab->kernel, 1, NULL,
					    &lab->global_size, &lab->local_size, after != NULL,
					    after ? &after : NULL, event),
		     "enqueue a kernel");
	if (lab->sound)
		call(lab, clFlush(lab->queues[queue]), "flush a queue");
}

static int64_t time_launch(struct lab *lab, cl_uint rounds)
{
	int64_t start_ns = clock_now_ns();

	launch(lab, 0, rounds, NULL, NULL);
	finish_queue(lab, 0);
	return MAX(clock_now_ns() - start_ns, 1);
}

/* The rounds that take about this long, found upward from a tiny launch. */
static cl_uint rounds_for(struct lab *lab, int64_t wanted_ns)
{
	int64_t most = lab->bench->rig->device.most_rounds;
	/* On a busy CPU even a tiny launch waits milliseconds for a core. */
	int64_t enough_ns = lab->bench->rig->device.facts.cpu ? 10 * MS : MS;
	int64_t rounds = 1;
	int64_t time_ns = 0;

	time_launch(lab, 1);
	while (lab->sound && time_ns < enough_ns && rounds < most) {
		rounds = MIN(4 * rounds, most);
		time_ns = INT64_MAX;
		for (int i = 0; i < TRIES && time_ns >= enough_ns; i++) {
			int64_t this_ns = time_launch(lab, (cl_uint)rounds);

			time_ns = MIN(time_ns, this_ns);
		}
	}
	return (cl_uint)CLAMP(rounds * wanted_ns / MAX(time_ns, 1), 1, most);
}

static struct lab relay_open(struct bench *bench, bool out_of_order, struct error *error)
{
	struct lab lab = lab_open(bench, "relay", out_of_order, error);

	set_number(&lab, 2, 0);
	if (!bench->relay_rounds)
		bench->relay_rounds = rounds_for(&lab, ORDER_DELAY_NS);
	return lab;
}

static cl_uint relay_rounds(const struct bench *bench, int64_t delay_ns)
{
	return (cl_uint)MIN(bench->relay_rounds * delay_ns / ORDER_DELAY_NS,
			    bench->rig->device.most_rounds);
}

static bool is_running(struct lab *lab, cl_event event)
{
	cl_int state = CL_COMPLETE;

	if (lab->sound)
		call(lab,
		     clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
				    NULL),
		     "poll an event");
	return state > CL_COMPLETE;
}

bool direct_keeps_order(struct bench *bench, enum order order, bool *kept, struct error *error)
{
	bool out_of_order = order != ORDER_QUEUE && !bench->rig->device.facts.refuses_out_of_order;
	struct lab lab = relay_open(bench, out_of_order, error);

	*kept = true;
	for (int i = 0; lab.sound && i < TRIES; i++) {
		cl_uint cells[CELLS] = {0};
		cl_event slow = NULL;
		bool patient = bench->rig->device.facts.cpu && i >= TRIES / 2;

		clear_cells(&lab);
		set_number(&lab, 2, 0);
		launch(&lab, 0, relay_rounds(bench, patient ? CPU_ORDER_DELAY_NS : ORDER_DELAY_NS),
		       NULL, &slow);
		if (lab.sound && order == ORDER_BARRIER)
			call(&lab, clEnqueueBarrierWithWaitList(lab.queues[0], 0, NULL, NULL),
			     "enqueue a barrier");
		set_number(&lab, 2, 2);
		/* A wait list is tried both within a queue and across two. */
		launch(&lab, order == ORDER_WAIT_LIST && i % 2, 0,
		       order == ORDER_WAIT_LIST ? slow : NULL, NULL);
		finish(&lab);
		if (lab.sound)
			call(&lab,
			     clEnqueueReadBuffer(lab.queues[0], lab.cells, CL_TRUE, 0,
						 sizeof(cells), cells, 0, NULL, NULL),
			     "read a buffer");
		*kept &= cells[4] == 2;
		opencl_drop_event(&slow);
	}
	return lab_close(&lab);
}

static void map_once(struct lab *lab, cl_mem buffer, cl_event kernel, bool *maps)
{
	cl_int status = CL_SUCCESS;
	void *host = lab->sound ? clEnqueueMapBuffer(lab->queues[1], buffer, CL_TRUE, CL_MAP_WRITE,
						     0, MIB, 0, NULL, NULL, &status)
				: NULL;

	*maps = call(lab, status, "map a buffer") && kernel && is_running(lab, kernel);
	if (lab->sound)
		call(lab, clEnqueueUnmapMemObject(lab->queues[1], buffer, host, 0, NULL, NULL),
		     "unmap a buffer");
	finish(lab);
}

bool direct_maps_meanwhile(struct bench *bench, bool *maps, struct error *error)
{
	struct lab lab = relay_open(bench, false, error);
	cl_int status = CL_SUCCESS;
	cl_mem other = lab.sound ? clCreateBuffer(bench->rig->context, CL_MEM_ALLOC_HOST_PTR, MIB,
						  NULL, &status)
				 : NULL;

	call(&lab, status, "create a buffer");
	map_once(&lab, other, NULL, maps);
	for (int i = 0; lab.sound && !*maps && i < TRIES; i++) {
		cl_event kernel = NULL;

		launch(&lab, 0, relay_rounds(bench, MAP_DELAY_NS), NULL, &kernel);
		map_once(&lab, other, kernel, maps);
		opencl_drop_event(&kernel);
	}
	if (lab.sound)
		clReleaseMemObject(other);
	return lab_close(&lab);
}

bool direct_queue_depth(struct bench *bench, unsigned *waiting, bool *blocks, struct error *error)
{
	struct lab lab = relay_open(bench, false, error);
	cl_event slow = NULL;
	int64_t start_ns = clock_now_ns();

	launch(&lab, 0, relay_rounds(bench, DEPTH_DELAY_NS), NULL, &slow);
	for (*waiting = 0; is_running(&lab, slow) && *waiting < DEPTH_TRIED; ++*waiting) {
		start_ns = clock_now_ns();
		launch(&lab, 0, 0, NULL, NULL);
	}
	/* An enqueue that blocks returns only once the slow kernel has made room. */
	*blocks = *waiting < DEPTH_TRIED && clock_now_ns() - start_ns >= BLOCKED_NS;
	finish(&lab);
	opencl_drop_event(&slow);
	return lab_close(&lab);
}

bool direct_gflops(struct bench *bench, struct series *gflops, struct error *error)
{
	const struct device_info *device = &bench->rig->device;
	struct lab lab = lab_open(bench, "flops", false, error);

	lab.local_size = (size_t)CLAMP(device->largest_local_size, 1, device->facts.cpu ? 16 : 128);
	lab.global_size = lab.local_size * bench->units * 32;

	cl_uint rounds = rounds_for(&lab, FLOPS_SAMPLE_NS);

	for (int i = 0; lab.sound && i < SAMPLES; i++)
		series_add(gflops, (double)lab.global_size * rounds * FLOPS_PER_ROUND /
					   (double)time_launch(&lab, rounds));
	return lab_close(&lab);
}

static bool sample_bandwidth(struct trial *trial, struct job *job, struct series *rates,
			     struct error *error)
{
	int64_t items = (int64_t)job->groups * job->local_size;
	unsigned burst = 1;

	if (job->kernel)
		job->rounds = (uint32_t)MAX((trial->rig->table_mask + 1) / items, 1);

	int64_t bytes = job->kernel ? 16 * items * job->rounds : job->bytes;

	/* The first two warm up, and find how many launches outweigh the wait for the last. */
	for (int i = -2; i < SAMPLES; i++) {
		struct raw_times times;

		if (!trial_launch(trial, job, burst, &times, error))
			return false;
		if (i == -1)
			burst = (unsigned)CLAMP(2 * MS / MAX(span_length(times.host), 1), 1, 32);
		if (i >= 0)
			series_add(rates, ratio(bytes * burst, span_length(times.host)));
	}
	return true;
}

bool direct_bandwidth(struct bench *bench, enum step_type type, struct series *rates,
		      struct error *error)
{
	static const struct mix no_mix;
	const struct step step = {.name = "throughput",
				  .type = type,
				  .groups = 8 * (int64_t)bench->units,
				  .bytes = MIN(16 * MIB, bench->rig->device.memory_bytes / 16)};
	struct trial trial = {.rig = bench->rig,
			      .queue = rig_queue(bench->rig, false, false, error)};
	struct pool pool = {.rig = bench->rig};
	struct job job = {0};
	bool done = trial.queue &&
		    job_open(&job, bench->rig, &(struct workload){.mix = &no_mix}, &step, false,
			     error) &&
		    job_allocate(&job, &pool, trial.queue, 1, error) &&
		    sample_bandwidth(&trial, &job, rates, error);

	if (done) {
		pool_free(&pool, trial.queue);
		job_free(&job);
		clReleaseCommandQueue(trial.queue);
	}
	return done;
}
