/* The layer's samples of its own cost, on calls whose parts take known times. */
#include "../support/test.h"

#include "clgantt/watch/layer/cost.h"
#include "clgantt/watch/layer/layer.h"

enum { CALLS = 6400 };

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

struct call {
	int64_t own_ns, driver_ns; /* without the latter, the driver's part is not marked */
	int64_t spent_ns;          /* timed by itself, within the call */
	int64_t event_ns;          /* of an earlier call */
	bool is_poll, enqueues_nothing;
};

static int64_t cost_of_each(struct call call)
{
	memory.watching_host_ns = 0;
	for (int i = 0; i < CALLS; i++) {
		bool is_sample = cost_begin_call();

		work_for(call.own_ns + call.spent_ns);
		cost_add_spent(call.spent_ns);
		cost_add(call.event_ns);
		if (call.is_poll)
			cost_skip_call();
		if (call.driver_ns)
			assert_int_equal(FORWARD(work_for(call.driver_ns)), 0);
		memory.commands += !call.enqueues_nothing;
		if (is_sample)
			cost_end_sample();
	}
	return (int64_t)memory.watching_host_ns / CALLS;
}

static void only_the_layers_own_time_counts_and_only_once(void **state)
{
	memory.kernels = 1;
	assert_true(cost_of_each((struct call){5 * US, 1}) >= 5 * US);
	assert_true(cost_of_each((struct call){5 * US, 1, .event_ns = 8 * US}) >= 13 * US);
	assert_in_range(cost_of_each((struct call){0, 20 * US}), 0, 5 * US);
	assert_in_range(cost_of_each((struct call){0, 1, 15 * US}), 15 * US, 22 * US);
}

static void calls_that_delay_no_launch_cost_nothing(void **state)
{
	memory.kernels = 0;
	assert_int_equal(cost_of_each((struct call){5 * US, 1}), 0);
	memory.kernels = 1;
	assert_int_equal(cost_of_each((struct call){5 * US}), 0);
	assert_int_equal(cost_of_each((struct call){5 * US, 1, .is_poll = true}), 0);
	assert_in_range(cost_of_each((struct call){5 * US, 1, .enqueues_nothing = true}), 0,
			2 * US);
}

TEST_MAIN(TEST(only_the_layers_own_time_counts_and_only_once),
	  TEST(calls_that_delay_no_launch_cost_nothing))
