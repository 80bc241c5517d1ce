/* The quick ways of the heap and of reading digits agree with the plain ones. */
#include "../support/test.h"

#include "clgantt/base/heap.h"
#include "clgantt/formats/numbers.h"

enum { PUSHES = 2000 };

static int64_t take_least(int64_t *times_ns, size_t *count)
{
	size_t least = 0;

	for (size_t i = 1; i < *count; i++)
		least = times_ns[i] < times_ns[least] ? i : least;

	int64_t time_ns = times_ns[least];

	times_ns[least] = times_ns[--*count];
	return time_ns;
}

/* From nearly in order, which stays sorted, to any order. */
static void a_heap_gives_the_earliest_first(void **state)
{
	for (uint64_t round = 1; round <= 40; round++) {
		static int64_t times_ns[PUSHES];
		uint64_t seed = round;
		struct heap heap = {0};
		size_t count = 0;
		struct timed next = {0};

		for (int64_t i = 0; i < PUSHES; i++) {
			bool grows = i / 250 % 2 == 0;

			if (!count || random_below(&seed, 10) < (grows ? 8 : 2)) {
				times_ns[count] = i + random_below(&seed, INT64_C(1) << round % 12);
				heap_push(&heap, times_ns[count++], i);
			} else {
				assert_true(heap_pop_due(&heap, INT64_MAX, &next));
				assert_int_equal(next.time_ns, take_least(times_ns, &count));
			}
		}
		while (heap_pop_due(&heap, INT64_MAX, &next))
			assert_int_equal(next.time_ns, take_least(times_ns, &count));
		assert_int_equal(count, 0);
		heap_free(&heap);
	}
}

static void digits_are_read_exactly_and_nothing_else_is_a_digit(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		char text[20] = "";
		int length = 1 + round % 19;
		struct error error;
		uint64_t value = 0;

		for (int i = 0; i < length; i++)
			text[i] = (char)('0' + random_below(&seed, 10));
		assert_true(cell_number(text, 0, &(struct number_style){0}, &value, &error));
		assert_int_equal(value, strtoull(text, NULL, 10));
		text[random_below(&seed, length)] = "/:?@p\xb5\xff"[round % 7];
		assert_false(cell_number(text, 0, &(struct number_style){0}, &value, &error));
	}
}

TEST_MAIN(TEST(a_heap_gives_the_earliest_first),
	  TEST(digits_are_read_exactly_and_nothing_else_is_a_digit))
