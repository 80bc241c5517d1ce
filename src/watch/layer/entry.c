/*
 * The two ways in. As a layer it sees even a program that opens the loader itself; as a
 * preload it works with a loader that ignores layers. Where the layer is in use, the preloaded
 * functions only pass calls on to the loader, so that nothing counts twice.
 */
#include "clgantt/watch/calls.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* From cl_layer.h, whose declarations differ between versions. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_API_VERSION_100 = 100 };

EXPORTED cl_int clGetLayerInfo(QUERY);
EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
			    const cl_icd_dispatch **own);
EXPORTED cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target,
					  cl_uint *own_count, const cl_icd_dispatch **own,
					  const cl_ulong *properties);
EXPORTED cl_int clDeinitLayer(void);

static cl_icd_dispatch loader;
static atomic_bool layered, has_loader;

/* The variables that loaders take their layers from, as they were at the start. */
static struct layer_list {
	const char *variable;
	char *whole;
} lists[] = {{"OPENCL_LAYERS"}, {"OCL_ICD_LAYERS"}};

__attribute__((constructor)) static void keep_lists(void)
{
	for (struct layer_list *list = lists; list < lists + COUNT_OF(lists); list++) {
		const char *value = getenv(list->variable);

		list->whole = value ? strdup(value) : NULL;
	}
}

/* ocl-icd cuts the list up where it stands, and child processes would get only its start. */
static void restore_lists(void)
{
	for (const struct layer_list *list = lists; list < lists + COUNT_OF(lists); list++) {
		const char *left = getenv(list->variable);

		if (list->whole && left && strlen(left) < strlen(list->whole) &&
		    list->whole[strlen(left)] == ':')
			setenv(list->variable, list->whole, 1);
	}
}

static void look_up(void *library, const char *name, void *function)
{
	void *address = dlsym(library, name);

	memcpy(function, &address, sizeof(address));
}

#define LOOK_UP(name) look_up(library, #name, &found.name);
#define LOOK_UP_CALL(type, name, ...) LOOK_UP(name)

/* A Python module's loader is private to it, and in a wheel even has another name. */
static void find_loader(const void *caller)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	cl_icd_dispatch found = {0};
	void *library = RTLD_NEXT;

	if (!dlsym(library, "clGetPlatformIDs"))
		library = library_holding(caller, 0);
	if (!library || !dlsym(library, "clGetPlatformIDs"))
		library = dlopen("libOpenCL.so.1", RTLD_LAZY);
	ALL_CALLS(LOOK_UP_CALL)

	LOOK_UP(clGetPlatformInfo)
	LOOK_UP(clGetDeviceInfo)
	LOOK_UP(clGetKernelInfo)
	LOOK_UP(clGetKernelArgInfo)
	LOOK_UP(clGetImageInfo)
	LOOK_UP(clGetMemObjectInfo)

	keep_loaded((void (*)(void))found.clGetPlatformIDs);
	pthread_mutex_lock(&lock);
	if (!has_loader)
		loader = found;
	if (!has_loader && !layered)
		below = found;
	has_loader = true;
	pthread_mutex_unlock(&lock);
}

#define FIND_LOADER()                                                                              \
	if (!has_loader)                                                                           \
	find_loader(__builtin_return_address(0))
#define PRELOAD(type, name, parameters, arguments, ...)                                            \
	EXPORTED type name parameters                                                              \
	{                                                                                          \
		FIND_LOADER();                                                                     \
		return layered ? loader.name arguments : watch_##name arguments;                   \
	}
CALLS_WITH_RESULT(PRELOAD) // NOLINT(readability-inconsistent-declaration-parameter-name)

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void clSVMFree(cl_context context, void *memory)
{
	FIND_LOADER();
	(layered ? loader.clSVMFree : watch_clSVMFree)(context, memory);
}

cl_int clGetLayerInfo(QUERY)
{
	static const cl_uint version = LAYER_API_VERSION_100;
	static const char title[] = "clgantt watch";

	if (name == LAYER_NAME)
		return answer_query(title, sizeof(title), room, value, size);
	return name == LAYER_API_VERSION
		       ? answer_query(&version, sizeof(version), room, value, size)
		       : CL_INVALID_VALUE;
}

#define INSTALL(type, name, ...) layer.name = below.name ? watch_##name : NULL;

static cl_int become_layer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
			   const cl_icd_dispatch **own)
{
	static cl_icd_dispatch layer;
	size_t bytes = MIN(count * sizeof(void *), sizeof(layer));

	/* There is one table for what lies below, and so one place in one chain. */
	if (atomic_exchange(&layered, true))
		return CL_INVALID_OPERATION;
	restore_lists();
	memcpy(&below, target, bytes);
	layer = below;
	ALL_CALLS(INSTALL)
	*own = &layer;
	*own_count = (cl_uint)(bytes / sizeof(void *));
	return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
		   const cl_icd_dispatch **own)
{
	return become_layer(count, target, own_count, own);
}

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
				 const cl_icd_dispatch **own, const cl_ulong *properties)
{
	return become_layer(count, target, own_count, own);
}

cl_int clDeinitLayer(void)
{
	pending_stop();
	return CL_SUCCESS;
}
