/*
 * The report for programs, with the keys that clgantt(5) lists. Each function gives a new
 * reference.
 */
#ifndef CLGANTT_REPORT_JSON_H
#define CLGANTT_REPORT_JSON_H

#include "clgantt/analysis/archive.h"

#include <jansson.h>

enum { JSON_SCHEMA = 1 };

/* The sessions keep totals, and are closed. */
json_t *report_json(const struct archive *archive);

json_t *report_json_device(const struct device_facts *device);
json_t *report_json_findings(const struct diagnosis *diagnosis);
json_t *report_json_error(const struct error *error);

/* Null for what is unknown: NAN, NO_TIME, and NULL or empty text. */
json_t *report_json_real(double value);
json_t *report_json_time(int64_t time_ns);
json_t *report_json_text(const char *text);

/* Prints a value in ASCII, and releases it. */
void report_json_print(json_t *value, FILE *stream);

#endif
