/* Pairs of commands that look like a race, and their twins that are one. */
#include "programs.h"

enum { WORDS = 1024, BYTES = 4 * WORDS };

/* `store` hides a write from whoever reads only a kernel's own body. */
static const char source[] =
	"void store(global uint *to, uint value) { *to = value; }\n"
	"kernel void sloppy(global uint *in, global uint *out) { *out = *in; }\n"
	"kernel void tidy(const global uint *in, global uint *out) { *out = *in; }\n"
	"kernel void hidden(global uint *out, global uint *in) { store(out, *in); }\n"
	"kernel void lone(global uint *out, const global uint *in) { store(out, *in); }\n"
	"kernel void assign(global uint *out, global uint *in) { *out = *in; }\n"
	"kernel void upper(global uint *out, global uint *in) { out[512] = *in; }\n";

static cl_command_queue queues[2];
static cl_program program;
static cl_mem shared;
static cl_uint host[WORDS];

static void set_up(cl_mem_flags flags)
{
	queues[0] = plain_queue(0);
	queues[1] = plain_queue(0);
	shared = make_buffer(flags, BYTES, NULL);
	if (!variant_is("linked")) {
		program = plain_build(source);
		return;
	}

	cl_program object =
		clCreateProgramWithSource(plain_context, 1, &(const char *){source}, NULL, NULL);
	cl_int status = CL_SUCCESS;

	MUST(clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
	program = clLinkProgram(plain_context, 0, NULL, "", 1, &object, NULL, NULL, &status);
	MUST(status);
}

/* Its first argument is the shared buffer. */
static cl_kernel kernel_named(const char *name)
{
	cl_kernel kernel = make_kernel(program, name);

	give_buffer(kernel, 0, shared);
	give_buffer(kernel, 1, make_buffer(CL_MEM_READ_WRITE, BYTES, NULL));
	return kernel;
}

static void read_shared(void)
{
	MUST(clEnqueueReadBuffer(queues[1], shared, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
}

void unsure_write(void)
{
	set_up(variant_is("write-only") ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE);
	launch_one(queues[0],
		   kernel_named(variant_is("linked")          ? "tidy"
				: variant_is("assigned")      ? "assign"
				: variant_is("write-only")    ? "hidden"
				: variant_is("only-writable") ? "lone"
				: variant_is("halves")        ? "upper"
							      : "sloppy"),
		   NULL);
	if (variant_is("read-back") || variant_is("write-only"))
		read_shared();
	else
		launch_one(queues[1], kernel_named("tidy"), NULL);
	finish_all(queues, 2);
}

/* Before OpenCL 2.1, a launch without work-items is refused. */
void never_ran(void)
{
	set_up(CL_MEM_READ_WRITE);

	cl_kernel writer = kernel_named("assign");

	if (variant_is("empty")) {
		clEnqueueNDRangeKernel(queues[0], writer, 1, NULL, &(size_t){0}, NULL, 0, NULL,
				       NULL);
	} else {
		cl_event gate = clCreateUserEvent(plain_context, NULL);

		launch_one(queues[0], writer, gate);
		MUST(clSetUserEventStatus(gate, variant_is("cancelled") ? -1 : CL_COMPLETE));
	}
	read_shared();
	clFinish(queues[0]);
}

void replaced_argument(void)
{
	set_up(CL_MEM_READ_WRITE);

	cl_kernel writer = kernel_named("assign");

	if (variant_is("by-usm"))
		give_usm(writer, 0, usm_memory(BYTES));
	launch_one(queues[0], writer, NULL);
	read_shared();
	finish_all(queues, 2);
}

/* A driver may grant an in-order queue, which the program may not rely on. */
void race_in_one_queue(void)
{
	cl_command_queue queue = plain_queue(
		CL_QUEUE_PROFILING_ENABLE |
		(variant_is("out-of-order") ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));

	set_up(CL_MEM_READ_WRITE);
	launch_one(queue, kernel_named("assign"), NULL);
	launch_one(queue, kernel_named("tidy"), NULL);
	MUST(clFinish(queue));
}
