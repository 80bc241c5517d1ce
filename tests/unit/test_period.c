/* Which loop is found in a sequence, and that none is found where there is none. */
#include "../support/test.h"

#include "clgantt/analysis/loop/period.h"

enum { SYMBOLS_MAX = 20000 };

static struct {
	size_t count, bounds[SYMBOLS_MAX + 3];
	uint32_t symbols[SYMBOLS_MAX];
	double weight_before[SYMBOLS_MAX + 1];
} made;

static void put(uint32_t symbol)
{
	assert_in_range(made.count, 0, SYMBOLS_MAX - 1);
	made.symbols[made.count++] = symbol;
	made.weight_before[made.count] = (double)made.count;
}

static void put_text(const char *text, int64_t times)
{
	for (int64_t i = 0; i < times; i++)
		for (const char *at = text; *at; at++)
			put((uint32_t)*at);
}

/* The number of iterations in what was put, which is then forgotten. */
static size_t iterations(void)
{
	struct sequence sequence = {made.count, made.symbols, made.weight_before};
	struct period period;

	made.count = 0;
	return period_find(&sequence, &period) ? period_cut(&sequence, &period, made.bounds) - 1
					       : 0;
}

static void a_loop_is_cut_where_its_iterations_begin(void **state)
{
	static const char *const cases[][3] = {{"", "k", ""},           {"xy", "abc", "z"},
					       {"aax", "wabr", "r"},    {"x", "aabab", "y"},
					       {"x", "aaaaaaab", "y"},  {"x", "wababababr", "y"},
					       {"x", "ababbaabba", "y"}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		put_text(cases[i][0], 1);
		put_text(cases[i][1], 12);
		put_text(cases[i][2], 1);
		assert_int_equal(iterations(), 12);
		for (size_t at = 0; at <= 12; at++)
			assert_int_equal(made.bounds[at],
					 strlen(cases[i][0]) + at * strlen(cases[i][1]));
	}
}

static void an_inner_loop_may_vary(void **state)
{
	uint64_t seed = 1;
	size_t starts[30];

	for (int ends_with_read = 0; ends_with_read < 2; ends_with_read++) {
		for (size_t frame = 0; frame < COUNT_OF(starts); frame++) {
			starts[frame] = made.count;
			put_text("w", !ends_with_read);
			put_text("mdaad", 10 + random_below(&seed, 10));
			put_text("r", ends_with_read);
		}
		assert_int_equal(iterations(), COUNT_OF(starts));
		assert_memory_equal(made.bounds, starts, sizeof(starts));
	}
}

static void a_rare_extra_step_does_not_break_the_loop(void **state)
{
	for (int i = 0; i < 3; i++) {
		put_text("abc", 40);
		put_text("r", 1);
	}
	assert_int_equal(iterations(), 120);
}

static void any_repeated_text_is_found(void **state)
{
	for (uint64_t round = 1; round <= 200; round++) {
		uint64_t seed = round;
		int64_t letters = 2 + random_below(&seed, 12);
		int64_t times = 6 + random_below(&seed, 30);
		char text[41] = "";
		char twice[2 * sizeof(text)];

		for (int64_t i = 8 + random_below(&seed, 32); i--;)
			text[i] = (char)('a' + random_below(&seed, letters));
		TEXT_SET(twice, "%s%s", text, text);
		put_text("XYZ", 1);
		put_text(text, times);
		put_text("W", 1);
		/* The text may repeat within itself. */
		assert_int_equal(iterations(), (size_t)times * strlen(text) /
						       (size_t)(strstr(twice + 1, text) - twice));
	}
}

static void no_loop_is_invented(void **state)
{
	for (uint64_t round = 1; round <= 300; round++) {
		uint64_t seed = round;
		int64_t kinds = 3 + random_below(&seed, 40);

		/* Now and then comes a rare symbol, between which all the others occur. */
		for (int64_t i = 60 + random_below(&seed, 1000); i; i--)
			put((uint32_t)(random_below(&seed, 150) ? random_below(&seed, kinds)
								: kinds));
		assert_int_equal(iterations(), 0);
	}
	put_text("abcdefgh", 3);
	assert_int_equal(iterations(), 0);
	/* Several phases, each with a short loop of its own. */
	put_text("ab", 20);
	put_text("c", 40);
	put_text("def", 15);
	assert_int_equal(iterations(), 0);
}

TEST_MAIN(TEST(a_loop_is_cut_where_its_iterations_begin), TEST(an_inner_loop_may_vary),
	  TEST(a_rare_extra_step_does_not_break_the_loop), TEST(any_repeated_text_is_found),
	  TEST(no_loop_is_invented))
