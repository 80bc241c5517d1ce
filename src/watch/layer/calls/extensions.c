/*
 * Functions that a program fetches by name. The driver's own would bypass the layer, so the
 * program gets a wrapper, which finds the driver's again by the platform.
 */
#include "clgantt/watch/layer/calls/calls.h"

#include <string.h>

enum { PLATFORMS_MAX = 16, COMMAND_BUFFERS_KEPT = 1021 };

typedef void any_function(void);

#define OWN_EXTENSIONS(X)                                                                          \
	X(, clCreateCommandQueueWithPropertiesKHR, )                                               \
	X(, clCreateCommandBufferKHR, ) X(, clEnqueueCommandBufferKHR, )
#define ALL_EXTENSIONS(X) EXTENSION_TRANSFERS(X) EXTENSION_WORK(X) OWN_EXTENSIONS(X)

#define NUMBER(type, name, ...) NUMBER_##name,
enum extension { ALL_EXTENSIONS(NUMBER) EXTENSION_COUNT };

static struct {
	pthread_mutex_t lock;
	struct fetched {
		cl_platform_id platform; /* NULL if it was fetched without one */
		any_function *function;
	} fetched[EXTENSION_COUNT][PLATFORMS_MAX];
	struct command_buffer {
		const void *handle;
		cl_command_queue queue;
	} buffers[COMMAND_BUFFERS_KEPT];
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

#define WRAP(type, name, parameters, arguments, kind, blocks, size, describe)                      \
	static type watch_##name parameters                                                        \
	{                                                                                          \
		ENQUEUE(((__typeof__(&watch_##name))function_for(NUMBER_##name, queue)),           \
			arguments, kind, name, blocks, size, describe);                            \
	}
#define WRAP_TRANSFER(type, name, parameters, arguments, blocks, moves, from, to)                  \
	WRAP(type, name, parameters, arguments, COMMAND_TRANSFER, blocks, (moves).bytes,           \
	     transfer_describe(entry, moves, from, to))
#define WRAP_WORK(type, name, parameters, arguments, more)                                         \
	WRAP(type, name, parameters, arguments, COMMAND_OTHER, false, 0,                           \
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
	pthread_mutex_lock(&extensions.lock);
	extensions.buffers[(uintptr_t)buffer % COMMAND_BUFFERS_KEPT] =
		(struct command_buffer){buffer, queue};
	pthread_mutex_unlock(&extensions.lock);
	return buffer;
}

static void note_unknown_call(const char *name)
{
	struct shared_memory *shared = connection_memory();

	if (shared)
		shared->unknown_call = connection_name(name);
}

static cl_int watch_clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues,
					      void *buffer, WAITS)
{
	typedef cl_int enqueue(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *,
			       cl_event *);

	pthread_mutex_lock(&extensions.lock);

	struct command_buffer known = extensions.buffers[(uintptr_t)buffer % COMMAND_BUFFERS_KEPT];
	cl_command_queue queue = queue_count && queues    ? queues[0]
				 : known.handle == buffer ? known.queue
							  : NULL;

	pthread_mutex_unlock(&extensions.lock);
	if (!queue)
		note_unknown_call("clEnqueueCommandBufferKHR");
	ENQUEUE(((enqueue *)function_for(NUMBER_clEnqueueCommandBufferKHR, queue)),
		(queue_count, queues, buffer, WAITED), COMMAND_OTHER, clEnqueueCommandBufferKHR,
		false, 0, entry->report.record.state |= SHARED_BATCH);
}

#define EXTENSION_ROW(type, name, ...) {#name, (any_function *)watch_##name},
#define CORE_ROW(type, name, ...) {#name, (any_function *)watch_##name, &below.name},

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
	return address;
}

void *watch_clGetExtensionFunctionAddress(const char *name)
{
	return wrap(NULL, name, below.clGetExtensionFunctionAddress(name));
}

void *watch_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
	return wrap(platform, name, below.clGetExtensionFunctionAddressForPlatform(platform, name));
}
