/* The cases of `make test-device`: a command, what it needs of the device, and the right answer. */
#ifndef TESTS_KNOWN_CASES_H
#define TESTS_KNOWN_CASES_H

#include <stddef.h>

enum { CLAIMS_MAX = 12, NEEDS_MAX = 3 };

struct known_case {
	const char *name;
	/* A program to watch, or "run …", which is clgantt's own subcommand. */
	const char *command;
	const char *claims[CLAIMS_MAX]; /* claims.h gives their forms */
	const char *needs[NEEDS_MAX];   /* names from facts.c; without one, the case is skipped */
	int status;                     /* with which the command must end */
	const char *flags;              /* of `watch`; NULL for none */
	/* A program that runs the same kernels one by one, for wall_clock.h; NULL for none. */
	const char *one_by_one;
};

extern const struct known_case known_cases[];
extern const size_t known_case_count;

/* Files that the commands name. The list ends with an empty entry. */
extern const struct input_file {
	const char *name, *text;
} input_files[];

#endif
