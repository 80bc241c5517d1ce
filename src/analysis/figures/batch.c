/* Counts the runs of commands that share an END or a SUBMIT. */
#include "clgantt/analysis/figures/builder_parts.h"

#include <stdlib.h>

static const enum batch_method methods[BATCH_SIGNS] = {BATCH_SHARED_END, BATCH_CLUSTERED_SUBMIT};

/* On an out-of-order queue, ENDs can be close by chance, so only equal ones count. */
static bool shares_end(const struct batch_queue *last, const struct command *command)
{
	int64_t apart_ns = llabs(command->end_ns - last->end_ns);
	int64_t length_ns = command->end_ns - command->start_ns;
	bool near = command->queue_mode != QUEUE_OUT_OF_ORDER && apart_ns <= SHARED_END_NS &&
		    (double)apart_ns < SHARED_END_SHARE * (double)length_ns;

	return length_ns > 0 && (apart_ns == 0 || near);
}

/* PoCL stamps SUBMIT when the dependencies are met, so dependants cluster without a batch. */
static bool shares_submit(const struct batch_queue *last, const struct command *command)
{
	if (command->flags & COMMAND_HAS_WAIT_LIST || command->submit_ns == NO_TIME ||
	    command->queued_ns == NO_TIME || last->submit_ns == NO_TIME ||
	    last->queued_ns == NO_TIME)
		return false;
	return last->submit_ns >= command->queued_ns &&
	       (double)llabs(command->submit_ns - last->submit_ns) <
		       SHARED_SUBMIT_SHARE * (double)(command->queued_ns - last->queued_ns);
}

static void end_run(struct batcher *batcher, struct batch_queue *queue, int sign)
{
	batcher->in_runs_of[sign][MIN(queue->run[sign], BATCH_SIZE_MAX)] += queue->run[sign];
	queue->run[sign] = 0;
}

void batcher_add(struct batcher *batcher, const struct command *command)
{
	struct batch_queue *queue = &batcher->queues[command->queue];
	bool follows = queue->run[0] > 0;
	const bool joins[BATCH_SIGNS] = {follows && shares_end(queue, command),
					 follows && shares_submit(queue, command)};

	for (int sign = 0; sign < BATCH_SIGNS; sign++) {
		if (!joins[sign])
			end_run(batcher, queue, sign);
		queue->run[sign]++;
	}
	queue->queued_ns = command->queued_ns;
	queue->submit_ns = command->submit_ns;
	queue->end_ns = command->end_ns;
	batcher->commands++;
}

struct batch batcher_finish(struct batcher *batcher)
{
	if (!batcher->commands)
		return (struct batch){-1, BATCH_NO_SIGN};
	for (int sign = 0; sign < BATCH_SIGNS; sign++) {
		const uint64_t *in_runs_of = batcher->in_runs_of[sign];
		int commonest = 2;

		for (unsigned queue = 0; queue < LANES_MAX; queue++)
			end_run(batcher, &batcher->queues[queue], sign);
		for (int size = 2; size <= BATCH_SIZE_MAX; size++)
			if (in_runs_of[size] >= in_runs_of[commonest])
				commonest = size;
		/* A driver that batches does so for most commands. */
		if (2 * in_runs_of[1] < batcher->commands)
			return (struct batch){commonest, methods[sign]};
	}
	return (struct batch){1, BATCH_NO_SIGN};
}
