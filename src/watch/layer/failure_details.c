/* Says why a launch, an argument, a buffer or a build was refused, and notices a retry. */
#include "clgantt/watch/layer/failures.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { DIMENSIONS = 3, LOG_ERRORS = 3, ATTEMPT_FAILURES = 4, DEVICES_ASKED = 16 };

static void say(char *detail, const char *format, ...) PRINTF_LIKE(2);

static void say(char *detail, const char *format, ...)
{
	size_t used = strlen(detail);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail + used, FAILURE_DETAIL_SIZE - used, format, arguments);
	va_end(arguments);
}

/* A thread's latest failures in a row at one thing: launching one kernel, or building one code. */
struct attempt {
	uint64_t thing; /* 0 if whatever comes next is a retry */
	unsigned count; /* of the entries; 0 if its last try worked */
	struct {
		struct shared_failure *failure;
		uint64_t count;
	} entries[ATTEMPT_FAILURES];
};

static _Thread_local struct attempt launching, building;
/* Hashes of the sizes of the launch that failed last. */
static _Thread_local uint64_t failed_global, failed_local;

static void forget_attempts(void)
{
	launching.count = building.count = 0;
}

ON_FORK(forget_attempts)

static void attempt_fail(struct attempt *attempt, uint64_t thing, struct shared_failure *failure)
{
	unsigned at = 0;

	if (attempt->thing != thing || !failure)
		attempt->count = 0;
	attempt->thing = thing;
	while (at < attempt->count && attempt->entries[at].failure != failure)
		at++;
	if (!failure || at == ATTEMPT_FAILURES)
		return;
	attempt->entries[at].count = at < attempt->count ? attempt->entries[at].count + 1 : 1;
	attempt->entries[at].failure = failure;
	attempt->count = MAX(attempt->count, at + 1);
}

static void attempt_end(struct attempt *attempt, bool was_retry)
{
	for (unsigned i = 0; was_retry && i < attempt->count; i++)
		attempt->entries[i].failure->retried += attempt->entries[i].count;
	attempt->count = 0;
}

/* Launches. */

struct launch {
	struct launch_sizes sizes;
	size_t kernel_most, sides_most[DIMENSIONS], required[DIMENSIONS];
	cl_ulong local_bytes, local_bytes_most;
};

static void ask_limits(struct launch *launch, cl_command_queue queue, cl_kernel kernel)
{
	cl_device_id device = NULL;

	if (below.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
					NULL) != CL_SUCCESS)
		return;
	below.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(launch->sides_most),
			      launch->sides_most, NULL);
	below.clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong),
			      &launch->local_bytes_most, NULL);
	below.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
				       &launch->kernel_most, NULL);
	below.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
				       sizeof(launch->required), launch->required, NULL);
	below.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong),
				       &launch->local_bytes, NULL);
}

static void say_sizes(char *detail, const size_t *sizes, cl_uint dimensions)
{
	for (cl_uint i = 0; i < dimensions; i++)
		say(detail, "%s%zu", i ? "×" : "", sizes[i]);
}

/* Says which limit the launch breaks; false if it is seen to break none. */
static bool say_broken_limit(char *detail, const struct launch *launch)
{
	struct launch_sizes sizes = launch->sizes;
	size_t before = strlen(detail);
	bool is_as_required = sizes.local;
	double items = 1;

	for (cl_uint i = 0; sizes.local && i < sizes.dimensions; i++) {
		items *= (double)sizes.local[i];
		is_as_required &= sizes.local[i] == launch->required[i];
		if (launch->sides_most[i] && sizes.local[i] > launch->sides_most[i])
			say(detail, "; the device allows %zu in dimension %u",
			    launch->sides_most[i], i);
		else if (sizes.local[i] && sizes.global[i] % sizes.local[i])
			say(detail, "; %zu is not a multiple of %zu", sizes.global[i],
			    sizes.local[i]);
	}
	if (*launch->required && !is_as_required) {
		say(detail, "; the kernel requires groups of ");
		say_sizes(detail, launch->required, sizes.dimensions);
	}
	if (launch->kernel_most && items > (double)launch->kernel_most)
		say(detail, "; a group of this kernel may have %zu work-items, not %.0f",
		    launch->kernel_most, items);
	if (launch->local_bytes_most && launch->local_bytes > launch->local_bytes_most)
		say(detail, "; it needs %ju B of local memory, and the device has %ju",
		    (uintmax_t)launch->local_bytes, (uintmax_t)launch->local_bytes_most);
	return strlen(detail) > before;
}

static bool are_readable(struct launch_sizes sizes)
{
	return sizes.global && sizes.dimensions && sizes.dimensions <= DIMENSIONS;
}

static void copy_detail(const void *text, char *detail)
{
	say(detail, "%s", (const char *)text);
}

static struct shared_failure *add_with_detail(struct failed_call call, const char *detail)
{
	call.describe = copy_detail;
	call.subject = detail;
	return failures_add_call(&call);
}

static uint64_t hash_sizes(const size_t *sizes, cl_uint dimensions)
{
	return sizes ? hash_bytes(1, sizes, dimensions * sizeof(*sizes)) : 0;
}

void launch_failed(struct failed_call call, cl_command_queue queue, cl_kernel kernel,
		   struct launch_sizes sizes)
{
	struct launch launch = {sizes};
	char detail[FAILURE_DETAIL_SIZE] = "";
	bool is_about_sizes = are_readable(sizes) && (call.error == CL_INVALID_WORK_GROUP_SIZE ||
						      call.error == CL_OUT_OF_RESOURCES ||
						      call.error == CL_INVALID_WORK_ITEM_SIZE ||
						      call.error == CL_INVALID_GLOBAL_WORK_SIZE);

	call.kernel = call.error == CL_INVALID_KERNEL ? 0 : kernel_name(kernel);
	if (is_about_sizes) {
		ask_limits(&launch, queue, kernel);
		say(detail, "Its global size is ");
		say_sizes(detail, sizes.global, sizes.dimensions);
		say(detail, sizes.local ? ", and its local size " : ", with no local size");
		say_sizes(detail, sizes.local, sizes.local ? sizes.dimensions : 0);
		call.is_explained = say_broken_limit(detail, &launch);
		if (!call.is_explained && launch.kernel_most)
			say(detail, "; a group of this kernel may have %zu work-items",
			    launch.kernel_most);
		say(detail, ".");
	} else if (call.error == CL_INVALID_KERNEL_ARGS) {
		say(detail, "Not all of its arguments have been set.");
	} else if (call.error == CL_INVALID_WORK_DIMENSION) {
		say(detail, "It has %u dimensions.", sizes.dimensions);
	}

	struct shared_failure *failure = add_with_detail(call, detail);

	attempt_fail(&launching, call.kernel, is_about_sizes ? failure : NULL);
	failed_global = is_about_sizes ? hash_sizes(sizes.global, sizes.dimensions) : 0;
	failed_local = is_about_sizes ? hash_sizes(sizes.local, sizes.dimensions) : 0;
}

/* A retry has another local size, and the same global size or else the same line. */
void launch_succeeded(cl_kernel kernel, struct launch_sizes sizes)
{
	if (!launching.count)
		return;

	const struct shared_failure *last = launching.entries[launching.count - 1].failure;

	attempt_end(&launching,
		    are_readable(sizes) && kernel_name(kernel) == launching.thing &&
			    hash_sizes(sizes.local, sizes.dimensions) != failed_local &&
			    (hash_sizes(sizes.global, sizes.dimensions) == failed_global ||
			     stacks_capture(last->call) == last->stack));
}

/* Arguments and buffers. */

void argument_failed(struct failed_call call, cl_kernel kernel, cl_uint index, size_t size)
{
	char detail[FAILURE_DETAIL_SIZE] = "";
	cl_uint count = 0;

	if (call.error == CL_INVALID_ARG_INDEX &&
	    below.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL) ==
		    CL_SUCCESS)
		say(detail, "It sets argument %u, counted from 0, and the kernel has %u.", index,
		    count);
	else if (call.error != CL_INVALID_KERNEL)
		say(detail, "It sets argument %u to a value of %zu B.", index, size);
	call.kernel = call.error == CL_INVALID_KERNEL ? 0 : kernel_name(kernel);
	add_with_detail(call, detail);
}

void buffer_failed(struct failed_call call, cl_context context, size_t size)
{
	char detail[FAILURE_DETAIL_SIZE] = "";
	cl_device_id devices[DEVICES_ASKED] = {0};
	cl_ulong most = 0;

	say(detail, "It asks for %zu B", size);
	if (call.error == CL_INVALID_BUFFER_SIZE && size &&
	    below.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(devices), devices, NULL) ==
		    CL_SUCCESS &&
	    below.clGetDeviceInfo(*devices, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(most), &most,
				  NULL) == CL_SUCCESS)
		say(detail, ", and the device allows %ju in one buffer", (uintmax_t)most);
	say(detail, ".");
	call.is_never_probe = !size;
	add_with_detail(call, detail);
}

void svm_failed(const char *name, cl_context context, size_t size)
{
	if (size)
		buffer_failed((struct failed_call){name, NO_ERROR_GIVEN, (uintptr_t)context},
			      context, size);
}

/* Builds. */

/* The caller frees it. NULL unless the build for this device failed and left a log. */
static char *ask_log(cl_program program, cl_device_id device)
{
	cl_build_status status = CL_BUILD_SUCCESS;
	size_t size = 0;
	char *log = NULL;

	below.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof(status),
				    &status, NULL);
	if (status == CL_BUILD_ERROR &&
	    below.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
		    CL_SUCCESS &&
	    (log = calloc(size + 1, 1)))
		below.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
	return log;
}

/* Drivers compile a temporary file, whose folder says nothing and may fill the whole detail. */
static void say_log_line(char *detail, char *line)
{
	char *path = *line == '/' ? line : strstr(line, " /");
	char *end = path ? path + 1 + strcspn(path + 1, ": ") : NULL;

	if (path && *end == ':') {
		const char *name = memrchr(path, '/', (size_t)(end - path));

		memmove(path + (*path == ' '), name + 1, strlen(name + 1) + 1);
	}
	say(detail, "%s%s", *detail ? " | " : "Its log: ", line);
}

/* Clang quotes the source under each error, and the bare word may occur there too. */
static void say_log(char *detail, char *log)
{
	const char *sign = strcasestr(log, "error:") ? "error:" : "error";
	bool has_errors = strcasestr(log, sign);
	int said = 0;

	for (char *line = NULL; said < LOG_ERRORS && (line = strsep(&log, "\r\n"));)
		if (has_errors ? strcasestr(line, sign) != NULL : line[strspn(line, " \t")]) {
			say_log_line(detail, line);
			said++;
		}
}

struct build {
	cl_program program; /* NULL unless the program holds it */
	const char *options;
};

static void describe_build(const void *subject, char *detail)
{
	const struct build *build = subject;
	cl_device_id devices[DEVICES_ASKED] = {0};

	if (build->program)
		below.clGetProgramInfo(build->program, CL_PROGRAM_DEVICES, sizeof(devices), devices,
				       NULL);
	for (int i = 0; i < DEVICES_ASKED && devices[i] && !*detail; i++) {
		char *log = ask_log(build->program, devices[i]);

		if (log)
			say_log(detail, log);
		free(log);
	}
	if (build->options && *build->options)
		say(detail, "%sIts options: %s", *detail ? " | " : "", build->options);
}

/* Zeroed unless the program still holds it: a build's callback may have released it. */
static struct program_facts facts_of(cl_program program)
{
	objects_lock();

	const struct program_facts *found = program_find(program);
	struct program_facts facts = found ? *found : (struct program_facts){0};

	objects_unlock();
	return facts;
}

/*
 * If a source fails to build, only a later build of the same source counts as a retry. If a binary,
 * unknown options or a tiny test for a feature fail, any build that works next does.
 */
void build_failed(struct failed_call call, cl_program program, const char *options)
{
	struct program_facts facts = facts_of(program);
	bool is_source_wrong = (facts.from_source || call.error == CL_LINK_PROGRAM_FAILURE) &&
			       call.error != CL_INVALID_BUILD_OPTIONS && !facts.is_tiny;

	call.describe = describe_build;
	call.subject = &(struct build){facts.hash ? program : NULL, options};
	call.is_explained = true;

	struct shared_failure *failure = failures_add_call(&call);

	attempt_fail(&building, is_source_wrong ? facts.hash : 0, facts.hash ? failure : NULL);
}

void build_succeeded(cl_program program)
{
	if (building.count)
		attempt_end(&building, !building.thing || facts_of(program).hash == building.thing);
}

/* A build with a callback may fail after its call has returned, and is first noticed here. */
void kernel_failed(struct failed_call call, cl_program program, const char *name)
{
	bool has_no_code = call.error == CL_INVALID_PROGRAM_EXECUTABLE;

	call.kernel = name ? kernel_number_name(name) : 0;
	call.describe = has_no_code && !building.count ? describe_build : NULL;
	call.subject = &(struct build){facts_of(program).hash ? program : NULL};
	failures_add_call(&call);
}
