/* The benchmark: each figure beside its baseline from the same run. A miss does not fail it. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include "clgantt/base/clock.h"
#include "clgantt/base/text.h"
#include "clgantt/base/units.h"
#include "clgantt/check/series.h"

#include <jansson.h>
#include <sys/types.h>

enum { ROUNDS = 5 };

extern unsigned bench_units; /* the device's compute units */

/* Ends the benchmark, since a figure of a failed run would be a false one. */
__attribute__((noreturn)) void bench_fail(const char *format, ...) PRINTF_LIKE(1);
/* Runs a shell command, and returns the JSON that it prints, until the next call. */
const json_t *bench_run(const char *format, ...) PRINTF_LIKE(1);
/* A number in that, by a key and, unless it is NULL, another within. */
double bench_number(const json_t *answer, const char *key, const char *inner);
/* A string in an object; empty if there is none. */
const char *bench_text(const json_t *object, const char *key);
/* The first object of the array `list` whose `key` is this text; NULL if there is none. */
const json_t *bench_find(const json_t *answer, const char *list, const char *key, const char *text);
/* Writes the environment that `pairs` needs to the file `calibration`, once. */
void bench_calibrate(void);
/* The launches a second that `bare` reports. */
double bench_rate(const json_t *answer);
/* The argument of `bare` for kernels of this length. */
unsigned bench_spin_rounds(int64_t time_ns);
/* Whether ROWS is empty, or has a word that is part of this name. */
bool bench_is_chosen(const char *name);
void bench_row(const char *figure, struct label measured, struct label baseline,
	       const char *target);
/* The same, and says so if the target was missed. */
void bench_judged_row(const char *figure, struct label measured, struct label baseline,
		      const char *target, bool met);

void bench_screen(void);
void bench_storm(void);
void bench_launches(void);
void bench_truth(void);
void bench_watch(void);
void bench_memory(void);
void bench_files(void);
void bench_predictions(void);
void bench_verify(void);
void bench_try(void);
/* The share by which the same kernels take longer with the witness on. */
double bench_witness_cost(void);

/* clgantt on a terminal of 120x40 whose other end is here. */
struct console {
	pid_t id, screen; /* of the process started, and of the one that draws */
	int terminal;
	int64_t opened_ns;
	uint64_t bytes;
	size_t used;
	char seen[1 << 18]; /* since the last key */
};

struct console *console_open(const char *format, ...) PRINTF_LIKE(1);
void console_close(struct console *console);
/* Sends keys, and returns the time until some text is drawn. */
int64_t console_ask(struct console *console, const char *keys, const char *text);
void console_pass(struct console *console, int64_t time_ns);
/* The launch rate that the screen shows; it fails if that shows drops too. */
double console_rate(struct console *console);
/* The shares of a core that the drawing thread and the whole process take over some time. */
void console_load(struct console *console, int64_t time_ns, double *drawing, double *whole);
int64_t console_resident_bytes(const struct console *console);

#endif
