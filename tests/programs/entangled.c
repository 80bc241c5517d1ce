/*
 * entangled CASE [SEED]: programs whose commands are hard to put in order. Most would hang if each
 * command simply waited for the one enqueued before it. Each prints "done" at its end, and is
 * killed if it takes too long.
 */
#include "plain.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 20000, LAUNCHES = 8, LIMIT_SECONDS = 60 };

static cl_command_queue queues[3]; /* the last is out of order */
static unsigned seed;
static sem_t signalled;

static cl_event user_event(void)
{
	cl_int status = CL_SUCCESS;
	cl_event event = clCreateUserEvent(plain_context, &status);

	MUST(status);
	return event;
}

/* Each launch has a buffer of its own, so none races. `after` may be NULL. */
static cl_event launch(cl_command_queue queue, cl_event after)
{
	struct task task = plain_task(ROUNDS, 1);
	cl_event event = NULL;

	plain_launch(queue, &task, after ? &after : NULL, &event);
	return event;
}

static void await(cl_event event)
{
	MUST(clWaitForEvents(1, &event));
}

static void open_after_another(cl_event gate, cl_command_queue queue)
{
	await(launch(queue, NULL));
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void gate_opens_later(void)
{
	cl_event gate = user_event();

	launch(queues[0], gate);
	launch(queues[0], NULL);
	open_after_another(gate, queues[1]);
}

static void gate_behind_others(void)
{
	cl_event gate = user_event();
	cl_event marker = NULL;

	MUST(clEnqueueBarrierWithWaitList(queues[2], 1, &gate, NULL));
	launch(queues[2], NULL);
	MUST(clEnqueueMarkerWithWaitList(queues[2], 0, NULL, &marker));
	launch(queues[0], marker);
	open_after_another(gate, queues[1]);
}

static void gate_on_one_queue(void)
{
	cl_event gate = user_event();

	launch(queues[2], gate);
	open_after_another(gate, queues[2]);
}

static void many_gates(void)
{
	cl_event gates[100];
	cl_event done[100];

	for (int i = 0; i < 100; i++)
		done[i] = launch(queues[2], gates[i] = user_event());
	for (int i = 100; i--;) {
		open_after_another(gates[i], queues[i % 2]);
		await(done[i]);
	}
}

/* Nothing would hang here, but all is enqueued before anything can run. */
static void starting_gate(void)
{
	cl_event gate = user_event();

	for (int i = 0; i < LAUNCHES; i++)
		launch(queues[i % 2], i < 2 ? gate : NULL);
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* The error must not spread to a command that has nothing to do with it. */
static void failed_gate(void)
{
	cl_event gate = user_event();

	launch(plain_queue(0), gate);
	MUST(clSetUserEventStatus(gate, CL_INVALID_VALUE));
	await(launch(queues[1], NULL));
}

static void *read_behind(void *gate)
{
	struct task task = plain_task(1, 1);
	cl_uint value = 0;

	sem_post(&signalled);
	MUST(clEnqueueReadBuffer(queues[0], task.buffer, CL_TRUE, 0, sizeof(value), &value, 1, gate,
				 NULL));
	return NULL;
}

static void blocked_thread(void)
{
	cl_event gate = user_event();
	pthread_t thread;

	pthread_create(&thread, NULL, read_behind, &gate);
	sem_wait(&signalled);
	for (int i = 0; i < LAUNCHES; i++)
		await(launch(queues[1], NULL));
	open_after_another(gate, queues[1]);
	pthread_join(thread, NULL);
}

static void *launch_and_read(void *unused)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = plain_task(ROUNDS, 1);

	for (cl_uint i = 1; i <= LAUNCHES; i++) {
		plain_launch(queue, &task, NULL, NULL);
		if (i % 4 == 0 && plain_read(queue, &task) != i)
			abort();
	}
	MUST(clReleaseCommandQueue(queue));
	return NULL;
}

static void threads(void)
{
	pthread_t each[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&each[i], NULL, launch_and_read, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(each[i], NULL);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int state, void *gate)
{
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void callback_opens_gate(void)
{
	cl_event gate = user_event();

	launch(queues[0], gate);
	MUST(clSetEventCallback(launch(queues[1], NULL), CL_COMPLETE, open_gate, gate));
	MUST(clFlush(queues[1]));
}

static void CL_CALLBACK launch_next(cl_event event, cl_int state, void *left)
{
	int *count = left;
	cl_command_queue queue = queues[*count % 2];

	if (!--*count) {
		sem_post(&signalled);
		return;
	}

	cl_event next = launch(queue, NULL);

	MUST(clFlush(queue));
	MUST(clSetEventCallback(next, CL_COMPLETE, launch_next, left));
}

static void callbacks_enqueue(void)
{
	static int left = LAUNCHES;

	launch_next(NULL, CL_COMPLETE, &left);
	await(launch(queues[2], NULL));
	sem_wait(&signalled);
}

static void CL_CALLBACK take_lock(cl_event event, cl_int state, void *lock)
{
	pthread_mutex_lock(lock);
	pthread_mutex_unlock(lock);
	sem_post(&signalled);
}

/* Both wait for the gate, so that the callback cannot run inside clSetEventCallback. */
static void callback_takes_lock(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	cl_event gate = user_event();

	pthread_mutex_lock(&lock);
	MUST(clSetEventCallback(launch(queues[0], gate), CL_COMPLETE, take_lock, &lock));
	MUST(clFlush(queues[0]));

	cl_event other = launch(queues[1], gate);

	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	await(other);
	pthread_mutex_unlock(&lock);
	sem_wait(&signalled);
}

static void CL_CALLBACK wait_for_signal(void *unused)
{
	sem_wait(&signalled);
}

static void native_kernel_waits(void)
{
	MUST(clEnqueueNativeKernel(queues[0], wait_for_signal, &seed, sizeof(seed), 0, NULL, NULL,
				   0, NULL, NULL));
	launch(queues[0], NULL);
	await(launch(queues[1], NULL));
	sem_post(&signalled);
}

/* Some drivers start nothing before a flush. */
static void unflushed_queues(void)
{
	cl_command_queue released = plain_queue(0);

	launch(released, NULL);
	MUST(clReleaseCommandQueue(released));
	launch(queues[0], launch(queues[2], NULL));
	await(launch(queues[1], NULL));
}

static void two_contexts(void)
{
	struct task first = plain_task(ROUNDS, 1);

	plain_open();

	cl_command_queue queue = plain_queue(0);

	for (int i = 0; i < LAUNCHES; i++) {
		plain_launch(queues[0], &first, NULL, NULL);
		launch(queue, NULL);
	}
	MUST(clFinish(queue));
}

/* The one wrong program: its reads do not wait for its kernels, which are on another queue. */
static void race(void)
{
	struct task task = plain_task(ROUNDS, 1);
	size_t bytes = 0;
	int stale = 0;

	MUST(clGetMemObjectInfo(task.buffer, CL_MEM_SIZE, sizeof(bytes), &bytes, NULL));

	cl_uint *cells = malloc(bytes);

	for (cl_uint i = 1; cells && i <= LAUNCHES; i++) {
		plain_launch(queues[0], &task, NULL, NULL);
		MUST(clEnqueueReadBuffer(queues[1], task.buffer, CL_TRUE, 0, bytes, cells, 0, NULL,
					 NULL));
		stale += *cells != i;
	}
	printf("stale=%d\n", stale);
	free(cells);
}

/* It goes on until there is a file named "stop". */
static void until_stopped(void)
{
	struct task tasks[] = {plain_task(10 * ROUNDS, 1), plain_task(10 * ROUNDS, 1)};

	while (access("stop", F_OK) != 0) {
		for (int i = 0; i < LAUNCHES; i++)
			plain_launch(queues[i % 2], &tasks[i % 2], NULL, NULL);
		MUST(clFlush(queues[1]));
		MUST(clFinish(queues[0]));
		MUST(clFinish(queues[1]));
	}
}

enum { STEPS = 150, GATES = 6 };

/* `gates` has a bit for each of the user events that it cannot start without. */
struct step {
	cl_event event;
	unsigned gates;
};

static unsigned below(unsigned limit)
{
	return (unsigned)rand_r(&seed) % limit;
}

static struct step enqueue_any(struct step after)
{
	static unsigned all[3] = {0};
	static unsigned barriers[3];
	unsigned at = below(3);
	unsigned kind = below(6);
	cl_uint count = after.event != NULL;
	const cl_event *list = count ? &after.event : NULL;
	struct step step = {NULL, after.gates | barriers[at]};

	if (kind == 0)
		MUST(clEnqueueMarkerWithWaitList(queues[at], count, list, &step.event));
	else if (kind == 1)
		MUST(clEnqueueBarrierWithWaitList(queues[at], count, list, &step.event));
	else
		step.event = launch(queues[at], after.event);
	MUST(clFlush(queues[at]));
	/* PoCL has markers and barriers wait for their whole queue, even with a list. */
	step.gates |= at < 2 || kind < 2 ? all[at] : 0;
	all[at] |= step.gates;
	barriers[at] = kind == 1 ? step.gates : barriers[at];
	return step;
}

/* Now and then it waits for a command that is free to run, or sets a user event. */
static void random_steps(void)
{
	struct step steps[STEPS] = {{NULL}};
	cl_event gates[STEPS / GATES + 1];
	unsigned made = 0;
	unsigned closed = 0;

	for (unsigned i = 1; i < STEPS; i++) {
		struct step after = below(3) ? steps[0] : steps[i - 1 - below(i < 8 ? i : 8)];
		unsigned gate = made ? below(made) : 0;

		if (i % GATES == 0) {
			closed |= 1U << made;
			after = (struct step){gates[made] = user_event(), 1U << made};
			made++;
		}
		steps[i] = enqueue_any(after);
		if (!(steps[i].gates & closed) && !below(2))
			await(steps[i].event);
		for (unsigned bit = gate; below(3) && bit < made; bit++)
			if (closed & 1U << bit) {
				MUST(clSetUserEventStatus(gates[bit], CL_COMPLETE));
				closed &= ~(1U << bit);
			}
	}
	for (unsigned bit = 0; bit < made; bit++)
		if (closed & 1U << bit)
			MUST(clSetUserEventStatus(gates[bit], CL_COMPLETE));
}

/*
 * The first kernel spins until the second sets a flag. With seed 2 the second has other memory, and
 * the first ends when the file "stop" is there.
 */
static void spinning_kernel(void)
{
	cl_program program =
		plain_build("kernel void await(global volatile uint *flag) { while (!*flag); }\n"
			    "kernel void raise(global volatile uint *flag) { *flag = 1; }");
	struct task waiter = plain_task(1, 1);
	struct task raiser = seed == 2 ? plain_task(1, 1) : waiter;
	/* On a CPU device this stays the buffer's own memory. */
	volatile cl_uint *flag = clEnqueueMapBuffer(queues[0], waiter.buffer, CL_TRUE, CL_MAP_READ,
						    0, sizeof(*flag), 0, NULL, NULL, NULL);

	waiter.kernel = clCreateKernel(program, "await", NULL);
	raiser.kernel = clCreateKernel(program, "raise", NULL);
	MUST(clSetKernelArg(waiter.kernel, 0, sizeof(cl_mem), &waiter.buffer));
	MUST(clSetKernelArg(raiser.kernel, 0, sizeof(cl_mem), &raiser.buffer));
	plain_launch(queues[0], &waiter, NULL, NULL);
	MUST(clFlush(queues[0]));
	plain_launch(queues[1], &raiser, NULL, NULL);
	MUST(clFlush(queues[1]));
	if (seed != 2)
		return;
	while (access("stop", F_OK) != 0)
		usleep(10000);
	*flag = 1;
}

/* Some drivers make this queue an in-order one, and say so. */
static void race_on_one_queue(void)
{
	struct task task = plain_task(ROUNDS, 1);

	queues[2] = plain_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
	MUST(clEnqueueFillBuffer(queues[2], task.buffer, &seed, sizeof(seed), 0, sizeof(seed), 0,
				 NULL, NULL));
	plain_read(queues[2], &task);
}

int main(int count, char **words)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {{"gate-opens-later", gate_opens_later},
		     {"gate-behind-others", gate_behind_others},
		     {"gate-on-one-queue", gate_on_one_queue},
		     {"many-gates", many_gates},
		     {"starting-gate", starting_gate},
		     {"failed-gate", failed_gate},
		     {"blocked-thread", blocked_thread},
		     {"threads", threads},
		     {"callback-opens-gate", callback_opens_gate},
		     {"callbacks-enqueue", callbacks_enqueue},
		     {"callback-takes-lock", callback_takes_lock},
		     {"native-kernel-waits", native_kernel_waits},
		     {"unflushed-queues", unflushed_queues},
		     {"two-contexts", two_contexts},
		     {"race", race},
		     {"race-on-one-queue", race_on_one_queue},
		     {"spinning-kernel", spinning_kernel},
		     {"until-stopped", until_stopped},
		     {"random", random_steps}};

	for (size_t i = 0; count > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(cases[i].name, words[1]) != 0)
			continue;
		seed = count > 2 ? (unsigned)strtoul(words[2], NULL, 10) : 1;
		alarm(LIMIT_SECONDS);
		sem_init(&signalled, 0, 0);
		plain_open();
		for (int at = 0; at < 3; at++)
			queues[at] =
				plain_queue(at == 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
		cases[i].run();
		for (int at = 0; at < 3; at++)
			MUST(clFinish(queues[at]));
		puts("done");
		return 0;
	}
	fputs("Usage: entangled CASE [SEED]\n", stderr);
	return 2;
}
