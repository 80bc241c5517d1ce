/* Opens a device, and creates its queues, programs and kernels. */
#include "clgantt/device/device_context.h"

#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/device/amd_witness.h"
#include "clgantt/device/expected.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const kernel_names[] = {[STEP_ALU] = "alu",
					   [STEP_MEMORY] = "memory",
					   [STEP_LOCAL] = "local_memory",
					   [STEP_CACHE] = "cache",
					   [STEP_EMPTY] = "empty"};

static const char *witness_options(const struct device_info *device)
{
	static const char *const options[] = {[WITNESS_NONE] = "",
					      [WITNESS_PTX] = "-DWITNESS_PTX",
					      [WITNESS_CYCLES] = "-DWITNESS_CYCLES",
					      [WITNESS_KHR] = "-DWITNESS_KHR -cl-std=CL3.0"};

	return device->clock == WITNESS_AMD ? device->amd_witness->options : options[device->clock];
}

void device_context_progress(const struct device_context *context, const char *format, ...)
{
	char doing[160];

	TEXT_VFORMAT(doing, sizeof(doing), format);
	if (context->progress.report)
		context->progress.report(context->progress.user_data, doing);
}

static bool refuses_out_of_order(const struct device_context *context)
{
	cl_int status = CL_SUCCESS;
	cl_command_queue queue =
		clCreateCommandQueue(context->handle, context->device.handle,
				     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);

	if (queue)
		clReleaseCommandQueue(queue);
	return status == CL_INVALID_QUEUE_PROPERTIES || status == CL_INVALID_VALUE;
}

/*
 * PoCL's remote devices may call themselves CPUs, and keep their buffers on the server. So this has
 * the device fill a buffer that was made on host memory, and looks whether that memory changed.
 */
static bool works_in_host_memory(const struct device_context *context, bool *works,
				 struct error *error)
{
	enum { PAGE_BYTES = 4096 };
	/* The driver may keep the pointer after a failure, so this is not on the stack. */
	static _Alignas(PAGE_BYTES) char page[PAGE_BYTES];
	const char mark = 1;
	cl_int status = CL_SUCCESS;
	cl_command_queue queue = device_context_new_queue(context, false, false, error);

	if (!queue)
		return false;
	page[0] = 0;

	cl_mem buffer =
		clCreateBuffer(context->handle, CL_MEM_USE_HOST_PTR, PAGE_BYTES, page, &status);

	if (status == CL_SUCCESS)
		status = clEnqueueFillBuffer(queue, buffer, &mark, 1, 0, PAGE_BYTES, 0, NULL, NULL);
	if (status == CL_SUCCESS)
		status = clFinish(queue);
	if (!opencl_ok(status, error, "fill a buffer"))
		return false;
	*works = page[0] == mark;
	clReleaseMemObject(buffer);
	clReleaseCommandQueue(queue);
	return true;
}

struct device_context *device_context_open(const struct device_info *device,
					   struct progress progress, struct error *error)
{
	if (!opencl_ok(device->fault, error, "read the limits of device %s", device->facts.id))
		return NULL;
	if (!device->has_compiler) {
		error_set(error,
			  "%s has no compiler (CL_DEVICE_COMPILER_AVAILABLE), so kernels cannot be "
			  "built for it; choose another --device, or use `clgantt watch` on a "
			  "program that brings its own binaries",
			  device->facts.name);
		return NULL;
	}

	struct device_context *context = memory_zeroed(1, sizeof(*context));
	const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
						    (cl_context_properties)device->platform, 0};
	cl_int status = CL_SUCCESS;
	bool in_host_memory = true;

	context->device = *device;
	context->progress = progress;
	device_context_progress(context, "opening %s", device->facts.name);
	context->handle = clCreateContext(properties, 1, &device->handle, NULL, NULL, &status);
	if (!opencl_ok(status, error, "open %s", device->facts.name) ||
	    (device->readback == READBACK_HOST_POINTER &&
	     !works_in_host_memory(context, &in_host_memory, error))) {
		free(context);
		return NULL;
	}
	if (!in_host_memory)
		discovery_set_remote(&context->device);
	context->device.facts.refuses_out_of_order = refuses_out_of_order(context);
	return context;
}

void device_context_drop_stream_tables(struct device_context *context)
{
	while (context->stream_tables.count)
		clReleaseMemObject(context->stream_tables.each[--context->stream_tables.count]);
}

void device_context_close(struct device_context *context)
{
	if (!context)
		return;
	for (size_t i = 0; i < COUNT_OF(context->programs); i++)
		if (context->programs[i])
			clReleaseProgram(context->programs[i]);
	if (context->table)
		clReleaseMemObject(context->table);
	device_context_drop_stream_tables(context);
	clReleaseContext(context->handle);
	free(context);
}

cl_command_queue device_context_new_queue(const struct device_context *context, bool out_of_order,
					  bool profiling, struct error *error)
{
	cl_command_queue_properties properties =
		(out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
		(profiling ? CL_QUEUE_PROFILING_ENABLE : 0);
	cl_int status = CL_SUCCESS;
	cl_command_queue queue =
		clCreateCommandQueue(context->handle, context->device.handle, properties, &status);

	if (out_of_order && context->device.facts.refuses_out_of_order && !queue)
		error_set(error,
			  "the driver refuses out-of-order queues (%s); use multi-queue mode",
			  opencl_strerror(status));
	else
		opencl_ok(status, error, "create a queue");
	return queue;
}

static void append_log(const struct device_context *context, cl_program program,
		       struct error *error)
{
	size_t size = 0;

	clGetProgramBuildInfo(program, context->device.handle, CL_PROGRAM_BUILD_LOG, 0, NULL,
			      &size);

	char *log = memory_zeroed(size + 1, 1);

	clGetProgramBuildInfo(program, context->device.handle, CL_PROGRAM_BUILD_LOG, size, log,
			      NULL);
	TEXT_APPEND(error->text, "; the compiler says:\n%s", text_trim(log));
	free(log);
}

cl_program device_context_build(const struct device_context *context, const char *what,
				const char **sources, cl_uint count, const char *options,
				struct error *error)
{
	cl_int status = CL_SUCCESS;

	device_context_progress(context, "building %s", what);

	cl_program program =
		clCreateProgramWithSource(context->handle, count, sources, NULL, &status);

	if (status == CL_SUCCESS)
		status = clBuildProgram(program, 1, &context->device.handle, options, NULL, NULL);
	if (opencl_ok(status, error, "build %s", what))
		return program;
	if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
		error->status = STATUS_BAD_INPUT;
		append_log(context, program, error);
	}
	if (program)
		clReleaseProgram(program);
	return NULL;
}

cl_mem device_context_pattern_buffer(const struct device_context *context, size_t bytes,
				     struct error *error)
{
	size_t count = (bytes + 3) / 4;
	uint32_t *words = memory_resize(NULL, count, sizeof(*words));
	cl_int status = CL_SUCCESS;

	expected_fill(words, count);

	cl_mem buffer = clCreateBuffer(context->handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
				       bytes, words, &status);

	free(words);
	opencl_ok(status, error, "create a buffer of %zu bytes", bytes);
	return buffer;
}

/* The memory kernel's table: larger than the caches, if the device has room. */
static bool make_table(struct device_context *context, struct error *error)
{
	int64_t bytes = context->device.facts.cpu ? 64 * MIB : 128 * MIB;

	while (bytes > 4096 &&
	       bytes > MIN(context->device.memory_bytes / 8, context->device.largest_buffer_bytes))
		bytes /= 2;
	device_context_progress(context, "filling the table");
	context->table_mask = (uint32_t)(bytes / 16 - 1);
	context->table = device_context_pattern_buffer(context, (size_t)bytes, error);
	return context->table;
}

static cl_program build_builtin(const struct device_context *context, bool witness,
				struct error *error)
{
	const char *sources[] = {
		config_file_embedded("kernels/frame.cl"),  config_file_embedded("kernels/alu.cl"),
		config_file_embedded("kernels/memory.cl"), config_file_embedded("kernels/local.cl"),
		config_file_embedded("kernels/cache.cl"),  config_file_embedded("kernels/empty.cl"),
		config_file_embedded("kernels/tick.cl")};

	return device_context_build(context, "the built-in kernels", sources, COUNT_OF(sources),
				    witness ? witness_options(&context->device) : "", error);
}

/* cl_khr_kernel_clock does not imply OpenCL C 3.0, which its functions are declared in. */
bool device_context_build_witness(struct device_context *context, struct error *error)
{
	if (context->programs[true] || context->witness_unbuildable)
		return true;
	context->programs[true] = build_builtin(context, true, error);
	context->witness_unbuildable =
		!context->programs[true] && error->status == STATUS_BAD_INPUT;
	return context->programs[true] || context->witness_unbuildable;
}

cl_kernel device_context_builtin_kernel(struct device_context *context, const struct step *step,
					bool witness, struct error *error)
{
	cl_program *program = &context->programs[witness];
	cl_int status = CL_SUCCESS;

	if (!*program)
		*program = build_builtin(context, witness, error);
	if (!*program || (step->reads_table && !context->table && !make_table(context, error))) {
		error->status = STATUS_FAILED;
		return NULL;
	}

	cl_kernel kernel = clCreateKernel(*program, kernel_names[step->type], &status);

	opencl_ok(status, error, "create the kernel %s", kernel_names[step->type]);
	return kernel;
}

/* Builds as a C compiler would: messages name the file, and headers are found beside it. */
static cl_program build_user_kernel(const struct device_context *context, const struct step *step,
				    struct error *error)
{
	char path[PATH_SIZE];
	char heading[PATH_SIZE + 16];
	char options[PATH_SIZE + sizeof(step->build_options) + 32];

	TEXT_SET(path, "%s", step->source.path);
	for (char *at = path; (at = strpbrk(at, "\"\\\n"));)
		*at = '_';
	TEXT_SET(heading, "#line 1 \"%s\"\n", path);

	const char *folder = dirname(path);
	/* PoCL ignores quotes in build options, so a path with a space goes through /proc. */
	int alias = strchr(folder, ' ') ? open(folder, O_PATH | O_CLOEXEC) : -1;

	TEXT_SET(options, "-cl-kernel-arg-info %s -I %s", step->build_options,
		 alias < 0 ? folder : units_label("/proc/self/fd/%d", alias).text);

	cl_program program = device_context_build(context, step->source.path,
						  (const char *[]){heading, step->source.text}, 2,
						  options, error);

	if (alias >= 0)
		close(alias);
	return program;
}

cl_kernel device_context_user_kernel(const struct device_context *context, const struct step *step,
				     struct error *error)
{
	cl_program program = build_user_kernel(context, step, error);
	cl_int status = CL_SUCCESS;

	if (!program)
		return NULL;

	cl_kernel kernel = clCreateKernel(program, step->kernel, &status);

	if (!opencl_ok(status, error, "create the kernel %s", step->kernel) &&
	    status == CL_INVALID_KERNEL_NAME) {
		char names[2048] = "";

		clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof(names) - 1, names, NULL);
		error_input(error,
			    "%s has no kernel named '%s' (CL_INVALID_KERNEL_NAME); set 'kernel' to "
			    "one of: %s",
			    step->source.path, step->kernel, names);
	}
	clReleaseProgram(program);
	return kernel;
}

uint32_t device_context_next_seed(struct device_context *context)
{
	context->seed = context->seed * 747796405U + 2891336453U;
	return context->seed;
}
