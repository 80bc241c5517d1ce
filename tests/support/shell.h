/* The real binary, run through a shell or in tmux. What is returned lasts until the next call. */
#ifndef TESTS_SUPPORT_SHELL_H
#define TESTS_SUPPORT_SHELL_H

#include "test.h"

#include <jansson.h>

/* A prefix for a command line: FAULTS(batch=4) "clgantt run". */
#define FAULTS(list) "OPENCL_LAYERS=$LAYER FAULTS=" list " "

struct ran {
	int status;
	char *out, *err;
	json_t *json; /* standard output, if it is one JSON value */
};

const struct ran *shell(const char *format, ...) PRINTF_LIKE(1);

/* Of the last command's JSON, by a path such as "speedup.value" or "steps.0.name". */
json_t *at(const char *path);
double number_at(const char *path);
const char *text_at(const char *path);

/* How many enqueues the last report counts among its failures. */
double failed_enqueues(void);

/* Whether the list at `path` has a finding with this id. */
bool finding_at(const char *path, const char *id);

/*
 * Runs a command that prints a report, which must have the finding. Only if the report lacks it
 * and says that the machine was busy is the command run again, a few times at most. A run must last
 * a quarter of a second to be able to say so.
 */
void assert_finds(const char *command, const char *id);

#define assert_status(ran, expected) assert_ran(ran, expected, __FILE__, __LINE__)
void assert_ran(const struct ran *ran, int expected, const char *file, int line);

/* An interactive shell in a private tmux, into which the command line is typed. */
void tmux_open(int width, int height, const char *command);
int tmux_close(void **state);
const char *tmux(const char *format, ...) PRINTF_LIKE(1);

/* Waits until the screen shows some text, or no longer does, and returns it. */
const char *screen_await(const char *text);
const char *screen_await_gone(const char *text);

/* Waits until a shell command succeeds. */
void shell_await(const char *condition);

#define TMUX_TEST(name) cmocka_unit_test_teardown(name, tmux_close)

#endif
