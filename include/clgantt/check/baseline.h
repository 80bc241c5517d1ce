/* What has changed since an earlier report of `clgantt check --json`. */
#ifndef CLGANTT_CHECK_BASELINE_H
#define CLGANTT_CHECK_BASELINE_H

#include "clgantt/base/error.h"

#include <jansson.h>

/* NULL on error. */
json_t *baseline_load(const char *path, struct error *error);

/*
 * Gives each device of the report its `changes`, and fails it for a lost capability. A device that
 * is gone fails the report, if `all` were checked or if it had no counterpart at all.
 */
void baseline_compare(json_t *report, const json_t *baseline, bool all);

#endif
