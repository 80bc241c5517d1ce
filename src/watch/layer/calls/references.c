/* The wrappers of contexts, retains and releases, which keep the table of objects true. */
#include "clgantt/watch/layer/calls/calls.h"

static void context_created(cl_context context, uint16_t stack)
{
	objects_count_restart();
	objects_add(&(struct object){context, OBJECT_CONTEXT, stack});
}

#define MAKE_CONTEXT(type, name, parameters, arguments, ...)                                       \
	SETUP_WRAPPER(type, name, parameters, arguments,                                           \
		      context_created(result, call.report.record.stack))
CONTEXT_MAKERS(MAKE_CONTEXT)

#define RETAIN(type, name, parameters, arguments, kind)                                            \
	type watch_##name parameters                                                               \
	{                                                                                          \
		objects_retain(a, kind);                                                           \
		return FORWARD(below.name arguments);                                              \
	}
RETAINS(RETAIN)

#define RELEASE(type, name, parameters, arguments, kind)                                           \
	type watch_##name parameters                                                               \
	{                                                                                          \
		objects_release(a, kind);                                                          \
		return FORWARD(below.name arguments);                                              \
	}
QUICK_RELEASES(RELEASE)

#define SLOW_RELEASE(type, name, parameters, arguments, kind)                                      \
	type watch_##name parameters                                                               \
	{                                                                                          \
		struct host_call call = host_call_begin_setup(#name);                              \
                                                                                                   \
		call.report.record.detail.storage = objects_storage(a, kind, true);                \
		objects_release(a, kind);                                                          \
                                                                                                   \
		type result = FORWARD(below.name arguments);                                       \
                                                                                                   \
		host_call_end(&call);                                                              \
		return result;                                                                     \
	}
SLOW_RELEASES(SLOW_RELEASE)
