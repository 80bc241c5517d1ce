/*
 * random_spread FIRST COUNT: runs seeded random programs that are correct as written, and prints a
 * hash of all that the host saw in each. Whenever the host learns that something is complete, it
 * uses all that the queue then promises, so any order that is lost changes the hash.
 */
#include "plain.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It is slow before it reads or writes, so that a later command would overtake it. */
static const char source[] =
	"kernel void stir(global uint *to, global const uint *from, uint salt, uint rounds) {\n"
	"  uint value = salt;\n"
	"  for (uint i = 0; i < rounds; i++) value = (value ^ value >> 7) * 1664525 + i;\n"
	"  for (uint i = 0; i < 256; i++) to[i] = to[i] * 31 + from[i] + value;\n"
	"}\n";

enum { WORDS = 256, BYTES = WORDS * sizeof(cl_uint), STEPS = 48, SLOW_ROUNDS = 120000 };
/* A place is BYTES of memory. The first two lie in one buffer, which is used through sub-buffers.
 */
enum { HALVES = 2, BUFFERS = 6, SVMS = 2, STAGES = 3 };
enum { FIRST_SVM = BUFFERS, FIRST_STAGE = FIRST_SVM + SVMS, PLACES = FIRST_STAGE + STAGES };
enum { EVENTS_MOST = 4 * STEPS };

struct program {
	uint64_t random, hash;
	bool in_order, wants_events;
	cl_command_queue queue, side;
	cl_kernel kernels[2][2], kernel; /* by which of the arguments are SVM; the latest */
	cl_mem whole, buffers[BUFFERS], side_buffer, pinned;
	cl_uint *svms[SVMS], (*stages)[WORDS];
	/* The last command's event, and on an out-of-order queue that of each place's last use. */
	cl_event last, uses[PLACES];
	cl_event extra_wait; /* for the next command */
	cl_event gate;
	cl_event waits[PLACES + 1], events[EVENTS_MOST];
	cl_uint wait_count, event_count;
};

static cl_program kernels;
static bool has_svm;

static unsigned pick(struct program *program, unsigned count)
{
	program->random = program->random * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (unsigned)(program->random >> 33) % count;
}

static void observe(struct program *program, const cl_uint *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		program->hash = (program->hash ^ words[i]) * UINT64_C(0x100000001b3);
}

static cl_event *new_event(struct program *program)
{
	return &program->events[program->event_count++];
}

/* Makes the wait list of a command on these two places, and says where its event is to go. */
static cl_event *prepare(struct program *program, unsigned first, unsigned second)
{
	program->wait_count = 0;
	if (program->extra_wait)
		program->waits[program->wait_count++] = program->extra_wait;
	program->extra_wait = NULL;
	if (!program->in_order && program->uses[first])
		program->waits[program->wait_count++] = program->uses[first];
	if (!program->in_order && program->uses[second] && second != first)
		program->waits[program->wait_count++] = program->uses[second];
	return !program->in_order || program->wants_events ? new_event(program) : NULL;
}

#define WAITS(program) (program)->wait_count, (program)->wait_count ? (program)->waits : NULL

static void note(struct program *program, unsigned first, unsigned second, const cl_event *event)
{
	program->last = program->uses[first] = program->uses[second] = event ? *event : NULL;
}

static void set_memory(const struct program *program, cl_uint index, unsigned place)
{
	if (place < FIRST_SVM)
		MUST(clSetKernelArg(program->kernel, index, sizeof(cl_mem),
				    &program->buffers[place]));
	else
		MUST(clSetKernelArgSVMPointer(program->kernel, index,
					      program->svms[place - FIRST_SVM]));
}

/* NVIDIA's driver refuses a kernel if an argument was SVM and has become a buffer. */
static void set_places(struct program *program, unsigned to, unsigned from)
{
	program->kernel = program->kernels[to >= FIRST_SVM][from >= FIRST_SVM];
	set_memory(program, 0, to);
	set_memory(program, 1, from);
}

static void launch_on(struct program *program, cl_command_queue queue, cl_uint rounds,
		      cl_event *event)
{
	const size_t one = 1;
	cl_uint salt = pick(program, 1000);

	MUST(clSetKernelArg(program->kernel, 2, sizeof(salt), &salt));
	MUST(clSetKernelArg(program->kernel, 3, sizeof(rounds), &rounds));
	MUST(clEnqueueNDRangeKernel(queue, program->kernel, 1, NULL, &one, &one, WAITS(program),
				    event));
}

static void launch(struct program *program)
{
	unsigned to = pick(program, has_svm ? FIRST_STAGE : BUFFERS);
	unsigned from = pick(program, has_svm ? FIRST_STAGE : BUFFERS);
	cl_event *event = prepare(program, to, from);

	set_places(program, to, from);
	launch_on(program, program->queue, pick(program, 2) ? pick(program, SLOW_ROUNDS) : 0,
		  event);
	note(program, to, from, event);
}

/* The halves are also reached through their parent. */
static cl_mem buffer_at(struct program *program, unsigned place, size_t *offset)
{
	bool by_parent = place < HALVES && program->in_order && pick(program, 2);

	*offset = by_parent ? place * BYTES : 0;
	return by_parent ? program->whole : program->buffers[place];
}

static void move_buffer(struct program *program)
{
	unsigned place = pick(program, BUFFERS);
	unsigned way = pick(program, 4);
	unsigned other = way == 0 ? HALVES + pick(program, BUFFERS - HALVES)
				  : FIRST_STAGE + pick(program, STAGES);
	cl_event *event = prepare(program, place, other);
	cl_command_queue queue = program->queue;
	cl_uint pattern = pick(program, 1000);
	size_t start = pick(program, 2) * (size_t)BYTES / 2;
	size_t bytes = start || pick(program, 2) ? BYTES / 2 : BYTES;
	size_t offset = 0;
	cl_mem buffer = buffer_at(program, place, &offset);

	offset += start;
	if (way == 0 && other != place)
		MUST(clEnqueueCopyBuffer(queue, buffer, program->buffers[other], offset, 0, bytes,
					 WAITS(program), event));
	else if (way == 1)
		MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, bytes,
					  program->stages[other - FIRST_STAGE], WAITS(program),
					  event));
	else if (way == 2)
		MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, bytes,
					 program->stages[other - FIRST_STAGE], WAITS(program),
					 event));
	else
		MUST(clEnqueueFillBuffer(queue, buffer, &pattern, sizeof(pattern), offset, bytes,
					 WAITS(program), event));
	note(program, place, other, event);
}

static void move_svm(struct program *program)
{
	unsigned place = FIRST_SVM + pick(program, SVMS);
	unsigned stage = FIRST_STAGE + pick(program, STAGES);
	cl_uint *ends[] = {program->svms[place - FIRST_SVM], program->stages[stage - FIRST_STAGE]};
	unsigned to = pick(program, 2);
	cl_event *event = prepare(program, place, stage);

	MUST(clEnqueueSVMMemcpy(program->queue, CL_FALSE, ends[to], ends[!to], BYTES,
				WAITS(program), event));
	note(program, place, stage, event);
}

static void open_gate(struct program *program)
{
	if (program->gate)
		MUST(clSetUserEventStatus(program->gate, CL_COMPLETE));
	program->gate = NULL;
}

static void close_gate(struct program *program)
{
	cl_int status = CL_SUCCESS;

	open_gate(program);
	program->gate = *new_event(program) = clCreateUserEvent(plain_context, &status);
	MUST(status);
	program->extra_wait = program->gate;
	launch(program);
}

/* An event that is complete only when all of the queue's commands are. */
static cl_event event_of_all(struct program *program)
{
	if (program->in_order && program->last && pick(program, 4))
		return program->last;

	cl_event *event = new_event(program);

	MUST(clEnqueueMarkerWithWaitList(program->queue, 0, NULL, event));
	return *event;
}

/* Another queue works on a buffer. Only the next command waits for that, whatever its memory is. */
static void lend_buffer(struct program *program)
{
	unsigned place = pick(program, BUFFERS);

	program->waits[0] = event_of_all(program);
	program->wait_count = 1;
	MUST(clFlush(program->queue));
	set_places(program, place, place);

	cl_event *event = new_event(program);

	launch_on(program, program->side, SLOW_ROUNDS, event);
	MUST(clFlush(program->side));
	program->uses[place] = program->extra_wait = *event;
	launch(program);
}

static void add_barrier(struct program *program)
{
	MUST(clEnqueueBarrierWithWaitList(program->queue, 0, NULL, NULL));
	memset(program->uses, 0, sizeof(program->uses));
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int state, void *flag)
{
	*(atomic_bool *)flag = true;
}

static void await_event(struct program *program, cl_event event)
{
	unsigned way = pick(program, 4);
	cl_command_queue queue = NULL;
	atomic_bool called = false;
	cl_uint word = 0;

	MUST(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL));
	word = queue == program->queue;
	observe(program, &word, 1);
	MUST(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(word), &word, NULL));
	observe(program, &word, 1);
	if (way)
		MUST(clFlush(program->queue));
	if (way == 0)
		MUST(clWaitForEvents(1, &event));
	for (cl_int state = CL_QUEUED; way == 1 && state > CL_COMPLETE; sched_yield())
		MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
				    NULL));
	if (way == 2)
		MUST(clSetEventCallback(event, CL_COMPLETE, raise_flag, &called));
	while (way == 2 && !called)
		sched_yield();
	if (way == 3)
		MUST(clEnqueueReadBuffer(program->side, program->side_buffer, CL_TRUE, 0,
					 sizeof(word), &word, 1, &event, NULL));
}

/* The unmap is not waited for, so later commands depend on the queue's order for it. */
static void change_by_map(struct program *program)
{
	unsigned place = pick(program, has_svm ? FIRST_STAGE : BUFFERS);
	cl_int status = CL_SUCCESS;
	cl_uint *words = place < FIRST_SVM ? NULL : program->svms[place - FIRST_SVM];

	if (words)
		status = clEnqueueSVMMap(program->queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, words,
					 BYTES, 0, NULL, NULL);
	else
		words = clEnqueueMapBuffer(program->queue, program->buffers[place], CL_TRUE,
					   CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL,
					   &status);
	MUST(status);
	observe(program, words, WORDS);
	words[pick(program, WORDS)] ^= 1;
	MUST(place < FIRST_SVM ? clEnqueueUnmapMemObject(program->queue, program->buffers[place],
							 words, 0, NULL, NULL)
			       : clEnqueueSVMUnmap(program->queue, words, 0, NULL, NULL));
	program->last = NULL;
}

/* A read that is long in coming, and then a launch that need not wait for it. */
static void outrun_a_read(struct program *program)
{
	unsigned place = HALVES + pick(program, BUFFERS - HALVES);

	prepare(program, place, place);
	set_places(program, place, place);
	launch_on(program, program->queue, 8 * SLOW_ROUNDS, NULL);
	MUST(clEnqueueReadBuffer(program->queue, program->buffers[place], CL_FALSE, 0, BYTES,
				 program->stages[0], 0, NULL, NULL));
	program->wants_events = pick(program, 4);
	launch(program);
}

/* Once all is complete, the stages are the host's to read and to overwrite. */
static void learn(struct program *program)
{
	unsigned way = pick(program, 7);
	cl_uint words[WORDS];

	open_gate(program);
	program->wants_events = false;
	if (program->in_order && pick(program, 2))
		outrun_a_read(program);
	if (way == 0) {
		MUST(clFinish(program->queue));
	} else if (way == 1 && program->in_order) {
		MUST(clEnqueueReadBuffer(program->queue, program->buffers[pick(program, BUFFERS)],
					 CL_TRUE, 0, BYTES, words, 0, NULL, NULL));
		observe(program, words, WORDS);
	} else if (way == 2 && program->in_order) {
		change_by_map(program);
	} else {
		await_event(program, event_of_all(program));
	}
	for (int stage = 0; stage < STAGES; stage++) {
		observe(program, program->stages[stage], WORDS);
		for (int i = 0; i < WORDS; i++)
			program->stages[stage][i] += (cl_uint)(way + 1);
	}
}

/* The driver must refuse it as it would alone, and later commands must not suffer. */
static void fail(struct program *program)
{
	cl_uint word = 0;
	cl_int status = clEnqueueFillBuffer(program->queue, program->buffers[HALVES], &word,
					    sizeof(word), BYTES, BYTES, 0, NULL, NULL);

	word = (cl_uint)status;
	observe(program, &word, 1);
}

static cl_mem make_buffer(size_t bytes)
{
	cl_uint zeros[HALVES * WORDS] = {0};
	cl_int status = CL_SUCCESS;
	cl_mem buffer = clCreateBuffer(plain_context, CL_MEM_COPY_HOST_PTR, bytes, zeros, &status);

	MUST(status);
	return buffer;
}

/* From other memory, NVIDIA's driver takes a write's bytes before an earlier read has left them. */
static void make_stages(struct program *program)
{
	size_t bytes = (size_t)STAGES * BYTES;
	cl_int status = CL_SUCCESS;

	program->pinned = clCreateBuffer(plain_context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
	program->stages =
		clEnqueueMapBuffer(program->side, program->pinned, CL_TRUE,
				   CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &status);
	MUST(status);
	memset(program->stages, 0, bytes);
}

static void make_memory(struct program *program)
{
	cl_int status = CL_SUCCESS;

	program->whole = make_buffer((size_t)HALVES * BYTES);
	program->side_buffer = make_buffer(BYTES);
	for (size_t i = 0; i < BUFFERS; i++) {
		program->buffers[i] =
			i >= HALVES
				? make_buffer(BYTES)
				: clCreateSubBuffer(program->whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
						    &(cl_buffer_region){i * BYTES, BYTES}, &status);
		MUST(status);
	}
	for (int i = 0; has_svm && i < SVMS; i++) {
		program->svms[i] = clSVMAlloc(plain_context, CL_MEM_READ_WRITE, BYTES, 0);
		MUST(clEnqueueSVMMemcpy(program->side, CL_TRUE, program->svms[i],
					program->stages[0], BYTES, 0, NULL, NULL));
	}
	MUST(clFinish(program->side));
}

static void observe_and_free(struct program *program)
{
	cl_uint words[WORDS];

	open_gate(program);
	MUST(clFinish(program->queue));
	for (int i = 0; i < BUFFERS; i++) {
		MUST(clEnqueueReadBuffer(program->side, program->buffers[i], CL_TRUE, 0, BYTES,
					 words, 0, NULL, NULL));
		observe(program, words, WORDS);
		clReleaseMemObject(program->buffers[i]);
	}
	for (int i = 0; has_svm && i < SVMS; i++) {
		MUST(clEnqueueSVMMemcpy(program->side, CL_TRUE, words, program->svms[i], BYTES, 0,
					NULL, NULL));
		observe(program, words, WORDS);
		clSVMFree(plain_context, program->svms[i]);
	}
	for (int i = 0; i < STAGES; i++)
		observe(program, program->stages[i], WORDS);
	while (program->event_count)
		clReleaseEvent(program->events[--program->event_count]);
	MUST(clEnqueueUnmapMemObject(program->side, program->pinned, program->stages, 0, NULL,
				     NULL));
	MUST(clFinish(program->side));
	clReleaseMemObject(program->pinned);
	clReleaseMemObject(program->whole);
	clReleaseMemObject(program->side_buffer);
	for (int i = 0; i < 4; i++)
		clReleaseKernel(program->kernels[i / 2][i % 2]);
	clReleaseCommandQueue(program->side);
}

static void *run(void *data)
{
	static void (*const steps[])(struct program *) = {
		launch,      launch,      launch,      launch,      launch,      launch,
		launch,      launch,      launch,      launch,      move_buffer, move_buffer,
		move_buffer, move_buffer, move_buffer, move_buffer, move_svm,    move_svm,
		learn,       learn,       learn,       lend_buffer, add_barrier, fail};
	struct program *program = data;
	cl_int status = CL_SUCCESS;

	program->side = plain_queue(0);
	for (int i = 0; i < 4; i++) {
		program->kernels[i / 2][i % 2] = clCreateKernel(kernels, "stir", &status);
		MUST(status);
	}
	make_stages(program);
	make_memory(program);

	bool has_gates = !pick(program, 4);
	unsigned event_share = pick(program, 4);

	for (int i = 0; i < STEPS; i++) {
		void (*step)(struct program *) =
			steps[pick(program, sizeof(steps) / sizeof(*steps))];

		program->wants_events = pick(program, 4) < event_share;
		if (has_gates && !pick(program, STEPS / 2))
			step = close_gate;
		(step == move_svm && !has_svm ? launch : step)(program);
	}
	observe_and_free(program);
	return NULL;
}

/* In some, two threads run a program each on the one queue. */
static uint64_t run_seed(uint64_t seed)
{
	bool in_order = seed % 5;
	bool has_threads = seed % 7 == 3;
	cl_command_queue queue = plain_queue(in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	struct program *programs = calloc(2, sizeof(*programs));
	pthread_t thread = {0};

	MUST(programs ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
	for (unsigned i = 0; i < 2; i++)
		programs[i] = (struct program){2 * seed + i, 1, in_order, .queue = queue};
	if (has_threads)
		MUST(pthread_create(&thread, NULL, run, &programs[1]));
	run(&programs[0]);
	if (has_threads)
		pthread_join(thread, NULL);

	uint64_t hash = programs[0].hash + 3 * programs[1].hash;

	clReleaseCommandQueue(queue);
	free(programs);
	return hash;
}

int main(int count, char **words)
{
	cl_device_svm_capabilities svm = 0;

	if (count != 3)
		return 2;
	plain_open();
	clGetDeviceInfo(plain_device, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm, NULL);
	has_svm = svm;
	kernels = plain_build(source);

	uint64_t first = strtoull(words[1], NULL, 10);

	for (uint64_t seed = first; seed < first + strtoull(words[2], NULL, 10); seed++)
		printf("%" PRIu64 " %016" PRIx64 "\n", seed, run_seed(seed));
	return 0;
}
