/*
 * PoCL starts what waits for a command only after that command's callbacks have returned. A
 * callback may wait for a lock, whose holder waits for a command that the layer has put behind this
 * one. On a thread of its own, such a callback holds nothing up for long.
 */
#include "clgantt/watch/layer/schedule/schedule.h"

#include <stdlib.h>

/* A callback that returns within this ends before the driver goes on, as it would unwatched. */
#define PATIENCE_NS (50 * MS)

struct deferred_call {
	void (*function)(void *);
	void *data;
	uint16_t thread;
};

static void *run_call(void *given)
{
	struct deferred_call call = *(struct deferred_call *)given;

	free(given);
	connection_adopt_thread(call.thread);
	call.function(call.data);
	return NULL;
}

void callback_thread_run(void (*function)(void *), void *data)
{
	struct deferred_call *call = malloc(sizeof(*call));
	struct timespec deadline = deadline_in(PATIENCE_NS);
	pthread_t thread;

	if (call)
		*call = (struct deferred_call){function, data, connection_thread()};
	if (!call || pthread_create(&thread, NULL, run_call, call) != 0) {
		free(call);
		function(data);
	} else if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) {
		pthread_detach(thread);
	}
}
