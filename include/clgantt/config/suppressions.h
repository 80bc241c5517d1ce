/* A file that names the kernels and call sites whose findings a user has looked at, and accepts. */
#ifndef CLGANTT_CONFIG_SUPPRESSIONS_H
#define CLGANTT_CONFIG_SUPPRESSIONS_H

#include "clgantt/base/error.h"

/* Returns the id of the finding that a word stands for, or NULL with the error set. */
typedef const char *finding_lookup(const char *word, struct error *error);

/* NULL on error. */
struct suppressions *suppressions_load(const char *path, finding_lookup *look_up,
				       struct error *error);
void suppressions_free(struct suppressions *suppressions);

/* A command or a call that a finding names. Whatever is not known is NULL or empty. */
struct suspect_call {
	const char *finding, *kernel;
	const char *function, *file, *module;
	const char *caller; /* such as "main.c:9 in main" */
	unsigned line;
};

bool suppressions_match(const struct suppressions *suppressions, const struct suspect_call *call);

#endif
