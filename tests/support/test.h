/* What every test program uses: cmocka, a scratch folder, seeded numbers, and a few assertions. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include "clgantt/base/text.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Runs the listed functions in a scratch folder, with PoCL on two threads as the only device. */
#define TEST_MAIN(...)                                                                             \
	int main(void)                                                                             \
	{                                                                                          \
		const struct CMUnitTest tests[] = {__VA_ARGS__};                                   \
		return cmocka_run_group_tests_name(__FILE__, tests, scratch_enter, scratch_leave); \
	}
#define TEST(name) cmocka_unit_test(name)

/* PoCL has all that these tests need, so a skip could only hide a fault. */
#undef skip
#define skip() fail_msg("a test may not skip")

#define assert_has(text, part) assert_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_text(text, part, false, __FILE__, __LINE__)
#define assert_near(value, expected) assert_within(value, expected, 1e-6, __FILE__, __LINE__)
#define assert_about(value, expected, slack)                                                       \
	assert_within(value, expected, slack, __FILE__, __LINE__)

void assert_text(const char *text, const char *part, bool wanted, const char *file, int line);
void assert_within(double value, double expected, double slack, const char *file, int line);

int scratch_enter(void **state);
int scratch_leave(void **state);

/* Makes the folders too. The user's settings are under config/clgantt. */
void file_write(const char *path, const char *text);

/* The caller frees it. A path that begins with "tree/" is in the source tree. */
char *file_read(const char *path);

/* From 0 to `limit` - 1. */
int64_t random_below(uint64_t *seed, int64_t limit);

#endif
