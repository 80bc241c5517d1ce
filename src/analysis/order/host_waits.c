/* Keeps the latest wait of each thread, and holds it against the next enqueues. */
#include "clgantt/analysis/order/host_waits.h"

#include "clgantt/analysis/thresholds.h"

static struct thread_waits *thread_of(struct host_waits *waits, const struct command *command)
{
	unsigned index = command->thread % THREADS_KEPT;

	waits->threads = MAX(waits->threads, index + 1);
	return &waits->each[index];
}

/*
 * A callback or a single query takes no time itself. It stands for a wait from the last enqueue
 * until the command was done, which counts only if the host then goes on at once. A callback's
 * wait lasts until it runs, which on NVIDIA is up to 20 ms later.
 */
bool host_waits_add(struct host_waits *waits, const struct command *call, int64_t done_ns)
{
	struct thread_waits *thread = thread_of(waits, call);
	struct span span = command_span(call);
	bool blocked = call->kind == COMMAND_WAIT || span_length(span) > 0;

	if (!blocked)
		span = (struct span){waits->last_enqueue_ns, (call->flags & COMMAND_IN_CALLBACK)
								     ? span.end_ns
								     : MIN(done_ns, span.end_ns)};
	if (done_ns + (blocked ? CLOCK_DOUBT_NS : 0) <= span.start_ns)
		return false;
	/* A status check after a blocking call must not take that call's place. */
	if (!blocked && thread->blocked && done_ns <= thread->last.end_ns)
		return false;
	*thread = (struct thread_waits){span, call->id, blocked,
					thread->waited_ns + (blocked ? span_length(span) : 0)};
	return true;
}

/* A wait is the cause if it took longer than what the host has done since, or than a launch. */
static bool explains(const struct thread_waits *thread, bool own, int64_t enqueued_ns)
{
	int64_t since_ns = enqueued_ns - thread->last.end_ns;

	return thread->last_id && since_ns >= 0 &&
	       since_ns <= MAX(span_length(thread->last),
			       own && thread->blocked ? MAX(thread->waited_ns, LAUNCH_NS)
						      : thread->waited_ns) &&
	       ((own && thread->blocked) || since_ns <= PROMPT_NS);
}

struct host_delay host_waits_before(struct host_waits *waits, const struct command *command,
				    int64_t enqueued_ns)
{
	struct thread_waits *own = thread_of(waits, command);
	const struct thread_waits *cause = explains(own, true, enqueued_ns) ? own : NULL;
	struct host_delay delay = {0, own->waited_ns};

	for (unsigned i = 0; !cause && i < waits->threads; i++)
		if (explains(&waits->each[i], false, enqueued_ns))
			cause = &waits->each[i];
	if (cause)
		delay = (struct host_delay){cause->last_id,
					    MAX(own->waited_ns, span_length(cause->last))};
	if (command->kind == COMMAND_KERNEL)
		own->waited_ns = 0;
	waits->last_enqueue_ns = enqueued_ns;
	return delay;
}
