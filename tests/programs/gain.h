/* Measures in one process what a cure by hand gains, for the programs of the benchmark. */
#ifndef TESTS_PROGRAMS_GAIN_H
#define TESTS_PROGRAMS_GAIN_H

#include <stdbool.h>
#include <stdint.h>

/* Runs the program's loop, with its cure or without, and returns the time that it took. */
typedef int64_t timed_loop(bool cured);

/*
 * Runs both forms in turn, and prints JSON: the median of each one's times, and `work`, with which
 * later runs of the program do as much as these did.
 */
void gain_print(timed_loop *loop, long work);

#endif
