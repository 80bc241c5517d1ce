/* Follows which queues are busy, and adds up the working time. */
#include "clgantt/watch/layer/stopwatch.h"

#include <string.h>

static unsigned place_of(const struct stopwatch *watch, uint32_t queue)
{
	unsigned at = 0;

	while (at < watch->busy_count && watch->busy[at] != queue)
		at++;
	return at;
}

static void add_pause(struct stopwatch *watch, int64_t pause_ns)
{
	for (int i = 0; i < LONGEST_PAUSES; i++) {
		int64_t shorter_ns = MIN(pause_ns, watch->pauses_ns[i]);

		watch->pauses_ns[i] = MAX(pause_ns, watch->pauses_ns[i]);
		pause_ns = shorter_ns;
	}
}

/* A pause with a build in it is left out whole, since what surrounds a build is set-up too. */
static void resume(struct stopwatch *watch, int64_t now_ns)
{
	if (watch->build_ns)
		watch->compiling_ns +=
			now_ns - (watch->paused_ns ? MIN(watch->paused_ns, watch->build_ns)
						   : watch->build_ns);
	else if (watch->paused_ns)
		add_pause(watch, now_ns - watch->paused_ns);
}

void stopwatch_enqueue(struct stopwatch *watch, uint32_t queue, enum command_kind kind,
		       int64_t now_ns)
{
	/* A command buffer or a native kernel counts as a kernel. */
	bool is_kernel = kind == COMMAND_KERNEL || kind == COMMAND_OTHER;
	unsigned at = place_of(watch, queue);

	watch->overflowed |= at == STOPWATCH_QUEUES;
	if (at == watch->busy_count && at < STOPWATCH_QUEUES)
		watch->busy[watch->busy_count++] = queue;
	if (!is_kernel && (watch->has_kernel || kind != COMMAND_TRANSFER))
		return;
	if (watch->first_ns && watch->has_kernel == is_kernel) {
		resume(watch, now_ns);
	} else {
		watch->reading = (struct working_time){0};
		watch->has_kernel = is_kernel;
		watch->first_ns = now_ns;
		watch->compiling_ns = 0;
		memset(watch->pauses_ns, 0, sizeof(watch->pauses_ns));
	}
	watch->paused_ns = watch->build_ns = 0;
}

void stopwatch_begin_build(struct stopwatch *watch, int64_t now_ns)
{
	watch->build_ns = watch->build_ns ? watch->build_ns : now_ns;
}

void stopwatch_await_queue(struct stopwatch *watch, uint32_t queue)
{
	unsigned at = place_of(watch, queue);

	if (at < watch->busy_count)
		watch->busy[at] = watch->busy[--watch->busy_count];
}

/* A build after the last kernel's enqueue counts, since the kernels may have run all through it. */
void stopwatch_end_wait(struct stopwatch *watch, int64_t now_ns)
{
	if (!watch->first_ns || watch->paused_ns)
		return;

	int64_t length_ns = now_ns - watch->first_ns - watch->compiling_ns;

	for (int i = 0; i < LONGEST_PAUSES; i++)
		length_ns -= watch->pauses_ns[i] - watch->pauses_ns[LONGEST_PAUSES - 1];
	watch->reading = (struct working_time){watch->first_ns, now_ns, length_ns};
	if (!watch->busy_count && !watch->overflowed)
		watch->paused_ns = now_ns;
}
