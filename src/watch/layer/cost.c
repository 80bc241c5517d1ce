/* Times the layer's own part of a call, and lets it stand for the calls that were not timed. */
#include "clgantt/watch/layer/cost.h"

#include "clgantt/watch/layer/layer.h"

/* The layer also evicts the program's and the driver's data from the caches, which no sample sees.
 */
#define CACHE_FACTOR 1.5

/* A call's own cost that is larger than this was a first call's, or was preempted. */
#define SAMPLE_MOST_NS (20 * US)

_Thread_local struct cost_sample cost_sample;

void cost_add(int64_t host_ns)
{
	struct shared_memory *shared = connection_memory();

	if (cost_sample.is_running)
		cost_sample.own_ns -= host_ns;
	if (shared)
		shared->watching_host_ns += (uint64_t)MAX(host_ns, 0);
}

/* The intervals are random, so that no loop can keep step with them. */
void cost_start_sample(void)
{
	int64_t now_ns = clock_now_ns();
	int head_start = (int)(hash_word(1, (uint64_t)now_ns) % (COST_SAMPLE_INTERVAL + 1)) -
			 COST_SAMPLE_INTERVAL / 2;

	cost_sample = (struct cost_sample){head_start, .is_running = true};
	now_ns = clock_now_ns();
	cost_sample.since_ns = clock_now_ns();
	cost_sample.reading_ns = cost_sample.since_ns - now_ns;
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

void cost_end_sample(void)
{
	cost_pause_sample();
	if (cost_sample.was_forwarded)
		cost_add((int64_t)(CACHE_FACTOR * COST_SAMPLE_INTERVAL *
				   (double)MIN(cost_sample.own_ns, SAMPLE_MOST_NS)));
}
