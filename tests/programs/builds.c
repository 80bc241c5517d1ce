/* Programs that would notice if a build were changed or repeated. The first argument names one. */
#include "plain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STORE "kernel void store(global uint *cells) { cells[0] = VALUE; }\n"
#define COPY "kernel void copy(MODE global uint *from, global uint *to) { to[0] = from[0]; }\n"

static cl_program create(const char *source)
{
	return clCreateProgramWithSource(plain_context, 1, &source, NULL, NULL);
}

static cl_program build(cl_program program, const char *options)
{
	MUST(clBuildProgram(program, 0, NULL, options, NULL, NULL));
	return program;
}

/* Gives each of the kernel's arguments the same buffer, and returns its first word afterwards. */
static cl_uint run(cl_kernel kernel)
{
	cl_command_queue queue = plain_queue(0);
	struct task task = plain_task(0, 1);
	cl_uint count = 0;

	task.kernel = kernel;
	MUST(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL));
	for (cl_uint i = 0; i < count; i++)
		MUST(clSetKernelArg(kernel, i, sizeof(cl_mem), &task.buffer));
	plain_launch(queue, &task, NULL, NULL);
	return plain_read(queue, &task);
}

static void print_stored(cl_program program)
{
	printf("stored %u\n", run(clCreateKernel(program, "store", NULL)));
}

static void write_header(int value)
{
	FILE *file = fopen("value.h", "w");

	if (!file || fprintf(file, "#define VALUE %d\n", value) < 0 || fclose(file))
		exit(1);
}

static cl_program build_with_header(int value)
{
	write_header(value);
	return build(create("#include \"value.h\"\n" STORE), "-I .");
}

/* An autotuner saves the binary of a variant that it built earlier. */
static void changed_header(void)
{
	cl_program first = build_with_header(16);

	write_header(64);
	print_stored(build(plain_reload(first), ""));
}

static void deleted_header(void)
{
	cl_program program = build_with_header(16);

	unlink("value.h");
	print_stored(build(plain_reload(program), ""));
}

/* The compiler counts its warnings on the standard error. The source is new to its cache. */
static void warning(void)
{
	char source[256];

	snprintf(source, sizeof(source), "#warning once\nconstant long now = %lld;\n" STORE,
		 (long long)plain_now_ns());
	print_stored(build(plain_reload(build(create(source), "-DVALUE=1")), ""));
}

static cl_uint context_references(void)
{
	cl_uint count = 0;

	MUST(clGetContextInfo(plain_context, CL_CONTEXT_REFERENCE_COUNT, sizeof(count), &count,
			      NULL));
	return count;
}

static void CL_CALLBACK say_destroyed(cl_context context, void *data)
{
	puts("context destroyed");
}

/* A kernel is asked about after its program's release. */
static void context_ends(void)
{
	char name[16];

	plain_context = clCreateContext(NULL, 1, &plain_device, NULL, NULL, NULL);
	MUST(clSetContextDestructorCallback(plain_context, say_destroyed, NULL));

	cl_program program = build(create(STORE), "-DVALUE=1");
	cl_kernel kernel = clCreateKernel(program, "store", NULL);
	cl_uint before = context_references();

	MUST(clReleaseProgram(program));
	clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof(name), name, NULL);
	printf("%u more references\n", context_references() - before);
	MUST(clReleaseKernel(kernel));
	MUST(clReleaseContext(plain_context));
	puts("released");
}

static void build_log(void)
{
	char log[256];

	MUST(clGetProgramBuildInfo(build(create(STORE), "-DVALUE=1"), plain_device,
				   CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL));
	printf("log: %s\n", log);
}

static void many_kernels(void)
{
	cl_program program = build(create(STORE), "-DVALUE=1");

	for (int i = 0; i < 100; i++)
		MUST(clReleaseKernel(clCreateKernel(program, "store", NULL)));
}

static cl_program copier(const char *options)
{
	return build(create(COPY), options);
}

static void copy(cl_program program)
{
	cl_kernel kernel = clCreateKernel(program, "copy", NULL);

	run(kernel);
	MUST(clReleaseKernel(kernel));
}

static void copy_twice(void)
{
	cl_program program = copier("-DMODE=const");

	copy(program);
	copy(program);
}

static void copy_after_rebuild(void)
{
	cl_program program = copier("-DMODE=const");

	MUST(clReleaseKernel(clCreateKernel(program, "copy", NULL)));
	copy(build(program, "-DMODE="));
}

static void copy_after_refusal(void)
{
	cl_program program = copier("-DMODE=");

	clCreateKernel(program, "copy", NULL);
	if (clBuildProgram(program, 0, NULL, "-DMODE=const", NULL, NULL) == CL_INVALID_OPERATION)
		copy(program);
}

static void copy_for_one_device(void)
{
	plain_open_devices(2);

	cl_program program = create(COPY);

	MUST(clBuildProgram(program, 1, &plain_other_device, "-DMODE=", NULL, NULL));
	MUST(clBuildProgram(program, 1, &plain_device, "-DMODE=const", NULL, NULL));
	copy(program);
}

static void CL_CALLBACK copy_when_built(cl_program program, void *data)
{
	copy(program);
}

static void copy_in_callback(void)
{
	MUST(clBuildProgram(create(COPY), 0, NULL, "-DMODE=const", copy_when_built, NULL));
}

static void copy_from_binary(void)
{
	copy(build(plain_reload(copier("-DMODE=const")), ""));
}

static void copy_linked(void)
{
	cl_program object = create("#include \"mode.h\"\n" COPY);
	cl_program header = create("#define MODE const\n");

	MUST(clCompileProgram(object, 0, NULL, "", 1, &header, &(const char *){"mode.h"}, NULL,
			      NULL));
	copy(clLinkProgram(plain_context, 0, NULL, "", 1, &object, NULL, NULL, NULL));
}

static void copy_including(const char *options)
{
	write_header(1);
	copy(build(create("#include \"value.h\"\n" COPY), options));
}

static void copy_with_unseen_header(void)
{
	copy_including("-I . -DMODE=const");
}

static void copy_as_driver_tells(void)
{
	copy_including("-I . -DMODE=const -cl-kernel-arg-info");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} programs[] = {{"changed-header", changed_header},
			{"deleted-header", deleted_header},
			{"warning", warning},
			{"context-ends", context_ends},
			{"log", build_log},
			{"many-kernels", many_kernels},
			{"twice", copy_twice},
			{"rebuilt", copy_after_rebuild},
			{"refused", copy_after_refusal},
			{"one-device", copy_for_one_device},
			{"callback", copy_in_callback},
			{"binary", copy_from_binary},
			{"linked", copy_linked},
			{"unseen-header", copy_with_unseen_header},
			{"driver-tells", copy_as_driver_tells}};

	for (size_t i = 0; argc == 2 && i < sizeof(programs) / sizeof(*programs); i++)
		if (strcmp(argv[1], programs[i].name) == 0) {
			plain_open();
			programs[i].run();
			return 0;
		}
	return 2;
}
