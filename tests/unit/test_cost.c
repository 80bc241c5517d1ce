/* The layer's samples of its own cost, on calls whose parts take known times. */
#include "../support/test.h"

#include "clgantt/watch/layer/cost.h"
#include "clgantt/watch/layer/layer.h"

enum { CALLS = 100 * COST_SAMPLE_INTERVAL };

static struct shared_memory memory;

struct shared_memory *connection_memory(void)
{
	return &memory;
}

static int work_for(int64_t time_ns)
{
	for (int64_t until_ns = clock_now_ns() + time_ns; clock_now_ns() < until_ns;)
		;
	return 0;
}

/* A call without a `driver_ns` does not mark the driver's part. */
struct call {
	int64_t own_ns, driver_ns, known_ns;
};

static int64_t cost_of_each(struct call call)
{
	memory.watching_host_ns = 0;
	for (int i = 0; i < CALLS; i++) {
		bool is_sample = cost_begin_call();

		work_for(call.own_ns + call.known_ns);
		cost_add(call.known_ns);
		if (call.driver_ns)
			assert_int_equal(FORWARD(work_for(call.driver_ns)), 0);
		if (is_sample)
			cost_end_sample();
	}
	return (int64_t)memory.watching_host_ns / CALLS;
}

static void only_the_layers_own_time_counts_and_only_once(void **state)
{
	assert_true(cost_of_each((struct call){5 * US, 1}) >= 5 * US);
	assert_in_range(cost_of_each((struct call){0, 20 * US}), 0, 5 * US);
	assert_in_range(cost_of_each((struct call){0, 1, 15 * US}), 15 * US, 22 * US);
	assert_int_equal(cost_of_each((struct call){5 * US}), 0);
}

TEST_MAIN(TEST(only_the_layers_own_time_counts_and_only_once))
