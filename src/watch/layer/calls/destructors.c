/* Wraps destructor callbacks, which tell the host that commands have ended. */
#include "clgantt/watch/layer/calls/calls.h"

#include <stdlib.h>

struct destructor {
	union {
		void(CL_CALLBACK *of_memory)(cl_mem, void *);
		void(CL_CALLBACK *of_context)(cl_context, void *);
	};
	void *data;
	struct access memory;
};

static struct destructor *keep(struct destructor destructor)
{
	struct destructor *own = connection_memory() ? malloc(sizeof(*own)) : NULL;

	if (own)
		*own = destructor;
	return own;
}

static struct destructor take(void *data)
{
	struct destructor destructor = *(struct destructor *)data;

	free(data);
	uploads_learnt_anything();
	notice_unused(destructor.memory, "destructor callback");
	return destructor;
}

static void CL_CALLBACK destroy_memory(cl_mem memory, void *data)
{
	struct destructor destructor = take(data);

	destructor.of_memory(memory, destructor.data);
}

static void CL_CALLBACK destroy_context(cl_context context, void *data)
{
	struct destructor destructor = take(data);

	destructor.of_context(context, destructor.data);
}

cl_int watch_clSetMemObjectDestructorCallback(cl_mem memory,
					      void(CL_CALLBACK *callback)(cl_mem, void *),
					      void *data)
{
	spread_forbid();
	objects_lock();

	struct access whole = memory_whole(memory);

	objects_unlock();

	struct destructor *own =
		callback ? keep((struct destructor){.of_memory = callback, data, whole}) : NULL;
	cl_int status = below.clSetMemObjectDestructorCallback(
		memory, own ? destroy_memory : callback, own ? own : data);

	if (status != CL_SUCCESS)
		free(own);
	return status;
}

cl_int watch_clSetContextDestructorCallback(cl_context context,
					    void(CL_CALLBACK *callback)(cl_context, void *),
					    void *data)
{
	struct destructor *own =
		callback ? keep((struct destructor){.of_context = callback, data, UNKNOWN_MEMORY})
			 : NULL;
	cl_int status = below.clSetContextDestructorCallback(
		context, own ? destroy_context : callback, own ? own : data);

	if (status != CL_SUCCESS)
		free(own);
	return status;
}
