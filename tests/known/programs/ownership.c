/* Programs that leave memory mapped, share a kernel between threads, or keep what they make. */
#include "programs.h"

#include <CL/cl_ext.h>
#include <pthread.h>

enum { BYTES = 8192, HALF = BYTES / 2, ROUNDS = 150, TURNS = 10 };

static const char source[] =
	"kernel void stamp(global uint *out, uint tag) { out[get_global_id(0)] = tag; }\n"
	"kernel void copy(global uint *out, global const uint *in) { *out = *in; }\n";

static cl_program program;
static cl_command_queue queue;
static cl_kernel stamp;
static cl_mem buffer;
static char host[BYTES];

static void give(cl_kernel kernel, cl_uint index, cl_mem memory)
{
	MUST(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory));
}

static void give_tag(cl_kernel kernel, cl_uint tag)
{
	MUST(clSetKernelArg(kernel, 1, sizeof(tag), &tag));
}

static void set_up(void)
{
	program = plain_build(source);
	queue = plain_queue(0);
	stamp = clCreateKernel(program, "stamp", NULL);
	buffer = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	give(stamp, 0, buffer);
	give_tag(stamp, 0);
}

static __attribute__((noinline)) void run(cl_kernel kernel)
{
	const size_t items = 1;

	NAME_NEXT_LINE("launch_line");
	MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static __attribute__((noinline)) void *map(cl_map_flags flags, size_t bytes)
{
	cl_int error = CL_SUCCESS;

	NAME_NEXT_LINE("map_line");
	void *at = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, bytes, 0, 0, 0, &error);

	MUST(error);
	return at;
}

static void unmap(void *mapped)
{
	MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

static cl_mem half_at(size_t offset)
{
	return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
				 &(cl_buffer_region){offset, HALF}, NULL);
}

static void launch_on_svm(bool unmaps)
{
	void *memory = clSVMAlloc(plain_context, CL_MEM_READ_WRITE, BYTES, 0);

	MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, memory, BYTES, 0, NULL, NULL));
	if (unmaps)
		MUST(clEnqueueSVMUnmap(queue, memory, 0, NULL, NULL));
	MUST(clSetKernelArgSVMPointer(stamp, 0, memory));
	run(stamp);
}

void mapped_early(void)
{
	set_up();
	for (int i = 0; i < ROUNDS && (variant_is("kernel") || variant_is("unmapped")); i++) {
		void *mapped = map(CL_MAP_READ, BYTES);

		if (variant_is("unmapped"))
			unmap(mapped);
		run(stamp);
	}
	if (variant_is("transfer")) {
		map(CL_MAP_WRITE, HALF);
		MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, HALF - 1, 2, host, 0, NULL, NULL));
	} else if (variant_is("sub-buffer")) {
		give(stamp, 0, half_at(HALF));
		map(CL_MAP_WRITE, BYTES);
		run(stamp);
	} else if (variant_is("svm") || variant_is("svm-unmapped")) {
		launch_on_svm(variant_is("svm-unmapped"));
	}
	MUST(clFinish(queue));
}

static void unmap_while_held_back(void)
{
	cl_command_queue other = plain_queue(0);
	cl_event gate = clCreateUserEvent(plain_context, NULL);
	void *mapped = map(CL_MAP_WRITE, BYTES);

	MUST(clEnqueueFillBuffer(other, buffer, "x", 1, 0, BYTES, 1, &gate, NULL));
	unmap(mapped);
	MUST(clFinish(queue));
	MUST(clSetUserEventStatus(gate, CL_COMPLETE));
	MUST(clFinish(other));
}

/* Commands that only read beside a reader, use other bytes, or take a mapping as host memory. */
void mapped_legally(void)
{
	set_up();

	cl_kernel copy = clCreateKernel(program, "copy", NULL);
	cl_mem other = make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	void *mapped = map(CL_MAP_READ, BYTES);

	give(copy, 0, other);
	give(copy, 1, buffer);
	run(copy);
	unmap(mapped);
	mapped = map(CL_MAP_READ | CL_MAP_WRITE, HALF);
	MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, HALF, HALF, host, 0, NULL, NULL));
	MUST(clEnqueueReadBuffer(queue, other, CL_TRUE, 0, HALF, mapped, 0, NULL, NULL));
	give(stamp, 0, half_at(HALF));
	run(stamp);
	unmap(mapped);
	unmap_while_held_back();
}

static pthread_barrier_t barrier;

/* Each of the two threads takes the step in its turn, so that no two calls run at once. */
static void take_step(int thread, cl_kernel kernel, bool sets, bool launches)
{
	for (int turn = 0; turn < 2; turn++) {
		if (turn == thread && sets)
			give_tag(kernel, variant_is("same-value") ? 0 : 1 + (cl_uint)thread);
		if (turn == thread && launches)
			run(kernel);
		pthread_barrier_wait(&barrier);
	}
}

/* The first thread is held up between setting and launching, while the other goes on. */
static void overtake(int thread)
{
	if (!thread && variant_is("overtaken"))
		run(stamp);
	if (!thread)
		give_tag(stamp, 1);
	pthread_barrier_wait(&barrier);
	for (cl_uint i = 0; thread && i < ROUNDS; i++) {
		give_tag(stamp, 2 + i);
		run(stamp);
	}
	pthread_barrier_wait(&barrier);
	if (!thread)
		run(stamp);
}

// cppcheck-suppress constParameter ; pthread_create gives its type
static void *use_kernel(void *second)
{
	int thread = second != NULL;
	cl_kernel kernel =
		variant_is("own-kernels") ? clCreateKernel(program, "stamp", NULL) : stamp;

	if (kernel != stamp)
		give(kernel, 0, buffer);
	if (variant_is("overtaken") || variant_is("set-up")) {
		overtake(thread);
		return NULL;
	}
	for (int i = 0; i < TURNS; i++) {
		if (variant_is("in-turn")) {
			take_step(thread, kernel, true, true);
		} else if (variant_is("handed-over")) {
			take_step(thread, kernel, i % 2 == thread, false);
			take_step(thread, kernel, false, i % 2 != thread);
		} else {
			take_step(thread, kernel, true, false);
			take_step(thread, kernel, false, true);
		}
	}
	return NULL;
}

void shared_kernel(void)
{
	pthread_t second;

	set_up();
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&second, NULL, use_kernel, &barrier);
	use_kernel(NULL);
	pthread_join(second, NULL);
	MUST(clFinish(queue));
}

static void allocate_usm(bool frees)
{
	void *memory = ((clDeviceMemAllocINTEL_fn)extension_function("clDeviceMemAllocINTEL"))(
		plain_context, plain_device, NULL, BYTES, 0, NULL);

	if (frees)
		MUST(((clMemFreeINTEL_fn)extension_function("clMemFreeINTEL"))(plain_context,
									       memory));
}

static void allocate_svm(int round)
{
	void *memory = clSVMAlloc(plain_context, CL_MEM_READ_WRITE, BYTES, 0);

	if (variant_is("svm-freed") && round % 4)
		MUST(clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, 0, NULL, NULL));
	else if (variant_is("svm-freed"))
		clSVMFree(plain_context, memory);
}

static __attribute__((noinline)) void make_tile(void)
{
	give(stamp, 0, clCreateBuffer(plain_context, CL_MEM_READ_WRITE, BYTES, NULL, NULL));
}

/* Tiles are the program's result, which it keeps until it exits. */
void kept_objects(void)
{
	set_up();
	for (int i = 0; i < ROUNDS; i++) {
		if (variant_is("tiles"))
			make_tile();
		else if (variant_is("svm") || variant_is("svm-freed"))
			allocate_svm(i);
		else
			allocate_usm(variant_is("usm-freed"));
		run(stamp);
	}
	MUST(clFinish(queue));
}

/* Each job has a context and a program of its own, and none runs a kernel. */
void jobs(void)
{
	const char *text = source;

	for (int i = 0; i < ROUNDS; i++) {
		cl_context context = variant_is("library") ? plain_context
							   : clCreateContext(NULL, 1, &plain_device,
									     NULL, NULL, NULL);

		NAME_NEXT_LINE("program_line");
		program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
		if (variant_is("library"))
			continue;
		if (!variant_is("programs"))
			MUST(clReleaseProgram(program));
		if (variant_is("contexts"))
			MUST(clRetainContext(context));
		MUST(clReleaseContext(context));
	}
}
