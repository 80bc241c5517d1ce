/* A loop of kernels so short that timing each one would slow it. */
#include "programs.h"

/* Waits are rare, since the layer may time a whole burst again after a long one. */
enum { KINDS = 4, TURNS = 5000, FEW_TURNS = 50, SLOW_TURNS = 300, TURNS_PER_WAIT = 500 };

static struct task task_named(cl_program program, const char *name, const struct task *like)
{
	cl_int status = CL_SUCCESS;
	struct task task = {clCreateKernel(program, name, &status), like->buffer, like->items};

	MUST(status);
	MUST(clSetKernelArg(task.kernel, 0, sizeof(cl_mem), &task.buffer));
	return task;
}

/*
 * The number of kinds divides any power of two, so that timing every 32nd launch would find only
 * one of them. In "race", the second queue takes the first one's buffer for a single late turn.
 * In "slow", the kernels are long enough to be timed.
 */
void short_loop(void)
{
	static const char *const names[KINDS] = {"first", "second", "third", "fourth"};
	cl_program program = plain_build(
		"#define ADD (global uint *cells) { if (!get_global_id(0)) cells[0]++; }\n"
		"kernel void first ADD kernel void second ADD kernel void third ADD kernel void "
		"fourth ADD");
	const cl_command_queue queues[] = {plain_queue(0),
					   variant_is("race") ? plain_queue(0) : NULL};
	const struct task own[] = {plain_task(0, 1), plain_task(0, 1)};
	int count = queues[1] ? 2 : 1;
	int turns = variant_is("few") ? FEW_TURNS : variant_is("slow") ? SLOW_TURNS : TURNS;
	struct task tasks[KINDS];

	for (int i = 0; i < KINDS; i++)
		tasks[i] = variant_is("slow") ? task_lasting(MS)
					      : task_named(program, names[i], &own[i % count]);
	for (int turn = 0; turn < turns; turn++) {
		bool strays = turn == TURNS - TURNS_PER_WAIT / 2;

		MUST(clSetKernelArg(tasks[1].kernel, 0, sizeof(cl_mem),
				    &own[strays ? 0 : count - 1].buffer));
		for (int i = 0; i < KINDS; i++)
			plain_launch(queues[i % count], &tasks[i], NULL, NULL);
		if (turn % TURNS_PER_WAIT == TURNS_PER_WAIT - 1)
			finish_all(queues, count);
	}
	finish_all(queues, count);
}
