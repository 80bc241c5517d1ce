/*
 * Two kernels that share something in a way that their arguments' handles do not show. They take
 * turns on two queues, with or without wait lists. With "nothing", the lists are needless.
 */
#include "programs.h"

#include <CL/cl_icd.h>
#include <stdio.h>
#include <stdlib.h>

enum { BYTES = 4096, TURNS = 8 };

/* Each work-item keeps its own result, or the compiler would run only the last one. */
#define WORK(seed) "out[get_global_id(0)] = spin(" seed ", rounds);"
#define HEAD(name, parameter) "kernel void " name "(uint rounds, " parameter ", global uint *out) "
#define PRODUCE(parameter, body) SPIN_SOURCE HEAD("produce", parameter) "{" body "}\n"
#define CONSUME(parameter, value) HEAD("consume", parameter) "{" WORK(value) "}\n"
#define READER CONSUME("const global uint *in", "*in")
#define WRITER PRODUCE("global uint *to", "*to = " WORK("1"))
#define LINK "typedef struct { global uint *to; } link;\n"

enum { SHARED = 1 };

static cl_kernel produce, consume;

static cl_mem new_buffer(void)
{
	return make_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
}

static void build(const char *source, const char *options)
{
	cl_program program = clCreateProgramWithSource(plain_context, 1, &source, NULL, NULL);
	cl_uint length = (cl_uint)(calibrated("ROUNDS_PER_MS") * KERNEL_NS / MS);

	MUST(clBuildProgram(program, 0, NULL, options, NULL, NULL));
	produce = make_kernel(program, "produce");
	consume = make_kernel(program, "consume");
	for (int i = 0; i < 2; i++) {
		MUST(clSetKernelArg(i ? produce : consume, 0, sizeof(length), &length));
		give_buffer(i ? produce : consume, 2, new_buffer());
	}
}

static void give_both(cl_mem written, cl_mem read)
{
	give_buffer(produce, SHARED, written);
	give_buffer(consume, SHARED, read);
}

/* The driver's own function stands in for an extension that makes buffers. */
static cl_mem foreign_buffer(void)
{
	const cl_icd_dispatch *driver =
		*(const cl_icd_dispatch *const *)(const void *)plain_context;

	return driver->clCreateBuffer(plain_context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
}

/* No tool can know what a header on disk held when the driver read it. */
static void build_with_header(void)
{
	FILE *header = fopen("sharing.h", "w");

	if (!header || fputs(WRITER READER, header) < 0 || fclose(header) != 0)
		abort();
	build("#include \"sharing.h\"\n", "-I .");
	remove("sharing.h");
}

static void share_by_buffers(void)
{
	cl_mem buffer = variant_is("foreign-buffer") || variant_is("unread")
				? foreign_buffer()
				: make_buffer(variant_is("read-only-flag") ? CL_MEM_READ_ONLY
									   : CL_MEM_READ_WRITE,
					      BYTES, NULL);

	if (variant_is("unread"))
		build_with_header();
	else if (variant_is("cast"))
		build(PRODUCE("const global uint *to", "*(global uint *)to = " WORK("1")) READER,
		      "");
	else if (variant_is("read-only-flag"))
		build(PRODUCE("global uint *to", "global uint *copy = to; *copy = " WORK("1"))
			      READER,
		      "");
	else if (variant_is("output"))
		build(PRODUCE("int unused", "if (spin(1, rounds) == 7) printf(\"a\\n\");") HEAD(
			      "consume",
			      "int unused") "{ if (spin(2, rounds) == 7) printf(\"b\\n\"); }\n",
		      "");
	else if (variant_is("variable"))
		build("global uint state;\n" PRODUCE("int unused", "state = " WORK("1"))
			      CONSUME("int unused", "state"),
		      "-cl-std=CL2.0");
	else
		build(WRITER READER, "");
	if (variant_is("output") || variant_is("variable")) {
		MUST(clSetKernelArg(produce, SHARED, sizeof(cl_int), &(cl_int){0}));
		MUST(clSetKernelArg(consume, SHARED, sizeof(cl_int), &(cl_int){0}));
	} else if (variant_is("host-buffers")) {
		void *host = host_memory(BYTES);

		give_both(make_buffer(CL_MEM_USE_HOST_PTR, BYTES, host),
			  make_buffer(CL_MEM_USE_HOST_PTR, BYTES, host));
	} else {
		give_both(buffer, variant_is("nothing") ? new_buffer() : buffer);
	}
}

static void *new_svm(void)
{
	return clSVMAlloc(plain_context, CL_MEM_READ_WRITE, BYTES, 0);
}

/* A CPU driver follows such a pointer even if it was not told of it; any other must be told. */
static void give_link(void *target)
{
	cl_device_type type = 0;

	MUST(clGetDeviceInfo(plain_device, CL_DEVICE_TYPE, sizeof(type), &type, NULL));
	if (!(type & CL_DEVICE_TYPE_CPU))
		MUST(clSetKernelExecInfo(produce, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(target),
					 &target));
	if (variant_is("pointer-in-value")) {
		MUST(clSetKernelArg(produce, SHARED, sizeof(cl_ulong),
				    &(cl_ulong){(uintptr_t)target}));
		return;
	}

	void *link = new_svm();

	MUST(clEnqueueSVMMemcpy(plain_queue(0), CL_TRUE, link, &target, sizeof(target), 0, NULL,
				NULL));
	MUST(clSetKernelArgSVMPointer(produce, SHARED, link));
}

static void share_by_svm(void)
{
	cl_uint *memory = new_svm();

	build(variant_is("pointer-in-value")
		      ? PRODUCE("ulong to", "*(global uint *)to = " WORK("1")) READER
	      : variant_is("pointer-in-svm")
		      ? LINK PRODUCE("const global link *l", "*l->to = " WORK("1")) READER
		      : WRITER READER,
	      "");
	if (variant_is("svm-buffer")) {
		MUST(clSetKernelArgSVMPointer(produce, SHARED, memory));
		give_buffer(consume, SHARED, make_buffer(CL_MEM_USE_HOST_PTR, BYTES, memory));
		return;
	}
	give_link(memory);
	MUST(clSetKernelArgSVMPointer(consume, SHARED, memory));
}

/* The reader is given only the first half of the allocation, and the writer the second. */
static void share_before_pointer(void)
{
	cl_uint *memory = new_svm();

	build(PRODUCE("global uint *to", "to[-512] = " WORK("1")) READER, "");
	MUST(clSetKernelArgSVMPointer(produce, SHARED, memory + 512));
	give_buffer(consume, SHARED, make_buffer(CL_MEM_USE_HOST_PTR, BYTES / 2, memory));
}

static void take_turns(bool ordered)
{
	cl_command_queue queues[] = {plain_queue(0), plain_queue(0)};
	cl_event last = NULL;

	if (variant_is("usm")) {
		const void *memory = usm_memory(BYTES);

		build(WRITER READER, "");
		give_usm(produce, SHARED, memory);
		give_usm(consume, SHARED, memory);
	} else if (variant_is("before-pointer")) {
		share_before_pointer();
	} else if (variant_is("svm-buffer") || variant_is("pointer-in-value") ||
		   variant_is("pointer-in-svm")) {
		share_by_svm();
	} else {
		share_by_buffers();
	}
	/* A driver may compile a kernel at its first launch. */
	for (int i = 0; i < 2; i++) {
		launch_one(queues[i], i ? consume : produce, NULL);
		finish_all(queues, 2);
	}
	for (int i = 0; i < TURNS; i++)
		last = launch_one(queues[i % 2], i % 2 ? consume : produce, ordered ? last : NULL);
	finish_all(queues, 2);
}

void share_ordered(void)
{
	take_turns(true);
}

void share_unordered(void)
{
	take_turns(false);
}
