/* Times the layer's own part of a call, and lets it stand for the calls that were not timed. */
#include "clgantt/watch/layer/cost.h"

#include "clgantt/watch/layer/layer.h"

/* No sample sees that the layer evicts the program's and the driver's data from the caches. */
#define CACHE_FACTOR 1.5

/* A call's own cost that is larger than this was a first call's, or was preempted. */
#define SAMPLE_MOST_NS (20 * US)

/* At first all calls are samples, so that none stands for much of a short run. */
enum { COMMANDS_PER_LONGER_INTERVAL = 8, INTERVAL_MOST = 128 };

/* More calls than this in a row with no command are set-up or clean-up, not a launch's own. */
enum { CALLS_PER_COMMAND_MOST = 256 };

_Thread_local struct cost_sample cost_sample;

void cost_add(int64_t host_ns)
{
	struct shared_memory *shared = connection_memory();

	if (shared && shared->kernels)
		shared->watching_host_ns += (uint64_t)MAX(host_ns, 0);
}

void cost_add_spent(int64_t host_ns)
{
	if (cost_sample.is_running)
		cost_sample.own_ns -= host_ns;
	cost_add(host_ns);
}

void cost_start_sample(void)
{
	cost_sample.stands_for = cost_sample.calls;
	cost_sample.calls = 0;
	cost_sample.own_ns = 0;
	cost_sample.was_forwarded = false;
	cost_sample.is_running = true;

	int64_t before_ns = clock_now_ns();

	cost_sample.since_ns = clock_now_ns();
	cost_sample.reading_ns = cost_sample.since_ns - before_ns;
}

void cost_pause_sample(void)
{
	cost_sample.own_ns += clock_now_ns() - cost_sample.since_ns - cost_sample.reading_ns;
	cost_sample.is_running = false;
}

void cost_resume_sample(void)
{
	cost_sample.is_running = cost_sample.was_forwarded = true;
	cost_sample.since_ns = clock_now_ns();
}

static void count_sample(uint64_t commands)
{
	cost_sample.calls_without_command =
		commands == cost_sample.commands
			? cost_sample.calls_without_command + cost_sample.stands_for
			: 0;
	cost_sample.commands = commands;
	if (cost_sample.calls_without_command <= CALLS_PER_COMMAND_MOST)
		cost_add((int64_t)(CACHE_FACTOR *
				   (double)(cost_sample.stands_for *
					    MIN(cost_sample.own_ns, SAMPLE_MOST_NS))));
}

/* The intervals are random, so that no loop can keep step with them. */
static void schedule_sample(void)
{
	cost_sample.due_calls =
		(int)(hash_word(1, (uint64_t)cost_sample.since_ns) %
		      MIN(1 + cost_sample.commands / COMMANDS_PER_LONGER_INTERVAL, INTERVAL_MOST));
}

void cost_end_sample(void)
{
	cost_pause_sample();

	const struct shared_memory *shared = cost_sample.was_forwarded ? connection_memory() : NULL;

	if (shared)
		count_sample(shared->commands);
	schedule_sample();
}
