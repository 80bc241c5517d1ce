/*
 * Functions that a program fetches by name. The driver's own would bypass the layer, so the
 * program gets a wrapper, which finds the driver's again by the platform.
 */
#include "clgantt/watch/layer/calls/checks.h"

#include <string.h>

enum { PLATFORMS_MAX = 16 };

typedef void any_function(void);

/* clang-format off */
/* Calls that allocate SVM or USM. Each has a `context` and a `size`, and ends with its kind and flags. */
#define ALLOCATORS(X) \
	X(void *, clHostMemAllocINTEL, (cl_context context, const void *a, size_t size, cl_uint b, \
	  STATUS), (context, a, size, b, status), OBJECT_USM, CL_MEM_SVM_ATOMICS) \
	X(void *, clDeviceMemAllocINTEL, (cl_context context, cl_device_id a, const void *b, size_t \
	  size, cl_uint c, STATUS), (context, a, b, size, c, status), OBJECT_USM, 0) \
	X(void *, clSharedMemAllocINTEL, (cl_context context, cl_device_id a, const void *b, size_t \
	  size, cl_uint c, STATUS), (context, a, b, size, c, status), OBJECT_USM, CL_MEM_SVM_ATOMICS) \
	X(void *, clSVMAllocARM, (cl_context context, cl_bitfield a, size_t size, cl_uint b), \
	  (context, a, size, b), OBJECT_SVM, a)

/* Calls that change a `kernel`. Each row ends with what the layer does if that succeeded. */
#define KERNEL_SETTERS(X) \
	X(cl_int, clSetKernelArgMemPointerINTEL, (cl_kernel kernel, cl_uint a, const void *b), \
	  (kernel, a, b), kernel_set_pointer(kernel, a, b)) \
	X(cl_int, clSetKernelArgSVMPointerARM, (cl_kernel kernel, cl_uint a, const void *b), \
	  (kernel, a, b), kernel_set_pointer(kernel, a, b)) \
	X(cl_int, clSetKernelExecInfoARM, (cl_kernel kernel, cl_uint a, size_t b, const void *c), \
	  (kernel, a, b, c), kernel_set_information(kernel, b, c))

#define OWN_EXTENSIONS(X) \
	X(cl_int, clCommandNDRangeKernelKHR, (void *a, QUEUE, const void *b, cl_kernel c, cl_uint d, \
	  SIZES e, SIZES f, SIZES g, cl_uint h, const cl_uint *i, cl_uint *j, void **k), (a, queue, b, \
	  c, d, e, f, g, h, i, j, k), ) \
	X(cl_command_queue, clCreateCommandQueueWithPropertiesKHR, (cl_context a, cl_device_id b, \
	  const cl_queue_properties *c, STATUS), (a, b, c, status), ) \
	X(void *, clCreateCommandBufferKHR, (cl_uint a, const cl_command_queue *b, const void *c, \
	  STATUS), (a, b, c, status), ) \
	X(cl_int, clEnqueueCommandBufferKHR, (cl_uint a, cl_command_queue *b, void *c, WAITS), \
	  (a, b, c, WAITED), ) \
	X(cl_int, clMemFreeINTEL, (cl_context a, void *b), (a, b), ) \
	X(cl_int, clMemBlockingFreeINTEL, (cl_context a, void *b), (a, b), )
/* clang-format on */
#define EXTENSIONS_WITH_RESULT(X)                                                                  \
	EXTENSION_TRANSFERS(X) EXTENSION_WORK(X) ALLOCATORS(X) KERNEL_SETTERS(X) OWN_EXTENSIONS(X)
#define ALL_EXTENSIONS(X) EXTENSIONS_WITH_RESULT(X) X(void, clSVMFreeARM, )

#define NUMBER(type, name, ...) NUMBER_##name,
enum extension { ALL_EXTENSIONS(NUMBER) EXTENSION_COUNT };

static struct {
	pthread_mutex_t lock;
	struct fetched {
		cl_platform_id platform; /* NULL if it was fetched without one */
		any_function *function;
	} fetched[EXTENSION_COUNT][PLATFORMS_MAX];
	atomic_bool is_ambiguous[EXTENSION_COUNT]; /* its functions are not all the same */
} extensions = {PTHREAD_MUTEX_INITIALIZER};

static void forget_lock(void)
{
	pthread_mutex_init(&extensions.lock, NULL);
}

ON_FORK(forget_lock)

/* The one fetched for this platform, or failing that the first one fetched. */
static any_function *function_of(enum extension extension, cl_platform_id platform)
{
	const struct fetched *fetched = extensions.fetched[extension];
	any_function *function = NULL;

	pthread_mutex_lock(&extensions.lock);
	for (int i = 0; i < PLATFORMS_MAX && fetched[i].function; i++)
		if (!i || fetched[i].platform == platform)
			function = fetched[i].function;
	pthread_mutex_unlock(&extensions.lock);
	return function;
}

static any_function *function_for(enum extension extension, QUEUE)
{
	const struct queue *known = queues_find(queue);

	known = known ? known : queues_add(queue);
	return function_of(extension, known ? known->platform : NULL);
}

/* The driver is asked for the platform only if the program has fetched several such functions. */
static any_function *function_in(enum extension extension, cl_context context, cl_kernel kernel)
{
	cl_device_id devices[SHARED_DEVICES] = {0};
	cl_platform_id platform = NULL;

	if (!extensions.is_ambiguous[extension])
		return function_of(extension, NULL);
	if (kernel)
		below.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context,
				      NULL);
	below.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(devices), devices, NULL);
	below.clGetDeviceInfo(*devices, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
			      NULL);
	return function_of(extension, platform);
}

#define DRIVER_FUNCTION(name, context, kernel)                                                     \
	((__typeof__(&watch_##name))function_in(NUMBER_##name, context, kernel))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments come in their own. */
#define WRAP_ALLOCATOR(type, name, parameters, arguments, kind, flags)                             \
	static type watch_##name parameters                                                        \
	{                                                                                          \
		struct host_call call = host_call_begin_setup(#name);                              \
		void *memory = DRIVER_FUNCTION(name, context, NULL) arguments;                     \
                                                                                                   \
		allocation_made(memory, size, kind, flags, &call.report.record);                   \
		host_call_end(&call);                                                              \
		return memory;                                                                     \
	}
ALLOCATORS(WRAP_ALLOCATOR)

#define WRAP_SETTER(type, name, parameters, arguments, then)                                       \
	static type watch_##name parameters                                                        \
	{                                                                                          \
		cl_int status = DRIVER_FUNCTION(name, NULL, kernel) arguments;                     \
                                                                                                   \
		if (status == CL_SUCCESS)                                                          \
			(then);                                                                    \
		return status;                                                                     \
	}
KERNEL_SETTERS(WRAP_SETTER)
/* NOLINTEND(bugprone-macro-parentheses) */

static cl_int watch_clMemFreeINTEL(cl_context context, void *memory)
{
	struct host_call call = host_call_begin_setup("clMemFreeINTEL");

	allocation_ends(memory, &call.report.record);

	cl_int result = DRIVER_FUNCTION(clMemFreeINTEL, context, NULL)(context, memory);

	host_call_end(&call);
	return result;
}

static cl_int watch_clMemBlockingFreeINTEL(cl_context context, void *memory)
{
	struct host_call call = host_call_begin_setup("clMemBlockingFreeINTEL");
	struct access freed = svm_bytes_from(memory);

	allocation_ends(memory, &call.report.record);

	cl_int result = DRIVER_FUNCTION(clMemBlockingFreeINTEL, context, NULL)(context, memory);

	uploads_learnt_anything();
	host_call_end(&call);
	if (result == CL_SUCCESS && memory)
		notice_unused(freed, "USM freed");
	return result;
}

static void watch_clSVMFreeARM(cl_context context, void *memory)
{
	struct host_call call = host_call_begin_setup("clSVMFreeARM");

	allocation_ends(memory, &call.report.record);
	DRIVER_FUNCTION(clSVMFreeARM, context, NULL)(context, memory);
	host_call_end(&call);
}

#define WRAP(type, name, parameters, arguments, kind, blocks, moves, describe)                     \
	static type watch_##name parameters                                                        \
	{                                                                                          \
		ENQUEUE(((__typeof__(&watch_##name))function_for(NUMBER_##name, queue)),           \
			arguments, kind, name, blocks, moves, describe);                           \
	}
#define WRAP_TRANSFER(type, name, parameters, arguments, blocks, moves, from, to)                  \
	WRAP(type, name, parameters, arguments, COMMAND_TRANSFER, blocks, moves,                   \
	     transfer_describe(entry, moves, from, to))
#define WRAP_WORK(type, name, parameters, arguments, more)                                         \
	WRAP(type, name, parameters, arguments, COMMAND_OTHER, false, NO_TRANSFER,                 \
	     entry->report.record.flags |= (more))
EXTENSION_TRANSFERS(WRAP_TRANSFER)
EXTENSION_WORK(WRAP_WORK)

static cl_command_queue
watch_clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
					    const cl_queue_properties *properties, STATUS)
{
	cl_platform_id platform = NULL;

	below.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
	return make_profiled_queue(
		(queue_maker *)function_of(NUMBER_clCreateCommandQueueWithPropertiesKHR, platform),
		"clCreateCommandQueueWithPropertiesKHR", context, device, properties, status);
}

/* A command buffer may be enqueued without naming a queue, and then goes to this one. */
static void *watch_clCreateCommandBufferKHR(cl_uint count, const cl_command_queue *queues,
					    const void *properties, STATUS)
{
	typedef void *create(cl_uint, const cl_command_queue *, const void *, cl_int *);
	cl_command_queue queue = count && queues ? queues[0] : NULL;
	struct host_call call = host_call_begin_setup("clCreateCommandBufferKHR");
	void *buffer = ((create *)function_for(NUMBER_clCreateCommandBufferKHR, queue))(
		count, queues, properties, status);

	host_call_end(&call);
	command_buffer_created(buffer, queue);
	return buffer;
}

/* The calls that record transfers differ between the extension's versions, and are not followed. */
static cl_int watch_clCommandNDRangeKernelKHR(void *buffer, QUEUE, const void *properties,
					      cl_kernel kernel, cl_uint dimensions, SIZES offset,
					      SIZES global, SIZES local, cl_uint count,
					      const cl_uint *waits, cl_uint *point, void **handle)
{
	cl_int result = DRIVER_FUNCTION(clCommandNDRangeKernelKHR, NULL,
					kernel)(buffer, queue, properties, kernel, dimensions,
						offset, global, local, count, waits, point, handle);

	/* With a handle, the program can change the launch's arguments later. */
	if (result == CL_SUCCESS && !handle)
		command_buffer_add_launch(buffer, kernel);
	return result;
}

static void note_unknown_call(const char *name)
{
	struct shared_memory *shared = connection_memory();

	if (shared)
		shared->unknown_call = name_table_number(name, false);
	spread_forbid();
}

static cl_int watch_clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues,
					      void *buffer, WAITS)
{
	typedef cl_int enqueue(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *,
			       cl_event *);

	cl_command_queue queue = queue_count && queues ? queues[0] : command_buffer_queue(buffer);

	if (!queue)
		note_unknown_call("clEnqueueCommandBufferKHR");
	ENQUEUE(((enqueue *)function_for(NUMBER_clEnqueueCommandBufferKHR, queue)),
		(queue_count, queues, buffer, WAITED), COMMAND_OTHER, clEnqueueCommandBufferKHR,
		false, NO_TRANSFER, command_buffer_describe(entry, buffer));
}

#define WORKED_clSVMAllocARM , result ? (void)0 : svm_failed("clSVMAllocARM", context, size)
#define FAILED_clHostMemAllocINTEL , buffer_failed(failed, context, size)
#define FAILED_clDeviceMemAllocINTEL , buffer_failed(failed, context, size)
#define FAILED_clSharedMemAllocINTEL , buffer_failed(failed, context, size)
#define FAILED_clSetKernelArgMemPointerINTEL , argument_failed(failed, kernel, a, sizeof(b))
#define FAILED_clSetKernelArgSVMPointerARM , argument_failed(failed, kernel, a, sizeof(b))
#define CHECK_EXTENSION(...) static CHECK(__VA_ARGS__)

EXTENSIONS_WITH_RESULT(CHECK_EXTENSION)

static void check_clSVMFreeARM(cl_context context, void *memory)
{
	watch_clSVMFreeARM(context, memory);
}

#define EXTENSION_ROW(type, name, ...) {#name, (any_function *)check_##name},
#define CORE_ROW(type, name, ...) {#name, (any_function *)check_##name, &below.name},

/* The extensions come first, in the order of their numbers. */
static const struct {
	const char *name;
	any_function *function;
	void *forwarded_to; /* the entry of `below` that it calls, unless it is an extension */
} wrappers[] = {ALL_EXTENSIONS(EXTENSION_ROW) ALL_CALLS(CORE_ROW)};

/* The Khronos loader gives the EGL functions by name, but does not export them. */
static void supply_if_missing(void *entry, void *address)
{
	void *known = NULL;

	memcpy(&known, entry, sizeof(known));
	if (!known)
		memcpy(entry, &address, sizeof(address));
}

/* False if there is no room. */
static bool keep_fetched(enum extension extension, cl_platform_id platform, void *address)
{
	struct fetched *fetched = extensions.fetched[extension];
	int i = 0;

	pthread_mutex_lock(&extensions.lock);
	while (i < PLATFORMS_MAX && fetched[i].function && fetched[i].platform != platform)
		i++;
	if (i < PLATFORMS_MAX) {
		fetched[i].platform = platform;
		memcpy(&fetched[i].function, &address, sizeof(address));
		if (fetched[i].function != fetched->function)
			extensions.is_ambiguous[extension] = true;
	}
	pthread_mutex_unlock(&extensions.lock);
	return i < PLATFORMS_MAX;
}

static void *wrap(cl_platform_id platform, const char *name, void *address)
{
	void *wrapper = NULL;
	size_t i = 0;

	if (!address || !name)
		return address;
	while (i < COUNT_OF(wrappers) && strcmp(wrappers[i].name, name) != 0)
		i++;
	if (i < COUNT_OF(wrappers))
		memcpy(&wrapper, &wrappers[i].function, sizeof(wrapper));
	if (wrapper && wrapper != address && i >= EXTENSION_COUNT)
		supply_if_missing(wrappers[i].forwarded_to, address);
	/* The loader may ask its own function, and so come through here twice. */
	if (wrapper && (wrapper == address || i >= EXTENSION_COUNT ||
			keep_fetched((enum extension)i, platform, address)))
		return wrapper;
	if (strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0)
		note_unknown_call(name);
	if (strncmp(name, "clSetKernel", strlen("clSetKernel")) == 0)
		kernel_distrust_arguments();
	return address;
}

void *check_clGetExtensionFunctionAddress(const char *name)
{
	return wrap(NULL, name, below.clGetExtensionFunctionAddress(name));
}

void *check_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
	return wrap(platform, name, below.clGetExtensionFunctionAddressForPlatform(platform, name));
}
