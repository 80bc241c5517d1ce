/* Programs whose launches have poor sizes. */
#include "programs.h"

enum { SIDE = 2048, BLENDS = 12, STEPS = 8 };

/* A light kernel over a picture, in work-groups of one item or of the driver's choice. */
void group_size(void)
{
	const size_t global[] = {SIDE, SIDE / 2};
	const size_t one[] = {1, 1};
	cl_command_queue queue = plain_queue(0);
	cl_mem picture = make_buffer(CL_MEM_READ_WRITE, sizeof(float) * SIDE * SIDE / 2, NULL);
	cl_int status = CL_SUCCESS;
	cl_kernel blend =
		clCreateKernel(plain_build("kernel void blend(global float *picture) {\n"
					   "  size_t x = get_global_id(0), y = get_global_id(1);\n"
					   "  picture[y * get_global_size(0) + x] = x * 0.5f + y;\n"
					   "}\n"),
			       "blend", &status);

	MUST(status);
	MUST(clSetKernelArg(blend, 0, sizeof(cl_mem), &picture));
	for (int i = 0; i < BLENDS; i++) {
		const size_t *local = variant_is("one") ? one : NULL;

		NAME_NEXT_LINE("launch_line");
		MUST(clEnqueueNDRangeKernel(queue, blend, 2, NULL, global, local, 0, NULL, NULL));
		/* A driver may compile the kernel at its first launch. */
		if (!i)
			MUST(clFinish(queue));
	}
	MUST(clFinish(queue));
}

/* Steps that each need the one before, or that do not, with one work-group or one for each unit. */
void group_count(void)
{
	cl_command_queue queue = plain_queue(0);
	struct task tasks[STEPS];

	tasks_lasting(tasks, STEPS, KERNEL_NS);
	if (variant_is("each-unit"))
		tasks->items *= plain_units();
	for (int i = 0; i < STEPS; i++)
		launch(queue, &tasks[variant_is("independent") ? i : 0]);
	MUST(clFinish(queue));
}
