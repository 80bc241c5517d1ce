/*
 * A program that is hard on a watcher: `awkward HABIT NUMBER`. What it prints must not depend on
 * whether it is watched.
 */
#include "plain.h"

#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* Longer than a viewer takes to notice that a process has hung up. */
#define PAUSE_US 400000
#define RELAY_LEGS 20000
#define GROWTH_BYTES (4 << 20)

static int number;
static cl_command_queue queue;
static struct task task;

static void set_up(cl_command_queue_properties properties)
{
	plain_open();
	queue = plain_queue(properties);
	task = plain_task(1, 1);
}

static void launch(int count)
{
	for (int i = 0; i < count; i++)
		plain_launch(queue, &task, NULL, NULL);
	MUST(clFinish(queue));
}

/* It makes one more command than it is told. */
static void conclude(void)
{
	launch(number);
	printf("counted %u\n", plain_read(queue, &task));
}

static void plain(void)
{
	set_up(0);
	conclude();
}

static void *go_on_later(void *unused)
{
	usleep(PAUSE_US);
	conclude();
	return NULL;
}

/* Other files then take the numbers, and nothing may be written to those. */
static void close_descriptors(void)
{
	set_up(0);
	launch(10);
	closefrom(STDERR_FILENO + 1);
	for (int i = 0; i < 8; i++)
		dup2(STDOUT_FILENO, STDERR_FILENO + 1 + i);
}

static void closing(void)
{
	close_descriptors();
	go_on_later(NULL);
}

static void closed_input(void)
{
	close(STDIN_FILENO);
	plain();
	printf("input is %s\n", fcntl(STDIN_FILENO, F_GETFD) < 0 ? "closed" : "open");
}

static void thread_exit(void)
{
	plain();
	pthread_exit(NULL);
}

/* Each thread starts the next and ends, so that a list of the threads is stale at once. */
static void *relay(void *unused)
{
	static int legs;
	pthread_t next;

	if (++legs == RELAY_LEGS)
		return go_on_later(NULL);
	MUST(pthread_create(&next, NULL, relay, NULL));
	pthread_detach(next);
	return NULL;
}

static void closing_thread_exit(void)
{
	close_descriptors();
	pthread_exit(relay(NULL));
}

static void *wait_for_ever(void *event)
{
	MUST(clWaitForEvents(1, event));
	return NULL;
}

/* The thread's stack is gone by the time that the program stands still, and looks as if it hung. */
static void cancelled_wait(void)
{
	enum { STACK_BYTES = 1 << 20 };
	void *stack =
		mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	set_up(0);
	launch(9);

	cl_event never = clCreateUserEvent(plain_context, NULL);
	cl_event gate = clCreateUserEvent(plain_context, NULL);

	MUST(pthread_attr_init(&attributes));
	MUST(pthread_attr_setstack(&attributes, stack, STACK_BYTES));
	MUST(pthread_create(&thread, &attributes, wait_for_ever, &never));
	MUST(pthread_cancel(thread));
	MUST(pthread_join(thread, NULL));
	MUST(mprotect(stack, STACK_BYTES, PROT_NONE));
	plain_launch(queue, &task, &gate, NULL);
	usleep(3 * PAUSE_US);
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	conclude();
}

static sem_t destructor_began, other_thread_finished;

static void wait_for_other_thread(cl_context context, void *unused)
{
	sem_post(&destructor_began);
	sem_wait(&other_thread_finished);
}

static void *finish_during_destructor(void *unused)
{
	sem_wait(&destructor_began);
	conclude();
	sem_post(&other_thread_finished);
	return NULL;
}

/*
 * A destructor callback waits for a thread that calls clFinish, as it would for a mutex. A
 * watcher's event of the marker is the last thing to keep the context alive.
 */
static void waiting_destructor(void)
{
	pthread_t thread;

	set_up(0);
	MUST(sem_init(&destructor_began, 0, 0) || sem_init(&other_thread_finished, 0, 0));
	MUST(pthread_create(&thread, NULL, finish_during_destructor, NULL));
	plain_context = clCreateContext(NULL, 1, &plain_device, NULL, NULL, NULL);
	MUST(clSetContextDestructorCallback(plain_context, wait_for_other_thread, NULL));

	cl_command_queue brief = plain_queue(0);
	cl_event gate = clCreateUserEvent(plain_context, NULL);

	MUST(clEnqueueMarkerWithWaitList(brief, 1, &gate, NULL));
	MUST(clReleaseCommandQueue(brief));
	MUST(clReleaseContext(plain_context));
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	MUST(clReleaseEvent(gate));
	MUST(pthread_join(thread, NULL));
}

static void say_buffer_gone(cl_mem memory, void *unused)
{
	puts("buffer gone");
}

static sem_t context_gone;
static pid_t destroying_thread;

static void note_context_gone(cl_context context, void *unused)
{
	destroying_thread = gettid();
	sem_post(&context_gone);
}

/* A context that only a queue and a buffer will hold. */
static void set_up_brief_context(cl_command_queue_properties properties)
{
	plain_open();
	MUST(sem_init(&context_gone, 0, 0));
	plain_context = clCreateContext(NULL, 1, &plain_device, NULL, NULL, NULL);
	MUST(clSetContextDestructorCallback(plain_context, note_context_gone, NULL));
	queue = plain_queue(properties);
	task.buffer = clCreateBuffer(plain_context, 0, sizeof(cl_uint), NULL, NULL);
}

static void fill(const cl_event *after, cl_event *event)
{
	MUST(clEnqueueFillBuffer(queue, task.buffer, &(cl_uint){1}, sizeof(cl_uint), 0,
				 sizeof(cl_uint), after != NULL, after, event));
}

/* It never blocks. With a driver that has no threads, each release is the last one. */
static void polled_release(void)
{
	cl_event event = NULL;

	set_up_brief_context(0);
	MUST(clSetMemObjectDestructorCallback(task.buffer, say_buffer_gone, NULL));
	fill(NULL, &event);
	MUST(clFlush(queue));
	for (cl_int state = CL_QUEUED; state != CL_COMPLETE;)
		MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
				    NULL));
	MUST(clReleaseEvent(event));
	MUST(clReleaseMemObject(task.buffer));
	MUST(clReleaseCommandQueue(queue));
	MUST(clReleaseContext(plain_context));
	puts(sem_trywait(&context_gone) == 0 ? "context gone" : "context still there");
}

/* All is released while commands wait. The driver's threads are there before the first of those. */
static void early_release(void)
{
	char tasks[256] = "";
	char destroyer[32];
	glob_t found;

	set_up_brief_context(number ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
	MUST(glob("/proc/self/task/*/", 0, NULL, &found));
	for (size_t i = 0; i < found.gl_pathc; i++)
		strncat(tasks, found.gl_pathv[i], sizeof(tasks) - 1 - strlen(tasks));
	globfree(&found);

	cl_event gate = clCreateUserEvent(plain_context, NULL);

	for (int i = 0; i < 3; i++)
		fill(&gate, NULL);
	MUST(clReleaseMemObject(task.buffer));
	MUST(clReleaseCommandQueue(queue));
	MUST(clReleaseContext(plain_context));
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	MUST(clReleaseEvent(gate));
	sem_wait(&context_gone);
	snprintf(destroyer, sizeof(destroyer), "/%d/", (int)destroying_thread);
	printf("gone, on %s thread\n", strstr(tasks, destroyer) ? "the driver's" : "another");
}

/* Its exit handler runs after any that a watcher registers at the first command. */
static void last_words(void)
{
	set_up(0);
	MUST(atexit(conclude));
	launch(10);
}

/* Runs a function as a coroutine. Nothing around its stack may be touched. */
static void run_on_stack(void (*function)(void), size_t bytes)
{
	enum { GUARD_BYTES = 1 << 16, REGION_BYTES = 1 << 20 };
	static ucontext_t caller;
	static ucontext_t coroutine;
	static char *region;

	region = region ? region
			: mmap(NULL, REGION_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	MUST(mprotect(region, REGION_BYTES, PROT_NONE));
	MUST(mprotect(region + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE));
	MUST(getcontext(&coroutine));
	coroutine.uc_stack = (stack_t){.ss_sp = region + GUARD_BYTES, .ss_size = bytes};
	coroutine.uc_link = &caller;
	makecontext(&coroutine, function, 0);
	MUST(swapcontext(&caller, &coroutine));
}

static void launch_once(void)
{
	launch(1);
}

/* The first launch binds the functions, which takes more stack than the second has. */
static void small_stack(void)
{
	set_up(0);
	launch_once();
	run_on_stack(launch_once, (size_t)number);
	printf("counted %u\n", plain_read(queue, &task));
}

static void launch_below_an_array(void)
{
	volatile char *array = __builtin_alloca((size_t)number);

	launch(1);
	*array = 0;
}

/* Both launches are made at one address, but the frames above the second lie lower. */
static void shrinking_stack(void)
{
	enum { STACK_BYTES = 1 << 17 };

	set_up(0);
	for (int lost = STACK_BYTES; lost >= 0; lost -= STACK_BYTES) {
		number = 16 + lost;
		run_on_stack(launch_below_an_array, STACK_BYTES + (size_t)lost);
	}
	printf("counted %u\n", plain_read(queue, &task));
}

/* It falls back on an in-order queue. */
static void unordered_queue(void)
{
	cl_int status = CL_SUCCESS;

	set_up(0);
	clCreateCommandQueue(plain_context, plain_device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
			     &status);
	printf("refused with %d\n", status);
	conclude();
}

static void daemonic(void)
{
	MUST(daemon(1, 1));
	usleep(PAUSE_US);
	MUST(daemon(1, 1));
	plain();
}

/* Only a driver without threads survives this. */
static void late_daemon(void)
{
	set_up(0);
	launch(10);
	MUST(daemon(1, 1));
	go_on_later(NULL);
}

static void outliving(void)
{
	MUST(daemon(1, 1));
	set_up(0);
	launch(10);
	while (access("ended", F_OK) != 0)
		usleep(10000);
	conclude();
}

static void replacing(void)
{
	plain();
	execlp("awkward", "awkward", "plain", "10", NULL);
}

static void leave_unfinished(void)
{
	set_up(0);

	cl_event gate = clCreateUserEvent(plain_context, NULL);

	conclude();
	for (int i = 0; i < 10; i++)
		plain_launch(queue, &task, &gate, NULL);
}

static void killed(void)
{
	leave_unfinished();
	raise(SIGKILL);
}

static void exit_at_signal(int unused)
{
	exit(5); // NOLINT(bugprone-signal-handler): many programs do
}

/* The test layer raises the signal. */
static void exit_in_handler(void)
{
	leave_unfinished();
	signal(SIGALRM, exit_at_signal);
	MUST(clFlush(queue));
}

/* The driver's compiler has put in a handler. */
static void file_limit(void)
{
	plain_open();
	signal(SIGXFSZ, SIG_DFL);
	queue = plain_queue(0);
	task = plain_task(1, 1);
	conclude();
}

static void launch_and_wait(int count)
{
	for (int i = 0; i < count; i++) {
		cl_event event = NULL;

		plain_launch(queue, &task, NULL, &event);
		MUST(clWaitForEvents(1, &event));
		MUST(clReleaseEvent(event));
	}
}

/* So many commands wait for a user event, while 20,000 others pass them. */
static void held_back(void)
{
	set_up(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

	struct task held = plain_task(0, 1);
	cl_event gate = clCreateUserEvent(plain_context, NULL);

	launch_and_wait(1000);
	for (int i = 0; i < number; i++)
		plain_launch(queue, &held, &gate, NULL);

	size_t before = mallinfo2().uordblks;

	launch_and_wait(19000);
	puts(mallinfo2().uordblks < before + GROWTH_BYTES ? "flat" : "grown");
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	MUST(clFinish(queue));
	printf("counted %u\n", plain_read(queue, &task));
}

/* So many pairs of them, with a fill and a read on each. */
static void sub_devices(void)
{
	static const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
	cl_uint sum = 0;

	plain_open();

	cl_device_id whole = plain_device;

	for (int pair = 0; pair < number; pair++) {
		cl_device_id parts[2];

		MUST(clCreateSubDevices(whole, halves, 2, parts, NULL));
		plain_context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
		for (int i = 0; i < 2; i++) {
			plain_device = parts[i];
			queue = plain_queue(0);
			task.buffer = clCreateBuffer(plain_context, 0, sizeof(sum), NULL, NULL);
			MUST(clEnqueueFillBuffer(queue, task.buffer, &(cl_uint){1}, sizeof(sum), 0,
						 sizeof(sum), 0, NULL, NULL));
			sum += plain_read(queue, &task);
		}
	}
	printf("counted %u\n", sum);
}

static cl_program new_program(void)
{
	const char *source = "kernel void store(global uint *cells) { cells[0] = VALUE; }";

	return clCreateProgramWithSource(plain_context, 1, &source, NULL, NULL);
}

static cl_program build_with_value_1(void)
{
	set_up(0);

	cl_program program = new_program();

	MUST(clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL));
	return program;
}

static void print_value(cl_program program)
{
	task.kernel = clCreateKernel(program, "store", NULL);
	MUST(clSetKernelArg(task.kernel, 0, sizeof(cl_mem), &task.buffer));
	launch(1);
	printf("stored %u\n", plain_read(queue, &task));
}

/* A program that has a kernel cannot be built again, and keeps its binary. */
static void refused_build(void)
{
	cl_program program = build_with_value_1();

	clCreateKernel(program, "store", NULL);
	printf("refused with %d\n", clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL));
	program = plain_reload(program);
	MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	print_value(program);
}

static void compile_after_build(void)
{
	cl_program program = build_with_value_1();

	MUST(clCompileProgram(program, 0, NULL, "-DVALUE=2", 0, NULL, NULL, NULL, NULL));
	program = plain_reload(program);
	print_value(clLinkProgram(plain_context, 0, NULL, NULL, 1, &program, NULL, NULL, NULL));
}

static void build_per_device(void)
{
	size_t sizes[2] = {0};

	plain_open_devices(2);

	cl_program program = new_program();

	MUST(clBuildProgram(program, 1, &plain_device, "-DVALUE=1", NULL, NULL));
	MUST(clBuildProgram(program, 1, &plain_other_device, "-DVALUE=2", NULL, NULL));
	MUST(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(sizes), sizes, NULL));
	printf("binaries: %d and %d\n", sizes[0] > 0, sizes[1] > 0);
}

/* Writes each signal that it gets to the file "signals", and ends at the one that it is told. */
static void signals(void)
{
	sigset_t all;
	int got = 0;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);

	int log = open("signals", O_WRONLY | O_CREAT | O_TRUNC, 0666);

	while (got != number)
		if ((got = sigwaitinfo(&all, NULL)) > 0 && got != SIGCONT)
			dprintf(log, "%d\n", got);
	puts("saved");
	exit(3);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = {
		{"plain", plain},
		{"closing", closing},
		{"closed-input", closed_input},
		{"thread-exit", thread_exit},
		{"closing-thread-exit", closing_thread_exit},
		{"cancelled-wait", cancelled_wait},
		{"waiting-destructor", waiting_destructor},
		{"polled-release", polled_release},
		{"early-release", early_release},
		{"last-words", last_words},
		{"small-stack", small_stack},
		{"shrinking-stack", shrinking_stack},
		{"unordered-queue", unordered_queue},
		{"daemon", daemonic},
		{"late-daemon", late_daemon},
		{"outliving", outliving},
		{"replacing", replacing},
		{"killed", killed},
		{"exit-in-handler", exit_in_handler},
		{"file-limit", file_limit},
		{"held-back", held_back},
		{"sub-devices", sub_devices},
		{"refused-build", refused_build},
		{"compile-after-build", compile_after_build},
		{"build-per-device", build_per_device},
		{"signals", signals},
	};

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (size_t i = 0; argc == 3 && i < sizeof(habits) / sizeof(*habits); i++)
		if (strcmp(argv[1], habits[i].name) == 0) {
			number = (int)strtol(argv[2], NULL, 10);
			habits[i].run();
			return 0;
		}
	fputs("usage: awkward HABIT NUMBER\n", stderr);
	return 2;
}
