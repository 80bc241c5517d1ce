/*
 * The two ways in. As a layer it sees even a program that opens the loader itself; as a
 * preload it works with a loader that ignores layers. Where the layer is in use, the preloaded
 * functions only pass calls on to the loader, so that nothing counts twice.
 */
#include "clgantt/watch/layer/calls/calls.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Where the preloaded functions' calls would have gone. */
static cl_icd_dispatch loader;
/* Where they go if the loader ignores layers. */
static cl_icd_dispatch wrappers;
static atomic_bool layered, has_loader;

/* The variables that loaders take their layers from, as they were at the start. */
static struct layer_list {
	const char *variable;
	char *place, *whole;
} lists[] = {{"OPENCL_LAYERS"}, {"OCL_ICD_LAYERS"}};

__attribute__((constructor)) static void keep_lists(void)
{
	for (struct layer_list *list = lists; list < lists + COUNT_OF(lists); list++)
		if ((list->place = getenv(list->variable)))
			list->whole = strdup(list->place);
}

/* ocl-icd cuts the list up where it stands, and child processes would get only its start. */
static void restore_lists(void)
{
	for (const struct layer_list *list = lists; list < lists + COUNT_OF(lists); list++)
		if (list->whole && list->place && getenv(list->variable) == list->place &&
		    strlen(list->place) < strlen(list->whole) &&
		    list->whole[strlen(list->place)] == ':')
			memcpy(list->place, list->whole, strlen(list->whole));
}

/* The program may unload the loader, and load it again elsewhere. */
static void forget_loader(void)
{
	if (!layered)
		pending_abandon();
	has_loader = false;
}

static void forget_layer(void)
{
	layered = false;
	forget_loader();
}

/* As the dynamic linker would: in the global scope, and then among the caller's dependencies. */
static void *look_up(void *caller, const char *name, void *function)
{
	void *address = dlsym(RTLD_NEXT, name);

	address = address || !caller ? address : dlsym(caller, name);
	memcpy(function, &address, sizeof(address));
	return address;
}

#define LOOK_UP(name) look_up(library, #name, &found->name);
#define LOOK_UP_CALL(type, name, ...) LOOK_UP(name)
#define WRAPPER(name) (trial_calls.name && trial_memory() ? trial_calls.name : check_##name)
#define CHOOSE_WRAPPER(type, name, ...) wrappers.name = WRAPPER(name);

static void choose_wrappers(void)
{
	CALLS_WITH_RESULT(CHOOSE_WRAPPER)
}

/*
 * A Python module's loader is private to it, and in a wheel even has another name. This is the one
 * use of dlsym. It comes at the process's first OpenCL call, in which the loader uses dlopen too.
 */
static void find_loader(const void *caller)
{
	static const struct unload_hook hook = {forget_loader};
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	cl_icd_dispatch *found = calloc(1, sizeof(*found));
	struct module module;
	const char *path = modules_find(caller, &module) ? module.name : NULL;
	void *library = found && path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

	if (!found)
		return;
	/* After a tail call, the caller is not known. */
	if (!look_up(library, "clFinish", &found->clFinish)) {
		if (library)
			dlclose(library);
		library = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD);
	}
	ALL_CALLS(LOOK_UP_CALL)
	OWN_QUERIES(LOOK_UP)
	modules_on_unload(look_up(library, "clFinish", &found->clFinish), &hook);
	if (library)
		dlclose(library);
	dlerror();
	pthread_mutex_lock(&lock);
	if (!has_loader) {
		loader = *found;
		choose_wrappers();
	}
	if (!has_loader && !layered)
		below = *found;
	has_loader = true;
	pthread_mutex_unlock(&lock);
	free(found);
}

/*
 * Each name is exported under the loaders' symbol versions, and never as the default version. So it
 * is found only by a call that was linked against a loader: not by dlsym, and not by a library that
 * has a function or a pointer of its own with this name.
 */
#define EXPORT_AS(name, version)                                                                   \
	__asm__(".globl preload_" #name "_" version "\n"                                           \
		".set preload_" #name "_" version ", preload_" #name "\n"                          \
		".symver preload_" #name "_" version ", " #name "@OPENCL_" version);
/* clang-format off */
#define EXPORT(type, name, parameters) \
	EXPORT_AS(name, "1.0") EXPORT_AS(name, "1.1") EXPORT_AS(name, "1.2") EXPORT_AS(name, "2.0") \
	EXPORT_AS(name, "2.1") EXPORT_AS(name, "2.2") EXPORT_AS(name, "3.0") \
	__attribute__((used)) static type preload_##name parameters
/* clang-format on */

#define FIND_LOADER()                                                                              \
	if (!has_loader)                                                                           \
	find_loader(__builtin_return_address(0))
/* Only a weak reference, or one that would have ended the program, gets here without a function. */
#define PRELOAD(type, name, parameters, arguments, ...)                                            \
	EXPORT(type, name, parameters)                                                             \
	{                                                                                          \
		FIND_LOADER();                                                                     \
		if (!loader.name)                                                                  \
			return _Generic((type)0, cl_int : CL_INVALID_OPERATION, default : NULL);   \
		return (layered ? loader.name : wrappers.name)arguments;                           \
	}
CALLS_WITH_RESULT(PRELOAD)

EXPORT(void, clSVMFree, (cl_context context, void *memory))
{
	FIND_LOADER();
	if (loader.clSVMFree)
		(layered ? loader.clSVMFree : check_clSVMFree)(context, memory);
}

#define INSTALL(type, name, ...) layer.name = below.name ? WRAPPER(name) : NULL;

cl_int clgantt_install_layer(const void *caller, cl_uint count, const cl_icd_dispatch *target,
			     cl_uint *own_count, const cl_icd_dispatch **own)
{
	static const struct unload_hook hook = {forget_layer};
	static cl_icd_dispatch layer;
	size_t bytes = MIN(count * sizeof(void *), sizeof(layer));

	/* There is one table for what lies below, and so one place in one chain. */
	if (atomic_exchange(&layered, true))
		return CL_INVALID_OPERATION;
	if (!has_loader)
		find_loader(caller);
	modules_on_unload(caller, &hook);
	restore_lists();
	memcpy(&below, target, bytes);
	layer = below;
	ALL_CALLS(INSTALL)
	*own = &layer;
	*own_count = (cl_uint)(bytes / sizeof(void *));
	return CL_SUCCESS;
}

void clgantt_remove_layer(void)
{
	pending_collect_last();
	pending_abandon();
}
