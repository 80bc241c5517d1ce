/* Programs for `try`: `tried CASE [HOW]`. */
#include "plain.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { CHAINS = 2, SPINS = 40000, CELLS = 64 };

static const char source[] =
	"kernel void await(volatile global uint *cells) {\n"
	"  for (uint i = 0; i < 10000000 && !atomic_or(cells + 1, 0); i++) ;\n"
	"  cells[0] = cells[1];\n"
	"}\n"
	"kernel void signal(volatile global uint *cells) { atomic_xchg(cells + 1, 1); }\n"
	"kernel void put(global uint *cells, uint value) { cells[0] = value; }\n";

static cl_command_queue queue;
static const char *how;

static cl_mem make_cells(void)
{
	cl_uint zeros[CELLS] = {0};
	cl_int status = CL_SUCCESS;
	cl_mem cells =
		clCreateBuffer(plain_context, CL_MEM_COPY_HOST_PTR, sizeof(zeros), zeros, &status);

	MUST(status);
	return cells;
}

static cl_kernel make_kernel(const char *name, cl_mem cells)
{
	static cl_program program;
	cl_int status = CL_SUCCESS;

	program = program ? program : plain_build(source);

	cl_kernel kernel = clCreateKernel(program, name, &status);

	MUST(status);
	MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &cells));
	return kernel;
}

static void launch(cl_command_queue own, cl_kernel kernel)
{
	MUST(clEnqueueTask(own, kernel, 0, NULL, NULL));
	MUST(clFlush(own));
}

static bool is(const char *word)
{
	return strcmp(how, word) == 0;
}

static void CL_CALLBACK note_done(cl_event event, cl_int state, void *done)
{
	*(atomic_bool *)done = true;
}

static void map_cells(cl_mem cells)
{
	cl_int status = CL_SUCCESS;
	void *mapped = clEnqueueMapBuffer(queue, cells, is("map"), CL_MAP_READ, 0, sizeof(cl_uint),
					  0, NULL, NULL, &status);

	MUST(status);
	if (!is("map"))
		MUST(clFinish(queue));
	MUST(clEnqueueUnmapMemObject(queue, cells, mapped, 0, NULL, NULL));
}

/* The memory is wiped as soon as the program may use it, so a late checksum would miss it. */
static void read_cells(cl_mem cells)
{
	static volatile cl_uint values[CELLS];
	static atomic_bool done;
	void *host = (void *)values;
	const size_t origin[3] = {0};
	cl_event event = NULL;

	if (strstr(how, "map")) {
		map_cells(cells);
		return;
	}
	if (is("rectangle"))
		MUST(clEnqueueReadBufferRect(queue, cells, CL_TRUE, origin, origin,
					     (size_t[]){4, 2, 1}, 16, 0, 32, 0, host, 0, NULL,
					     NULL));
	else
		MUST(clEnqueueReadBuffer(queue, cells, is("blocking"), 0, sizeof(cl_uint), host, 0,
					 NULL, is("callback") ? &event : NULL));
	if (is("callback")) {
		MUST(clSetEventCallback(event, CL_COMPLETE, note_done, &done));
		MUST(clFlush(queue));
		while (!atomic_exchange(&done, false))
			usleep(100);
	} else if (is("finish")) {
		MUST(clFinish(queue));
	}
	values[0] = 0;
}

/* The first kernel sees the second's flag only if both run at once. Nothing is printed. */
static void meet(void)
{
	cl_command_queue other = plain_queue(0);
	cl_mem cells = make_cells();
	cl_kernel second = make_kernel("signal", cells);

	launch(queue, make_kernel("signal", make_cells()));
	read_cells(cells);
	launch(queue, make_kernel("await", cells));
	launch(other, second);
	MUST(clFinish(other));
	read_cells(cells);
	MUST(clFinish(queue));
}

/* Returns the count of all launches. */
static cl_uint run_chains(int chains, int launches, cl_uint spins)
{
	struct task tasks[CHAINS];
	cl_uint count = 0;

	for (int i = 0; i < chains; i++)
		tasks[i] = plain_task(spins, 1);
	for (int i = 0; i < launches; i++)
		plain_launch(queue, &tasks[i % chains], NULL, NULL);
	MUST(clFinish(queue));
	for (int i = 0; i < chains; i++)
		count += plain_read(queue, &tasks[i]);
	return count;
}

static void chains(void)
{
	printf("launches %u\n", run_chains(CHAINS, *how ? (int)strtol(how, NULL, 10) : 8, SPINS));
}

static void chain(void)
{
	printf("launches %u\n", run_chains(1, *how ? (int)strtol(how, NULL, 10) : 8, SPINS));
}

/* A kernel and a build, each followed by a second of other set-up, come before the work. */
static void slow_start(void)
{
	cl_mem cells = make_cells();

	run_chains(1, 1, 1);
	sleep(1);
	make_kernel("signal", cells);
	run_chains(1, 1, 1);
	sleep(1);
	run_chains(1, 2, 1);
}

static void put_and_read(cl_uint value)
{
	cl_mem cells = make_cells();
	cl_kernel kernel = make_kernel("put", cells);

	MUST(clSetKernelArg(kernel, 1, sizeof(value), &value));
	launch(queue, kernel);
	MUST(clEnqueueReadBuffer(queue, cells, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL));
}

static void noisy(void)
{
	int64_t start_ns = plain_now_ns();
	cl_uint random = 0;

	if (getrandom(&random, sizeof(random), 0) < 0)
		exit(1);
	put_and_read(random);
	chains();
	printf("seed %u\ntook %.1f s\n", random, (double)(plain_now_ns() - start_ns) / 1e9);
}

/* Fails unless its input begins with HOW. */
static void input(void)
{
	char line[64] = "";

	put_and_read(1);
	if (!fgets(line, sizeof(line), stdin) || strncmp(line, how, strlen(how)) != 0)
		exit(3);
}

static void failing(void)
{
	chains();
	fputs("the solver has diverged\n", stderr);
	if (is("abort"))
		abort();
	exit(3);
}

static void endless(void)
{
	struct task task = plain_task(SPINS, 1);

	for (;;) {
		plain_launch(queue, &task, NULL, NULL);
		printf("count %u\n", plain_read(queue, &task));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {{"meet", meet},       {"chains", chains},
		     {"chain", chain},     {"slow-start", slow_start},
		     {"noisy", noisy},     {"input", input},
		     {"failing", failing}, {"endless", endless}};

	how = argc > 2 ? argv[2] : "";
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++)
		if (strcmp(argv[1], cases[i].name) == 0) {
			plain_open();
			queue = plain_queue(0);
			cases[i].run();
			return 0;
		}
	fputs("usage: tried CASE [HOW]\n", stderr);
	return 2;
}
