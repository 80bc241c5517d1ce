/* The layer's unwinder finds the frames that the C runtime's finds. */
#include "clgantt/watch/layer/unwind.h"

#include "../support/test.h"

#include <signal.h>
#include <unwind.h>

enum { FRAMES_MAX = 64 };

static struct frames {
	int count;
	uintptr_t each[FRAMES_MAX];
} ours, runtimes;

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *unused)
{
	if (_Unwind_GetIP(context) && runtimes.count < FRAMES_MAX)
		runtimes.each[runtimes.count++] = _Unwind_GetIP(context);
	return _URC_NO_REASON;
}

/* The runtime's list begins one frame further in. */
__attribute__((noinline)) static void unwind_both_ways(void)
{
	struct unwind_frame frame = UNWIND_CALLER;

	ours.count = runtimes.count = 0;
	do
		ours.each[ours.count++] = (uintptr_t)frame.return_address;
	while (ours.count < FRAMES_MAX &&
	       unwind_step(&frame, unwind_find_rule(frame.return_address)));
	_Unwind_Backtrace(take_frame, NULL);
	assert_in_range(ours.count, 1, runtimes.count - 1);
	assert_memory_equal(ours.each, runtimes.each + 1, (size_t)ours.count * sizeof(uintptr_t));
}

static int compare_and_unwind(const void *a, const void *b)
{
	unwind_both_ways();
	assert_int_equal(ours.count, runtimes.count - 1);
	return 0;
}

/* Frames of any size, with those of libc and cmocka around them. */
static void descend(uint64_t *seed, int depth) // NOLINT(misc-no-recursion): that makes the frames
{
	volatile char *array = __builtin_alloca(1 + (size_t)random_below(seed, 5000));
	int pair[2] = {0};

	*array = 0;
	if (depth)
		descend(seed, depth - 1);
	else
		qsort(pair, 2, sizeof(*pair), compare_and_unwind);
	assert_int_equal(*array, 0);
}

static void it_reaches_the_outermost_frame(void **state)
{
	for (uint64_t round = 0, seed = 1; round < 50; round++)
		descend(&seed, (int)random_below(&seed, 12));
}

static void unwind_at_signal(int number)
{
	unwind_both_ways();
}

static void it_stops_at_a_signals_frame(void **state)
{
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = unwind_at_signal}, NULL);
	raise(SIGUSR1);
	// cppcheck-suppress unreachableCode ; the test handles the signal
	assert_in_range(ours.count, 1, 3);
}

static void an_address_outside_any_function_has_no_rule(void **state)
{
	assert_int_equal(unwind_find_rule(&ours).base, UNWIND_NONE);
}

TEST_MAIN(TEST(it_reaches_the_outermost_frame), TEST(it_stops_at_a_signals_frame),
	  TEST(an_address_outside_any_function_has_no_rule))
