/* The report for programs, with the keys of clgantt(5). Each json_t returned is a new reference. */
#ifndef CLGANTT_REPORT_JSON_REPORT_H
#define CLGANTT_REPORT_JSON_REPORT_H

#include "clgantt/analysis/analysis.h"

#include <jansson.h>

enum { JSON_SCHEMA = 1 };

/* Prints the report of a closed trace, with one segment in memory at a time. Releases `sweep`. */
void report_json_write(const struct analysis *analysis, json_t *sweep, FILE *stream);

json_t *report_json_device(const struct device_facts *device);
/* Those among the OPTION_BITs. */
json_t *report_json_settings(const struct settings *settings, unsigned options);
json_t *report_json_findings(const struct diagnosis *diagnosis);
json_t *report_json_error(const struct error *error);

/* Null for what is not `known`, and for NAN, NO_TIME, and NULL or empty text. */
json_t *report_json_integer(int64_t value, bool known);
json_t *report_json_real(double value);
json_t *report_json_time(int64_t time_ns);
json_t *report_json_text(const char *text);

/* Prints a value in ASCII, and releases it. */
void report_json_print(json_t *value, FILE *stream);

#endif
