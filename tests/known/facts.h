/* What the device can do, which decides what the cases expect of it. */
#ifndef TESTS_KNOWN_FACTS_H
#define TESTS_KNOWN_FACTS_H

#include <stdbool.h>

enum fact_answer { FACT_UNKNOWN, FACT_NO, FACT_YES };

/*
 * Examines and calibrates the device, prints what it found, and sets the environment for the
 * programs. Says why on standard error if it fails. With `stated`, the device is PoCL on two
 * threads, and its facts come from a table, so that clgantt does not set its own expectations.
 */
bool facts_gather(const char *device, bool stated);

enum fact_answer fact_answer(const char *name);
/* Why a case that needs this fact cannot run; NULL if it can. */
const char *fact_obstacle(const char *name);
/* NAME=VALUE pairs, ended by NULL, that give PoCL a feature which it lacks; NULL if none is needed.
 */
const char *const *fact_environment(const char *name);

#endif
